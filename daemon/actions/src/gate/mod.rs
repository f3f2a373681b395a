//! The one gate: who may do what, and the record of it.

mod approval;
mod cleared;
mod client;
mod coaching;
mod mandate;
mod masking;
mod narrowed;
pub(crate) mod wording;

use jiff::Timestamp;
use matins_attention::Audience;
use matins_domain::{Failure, Result};
use matins_store::{Approval, Ending};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use self::approval::Proposal;
pub(crate) use self::approval::{file as file_approval, give_up_on_interrupted};
pub use self::cleared::{Change, Cleared, Trace};
pub use self::client::{ClientAnswer, ClientCall, ClientScope};
pub use self::mandate::{Bounds, Mandate, Tally, Terms};
pub(crate) use self::narrowed::Narrowed;
use crate::App;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// Changes nothing.
    Read,
    /// Reaches the owner, or the next rung of the check, and nobody else.
    Report,
    /// A small, local change, such as setting a reminder.
    Note,
    /// Changes what Matins does from now on. It needs the owner's words alone, or an approval.
    Standing,
    /// Reaches someone else. It needs an approval or a grant.
    Outward,
    /// Stays within a task's worktree. A task has these tools and no others, and nobody else has them.
    InTask,
    /// Secrets, connections, permissions, budgets and permanent deletion. No model gets such a tool.
    OwnerOnly,
}

impl Effect {
    /// The others mean something only in a session.
    pub fn is_open_to_the_owner(self) -> bool {
        !matches!(self, Self::Report | Self::InTask)
    }
}

pub trait Action: Serialize + DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &'static str;
    /// The strictest effect that a session's call of it can have and still run.
    const EFFECT: Effect;
    type Output: Serialize + JsonSchema + Send + 'static;

    /// Only the gate can make a `Cleared`, so nothing runs around it.
    fn run(self, cleared: &Cleared) -> Result<Self::Output>;

    /// The effect of this very call.
    fn effect(&self, _: &Mandate) -> Effect {
        Self::EFFECT
    }

    /// The same, where it takes more than the session to tell.
    fn looked_up_effect(&self, mandate: &Mandate, _: &Cleared) -> Result<Effect> {
        Ok(self.effect(mandate))
    }

    /// Whether it would put local-only text where that mark no longer holds, which needs the owner.
    fn exposes_local_text(&self, _: &Cleared) -> Result<bool> {
        Ok(false)
    }

    /// For a call that needs the owner: checks it, fills in whatever would otherwise be decided
    /// later, and puts it in words. It changes nothing.
    fn propose(&mut self, _: &Cleared) -> Result<Proposal> {
        Ok(Proposal::plain(Self::NAME, &self.audited()))
    }

    /// The arguments as the audit log keeps them.
    fn audited(&self) -> Value {
        serde_json::to_value(self).unwrap_or_default()
    }
}

/// The message of the owner's that is being answered.
#[derive(Debug, Clone)]
pub struct Occasion {
    pub key: String,
    /// When they wrote it, which is what "in 20 minutes" counts from.
    pub at: Timestamp,
    /// Whoever reads the channel that it came from.
    pub audience: Audience,
    /// Nothing may be changed for it, by a model or by a command.
    pub is_read_only: bool,
    /// A hook has written it, so it must not set off another.
    pub is_from_hook: bool,
}

