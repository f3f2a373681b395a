//! Standing permission for an outward tool to reach one destination.

use matins_domain::{Failure, Id, Result, Spheres, days, shifted};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::remind::ahead;
use super::{Confirmation, Inverse};
use crate::alarms::{ALARMS, alarms_in_words};
use crate::foreign::McpCall;
use crate::gate::Cleared;
use crate::{ACTIONS, Action, Effect};

const USUAL_DAYS: i64 = 30;
const LONGEST_DAYS: i64 = 366;
/// Nothing says whether an address or a host is one of work or of home.
pub(crate) const DESTINATION: Spheres = Spheres::Both;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Grant {
    pub tool: String,
    /// A mail address, `@domain`, a host, a `#channel`, a repository as `owner/name`, a connection's name, or an
    /// MCP server's tool as `server/tool`.
    pub destination: String,
    pub until: Option<String>,
}

impl Action for Grant {
    const NAME: &str = "grant";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let (scene, tool) = (cleared.app.scene()?, self.tool);
        let outward = ACTIONS.iter().filter(|action| {
            action.effect == Effect::Outward && action.name != crate::tasks::StartTask::NAME
        });
        let outward: Vec<&str> = outward.map(|action| action.name).chain([ALARMS]).collect();
        if !outward.contains(&tool.as_str()) {
            return Err(Failure::rephrase(format_args!("\"{tool}\" cannot be granted"))
                .with_fix(format_args!("Use one of {}.", outward.join(", "))));
        }
        let destination = self.destination.trim().to_lowercase();
        let is_repository = tool.starts_with("issue_");
        if tool == McpCall::NAME {
            cleared.app.check_tool_destination(self.destination.trim())?;
        } else if destination.is_empty()
            || destination.contains([' ', '*', '<', ','])
            || destination.matches('/').count() != usize::from(is_repository)
        {
            let kinds = if is_repository {
                "repository, as owner/name"
            } else {
                "address, @domain, #channel, host or search connection"
            };
            return Err(Failure::rephrase(format_args!("\"{destination}\" is not a destination"))
                .with_fix(format_args!("Name one {kinds}.")));
        }
        let (now, is_for_alarms) = (scene.moment.now, tool == ALARMS);
        let destination =
            if is_for_alarms { cleared.app.calendar_for_alarms(&scene, &destination)? } else { destination };
        let expires = match &self.until {
            Some(until) => ahead(until, &scene.moment)?.first,
            None if is_for_alarms => shifted(now, days(LONGEST_DAYS - 1)),
            None => shifted(now, days(USUAL_DAYS)),
        };
        if expires.duration_since(now) > days(LONGEST_DAYS) {
            return Err(Failure::rephrase("a grant lasts a year at most"));
        }
        // A second calendar takes the place of the first, or the phone would ring twice.
        let id = Id::of(&["grant", &tool, if is_for_alarms { "" } else { &destination }]);
        let earlier = scene.records.grants(now)?.into_iter().find(|grant| grant.id == id);
        let when = scene.phrases.day_and_time(&scene.moment, expires);
        let text = match is_for_alarms {
            true => alarms_in_words(&scene, &destination, expires),
            false => format!("{tool} may reach {destination} without asking, until {when}."),
        };
        if !is_for_alarms {
            cleared.quotes(&DESTINATION.into());
        }
        scene.records.set_grant(id, Some(&matins_store::Grant { id, tool, destination, expires }))?;
        Ok(cleared.confirm(id, text, Some(Inverse::Grant { id, earlier })))
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Revoke {
    pub id: String,
}

impl Action for Revoke {
    const NAME: &str = "revoke";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let (id, records): (Id, _) = (self.id.parse()?, &cleared.app.records);
        let grant = records.grants(cleared.app.clock.now())?.into_iter().find(|grant| grant.id == id);
        let unknown = || {
            Failure::fix(format_args!("no grant has the id \"{id}\""))
                .with_fix("`matins grants`, or /grants in a chat, lists them.")
        };
        let grant = grant.ok_or_else(unknown)?;
        records.set_grant(id, None)?;
        if grant.tool != ALARMS {
            cleared.quotes(&DESTINATION.into());
        }
        let text = match grant.tool == ALARMS {
            true => cleared.app.scene()?.phrases.say("alarms_revoked", &[("name", &grant.destination)]),
            false => format!("{} has to ask again before it reaches {}.", grant.tool, grant.destination),
        };
        Ok(cleared.confirm(id, text, Some(Inverse::Grant { id, earlier: Some(grant) })))
    }
}
