//! Labels the lines of memory by hashes of their words, so that a label survives a move or a tick.
//!
//! A line that the owner rewords becomes their word. It may still quote a local-only source, so
//! that part of its label is also kept under each run of a few words.

use std::collections::HashSet;

use matins_domain::text::Checkbox;
use matins_domain::{Id, Label, Result};
use matins_memory::{Memory, Page};

use crate::App;

const RUN: usize = 5;
const SHORTEST_RUN: usize = 2;

struct Prints {
    whole: Vec<Id>,
    runs: Vec<Id>,
    /// The runs that a shorter line would have had, before the owner added to it.
    beginnings: Vec<Id>,
}

fn prints(line: &str) -> Prints {
    let line = line.split("<!--").next().unwrap_or_default();
    let text = Checkbox::parse(line).map_or(line, |task| task.text);
    let text = text.trim_start_matches(['\u{feff}', ' ', '\t', '>', '#', '-', '*', '+']).trim();
    let lower = text.to_lowercase();
    let is_gap = |c: char| c.is_whitespace() || c.is_ascii_punctuation();
    let words: Vec<&str> = lower.split(is_gap).filter(|word| !word.is_empty()).collect();
    let run = |words: &[&str]| Id::of(&["run", &words.join(" ")]);
    let whole =
        [(!text.is_empty()).then(|| Id::of(&["line", text])), (!words.is_empty()).then(|| Id::of(&words))];
    Prints {
        whole: whole.into_iter().flatten().collect(),
        runs: words.windows(words.len().clamp(SHORTEST_RUN, RUN)).map(run).collect(),
        beginnings: (SHORTEST_RUN..words.len().min(RUN)).map(|length| run(&words[..length])).collect(),
    }
}

impl App {
    pub fn labels_of<'a>(&self, lines: impl Iterator<Item = &'a str>) -> Result<Vec<Label>> {
        let all = lines.map(prints).map(|prints| [prints.whole, prints.runs, prints.beginnings].concat());
        self.records.labels(&all.collect::<Vec<_>>())
    }

    /// Without those of lines that only share a run of words with them.
    pub(super) fn exact_labels_of<'a>(&self, lines: impl Iterator<Item = &'a str>) -> Result<Vec<Label>> {
        self.records.labels(&lines.map(|line| prints(line).whole).collect::<Vec<_>>())
    }

    pub(crate) fn label_of_line(&self, line: &str) -> Result<Label> {
        Ok(self.labels_of([line].into_iter())?.pop().unwrap_or_default())
    }

    /// Gives the prints that were outside text until now.
    pub(crate) fn adopt_lines<'a>(&self, lines: impl Iterator<Item = &'a str>) -> Result<Vec<Id>> {
        let all: Vec<Vec<Id>> = lines.flat_map(|line| prints(line).whole).map(|print| vec![print]).collect();
        let labelled = all.iter().flatten().zip(self.records.labels(&all)?);
        let outside: Vec<Id> = labelled.filter(|(_, label)| label.outside).map(|(print, _)| *print).collect();
        self.set_outside(&outside, false).map(|()| outside)
    }

    pub(crate) fn set_outside(&self, prints: &[Id], outside: bool) -> Result<()> {
        let labelled = prints.iter().map(|print| (*print, Label { outside, ..Label::default() }));
        self.records.add_labels(&labelled.collect::<Vec<_>>())
    }

    pub(super) fn label_lines(&self, memory: &Memory, lines: &[(String, Label)]) -> Result<()> {
        if lines.is_empty() {
            return Ok(());
        }
        // Or else a stranger could switch off a rule by having it copied somewhere.
        let is_own = |_: &Page, line: &str| self.label_of_line(line).is_ok_and(|label| label.is_owners());
        let own = memory.context(usize::MAX, &is_own)?;
        let own: HashSet<Id> =
            own.lines().map(prints).flat_map(|prints| [prints.whole, prints.runs].concat()).collect();
        let mut labelled = Vec::new();
        for (line, label) in lines {
            let Prints { whole, runs, .. } = prints(line);
            let quoting = Label { outside: false, ..label.clone() };
            labelled.extend(whole.into_iter().map(|print| (print, label.clone())));
            labelled.extend(runs.into_iter().map(|print| (print, quoting.clone())));
        }
        labelled.retain(|(print, _)| !own.contains(print));
        self.records.add_labels(&labelled)
    }
}

#[cfg(test)]
mod tests {
    use super::prints;

    #[test]
    fn a_line_keeps_its_prints_when_it_is_ticked_indented_or_given_another_bullet() {
        let original = prints("- [ ] Pay the invoice <!--loop:4f7k2m9q0x-->").whole;
        for same in ["  * [x] Pay the invoice\r", "Pay the invoice", "\u{feff}+ Pay the invoice  "] {
            assert_eq!(prints(same).whole, original, "{same}");
        }
        assert!(prints("- Pay the other invoice").whole.iter().all(|print| !original.contains(print)));
    }

    #[test]
    fn a_line_that_was_added_to_or_corrected_shares_a_run() {
        let short = prints("- biopsy result").runs;
        assert!(prints("- biopsy result: call back").beginnings.contains(&short[0]));
        let long = prints("- Teh clinic sent the biopsy result on Monday").runs;
        assert!(
            prints("- The clinic sent the biopsy result on Monday").runs.iter().any(|run| long.contains(run))
        );
    }
}
