//! From a model's answer to what is written. The model chooses titles and words, and nothing else.

use matins_domain::Result;
use matins_domain::text::{head, is_invisible, one_line};

use crate::page::{file_name, topic};
use crate::raw::inert;

const MOST_PER_ANSWER: usize = 8;
const LONGEST_ANSWER: usize = 40_000;

/// What one note has to say about one topic.
pub(crate) struct Draft {
    pub title: String,
    pub text: String,
}

/// A model's way of saying that it has nothing to say.
pub(crate) fn is_nothing(answer: &str) -> bool {
    answer.trim_matches(|c: char| !c.is_alphanumeric()) == "NONE"
}

/// Each `# Title` begins one. An answer without any is about `fallback`.
pub(crate) fn read(answers: &[String], fallback: &str) -> Vec<Draft> {
    let mut drafts: Vec<Draft> = Vec::new();
    for answer in answers.iter().filter(|answer| !is_nothing(answer)) {
        let answer = format!("\n{}", unfenced(head(answer, LONGEST_ANSWER)).replace(is_invisible, ""));
        let titled = answer.split("\n# ").skip(1).map(|part| part.split_once('\n').unwrap_or((part, "")));
        let untitled = (!answer.contains("\n# ")).then_some((fallback, answer.as_str()));
        for (title, text) in titled.chain(untitled).take(MOST_PER_ANSWER) {
            let title = one_line(title.trim_matches(['*', '[', ']', ' ', '\r']), 200);
            let title = if file_name(&title).is_empty() { fallback.to_owned() } else { title };
            match drafts.iter_mut().find(|known| topic(&known.title) == topic(&title)) {
                _ if text.trim().is_empty() => {}
                Some(known) => known.text += &format!("\n\n{}", text.trim()),
                None => drafts.push(Draft { title, text: text.trim().to_owned() }),
            }
        }
    }
    drafts
}

/// Some models put all of their Markdown into a code block.
fn unfenced(answer: &str) -> &str {
    let inside = || Some(answer.trim().strip_prefix("```")?.strip_suffix("```")?.split_once('\n')?.1);
    inside().unwrap_or(answer)
}

/// Replaces each wiki-link by what `relink` makes of its target and its label.
pub(crate) fn relinked(text: &str, relink: impl Fn(&str, &str) -> String) -> String {
    let (mut done, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("]]") {
        match before.rsplit_once("[[").filter(|(_, link)| !link.contains('\n')) {
            Some((words, link)) => {
                let (target, label) = link.split_once('|').unwrap_or((link, link));
                done.extend([words.trim_end_matches('!'), &relink(target.trim_end_matches('\\'), label)]);
            }
            None => done.extend([before, "]]"]),
        }
        rest = after;
    }
    done + rest
}

/// Text that loads and runs nothing, and whose links all lead to articles. `find` gives an article's name.
pub(crate) fn safe(text: &str, find: impl Fn(&str) -> Option<String>) -> Result<String> {
    let link = |target: &str, label: &str| match find(target) {
        Some(name) if name == label => format!("[[{name}]]"),
        Some(name) => {
            format!("[[{name}|{}]]", label.replace(['[', ']', '|', ':', '$', '<', '>', '`', '\\'], ""))
        }
        None => label.to_owned(),
    };
    // Taking a link's brackets away may have joined others.
    let text = relinked(&relinked(text, link), link);
    Ok(inert(&text)?.lines().map(str::trim_end).collect::<Vec<_>>().join("\n"))
}
