//! A delegated source's settings, as they are typed and as they are read.

use std::time::Duration;

use matins_domain::text::one_line;
use matins_domain::{Connection, Failure, Field, Id, Result, Setup};
use serde_json::{Map, Value};

use super::entry::Names;
use super::template::Template;

const USUAL_MINUTES: u64 = 10;
/// Well within the three hours after which a source counts as out of date.
const MOST_MINUTES: u64 = 120;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Mail,
    Event,
    /// A record that is the owner's to do.
    Task,
    Record,
}

impl Shape {
    pub const ALL: [Self; 4] = [Self::Mail, Self::Event, Self::Task, Self::Record];

    pub fn name(self) -> &'static str {
        match self {
            Self::Mail => "mail",
            Self::Event => "event",
            Self::Task => "task",
            Self::Record => "record",
        }
    }

    pub fn plural(self) -> String {
        format!("{}s", self.name())
    }
}

pub(super) struct Settings {
    pub tool: String,
    pub arguments: Template,
    pub sent: Option<Template>,
    pub read: Option<String>,
    /// Those named after it, for a tool that does not say which it requires.
    pub read_arguments: Vec<String>,
    /// `None` leaves it to each entry's fields.
    pub shape: Option<Shape>,
    pub address: Option<String>,
    pub names: Names,
    pub pause: Duration,
    /// Changes with what is asked, after which no earlier time or cursor holds.
    pub fingerprint: Id,
}

pub(super) fn typed(request: &Setup, server: &str) -> Map<String, Value> {
    let options = request.options.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    let all = [(Field::TARGET, request.target.as_str())]
        .into_iter()
        .chain(options)
        .chain([(Connection::VIA, server)]);
    all.map(|(name, value)| (name, value.trim_start_matches('\u{feff}').trim()))
        .filter(|(name, value)| !value.is_empty() && (*name, *value) != ("as", "auto"))
        .map(|(name, value)| (name.to_owned(), value.into()))
        .collect()
}

impl Settings {
    pub fn of(connection: &Connection) -> Result<Self> {
        let text = |key| written(connection, key);
        let asked =
            [Connection::VIA, Field::TARGET, "arguments", "sent"].map(|key| text(key).unwrap_or_default());
        let read = text("read").unwrap_or_default();
        let mut read = read.split_whitespace().map(str::to_owned);
        let settings = Self {
            tool: text(Field::TARGET)
                .ok_or_else(|| Failure::rephrase("no tool is named").in_field(Field::TARGET))?,
            arguments: parsed(connection, "arguments", Template::parse)?.unwrap_or_default(),
            sent: parsed(connection, "sent", Template::parse)?,
            read: read.next(),
            read_arguments: read.collect(),
            shape: parsed(connection, "as", shape)?.flatten(),
            address: parsed(connection, "address", address)?,
            names: parsed(connection, "fields", Names::parse)?.unwrap_or_default(),
            pause: Duration::from_mins(parsed(connection, "every", minutes)?.unwrap_or(USUAL_MINUTES)),
            fingerprint: Id::of(&asked),
        };
        match (&settings.sent, settings.shape) {
            (None, _) => Ok(settings),
            (Some(sent), _) if *sent == settings.arguments => {
                Err(Failure::rephrase("sent: these are the arguments that list all mail").in_field("sent"))
            }
            (Some(_), None | Some(Shape::Mail)) => Ok(Self { shape: Some(Shape::Mail), ..settings }),
            (Some(_), Some(_)) => Err(Failure::rephrase("sent: it is only for mail").in_field("sent")),
        }
    }
}

/// In `config.toml`, arguments may also be a table, and minutes a number.
fn written(connection: &Connection, key: &str) -> Option<String> {
    let value = connection.settings.get(key)?;
    Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned)).filter(|text| !text.is_empty())
}

fn parsed<T>(connection: &Connection, key: &str, parse: fn(&str) -> Result<T, String>) -> Result<Option<T>> {
    let outcome = written(connection, key).as_deref().map(parse).transpose();
    outcome.map_err(|cause| Failure::rephrase(format_args!("{key}: {cause}")).in_field(key))
}

fn shape(typed: &str) -> Result<Option<Shape>, String> {
    let singular = typed.to_lowercase().trim_end_matches('s').to_owned();
    match Shape::ALL.into_iter().find(|shape| shape.name() == singular) {
        None if singular != "auto" => Err(is_not(typed, "auto, mail, event, task or record")),
        shape => Ok(shape),
    }
}

fn address(typed: &str) -> Result<String, String> {
    let is_bare = typed.contains('@') && !typed.contains([' ', '<', ',']);
    is_bare.then(|| typed.to_lowercase()).ok_or_else(|| is_not(typed, "a bare mail address"))
}

fn minutes(typed: &str) -> Result<u64, String> {
    let minutes = typed.parse().ok().filter(|minutes| (1..=MOST_MINUTES).contains(minutes));
    minutes.ok_or_else(|| is_not(typed, &format!("a number of minutes from 1 to {MOST_MINUTES}")))
}

fn is_not(typed: &str, expected: &str) -> String {
    format!("\"{}\" is not {expected}", one_line(typed, 40))
}
