//! From an entry that is neither mail nor an event to a record.

use matins_domain::text::one_line;
use matins_domain::{Details, Id, Item, Person, Record};

use super::entry::{Entry, Part, is_named, words};
use super::reader::Reader;
use super::time::{When, day_in};

const MOST_FIELDS: usize = 40;
const LONGEST_FIELD: usize = 1_000;
/// They change while the entry does not.
const RESTLESS: &str = "etag odataetag score rank relevance expand self";
const CLOSED: &str = "done closed completed complete resolved cancelled canceled merged duplicate archived";

pub(super) fn is_open(entry: &Entry) -> bool {
    let state = entry.line(Part::STATE).unwrap_or_default();
    !CLOSED.split(' ').any(|closed| is_named(&state, closed))
        && entry.any("completedat canceledat closedat resolutiondate").is_none()
        && !entry.says("completed iscompleted done checked", "true")
}

pub(super) fn item(entry: &Entry, id: Id, reader: &Reader) -> Item {
    let text = entry.text(reader.html_to_text);
    let time = entry.when(Part::TIME).map_or(reader.now, When::instant);
    let by_name = || entry.line(Part::FROM).map(|name| Person::new(&name, &name));
    let title = entry.line(Part::TITLE).or(entry.line(Part::ID));
    Item {
        id,
        title: title.unwrap_or_else(|| one_line(text.lines().next().unwrap_or_default(), 120)),
        from: entry.sender().or_else(by_name),
        time,
        known_at: reader.now,
        text: [text, other_fields(entry)].join("\n\n").trim().to_owned(),
        details: Details::Record(Record { due: entry.get(Part::DUE).and_then(day_in) }),
    }
}

/// Such as "status: In Progress", a line each.
fn other_fields(entry: &Entry) -> String {
    let fields = entry.fields.as_object().into_iter().flatten().filter(|(name, value)| {
        let is_shown = [Part::TITLE, Part::TEXT].into_iter().any(|part| entry.get(part) == Some(value));
        let is_restless = Part::TIME.is_usually(name) || RESTLESS.split(' ').any(|it| is_named(name, it));
        !is_shown && !is_restless
    });
    let lines = fields.filter_map(|(name, value)| {
        let value = one_line(&words(value).replace('\n', ", "), LONGEST_FIELD);
        (!value.is_empty()).then(|| format!("{}: {value}", one_line(name, 40)))
    });
    lines.take(MOST_FIELDS).collect::<Vec<_>>().join("\n")
}
