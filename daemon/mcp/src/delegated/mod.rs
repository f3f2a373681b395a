//! A source that is fed by a scheduled call to a tool. Code, not a model, turns the answers into items.

mod answer;
mod entry;
mod event;
mod feed;
mod intake;
mod ledger;
mod mail;
mod reader;
mod record;
mod replies;
mod settings;
mod source;
mod template;
mod time;

use async_trait::async_trait;
use matins_domain::{
    Connection, DELEGATED, Description, Dialog, Failure, Field, Input, Integration, Port, Purpose, Result,
    Setup, Topic,
};

use self::feed::Feed;
use self::settings::Settings;
use self::source::DelegatedSource;

const SHAPES: &[(&str, &str)] = &[
    ("auto", "Whatever it looks like"),
    ("mail", "Mail"),
    ("event", "Events"),
    ("task", "Things for you to do"),
    ("record", "Things to search"),
];

static DESCRIPTION: Description = Description {
    kind: DELEGATED,
    purpose: Purpose::Source,
    topic: Topic::Tools,
    title: "A tool as a source",
    about: "Mail, events or issues, from a scheduled call to a tool of an MCP server",
    target: Some(
        Field::new("tool", "Tool", Input::Text, "One that you have marked as read-only")
            .example("list_events"),
    ),
    options: &[
        Field::new(Connection::VIA, "MCP server", Input::Text, "The tool's server, if there are several"),
        Field::new(
            "arguments",
            "Arguments",
            Input::Text,
            "A JSON object. {since}, {from}, {to}, {now} and {cursor} are filled in",
        )
        .example(r#"{"timeMin": "{from}", "timeMax": "{to}"}"#),
        Field::new(
            "as",
            "It lists",
            Input::Choice(SHAPES),
            "What it lists: auto, mail, event, task or record",
        )
        .hint("Each open task is a loop."),
        Field::new(
            "sent",
            "Arguments for sent mail",
            Input::Text,
            "The arguments that list your sent mail. Without them no reply counts as owed",
        )
        .example(r#"{"query": "in:sent after:{since:unix}"}"#),
        Field::new("address", "Your address", Input::Address, "Your address in that mailbox or calendar")
            .advanced(),
        Field::new(
            "read",
            "Tool for one entry",
            Input::Text,
            "A read-only tool that gives a new entry in full",
        )
        .advanced(),
        Field::new(
            "fields",
            "Fields",
            Input::Text,
            "Where the usual names do not fit, such as title=fields.name",
        )
        .advanced(),
        Field::new(
            "every",
            "Minutes between calls",
            Input::Text,
            "How many minutes, from 1 to 120; 10 unless given",
        )
        .advanced(),
    ],
    secret: None,
    keys: &[
        "target",
        Connection::VIA,
        "arguments",
        "as",
        "sent",
        "address",
        "read",
        "fields",
        "every",
        "role",
    ],
};

#[derive(Clone, Copy)]
pub struct DelegatedIntegration {
    /// Any of them whose purpose is tools can feed a source.
    pub integrations: fn() -> &'static [&'static dyn Integration],
    pub html_to_text: fn(&str) -> String,
}

impl DelegatedIntegration {
    fn servers(&self) -> impl Iterator<Item = &'static dyn Integration> {
        (self.integrations)().iter().copied().filter(|it| it.describe().purpose == Purpose::Tools)
    }

    /// The one that was named, or else the only one that may be meant.
    fn find_server(&self, request: &Setup, dialog: &mut dyn Dialog) -> Result<Connection> {
        let all = self.servers().map(|integration| dialog.connected(integration.describe().kind));
        let mut all = all.collect::<Result<Vec<_>>>()?.concat();
        let names = all.iter().map(|server| server.name.as_str()).collect::<Vec<_>>().join(", ");
        match request.option(Connection::VIA).map(str::trim) {
            _ if all.is_empty() => {
                return Err(Failure::fix("no MCP server is connected").with_fix("Run `matins connect mcp`."));
            }
            Some(name) => all.retain(|server| server.name == name),
            None if all.len() > 1 => all.retain(|server| server.mark_of(request.target.trim()).is_some()),
            None => {}
        }
        let only = all.pop().filter(|_| all.is_empty());
        only.ok_or_else(|| {
            Failure::rephrase("it is not clear which MCP server is meant")
                .with_fix(format_args!("Name one of these with --via: {names}."))
                .in_field(Connection::VIA)
        })
    }

    /// Makes no request.
    fn feed(&self, connection: &Connection) -> Result<Feed> {
        let settings = Settings::of(connection)?;
        let unknown = || {
            let via = connection.setting(Connection::VIA).unwrap_or_default();
            Failure::fix(format_args!("no MCP server is named \"{via}\"")).with_fix(format_args!(
                "Connect it again, or run `matins mode {} delegated --via SERVER`.",
                connection.name
            ))
        };
        let server = connection.lender.as_deref().ok_or_else(unknown)?;
        let integration = self.servers().find(|it| it.describe().kind == server.kind).ok_or_else(unknown)?;
        let Port::Tools(port) = integration.open(server)? else { return Err(unknown()) };
        Ok(Feed { server: server.clone(), port, settings })
    }

    fn source(&self, connection: &Connection) -> Result<DelegatedSource> {
        let (name, html_to_text) = (connection.name.clone(), self.html_to_text);
        Ok(DelegatedSource { name, feed: self.feed(connection)?, html_to_text })
    }
}

#[async_trait(?Send)]
impl Integration for DelegatedIntegration {
    fn describe(&self) -> &'static Description {
        &DESCRIPTION
    }

    async fn connect(&self, request: &Setup, dialog: &mut dyn Dialog) -> Result<Connection> {
        let server = self.find_server(request, dialog)?;
        server.check_on()?;
        let mut connection = Connection {
            name: format!("{}-{}", server.name, request.target.trim()),
            kind: DELEGATED.to_owned(),
            settings: settings::typed(request, &server.name),
            lender: Some(Box::new(server)),
            ..Connection::default()
        };
        let probe = self.source(&connection)?.probe().await?;
        // From now on an answer of another shape is a failure, and not an item.
        if let Some(shape) = probe.shape {
            connection.settings.entry("as").or_insert(shape.name().into());
        }
        dialog.tell(&probe.words);
        Ok(connection)
    }

    async fn check(&self, connection: &Connection) -> Result<()> {
        self.source(connection)?.probe().await.map(drop)
    }

    fn open(&self, connection: &Connection) -> Result<Port> {
        Ok(Port::Source(Box::new(self.source(connection)?)))
    }
}
