//! Titles such as "1:1 Dana" and "Dana / Sam", of events and of notes.

use super::words::{after, folded_words};

const MARKS: &str = "1 1s|1 1|1on1s|1on1|1 on 1s|1 on 1|1 to 1|1 2 1|121|1x1|1 a 1|one on ones|one on one|\
    one to ones|one to one|catch up|catchup|jour fixe|einzelgesprach|tete a tete|uno a uno";
const FILLERS: &str =
    "with|w|and|x|weekly|biweekly|monthly|meetings|meeting|notes|mit|und|notizen|avec|et|con|y|notas";

/// If the title says that it is of a one-to-one, the words that are left to name the other person.
/// `own` are the folded words of the owner's name.
pub fn name_in_title(title: &str, own: &[String]) -> Option<Vec<String>> {
    let (words, mut name, mut is_marked) = (folded_words(title), Vec::new(), false);
    let is_pair = ["/", "<>", "&", " x ", " - "].iter().any(|joint| title.contains(joint));
    let mut rest = &words[..];
    while let [word, later @ ..] = rest {
        let (marked, is_own) = (after(rest, MARKS), own.contains(word));
        is_marked |= marked.is_some() || (is_own && is_pair);
        let skipped = marked.or_else(|| after(rest, FILLERS));
        if skipped.is_none() && !is_own && !word.starts_with(|c: char| c.is_ascii_digit()) {
            name.push(word.clone());
        }
        rest = skipped.unwrap_or(later);
    }
    (is_marked && !name.is_empty()).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_names_the_other_person_or_nobody() {
        for (title, name) in [
            ("1:1 Dana", "dana"),
            ("Weekly one-on-one with José Ruiz", "jose ruiz"),
            ("Dana <> Sam", "dana"),
            ("2027-01-05 Sam & Dana 1-1 notes", "dana"),
            ("Prepare 1:1 Dana", "prepare dana"),
            ("Present for Dana", ""),
            ("Sam dentist", ""),
            ("1:1", ""),
        ] {
            assert_eq!(
                name_in_title(title, &["sam".to_owned()]).unwrap_or_default().join(" "),
                name,
                "{title}"
            );
        }
    }
}
