use matins_domain::{Failure, Id, Result};
use matins_store::{AuditFilter, Audited, Ending};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::gate::Cleared;
use crate::{Action, Effect};

const USUAL_ENTRIES: u32 = 50;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Logged {
    pub id: Id,
    pub time: String,
    pub caller: String,
    #[serde(rename = "type")]
    pub action: String,
    pub arguments: Value,
    pub result: Ending,
    /// The confirmation, or the cause of the failure.
    pub text: String,
    /// The connection and model of the session that asked for it.
    pub backend: Option<String>,
    pub session: Option<i64>,
    pub can_be_undone: bool,
    pub is_undone: bool,
}

/// The audit log, newest first.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Audit {
    pub from: Option<String>,
    pub to: Option<String>,
    #[serde(rename = "type")]
    pub action: Option<String>,
    pub result: Option<String>,
    pub backend: Option<String>,
    /// Only entries older than the one with this id.
    pub before: Option<String>,
    pub limit: Option<u32>,
}

impl Action for Audit {
    const NAME: &str = "audit";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<Logged>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let scene = cleared.app.scene()?;
        let time = |typed: Option<String>| typed.map(|typed| scene.moment.parse(&typed)).transpose();
        let ending = |typed: String| {
            Ending::deserialize(Value::from(typed.as_str())).map_err(|_| {
                Failure::rephrase(format_args!("there is no result \"{typed}\""))
                    .with_fix("Use done, held, refused, failed or unknown.")
            })
        };
        let filter = AuditFilter {
            from: time(self.from)?,
            to: time(self.to)?.or(scene.cutoff()),
            action: self.action.as_deref(),
            result: self.result.map(ending).transpose()?,
            backend: self.backend.as_deref(),
            before: self.before.as_deref().map(str::parse).transpose()?,
            limit: self.limit.unwrap_or(USUAL_ENTRIES),
        };
        let describe = |entry: Audited| {
            let session = entry.session.map(|session| scene.records.session(session)).transpose()?.flatten();
            Ok(Logged {
                id: entry.id,
                time: scene.moment.stamp(entry.at),
                can_be_undone: entry.can_be_undone(),
                backend: session.map(|start| format!("{}/{}", start.connection, start.model)),
                session: entry.session,
                is_undone: entry.is_undone,
                caller: entry.caller,
                action: entry.action,
                arguments: entry.arguments,
                result: entry.result,
                text: entry.text,
            })
        };
        let entries = scene.records.audit_log(&filter)?.into_iter();
        entries.filter(|entry| cleared.shows(&scene, &entry.label)).map(describe).collect()
    }
}
