//! Whether what a text asks for is tied to an occasion, has a deadline, or only mentions a day.

use jiff::civil::Date;
use matins_domain::text::head;

use super::days::{PAUSE, Sentence};
use super::occasion::{announced, imminent, is_bare, is_tied, leans};
use super::words::{ANSWERING, BY, DELIVERING};
use crate::split_subject;

/// A longer mail is about more than one day.
const LONGEST_TEXT: usize = 2000;
/// How far "by" may stand from its day: "by 5 pm on Friday".
const REACH_OF_BY: usize = 5;
const TITLE_WORDS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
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
    let request = Sentence::of(ask);
    request.names_a_day() || is_bare(&request) || leans(&request) || is_tied(&request, &[])
}

/// One for each request, or `None` if any has none. `ask` is the request that the whole mail was read for.
pub fn terms(subject: &str, text: &str, ask: Option<&str>, written: Date) -> Option<Vec<Term>> {
    if head(text, LONGEST_TEXT) != text {
        return None;
    }
    let prefixes = split_subject(subject);
    let opens_thread = !subject.is_empty() && !prefixes.is_reply && !prefixes.is_forward;
    let body = sentences(text);
    let mail: Vec<_> =
        [subject].into_iter().chain(body.iter().map(String::as_str)).map(Sentence::of).collect();
    // "Quick one?" and "Canteen?" are only the title of what the text asks.
    let is_own_request = opens_thread
        && (mail[0].names_a_day() || mail[0].has(&DELIVERING) || mail[0].words.len() > TITLE_WORDS);
    let own = mail.iter().skip(usize::from(!is_own_request));
    let others = own.filter(|it| crate::read("", it.text).ask.is_some());
    let ask = ask.map(Sentence::of);
    let (mut terms, mut answers) = (Vec::new(), Vec::new());
    for request in ask.iter().chain(others) {
        if request.names_a_day() && !(is_bare(request) && term(request, written).is_none()) {
            let found = term(request, written)?;
            let only_answers = found.deadline().is_some() && !request.has(&DELIVERING);
            if only_answers { &mut answers } else { &mut terms }.push(found);
            continue;
        }
        // In a reply or a chat, the day may have been named before.
        let soon = || imminent(request, &mail, written).filter(|_| opens_thread);
        match announced(request, &mail, written).or_else(soon) {
            Some(day) => terms.push(Term::Occasion(day)),
            None if is_bare(request) && !request.names_a_day() => {}
            None => return None,
        }
    }
    // "Tell me by Friday" is not overdue once the Saturday that it was about has gone.
    let is_moot = |answer: &Term| {
        terms.iter().any(|term| matches!(term, Term::Occasion(day) if answer.deadline() <= Some(*day)))
    };
    answers.retain(|answer| !is_moot(answer));
    terms.extend(answers);
    Some(terms).filter(|terms| !terms.is_empty())
}

/// Lines that were wrapped are joined again. A full stop after a digit may be that of "14. März".
fn sentences(text: &str) -> Vec<String> {
    let runs_on = |word: &&str, next: &&str| match word.strip_suffix('.') {
        Some(rest) if rest.parse::<u8>().is_ok() => {
            !next.starts_with(char::is_uppercase) || !crate::dates(&format!("{word} {next}")).is_empty()
        }
        Some(_) => false,
        None => !word.ends_with(['?', '!']),
    };
    let of_paragraph = |paragraph: &str| {
        let words: Vec<&str> = paragraph.split_whitespace().collect();
        words.chunk_by(runs_on).map(|words| words.join(" ")).collect::<Vec<_>>()
    };
    text.split("\n\n").flat_map(of_paragraph).collect()
}

fn term(request: &Sentence, written: Date) -> Option<Term> {
    let days = request.days(written)?;
    let (&(first_at, first), last) = (days.first()?, days.iter().map(|(_, day)| *day).max()?);
    if is_deadline(&request.words, first_at) {
        return days.iter().all(|(_, day)| *day == first).then_some(Term::Deadline(first));
    }
    is_tied(request, &days).then_some(Term::Occasion(last))
}

/// "I am away until Friday, can you send it?" has none: the deed is in another clause.
fn is_deadline(words: &[String], day_at: usize) -> bool {
    let (before, from_day) = words.split_at(day_at);
    let before = before.rsplit(|word| word == PAUSE).next().unwrap_or_default();
    let clause = [before, from_day.split(|word| word == PAUSE).next().unwrap_or_default()].concat();
    let leads_up = |word: &&String| !BY.has(word) && !DELIVERING.has(word);
    let between = before.iter().rev().take_while(leads_up).count();
    let by = before.iter().rev().nth(between).is_some_and(|word| BY.has(word));
    by && between < REACH_OF_BY && [&DELIVERING, &ANSWERING].iter().any(|list| list.find(&clause).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line has what is expected, maybe a subject, and a mail that was written on Monday, 2 March 2026.
    #[test]
    fn a_request_has_an_occasion_a_deadline_or_neither() {
        let mut wrong = Vec::new();
        for (expected, text) in include_str!("requests.txt").lines().filter_map(|line| line.split_once(" | "))
        {
            let (subject, text) = text.split_once(" | ").unwrap_or(("", text));
            let ask = sentences(text).into_iter().find(|it| it.contains('?')).unwrap_or(text.to_owned());
            let terms = terms(subject, text, Some(&ask), jiff::civil::date(2026, 3, 2))
                .filter(|_| may_have_term(&ask));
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
