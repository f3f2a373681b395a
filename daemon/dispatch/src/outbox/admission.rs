//! Which waiting messages may go, minding quiet hours, pauses, the daily cap and what is out of date.

use matins_actions::routing::announcement;
use matins_attention::Scene;
use matins_domain::{Message, Result, Spheres, kind};
use matins_store::{Fate, Outgoing};

use super::lanes::Taken;
use crate::schedule::Schedule;

/// Without those that are on their way. With `at_once`, one that a crash cut short does not wait.
pub(super) fn admit(scene: &Scene, taken: &Taken, at_once: bool) -> Result<Vec<Outgoing>> {
    let now = scene.moment.now;
    let (mut waiting, mut has_changed) = (scene.records.outbox(Fate::Waiting)?, false);
    for outgoing in waiting.iter().filter(|outgoing| !taken.has_message(&outgoing.message.id)) {
        has_changed |= super::batching::freshen(scene, outgoing)?;
    }
    if has_changed {
        waiting = scene.records.outbox(Fate::Waiting)?;
    }
    let is_counted = |outgoing: &Outgoing| outgoing.message.kind == kind::NOTICE && !outgoing.asked;
    let under_way = waiting.extract_if(.., |outgoing| taken.has_message(&outgoing.message.id));
    let mut notices_ahead = under_way.filter(is_counted).count() as u32;
    let brief_for = |outgoing: &Outgoing| {
        (outgoing.message.kind == kind::BRIEF).then(|| outgoing.about.audience.unwrap_or_default())
    };
    // One that was written under a clock that was ahead must not stand in for all until its day.
    let briefs: Vec<_> = waiting.iter().map(|it| brief_for(it).filter(|_| it.due <= now)).collect();
    let is_paused = scene.records.paused_until(now)?.is_some();
    let mut admitted = Vec::new();
    for (place, outgoing) in waiting.into_iter().enumerate() {
        let Message { id, kind, .. } = &outgoing.message;
        let is_off = scene.off_until().is_some()
            && !outgoing.asked
            && scene.needed_for_message(&outgoing) == Spheres::Work;
        let is_hushed = (!outgoing.asked && !outgoing.has_reminder() && (is_paused || is_off))
            || (!outgoing.passes_quiet_hours() && Schedule(scene).is_quiet());
        let is_ready = outgoing.due <= now && (at_once || outgoing.next_try <= now);
        let has_successor = |own| briefs.iter().skip(place + 1).flatten().any(|later| later.covers(own));
        let is_superseded = brief_for(&outgoing).is_some_and(has_successor) && !outgoing.has_reminder();
        if outgoing.expires <= now || is_superseded || (kind == kind::PROBLEM && has_cleared(scene, id)?) {
            scene.records.settle_message(id, Fate::Expired, now)?;
        } else if is_off && [kind::NOTICE, kind::VIP].contains(&kind.as_str()) {
            // It would expire before the owner is back.
            scene.records.settle_message(id, Fate::Overflow, now)?;
        } else if is_hushed || !is_ready {
            continue;
        } else if is_counted(&outgoing) && scene.interruptions_left()? == 0 {
            scene.records.settle_message(id, Fate::Overflow, now)?;
        } else if kind == kind::QUESTION && scene.interruptions_left()? == 0 {
            scene.records.settle_message(id, Fate::Expired, now)?;
        } else if is_counted(&outgoing) && scene.is_divided() && scene.interruptions_left()? <= notices_ahead
        {
            // Notices for two channels are not merged, and only one of them can be the day's last.
            continue;
        } else {
            notices_ahead += u32::from(is_counted(&outgoing));
            admitted.push(outgoing);
        }
    }
    // One message that the channel keeps refusing must not hold up the others.
    admitted.sort_by_key(|outgoing| outgoing.attempts);
    Ok(admitted)
}

/// A problem that cleared during the quiet hours, or while the channel itself was down, is no news.
fn has_cleared(scene: &Scene, message: &str) -> Result<bool> {
    Ok(scene.problems()?.iter().all(|problem| announcement(problem.id, String::new()).id != message))
}
