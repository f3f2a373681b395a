//! The owner's part of Aitne's `today.md`.

use jiff::civil::Time;
use matins_domain::text::Checkbox;
use matins_memory::inert;

#[derive(Debug, PartialEq)]
pub struct Task {
    /// For Matins's `today.md`.
    pub line: String,
    pub is_work: bool,
}

/// From lines such as `- [ ] 11:00 Call the bank [personal]`. Aitne gives each task a time, whether or
/// not the owner named one.
pub fn open_tasks(today: &str) -> Vec<Task> {
    let is_section = |line: &&str| line.starts_with("## ");
    let is_owners = |line: &&str| is_section(line) && line.to_lowercase().contains("user tasks");
    let section =
        today.lines().skip_while(|line| !is_owners(line)).skip(1).take_while(|line| !is_section(line));
    let task = |Checkbox { text, .. }| {
        let is_time = |word: &str| word.split(['-', '–']).all(|time| Time::strptime("%H:%M", time).is_ok());
        let text = text.split_once(' ').filter(|(word, _)| is_time(word)).map_or(text, |(_, rest)| rest);
        let tagged = text.strip_suffix(']').and_then(|rest| rest.rsplit_once(" ["));
        let (text, tag) =
            tagged.filter(|(_, tag)| tag.chars().all(char::is_alphabetic)).unwrap_or((text, ""));
        Task { line: inert(&format!("- [ ] {text}")), is_work: tag == "work" }
    };
    section.filter_map(Checkbox::parse).filter(|task| task.open && !task.text.is_empty()).map(task).collect()
}
