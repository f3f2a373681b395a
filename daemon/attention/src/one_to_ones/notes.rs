//! Last time's notes: which writings are plainly about a meeting, and their latest entry.

use jiff::civil::Date;
use matins_domain::text::Checkbox;
use matins_domain::{Mention, Person, Result, days, shifted};
use matins_prose::{dates, folded_words, name_in_title};
use matins_store::Stored;

use super::people::{is_same_person, name_words};
use crate::{Meeting, Scene};

/// Older notes are not those of last time.
const REACH: i64 = 120;
const MOST_LINES: usize = 6;

#[derive(Debug, Clone, PartialEq)]
pub struct Excerpt {
    pub date: Date,
    /// Of its note or page, with the excerpt for a line.
    pub mention: Mention,
}

impl Scene<'_> {
    /// Notes and pages whose titles name this person and nobody else, and either say "1:1" or are the meeting's.
    pub fn writings_about(&self, person: &Person, meeting: Option<&Meeting>) -> Result<Vec<Stored>> {
        let (theirs, own) = (name_words(person), self.own_name_words());
        let Some(first) = theirs.first() else { return Ok(Vec::new()) };
        let undated = |title: &str| {
            let mut words = folded_words(title);
            words.retain(|word| !word.starts_with(|c: char| c.is_ascii_digit()));
            words
        };
        let of_meeting =
            meeting.map(|meeting| undated(&meeting.occurrence.title)).filter(|words| words.len() > 1);
        let (mut found, mut judged) = (Vec::new(), Vec::<(Vec<String>, bool)>::new());
        for item in self.index.writings_titled(first, shifted(self.moment.now, -days(REACH)), self.until())? {
            if !self.holds(&item.connections) && item.details != matins_domain::Details::Memory {
                continue;
            }
            // A page of memory has its path for a title.
            let title = item
                .title
                .strip_prefix("notes/")
                .or(item.title.strip_prefix("projects/"))
                .unwrap_or(&item.title);
            let mut is_theirs = Some(undated(title)) == of_meeting;
            let name = name_in_title(title, &own)
                .or_else(|| name_in_title(&format!("{} {title}", self.folder_of(&item)?), &own));
            if let Some(name) =
                name.filter(|name| !is_theirs && name.iter().all(|word| theirs.contains(word)))
            {
                is_theirs = match judged.iter().find(|(known, _)| *known == name) {
                    Some((_, verdict)) => *verdict,
                    None => self.only_contact(&name)?.is_some_and(|only| is_same_person(&only, person)),
                };
                judged.push((name, is_theirs));
            }
            found.extend(is_theirs.then_some(item));
        }
        Ok(found)
    }

    fn folder_of(&self, item: &Stored) -> Option<String> {
        let path = self.index.path(item).ok()??;
        Some(std::path::Path::new(&path).parent()?.file_name()?.to_str()?.to_owned())
    }

    /// The day in its title, or else that of its last edit.
    pub fn day_of_writing(&self, item: &Stored) -> Date {
        full_date(&item.title).unwrap_or_else(|| self.moment.local(item.time).date())
    }

    pub fn is_of_last_time(&self, date: Date) -> bool {
        (0..=REACH).contains(&self.moment.days_since(date))
    }
}

/// The first lines under the latest dated heading that has any, or else those of the text, which is of `edited`.
/// Each comes as it is written and as it reads. Lines that are loops, or are ticked, are left out.
pub fn latest_entry(text: &str, edited: Date, today: Date) -> Option<(Date, Vec<(&str, String)>)> {
    let body =
        text.strip_prefix("---").and_then(|rest| rest.split_once("\n---")).map_or(text, |(_, body)| body);
    let mut entries = vec![(None, Vec::new())];
    for line in body.lines() {
        if line.starts_with('#') {
            entries.extend(heading_date(line, edited).map(|date| (Some(date), Vec::new())));
        } else if let (Some((_, lines)), Some(words)) = (entries.last_mut(), said_in(line)) {
            lines.extend((lines.len() < MOST_LINES).then_some((line, words)));
        }
    }
    let has_dates = entries.len() > 1;
    let dated = entries
        .into_iter()
        .filter_map(|(date, lines)| Some((date.or((!has_dates).then_some(edited))?, lines)));
    dated.filter(|(date, lines)| *date <= today && !lines.is_empty()).max_by_key(|(date, _)| *date)
}

fn said_in(line: &str) -> Option<String> {
    let task = Checkbox::parse(line);
    let words = plain_words(task.as_ref().map_or(line, |task| task.text));
    let is_note = !line.contains("<!--loop:") && task.is_none_or(|task| task.open);
    (is_note && words.contains(char::is_alphanumeric)).then_some(words)
}

/// Without its bullet, its comment and Markdown's marks.
pub fn plain_words(line: &str) -> String {
    let line =
        line.split("<!--").next().unwrap_or_default().trim_start_matches([' ', '\t', '>', '-', '*', '+']);
    ["[[", "]]", "**", "\\"]
        .iter()
        .fold(line.trim().replace("&lt;", "<"), |text, mark| text.replace(mark, ""))
}

fn full_date(text: &str) -> Option<Date> {
    dates(text).into_iter().find_map(|date| Date::new(date.year?, date.month, date.day).ok())
}

/// One without a year is the last such day before the edit.
fn heading_date(heading: &str, edited: Date) -> Option<Date> {
    full_date(heading).or_else(|| {
        let date = dates(heading).into_iter().next()?;
        let days = [edited.year(), edited.year() - 1].map(|year| Date::new(year, date.month, date.day).ok());
        days.into_iter().flatten().find(|day| *day <= edited)
    })
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn the_latest_entry_that_has_happened_is_taken() {
        let entry = |text| {
            let (day, lines) = latest_entry(text, date(2027, 1, 4), date(2027, 1, 5))?;
            Some(format!("{day} {}", lines.into_iter().map(|(_, words)| words).collect::<Vec<_>>().join("|")))
        };
        let running = "Standing agenda\n## 2027-01-12\n- Next\n## 28 December\n### Topics\n- [x] Old\n- **Hiring**\r\n\
                       - Deck <!--loop:4f7k2m9q0x-->\n## 2026-12-01\n- Older";
        assert_eq!(entry(running).unwrap(), "2026-12-28 Hiring");
        assert_eq!(
            entry("---\ntags: x\n---\n# Dana\n\nWants a \\[new\\] team").unwrap(),
            "2027-01-04 Wants a [new] team"
        );
        assert_eq!(entry("# Dana\n"), None);
    }
}
