//! Whether what a text asks for is tied to an occasion, has a deadline, or only mentions a day.

use jiff::civil::Date;
use matins_domain::text::head;
use matins_prose::split_subject;

use super::days::{PAUSE, Sentence, find, is_among, is_day, is_number, names_a_day};
use super::words::{
    ANSWERING, ARTICLES, ATTENDING, BY, CONJUNCTIONS, DELIVERING, FILLERS, GATHERINGS, GENITIVES, OUTINGS,
    TOPICS,
};

/// A longer mail is about more than one day.
const LONGEST_TEXT: usize = 2000;
/// How far "by" may stand from its day: "by 5 pm on Friday".
const REACH_OF_BY: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Term {
    /// It is of no use after that day.
    Occasion(Date),
    /// It is late after that day.
    Deadline(Date),
}

impl Term {
    pub fn deadline(self) -> Option<Date> {
        if let Self::Deadline(day) = self { Some(day) } else { None }
    }
}

/// Spares most loops the reading of their mail.
pub fn may_have_term(ask: &str) -> bool {
    names_a_day(ask) || is_bare(&Sentence::of(ask))
}

/// One for each request, or `None` if any has none. `ask` is the request that the whole mail was read for.
pub fn terms(subject: &str, text: &str, ask: Option<&str>, written: Date) -> Option<Vec<Term>> {
    if head(text, LONGEST_TEXT) != text {
        return None;
    }
    let prefixes = split_subject(subject);
    let own_subject = (!prefixes.is_reply && !prefixes.is_forward).then(|| subject.to_owned());
    let all: Vec<String> = own_subject.into_iter().chain(sentences(text)).collect();
    let others = all.iter().map(String::as_str).filter(|it| matins_prose::read("", it).ask.is_some());
    let mut terms = Vec::new();
    for request in ask.into_iter().chain(others).map(Sentence::of) {
        match is_bare(&request) {
            true if request.has(ATTENDING) => terms.push(Term::Occasion(announced(&all, written)?)),
            true => {}
            false => terms.push(term(&request, written)?),
        }
    }
    Some(terms).filter(|terms| !terms.is_empty())
}

/// Lines that were wrapped are joined again. A full stop after a digit may be that of "14. März".
fn sentences(text: &str) -> Vec<String> {
    let ends = |word: &&str| {
        word.ends_with(['?', '!']) || word.strip_suffix('.').is_some_and(|rest| rest.parse::<u8>().is_err())
    };
    let of_paragraph = |paragraph: &str| {
        let words: Vec<&str> = paragraph.split_whitespace().collect();
        words.split_inclusive(ends).map(|words| words.join(" ")).collect::<Vec<_>>()
    };
    text.split("\n\n").flat_map(of_paragraph).collect()
}

/// "Can you come?" and "Let me know!" lean on what stands around them.
fn is_bare(sentence: &Sentence) -> bool {
    sentence.words.iter().all(|word| is_filler(word) || is_among(word, ATTENDING) || word == "make")
}

fn is_filler(word: &str) -> bool {
    word == PAUSE || is_among(word, FILLERS)
}

/// The day of "We are having a party on Saturday", if the mail names no other.
fn announced(all: &[String], written: Date) -> Option<Date> {
    let (mut days, mut is_occasion) = (Vec::new(), false);
    for sentence in all.iter().filter(|text| names_a_day(text)).map(|text| Sentence::of(text)) {
        is_occasion |= sentence.has(OUTINGS) || sentence.has(GATHERINGS);
        days.extend(sentence.days(written)?.into_iter().map(|(_, day)| day));
    }
    days.first().copied().filter(|first| is_occasion && days.iter().all(|day| day == first))
}

fn term(request: &Sentence, written: Date) -> Option<Term> {
    let days = request.days(written)?;
    let (&(first_at, first), last) = (days.first()?, days.iter().map(|(_, day)| *day).max()?);
    if is_deadline(&request.words, first_at) {
        return days.iter().all(|(_, day)| *day == first).then_some(Term::Deadline(first));
    }
    let asks_more = request.has(DELIVERING) || request.has(CONJUNCTIONS);
    let is_invitation =
        request.has(ATTENDING) || request.words.split(|word| word == PAUSE).any(proposes_outing);
    (is_invitation && !asks_more && days.iter().all(|(at, _)| says_when(&request.words, *at)))
        .then_some(Term::Occasion(last))
}

/// "I am away until Friday, can you send it?" has none: the deed is in another clause.
fn is_deadline(words: &[String], day_at: usize) -> bool {
    let (before, from_day) = words.split_at(day_at);
    let before = before.rsplit(|word| word == PAUSE).next().unwrap_or_default();
    let clause = [before, from_day.split(|word| word == PAUSE).next().unwrap_or_default()].concat();
    let leads_up = |word: &&String| !is_among(word, BY) && !is_among(word, DELIVERING);
    let between = before.iter().rev().take_while(leads_up).count();
    let by = before.iter().rev().nth(between).is_some_and(|word| is_among(word, BY));
    by && between < REACH_OF_BY && [DELIVERING, ANSWERING].iter().any(|list| find(&clause, list).is_some())
}

/// "Fancy lunch tomorrow at Luigi's?", but not "Lunch receipts for Friday?".
fn proposes_outing(clause: &[String]) -> bool {
    let says_little = |word: &String| is_filler(word) || is_day(word) || is_number(word);
    find(clause, OUTINGS)
        .is_some_and(|(at, _)| clause.iter().take(at).chain(clause.get(at + 1)).all(says_little))
}

/// Whether the day is that of the occasion, and not of what it is about, or the last one possible.
fn says_when(words: &[String], day_at: usize) -> bool {
    let is_occasion = |word: &String| is_among(word, OUTINGS) || is_among(word, GATHERINGS);
    let (before, from_day) = words.split_at(day_at);
    let mut leading = before.iter().rev().skip_while(|word| is_among(word, ARTICLES));
    let fits_before = match leading.next() {
        // The German "du" follows a verb: "Hast du".
        Some(word) if word == "du" && leading.clone().next().is_some_and(|verb| verb.ends_with("st")) => true,
        Some(word) if is_among(word, GENITIVES) => leading.next().is_some_and(is_occasion),
        Some(word) => !is_among(word, BY),
        None => true,
    };
    let is_possessive = from_day.get(1).is_some_and(|word| word == "s");
    fits_before && find(before, TOPICS).is_none() && (!is_possessive || from_day.iter().any(is_occasion))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line has what is expected, and then a mail that was written on Monday, 2 March 2026.
    #[test]
    fn a_request_has_an_occasion_a_deadline_or_neither() {
        let mut wrong = Vec::new();
        for (expected, text) in include_str!("requests.txt").lines().filter_map(|line| line.split_once(" | "))
        {
            let ask = sentences(text).into_iter().find(|it| it.contains('?')).unwrap_or(text.to_owned());
            let terms =
                terms("", text, Some(&ask), jiff::civil::date(2026, 3, 2)).filter(|_| may_have_term(&ask));
            let found = match terms.and_then(|terms| terms.last().copied()) {
                Some(Term::Occasion(day)) => format!("on {}", day.strftime("%m-%d")),
                Some(Term::Deadline(day)) => format!("by {}", day.strftime("%m-%d")),
                None => "stays".to_owned(),
            };
            wrong.extend((found != expected.trim()).then(|| format!("{found}: {text}")));
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
    }
}
