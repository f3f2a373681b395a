//! Loops whose date has passed. A request that is wrongly hidden is worse than one that lingers, so
//! whatever is in doubt stays.

use jiff::ToSpan;
use jiff::civil::Date;
use matins_domain::{Id, Result};
use matins_prose::{Term, may_have_term, names_a_day, terms};
use matins_store::{Snooze, Stored};

use super::{Letter, Loop, LoopKind};
use crate::Scene;

/// For how many days after its deadline a request or a promise is still shown.
const DAYS_OVERDUE: i64 = 7;
/// The same for a task, to which the owner gave the date.
const DAYS_OVERDUE_OF_TASK: i64 = 14;
const DAYS_OF_UNDATED_PROMISE: i64 = 14;

pub struct Faded {
    pub was: Loop,
    /// The last day on which it was shown.
    pub last_day: Date,
    reason: String,
}

impl Faded {
    pub fn explanation(&self) -> String {
        format!("faded after {}, because {}", self.last_day.strftime("%a %-d %b"), self.reason)
    }
}

impl Scene<'_> {
    /// The loop with this id, or those that rest on this item, if they have faded and were not closed.
    pub fn faded(&self, id: Id) -> Result<Vec<Faded>> {
        let (snoozes, closed) = (self.snoozes()?, self.records.closed_loops()?);
        let mut loops = self.focused_on(id)?.loops_before_fading(&snoozes, true)?;
        loops.retain(|open| (open.id == id || open.sources.contains(&id)) && !closed.contains(&open.id));
        Ok(sift(self, &snoozes, loops)?.1)
    }
}

/// Parts those that stay from those that have faded, and marks a missed deadline as such.
pub(super) fn sift(scene: &Scene, snoozes: &[Snooze], loops: Vec<Loop>) -> Result<(Vec<Loop>, Vec<Faded>)> {
    let (mut staying, mut faded) = (Vec::new(), Vec::new());
    for mut open in loops {
        // The owner has asked to see it again on that day.
        let snooze = snoozes.iter().find(|snooze| snooze.id == open.id);
        let back_on = snooze.map(|snooze| scene.moment.local(snooze.until).date());
        let end = end_of(scene, &mut open)?.map(|(day, reason)| (last_day(open.kind, day, back_on), reason));
        match end.filter(|(last_day, _)| *last_day < scene.moment.today()) {
            Some((last_day, reason)) => faded.push(Faded { was: open, last_day, reason }),
            None => staying.push(open),
        }
    }
    Ok((staying, faded))
}

/// A snooze gives a loop another week from its end, unless that is for an occasion which it ends before.
fn last_day(kind: LoopKind, own: Date, back_on: Option<Date>) -> Date {
    let may_be_occasion = !matches!(kind, LoopKind::Task | LoopKind::Promise);
    match back_on {
        Some(day) if day > own || !may_be_occasion => own.max(after(day, DAYS_OVERDUE)),
        _ => own,
    }
}

pub(crate) fn last_day_of_promise(due: Option<Date>, made: Date) -> Date {
    due.map_or(after(made, DAYS_OF_UNDATED_PROMISE), |due| after(due, DAYS_OVERDUE))
}

fn after(day: Date, count: i64) -> Date {
    day.saturating_add(count.days())
}

