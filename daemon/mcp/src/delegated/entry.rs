//! One entry of a tool's list, and the names under which servers have its parts.

use std::collections::BTreeMap;

use mail_parser::MessageParser;
use matins_domain::Person;
use matins_domain::text::{head, one_line, printable};
use serde_json::{Map, Value};

use super::time::When;

const LONGEST_LINE: usize = 500;
const LONGEST_TEXT: usize = 100_000;
const MOST_PEOPLE: usize = 500;
/// A sender writes a mail's headers, so no others may pass for the server's own fields.
const HEADERS: &str = "from to cc subject date replyto listunsubscribe autosubmitted";

/// Its name in the setting `fields`, and its usual names, in lower case and without punctuation.
#[derive(Clone, Copy)]
pub(super) struct Part(&'static str, &'static str);

impl Part {
    pub const ID: Self = Self("id", "id key identifier uid uuid messageid eventid gid number");
    pub const TITLE: Self = Self("title", "subject title summary name displayname headline");
    pub const TEXT: Self = Self(
        "text",
        "plaintextbody textbody bodytext messagetext body text description content notes htmlbody snippet \
         bodypreview preview",
    );
    pub const TIME: Self = Self(
        "time",
        "receiveddatetime internaldate receivedat date sentdatetime messagetimestamp updatedat updated \
         lastmodifieddatetime modifiedtime timestamp time createdat created",
    );
    pub const FROM: Self = Self("from", "from sender organizer author reporter createdby creator user");
    pub const TO: Self = Self("to", "to torecipients recipients");
    pub const THREAD: Self = Self("thread", "threadid conversationid");
    pub const START: Self = Self("start", "start starttime startsat startat startdatetime startdate dtstart");
    pub const END: Self = Self("end", "end endtime endsat endat enddatetime enddate dtend");
    pub const LOCATION: Self = Self("location", "location place");
    pub const DUE: Self = Self("due", "duedate due dueon dueat duedatetime deadline");
    pub const STATE: Self =
        Self("state", "statustype state.type status.statuscategory.key status.category state status");
    /// These two are of the answer as a whole.
    pub const LIST: Self = Self("list", "");
    pub const CURSOR: Self = Self("cursor", "nextsynctoken synctoken deltatoken historyid nextcursor cursor");

    const ALL: [Self; 14] = [
        Self::ID,
        Self::TITLE,
        Self::TEXT,
        Self::TIME,
        Self::FROM,
        Self::TO,
        Self::THREAD,
        Self::START,
        Self::END,
        Self::LOCATION,
        Self::DUE,
        Self::STATE,
        Self::LIST,
        Self::CURSOR,
    ];

    pub fn is_usually(self, field: &str) -> bool {
        self.1.split_whitespace().any(|usual| is_named(field, usual))
    }
}

/// The paths that the owner has given for parts.
#[derive(Debug, Clone, Default)]
pub(super) struct Names(BTreeMap<&'static str, String>);

pub(super) static USUAL_NAMES: Names = Names(BTreeMap::new());

impl Names {
    pub fn parse(typed: &str) -> Result<Self, String> {
        let named = |pair: &str| {
            let (name, path) = pair.split_once('=').filter(|(_, path)| !path.trim().is_empty())?;
            let part = Part::ALL.iter().find(|part| part.0.eq_ignore_ascii_case(name.trim()))?;
            Some((part.0, path.trim().to_owned()))
        };
        let pairs = typed.split(',').filter(|pair| !pair.trim().is_empty());
        pairs.map(named).collect::<Option<_>>().map(Self).ok_or_else(|| {
            format!(
                "write them as PART=FIELD, a comma apart. The parts are {}",
                Part::ALL.map(|it| it.0).join(", ")
            )
        })
    }

    pub fn has(&self, part: Part) -> bool {
        self.0.contains_key(part.0)
    }

    pub fn find<'v>(&self, value: &'v Value, part: Part) -> Option<&'v Value> {
        self.0.get(part.0).map_or_else(|| any(value, part.1), |path| at(value, path))
    }
}

/// `threadId`, `thread_id` and `Thread ID` are one name.
pub(super) fn is_named(field: &str, name: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        text.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase())
    }
    letters(field).eq(letters(name))
}

/// The first of these paths that leads to something.
pub(super) fn any<'v>(value: &'v Value, paths: &str) -> Option<&'v Value> {
    paths.split_whitespace().find_map(|path| at(value, path))
}

fn at<'v>(value: &'v Value, path: &str) -> Option<&'v Value> {
    let step = |value: &'v Value, name: &str| match value {
        Value::Array(entries) => entries.get(name.parse::<usize>().ok()?),
        _ => value.as_object()?.iter().find(|(field, _)| is_named(field, name)).map(|(_, inner)| inner),
    };
    path.split('.').try_fold(value, step).filter(|found| !found.is_null() && **found != "")
}

/// What a reader would see of a value. Jira's documents, too, have theirs under `content` and `text`.
pub(super) fn words(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(entries) => entries.iter().map(words).collect::<Vec<_>>().join("\n"),
        Value::Object(_) => {
            any(value, "content text displayname name login title value").map(words).unwrap_or_default()
        }
        other => other.to_string(),
    }
}