impl Occasion {
    /// With an audience that may see everything.
    pub fn new(key: String, at: Timestamp) -> Self {
        Self { key, at, audience: Audience::default(), is_read_only: false, is_from_hook: false }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Caller<'a> {
    Owner,
    /// The daemon's own housekeeping, which no model words.
    Matins,
    Session(&'a Mandate),
    /// A session's payload, on the owner's word.
    Approved(&'a Approval),
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub(crate) app: &'a App,
    pub(crate) caller: Caller<'a>,
    pub(crate) occasion: Option<&'a Occasion>,
}

impl<'a> Context<'a> {
    #[must_use]
    pub fn answering(self, occasion: &'a Occasion) -> Self {
        Self { occasion: Some(occasion), ..self }
    }

    pub fn perform<A: Action>(self, action: A) -> Result<A::Output> {
        self.trace(action).map(|(output, _)| output)
    }

    /// Also says what the output is about, and what changed.
    pub fn trace<A: Action>(self, action: A) -> Result<(A::Output, Trace)> {
        // Reading commands hold no lock to write with, and the owner's reads need no record.
        let is_audited = A::EFFECT != Effect::Read || !matches!(self.caller, Caller::Owner);
        let arguments = is_audited.then(|| action.audited());
        self.carry_out(A::NAME, A::EFFECT, arguments, |cleared| action.run(cleared))
    }

    /// The same for work that has no JSON form. It is audited if there are `arguments`.
    pub(crate) fn carry_out<T>(
        self,
        name: &str,
        effect: Effect,
        arguments: Option<Value>,
        work: impl FnOnce(&Cleared) -> Result<T>,
    ) -> Result<(T, Trace)> {
        self.permit(name, effect)?;
        let app = self.narrowed(effect);
        let cleared = Cleared::new(self, &app);
        let outcome = work(&cleared);
        let trace = cleared.finish(name, arguments, outcome.as_ref().map(|_| Ending::Done))?;
        let output = outcome?;
        // A session is handed a change's confirmation, and its output only if it may see that.
        let is_confirmed = trace.change.is_some() && matches!(self.caller, Caller::Session(_));
        match trace.withheld.clone() {
            Some(notice) if !is_confirmed => Err(Failure::fix(notice)),
            _ => Ok((output, trace)),
        }
    }

    /// A session's call. `None` if it has to wait for the owner.
    pub(crate) fn screen<A: Action>(self, mut action: A) -> Result<Option<(A::Output, Trace)>> {
        let Caller::Session(mandate) = self.caller else { return self.trace(action).map(Some) };
        let app = self.narrowed(A::EFFECT);
        let cleared = Cleared::new(self, &app);
        let held = action.looked_up_effect(mandate, &cleared).and_then(|effect| {
            let needs_owner = mandate.needs_owner(A::NAME, effect, &serde_json::json!(action))?;
            if mandate.terms.client.is_some() && effect != Effect::Read {
                client::keep_to_caps(&app, needs_owner)?;
            }
            if !needs_owner && !action.exposes_local_text(&cleared)? {
                return Ok(false);
            }
            let proposal = action.propose(&cleared)?;
            cleared.require(&app.scene()?, &cleared.label())?;
            mandate.hold(&cleared, effect, proposal, A::NAME, serde_json::json!(action))
        });
        if held == Ok(false) {
            return self.trace(action).map(Some);
        }
        cleared.finish(A::NAME, Some(action.audited()), held.as_ref().map(|_| Ending::Held))?;
        held.map(|_| None)
    }

    pub(crate) fn permit(&self, name: &str, effect: Effect) -> Result<()> {
        let is_allowed = match self.caller {
            Caller::Owner => effect.is_open_to_the_owner(),
            Caller::Approved(_) => effect != Effect::Report,
            Caller::Matins => effect == Effect::Note,
            Caller::Session(Mandate { terms, .. }) => {
                effect != Effect::OwnerOnly
                    && terms.tools.contains(&name)
                    && (effect == Effect::InTask) == terms.task.is_some()
            }
        };
        if is_allowed && effect != Effect::Read && self.occasion.is_some_and(|it| it.is_read_only) {
            return Err(Failure::rephrase(format_args!(
                "{name} changes something, and this message is read-only"
            )));
        }
        is_allowed.then_some(()).ok_or_else(|| unknown(name))
    }
}

pub(crate) fn unknown(name: &str) -> Failure {
    Failure::rephrase(format_args!("there is no tool \"{name}\" here"))
}
