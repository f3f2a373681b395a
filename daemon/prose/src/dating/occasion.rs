//! Whether what is asked can only be done on its day.

use jiff::ToSpan;
use jiff::civil::Date;

use super::days::{PAUSE, Sentence, is_day, is_number};
use super::words::{
    ACCEPTING, ARTICLES, ATTENDING, BY, CONJUNCTIONS, DAYS_OFF, DELIVERING, DOUBTS, EVENINGS, FAVOURS,
    FILLERS, GATHERINGS, GENITIVES, MINUTES, NEAR_DAYS, NOW, OUTINGS, POSTPONED, RETURNING, STANDING_IN,
    TOPICS, UNDER_WAY, WITHIN,
};

/// With more words of its own than a name or an object, a request is about something else.
const MOST_OWN_WORDS: usize = 2;

/// "Let me know!" and "Last call for tomorrow" ask for nothing of their own.
pub fn is_bare(request: &Sentence) -> bool {
    request.words.iter().all(|word| is_filler(word) || is_day(word))
}

/// "Can you come?", "Want them?" and "Quick call?" lean on what stands around them.
pub fn leans(request: &Sentence) -> bool {
    let cue =
        [&ATTENDING, &ACCEPTING, &STANDING_IN, &OUTINGS].iter().find_map(|list| list.find(&request.words));
    let only_names_event =
        || request.words.iter().all(|word| is_filler(word) || is_event(word)) && !is_bare(request);
    cue.map_or_else(only_names_event, |(at, length)| {
        let others = request.words.iter().take(at).chain(request.words.iter().skip(at + length));
        others.filter(|word| !is_filler(word)).count() <= MOST_OWN_WORDS
    }) && !request.has(&DELIVERING)
        && !request.has(&TOPICS)
        && !request.has(&DOUBTS)
}

fn is_filler(word: &str) -> bool {
    word == PAUSE || FILLERS.has(word)
}

fn is_event(word: &str) -> bool {
    OUTINGS.has(word) || GATHERINGS.has(word)
}

/// Whether the days that a request names are those on which it is to be done, and it asks no more.
pub fn is_tied(request: &Sentence, days: &[(usize, Date)]) -> bool {
    let words = &request.words;
    let cue = ATTENDING.find(words).or_else(|| STANDING_IN.find(words)).map(|(at, _)| at);
    let start = days.iter().map(|(at, _)| *at).chain(cue).min().unwrap_or_default();
    let asks_more = words[start..]
        .windows(2)
        .any(|pair| CONJUNCTIONS.has(&pair[0]) && !is_number(&pair[1]) && !is_day(&pair[1]));
    let is_fixed = request.has_clock() || request.has(&EVENINGS) || request.has(&DAYS_OFF);
    // Any deed will do if it has an hour or an event, but "Could you ring the bank tomorrow?" can be done late.
    let is_timed_favour = |clause: &[String]| {
        FAVOURS.find(clause).is_some()
            && (is_fixed && clause.iter().any(|word| is_day(word) || is_number(word))
                || clause.iter().skip_while(|word| is_filler(word)).skip(1).any(|word| is_event(word)))
    };
    let mut clauses = words.split(|word| word == PAUSE);
    (cue.is_some() || clauses.any(|clause| proposes_outing(clause) || is_timed_favour(clause)))
        && !asks_more
        && !request.has(&DELIVERING)
        && days.iter().all(|(at, _)| says_when(words, *at))
}

/// The day of "We are having a party on Saturday", or the last of several.
pub fn announced(request: &Sentence, mail: &[Sentence], written: Date) -> Option<Date> {
    // "I'm moving on Saturday. Could you be here at 10?"
    let has_hour = request.has_clock() && !request.has(&BY) && is_tied(request, &[]);
    let is_reminder = is_bare(request) && request.names_a_day();
    if !has_hour && !is_reminder && !leans(request) {
        return None;
    }
    let is_fleeting = request.has(&OUTINGS) || request.has(&STANDING_IN);
    let (mut days, mut is_occasion) = (Vec::new(), has_hour);
    for sentence in mail.iter().filter(|sentence| sentence.names_a_day()) {
        let has_event = sentence.words.iter().any(|word| is_event(word)) || sentence.has(&STANDING_IN);
        // "I'm in town tonight. Fancy a pint?"
        let is_at_hand = is_fleeting && NEAR_DAYS.iter().any(|names| sentence.has(names));
        let is_timed =
            (sentence.has_clock() || is_at_hand) && !sentence.has(&BY) && !sentence.has(&RETURNING);
        is_occasion |= (has_event || is_timed) && !sentence.has(&DELIVERING);
        days.extend(sentence.days(written)?.into_iter().map(|(_, day)| day));
    }
    days.into_iter().max().filter(|_| is_occasion && !mail.iter().any(|sentence| sentence.has(&POSTPONED)))
}

/// "I'm going down in ten minutes, coming?", but not "Can you send it in the next ten minutes?".
fn is_for_a_moment(request: &Sentence) -> bool {
    let counts_down = |words: &[String]| WITHIN.has(&words[0]) && MINUTES.has(&words[2]);
    request.words.windows(3).any(counts_down) && request.has(&ATTENDING) && !request.has(&DELIVERING)
}

/// "Can you fetch them at 5?" and "We're waiting, are you coming?", in a mail that names no day.
pub fn imminent(request: &Sentence, mail: &[Sentence], written: Date) -> Option<Date> {
    if is_for_a_moment(request) && !mail.iter().any(|it| it.names_a_day() || it.has_date_in_figures()) {
        return Some(written);
    }
    let points_elsewhere = |it: &Sentence| it.names_a_day() || it.has(&DOUBTS) || it.has_date_in_figures();
    if mail.iter().any(points_elsewhere) || request.has(&BY) || !is_tied(request, &[]) {
        return None;
    }
    let mut clauses = request.words.split(|word| word == PAUSE);
    let is_now = clauses.any(|clause| clause.last().is_some_and(|word| NOW.has(word)));
    if is_now || mail.iter().any(|sentence| sentence.has(&UNDER_WAY)) {
        return Some(written);
    }
    let is_outing =
        leans(request) && mail.iter().any(|it| it.has(&OUTINGS)) && mail.iter().any(Sentence::has_clock);
    // An hour that is named in the evening may be one of the next morning.
    (request.has_clock() || is_outing).then(|| written.saturating_add(1.day()))
}

/// "Fancy lunch tomorrow at Luigi's?", but not "Lunch receipts for Friday?".
fn proposes_outing(clause: &[String]) -> bool {
    let says_little = |word: &String| is_filler(word) || is_day(word) || is_number(word);
    OUTINGS
        .find(clause)
        .is_some_and(|(at, _)| clause.iter().take(at).chain(clause.get(at + 1)).all(says_little))
}

/// Whether the day is that of the occasion, and not of what it is about, or the last one possible.
fn says_when(words: &[String], day_at: usize) -> bool {
    let (before, from_day) = words.split_at(day_at);
    let mut leading = before.iter().rev().skip_while(|word| ARTICLES.has(word));
    let fits_before = match leading.next() {
        // The German "du" follows a verb: "Hast du".
        Some(word) if word == "du" && leading.clone().next().is_some_and(|verb| verb.ends_with("st")) => true,
        Some(word) if GENITIVES.has(word) => leading.next().is_some_and(|word| is_event(word)),
        Some(word) => !BY.has(word),
        None => true,
    };
    let is_possessive = from_day.get(1).is_some_and(|word| word == "s");
    fits_before
        && TOPICS.find(before).is_none()
        && (!is_possessive || from_day.iter().any(|word| is_event(word)))
}
