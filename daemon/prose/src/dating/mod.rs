//! Until when a request is of use. One that is wrongly hidden is worse than one that lingers, so
//! whatever is in doubt has no term.

mod days;
mod list;
mod occasion;
mod request;
mod words;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use self::days::Sentence;
pub use self::request::{Term, may_have_term, terms};

/// What a mail says about days, worked out before the owner's zone, and so its day of writing, is known.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Dating {
    pub names_a_day: bool,
    /// For each day on which it may have been written, and on which it has any.
    terms: Vec<(Date, Vec<Term>)>,
}

impl Dating {
    /// `text` is the writer's own, and `ask` the request that it was read for.
    pub fn of(subject: &str, text: &str, ask: Option<&str>, written: &[Date]) -> Self {
        let on = |day: &Date| Some((*day, terms(subject, text, ask, *day)?));
        let days = if ask.is_some_and(may_have_term) { written } else { &[] };
        Self { names_a_day: names_a_day(text), terms: days.iter().filter_map(on).collect() }
    }

    pub fn has_terms(&self) -> bool {
        !self.terms.is_empty()
    }

    pub fn terms_if_written_on(self, written: Date) -> Option<Vec<Term>> {
        self.terms.into_iter().find(|(day, _)| *day == written).map(|(_, terms)| terms)
    }
}

pub fn names_a_day(text: &str) -> bool {
    Sentence::of(text).names_a_day()
}

#[test]
fn tomorrow_depends_on_the_day_of_writing() {
    let [monday, tuesday, wednesday] = [2, 3, 4].map(|day| jiff::civil::date(2026, 3, day));
    let text = "Are you free for lunch tomorrow?";
    let dating = Dating::of("Hello", text, Some(text), &[monday, tuesday]);
    let terms = [monday, tuesday].map(|written| dating.clone().terms_if_written_on(written)?.pop());
    assert_eq!(terms, [tuesday, wednesday].map(|day| Some(Term::Occasion(day))));
}
