//! Keeps of a model's answer what cites a passage that it was given, and saves that in `30_outputs/`.

use std::collections::BTreeSet;

use jiff::civil::Date;
use matins_domain::text::{head, is_invisible, words_of};
use matins_domain::wiki::OUTPUTS;
use matins_domain::{Failure, Result};
use matins_memory::Written;

use crate::drafts::{is_nothing, relinked};
use crate::page::{file_name, folded, link_to, name_of, property, topic};
use crate::raw::inert;
use crate::{Findings, Folder};

const LONGEST: usize = 20_000;
/// Fewer words in quotation marks are a term, and no quotation.
const SHORTEST_QUOTATION: usize = 3;

pub struct Answer {
    title: String,
    /// With citations as `[1]`, which count the sources.
    pub text: String,
    /// The key and the title of each page that is cited.
    pub sources: Vec<(String, String)>,
    /// How many of the model's lines were removed.
    pub dropped: usize,
}

impl Findings {
    /// Without a model's words, it is only what code has found.
    pub fn answer(&self, said: Option<&str>) -> Result<Answer> {
        let said = said.filter(|said| !is_nothing(said));
        let text =
            relinked(&head(said.unwrap_or_default(), LONGEST).replace(is_invisible, ""), |target, label| {
                let place = self.passages.iter().position(|known| {
                    [known.title.as_str(), name_of(&known.key)]
                        .iter()
                        .any(|name| topic(name) == topic(target))
                });
                place.map_or_else(|| label.to_owned(), |place| format!("{label} [{}]", place + 1))
            });
        let (mut kept, dropped) = self.checked(&text);
        if kept.is_empty() && self.facts.is_empty() {
            return Err(match said {
                None => Failure::fix("the wiki does not answer that"),
                Some(_) => Failure::fix("the model's answer cited none of the passages that it was given")
                    .with_fix("Nothing was saved. Ask again, or set processes.research to another model."),
            });
        }
        kept.push("");
        kept.extend(self.facts.iter().map(String::as_str));

        let mut sources: Vec<(String, String)> = Vec::new();
        let text = with_citations(kept.join("\n").trim(), |numbers| {
            let places = numbers.iter().filter_map(|number| self.passages.get(number.checked_sub(1)?)).map(
                |passage| {
                    sources.iter().position(|(key, _)| *key == passage.key).unwrap_or_else(|| {
                        sources.push((passage.key.clone(), passage.title.clone()));
                        sources.len() - 1
                    })
                },
            );
            places.collect::<BTreeSet<_>>().iter().map(|place| format!("[{}]", place + 1)).collect()
        });
        Ok(Answer { title: self.inquiry.title(), text, sources, dropped })
    }

    /// The lines that stand, and how many do not. A heading or a lead-in stands if the next line does.
    fn checked<'a>(&self, text: &'a str) -> (Vec<&'a str>, usize) {
        let (mut kept, mut dropped, mut next_stands) = (Vec::new(), 0, false);
        for line in text.lines().map(str::trim_end).rev() {
            if line.is_empty() {
                kept.extend(kept.last().is_some_and(|next: &&str| !next.is_empty()).then_some(line));
                continue;
            }
            let mut cited = Vec::new();
            with_citations(line, |numbers| {
                cited.extend(numbers.iter().map(|number| self.passages.get(number.checked_sub(1)?)));
                String::new()
            });
            let evidence: Option<Vec<String>> =
                cited.iter().map(|passage| passage.map(|it| spaced(&it.text))).collect();
            next_stands = match evidence {
                _ if cited.is_empty() => {
                    next_stands && (line.starts_with('#') || line.trim_end_matches('*').ends_with(':'))
                }
                Some(evidence) => {
                    quotations(line).all(|words| evidence.iter().any(|text| text.contains(&words)))
                }
                None => false,
            };
            if next_stands { kept.push(line) } else { dropped += 1 }
        }
        kept.reverse();
        (kept, dropped)
    }
}

fn spaced(text: &str) -> String {
    words_of(&folded(text)).collect::<Vec<_>>().join(" ")
}

fn quotations(line: &str) -> impl Iterator<Item = String> {
    let quoted = line.split(['"', '“', '”', '„', '«', '»']).skip(1).step_by(2);
    let unbroken = quoted.flat_map(|words| words.split('…')).flat_map(|words| words.split("..."));
    unbroken.map(spaced).filter(|words| words.split(' ').count() >= SHORTEST_QUOTATION)
}

/// Replaces each run such as `[1]`, `[1, 2]` or `[1][2]`.
fn with_citations(text: &str, mut replace: impl FnMut(&[usize]) -> String) -> String {
    fn citation(text: &str) -> Option<(Vec<usize>, &str)> {
        let (inside, rest) = text.strip_prefix('[')?.split_once(']')?;
        Some((inside.split(',').map(|number| number.trim().parse().ok()).collect::<Option<_>>()?, rest))
    }
    let (mut done, mut rest) = (String::new(), text);
    while let Some(start) = rest.find('[') {
        let (before, mut after) = rest.split_at(start);
        let mut numbers = Vec::new();
        while let Some((more, following)) = citation(after) {
            numbers.extend(more);
            after = following;
        }
        done += before;
        if numbers.is_empty() {
            done.push('[');
            after = after.split_at(1).1;
        } else {
            done += &replace(&numbers);
        }
        rest = after;
    }
    done + rest
}

impl Folder {
    /// Gives its key.
    pub fn save_answer(
        &self,
        Answer { title, text, sources, .. }: &Answer,
        today: Date,
    ) -> Result<(String, Written)> {
        let mut body = inert(text)?;
        let mut list = String::new();
        for ((key, title), number) in sources.iter().zip(1..) {
            body = body.replace(&format!("\\[{number}\\]"), &link_to(key, &format!("({number})")));
            list += &format!("{number}. {}\n", link_to(key, title));
        }
        let note = format!(
            "---\n{}created: {today}\n---\n\n{body}\n\n## Sources\n\n{list}",
            property("title", title)
        );
        let key = self.free_key(
            OUTPUTS,
            format!("{today} {}", head(&file_name(title), 80)).trim_end_matches(['.', ' ']),
        );
        Written::create(&self.path_to_write(&key)?, &note).map(|written| (key, written))
    }
}
