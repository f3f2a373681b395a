//! What Matins says without a model, in the owner's language where it has the words.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::Date;
use matins_domain::Moment;
use matins_prose::shorten;

const SOURCES: [&str; 4] = [
    include_str!("../../../templates/phrases/en.toml"),
    include_str!("../../../templates/phrases/de.toml"),
    include_str!("../../../templates/phrases/fr.toml"),
    include_str!("../../../templates/phrases/es.toml"),
];
/// Each is parsed only when it is looked at, and English is looked at first.
static LANGUAGES: [LazyLock<Phrases>; 4] = [
    LazyLock::new(|| Phrases::parse(SOURCES[0])),
    LazyLock::new(|| Phrases::parse(SOURCES[1])),
    LazyLock::new(|| Phrases::parse(SOURCES[2])),
    LazyLock::new(|| Phrases::parse(SOURCES[3])),
];

const TITLE_LENGTH: usize = 60;

pub struct Phrases(HashMap<&'static str, Cow<'static, str>>);

impl Phrases {
    /// Each command does this, so only the few lines with an escape go through the TOML parser.
    fn parse(source: &'static str) -> Self {
        let phrase = |line: &'static str| {
            let (key, value) = line.split_once(" = ").filter(|_| !line.starts_with('#'))?;
            let plain = value
                .strip_prefix('"')
                .and_then(|text| text.strip_suffix('"'))
                .filter(|text| !text.contains('\\'));
            let unescaped = || Some(value.parse::<toml_edit::Value>().ok()?.as_str()?.to_owned().into());
            Some((key, plain.map(Cow::Borrowed).or_else(unescaped)?))
        };
        Self(source.lines().filter_map(phrase).collect())
    }

    /// By name or tag, such as "German" or "de-AT". English stands in for the rest.
    pub fn of(language: &str) -> &'static Self {
        let wanted = language.split(['-', '_', ' ']).next().unwrap_or_default().to_lowercase();
        let named = |phrases: &&Self| phrases.get("names").split(' ').any(|name| name == wanted);
        LANGUAGES.iter().map(LazyLock::force).find(named).unwrap_or(&LANGUAGES[0])
    }

    pub fn get<'a>(&'a self, key: &'a str) -> &'a str {
        self.0.get(key).map_or(key, Cow::as_ref)
    }

    /// The words around the blanks, of all phrases.
    pub fn fixed_words(&self) -> impl Iterator<Item = &str> {
        self.0.values().flat_map(|template| template.split(['{', '}']).step_by(2))
    }

    /// Fills the template in one pass, so that braces in a value stay text.
    pub fn say(&self, key: &str, values: &[(&str, &str)]) -> String {
        let fill = |piece| -> [&str; 2] {
            let Some((name, rest)) = str::split_once(piece, '}') else { return [piece, ""] };
            [values.iter().find(|(known, _)| *known == name).map_or("", |(_, value)| *value), rest]
        };
        self.get(key).split('{').flat_map(fill).collect()
    }

    pub fn count(&self, key: &str, count: usize) -> String {
        self.say(key, &[("count", &count.to_string())])
    }

    /// Someone else's title, cut to fit a line.
    pub fn title(&self, title: &str) -> String {
        Some(shorten(title, TITLE_LENGTH))
            .filter(|title| !title.is_empty())
            .unwrap_or_else(|| self.get("untitled").into())
    }

    pub fn subject(&self, subject: &str) -> String {
        self.title(matins_prose::bare_subject(subject))
    }

    pub fn date(&self, date: Date) -> String {
        self.dated("date", date)
    }

    /// "yesterday", "3 days ago", "Friday" or "14 March".
    pub fn day(&self, moment: &Moment, date: Date) -> String {
        match moment.days_since(date) {
            0 => self.get("today").to_owned(),
            1 => self.get("yesterday").to_owned(),
            -1 => self.get("tomorrow").to_owned(),
            ago @ 2..=30 => self.count("days_ago", ago as usize),
            -6..=-2 => self.weekday(date).to_owned(),
            _ => self.dated("short_date", date),
        }
    }

    pub fn day_and_time(&self, moment: &Moment, time: Timestamp) -> String {
        format!("{} {}", self.day(moment, moment.local(time).date()), clock(moment, time))
    }

    fn dated(&self, key: &str, date: Date) -> String {
        let month = self.nth("months", date.month() - 1);
        self.say(key, &[("weekday", self.weekday(date)), ("day", &date.day().to_string()), ("month", month)])
    }

    fn weekday(&self, date: Date) -> &str {
        self.nth("weekdays", date.weekday().to_monday_zero_offset())
    }

    pub(crate) fn nth(&self, list: &'static str, place: i8) -> &str {
        self.get(list).split(' ').nth(place as usize).unwrap_or_default()
    }
}

pub(crate) fn clock(moment: &Moment, time: Timestamp) -> String {
    moment.local(time).strftime("%H:%M").to_string()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_language_has_every_phrase_with_its_blanks() {
        let shape = |phrases: &Phrases| -> BTreeSet<String> {
            let blanks = |(key, text): (&&str, &Cow<str>)| {
                let names = text.split('{').filter_map(|piece| piece.split_once('}'));
                names.map(|(name, _)| format!("{key}.{name}")).chain([(*key).to_owned()]).collect::<Vec<_>>()
            };
            phrases.0.iter().flat_map(blanks).collect()
        };
        assert!(shape(&LANGUAGES[0]).contains("reply.who"));
        LANGUAGES.iter().for_each(|phrases| assert_eq!(shape(phrases), shape(&LANGUAGES[0])));
    }

    #[test]
    fn the_phrases_are_read_as_toml_has_them() {
        for source in SOURCES {
            let whole: HashMap<String, String> = toml_edit::de::from_str(source).unwrap();
            let phrases = Phrases::parse(source);
            assert_eq!(phrases.0.len(), whole.len());
            whole.iter().for_each(|(key, text)| assert_eq!(phrases.get(key), text));
        }
    }

    #[test]
    fn a_value_is_never_read_as_a_template() {
        let said = Phrases::of("de-AT").say("mail", &[("who", "{title}"), ("title", "x}")]);
        assert_eq!(said, "{title}: x}");
    }
}
