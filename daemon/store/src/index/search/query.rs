//! Reads what was typed. Nothing is a syntax error: what is no filter is a word.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use matins_domain::Moment;
use matins_recall::meaning::Direction;
use matins_recall::{Question, Term, is_filler};

use super::places::Places;
use super::{ATTACHMENT_TAG, of_kind, words};

const MOST_TERMS: usize = 32;
const LONGEST_TERM: usize = 200;
/// FTS5 reads every word that starts so, and fewer letters start too many.
const SHORTEST_BEGINNING: usize = 3;

pub struct Query {
    /// Words and phrases, in lower case.
    pub(super) terms: Vec<String>,
    /// Those of them that ended in `*`, and so match the start of a word.
    beginnings: Vec<String>,
    /// FTS5 expressions that every result matches.
    pub(super) filters: Vec<String>,
    pub(super) places: Places,
    pub(super) after: Option<Timestamp>,
    pub(super) before: Option<Timestamp>,
    /// For a question, results with only some of the words are welcome too.
    pub(super) question: Option<Question>,
    /// As FTS5 expressions, keywords with a date in figures, which may be meant as it is written.
    pub(super) literal: Vec<String>,
    /// What was typed, without the filters.
    sentence: String,
    /// Of the question, with the name of the model.
    pub(super) meaning: Option<(String, Direction)>,
    /// Only punctuation was typed.
    pub(super) is_hopeless: bool,
    pub(super) moment: Moment,
}

impl Query {
    /// A question mark, a whole sentence or a date makes it a question.
    pub fn parse(typed: &str, kind: Option<&str>, moment: &Moment) -> Self {
        let (mut query, quoted) = Self::read(typed, kind, moment);
        let fillers = query.terms.iter().filter(|term| is_filler(term)).count();
        let is_sentence = (query.terms.len() >= 4 && fillers > 0) || typed.trim_end().ends_with(['?', '？']);
        let may_be_one = fillers < query.terms.len() && (is_sentence || quoted.is_empty());
        let question = may_be_one.then(|| Question::read(&query.terms, moment.today()));
        query.question = question.filter(|question| is_sentence || question.period.is_some());
        if let Some(question) = &query.question {
            if !is_sentence && fillers == 0 && query.sentence.contains(|c: char| c.is_ascii_digit()) {
                query.literal = query.terms.iter().map(|term| query.phrase(term)).collect();
            }
            query.terms = question.terms.iter().map(|term| term.word().to_owned()).collect();
            query.filters.extend(quoted);
        }
        query
    }

    /// For what is acted on unseen: every word has to match, even in a sentence.
    pub fn exact(typed: &str, kind: Option<&str>, moment: &Moment) -> Self {
        Self::read(typed, kind, moment).0
    }

    /// With what was in quotes, as FTS5 expressions.
    fn read(typed: &str, kind: Option<&str>, moment: &Moment) -> (Self, Vec<String>) {
        let (terms, beginnings, filters, places, after, before, question, literal, sentence, meaning) =
            Default::default();
        let (is_hopeless, moment) = (!typed.trim().is_empty(), moment.clone());
        let zone = moment.zone.clone();
        let mut query = Self {
            terms,
            beginnings,
            filters,
            places,
            after,
            before,
            question,
            literal,
            sentence,
            meaning,
            is_hopeless,
            moment,
        };
        let mut quoted = Vec::new();
        for chunk in chunks(&typed.to_lowercase()).take(MOST_TERMS) {
            let chunk = matins_domain::text::head(chunk, LONGEST_TERM);
            let word = chunk.trim_matches(|c: char| !c.is_alphanumeric());
            let word = word.strip_suffix("'s").or(word.strip_suffix("’s")).unwrap_or(word);
            let is_filter = query.take_filter(chunk, &zone).is_some();
            query.is_hopeless &= !is_filter && word.is_empty();
            if !is_filter && !word.is_empty() {
                query.terms.push(word.to_owned());
                query.sentence.extend([chunk, " "]);
                let is_beginning = chunk.ends_with('*') && word.chars().count() >= SHORTEST_BEGINNING;
                query.beginnings.extend(is_beginning.then(|| word.to_owned()));
                quoted.extend(chunk.starts_with(QUOTES).then(|| words::phrase(word)));
            }
        }
        query.filters.extend(kind.map(of_kind));
        (query, quoted)
    }

    /// The words of a question that is about more than a date.
    pub fn as_question(&self) -> Option<&str> {
        let has_subject = self.question.as_ref()?.terms.iter().any(|term| !term.is_of_the_date());
        has_subject.then(|| self.sentence.trim_end())
    }

    /// Whether it is keywords of the kind that have synonyms: no number, address, phrase or half a word.
    pub fn is_plain_words(&self) -> bool {
        let is_plain = self.sentence.chars().all(|c| c.is_alphabetic() || c == ' ');
        self.question.is_none() && !self.terms.is_empty() && is_plain
    }

    pub fn set_meaning(&mut self, model: String, vector: &[f32]) {
        self.meaning = Some((model, Direction::of(vector)));
    }

    /// Leaves out the conversation, but for the exchanges with these numbers.
    pub fn limit_conversation(&mut self, entries: RangeInclusive<i64>) {
        self.places.exchanges = Some(entries);
    }

    pub fn into_terms(self) -> Vec<String> {
        self.terms
    }

    /// A term as an FTS5 expression.
    pub(super) fn phrase(&self, term: &String) -> String {
        words::phrase(term) + if self.beginnings.contains(term) { "*" } else { "" }
    }

    pub(super) fn any_form_of(&self, term: &Term) -> String {
        format!("({})", term.forms.iter().map(|form| self.phrase(form)).collect::<Vec<_>>().join(" OR "))
    }

    fn take_filter(&mut self, chunk: &str, zone: &TimeZone) -> Option<()> {
        let (name, value) =
            chunk.split_once(':').filter(|(_, value)| value.contains(char::is_alphanumeric))?;
        match name {
            "from" => self.filters.push(format!("sender : {}", words::phrase(value))),
            "has" if value.trim_end_matches('s') == ATTACHMENT_TAG => {
                self.filters.push(words::phrase(&words::tag(ATTACHMENT_TAG)));
            }
            "after" => self.after = Some(start_of(value, zone)?),
            "before" => self.before = Some(start_of(value, zone)?),
            _ => self.places.take(name, value.trim_matches(QUOTES))?,
        }
        Some(())
    }
}

const QUOTES: [char; 4] = ['"', '“', '”', '„'];

/// Splits at white space outside quotes.
fn chunks(typed: &str) -> impl Iterator<Item = &str> {
    let balanced = typed.matches(QUOTES).count().is_multiple_of(2);
    let mut in_quotes = false;
    let is_gap = move |c: char| {
        in_quotes ^= balanced && QUOTES.contains(&c);
        c.is_whitespace() && !in_quotes
    };
    typed.split(is_gap).filter(|chunk| !chunk.is_empty())
}

/// The start of a day, month or year, or an exact instant.
fn start_of(value: &str, zone: &TimeZone) -> Option<Timestamp> {
    let dashed = value.replace('/', "-");
    let date = |rest: &&str| Date::strptime("%Y-%m-%d", format!("{dashed}{rest}")).ok();
    let day = ["", "-01", "-01-01"].iter().find_map(date).filter(|day| day.year() >= 1000);
    day.and_then(|day| Some(day.to_zoned_datetime(zone.clone()).ok()?.timestamp())).or(value.parse().ok())
}
