//! The calls of the owner's other agents. Each passes the gate as a remote model's would, in a
//! session that has read outside text.

use std::sync::{Mutex, PoisonError};

use jiff::SignedDuration;
use matins_domain::text::one_line;
use matins_domain::{Failure, Label, Result, Spheres, ToolSpec, shifted};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::mandate::LONGEST_ARGUMENTS;
use super::{Effect, Mandate, Tally, Terms};
use crate::change::{Remember, Remind};
use crate::read::{Agenda, Loops, MOST_RESULTS_FOR_A_CLIENT, Read, Reminders, Search};
use crate::{ACTIONS, Action, App};

/// In the audit log, the caller is this and the client's name.
pub(super) const CALLER: &str = "mcp ";
const TOOLS: [&str; 7] =
    [Search::NAME, Read::NAME, Agenda::NAME, Loops::NAME, Reminders::NAME, Remind::NAME, Remember::NAME];
const LONGEST_NAME: usize = 40;
/// For all clients together, since each chooses its name and can connect anew.
const MOST_CHANGES: [(u32, SignedDuration, &str); 2] =
    [(20, SignedDuration::from_hours(1), "an hour"), (100, SignedDuration::from_hours(24), "a day")];
const MOST_WAITING: usize = 5;

/// Held from counting the changes until the next one is recorded.
static CHANGING: Mutex<()> = Mutex::new(());

/// What the owner has opened to a client.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct ClientScope {
    pub spheres: Spheres,
    pub is_read_only: bool,
}

impl ClientScope {
    fn names(self) -> Vec<&'static str> {
        TOOLS.into_iter().filter(|tool| !self.is_read_only || Self::only_reads(tool)).collect()
    }

    pub fn only_reads(tool: &str) -> bool {
        ACTIONS.iter().any(|action| action.name == tool && action.effect == Effect::Read)
    }

    pub fn tools(self) -> Vec<ToolSpec> {
        let names = self.names();
        let offered = ACTIONS.iter().filter(|action| names.contains(&action.name));
        let mut tools: Vec<ToolSpec> = offered.filter_map(|action| Some(action.tool?())).collect();
        for search in tools.iter_mut().filter(|tool| tool.name == Search::NAME) {
            search.parameters["properties"]["limit"] =
                json!({ "type": "integer", "description": format!("At most {MOST_RESULTS_FOR_A_CLIENT}") });
        }
        tools
    }
}

#[derive(Serialize, Deserialize)]
pub struct ClientCall {
    /// As it calls itself.
    pub client: String,
    pub scope: ClientScope,
    /// Of what it has been shown since it connected, which is what its words may quote.
    pub seen: Label,
    pub tool: String,
    pub arguments: Value,
}

#[derive(Serialize, Deserialize)]
pub struct ClientAnswer {
    /// As [`Mandate::call`] gives it, and masked.
    pub result: Value,
    pub label: Label,
}

impl App {
    pub fn answer_client(&self, call: ClientCall) -> Result<ClientAnswer> {
        let ClientCall { client, scope, seen, tool, arguments } = call;
        if arguments.to_string().len() > LONGEST_ARGUMENTS {
            return Err(Failure::rephrase(format_args!("arguments have at most {LONGEST_ARGUMENTS} bytes")));
        }
        // The cause would quote what is to be masked.
        let masks = self.memory().masks().map_err(|_| {
            Failure::fix("the owner's masks cannot be read, so nothing is shown")
                .with_fix("They have to mend the `mask:` lines in the rules/ folder of their memory.")
        })?;
        let client = plain_name(&client);
        let terms = Terms {
            tools: scope.names(),
            is_remote: true,
            spheres: scope.spheres,
            client: Some(client.clone()),
            masks,
            ..Terms::default()
        };
        let changes = !ClientScope::only_reads(&tool);
        let label = if changes { Label { outside: true, ..seen } } else { Label::OUTSIDE };
        let mandate = Mandate::new(0, terms, Tally::having_seen(label.into()));

        let _alone = changes.then(|| CHANGING.lock().unwrap_or_else(PoisonError::into_inner));
        let result = mandate.call(self, &one_line(&tool, LONGEST_NAME), &arguments);
        self.ask_on_behalf_of(&client, &mandate)?;
        Ok(ClientAnswer { result: mandate.terms.masked(result), label: mandate.label() })
    }

    fn ask_on_behalf_of(&self, client: &str, mandate: &Mandate) -> Result<()> {
        if mandate.tally().held.is_empty() {
            return Ok(());
        }
        let scene = self.scene()?;
        let asker = scene.phrases.say("client_asks", &[("client", client)]);
        mandate.tally().held.iter_mut().for_each(|(_, shown)| *shown = format!("{asker} {shown}"));
        mandate.ask_about_held(self)?;
        let approvals = std::mem::take(&mut mandate.tally().approvals);
        approvals.iter().try_for_each(|approval| self.records.enqueue(&self.ask_for(&scene, approval)))?;
        self.stirred.notify_one();
        Ok(())
    }
}

/// A client has no turns to be capped by, so its changes are counted in the audit log.
pub(super) fn keep_to_caps(app: &App, needs_owner: bool) -> Result<()> {
    let now = app.clock.now();
    for (most, span, words) in MOST_CHANGES {
        if app.records.count_changes_by(CALLER, shifted(now, -span))? >= most {
            return Err(Failure::rephrase(format_args!(
                "MCP clients can make at most {most} changes in {words}"
            )));
        }
    }
    let waiting = app.records.pending_approvals(now)?.iter().filter(|it| it.session.is_none()).count();
    if needs_owner && waiting >= MOST_WAITING {
        return Err(Failure::rephrase(format_args!(
            "{MOST_WAITING} requests of MCP clients are waiting for the owner already"
        )));
    }
    Ok(())
}

/// One word, so that it can pose as nothing else in a message to the owner.
fn plain_name(claimed: &str) -> String {
    Some(crate::change::tidy(claimed)).filter(|name| !name.is_empty()).unwrap_or_else(|| "unnamed".to_owned())
}
