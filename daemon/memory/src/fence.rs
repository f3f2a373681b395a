//! A generated part of a page, between `<!-- matins:NAME -->` and `<!-- /matins:NAME -->`.

use std::collections::HashMap;
use std::ops::Range;

use matins_domain::text::Checkbox;
use matins_domain::{Failure, Result};

use crate::edit::check_line;
use crate::generated::Generated;
use crate::markdown::is_blank;
use crate::outline::{Marker, Outline};
use crate::patch::Fence;
use crate::turn::Turn;
use crate::{Memory, Page, Patch};

impl Memory {
    /// Replaces the lines that Matins wrote into this part of the page, and keeps any others there.
    /// A new part goes at the end.
    pub fn write_fenced(&self, page: &Page, name: &str, lines: &[String]) -> Result<Patch> {
        if ["", "begin", "end"].contains(&name)
            || !name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
        {
            return Err(Failure::rephrase(format_args!("{name:?} cannot name a generated part")));
        }
        lines.iter().try_for_each(|line| check_line(line))?;
        let turn = Turn::take(&self.folder)?;
        let mut generated = Generated::of_fence(&self.folder, page, name)?;

        // A line that the owner typed first stays theirs. Without a record there is no telling.
        let text = self.read(page)?.filter(|_| !generated.is_empty()).unwrap_or_default();
        let outline = Outline::of(&text);
        let inside = &outline.lines.texts[locate(&outline, name, &generated).unwrap_or_default()];
        let typed: Vec<&str> =
            inside.iter().map(|line| line.trim()).filter(|line| !generated.contains(line)).collect();
        let ours: Vec<&String> =
            lines.iter().filter(|line| !is_blank(line) && !typed.contains(&line.trim())).collect();

        generated.add(&ours)?;
        let mut patch = self.change(&turn, page, |text| Ok(rewritten(text, name, lines, &generated)))?;
        let changed = [patch.added(), patch.removed()].concat();
        let written =
            changed.into_iter().filter(|line| generated.contains(line)).map(str::to_owned).collect();
        patch.fence = Some(Fence { name: name.to_owned(), generated: written });
        generated.keep_only(&ours)?;
        Ok(patch)
    }

    /// The lines of this part of the page as they are now, without blank ones.
    pub fn fenced(&self, page: &Page, name: &str) -> Result<Vec<String>> {
        let text = self.read(page)?.unwrap_or_default();
        let outline = Outline::of(&text);
        let range = locate(&outline, name, &Generated::of_fence(&self.folder, page, name)?);
        let lines = words(&outline.lines.texts[range.unwrap_or_default()]);
        Ok(lines.filter(|line| Marker::parse(line).is_none()).map(str::to_owned).collect())
    }
}

/// The fence with its markers. Where one is missing, it reaches as far as the lines that Matins wrote.
fn locate(outline: &Outline, name: &str, generated: &Generated) -> Option<Range<usize>> {
    let (page, markers) = (&outline.lines.texts, &outline.markers);
    let is_named = |marker| marker == Marker::Begin(name) || marker == Marker::End(name);
    let index = markers.iter().position(|(_, marker)| is_named(*marker))?;
    let is_ours = |at: &usize| generated.contains(page[*at]);
    Some(match (markers[index], markers.get(index + 1)) {
        ((begin, Marker::Begin(_)), Some((end, next))) if *next == Marker::End(name) => begin..end + 1,
        ((begin, Marker::Begin(_)), next) => {
            begin..(begin..next.map_or(page.len(), |(at, _)| *at)).rfind(is_ours).unwrap_or(begin) + 1
        }
        ((end, Marker::End(_)), _) => {
            (markers[..index].last().map_or(0, |(at, _)| at + 1)..end).find(is_ours).unwrap_or(end)..end + 1
        }
    })
}

fn rewritten(text: &str, name: &str, lines: &[String], generated: &Generated) -> String {
    let outline = Outline::of(text);
    let page = &outline.lines.texts;
    let (begin, end) = (format!("<!-- matins:{name} -->"), format!("<!-- /matins:{name} -->"));
    let (range, gap) = match locate(&outline, name, generated) {
        Some(range) => (range, None),
        None if lines.iter().all(|line| is_blank(line)) => return text.to_owned(),
        None => {
            let place = outline.place_before(page.len());
            (place..place, (place > 0).then_some(""))
        }
    };
    let old = &page[range.clone()];
    let inside = old.iter().copied().filter(|line| Marker::parse(line).is_none());
    let mut new: Vec<&str> = gap.into_iter().chain([begin.as_str()]).collect();
    new.extend(merged(inside, lines, generated));
    new.push(&end);
    if words(old).eq(words(&new)) { text.to_owned() } else { outline.lines.spliced(vec![(range, new)]) }
}

fn words<'a>(lines: &[&'a str]) -> impl Iterator<Item = &'a str> {
    lines.iter().map(|line| line.trim_end()).filter(|line| !line.is_empty())
}

/// Each line of the owner's stays below the nearest line above it that is still wanted.
fn merged<'a>(
    old: impl Iterator<Item = &'a str>,
    wanted: &'a [String],
    generated: &Generated,
) -> Vec<&'a str> {
    // The first group is for what stands above all wanted lines.
    let mut groups: Vec<Vec<&str>> =
        [Vec::new()].into_iter().chain(wanted.iter().map(|line| vec![&**line])).collect();
    let mut unmet: HashMap<&str, Vec<usize>> = HashMap::new();
    (0..wanted.len()).rev().for_each(|at| unmet.entry(wanted[at].trim()).or_default().push(at));
    let old: Vec<&str> = old.collect();
    let (mut current, mut blanks) = (0, 0);
    for line in old.iter().copied() {
        if is_blank(line) {
            blanks += 1;
            continue;
        }
        let is_owners = !generated.contains(line);
        let original = || {
            let mut wanted = wanted.iter().map(|wanted| wanted.trim());
            wanted.find(|wanted| is_reworked(line, wanted) && !old.iter().any(|line| line.trim() == *wanted))
        };
        let key = if is_owners && !unmet.contains_key(line.trim()) { original() } else { Some(line.trim()) };
        if let Some(at) = key.and_then(|key| unmet.get_mut(key)?.pop()) {
            current = at + 1;
            if is_owners {
                groups[current][0] = line;
            }
        } else if is_owners {
            groups[current].extend(std::iter::repeat_n("", blanks).chain([line]));
        }
        blanks = 0;
    }
    groups.concat()
}

/// Whether the owner ticked the line, or added a remark to it.
fn is_reworked(line: &str, original: &str) -> bool {
    let words = |line| Checkbox::parse(line).map_or(line, |task| task.text);
    let remark = words(line.trim()).strip_prefix(words(original));
    !original.is_empty() && remark.is_some_and(|remark| remark.is_empty() || remark.starts_with(' '))
}
