//! What an action is handed once the gate has let it through, and what it leaves behind.

use std::cell::RefCell;

use matins_attention::Scene;
use matins_domain::{About, Failure, Id, Label, Mention, Moment, Remedy, Result, Spheres};
use matins_store::{Audited, Ending};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Caller, Context, Mandate, Narrowed};
use crate::change::{Confirmation, Inverse};

/// A change that was committed, in the daemon's words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    /// Its entry in the audit log.
    pub id: Id,
    pub text: String,
    pub can_be_undone: bool,
}

impl From<Audited> for Change {
    fn from(entry: Audited) -> Self {
        Self { id: entry.id, can_be_undone: entry.inverse.is_some(), text: entry.text }
    }
}

#[derive(Debug, Default)]
pub struct Trace {
    /// What the output and the confirmation show.
    pub about: About,
    pub change: Option<Change>,
    pub is_uncertain: bool,
    /// The output is of use to a session, although something has changed.
    pub(crate) hands_over_output: bool,
    /// Whether the caller may be shown text that is about this. Set with the audit entry.
    pub(super) may_see: bool,
    /// What is said in place of all this, if it is of a sphere that the caller's channel does not carry.
    pub(super) withheld: Option<String>,
    subject: Option<String>,
    inverse: Option<Inverse>,
}

impl Trace {
    fn withhold_what_is_outside(&mut self, scene: &Scene, origin: Label) {
        if scene.covers(&self.about.label) {
            return;
        }
        let mut notice = scene.held_back().to_owned();
        if let Some(change) = &mut self.change {
            let outcome = if self.is_uncertain { "outcome_unknown" } else { "done_unshown" };
            notice = format!("{} {notice}", scene.phrases.get(outcome));
            change.text.clone_from(&notice);
        }
        (self.about, self.withheld) = (origin.into(), Some(notice));
    }
}

pub struct Cleared<'a> {
    pub(crate) app: &'a Narrowed<'a>,
    pub(crate) context: Context<'a>,
    id: Id,
    trace: RefCell<Trace>,
}

impl<'a> Cleared<'a> {
    pub(crate) fn new(context: Context<'a>, app: &'a Narrowed<'a>) -> Self {
        Self { app, context, id: Id::from_bits(fastrand::u64(..)), trace: RefCell::default() }
    }

