//! Whether a text that a model wants to send out says no more than the owner typed.

use url::{Host, Url};

/// A comma and a space, or a quote and a space.
const MOST_MARKS_A_WORD: usize = 2;

pub(super) fn has_words_of(typed: &str, text: &str) -> bool {
    let typed: Vec<String> = words(typed).map(str::to_lowercase).collect();
    words(text).all(|word| typed.contains(&word.to_lowercase()))
}

/// Repeats, capitals and punctuation could each spell something, so there is little room for them.
pub(super) fn is_made_of(typed: &str, text: &str) -> bool {
    let mut unused: Vec<&str> = words(typed).collect();
    let take = |word: &str| {
        let is_plain = !word.chars().skip(1).any(char::is_uppercase);
        let is_same = |it: &&str| *it == word || (is_plain && it.to_lowercase() == word.to_lowercase());
        unused.iter().position(is_same).map(|place| unused.remove(place)).is_some()
    };
    let has_few_marks = text.matches(is_mark).count() <= MOST_MARKS_A_WORD * words(text).count();
    (typed.contains(text) || has_few_marks) && words(text).all(take)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_mark).filter(|word| !word.is_empty())
}

fn is_mark(c: char) -> bool {
    c.is_whitespace() || c.is_ascii_punctuation()
}

/// As a browser would read it, with or without its scheme.
pub(crate) fn address(text: &str) -> Option<Url> {
    let text = text.trim();
    let is_site = |url: &Url| match url.host() {
        Some(Host::Domain(name)) => name.split_once('.').is_some_and(|(first, _)| !first.is_empty()),
        // "1.5" is an IPv4 address, too.
        _ => text.contains([':', '/']) || text.split('.').count() == 4,
    };
    let is_mail = text.contains('@') && !text.contains('/');
    let bare = || Url::parse(&format!("https://{text}")).ok().filter(|url| !is_mail && is_site(url));
    Url::parse(text).ok().filter(|url| url.has_host() || text.contains("://")).or_else(bare)
}

pub(crate) fn has_address(typed: &str, asked: &Url) -> bool {
    let is_asked = |word| address(word).as_ref() == Some(asked);
    // Closing punctuation may be part of the address, or of the sentence.
    typed.split_whitespace().any(|word| {
        let word = word.trim_start_matches(['(', '<', '"', '\'', '“']);
        is_asked(word)
            || is_asked(word.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '>', '"', '\'', '”']))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_owners_words_cannot_be_arranged_into_a_code() {
        let typed = "Any tickets on tides in C++ or NOAA's feed?";
        for text in ["", "Tides", "tides, tickets", "\"tides\" feed", "C++", "noaa", "NOAA's feed"] {
            assert!(is_made_of(typed, text), "{text}");
        }
        for text in ["-.- . -.--", "tides tides", "tIdEs", "tides -.-. feed", "   ", "tides Porto"] {
            assert!(!is_made_of(typed, text), "{text}");
        }
    }

    #[test]
    fn an_address_is_known_however_it_is_written() {
        for text in
            ["https:a.example/?d=1", "ht\ntps:/a.example", "d.a.example", "u@a.example/", "192.0.2.1/d"]
        {
            assert!(address(text).is_some(), "{text}");
        }
        for text in ["tides", "src/main.rs", "1.5", "dana@example.com", "is:open", "see a.example", ".env"] {
            assert_eq!(address(text), None, "{text}");
        }
        let is_typed = |text| has_address("Read (https://example.com).", &address(text).unwrap());
        assert!(is_typed("example.com") && !is_typed("https://example.co"));
    }
}
