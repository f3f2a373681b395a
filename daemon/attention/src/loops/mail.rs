//! Replies that the owner owes, and replies that the owner awaits.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use matins_domain::{FolderRole, Label, Origin, Person, Result, days, shifted};
use matins_store::{Rapport, Snooze};

use super::addressee::{self, Addressee};
use super::feedback::Habits;
use super::letter::is_robot;
use super::{Letter, Loop, LoopKind, name};
use crate::Scene;

/// A mail that nobody has followed up for this many days no longer holds a loop open.
pub(super) const LIFETIME: i64 = 30;

pub(super) fn loops(scene: &Scene, snoozes: &[Snooze]) -> Result<Vec<Loop>> {
    // A snoozed loop must still be there when its snooze ends.
    let expired = shifted(scene.moment.now, -days(LIFETIME));
    let from =
        scene.earliest_horizon().max(snoozes.iter().map(|snooze| snooze.since).fold(expired, Timestamp::min));
    let items = scene.index.conversations_since(from, scene.until())?;
    let mut threads: HashMap<_, Vec<Letter>> = HashMap::new();
    for letter in items.iter().filter_map(|item| Letter::of(scene, item)) {
        threads.entry(letter.item.thread).or_default().push(letter);
    }
    let lists = list_addresses(scene, threads.values().flatten());
    let mut habits = Habits::new(scene.records.decided_since(expired)?);
    let mut loops = Vec::new();
    for thread in threads.values_mut() {
        put_parents_first(thread);
        let (mut owed, mut awaited) = (Vec::new(), None);
        for (place, letter) in thread.iter().enumerate() {
            let later = &thread[place + 1..];
            if !letter.is_own && letter.item.known_at >= expired {
                habits.note(letter, later);
            }
            if letter.item.known_at < scene.horizon(letter.item) || letter.is_discarded() {
                continue;
            }
            if !letter.is_own {
                owed.extend(unanswered_request(scene, &lists, letter, later)?);
            } else if !letter.goes_to_any(&lists) && awaits_answer(scene, letter, later)? {
                awaited = Some(letter);
            }
        }
        // A muted sender's request must not take the others' in its thread with it.
        let (muted, heard): (Vec<_>, Vec<_>) =
            owed.into_iter().partition(|request| scene.is_muted(request.letter.from));
        loops.extend([reply_loop(scene, &muted)?, reply_loop(scene, &heard)?].into_iter().flatten());
        loops.extend(awaited.map(|letter| waiting_loop(scene, letter)).transpose()?);
    }
    loops.retain(|open| open.since >= expired || snoozes.iter().any(|snooze| snooze.id == open.id));
    for open in loops.iter_mut().filter(|open| open.kind == LoopKind::Reply) {
        open.adjustment = open.person.as_ref().and_then(|sender| habits.towards(sender));
    }
    Ok(loops)
}

/// "Reply to all" on a list also sends the owner a copy that has no list headers. The list is known
/// by the posts that had no other recipient.
fn list_addresses<'a, 'l: 'a>(
    scene: &Scene,
    letters: impl Iterator<Item = &'a Letter<'l>>,
) -> HashSet<&'l str> {
    let posts =
        letters.filter(|letter| letter.mail.origin == Origin::List && letter.recipients().count() == 1);
    let lists = posts.flat_map(Letter::recipients).filter(|list| !scene.owner.is(list));
    lists.map(|list| list.address.as_str()).collect()
}

/// Two servers' clocks, or one second's resolution, can date a reply before what it answers.
fn put_parents_first(thread: &mut [Letter]) {
    for place in 1..thread.len() {
        if thread[place]
            .mail
            .message_id
            .as_ref()
            .is_some_and(|id| thread[place - 1].mail.ancestors.contains(id))
        {
            thread.swap(place - 1, place);
        }
    }
}

struct Request<'a> {
    letter: &'a Letter<'a>,
    addressee: Addressee,
}

fn unanswered_request<'a>(
    scene: &Scene,
    lists: &HashSet<&str>,
    letter: &'a Letter,
    later: &[Letter],
) -> Result<Option<Request<'a>>> {
    let reaches_owner = letter.recipients().any(|person| scene.owner.is(person));
    if !reaches_owner
        || !letter.is_personal()
        || letter.is_answered_in(later)
        || is_flagged_answered(scene, letter)?
    {
        return Ok(None);
    }
    let reading = letter.reading(scene)?;
    if reading.ask.is_none() || reading.automated {
        return Ok(None);
    }
    let addressee = addressee::of(&scene.owner, letter, reading, letter.goes_to_any(lists));
    if addressee == Addressee::SomeoneElse {
        return Ok(None);
    }
    for next in later.iter().filter(|next| !next.is_own && next.is_personal()) {
        let said = next.reading(scene)?;
        let is_settled = if next.from.address == letter.from.address {
            said.withdraws
        } else {
            // Only someone who was asked as well can answer in the owner's place.
            addressee == Addressee::Group
                && !reading.asks_each
                && letter.goes_to(next.from)
                && said.ask.is_none()
                && !said.automated
        };
        if is_settled {
            return Ok(None);
        }
    }
    Ok(Some(Request { letter, addressee }))
}

