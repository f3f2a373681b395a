//! The owner's word that a tool changes nothing.

use matins_config::Editor;
use matins_domain::{Connection, Failure, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Server;
use crate::change::Confirmation;
use crate::gate::Cleared;
use crate::{Action, Effect};

/// Marks tools of an MCP server as read-only, as they were last listed, or takes the mark away.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct MarkTools {
    pub server: String,
    pub tools: Vec<String>,
    pub read_only: bool,
}

impl Action for MarkTools {
    const NAME: &str = "tools_mark";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let server = Server::named(cleared, &cleared.app.scene()?, &self.server)?;
        if self.tools.is_empty() {
            return Err(Failure::rephrase("no tool is named"));
        }
        // A mark can be taken from a tool that is gone, and while the server is down.
        let resolve = |name: &String| match server.connection.mark_of(name) {
            Some(_) if !self.read_only => Ok((name.clone(), None)),
            _ => server.tool(name).map(|tool| (tool.name.clone(), self.read_only.then(|| tool.mark()))),
        };
        let (names, new): (Vec<String>, Vec<Option<String>>) =
            self.tools.iter().map(resolve).collect::<Result<_>>()?;

        let _editing = cleared.app.editing();
        let mut editor = Editor::open(&cleared.app.home.config())?;
        let known = editor.preview().connection(server.name())?.connection.clone();
        let others = known.marks().filter(|mark| names.iter().all(|name| known.mark_of(name) != Some(mark)));
        let marks: std::collections::BTreeSet<String> =
            others.map(str::to_owned).chain(new.into_iter().flatten()).collect();
        let settings =
            [(Connection::READ_ONLY.to_owned(), marks.into_iter().collect())].into_iter().collect();
        editor.connect(&Connection { settings, ..known }, false)?;
        editor.save()?;

        let standing = if self.read_only { "read-only" } else { "outward" };
        // No inverse: a model may undo what it may not do.
        Ok(cleared.confirm(
            server.name(),
            format!("Now {standing} on \"{}\": {}.", server.name(), names.join(", ")),
            None,
        ))
    }
}
