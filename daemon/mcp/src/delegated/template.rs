//! A call's arguments, with times and a cursor to fill in.

use jiff::{SignedDuration, Timestamp};
use matins_domain::text::one_line;
use matins_domain::{days, instant, shifted};
use serde_json::{Map, Value};

const LONGEST: usize = 20_000;
/// As far back as a first sync opens loops.
const FIRST_REACH: SignedDuration = days(14);
/// Servers index late, and a date says nothing of its zone.
pub(super) const OVERLAP: SignedDuration = days(1);
/// As far ahead as an invitation is a loop, and the overlap.
const AHEAD: SignedDuration = days(32);
const CURSOR: &str = "{cursor}";

/// The times of one sync, in whole seconds, since many tools refuse fractions.
#[derive(Debug, Clone, Copy)]
pub(super) struct Window {
    pub now: Timestamp,
    /// That of the last sync.
    pub last: Option<Timestamp>,
}

impl Window {
    pub fn after(last: Option<Timestamp>) -> Self {
        Self { now: instant(Timestamp::now().as_second()), last }
    }

    pub fn since(self) -> Timestamp {
        self.last.map_or(shifted(self.now, -FIRST_REACH), |last| shifted(last.min(self.now), -OVERLAP))
    }

    pub fn from(self) -> Timestamp {
        shifted(self.now, -OVERLAP)
    }

    pub fn to(self) -> Timestamp {
        shifted(self.now, AHEAD)
    }

    fn time(self, name: &str) -> Option<Timestamp> {
        match name {
            "since" => Some(self.since()),
            "from" => Some(self.from()),
            "to" => Some(self.to()),
            "now" => Some(self.now),
            _ => None,
        }
    }

    /// Braces around anything else, as in a query language, stay as they are.
    fn fill(self, text: &str) -> Result<String, String> {
        let mut pieces = text.split('{');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let placeholder = piece.split_once('}').and_then(|(inner, rest)| {
                let (name, form) = inner.split_once(':').unwrap_or((inner, ""));
                Some((self.time(name)?, form, rest))
            });
            match placeholder {
                Some((time, form, rest)) => filled.extend([&written(time, form)?, rest]),
                None => filled.extend(["{", piece]),
            }
        }
        Ok(filled)
    }
}

fn written(time: Timestamp, form: &str) -> Result<String, String> {
    let pattern = match form {
        "" => return Ok(time.to_string()),
        "unix" => "%s",
        "date" => "%F",
        pattern => pattern,
    };
    let text = jiff::fmt::strtime::format(pattern, time).ok().filter(|_| pattern.contains('%'));
    text.ok_or_else(|| format!("\"{}\" is not date, unix or a pattern such as %Y/%m/%d", one_line(form, 40)))
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Template(Map<String, Value>);

impl Template {
    pub fn parse(typed: &str) -> Result<Self, String> {
        if typed.len() > LONGEST {
            return Err(format!("they are longer than the limit of {LONGEST} bytes"));
        }
        let template =
            serde_json::from_str(typed).map(Self).map_err(|error| format!("not a JSON object: {error}"))?;
        template.fill(Window::after(None), Some("")).map(|_| template)
    }

    /// Without a cursor, the arguments that have one are left out.
    pub fn fill(&self, window: Window, cursor: Option<&str>) -> Result<Map<String, Value>, String> {
        let mut arguments = self.0.clone();
        arguments.retain(|_, value| cursor.is_some() || !value.to_string().contains(CURSOR));
        let mut values: Vec<&mut Value> = arguments.values_mut().collect();
        while let Some(value) = values.pop() {
            match value {
                Value::String(text) => *text = window.fill(text)?.replace(CURSOR, cursor.unwrap_or_default()),
                Value::Array(entries) => values.extend(entries),
                Value::Object(fields) => values.extend(fields.values_mut()),
                _ => {}
            }
        }
        Ok(arguments)
    }

    pub fn uses(&self, name: &str) -> bool {
        let marks = [format!("{{{name}}}"), format!("{{{name}:")];
        self.0.values().map(Value::to_string).any(|value| marks.iter().any(|mark| value.contains(mark)))
    }

    pub fn get(&self, argument: &str) -> Option<&Value> {
        self.0.get(argument)
    }

    /// Whether one of them is this number, as a limit would be.
    pub fn has_number(&self, number: usize) -> bool {
        self.0.values().any(|value| *value == number)
    }
}