/// Its last day, and why it is that.
fn end_of(scene: &Scene, open: &mut Loop) -> Result<Option<(Date, String)>> {
    let overdue = |days| format!("it was more than {days} days overdue");
    let opened = scene.moment.local(open.since).date();
    // What someone undertook in a meeting is their promise.
    let is_agreed =
        open.kind == LoopKind::Waiting && !open.is_timeless && scene.records.matter(open.id)?.is_some();
    Ok(match (if is_agreed { LoopKind::Promise } else { open.kind }, open.due) {
        (LoopKind::Task, Some(due)) => {
            Some((after(due, DAYS_OVERDUE_OF_TASK), overdue(DAYS_OVERDUE_OF_TASK)))
        }
        (LoopKind::Promise, due) => {
            let undated = || format!("it had no date, and was more than {DAYS_OF_UNDATED_PROMISE} days old");
            Some((last_day_of_promise(due, opened), due.map_or_else(undated, |_| overdue(DAYS_OVERDUE))))
        }
        (LoopKind::Reply | LoopKind::Waiting | LoopKind::Mention, None) if opened < scene.moment.today() => {
            let terms = terms_of(scene, open)?.unwrap_or_default();
            let missed = terms.iter().filter_map(|term| term.deadline()).max();
            if let Some(due) = missed.filter(|due| *due < scene.moment.today()) {
                let when = scene.phrases.day(&scene.moment, due);
                open.line = scene.phrases.say("with_overdue", &[("what", &open.line), ("when", &when)]);
                open.due = Some(due);
            }
            let end = |term| match term {
                Term::Occasion(day) => (day, "what it asked about was over by then".to_owned()),
                Term::Deadline(day) => (after(day, DAYS_OVERDUE), overdue(DAYS_OVERDUE)),
            };
            terms.into_iter().map(end).max()
        }
        _ => None,
    })
}

/// Those of all that the loop asks for, or `None` if any of it has no date.
fn terms_of(scene: &Scene, open: &Loop) -> Result<Option<Vec<Term>>> {
    // A short chat message is its loop's title.
    let (ask, day) = (open.quote.as_ref().unwrap_or(&open.title), |time| scene.moment.local(time).date());
    if open.is_timeless || !may_have_term(ask) {
        return Ok(None);
    }
    if open.kind == LoopKind::Mention {
        let whole = open.quote.as_ref().filter(|quote| !quote.ends_with('…'));
        return Ok(whole.and_then(|comment| terms("", comment, None, day(open.since))));
    }
    let mut all = Vec::new();
    for item in requests_in(scene, open)?.unwrap_or_default() {
        let subject = item.details.mail().map_or("", |_| &item.title);
        let (reading, written) = (scene.index.reading(&item)?, day(item.written_at()));
        let found = match reading.dating {
            Some(dating) => dating.terms_if_written_on(written),
            None => terms(subject, &own_text(scene, &item)?, reading.ask.as_deref(), written),
        };
        // A flag is the owner's way of keeping a mail.
        let Some(found) = found.filter(|_| !item.marks.flags().flagged) else { return Ok(None) };
        all.extend(found);
    }
    Ok(Some(all))
}

/// The mails or messages that ask, or `None` if a later one names a day: the plan may have changed.
fn requests_in(scene: &Scene, open: &Loop) -> Result<Option<Vec<Stored>>> {
    let found = open.sources.iter().filter_map(|id| scene.index.item(*id).transpose());
    let mut requests = found.collect::<Result<Vec<_>>>()?;
    let Some(latest) = requests.first().cloned() else { return Ok(None) };
    let mut conversation = match latest.thread {
        Some(thread) => scene.index.thread(thread, scene.until())?,
        None => scene.index.conversation_around(&latest, scene.until())?,
    };
    conversation.retain(|item| item.details.mail().is_none() || Letter::of(scene, item).is_some());
    let mut parts = conversation.split(|item| item.id == latest.id);
    let (earlier, later) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    for item in later {
        if mentions_a_day(scene, item)? {
            return Ok(None);
        }
    }
    // A loop also stands for what the same person has asked just before or after.
    let is_theirs = |item: &&Stored| item.from == latest.from;
    for item in earlier.iter().rev().take_while(is_theirs).chain(later.iter().take_while(is_theirs)) {
        if !open.sources.contains(&item.id) && scene.index.reading(item)?.ask.is_some() {
            requests.push(item.clone());
        }
    }
    Ok(Some(requests))
}

fn mentions_a_day(scene: &Scene, item: &Stored) -> Result<bool> {
    let kept =
        item.has_reading().then(|| scene.index.reading(item)).transpose()?.and_then(|reading| reading.dating);
    kept.map_or_else(|| Ok(names_a_day(&own_text(scene, item)?)), |dating| Ok(dating.names_a_day))
}

fn own_text(scene: &Scene, item: &Stored) -> Result<String> {
    Ok(matins_prose::own_text(&scene.index.text(item)?))
}
