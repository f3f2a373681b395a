//! Finds the places for a patch in a page that has been edited since.
//!
//! A line is removed only if it still reads the same, and added only if it is lacking. Blank lines go
//! with the lines next to them.

use std::collections::{BTreeSet, HashMap, HashSet};

use matins_domain::Id;

use super::{Changed, Hunk, Neighbour, Side, hash};
use crate::markdown::{Splice, heading, is_blank};

struct Placing<'a> {
    page: &'a [&'a str],
    /// Where each line stands, in order.
    places: HashMap<Id, Vec<usize>>,
    removed: BTreeSet<usize>,
    /// How often each line is in the page as changed so far.
    counts: HashMap<Id, usize>,
}

/// Where a hunk's new lines go.
struct Target {
    at: usize,
    /// The owner has changed all that they were to replace.
    is_overtaken: bool,
}

pub fn splices<'a>(hunks: &'a [Hunk], page: &[&str]) -> Vec<Splice<'a>> {
    let mut places: HashMap<Id, Vec<usize>> = HashMap::new();
    page.iter().enumerate().for_each(|(at, line)| places.entry(hash(line)).or_default().push(at));
    let counts = places.iter().map(|(line, places)| (*line, places.len())).collect();
    let mut placing = Placing { page, places, removed: BTreeSet::new(), counts };

    // All removals come first, so that a line which only moves is lacking when its turn comes.
    let targets: Vec<Target> = hunks.iter().map(|hunk| placing.remove(hunk)).collect();
    let outgoing: HashSet<Id> = hunks.iter().flat_map(|hunk| hunk.old.texts()).map(hash).collect();
    let taken: HashSet<Id> = placing.removed.iter().map(|at| hash(page[*at])).collect();
    let mut wanted: HashMap<Id, usize> = HashMap::new();
    let mut splices = Vec::new();
    for (hunk, Target { at, is_overtaken }) in hunks.iter().zip(targets) {
        // A line that moves goes back in if it was taken out, and only then, whatever became of its hunk.
        let lines = hunk.new.lines.iter().filter(|line| match hash(&line.text) {
            key if outgoing.contains(&key) && !is_blank(&line.text) => taken.contains(&key),
            _ => !is_overtaken,
        });
        let is_lacking = |line: &&Changed| {
            let key = hash(&line.text);
            let (wanted, count) =
                (wanted.entry(key).or_insert(line.twins), placing.counts.entry(key).or_default());
            *wanted += 1;
            let is_lacking = *count < *wanted;
            *count += usize::from(is_lacking);
            is_lacking || is_blank(&line.text)
        };
        let lines: Vec<&str> = lines.filter(is_lacking).map(|line| line.text.as_str()).collect();
        if !lines.iter().all(|line| is_blank(line)) {
            splices.push((at..at, lines));
        }
    }
    splices.extend(placing.removed.iter().map(|at| (*at..at + 1, Vec::new())));
    splices
}

impl Placing<'_> {
    fn remove(&mut self, hunk: &Hunk) -> Target {
        let expected = self.expected(&hunk.old);
        let mut old =
            hunk.old.lines.iter().enumerate().filter(|(_, line)| !is_blank(&line.text)).rev().peekable();
        if old.peek().is_none() {
            return Target { at: expected, is_overtaken: false };
        }
        let mut first = None;
        for (offset, line) in old {
            let Some(at) = self.find(line, expected + offset) else { continue };
            if hunk.new.lines.is_empty() && self.heads_new_text(at, hunk.old.below) {
                continue;
            }
            self.removed.insert(at);
            self.counts.entry(hash(&line.text)).and_modify(|count| *count -= 1);
            let (before, after) = hunk.old.lines.split_at(offset);
            self.remove_blanks(before.iter().rev(), (0..at).rev());
            if after.iter().skip(1).all(|line| is_blank(&line.text)) {
                self.remove_blanks(after.iter().skip(1), at + 1..self.page.len());
            }
            first = Some(at);
        }
        Target { at: first.unwrap_or(expected), is_overtaken: first.is_none() }
    }

    fn remove_blanks<'a>(
        &mut self,
        lines: impl Iterator<Item = &'a Changed>,
        places: impl Iterator<Item = usize>,
    ) {
        let page = self.page;
        let blanks = lines.zip(places).take_while(|(line, at)| is_blank(&line.text) && is_blank(page[*at]));
        self.removed.extend(blanks.map(|(_, at)| at));
    }

    fn find(&self, line: &Changed, near: usize) -> Option<usize> {
        let key = hash(&line.text);
        self.counts.get(&key).filter(|count| **count > line.twins)?;
        let (before, after) = self.around(key, near)?;
        let is_left = |at: &&usize| !self.removed.contains(at);
        let nearest = [before.iter().rev().find(is_left), after.iter().find(is_left)];
        nearest.into_iter().flatten().copied().min_by_key(|at| at.abs_diff(near))
    }

    fn around(&self, line: Id, near: usize) -> Option<(&[usize], &[usize])> {
        let places = self.places.get(&line)?;
        Some(places.split_at(places.partition_point(|at| *at < near)))
    }

    /// A heading stays for what the owner has put under it.
    fn heads_new_text(&self, at: usize, below: Option<Neighbour>) -> bool {
        let is_left = |next: &usize| !self.removed.contains(next) && !is_blank(self.page[*next]);
        heading(self.page[at]).is_some()
            && (at + 1..self.page.len()).find(is_left).map(|next| self.page[next]).is_some_and(|next| {
                heading(next).is_none() && below.is_none_or(|below| below.hash != hash(next))
            })
    }

    /// Where the side would begin now, judged by its neighbours.
    fn expected(&self, side: &Side) -> usize {
        let locate = |neighbour: Option<Neighbour>| {
            let neighbour = neighbour?;
            let (before, after) = self.around(neighbour.hash, side.at)?;
            let at = before.last().into_iter().chain(after.first()).min_by_key(|at| at.abs_diff(side.at))?;
            Some((*at, neighbour.blanks_between))
        };
        let blank = |line: &&&str| is_blank(line);
        if let Some((at, blanks)) = locate(side.above) {
            at + 1 + self.page[at + 1..].iter().take(blanks).take_while(blank).count()
        } else if let Some((at, blanks)) = locate(side.below) {
            let end = at - self.page[..at].iter().rev().take(blanks).take_while(blank).count();
            end.saturating_sub(side.lines.len())
        } else {
            self.page.len()
        }
    }
}
