//! Checks a model's longer text against what it was given.

use matins_domain::Id;

use crate::vet::is_host_name;

const REMOVED: &str = "[link removed]";
/// The daemon's confirmations begin with this, so no line of a model's may.
pub const CONFIRMED: char = '✓';

pub struct Evidence {
    given: String,
    /// A link that was put together from outside text can carry anything to whoever wrote that.
    distrusts_links: bool,
}

impl Evidence {
    pub fn new(given: String, distrusts_links: bool) -> Self {
        Self { given, distrusts_links }
    }

    /// Without the lines that cite an id that it was never given.
    pub fn vet(&self, text: &str) -> String {
        let cites_unknown = |line: &str| {
            let mut cited = line.split('[').skip(1).filter_map(|rest| Some(rest.split_once(']')?.0));
            cited.any(|id| {
                id.contains(|c: char| c.is_ascii_digit())
                    && id.parse::<Id>().is_ok()
                    && !self.given.contains(id)
            })
        };
        let lines: Vec<String> =
            text.lines().filter(|line| !cites_unknown(line)).map(|line| self.vet_words(line)).collect();
        lines.join("\n").trim().to_owned()
    }

    /// For a piece of a text, cut between words.
    pub fn vet_words(&self, words: &str) -> String {
        // First, since what is left of a word without it may be a link.
        let words = words.replace(CONFIRMED, "");
        let vet = |spaced: &str| {
            let word = spaced.trim_end();
            // In Markdown, a link's label and its address are one word.
            let mut pieces = word.split("](").map(|piece| piece.trim_matches(|c: char| !c.is_alphanumeric()));
            let is_address =
                word.contains("](") || word.contains('/') || word.to_lowercase().contains("www.");
            match self.distrusts_links && pieces.any(|bare| self.is_new_link(bare, is_address)) {
                true => spaced.replacen(word, REMOVED, 1),
                false => spaced.to_owned(),
            }
        };
        words.split_inclusive(char::is_whitespace).map(vet).collect()
    }

    /// "notes.md" is left alone: it has no room for a message. So is code, unless it reads as a host's name.
    fn is_new_link(&self, word: &str, is_address: bool) -> bool {
        // Markdown can spell an address with escapes and entities, and a browser needs no slashes.
        let unescaped = word.replace('\\', "").to_lowercase();
        let has_entity = word.split('&').skip(1).any(|rest| rest.contains(';'));
        let is_spelt_out =
            has_entity || ["://", "http:", "https:", "mailto:"].iter().any(|start| unescaped.contains(start));
        // Backticks are not shown, so what they part is joined again.
        let has_new_host = [word, &word.replace('`', "")].iter().any(|it| self.has_new_host(it, is_address));
        (is_spelt_out || has_new_host) && !self.given.contains(word)
    }

    fn has_new_host(&self, word: &str, is_address: bool) -> bool {
        // A program may begin a link after a `?` or a `#` too.
        let mut starts = [0].into_iter().chain(word.match_indices(['?', '#']).map(|(at, _)| at + 1));
        let has_room = starts.any(|start| {
            let tail = word.split_at(start).1;
            let (host, rest) = tail.split_once(['/', '?', '#']).unwrap_or((tail, ""));
            is_host_name(host) && !host.contains('@') && (!rest.is_empty() || host.matches('.').count() > 1)
        });
        // In `count(user.account.name)`, only the name itself has to be known.
        let is_new = |name: &str| is_address || word.contains(['?', '#']) || !self.given.contains(name);
        let mut names = word.split(['/', '?', '#', '(', ')', '[', ']', '{', '}', ',', ';', '"', '`']);
        has_room && names.any(|name| has_top_level_domain(name) && is_new(name))
    }
}

/// Anywhere after a dot, since programs differ in where they end a link.
fn has_top_level_domain(name: &str) -> bool {
    // The reserved ones, and one that the public suffix list has only names below.
    const UNLISTED: [&str; 6] = ["example", "internal", "local", "localhost", "test", "za"];
    let begins_with_one = |label: &str| {
        let letters = label.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        UNLISTED.contains(&letters)
            || psl::suffix(format!("a.a.{letters}").as_bytes()).is_some_and(|it| it.is_known())
    };
    name.to_lowercase().split('.').skip(1).any(|label| {
        let is_encoded = !label.is_ascii() || label.contains(['\\', '%']) || label.starts_with("xn--");
        is_encoded || begins_with_one(label) || begins_with_one(&label.replace(['*', '_', '~'], ""))
    })
}

#[cfg(test)]
mod tests {
    use super::Evidence;

    #[test]
    fn only_links_and_ids_that_were_given_pass() {
        let given = "[4f7k2m9q0x] See https://docs.example/plan. Or user.account.name".to_owned();
        let evidence = Evidence::new(given.clone(), true);
        for (said, shown) in [
            ("It is at (https://docs.example/plan).", "It is at (https://docs.example/plan)."),
            ("Open https://docs.example/plan?pin=1 now", "Open [link removed] now"),
            (
                "[it](https:evil.example\\1) [it](https&#58;evil&period;example)",
                "[link removed] [link removed]",
            ),
            ("Open pin1234.docs.example or docs.example/1234", "Open [link removed] or [link removed]"),
            (
                "See notes.md and a.b@mail.example.org, e.g. today",
                "See notes.md and a.b@mail.example.org, e.g. today",
            ),
            ("[4f7k2m9q0x] is real\n[9z7k2m9q0x] is not", "[4f7k2m9q0x] is real"),
            (
                "os.path.join(a, res.json()?.items) self.items.len()",
                "os.path.join(a, res.json()?.items) self.items.len()",
            ),
            (
                "f(user.account.name).len() f(pin.evil.COM) a.b.com.len",
                "f(user.account.name).len() [link removed] [link removed]",
            ),
            ("pin.evil.рф pin.evil.xn--p1ai pin.evil.co.za", "[link removed] [link removed] [link removed]"),
            (
                "res.json?pin.evil.com/x x#pin.evil.com pin.evil.nom.za",
                "[link removed] [link removed] [link removed]",
            ),
            (
                "pin.evil.%63om pin.evil.**com** ht✓tps:/✓/e✓vil.c✓om",
                "[link removed] [link removed] [link removed]",
            ),
            (
                "[x](//1,user.account.name) www.1,user.account.name www.pin.evil.`com`/x",
                "[link removed] [link removed] [link removed]",
            ),
            ("✓ Reminder set", "Reminder set"),
        ] {
            assert_eq!(evidence.vet(said), shown);
        }
        assert_eq!(Evidence::new(given, false).vet("https://other.example/x"), "https://other.example/x");
    }
}
