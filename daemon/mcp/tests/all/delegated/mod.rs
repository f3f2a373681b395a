//! Delegated sources, against a tool server in this process that answers as it is told to.

mod events;
mod mail;
mod records;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use async_trait::async_trait;
use jiff::{SignedDuration, Timestamp};
use matins_domain::*;
use matins_mcp::delegated::DelegatedIntegration;
use matins_testkit::sink::MemorySink;
use serde_json::{Value, json};

type Script = Box<dyn Fn(&str, &Value) -> String + Send>;

#[derive(Default)]
struct State {
    script: Option<Script>,
    calls: Vec<Value>,
}

/// By the name of the server's connection.
static SERVERS: LazyLock<Mutex<HashMap<String, Server>>> = LazyLock::new(Mutex::default);

#[derive(Clone, Default)]
struct Server(Arc<Mutex<State>>);

fn tools() -> [ForeignTool; 4] {
    let tool = |(name, parameters): (&str, Value)| ForeignTool {
        name: name.into(),
        description: String::new(),
        parameters,
        claims_read_only: true,
    };
    let (list, read) = (json!({ "properties": { "pageToken": {} } }), json!({ "required": ["messageId"] }));
    [("list", list), ("read", read), ("altered", json!({})), ("send", json!({}))].map(tool)
}

#[async_trait]
impl ToolServer for Server {
    async fn tools(&self) -> Result<Vec<ForeignTool>> {
        Ok(tools().into())
    }

    async fn call(&self, tool: &str, arguments: &Value) -> Result<Called> {
        let mut state = self.0.lock().unwrap();
        state.calls.push(arguments.clone());
        let text = state.script.as_ref().unwrap()(tool, arguments);
        Ok(Called::Answered(ToolOutput { text, ..ToolOutput::default() }))
    }
}

/// Of another kind than `mcp`, as anything behind the port may be.
struct Connectors;

#[async_trait(?Send)]
impl Integration for Connectors {
    fn describe(&self) -> &'static Description {
        &Description {
            kind: "connectors",
            purpose: Purpose::Tools,
            topic: Topic::Tools,
            title: "",
            about: "",
            target: None,
            options: &[],
            secret: None,
            keys: &[],
        }
    }

    async fn connect(&self, _: &Setup, _: &mut dyn Dialog) -> Result<Connection> {
        unreachable!()
    }

    async fn check(&self, _: &Connection) -> Result<()> {
        unreachable!()
    }

    fn open(&self, connection: &Connection) -> Result<Port> {
        Ok(Port::Tools(Box::new(SERVERS.lock().unwrap()[&connection.name].clone())))
    }
}

const DELEGATED_SOURCES: DelegatedIntegration = DelegatedIntegration {
    integrations: || &[&Connectors],
    html_to_text: |html| html.replace("<p>", "").replace("</p>", "").replace("&#39;", "'"),
};

struct Fed {
    server: Server,
    connection: Connection,
    sink: MemorySink,
}

impl Fed {
    fn with(mut settings: Value) -> Self {
        let (server, mut all) = (Server::default(), SERVERS.lock().unwrap());
        let name = format!("server{}", all.len());
        all.insert(name.clone(), server.clone());
        let [list, read, altered, _] = tools();
        let marks =
            [list, read, ForeignTool { description: "As it was".into(), ..altered }].map(|tool| tool.mark());
        let lender =
            Connection::new(&name, "connectors", &json!({ Connection::READ_ONLY: marks }), None).unwrap();
        settings["target"] = settings["target"].as_str().unwrap_or("list").into();
        let connection = Connection::new("fed", DELEGATED, &settings, None).unwrap();
        Self {
            server,
            connection: Connection { lender: Some(lender.into()), ..connection },
            sink: MemorySink::default(),
        }
    }

    async fn try_sync(&mut self, script: impl Fn(&str, &Value) -> String + Send + 'static) -> Result<Synced> {
        *self.server.0.lock().unwrap() = State { script: Some(Box::new(script)), calls: Vec::new() };
        let Port::Source(mut source) = DELEGATED_SOURCES.open(&self.connection)? else { panic!() };
        source.sync(&mut self.sink).await
    }

    /// Gives how many items were handed over.
    async fn sync(&mut self, answer: impl ToString) -> usize {
        let (answer, before) = (answer.to_string(), self.sink.puts);
        self.try_sync(move |_, _| answer.clone()).await.unwrap();
        self.sink.puts - before
    }

    fn calls(&self) -> Vec<Value> {
        self.server.0.lock().unwrap().calls.clone()
    }

    /// Sorted.
    fn titles(&self) -> Vec<&str> {
        let mut titles: Vec<&str> = self.sink.items().into_iter().map(|item| item.title.as_str()).collect();
        titles.sort_unstable();
        titles
    }

    #[track_caller]
    fn find(&self, title: &str) -> (&Location, &Item) {
        let mut all =
            self.sink.stored.values().filter_map(|(location, item)| Some((location, item.as_ref().ok()?)));
        all.find(|(_, item)| item.title == title).unwrap_or_else(|| panic!("{title} in {:?}", self.titles()))
    }
}

