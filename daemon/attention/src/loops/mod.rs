//! What is still open. Loops are never stored: they follow from the items and the owner's
//! decisions, so one closes itself when the evidence arrives, from any client.

mod addressee;
mod calendar;
mod chat;
mod fading;
mod feedback;
mod focus;
mod forwards;
mod letter;
mod mail;
mod promise;
mod records;
mod request;
mod tickets;
mod work;

use std::collections::HashSet;
use std::sync::Arc;

pub use fading::Faded;
pub(crate) use fading::last_day_of_promise;
pub use feedback::Adjustment;
pub(crate) use focus::Focus;
use jiff::Timestamp;
use jiff::civil::Date;
pub(crate) use letter::Letter;
use matins_domain::text::one_line;
use matins_domain::{Id, Label, Mention, Person, Result, days, shifted};
use matins_store::Snooze;
pub(crate) use promise::weight_of_promise;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Scene;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(into = "&str")]
pub enum LoopKind {
    Reply,
    Waiting,
    Conflict,
    Invite,
    Task,
    Overlap,
    Promise,
    Review,
    Mention,
    Assigned,
    Build,
    Forward,
}

impl LoopKind {
    /// Of a reply that is owed or awaited.
    pub fn id_for(self, mail: Id) -> Id {
        Id::of_loop(&[self.into(), mail.to_string().as_str()])
    }
}

impl From<LoopKind> for &'static str {
    fn from(kind: LoopKind) -> Self {
        match kind {
            LoopKind::Reply => "reply",
            LoopKind::Waiting => "waiting",
            LoopKind::Conflict => "conflict",
            LoopKind::Invite => "invite",
            LoopKind::Task => "task",
            LoopKind::Overlap => "overlap",
            LoopKind::Promise => "promise",
            LoopKind::Review => "review",
            LoopKind::Mention => "mention",
            LoopKind::Assigned => "assigned",
            LoopKind::Build => "build",
            LoopKind::Forward => "forward",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Loop {
    pub id: Id,
    pub kind: LoopKind,
    pub title: String,
    /// The items that show it, the decisive one first.
    pub sources: Vec<Id>,
    /// The whole matter in one line, in the owner's language.
    pub line: String,
    /// The sentence that asks, or promises.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quote: Option<String>,
    /// The last day of a task or a promise, or the deadline that a request has missed.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub due: Option<Date>,
    /// Whom the owner owes or awaits something. The rule for that sender applies to the loop.
    #[serde(skip)]
    pub person: Option<Person>,
    /// It is part of `weight`.
    #[serde(skip)]
    pub adjustment: Option<Adjustment>,
    /// A further item whose change can open it.
    #[serde(skip)]
    pub witness: Option<Id>,
    /// What it asks is known to have no term, so its mail need not be looked at for one.
    #[serde(skip)]
    pub is_timeless: bool,
    /// When its newest source became known.
    #[serde(skip)]
    pub since: Timestamp,
    /// From about 20 (can wait) to about 120 (drop everything).
    #[serde(skip)]
    pub weight: i64,
    /// Worth an interruption, if it is news.
    #[serde(skip)]
    pub is_pressing: bool,
    #[serde(skip)]
    pub connections: Vec<Arc<str>>,
    /// Of whatever it quotes besides one item in those connections.
    #[serde(skip)]
    pub quoted: Label,
}

impl Loop {
    pub fn mention(&self) -> Mention {
        Mention::new(self.id, self.kind.into(), &self.line, self.label())
    }

    pub fn label(&self) -> Label {
        let mut label = Label::of(&self.connections);
        label.absorb(&self.quoted);
        if self.connections.is_empty() { label.or_personal() } else { label }
    }

    pub fn awaits_reply_to(&self, mail: Id) -> bool {
        self.kind == LoopKind::Reply && self.sources.contains(&mail)
    }
}

impl Scene<'_> {
    /// Most pressing first. `ticked` are closed too, though not yet recorded as such.
    pub fn loops(&self, ticked: &[Id]) -> Result<Vec<Loop>> {
        let snoozes = self.snoozes()?;
        let mut loops = self.open_among(self.loops_of_all_spheres(&snoozes)?, &snoozes, ticked)?;
        loops.retain(|open| self.lets_through(&open.label()));
        Ok(loops)
    }

    /// The same, for a caller that has the undecided loops already.
    pub fn open_among(&self, mut loops: Vec<Loop>, snoozes: &[Snooze], ticked: &[Id]) -> Result<Vec<Loop>> {
        let decided = self.records.closed_loops()?.into_iter();
        let snoozed = snoozes.iter().filter(|snooze| snooze.until > self.moment.now).map(|snooze| snooze.id);
        let closed: HashSet<Id> = decided.chain(snoozed).chain(ticked.iter().copied()).collect();
        loops.retain(|open| {
            !closed.contains(&open.id)
                && !self.is_retired(&open.connections)
                && !open.person.as_ref().is_some_and(|person| self.is_muted(person))
        });
        loops.sort_by_key(|open| (-open.weight, open.since, open.id));
        Ok(loops)
    }

    /// The snoozes that still keep a loop from ageing out.
    pub fn snoozes(&self) -> Result<Vec<Snooze>> {
        self.records.snoozes(shifted(self.moment.now, -days(mail::LIFETIME)))
    }

    /// Also those that the owner has closed, snoozed or muted.
    pub fn undecided_loops(&self, snoozes: &[Snooze]) -> Result<Vec<Loop>> {
        let mut loops = self.loops_of_all_spheres(snoozes)?;
        loops.retain(|open| self.covers(&open.label()));
        Ok(loops)
    }

    pub(crate) fn loops_of_all_spheres(&self, snoozes: &[Snooze]) -> Result<Vec<Loop>> {
        Ok(fading::sift(self, snoozes, self.loops_before_fading(snoozes, false)?)?.0)
    }

    /// Promises that have faded are many and costly, and are worked out only `with_old_promises`.
    fn loops_before_fading(&self, snoozes: &[Snooze], with_old_promises: bool) -> Result<Vec<Loop>> {
        let mut loops = mail::loops(self, snoozes)?;
        loops.extend(promise::loops(self, snoozes, &loops, with_old_promises)?);
        loops.extend(crate::one_to_ones::loops(self)?);
        if matches!(self.focus, Focus::Everything | Focus::AllButMail) {
            loops.extend(calendar::loops(self)?);
            loops.extend(work::tasks(self)?);
        }
        loops.extend(forwards::loops(self)?);
        loops.extend(work::overlaps(self)?);
        loops.extend(chat::loops(self, snoozes)?);
        loops.extend(tickets::loops(self, snoozes)?);
        loops.extend(records::loops(self)?);
        let disliked = self.disliked()?;
        loops.iter_mut().for_each(|open| feedback::apply(self, &disliked, open));
        Ok(loops)
    }
}

pub(crate) fn name(person: &Person) -> String {
    one_line(person.label(), 36)
}
