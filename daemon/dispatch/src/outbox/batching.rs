//! Makes one message of the notices, or of all that is overdue.

use jiff::SignedDuration;
use matins_attention::Scene;
use matins_domain::{Message, Result, kind};
use matins_store::{Outgoing, Passage};

const LATE: SignedDuration = SignedDuration::from_mins(5);
const MERGED_WHEN_LATE: [&str; 4] = [kind::BRIEF, kind::ALERT, kind::REMINDER, kind::DIGEST];

pub(super) fn is_late(scene: &Scene, outgoing: &Outgoing) -> bool {
    [kind::BRIEF, kind::ALERT, kind::REMINDER].contains(&&*outgoing.message.kind)
        && scene.moment.now.duration_since(outgoing.due) > LATE
}

/// What goes first, of messages that are meant for one channel and take one channel. One that was
/// tried before may have arrived, so it stays as it is.
pub(super) fn first_of(
    scene: &Scene,
    routed: Vec<(Passage, Outgoing)>,
) -> Result<Option<(Passage, Outgoing)>> {
    let any_late = routed.iter().any(|(_, outgoing)| outgoing.attempts == 0 && is_late(scene, outgoing));
    let (merged, others): (Vec<_>, Vec<_>) = routed.into_iter().partition(|(_, outgoing)| {
        let kind = outgoing.message.kind.as_str();
        outgoing.attempts == 0 && (kind == kind::NOTICE || (any_late && MERGED_WHEN_LATE.contains(&kind)))
    });
    let Some((passage, chief)) =
        merged.iter().max_by_key(|(_, it)| rank(it)).filter(|_| merged.len() > 1).cloned()
    else {
        return Ok(merged.into_iter().chain(others).next());
    };
    let mut parts: Vec<Outgoing> = merged.into_iter().map(|(_, part)| part).collect();
    let whole = merged_from(scene, &mut parts, &chief);
    scene.records.merge_messages(&parts, &whole, scene.moment.now).map(|()| Some((passage, whole)))
}

/// Takes out of a message that could not go the parts that have expired since, such as yesterday's brief, and
/// those that only a clock that was ahead had made due. It keeps its id, in case it did arrive. Says whether there were any.
pub(super) fn freshen(scene: &Scene, whole: &Outgoing) -> Result<bool> {
    if whole.attempts == 0 || rank(whole).is_none() {
        return Ok(false);
    }
    let (now, parts) = (scene.moment.now, scene.records.merged_into(&whole.message.id)?.into_iter());
    let (expired, mut live): (Vec<_>, Vec<_>) = parts.partition(|part| part.expires <= now);
    // After 90 days only the whole has their text.
    let have_text = live.iter().all(|part| !part.message.text.is_empty());
    // They are in the order of their times, and the first stays even if it has to wait.
    let early: Vec<_> = live.extract_if(live.len().min(1).., |part| part.due > now).collect();
    let is_possible = have_text && !(expired.is_empty() && early.is_empty());
    let Some(chief) = live.iter().max_by_key(|it| rank(it)).filter(|_| is_possible).cloned() else {
        return Ok(false);
    };
    let mut rest = merged_from(scene, &mut live, &chief);
    rest.message.id.clone_from(&whole.message.id);
    scene.records.shorten_merged(&rest, &expired, &early, now).map(|()| true)
}

fn rank(outgoing: &Outgoing) -> Option<usize> {
    [kind::ALERT, kind::REMINDER, kind::BRIEF].iter().position(|kind| *kind == outgoing.message.kind)
}

fn merged_from(scene: &Scene, parts: &mut [Outgoing], chief: &Outgoing) -> Outgoing {
    crate::numbering::keep_apart(parts);
    let ids: String = parts.iter().map(|part| part.message.id.as_str()).collect();
    // A reminder is the owner's bare words, which would pass for the end of what stands before it.
    let sign = |part: &Outgoing| if part.message.kind == kind::REMINDER { "⏰ " } else { "" };
    let texts: Vec<String> =
        parts.iter().map(|part| format!("{}{}", sign(part), part.message.text)).collect();
    Outgoing {
        message: Message {
            buttons: crate::buttons::of_merged(parts),
            ..Message::new(&chief.message.kind, &ids, texts.join("\n\n"))
        },
        about: Outgoing::about_all(parts),
        expires: parts.iter().map(|part| part.expires).max().unwrap_or(chief.expires),
        asked: parts.iter().any(|part| part.asked),
        due: parts.iter().filter(|part| is_late(scene, part)).map(|part| part.due).min().unwrap_or(chief.due),
        ..chief.clone()
    }
}
