//! Clashes and unanswered invitations.

use std::collections::HashSet;

use matins_domain::{Id, Label, Result};
use matins_prose::shorten;

use super::{Loop, LoopKind, name};
use crate::{Meeting, Scene};

const CLASH_DAYS: i16 = 14;
const INVITATION_DAYS: i16 = 30;
/// Twenty meetings at once are one mess, not 190 clashes.
const CLASHES_PER_MEETING: usize = 3;

pub(super) fn loops(scene: &Scene) -> Result<Vec<Loop>> {
    let meetings = scene.whole_agenda(scene.moment.now, scene.moment.day(INVITATION_DAYS + 1))?;
    let clash_limit = scene.moment.day(CLASH_DAYS + 1);
    let appointments: Vec<&Meeting> =
        meetings.iter().filter(|meeting| meeting.is_appointment() && meeting.start < clash_limit).collect();
    let mut loops = Vec::new();
    // Only the next occurrence of a series, or of two that clash, is a loop.
    let mut seen = HashSet::new();
    for (place, first) in appointments.iter().enumerate() {
        let overlapping = appointments[place + 1..].iter().take_while(|second| second.start < first.end);
        for second in overlapping.filter(|second| first.clashes_with(second)).take(CLASHES_PER_MEETING) {
            if seen.insert((first.id, Some(second.id))) {
                loops.push(clash(scene, first, second));
            }
        }
    }
    let invitations = meetings.iter().filter(|meeting| meeting.is_mine && meeting.is_unanswered);
    loops.extend(
        invitations
            .filter(|meeting| seen.insert((meeting.id, None)))
            .map(|meeting| invitation(scene, meeting)),
    );
    Ok(loops)
}

fn days_away(scene: &Scene, meeting: &Meeting) -> i64 {
    -scene.moment.days_since(scene.moment.local(meeting.start).date()).min(0)
}

fn clash(scene: &Scene, first: &Meeting, second: &Meeting) -> Loop {
    // Closing a clash of two series closes it for good; any other, for that day.
    let is_standing = first.occurrence.recurring && second.occurrence.recurring;
    let occasion = if is_standing { String::new() } else { second.start.to_string() };
    let titles = [first, second].map(|meeting| scene.title_of(meeting));
    // With neither in this sphere, it is the other's loop.
    let is_elsewhere = !scene.holds(&first.connections) && !scene.holds(&second.connections);
    let shown =
        || [second, first].into_iter().filter(|meeting| is_elsewhere || scene.holds(&meeting.connections));
    let short = titles.each_ref().map(|title| shorten(title, 36)).join(" / ");
    let days = days_away(scene, second);
    Loop {
        id: Id::of_loop(&[
            "conflict",
            &first.id.min(second.id).to_string(),
            &first.id.max(second.id).to_string(),
            &occasion,
        ]),
        kind: LoopKind::Conflict,
        title: titles.join(" / "),
        sources: shown().map(|meeting| meeting.id).collect(),
        line: scene.phrases.say("conflict", &[("when", &scene.when(second)), ("title", &short)]),
        due: None,
        person: None,
        adjustment: None,
        witness: None,
        is_timeless: false,
        quote: None,
        since: first.known_at.max(second.known_at),
        weight: match days {
            0 => 95,
            1 => 70,
            _ => 46 - days,
        } - if is_standing { 15 } else { 0 },
        is_pressing: days <= 1,
        connections: shown().flat_map(|meeting| meeting.connections.clone()).collect(),
        quoted: shown().map(|meeting| Label::of(&meeting.connections)).collect::<Vec<_>>().iter().collect(),
    }
}

fn invitation(scene: &Scene, meeting: &Meeting) -> Loop {
    let who = meeting.host.as_ref().map(name).unwrap_or_default();
    let title = scene.phrases.title(&meeting.occurrence.title);
    let days = days_away(scene, meeting);
    // Many people attend a series for years without ever answering it.
    let is_near = days <= 1 && !meeting.occurrence.recurring;
    Loop {
        id: Id::of_loop(&["invite", &meeting.id.to_string()]),
        kind: LoopKind::Invite,
        title: meeting.occurrence.title.clone(),
        sources: vec![meeting.id],
        line: scene
            .phrases
            .say("invite", &[("who", &who), ("title", &title), ("when", &scene.when(meeting))]),
        due: None,
        person: meeting.host.clone(),
        adjustment: None,
        witness: None,
        is_timeless: false,
        quote: None,
        since: meeting.known_at,
        weight: if is_near { 76 - 8 * days } else { 44 - days / 2 },
        is_pressing: is_near && meeting.occurrence.busy,
        connections: meeting.connections.clone(),
        quoted: Label::default(),
    }
}
