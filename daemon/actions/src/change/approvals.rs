//! The owner's answer to an approval. Approving runs the stored payload once, with no model.

use matins_attention::Scene;
use matins_domain::{About, Failure, Label, Remedy, Result, kind};
use matins_store::{Approval, Entry, Payload, Stage};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Confirmation;
use crate::gate::{Caller, Cleared};
use crate::{Action, Context, Effect, Occasion};

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Approve {
    /// It may be left out when only one is waiting.
    pub id: Option<String>,
}

impl Action for Approve {
    const NAME: &str = "approve";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let scene = cleared.app.scene()?;
        let approval = take(cleared, &scene, self.id.as_deref(), Stage::Running)?;
        let (mut lines, mut stage, mut failure) = (Vec::new(), Stage::Done, None);
        for call in &approval.calls {
            match carry_out(cleared, &approval, call) {
                Ok((line, is_uncertain)) => {
                    lines.push(line);
                    stage = if is_uncertain { Stage::Unknown } else { stage };
                }
                Err(fault) => {
                    lines.push(format!("{} failed: {fault}", call.tool));
                    (stage, failure) = (Stage::Failed, Some(fault));
                    break;
                }
            }
        }
        scene.records.move_approval(approval.id, Stage::Running, stage)?;
        let confirmation = conclude(cleared, &approval, lines.join("\n"))?;
        // It has had its one try, so "try again later" would mislead.
        let spent = |fix| Failure { fix, ..Failure::new(Remedy::Fix, &confirmation.text) };
        match failure {
            Some(failure) => Err(spent(failure.fix)),
            None if stage == Stage::Unknown => Err(spent(None)),
            None => Ok(confirmation),
        }
    }
}

/// Gives the result in words, and whether it is in doubt.
fn carry_out(cleared: &Cleared, approval: &Approval, call: &Payload) -> Result<(String, bool)> {
    // Changes with one occasion are undone together.
    let own = Occasion::new(approval.id.to_string(), approval.at);
    let occasion = cleared.context.occasion.or(Some(&own));
    let context = Context { app: cleared.app, caller: Caller::Approved(approval), occasion };
    let (output, trace) = context.pass_named(&call.tool, &call.arguments)?.unwrap_or_default();
    cleared.quotes(&trace.about.label);
    if let Some(change) = trace.change.clone().filter(|_| !trace.hands_over_output) {
        return Ok((change.text, trace.is_uncertain));
    }
    // What was fetched is there for the next turn to use.
    let about = About { audience: Some(cleared.app.spheres()), ..trace.about };
    enter(cleared, approval, Entry::new(cleared.app.clock.now(), kind::QUOTED, &texts(&output), about))?;
    let what = trace.change.map_or_else(|| approval.shown.clone(), |change| change.text);
    Ok((cleared.app.scene()?.phrases.say("fetched", &[("what", &what)]), false))
}

/// Without JSON's escapes, which would hide a line's end from the masks.
fn texts(output: &Value) -> String {
    match output {
        Value::String(text) => format!("{text}\n"),
        Value::Array(entries) => entries.iter().map(texts).collect(),
        Value::Object(fields) => fields.values().map(texts).collect(),
        _ => String::new(),
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Deny {
    pub id: Option<String>,
}

impl Action for Deny {
    const NAME: &str = "deny";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let scene = cleared.app.scene()?;
        let approval = take(cleared, &scene, self.id.as_deref(), Stage::Denied)?;
        conclude(cleared, &approval, scene.phrases.get("denied").to_owned())
    }
}

/// Moves a pending approval on, which only one caller can.
fn take(cleared: &Cleared, scene: &Scene, typed: Option<&str>, to: Stage) -> Result<Approval> {
    let listed = |cause: String| {
        Failure::fix(cause).with_fix("`matins approvals`, or /approvals in a chat, lists what waits.")
    };
    let approval = match typed {
        Some(typed) => scene
            .records
            .approval(typed.parse()?)?
            .ok_or_else(|| listed(format!("no approval has the id \"{typed}\"")))?,
        None => match scene.pending_approvals()?.as_slice() {
            [only] => only.clone(),
            [] => return Err(Failure::fix("nothing waits for approval")),
            several => {
                return Err(listed(format!(
                    "{} approvals are waiting, so name one by its id",
                    several.len()
                )));
            }
        },
    };
    cleared.require(scene, &approval.label)?;
    let fate = match approval.stage {
        Stage::Pending if approval.expires <= scene.moment.now => "has expired",
        Stage::Pending if scene.records.move_approval(approval.id, Stage::Pending, to)? => {
            cleared.quotes(&Label { outside: true, ..approval.label.clone() });
            return Ok(approval);
        }
        Stage::Pending | Stage::Running => "is being carried out",
        Stage::Done => "was carried out already",
        Stage::Failed => "was tried already, and failed",
        Stage::Unknown => "was tried already, with an unknown outcome",
        Stage::Denied => "was denied",
    };
    Err(Failure::fix(format_args!("the approval {} {fate}", approval.id)))
}

fn conclude(cleared: &Cleared, approval: &Approval, text: String) -> Result<Confirmation> {
    // In a chat, the answer to the command puts it there.
    if cleared.context.occasion.is_none() {
        let (said, about) = (format!("Approval {}: {text}", approval.id), About::from(cleared.label()));
        enter(cleared, approval, Entry::new(cleared.app.clock.now(), kind::APPROVAL, &said, about))?;
    }
    Ok(cleared.confirm(approval.id, text, None))
}

/// Into the conversation that has asked.
fn enter(cleared: &Cleared, approval: &Approval, entry: Entry) -> Result<()> {
    let records = &cleared.app.records;
    let side = approval.session.map(|session| records.side_of_session(session)).transpose()?.flatten();
    records.add_entries(&[Entry { side, ..entry }])
}