    pub(crate) fn mandate(&self) -> Option<&'a Mandate> {
        if let Caller::Session(mandate) = self.context.caller { Some(mandate) } else { None }
    }

    /// The label of the text in the arguments. What the owner has approved is their word.
    pub(crate) fn origin(&self) -> Label {
        match self.context.caller {
            Caller::Owner => self.typed_here(),
            Caller::Matins => Label::OUTSIDE,
            Caller::Session(mandate) => mandate.label_of_its_words(),
            Caller::Approved(approval) => Label { outside: false, ..approval.label.clone() },
        }
    }

    /// The same for a text that is to be kept. A session that has seen both spheres would make it one of
    /// both, which no channel may carry, so what the owner has just typed counts as theirs alone.
    pub(crate) fn origin_of(&self, scene: &Scene, text: &str) -> Label {
        let origin = self.origin();
        match scene.is_divided() && self.mandate().is_some_and(|mandate| mandate.was_just_said(text)) {
            true if self.app.spheres() == Spheres::Both => {
                Label { outside: origin.outside, ..Label::default() }
            }
            _ => origin,
        }
    }

    fn typed_here(&self) -> Label {
        self.app.spheres().only().map(|sphere| Spheres::from(sphere).into()).unwrap_or_default()
    }

    /// Refuses to go on with something that the caller's channel does not carry.
    pub(crate) fn require(&self, scene: &Scene, label: &Label) -> Result<()> {
        scene.covers(label).then_some(()).ok_or_else(|| Failure::fix(scene.held_back()))
    }

    /// The instant from which a time phrase counts.
    pub(crate) fn asked_at(&self, scene: &Scene) -> Moment {
        let now = match self.context.caller {
            Caller::Approved(approval) => approval.at,
            _ => self.context.occasion.map_or(scene.moment.now, |occasion| occasion.at),
        };
        Moment { now, zone: scene.moment.zone.clone() }
    }

    /// Whether the caller may see text with this label. If so, it is taken to have seen it.
    pub(crate) fn shows(&self, scene: &Scene, label: &Label) -> bool {
        let may_see = scene.lets_through(label)
            && self.mandate().is_none_or(|mandate| mandate.terms.may_see(scene, label));
        if may_see {
            self.quotes(label);
        }
        may_see
    }

    /// The same for something that the conversation can then refer to.
    pub(crate) fn admits(&self, scene: &Scene, mention: Mention) -> bool {
        let may_see = self.shows(scene, &mention.label);
        if may_see {
            self.names(mention);
        }
        may_see
    }

    /// The confirmation, or a failure, holds text with this label. The gate decides who gets it.
    pub(crate) fn quotes(&self, label: &Label) {
        self.trace.borrow_mut().about.label.absorb(label);
    }

    pub(crate) fn names(&self, mention: Mention) {
        self.trace.borrow_mut().about.mention(mention);
    }

    /// Of all that the action has shown or quoted so far.
    pub(crate) fn label(&self) -> Label {
        self.trace.borrow().about.label.clone()
    }

    pub(crate) fn id(&self) -> Id {
        self.id
    }

    /// Records a change that has been committed. `subject` is the id, key or name of what changed.
    pub(crate) fn confirm(
        &self,
        subject: impl ToString,
        text: String,
        inverse: Option<Inverse>,
    ) -> Confirmation {
        let (name, can_be_undone) = (subject.to_string(), inverse.is_some());
        let mut trace = self.trace.borrow_mut();
        trace.change = Some(Change { id: self.id, text: text.clone(), can_be_undone });
        (trace.subject, trace.inverse) = (Some(name.clone()), inverse);
        Confirmation { name, text, undo: can_be_undone.then_some(self.id) }
    }

    pub(crate) fn hand_over_output(&self) {
        self.trace.borrow_mut().hands_over_output = true;
    }

    pub(crate) fn doubt_outcome(&self) {
        self.trace.borrow_mut().is_uncertain = true;
    }

    /// Writes the audit entry, if there are `arguments` to write, and tells the session what it saw.
    pub(crate) fn finish(
        self,
        action: &str,
        arguments: Option<Value>,
        outcome: Result<Ending, &Failure>,
    ) -> Result<Trace> {
        let (mandate, origin) = (self.mandate(), self.origin());
        let mut trace = self.trace.into_inner();
        trace.about.label.absorb(&origin);
        let label = trace.about.label.clone();
        let confirmed = trace.change.as_ref().map(|change| change.text.clone()).unwrap_or_default();
        // What an approval brings about is confirmed by the approving, which passes here too.
        if self.app.spheres() != Spheres::Both && !matches!(self.context.caller, Caller::Approved(_)) {
            trace.withhold_what_is_outside(&self.app.scene()?, origin);
        }
        let refusal = trace.withheld.as_ref().filter(|_| outcome.is_err()).map(Failure::fix);
        let Some(arguments) = arguments else { return refusal.map_or(Ok(trace), Err) };
        let (caller, session) = match self.context.caller {
            Caller::Owner => ("owner".to_owned(), None),
            Caller::Matins => ("matins".to_owned(), None),
            Caller::Session(mandate) => mandate.caller(),
            Caller::Approved(approval) => (format!("approval {}", approval.id), approval.session),
        };
        let (result, text) = match outcome {
            Ok(_) if trace.is_uncertain => (Ending::Unknown, confirmed),
            Ok(ending) => (ending, confirmed),
            Err(failure) if failure.remedy == Remedy::Rephrase => (Ending::Refused, failure.cause.clone()),
            Err(failure) => (Ending::Failed, failure.cause.clone()),
        };
        trace.may_see = match mandate {
            Some(mandate) => mandate.note(&self.app.scene()?, &trace, result),
            None => true,
        };
        self.app.records.audit(&Audited {
            id: self.id,
            at: self.app.clock.now(),
            occasion: self.context.occasion.map(|occasion| occasion.key.clone()),
            action: action.to_owned(),
            label,
            subject: trace.subject.take(),
            inverse: trace.inverse.take().map(|inverse| serde_json::json!(inverse)),
            is_undone: false,
            caller,
            session,
            arguments,
            result,
            text,
        })?;
        if trace.change.is_some() {
            self.app.stirred.notify_one();
        }
        if outcome.is_err() && !trace.may_see {
            return Err(Failure::fix("that did not work, for a reason that is private"));
        }
        refusal.map_or(Ok(trace), Err)
    }
}