fn in_hours(hours: i64) -> Timestamp {
    static START: LazyLock<Timestamp> = LazyLock::new(Timestamp::now);
    shifted(*START, SignedDuration::from_hours(hours))
}

#[tokio::test]
async fn times_and_the_cursor_are_filled_in_and_a_refused_cursor_is_dropped() {
    let arguments = r#"{"q": "{a b} after:{since:unix}", "in": {"days": ["{to:%Y/%m/%d}"]}, "min": "{from}", "token": "{cursor}"}"#;
    let mut fed = Fed::with(json!({ "arguments": arguments }));
    let hours_back = |call: &Value| {
        let since: i64 = call["q"].as_str().unwrap().strip_prefix("{a b} after:").unwrap().parse().unwrap();
        (Timestamp::now().as_second() - since) / 3600
    };
    fed.sync(json!({ "items": [], "nextSyncToken": "{now}\"" })).await;
    let first = fed.calls().remove(0);
    assert_eq!((hours_back(&first), first.get("token")), (14 * 24, None));
    assert!(jiff::civil::Date::strptime("%Y/%m/%d", first["in"]["days"][0].as_str().unwrap()).is_ok());
    assert_eq!(first["min"].as_str().unwrap().len(), "2027-01-03T10:00:00Z".len());

    let expired =
        |_: &str, call: &Value| if call["token"].is_null() { "[]" } else { "Error: 410 Gone" }.to_owned();
    fed.try_sync(expired).await.unwrap();
    let calls = fed.calls();
    assert_eq!(
        (hours_back(&calls[0]), &calls[0]["token"], calls[1].get("token")),
        (24, &json!("{now}\""), None)
    );
}

#[tokio::test]
async fn pages_are_followed_up_to_the_limit() {
    let pages = |last: usize| {
        move |_: &str, call: &Value| {
            let page: usize = call["pageToken"].as_str().map_or(0, |token| token.parse().unwrap());
            let items: Vec<_> = (0..100).map(|it| json!({ "id": page * 100 + it, "title": "Row" })).collect();
            json!({ "items": items, "nextPageToken": (page < last).then(|| (page + 1).to_string()) })
                .to_string()
        }
    };
    let mut fed = Fed::with(json!({}));
    assert_eq!((fed.try_sync(pages(2)).await.unwrap().held_back, fed.sink.puts), (None, 300));
    let held_back = fed.try_sync(pages(usize::MAX)).await.unwrap().held_back.unwrap();
    assert_eq!((fed.sink.puts, fed.calls().len()), (1000, 10));
    assert!(held_back.contains("may have more than was read"), "{held_back}");
    assert_eq!(fed.try_sync(pages(0)).await.unwrap().held_back, Some(held_back), "the gap is still there");
}

#[tokio::test]
async fn what_is_wrong_is_named_and_nothing_is_stored() {
    let huge = "x".repeat(5 << 20);
    for (settings, answer, cause, calls) in [
        (json!({ "target": "send" }), "[]", "not marked as read-only", 0),
        (json!({ "read": "send" }), "[]", "not marked as read-only", 0),
        (json!({ "target": "altered" }), "[]", "has changed since it was marked", 0),
        (json!({ "target": "lsit" }), "[]", "has no tool \"lsit\"", 0),
        (json!({ "arguments": "[1]" }), "[]", "arguments: not a JSON object", 0),
        (
            json!({ "arguments": r#"{"a": "{since:soon}"}"# }),
            "[]",
            "\"soon\" is not date, unix or a pattern",
            0,
        ),
        (json!({ "every": 0 }), "[]", "every: \"0\" is not a number of minutes", 0),
        (json!({ "fields": "colour=c" }), "[]", "The parts are id, title", 0),
        (json!({ "sent": "{}" }), "[]", "these are the arguments that list all mail", 0),
        (json!({}), "Error: invalid_grant", "list says: Error: invalid_grant", 1),
        (json!({}), r#"{"error": {"code": 401, "message": "Expired"}}"#, "Expired", 1),
        (json!({ "as": "event" }), "Please sign in first.", "no list of events, but with: Please sign in", 1),
        (json!({ "as": "mail" }), r#"{"temperature": 21, "sky": "clear"}"#, "answers with no list", 1),
        (json!({ "fields": "list=rows" }), r#"{"items": [{"id": 1}]}"#, "no list of entries", 1),
        (json!({}), huge.as_str(), "more than the limit of 4 MB", 1),
    ] {
        let (mut fed, answer) = (Fed::with(settings), answer.to_owned());
        let failure = fed.try_sync(move |_, _| answer.clone()).await.unwrap_err();
        assert!(failure.cause.contains(cause), "{failure}");
        assert_eq!(
            (fed.calls().len(), fed.sink.stored.len(), fed.sink.cursors.len()),
            (calls, 0, 0),
            "{cause}"
        );
    }
}
