//! Separates a letter from its signature, footers and banners.

use matins_domain::text::head;

use crate::cue::Cue;
use crate::lexicon::LEXICON;
use crate::passage::Passage;
use crate::sentence::{WRAPPED_WIDTH, is_rule};
use crate::word::Word;
use crate::{names, quoting};

/// What a line is can be told from this much of it.
const TELLING_BYTES: usize = 100;
/// The longest line of a signature.
const SHORT_LINE: usize = 60;

/// What the sender wrote: the body without quotations, earlier messages, signature and footers.
/// Answers between or below quotations are kept, and so is a postscript.
pub fn own_text(body: &str) -> String {
    Layout::of(body, usize::MAX).letter
}

#[derive(Default)]
pub struct Layout {
    pub letter: String,
    /// The signature, footers and banners, where a robot tends to give itself away.
    pub small_print: String,
}

/// What begins at a line.
enum Part {
    Salutation,
    Message,
    /// So many lines that are not the writer's, after which the letter goes on.
    Aside(usize),
    /// "Thanks," above a name, as the whole message.
    LastLine,
    /// The letter is over, but for a postscript.
    SmallPrint,
}

impl Layout {
    /// Past `limit` bytes of letter, lines are not examined and count as letter.
    pub fn of(body: &str, limit: usize) -> Self {
        let lines = quoting::unquoted(body);
        let mut layout = Self::default();
        let (mut at, mut has_message, mut is_over) = (0, false, false);
        while let Some(line) = lines.get(at) {
            let above = at.checked_sub(1).map_or("", |above| lines[above]);
            let is_plain = line.is_empty() || is_wrapped(above, line) || layout.letter.len() > limit;
            let part = match (is_over, is_plain) {
                (true, false) if is_postscript(line) => Part::Message,
                (true, _) => Part::SmallPrint,
                (false, true) => Part::Message,
                (false, false) => layout.part(above, &lines[at..], has_message),
            };
            is_over = matches!(part, Part::LastLine | Part::SmallPrint);
            has_message |= matches!(part, Part::Message) && !is_rule(line);
            let (text, length) = match part {
                Part::Aside(length) => (&mut layout.small_print, length),
                Part::SmallPrint => (&mut layout.small_print, 1),
                Part::Salutation | Part::Message | Part::LastLine => (&mut layout.letter, 1),
            };
            lines[at..at + length].iter().for_each(|line| push_line(text, line));
            at += length;
        }
        let rules: usize =
            layout.letter.split_inclusive('\n').rev().take_while(|line| is_rule(line)).map(str::len).sum();
        layout.letter.truncate((layout.letter.len() - rules).saturating_sub(1));
        layout
    }

    fn part(&self, above: &str, lines: &[&str], has_message: bool) -> Part {
        let line = lines[0];
        let is_short = line.len() < SHORT_LINE;
        if line.trim_start() == "--" {
            return Part::SmallPrint;
        }
        // Most lines leave here, without being cut into words.
        if has_message && !is_short && !LEXICON.may_start(Cue::Footer, line) {
            return Part::Message;
        }
        let start = Passage::of(head(line, TELLING_BYTES));
        if start.has(Cue::Footer) && (is_short || !line.ends_with('?')) {
            if has_message { Part::SmallPrint } else { Part::Aside(banner_length(lines)) }
        } else if start.starts_with(Cue::Tagline) && is_short && !line.ends_with('?') {
            Part::Aside(1)
        } else if is_signed_off(&start, lines) {
            match has_message {
                true => Part::SmallPrint,
                false if lines.iter().skip(1).take(6).any(|line| is_prose(line)) => Part::Message,
                false => Part::LastLine,
            }
        } else if names::is_salutation(&start) {
            Part::Salutation
        } else if has_message && above.is_empty() && !self.letter.trim_end().ends_with(':') {
            contact_card(&start, lines).map_or(Part::Message, Part::Aside)
        } else {
            Part::Message
        }
    }
}

