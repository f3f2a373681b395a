//! The tools of the owner's MCP servers. Each is outward until the owner marks it as read-only, and
//! all that a server says is outside text of its connection.

mod arguments;
mod call;
mod list;
mod marks;

use jiff::Timestamp;
use matins_attention::Scene;
use matins_domain::text::one_line;
use matins_domain::{Connection, Failure, ForeignTool, Label, Port, Purpose, Result, ToolServer};
use serde::{Deserialize, Serialize};

pub use self::call::McpCall;
pub use self::list::{ListedTool, McpTools, RefreshTools, ServerTools, ToolServers};
pub use self::marks::MarkTools;
use crate::App;
use crate::gate::Cleared;
use crate::outward::wait_for;

/// A server's tools as it last listed them, so that looking at them starts nothing.
#[derive(Default, Serialize, Deserialize)]
struct Stored {
    at: Timestamp,
    tools: Vec<ForeignTool>,
}

/// One that the caller may see.
struct Server<'a> {
    app: &'a App,
    connection: Connection,
}

fn key(server: &str) -> String {
    format!("tools of {server}")
}

impl App {
    pub(crate) fn forget_tools(&self, server: &str) -> Result<()> {
        match self.records.routine_state::<Option<Stored>>(&key(server))? {
            Some(_) => self.records.keep_routine_state(&key(server), &None::<Stored>),
            None => Ok(()),
        }
    }

    /// What a grant for `mcp_call` names, from SERVER/TOOL as it was typed.
    pub(crate) fn check_tool_destination(&self, destination: &str) -> Result<()> {
        let config = self.config.current();
        let named = destination.split_once('/').filter(|(_, tool)| !tool.is_empty());
        let (server, tool) = named.ok_or_else(|| {
            Failure::rephrase(format_args!("\"{destination}\" is not a destination"))
                .with_fix("Name one tool, as SERVER/TOOL.")
        })?;
        let connection = self.wiring.chosen(&config, Purpose::Tools, Some(server))?.ok_or_else(no_server)?;
        Server { app: self, connection: connection.clone() }.tool(tool).map(drop)
    }
}

impl<'a> Server<'a> {
    fn named(cleared: &'a Cleared, scene: &Scene, name: &str) -> Result<Self> {
        let (app, name): (&App, _) = (cleared.app, name.trim());
        let all: Vec<&Connection> = app.wiring.serving(&scene.config, Purpose::Tools).collect();
        let Some(connection) = all.iter().find(|it| it.name == name || (name.is_empty() && all.len() == 1))
        else {
            if !name.is_empty() && scene.config.connection(name).is_ok() {
                app.wiring.chosen(&scene.config, Purpose::Tools, Some(name))?;
            }
            let names = all.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(", ");
            let unknown =
                Failure::rephrase(format_args!("there is no MCP server \"{}\"", one_line(name, 60)));
            return Err(if all.is_empty() {
                no_server()
            } else {
                unknown.with_fix(format_args!("There are: {names}."))
            });
        };
        let label = Label::of(&[&connection.name]);
        if !cleared.shows(scene, &label) {
            cleared.require(scene, &label)?;
            return Err(Failure::rephrase(format_args!(
                "\"{}\" is local-only, and not for this model",
                connection.name
            )));
        }
        Ok(Self { app, connection: (*connection).clone() })
    }

    fn name(&self) -> &str {
        &self.connection.name
    }

    /// `None` if it was never asked.
    fn stored(&self) -> Result<Option<Stored>> {
        self.app.records.routine_state(&key(self.name()))
    }

    /// Only a failure is noted: a server that lists its tools may still die of every call.
    fn ask<T: Send>(&self, work: impl AsyncFnOnce(&dyn ToolServer) -> Result<T> + Send) -> Result<T> {
        let outcome = wait_for(async || match self.app.wiring.open(&self.connection)? {
            Port::Tools(server) => work(&*server).await,
            _ => Err(Failure::fix("it is not an MCP server")),
        });
        outcome.map_err(|failure| self.note_trouble(failure))
    }

    fn note_trouble(&self, mut failure: Failure) -> Failure {
        failure.fix.get_or_insert_with(|| format!("`matins tools {}` tries again.", self.name()));
        self.app.note_outcome::<()>(self.name(), &Err(failure.clone()));
        failure
    }

    /// Starts the server, if need be.
    fn refresh(&self) -> Result<Vec<ForeignTool>> {
        let stored =
            Stored { tools: self.ask(async |server| server.tools().await)?, at: self.app.clock.now() };
        self.app.records.keep_routine_state(&key(self.name()), &stored).map(|()| stored.tools)
    }

    /// As stored. One that is not may be new.
    fn tool(&self, name: &str) -> Result<ForeignTool> {
        let stored = self.stored()?.unwrap_or_default().tools;
        self.pick(stored, name).or_else(|_| self.pick(self.refresh()?, name))
    }

    fn pick(&self, mut tools: Vec<ForeignTool>, name: &str) -> Result<ForeignTool> {
        let place =
            tools.iter().position(|tool| tool.name.eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
                let names = tools.iter().map(|tool| tool.name.as_str()).collect::<Vec<_>>().join(", ");
                Failure::rephrase(format_args!("\"{}\" has no tool \"{}\"", self.name(), one_line(name, 60)))
                    .with_fix(format_args!("It has: {}", one_line(&names, 600)))
            })?;
        Ok(tools.swap_remove(place))
    }
}

fn no_server() -> Failure {
    Failure::rephrase("no MCP server is connected")
        .with_fix("Run `matins connect mcp`, or `matins import mcp`.")
}
