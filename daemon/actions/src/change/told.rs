//! `done` and `snooze` with the id of a message, as its buttons give them. They touch only what that
//! message told of, so a second press, or one days later, does no harm.

use matins_attention::{Loop, Scene};
use matins_domain::{Failure, Id, Result};
use matins_memory::Memory;
use matins_store::Outgoing;

use super::Confirmation;
use crate::gate::Cleared;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Press {
    Done,
    Snooze,
}

/// Puts the id of the reminder or loop in place of a message's, or says that nothing is left to do.
pub(super) fn follow(
    cleared: &Cleared,
    scene: &Scene,
    press: Press,
    id: &mut String,
) -> Result<Option<Confirmation>> {
    let tracked = scene.records.track_message(id)?.filter(|_| cleared.mandate().is_none());
    let Some(told) = tracked.map(|tracked| tracked.outgoing) else { return Ok(None) };
    let [mention] = told.about.mentions.as_slice() else {
        return Err(Failure::rephrase("that message is not about one loop or reminder"));
    };
    let (target, phrase) = match scene.records.reminder(mention.id)? {
        Some(reminder) if press == Press::Snooze => (Some(reminder.id), "closed"),
        // Of a repeating one, only this occurrence is done.
        Some(reminder) => {
            let waiting = scene.records.reminder(reminder.id_when_snoozed())?;
            (waiting.filter(|waiting| !waiting.has_ended).map(|waiting| waiting.id), "closed")
        }
        None if super::BriefLine::find(cleared.app, scene, mention.id)?.is_some() => {
            (Some(mention.id), "closed")
        }
        None => (still_open(cleared, scene, &told, mention.id)?, "no_longer_open"),
    };
    if let Some(target) = target {
        *id = target.into();
        return Ok(None);
    }
    cleared.names(mention.clone());
    let text = scene.phrases.say(phrase, &[("what", &mention.line)]);
    Ok(Some(Confirmation { name: id.clone(), text, undo: None }))
}

/// Snoozed or not. A later request in the same thread is not what the owner was told of.
fn still_open(cleared: &Cleared, scene: &Scene, told: &Outgoing, named: Id) -> Result<Option<Id>> {
    let is_meant = |open: &Loop| {
        let has_no_later = open.sources.first() == Some(&named) || open.since < told.due;
        open.id == named || (open.awaits_reply_to(named) && has_no_later)
    };
    let ticked = cleared.app.read_today(Memory::ticked);
    let loops =
        scene.open_among(scene.focused_on(named)?.undecided_loops(&scene.snoozes()?)?, &[], &ticked)?;
    Ok(loops.into_iter().find(is_meant).map(|open| open.id))
}