#[derive(Clone)]
pub(super) struct Entry<'a> {
    pub fields: Value,
    /// It came as one of a thread's mails, which need not all match what was asked.
    pub is_in_thread: bool,
    names: &'a Names,
}

impl<'a> Entry<'a> {
    /// Lifts what Jira, GraphQL and Gmail keep a level down.
    pub fn new(value: &Value, names: &'a Names) -> Self {
        let mut fields = value.as_object().cloned().unwrap_or_default();
        let inner = ["fields", "node"].into_iter().filter_map(|name| value[name].as_object()).flatten();
        let headers = any(value, "payload.headers headers").and_then(Value::as_array).into_iter().flatten();
        let headers = headers.filter_map(|header| Some((header["name"].as_str()?, &header["value"])));
        let headers = headers.filter(|(name, _)| HEADERS.split(' ').any(|known| is_named(name, known)));
        for (name, value) in inner.map(|(name, value)| (name.as_str(), value)).chain(headers) {
            fields.entry(name).or_insert_with(|| value.clone());
        }
        Self { fields: fields.into(), is_in_thread: false, names }
    }

    /// Itself, or the mails of the thread that it is.
    pub fn unfold(value: &Value, names: &'a Names) -> Vec<Self> {
        let Some(mails) =
            value["messages"].as_array().filter(|all| all.first().is_some_and(Value::is_object))
        else {
            return vec![Self::new(value, names)];
        };
        let of_thread = |mail: &Value| {
            let mut entry = Self { is_in_thread: true, ..Self::new(mail, names) };
            if entry.get(Part::THREAD).is_none() {
                entry.fields["threadId"] = any(value, "id threadid").cloned().unwrap_or_default();
            }
            entry
        };
        mails.iter().map(of_thread).collect()
    }

    /// The fuller account has the last word, except on what the entry is.
    pub fn enrich(&mut self, fuller: Map<String, Value>) {
        let Some(fields) = self.fields.as_object_mut() else { return };
        for (name, value) in fuller.into_iter().filter(|(name, _)| !Part::ID.is_usually(name)) {
            fields.retain(|known, _| !is_named(known, &name));
            fields.insert(name, value);
        }
    }

    pub fn get(&self, part: Part) -> Option<&Value> {
        self.names.find(&self.fields, part)
    }

    pub fn any(&self, paths: &str) -> Option<&Value> {
        any(&self.fields, paths)
    }

    /// Whether the first of these that it has is one of the words, in any case.
    pub fn says(&self, paths: &str, expected: &str) -> bool {
        self.any(paths).map(words).is_some_and(|said| expected.split(' ').any(|word| is_named(&said, word)))
    }

    pub fn line(&self, part: Part) -> Option<String> {
        self.get(part).map(|value| one_line(&words(value), LONGEST_LINE)).filter(|line| !line.is_empty())
    }

    pub fn when(&self, part: Part) -> Option<When> {
        When::read(self.get(part)?)
    }

    pub fn text(&self, html_to_text: fn(&str) -> String) -> String {
        const SIGNS: [&str; 9] = ["<html", "<body", "<div", "<p>", "<br", "</a>", "&#39;", "&quot;", "&amp;"];
        let text = self.get(Part::TEXT).map(words).unwrap_or_default();
        let is_html = self.says("body.contenttype", "html") || SIGNS.iter().any(|sign| text.contains(sign));
        // A quoted address in angle brackets would pass for a tag.
        let is_plain =
            self.any("plaintextbody textbody bodytext").is_some() || self.says("body.contenttype", "text");
        let text = if is_html && !is_plain { html_to_text(&text) } else { text };
        printable(head(text.trim(), LONGEST_TEXT))
    }

    pub fn sender(&self) -> Option<Person> {
        people(self.get(Part::FROM)).into_iter().next()
    }
}

/// Those who have an address, from a header's text, an object, or a list of either.
pub(super) fn people(value: Option<&Value>) -> Vec<Person> {
    let person = |name: &str, address: &str| {
        address
            .contains('@')
            .then(|| Person::new(&one_line(name, LONGEST_LINE), &one_line(address, LONGEST_LINE)))
    };
    match value {
        Some(Value::Array(all)) => all.iter().flat_map(|one| people(Some(one))).take(MOST_PEOPLE).collect(),
        Some(Value::String(text)) => {
            let header = format!("To: {}\n\n", one_line(text, LONGEST_TEXT));
            let parsed = MessageParser::new().parse_headers(&header);
            let all = parsed.iter().filter_map(|message| message.to()).flat_map(|list| list.iter());
            all.filter_map(|one| person(one.name().unwrap_or_default(), one.address()?))
                .take(MOST_PEOPLE)
                .collect()
        }
        Some(object) => {
            let part = |paths| any(object, paths).and_then(Value::as_str).unwrap_or_default();
            let address = part("emailaddress.address email address emailaddress");
            person(part("emailaddress.name displayname name"), address).into_iter().collect()
        }
        None => Vec::new(),
    }
}
