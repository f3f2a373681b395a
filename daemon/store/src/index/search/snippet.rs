use matins_domain::text::one_line;

use super::Query;

const LENGTH: usize = 160;
const LEAD: usize = 40;
/// For a question: enough to hold the answer.
const PASSAGE: usize = 320;
const LONGEST_LEAD: usize = 70;

/// The passage around the longest of the query's words that the text has, or else its start.
pub(super) fn around(text: &str, query: &Query) -> String {
    let folded = fold(text);
    let found = query.terms.iter().filter_map(|term| Some((term.len(), find_word(&folded, term)?))).max();
    with_lead(text, found.map_or(0, |(_, at)| at), LENGTH)
}

/// From the start of the line or the sentence, if that is near.
pub(super) fn passage_at(text: &str, offset: usize) -> String {
    let before = matins_domain::text::head(text, offset);
    let start_after = |marks: &[&str]| {
        let start = marks.iter().filter_map(|mark| Some(before.rfind(mark)? + mark.len())).max().unwrap_or(0);
        (before.len() - start <= LONGEST_LEAD).then_some(start)
    };
    match start_after(&["\n"]).or_else(|| start_after(&[". ", "? ", "! ", "。"])) {
        Some(0) => one_line(text, PASSAGE),
        Some(start) => format!("…{}", one_line(text.split_at(start).1, PASSAGE)),
        None => with_lead(text, offset, PASSAGE),
    }
}

fn with_lead(text: &str, offset: usize, length: usize) -> String {
    let start = text.floor_char_boundary(offset.saturating_sub(LEAD));
    let (before, passage) = text.split_at(start);
    if before.is_empty() {
        return one_line(passage, length);
    }
    let whole_words = passage.split_once(char::is_whitespace).filter(|(cut, _)| cut.len() < LEAD);
    format!("…{}", one_line(whole_words.map_or(passage, |(_, rest)| rest), length))
}

/// In lower case, as far as that keeps byte offsets.
pub(super) fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars()
        .map(|c| c.to_lowercase().find(|lower| lower.len_utf8() == c.len_utf8()).unwrap_or(c))
        .collect()
}

fn find_word(text: &str, term: &str) -> Option<usize> {
    text.find(term).or_else(|| text.find(stem(term)))
}

/// The index stems words, so "invoices" should also light up "invoice".
pub(super) fn stem(term: &str) -> &str {
    matins_domain::text::head(term, term.len().saturating_sub(3).max(4))
}
