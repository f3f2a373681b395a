//! A stand-in for Notion's API of 2026-03-11, after the types in `@notionhq/client` and its reference.

mod content;
mod query;
mod routes;

use std::collections::{HashMap, HashSet};
use std::ops::Deref;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::vendor::StandIn;

pub struct StandInNotion(StandIn<Workspace>);

impl Deref for StandInNotion {
    type Target = StandIn<Workspace>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl StandInNotion {
    pub const TOKEN: &str = "ntn_dummy";

    /// Its clock starts at a full minute, an hour ago, and moves only when it is told to.
    pub fn start() -> Self {
        let now = Timestamp::from_second(Timestamp::now().as_second() / 60 * 60 - 3600).unwrap();
        Self(StandIn::serve(Workspace { now, most_results: 100, ..Workspace::default() }, routes::answer))
    }

    /// Answers one request with one of Notion's errors, having let `after` through.
    pub fn refuse(&self, after: usize, status: u16, code: &str, headers: &[(&'static str, &str)]) {
        self.fail(after, status, headers, Refusal(status, code.to_owned(), code.to_owned()).body());
    }
}

#[derive(Default)]
pub struct Workspace {
    pub now: Timestamp,
    /// The pages and data sources that are shared, by id.
    pub objects: HashMap<String, Value>,
    /// The blocks in each page or block.
    pub children: HashMap<String, Vec<Value>>,
    /// What search does not know of.
    pub unindexed: HashSet<String>,
    /// The pages whose blocks it fails to give.
    pub broken: HashSet<String>,
    /// Notion may give fewer results than were asked for.
    pub most_results: usize,
    /// The cursors that were given out, with the place in its list that each stands for.
    cursors: HashMap<String, usize>,
    ids: u64,
}

/// A status, a code and a message.
#[derive(Debug)]
struct Refusal(u16, String, String);

type Outcome<T = Value> = Result<T, Refusal>;

impl Refusal {
    fn body(&self) -> Value {
        json!({ "object": "error", "status": self.0, "code": self.1, "message": self.2 })
    }
}

fn require(holds: bool, message: impl ToString) -> Outcome<()> {
    holds.then_some(()).ok_or_else(|| Refusal(400, "validation_error".to_owned(), message.to_string()))
}

fn only(value: &Value, known: &[&str]) -> Outcome<()> {
    require(value.is_object(), format!("{value} should be an object"))?;
    let mut keys = value.as_object().unwrap().keys();
    keys.try_for_each(|key| require(known.contains(&key.as_str()), format!("{key} should be not present")))
}

fn people() -> Vec<Value> {
    let person = |(number, name): (u8, &str)| {
        let email = format!("{}@example.com", name.split(' ').next().unwrap().to_lowercase());
        let id = format!("00000000-0000-4000-9000-{number:012x}");
        json!({ "object": "user", "id": id, "name": name, "type": "person", "person": { "email": email } })
    };
    [(1, "Dana Weiss"), (2, "Ravi Menon")].map(person).into()
}

/// What people do in Notion itself. The arguments are written as in a request.
impl Workspace {
    pub fn pass(&mut self, minutes: i64) {
        self.now += SignedDuration::from_mins(minutes);
    }

    pub fn add_page(&mut self, title: &str, children: Value) -> String {
        let parent = json!({ "type": "workspace", "workspace": true });
        let page =
            self.new_page(parent, &json!({ "title": { "title": Self::text(title) } }), &children).unwrap();
        page["id"].as_str().unwrap().to_owned()
    }

    /// Each column is a name, a type and any options.
    pub fn add_database(&mut self, title: &str, columns: &[(&str, &str, &[&str])]) -> String {
        let mut source = self.new_object("data_source");
        source["title"] = content::rich_text(&Self::text(title)).unwrap();
        source["description"] = json!([]);
        source["parent"] = json!({ "type": "database_id", "database_id": self.new_id() });
        for &(name, kind, options) in columns {
            let option = |name: &&str| json!({ "id": self.new_id(), "name": name, "color": "default" });
            let options: Vec<Value> = options.iter().map(option).collect();
            let settings = if options.is_empty() { json!({}) } else { json!({ "options": options }) };
            source["properties"][name] =
                json!({ "id": self.new_id(), "name": name, "type": kind, kind: settings });
        }
        let id = source["id"].as_str().unwrap().to_owned();
        self.objects.insert(id.clone(), source);
        id
    }

    pub fn add_row(&mut self, database: &str, properties: Value) -> String {
        let row = self.create(&json!({ "parent": { "data_source_id": database }, "properties": properties }));
        row.unwrap()["id"].as_str().unwrap().to_owned()
    }

    pub fn edit(&mut self, page: &str, body: Value) {
        self.update(page, &body).unwrap();
    }

    /// Gives the id of the last new block.
    pub fn write(&mut self, parent: &str, children: Value) -> String {
        self.append(parent, &children).unwrap().last().unwrap()["id"].as_str().unwrap().to_owned()
    }

    pub fn text(words: &str) -> Value {
        json!([{ "text": { "content": words } }])
    }

    pub fn block(kind: &str, words: &str) -> Value {
        json!({ kind: { "rich_text": Self::text(words) } })
    }

    /// "type: text" for each block in a page, indented by its depth.
    pub fn outline(&self, parent: &str) -> Vec<String> {
        let lines = |block: &Value| {
            let kind = block["type"].as_str().unwrap();
            let inner =
                self.outline(block["id"].as_str().unwrap()).into_iter().map(|line| format!("  {line}"));
            [format!("{kind}: {}", content::plain(&block[kind]["rich_text"]))].into_iter().chain(inner)
        };
        self.children.get(parent).into_iter().flatten().flat_map(lines).collect()
    }

    /// The page with this title, in the trash or not.
    pub fn titled(&self, title: &str) -> Option<Value> {
        let has_title = |page: &&Value| {
            let mut properties = page["properties"].as_object().unwrap().values();
            properties.any(|property| content::plain(&property["title"]) == title)
        };
        self.objects.values().find(has_title).cloned()
    }

    fn new_id(&mut self) -> String {
        self.ids += 1;
        format!("00000000-0000-4000-8000-{:012x}", self.ids)
    }

    fn minute(&self) -> Value {
        self.now.strftime("%FT%H:%M:00.000Z").to_string().into()
    }

    fn new_object(&mut self, object: &str) -> Value {
        let id = self.new_id();
        json!({
            "object": object, "url": format!("https://www.notion.so/{}", id.replace('-', "")), "id": id,
            "created_time": self.minute(), "last_edited_time": self.minute(), "in_trash": false,
        })
    }
}