/// The flag is today's. Seen from the past, it says nothing if the reply is still to come.
fn is_flagged_answered(scene: &Scene, letter: &Letter) -> Result<bool> {
    let (true, Some(cutoff), Some(thread)) =
        (letter.item.marks.flags().answered, scene.cutoff(), letter.item.thread)
    else {
        return Ok(letter.item.marks.flags().answered);
    };
    let whole = scene.index.thread(thread, Timestamp::MAX)?;
    Ok(!whole
        .iter()
        .any(|item| item.known_at > cutoff && Letter::of(scene, item).is_some_and(|next| next.is_own)))
}

fn awaits_answer(scene: &Scene, letter: &Letter, later: &[Letter]) -> Result<bool> {
    if letter.mail.origin != Origin::Direct || asked_person(scene, letter).is_none() {
        return Ok(false);
    }
    for next in later {
        let said = next.reading(scene)?;
        let is_answer =
            !said.automated && !said.defers && (letter.goes_to(next.from) || !is_robot(next.from));
        if if next.is_own { said.withdraws } else { is_answer } {
            return Ok(false);
        }
    }
    Ok(letter.reading(scene)?.ask.is_some())
}

fn asked_person<'a>(scene: &Scene, letter: &Letter<'a>) -> Option<&'a Person> {
    letter.mail.to.iter().find(|person| !scene.owner.is(person) && !is_robot(person))
}

/// One loop for a thread. It is named after the latest request, so a nudge reopens what was closed.
fn reply_loop(scene: &Scene, requests: &[Request]) -> Result<Option<Loop>> {
    let (Some(first), Some(latest)) = (requests.first(), requests.last()) else { return Ok(None) };
    let (letter, item) = (latest.letter, latest.letter.item);
    let age = scene.moment.now.duration_since(item.known_at);
    let is_urgent = letter.reading(scene)?.urgent && age < days(2);
    let rapport = scene.index.rapport(
        &letter.from.address,
        &scene.owner.addresses,
        first.letter.item.known_at,
        scene.until(),
    )?;
    let is_flagged = item.marks.flags().flagged;
    let adjustments = [
        (is_urgent, 24),
        (is_flagged, 15),
        (requests.len() > 1, 8),
        (latest.addressee == Addressee::Group, -8),
        (!item.marks.is_in(FolderRole::Inbox), -6),
    ];
    let adjustment: i64 = adjustments.iter().filter(|(applies, _)| *applies).map(|(_, points)| points).sum();
    let is_usually_answered = rapport.answered >= 2 && 2 * rapport.answered >= rapport.received;
    let is_fresh_and_direct = age < days(1) && latest.addressee == Addressee::Owner;
    Ok(Some(Loop {
        sources: requests.iter().rev().map(|request| request.letter.item.id).collect(),
        weight: 52 + standing(rapport) + adjustment - (age.as_hours() / 24).clamp(0, 12),
        is_pressing: is_urgent || (is_usually_answered && is_fresh_and_direct && is_working_time(scene)),
        ..mail_loop(scene, LoopKind::Reply, letter, letter.from)?
    }))
}

/// From -15 for a sender whom the owner always ignores to nearly 36 for one who is always answered.
fn standing(Rapport { received, answered }: Rapport) -> i64 {
    match answered {
        0 => -i64::from(received.saturating_sub(3)) * 3,
        _ => i64::from(40 * answered / (received + 1)),
    }
}

fn is_working_time(scene: &Scene) -> bool {
    let local = scene.moment.local(scene.moment.now);
    local.weekday().to_monday_zero_offset() < 5 && scene.config.settings.work_hours.contains(local.time())
}

fn waiting_loop(scene: &Scene, letter: &Letter) -> Result<Loop> {
    let waited = scene.moment.days_since(scene.moment.local(letter.item.known_at).date());
    let asked = asked_person(scene, letter).unwrap_or(letter.from);
    Ok(Loop { weight: 20 + waited.clamp(0, 10), ..mail_loop(scene, LoopKind::Waiting, letter, asked)? })
}

fn mail_loop(scene: &Scene, kind: LoopKind, letter: &Letter, other: &Person) -> Result<Loop> {
    let item = letter.item;
    let phrase: &str = kind.into();
    let when = scene.phrases.day(&scene.moment, scene.moment.local(item.known_at).date());
    let values = [("who", &*name(other)), ("title", &scene.phrases.subject(&item.title)), ("when", &when)];
    Ok(Loop {
        id: letter.loop_id(kind),
        kind,
        title: item.title.clone(),
        sources: vec![item.id],
        line: scene.phrases.say(phrase, &values),
        quote: letter.reading(scene)?.ask.clone(),
        due: None,
        person: Some(other.clone()),
        adjustment: None,
        witness: None,
        since: item.known_at,
        weight: 0,
        is_pressing: false,
        connections: item.connections.clone(),
        quoted: Label::default(),
    })
}
