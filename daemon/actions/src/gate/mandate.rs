//! What one model session may do, what it has seen, and what it has brought about.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use matins_attention::Scene;
use matins_domain::text::{MASKED, is_invisible};
use matins_domain::{About, Failure, Id, Label, Result, Spheres};
use matins_memory::Masks;
use matins_skills::Catalogue;
use matins_store::{Actor, Approval, Ending, Payload};
use serde_json::{Value, json};

use super::{Caller, Change, Cleared, Context, Effect, Occasion, Proposal, Trace};
use crate::App;
use crate::report::Report;

const MOST_CHANGES: usize = 10;
const MOST_APPROVALS: usize = 3;
pub(super) const LONGEST_ARGUMENTS: usize = 20_000;

/// Refuses a change, given its tool and arguments, that is not what a process is there for.
pub type Bounds = Arc<dyn Fn(&str, &Value) -> Result<()> + Send + Sync>;

#[derive(Clone, Default)]
pub struct Terms {
    pub tools: Vec<&'static str>,
    /// Its model is not on this machine.
    pub is_remote: bool,
    /// What is carried where its words go.
    pub spheres: Spheres,
    /// It is never shown outside text, and is there for standing changes alone.
    pub is_sealed: bool,
    /// It acts on words of the owner's, so until it sees outside text it may make standing changes.
    pub speaks_for_owner: bool,
    /// What the owner typed. An address in it may be fetched.
    pub typed: String,
    /// The owner's message that it acts on.
    pub said: String,
    /// Those that it can load, as they were when it began.
    pub skills: Arc<Catalogue>,
    pub occasion: Option<Occasion>,
    pub masks: Masks,
    pub bounds: Option<Bounds>,
    /// The name of the MCP client that holds it, in which case there is no session.
    pub client: Option<String>,
    /// The task that it works on, and as what.
    pub task: Option<(Id, Actor)>,
}

impl Terms {
    pub fn may_see(&self, scene: &Scene, label: &Label) -> bool {
        !(self.is_sealed && label.outside)
            && (!self.is_remote || scene.may_leave(label))
            && self.spheres.covers(scene.spheres_of(label))
    }
}

#[derive(Default)]
pub struct Tally {
    /// All that the session has seen.
    pub seen: About,
    /// What the changes and the held calls are about, whether or not the session may see it.
    pub touched: About,
    pub changes: Vec<Change>,
    /// Standing changes that it had no authority for, each with its wording.
    pub held: Vec<(Payload, String)>,
    pub approvals: Vec<Approval>,
    /// How many of its calls were refused, or failed.
    pub failures: usize,
    /// Those among them that named no tool of its own, or had the wrong arguments.
    pub garbled: usize,
    /// The items that it was asked about, and the only ones that it can report on.
    pub subjects: Vec<Id>,
    pub reports: Vec<Report>,
    pub promises: Vec<matins_store::Promised>,
    /// The skills that it has asked for.
    pub skills: Vec<String>,
    /// What a routine wants the owner to read, not yet vetted.
    pub told: Option<String>,
    /// What a task wants a helper to answer.
    pub question: Option<String>,
    /// Each MCP server that has answered a call, and its answer.
    pub(crate) answers: Vec<(String, String)>,
    /// Small models repeat their calls.
    attempted: Vec<Payload>,
}

impl Tally {
    pub fn having_seen(seen: About) -> Self {
        Self { seen, ..Self::default() }
    }

    /// The session has brought nothing about.
    pub fn is_blank(&self) -> bool {
        self.changes.len() + self.held.len() + self.approvals.len() + self.reports.len() == 0
            && self.told.is_none()
    }
}

pub struct Mandate {
    pub session: i64,
    pub terms: Terms,
    tally: Mutex<Tally>,
}

impl Mandate {
    pub fn new(session: i64, terms: Terms, mut tally: Tally) -> Self {
        if let Some(sphere) = terms.spheres.only() {
            tally.seen.label.spheres |= sphere.into();
        }
        Self { session, terms, tally: Mutex::new(tally) }
    }

    pub fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Who it is in the audit log, and its session there.
    pub(super) fn caller(&self) -> (String, Option<i64>) {
        match &self.terms.client {
            Some(client) => ([super::client::CALLER, client].concat(), None),
            None => (format!("session {}", self.session), Some(self.session)),
        }
    }

    pub fn label(&self) -> Label {
        self.tally().seen.label.clone()
    }

    /// Where both spheres are carried, what the owner typed may be personal, whatever else it has seen.
    pub(crate) fn label_of_its_words(&self) -> Label {
        let mut label = self.label();
        let has_a_sphere = label.spheres != Spheres::Neither || label.connections().next().is_some();
        if self.terms.spheres == Spheres::Both && has_a_sphere {
            label.spheres |= Spheres::Personal;
        }
        label
    }

    /// Whether each word of a text is in the message that it acts on.
    pub(crate) fn was_just_said(&self, text: &str) -> bool {
        super::wording::has_words_of(&self.terms.said, text)
    }

    /// Whether a text can hold nothing but what the owner said: they typed each word of it, or the
    /// session has seen nothing else.
    pub(crate) fn is_owners_wording(&self, text: &str) -> bool {
        (self.terms.speaks_for_owner && self.label().is_owners())
            || super::wording::is_made_of(&self.terms.typed, text)
    }

