//! Cuts a writer's own text into sentences, leaving out code and quoted speech.

use matins_domain::text::head;

use crate::dates::splits_german_date;
use crate::passage::Passage;
use crate::word::stands_alone;

/// A longer run of text is cut, which bounds the work on any one sentence.
const LONGEST_SENTENCE: usize = 800;
/// A quotation mark with no partner this near is an inch sign or a slip.
const LONGEST_QUOTATION: usize = 400;
/// Mail programs wrap lines at a width in this range. Any other line was ended on purpose.
pub const WRAPPED_WIDTH: std::ops::Range<usize> = 55..100;
const ABBREVIATIONS: [&str; 18] = [
    "mr", "mrs", "ms", "dr", "prof", "sr", "sra", "mme", "hr", "vs", "approx", "ca", "bzw", "ggf", "evtl",
    "nr", "inkl", "incl",
];

#[derive(Debug)]
pub struct Sentence<'a> {
    pub text: &'a str,
    /// Without the words in quotation marks.
    pub passage: Passage<'a>,
    pub is_question: bool,
    pub starts_paragraph: bool,
}

pub fn sentences(text: &str) -> Vec<Sentence<'_>> {
    let mut sentences = Vec::new();
    for (mut rest, mut starts_paragraph) in runs(text) {
        while !rest.is_empty() {
            let (sentence, after) = first_sentence(rest);
            rest = after.trim_start();
            if !sentence.passage.words.is_empty() {
                sentences.push(Sentence { starts_paragraph, ..sentence });
                starts_paragraph = false;
            }
        }
    }
    sentences
}

/// The stretches of prose that no sentence can leave, and whether each starts a paragraph.
fn runs(text: &str) -> Vec<(&str, bool)> {
    let mut runs: Vec<(std::ops::Range<usize>, bool)> = Vec::new();
    let (mut end, mut previous, mut is_fenced) = (0, "", false);
    for raw in text.split_inclusive('\n') {
        let start = end;
        end += raw.len();
        let line = raw.trim();
        is_fenced ^= line.starts_with("```");
        if is_fenced || is_rule(line) || is_code(line) {
            previous = "";
            continue;
        }
        match runs.last_mut() {
            Some((run, _)) if continues(previous, line) => run.end = end,
            _ => runs.push((start..end, previous.is_empty() || is_list_item(line))),
        }
        previous = line;
    }
    runs.into_iter().filter_map(|(run, is_first)| Some((text.get(run)?.trim(), is_first))).collect()
}

fn continues(previous: &str, line: &str) -> bool {
    let is_salutation = previous.len() < 40 && previous.ends_with([',', ':']);
    let runs_on = line.starts_with(char::is_lowercase) && !is_salutation;
    !previous.is_empty() && !is_list_item(line) && (runs_on || WRAPPED_WIDTH.contains(&previous.len()))
}

/// Blank, or a line drawn across the page.
pub fn is_rule(line: &str) -> bool {
    line.trim().bytes().all(|byte| b"-_=*~".contains(&byte))
}

fn is_list_item(line: &str) -> bool {
    let number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    line.starts_with(['-', '*', '•', '@'])
        || number.len() < line.len() && [". ", ") "].iter().any(|end| number.starts_with(end))
}

fn is_code(line: &str) -> bool {
    let has = |marks: &[&str]| marks.iter().any(|mark| line.contains(mark));
    ["$ ", "//", "/*", "#!", "```", "<?", "SELECT "].iter().any(|start| line.starts_with(start))
        || line.ends_with(['{', '}'])
        || line.ends_with(';') && line.contains(['=', '('])
        || line.contains('=') && !line.contains("://") && !line.ends_with('?') && has(&[" = ?", "=?", " ? "])
}

fn first_sentence(run: &str) -> (Sentence<'_>, &str) {
    let window = head(run, LONGEST_SENTENCE);
    let mut parts = Vec::new();
    let (mut part_start, mut end, mut is_question) = (0, window.len(), false);
    for (at, mark) in window.char_indices() {
        if at < part_start || mark.is_ascii_alphanumeric() || mark == ' ' {
            continue;
        }
        let (before, (_, after)) = (run.split_at(at).0, run.split_at(at + mark.len_utf8()));
        is_question |= mark == '¿';
        if let Some((quoted, rest)) = quotation(mark, after) {
            parts.extend(run.get(part_start..at));
            part_start = run.len() - rest.len();
            end = end.max(part_start);
            if quoted.trim_end().ends_with(['.', '?', '!'])
                && rest.trim_start().starts_with(char::is_uppercase)
            {
                end = part_start;
                break;
            }
        } else if let Some(rest) = ending(before, mark, after) {
            end = run.len() - rest.len();
            is_question |= run.get(at..end).is_some_and(|marks| marks.contains(['?', '？']));
            break;
        }
    }
    parts.extend(run.get(part_start..end));
    let (text, rest) = run.split_at(end);
    (Sentence { text, passage: Passage::of_parts(&parts), is_question, starts_paragraph: false }, rest)
}

/// If the mark opens a quotation: what is in it, and what follows it.
fn quotation(mark: char, after: &str) -> Option<(&str, &str)> {
    let closers: &[char] = match mark {
        '"' if after.starts_with(|c: char| !c.is_whitespace()) => &['"'],
        '“' | '„' => &['”', '“', '"'],
        '«' => &['»'],
        '»' => &['«'],
        '「' => &['」'],
        '`' => &['`'],
        _ => return None,
    };
    let (quoted, rest) = after.split_at(head(after, LONGEST_QUOTATION).find(closers)?);
    Some((quoted, rest.strip_prefix(closers)?))
}

/// If the mark ends a sentence: what follows the sentence.
fn ending<'a>(before: &str, mark: char, after: &'a str) -> Option<&'a str> {
    if !matches!(mark, '.' | '?' | '!' | '。' | '？' | '！') {
        return None;
    }
    let marks = head(after, 16);
    let rest = after.split_at(marks.find(|c| !".?!？！)*_".contains(c)).unwrap_or(marks.len())).1;
    let is_spaced = rest
        .chars()
        .next()
        .is_none_or(|next| next.is_whitespace() || stands_alone(next) || next > '\u{2000}');
    let ends = match mark {
        '.' => {
            is_spaced
                && !is_abbreviated(before, rest)
                && !(after.starts_with('.') && rest.trim_start().starts_with(char::is_lowercase))
        }
        // "Tuesday (?)" and "(maybe 40?) people" doubt a word; they ask nothing.
        '?' if after.starts_with(')') => {
            !before.ends_with('(') && is_spaced && !rest.trim_start().starts_with(char::is_lowercase)
        }
        '?' | '!' => is_spaced,
        _ => true,
    };
    ends.then_some(rest)
}

/// Whether a full stop between these texts belongs to an initial, an ordinal or an abbreviation.
fn is_abbreviated(before: &str, after: &str) -> bool {
    let last = before.rsplit([' ', '\n', '.', '(']).next().unwrap_or(before);
    let is_list_number =
        last.len() == before.len() && last.len() < 3 && last.bytes().all(|byte| byte.is_ascii_digit());
    is_list_number
        || splits_german_date(before, after)
        || last.len() == 1 && last.starts_with(char::is_alphabetic) && !before.ends_with(".m")
        || ABBREVIATIONS.iter().any(|known| last.eq_ignore_ascii_case(known))
}
