//! Looks for the phrases of `data/words.txt`.

use matins_domain::text::{head, words_of};

use crate::Cover;

const LISTS: &str = include_str!("../data/words.txt");
/// A number is named near the top of a mail.
const TOP: usize = 6000;

fn phrases(list: &str) -> impl Iterator<Item = &'static str> {
    let lines = LISTS.lines().filter_map(move |line| line.strip_prefix(list)?.strip_prefix(": "));
    lines.flat_map(|line| line.split(", "))
}

/// A list, ready for many texts.
pub struct List(Vec<String>);

impl List {
    pub fn named(name: &str) -> Self {
        Self(phrases(name).map(|phrase| format!(" {phrase} ").replace(" *", "").replace("* ", "")).collect())
    }

    pub fn is_in(&self, text: &Folded) -> bool {
        self.0.iter().any(|phrase| text.0.contains(phrase))
    }

    pub fn ends(&self, text: &Folded) -> bool {
        self.0.iter().any(|phrase| text.0.ends_with(phrase))
    }
}

/// Words in lower case, each between spaces.
#[derive(PartialEq)]
pub struct Folded(String);

impl Folded {
    pub fn of(text: &str) -> Self {
        Self(words_of(&text.to_lowercase()).fold(" ".to_owned(), |all, word| all + word + " "))
    }

    pub fn has(&self, list: &str) -> bool {
        List::named(list).is_in(self)
    }

    pub fn is(&self, list: &str) -> bool {
        phrases(list).any(|phrase| self.0.trim() == phrase.trim_matches('*'))
    }

    /// Whether these words, of which there are some, stand in it one after the other.
    pub fn holds(&self, words: &str) -> bool {
        let words = Self::of(words).0;
        words.len() > 1 && self.0.contains(&words)
    }
}

/// Only the letters and digits, in upper case, which is what two spellings of a number share.
pub fn bare(text: &str) -> String {
    words_of(text).collect::<String>().to_uppercase()
}

/// The number that follows one of a list's labels, as in "Booking reference: XYZ123".
pub fn number_after(labels: &str, Cover { subject, text, .. }: Cover) -> Option<String> {
    let labels = List::named(labels);
    [subject, head(text, TOP)].into_iter().find_map(|text| {
        let tokens = text.split(|c: char| c.is_whitespace() || ":#°º".contains(c));
        let tokens = tokens.map(|token| token.trim_matches(|c: char| !c.is_alphanumeric()));
        let tokens: Vec<&str> = tokens.filter(|token| !["", "is", "lautet", "est"].contains(token)).collect();
        let is_labelled = |at: usize| labels.ends(&Folded::of(&tokens[at.saturating_sub(3)..at].join(" ")));
        let at = (1..tokens.len()).find(|at| is_number(tokens[*at], tokens[at - 1]) && is_labelled(*at))?;
        Some(tokens[at].to_owned())
    })
}

/// Airlines' codes may be all letters, which only a label in lower case tells from shouting.
fn is_number(token: &str, before: &str) -> bool {
    let has_digit = token.contains(|c: char| c.is_ascii_digit());
    let is_code = token.len() == 6 && before.contains(char::is_lowercase) && token != "NUMBER";
    let is_date = token.parse::<jiff::civil::Date>().is_ok() && token.contains('-');
    let is_year = token.len() == 4 && token.starts_with("20");
    (4..=30).contains(&token.len())
        && token.chars().all(|c| c.is_ascii_digit() || c.is_ascii_uppercase() || c == '-')
        && (has_digit || is_code)
        && !is_date
        && !is_year
}
