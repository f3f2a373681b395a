//! Adds one of Aitne's pages to Matins's of the same name, and changes no line of that.

use std::collections::HashSet;

use matins_domain::Id;
use matins_memory::{Page, disarmed, split_head};

use crate::{Ledger, Merged};

/// Over what had no heading but the page's title.
const HEADING: &str = "## From Aitne";

/// A line, or a whole table or code block.
struct Passage<'a> {
    /// Those that it stands under, without the title.
    headings: Vec<&'a str>,
    lines: Vec<&'a str>,
    follows_gap: bool,
}

impl Passage<'_> {
    /// The same line says something else under another heading.
    fn key(&self, page: &Page) -> Id {
        let heading = self.headings.last().copied().unwrap_or(HEADING);
        let parts = ["passage", page.as_str(), heading].into_iter().chain(self.lines.iter().copied());
        Id::of(&parts.map(str::trim).collect::<Vec<_>>())
    }
}

/// A page that Matins lacks is taken whole, and one that it has gets the new passages at its end.
/// `is_standing` is for a page whose lines count as the owner's word unless they are labelled.
pub fn merged(page: &Page, ours: Option<&str>, theirs: &str, is_standing: bool, ledger: &Ledger) -> Merged {
    let safe = disarmed(theirs);
    let mut new = passages(split_head(&safe).1);
    // It stands for the title and the front matter, which may be all that there is.
    let itself = Id::of(&["page", page.as_str()]);
    let keys = new.iter().map(|passage| passage.key(page)).chain([itself]);
    let keys: Vec<Id> = keys.filter(|key| !ledger.contains(key)).collect();
    if ours.is_none() && !ledger.contains(&itself) && !theirs.trim().is_empty() {
        let text = if is_standing { safe.clone() } else { theirs.to_owned() };
        return Merged { text, added: new.len().max(1), keys };
    }
    let mut text = ours.unwrap_or_default().to_owned();
    let present: HashSet<Id> =
        passages(split_head(&disarmed(&text)).1).iter().map(|it| it.key(page)).collect();
    new.retain(|passage| !ledger.contains(&passage.key(page)) && !present.contains(&passage.key(page)));
    if !new.is_empty() && !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    let mut above: &[&str] = &[];
    for passage in &new {
        let headings = if passage.headings.is_empty() { &[HEADING][..] } else { &passage.headings[..] };
        let shared = headings.iter().zip(above).take_while(|(own, above)| own == above).count();
        text.extend(headings[shared..].iter().flat_map(|heading| ["\n", heading, "\n"]));
        text.extend((passage.follows_gap || shared < headings.len()).then_some("\n"));
        text.extend(passage.lines.iter().flat_map(|line| [line, "\n"]));
        above = headings;
    }
    Merged { text, added: new.len(), keys }
}

fn passages(text: &str) -> Vec<Passage<'_>> {
    let level = |line: &str| {
        line.split_once(' ')
            .map(|(marks, _)| marks)
            .filter(|marks| marks.trim_matches('#').is_empty())
            .map_or(0, str::len)
    };
    let (mut all, mut headings) = (Vec::<Passage>::new(), Vec::new());
    let (mut follows_gap, mut is_in_code) = (false, false);
    for line in text.lines() {
        let is_row = |line: &str| line.starts_with('|');
        let open =
            all.last_mut().filter(|last| is_in_code || !follows_gap && is_row(line) && is_row(last.lines[0]));
        match (open, level(line)) {
            (Some(open), _) => open.lines.push(line),
            _ if line.trim().is_empty() => follows_gap = true,
            (None, 0) => {
                let follows_gap = std::mem::take(&mut follows_gap);
                all.push(Passage { headings: headings.clone(), lines: vec![line], follows_gap });
            }
            (None, own) => {
                headings.retain(|heading| level(heading) < own);
                headings.extend((own > 1).then_some(line));
                follows_gap = true;
            }
        }
        is_in_code ^= line.trim_start().starts_with("```") && line.matches("```").count() == 1;
    }
    // Left open, it would take in whatever the owner writes below.
    all.last_mut().filter(|_| is_in_code).into_iter().for_each(|last| last.lines.push("```"));
    all
}
