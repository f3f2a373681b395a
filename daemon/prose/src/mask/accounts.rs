//! Card numbers and IBANs, which their check digits tell from other long numbers.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::pattern;

/// Digits in one run or in groups. An expiry date may be among them.
static DIGITS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u:\b)[0-9]{4,}(?:[ \u{a0}-][0-9]{3,})*(?-u:\b)"));
static IBAN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?-u:\b)(?:[A-Z]{2}[0-9]{2}(?:[ \u{a0}]?[A-Z0-9]){11,30}|[a-z]{2}[0-9]{2}(?: ?[0-9]){11,30})")
});

pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for digits in DIGITS.find_iter(text) {
        let before = text.split_at(digits.start()).0;
        let is_fraction =
            before.strip_suffix('.').is_some_and(|whole| whole.ends_with(|c: char| c.is_ascii_digit()));
        if !is_fraction && !before.ends_with(['+', '#', '/']) {
            // Another number may stand just before the card's.
            let bytes = text.as_bytes();
            let groups = digits
                .range()
                .filter(|at| bytes[*at].is_ascii_digit() && (*at == digits.start() || bytes[at - 1] == b' '));
            found.extend(groups.filter_map(|start| valid_start(text, start..digits.end(), is_card)));
        }
    }
    let starts_one = |start: &[u8]| {
        start[..2].iter().all(u8::is_ascii_alphabetic) && start[2..].iter().all(u8::is_ascii_digit)
    };
    // Most texts spare a command the compiling of the pattern.
    let Some(mut from) = text.as_bytes().windows(4).position(starts_one) else { return found };
    while let Some(candidate) = IBAN.find_at(text, from) {
        let iban = valid_start(text, candidate.range(), is_iban);
        from = iban.as_ref().map_or(candidate.start() + 4, |iban| iban.end);
        found.extend(iban);
    }
    found
}

/// The longest start of the candidate that ends with a word and passes the check.
fn valid_start(text: &str, candidate: Range<usize>, is_valid: fn(&[u8]) -> bool) -> Option<Range<usize>> {
    let bytes = text.as_bytes();
    let ends_word = |end: &usize| {
        bytes[end - 1].is_ascii_alphanumeric() && !bytes.get(*end).is_some_and(u8::is_ascii_alphanumeric)
    };
    let ends = (candidate.start + 13..=candidate.end.min(candidate.start + 60)).rev().filter(ends_word);
    ends.map(|end| candidate.start..end).find(|range| {
        let compact: Vec<u8> =
            bytes[range.clone()].iter().copied().filter(u8::is_ascii_alphanumeric).collect();
        is_valid(&compact)
    })
}

/// An issuer's prefix and length, and the Luhn check (ISO/IEC 7812).
fn is_card(digits: &[u8]) -> bool {
    let is_issued = matches!(
        (digits, digits.len()),
        ([b'3', b'4' | b'7', ..], 15)
            | ([b'3', b'0' | b'6' | b'8', ..], 14)
            | ([b'2', b'2'..=b'7', ..] | [b'3', b'5', ..], 16)
            | ([b'4'..=b'6', ..], 16 | 19)
    );
    let weighted =
        digits.iter().rev().enumerate().map(|(place, digit)| usize::from(digit - b'0') << (place % 2));
    is_issued && weighted.map(|value| value / 10 + value % 10).sum::<usize>() % 10 == 0
}

/// ISO 13616: with its first four characters moved to the end, it is 1 modulo 97.
fn is_iban(characters: &[u8]) -> bool {
    let values = characters
        .iter()
        .cycle()
        .skip(4)
        .take(characters.len())
        .filter_map(|byte| char::from(*byte).to_digit(36));
    (15..=34).contains(&characters.len())
        && values.fold(0, |rest, value| (rest * if value < 10 { 10 } else { 100 } + value) % 97) == 1
}