    /// The only way in for a model. A refusal is a result like any other.
    pub fn call(&self, app: &App, tool: &str, arguments: &Value) -> Value {
        let context = Context { app, caller: Caller::Session(self), occasion: self.terms.occasion.as_ref() };
        match context.pass_named(tool, &self.terms.without_blanks(tool, arguments)) {
            Ok(Some((output, Trace { hands_over_output: true, may_see: true, .. }))) => output,
            Ok(Some((_, Trace { change: Some(change), may_see, .. }))) => {
                json!({ "done": if may_see { change.text.into() } else { Value::Bool(true) } })
            }
            Ok(Some((output, _))) => output,
            Ok(None) => json!({ "waiting": "Not done: the owner is being asked to approve it." }),
            Err(Failure { cause, fix, .. }) => json!({ "error": cause, "fix": fix }),
        }
    }

    pub(super) fn needs_owner(&self, tool: &str, effect: Effect, arguments: &Value) -> Result<bool> {
        if matches!(effect, Effect::Read | Effect::Report | Effect::InTask) {
            return Ok(false);
        }
        if effect == Effect::OwnerOnly {
            return Err(Failure::rephrase("only the owner can do that, with the matins command"));
        }
        if self.terms.is_sealed && effect != Effect::Standing {
            return Err(Failure::rephrase("only lasting changes are made here; the rest is taken care of"));
        }
        self.terms.bounds.iter().try_for_each(|bounds| bounds(tool, arguments))?;
        refuse_what_cannot_be_shown(arguments)?;
        let mut tally = self.tally();
        if tally.changes.len() + tally.held.len() >= MOST_CHANGES {
            return Err(Failure::rephrase(format_args!("one turn can make at most {MOST_CHANGES} changes")));
        }
        let payload = Payload { tool: tool.to_owned(), arguments: arguments.clone() };
        if tally.attempted.contains(&payload) {
            return Err(Failure::rephrase("you have made this very call already; do not repeat it"));
        }
        tally.attempted.push(payload);
        let has_authority = self.terms.speaks_for_owner && !tally.seen.label.outside;
        Ok(effect == Effect::Outward || (effect == Effect::Standing && !has_authority))
    }

    /// Says whether the call has to wait, which it need not if a grant covers it.
    pub(super) fn hold(
        &self,
        cleared: &Cleared,
        effect: Effect,
        proposal: Proposal,
        tool: &str,
        arguments: Value,
    ) -> Result<bool> {
        let payload = Payload { tool: tool.to_owned(), arguments };
        if effect == Effect::Standing {
            self.tally().held.push((payload, proposal.shown));
            return Ok(true);
        }
        // No grant was made with local-only text in mind.
        let scene = cleared.app.scene()?;
        if scene.may_leave(&self.label()) && proposal.is_granted(&scene, tool)? {
            return Ok(false);
        }
        // The wording may quote what the session never saw, and the approval has to carry that label.
        self.tally().touched.label.absorb(&cleared.label());
        self.ask_owner(cleared.app, vec![payload], proposal.shown).map(|()| true)
    }

    /// Makes one approval of the standing changes that are held.
    pub fn ask_about_held(&self, app: &App) -> Result<()> {
        let (calls, shown): (Vec<_>, Vec<_>) = std::mem::take(&mut self.tally().held).into_iter().unzip();
        if calls.is_empty() { Ok(()) } else { self.file_approval(app, calls, shown.join("\n")) }
    }

    pub(crate) fn ask_owner(&self, app: &App, calls: Vec<Payload>, shown: String) -> Result<()> {
        if self.tally().approvals.len() >= MOST_APPROVALS {
            return Err(Failure::rephrase(format_args!(
                "one turn can ask for at most {MOST_APPROVALS} approvals"
            )));
        }
        self.file_approval(app, calls, shown)
    }

    fn file_approval(&self, app: &App, calls: Vec<Payload>, shown: String) -> Result<()> {
        let (words, mut tally) = (self.label_of_its_words(), self.tally());
        let label = Label::from_iter([&words.or_personal(), &tally.touched.label]);
        let approval = super::approval::file(app, self.caller().1, calls, shown, label)?;
        tally.approvals.retain(|known| known.id != approval.id);
        tally.approvals.push(approval);
        Ok(())
    }

    /// Says whether the session may see what the call was about.
    pub(super) fn note(&self, scene: &Scene, trace: &Trace, ending: Ending) -> bool {
        let mut tally = self.tally();
        tally.failures += usize::from(matches!(ending, Ending::Refused | Ending::Failed));
        if trace.change.is_some() || ending == Ending::Held {
            tally.touched.absorb(&trace.about);
            tally.changes.extend(trace.change.clone());
        }
        let may_see = self.terms.may_see(scene, &trace.about.label);
        if ending != Ending::Held && may_see {
            tally.seen.absorb(&trace.about);
        }
        may_see
    }
}

/// The owner must be able to read all of a change, and a masked code must not be stored as if it were one.
fn refuse_what_cannot_be_shown(arguments: &Value) -> Result<()> {
    fn has_invisible(value: &Value) -> bool {
        match value {
            Value::String(text) => text.chars().any(is_invisible),
            Value::Array(entries) => entries.iter().any(has_invisible),
            Value::Object(fields) => fields.values().any(has_invisible),
            _ => false,
        }
    }
    let text = arguments.to_string();
    Err(Failure::rephrase(match () {
        () if text.len() > LONGEST_ARGUMENTS => format!("arguments have at most {LONGEST_ARGUMENTS} bytes"),
        () if text.contains(MASKED) => {
            "a code or password in it is hidden from models, so the owner has to do this by hand".to_owned()
        }
        () if has_invisible(arguments) => "it holds control or invisible characters".to_owned(),
        () => return Ok(()),
    }))
}
