//! A generated part of a note, between two comments. The rest of the note keeps its bytes, and
//! the lines that the owner has added to the part, or taken from it, stay that way.

use std::collections::{HashMap, HashSet};

use matins_memory::file::{joined, newline};

pub(crate) struct Section<'a> {
    pub name: &'a str,
    /// Every line that Matins may have written there. Any other is the owner's.
    pub ours: &'a HashSet<&'a str>,
    /// What it wrote last time. A line of this that is missing now was taken out by the owner.
    pub earlier: &'a str,
}

fn markers(name: &str) -> [String; 2] {
    [format!("<!-- matins:{name} -->"), format!("<!-- /matins:{name} -->")]
}

/// The names of the sections in a note.
pub(crate) fn names(note: &str) -> impl Iterator<Item = &str> {
    note.lines().filter_map(|line| line.trim().strip_prefix("<!-- /matins:")?.strip_suffix(" -->"))
}

impl Section<'_> {
    /// With an empty `text` the section goes. Applying it to its own result changes nothing.
    pub fn write(&self, note: &str, text: &str) -> String {
        let ([opening, closing], lines) =
            (markers(self.name), note.split_inclusive('\n').collect::<Vec<_>>());
        let is = |line: &&str, marker: &str| line.trim_start_matches('\u{feff}').trim() == marker;
        let end = lines.iter().position(|line| is(line, &closing));
        let span = end.and_then(|end| Some((lines[..end].iter().rposition(|line| is(line, &opening))?, end)));
        let inside = span.map_or(&[][..], |(start, end)| &lines[start + 1..end]);

        let present: HashSet<&str> = inside.iter().map(|line| line.trim_end()).collect();
        // A line that was moved out of the part, or has lost its markers, is not said twice either.
        let is_settled = |line: &&str| !line.is_empty() && !present.contains(line);
        let settled: HashSet<&str> = self.earlier.lines().filter(is_settled).collect();
        let mut fresh: Vec<&str> = text.lines().filter(|line| !settled.contains(line)).collect();
        fresh.dedup_by(|one, other| one.is_empty() && other.is_empty());
        let merged = self.with_owners_lines(&fresh, inside).join("\n");

        let block = match (merged.trim_matches('\n'), text) {
            ("", _) => String::new(),
            (kept, "") => format!("{kept}\n"),
            (merged, _) => format!("{opening}\n\n{merged}\n\n{closing}\n"),
        };
        let block = block.replace('\n', newline(note));
        match span {
            Some((start, end)) => [lines[..start].concat(), block, lines[end + 1..].concat()].concat(),
            None if block.is_empty() || note.is_empty() => [note, &block].concat(),
            None => joined(note, &block),
        }
    }

    /// Each run of the owner's lines follows the line that it followed. If that is gone, it comes before the last.
    fn with_owners_lines<'t>(&self, fresh: &[&'t str], inside: &[&'t str]) -> Vec<&'t str> {
        let places: HashMap<&str, usize> = fresh.iter().copied().zip(1..).collect();
        let is_ours =
            |line: &str| !line.is_empty() && (self.ours.contains(line) || places.contains_key(line));
        let inside: Vec<&str> = inside.iter().map(|line| line.trim_end_matches(['\r', '\n'])).collect();
        let (mut inserts, mut place) = (vec![Vec::new(); fresh.len() + 1], 0);
        for run in inside.chunk_by(|one, other| is_ours(one.trim_end()) == is_ours(other.trim_end())) {
            let last = run[run.len() - 1].trim_end();
            if is_ours(last) {
                place = places.get(last).copied().unwrap_or(fresh.len().saturating_sub(1));
            } else if run.iter().any(|line| !line.trim().is_empty()) {
                inserts[place].push(run);
            }
        }
        let mut merged: Vec<&str> = Vec::new();
        for (runs, line) in inserts.into_iter().zip(fresh.iter().map(std::slice::from_ref).chain([&[][..]])) {
            for run in runs.into_iter().chain([line]) {
                let has_gap = merged.last().is_some_and(|last| last.is_empty());
                merged.extend(run.iter().skip_while(|line| has_gap && line.is_empty()));
            }
        }
        merged
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(note: &str, earlier: &str, text: &str) -> String {
        let ours = earlier.lines().collect();
        let section = Section { name: "a", ours: &ours, earlier };
        let note = note.replace('<', "<!-- matins:a -->\n").replace("|>", "\n<!-- /matins:a -->");
        let once = section.write(&note, text);
        assert_eq!(section.write(&once, text), once);
        once.replace("<!-- matins:a -->\n\n", "<").replace("\n\n<!-- /matins:a -->", "|>")
    }

    #[test]
    fn what_the_owner_did_to_a_section_stands() {
        let (earlier, text) = ("One\n\nTwo\n\nEnd", "One\n\nTwo\n\nThree\n\nEnd");
        for (note, expected) in [
            ("Top\n<\nOne\n\nTwo\n\nEnd\n|>\nBelow", "Top\n<One\n\nTwo\n\nThree\n\nEnd|>\nBelow"),
            ("<\nOne\nMine\n\nTwo\n\nEnd\n|>\n", "<One\nMine\n\nTwo\n\nThree\n\nEnd|>\n"),
            ("<\nOne\n\nTwo, reworded\n\nEnd\n|>\n", "<One\n\nTwo, reworded\n\nThree\n\nEnd|>\n"),
            ("<\nTwo\n\nEnd\n|>\n", "<Two\n\nThree\n\nEnd|>\n"),
            ("One\n\nTwo\n\nEnd\n", "One\n\nTwo\n\nEnd\n\n<Three|>\n"),
        ] {
            assert_eq!(rewritten(note, earlier, text), expected);
        }
    }

    #[test]
    fn the_owners_lines_outlast_those_around_them() {
        let note = "<\nOld\n\nMine\n\nEnd\n|>\n";
        assert_eq!(rewritten(note, "Old\n\nEnd", "New\n\nEnd"), "<New\n\nMine\n\nEnd|>\n");
        assert_eq!(rewritten(note, "Old\n\nEnd", ""), "Mine\n");
    }
}
