//! Damages a sample in a few of the ways that break parsers.

use std::ops::Range;

use fastrand::Rng;

/// Enough to make quadratic work, or recursion without a limit, show.
const LONGEST: usize = 200_000;
#[rustfmt::skip]
const NUMBERS: [&str; 24] = [
    "0", "00", "-1", "1", "13", "24", "29", "31", "53", "60", "128", "366", "999", "9999", "32768", "-9999",
    "00000101", "99991231", "235960", "2147483648", "4294967296", "9223372036854775807", "1e308",
    "99999999999999999999999",
];
/// Among them letters whose length changes with their case, and digits that are not ASCII.
#[rustfmt::skip]
const SIGNS: [&str; 48] = [
    "İ", "ẞ", "K", "ǅ", "é", "e\u{301}", "会", "🙂", "٣", "½", "\u{a0}", "\u{2028}", "\u{202e}", "\u{feff}", "\0",
    "\r", "\n", "\n\n", "\n ", "\t", " ", "\\", "\"", "'", "“", "’", "–", "-", ":", ";", ",", ".", "=", "/", "*",
    "`", "#", "> ", "<", ">", "[", "]", "{", "(", "&", "%", "@", "?",
];

pub fn damaged(samples: &[&str], seed: u64) -> Vec<u8> {
    let random = &mut Rng::with_seed(seed);
    let mut bytes = random.choice(samples).unwrap().as_bytes().to_vec();
    for _ in 0..1 << random.u8(0..4) {
        let place = random.usize(..=bytes.len());
        let other = random.choice(samples).unwrap().as_bytes();
        let (range, with) = match random.u8(0..40) {
            0..10 => (number_from(&bytes, place), random.choice(NUMBERS).unwrap().into()),
            10..18 => (place..place, random.choice(SIGNS).unwrap().into()),
            18..22 => (piece(&bytes, random), random.choice(SIGNS).unwrap().into()),
            22..26 => (piece(&bytes, random), Vec::new()),
            26..31 => (piece(&bytes, random), other[piece(other, random)].to_vec()),
            31..36 => {
                let start = piece(&bytes, random).start;
                (start..start, other[piece(other, random)].to_vec())
            }
            36 => (place..bytes.len().min(place + 1), vec![random.u8(..)]),
            37 => (place..bytes.len(), Vec::new()),
            _ => {
                let range = piece(&bytes, random);
                let unit = if random.u8(0..4) == 0 {
                    random.choice(SIGNS).unwrap().as_bytes()
                } else {
                    &bytes[range.clone()]
                };
                let room = LONGEST.saturating_sub(bytes.len()) >> random.u8(0..12);
                (range.start..range.start, unit.repeat(room / unit.len().max(1)))
            }
        };
        bytes.splice(range, with);
    }
    bytes
}

/// The next run of digits.
fn number_from(bytes: &[u8], place: usize) -> Range<usize> {
    let start = (place..bytes.len()).find(|at| bytes[*at].is_ascii_digit()).unwrap_or(place);
    start..start + bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// A few bytes, words, fields or lines.
fn piece(bytes: &[u8], random: &mut Rng) -> Range<usize> {
    let gaps: &[u8] = random.choice([&b""[..], b" \n", b";,>\n", b"\n"]).unwrap();
    let is_start =
        |at: &usize| *at == 0 || *at == bytes.len() || gaps.is_empty() || gaps.contains(&bytes[at - 1]);
    let start = (0..=random.usize(..=bytes.len())).rfind(is_start).unwrap();
    start..(start + 1..=bytes.len()).filter(is_start).nth(random.usize(0..3)).unwrap_or(bytes.len())
}
