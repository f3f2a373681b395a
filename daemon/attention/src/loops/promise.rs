//! What the owner has promised in mail, and the deadlines that mail has set them.

use jiff::civil::Date;
use matins_domain::{Id, Label, Person, Result};
use matins_store::{Promised, Snooze};

use super::fading::last_day_of_promise;
use super::{Letter, Loop, LoopKind, name};
use crate::Scene;

pub(super) fn loops(
    scene: &Scene,
    snoozes: &[Snooze],
    of_mail: &[Loop],
    with_old: bool,
) -> Result<Vec<Loop>> {
    let mut loops = Vec::new();
    for promised in scene.records.promises()? {
        let id = promised.loop_id();
        let last_day = last_day_of_promise(promised.due, scene.moment.local(promised.since).date());
        let is_old = last_day < scene.moment.today() && snoozes.iter().all(|snooze| snooze.id != id);
        if (is_old && !with_old)
            || promised.since > scene.until()
            || of_mail.iter().any(|open| open.awaits_reply_to(promised.item))
        {
            continue;
        }
        let Some(item) = scene.index.item(promised.item)? else { continue };
        let is_wanted =
            |letter: &Letter| !letter.is_discarded() && scene.focus.takes_in(std::slice::from_ref(letter));
        let Some(letter) = Letter::of(scene, &item).filter(is_wanted) else { continue };
        if let Some(other) = letter.other_party(scene)
            && !is_settled(scene, &letter, other)?
        {
            loops.push(promise_loop(scene, id, promised, &letter, other));
        }
    }
    Ok(loops)
}

/// The owner has since written to them with more than thanks, a question or another promise; or
/// they have let the owner off.
fn is_settled(scene: &Scene, letter: &Letter, other: &Person) -> Result<bool> {
    let Some(thread) = letter.item.thread else { return Ok(false) };
    let thread = scene.index.thread(thread, scene.until())?;
    let later = thread.iter().filter(|item| item.known_at > letter.item.known_at);
    for next in later.filter_map(|item| Letter::of(scene, item)) {
        let said = next.reading(scene)?;
        let delivers = !next.mail.attachments.is_empty() || (!said.closes && said.ask.is_none());
        let settles = match next.is_own {
            true => next.goes_to(other) && delivers && !said.commits && !said.defers,
            false => next.from.address == other.address && said.withdraws,
        };
        if settles {
            return Ok(true);
        }
    }
    Ok(false)
}

pub(crate) fn weight_of_promise(scene: &Scene, due: Option<Date>) -> i64 {
    match due.map(|due| scene.moment.days_since(due)) {
        Some(overdue @ 0..) => (78 - 4 * overdue).max(40),
        Some(ahead) => (78 + 12 * ahead).max(30),
        None => 40,
    }
}

fn promise_loop(scene: &Scene, id: Id, promised: Promised, letter: &Letter, other: &Person) -> Loop {
    let (item, phrases) = (letter.item, scene.phrases);
    let phrase = if letter.is_own { "promise" } else { "deadline" };
    let what = phrases.say(phrase, &[("who", &name(other)), ("title", &phrases.subject(&item.title))]);
    let with_due =
        |due| phrases.say("with_due", &[("what", &what), ("when", &phrases.day(&scene.moment, due))]);
    let weight = weight_of_promise(scene, promised.due);
    Loop {
        id,
        kind: LoopKind::Promise,
        title: item.title.clone(),
        sources: vec![item.id],
        line: promised.due.map_or_else(|| what.clone(), with_due),
        quote: Some(promised.quote),
        due: promised.due,
        person: Some(other.clone()),
        adjustment: None,
        witness: None,
        is_timeless: false,
        since: item.known_at,
        // Anyone can set a deadline.
        weight: weight - if letter.is_own { 0 } else { 8 },
        is_pressing: false,
        connections: item.connections.clone(),
        quoted: Label::default(),
    }
}