fn is_postscript(line: &str) -> bool {
    LEXICON.may_start(Cue::Postscript, line)
        && Passage::of(head(line, TELLING_BYTES)).starts_with(Cue::Postscript)
}

/// A gateway's warning may have the letter right below it, so it ends where its wrapping does.
fn banner_length(lines: &[&str]) -> usize {
    let runs_on = |pair: &&[&str]| {
        WRAPPED_WIDTH.contains(&pair[0].len()) && !pair[0].ends_with('.') && !pair[1].is_empty()
    };
    1 + lines.windows(2).take_while(runs_on).count()
}

/// Keeps no more than one blank line in a row, and none at the start.
fn push_line(text: &mut String, line: &str) {
    if !line.is_empty() || !text.is_empty() && !text.ends_with("\n\n") {
        text.extend([line, "\n"]);
    }
}

/// Whether the line goes on with a sentence that was begun above.
fn is_wrapped(above: &str, line: &str) -> bool {
    WRAPPED_WIDTH.contains(&above.len())
        && above.ends_with(|c: char| c.is_alphanumeric() || c == ',')
        && line.len() > 20
}

fn is_prose(line: &str) -> bool {
    line.ends_with('?') || line.ends_with('.') && line.split(' ').count() > 5
}

/// "Best regards," with a name beside or below it.
fn is_signed_off(start: &Passage, lines: &[&str]) -> bool {
    if !start.starts_with(Cue::Farewell) || lines[0].ends_with('?') {
        return false;
    }
    let beside = &start.words[start.words.iter().take_while(|word| word.is(Cue::Farewell)).count()..];
    if !beside.is_empty() {
        // "Thanks, Sam" may be said to Sam, with the letter still to come.
        return is_name(beside)
            && (!start.starts_with(Cue::Thanks) || !lines[1..].iter().take(12).any(|line| is_prose(line)));
    }
    let below = lines[1..].iter().find(|line| !line.is_empty());
    below.is_some_and(|line| {
        let name = line.split(['|', ',', '(']).next().unwrap_or(line);
        let words = Passage::of(head(name, TELLING_BYTES)).words;
        !is_prose(line) && !line.ends_with(':') && (is_name(&words) || words.len() == 1)
    })
}

fn is_name(words: &[Word]) -> bool {
    let ends_are_capitals =
        [words.first(), words.last()].iter().all(|word| word.is_some_and(Word::is_capitalised));
    words.len() <= 4
        && ends_are_capitals
        && !words.iter().any(|word| word.is(Cue::Request) || word.is(Cue::Hint))
}

/// The number of lines in a signature that has no sign-off: a name above ways to reach its bearer.
fn contact_card(start: &Passage, lines: &[&str]) -> Option<usize> {
    if !is_name(&start.words) || lines[0].ends_with([':', ',', '?', '.', '!']) {
        return None;
    }
    let card = &lines[..lines.iter().take(10).take_while(|line| !line.is_empty()).count()];
    let is_contact = |line: &&str| {
        !is_prose(line)
            && (line.contains(['@', '|'])
                || line.contains("www.")
                || line.bytes().filter(u8::is_ascii_digit).count() > 8)
    };
    // A full name above a firm or a title needs no more.
    let is_title = |line: &&str| !line.ends_with(['.', '?', '!', ':']) && is_name(&Passage::of(line).words);
    let has_title = start.words.len() > 1 && card.get(1).is_some_and(is_title);
    let has_slogan = card.get(1).is_some_and(|line| line.contains(" · ") || line.contains(" | "));
    let ends_with_firm = start.words.len() > 2
        && start.words[2].after_pause
        && lines[card.len()..].iter().all(|line| line.is_empty());
    let is_card = (has_title
        || has_slogan
        || ends_with_firm
        || card.iter().take_while(|line| !is_prose(line)).any(is_contact))
        && card.iter().all(|line| line.len() < TELLING_BYTES);
    is_card.then_some(card.len())
}
