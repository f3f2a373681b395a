//! What waits for the owner, and what they have allowed or ruled.

use matins_domain::{Id, Result};
use matins_store::{Approval, SenderRule};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::alarms::ALARMS;
use crate::change::DESTINATION;
use crate::gate::Cleared;
use crate::{Action, Effect};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Waiting {
    pub id: Id,
    /// `batch` for several standing changes, which `arguments` then lists.
    pub tool: String,
    pub arguments: Value,
    /// The same, in words.
    pub text: String,
    pub expires: String,
}

impl Waiting {
    pub fn new(moment: &matins_domain::Moment, approval: &Approval) -> Self {
        let (tool, arguments) = match &approval.calls[..] {
            [only] => (only.tool.clone(), only.arguments.clone()),
            several => ("batch".to_owned(), json!(several)),
        };
        Self {
            id: approval.id,
            tool,
            arguments,
            text: approval.shown.clone(),
            expires: moment.stamp(approval.expires),
        }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Approvals {}

impl Action for Approvals {
    const NAME: &str = "approvals";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<Waiting>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let scene = cleared.app.scene()?;
        let pending = scene.records.pending_approvals(scene.moment.now)?;
        let visible = pending.iter().filter(|approval| cleared.shows(&scene, &approval.label));
        Ok(visible.map(|approval| Waiting::new(&scene.moment, approval)).collect())
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Granted {
    pub id: Id,
    pub tool: String,
    pub destination: String,
    pub expires: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Grants {}

impl Action for Grants {
    const NAME: &str = "grants";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<Granted>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let scene = cleared.app.scene()?;
        let describe = |matins_store::Grant { id, tool, destination, expires }| Granted {
            expires: scene.moment.stamp(expires),
            // It can be revoked all the same.
            destination: match tool == ALARMS || cleared.shows(&scene, &DESTINATION.into()) {
                true => destination,
                false => "…".to_owned(),
            },
            id,
            tool,
        };
        Ok(scene.records.grants(scene.moment.now)?.into_iter().map(describe).collect())
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct RuledSender {
    pub address: String,
    pub rule: &'static str,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Senders {}

impl Action for Senders {
    const NAME: &str = "senders";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<RuledSender>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let describe = |(address, rule)| RuledSender {
            address,
            rule: if rule == SenderRule::Mute { "mute" } else { "vip" },
        };
        Ok(cleared.app.records.sender_rules()?.into_iter().map(describe).collect())
    }
}
