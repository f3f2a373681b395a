//! Replies that the owner owes, and replies that the owner awaits.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use matins_domain::{FolderRole, Label, Origin, Person, Result, days, shifted};
use matins_store::{Answers, Rapport, Snooze};

use super::addressee::Addressee;
use super::feedback::Habits;
use super::letter::is_robot;
use super::request::{self, Request};
use super::{Focus, Letter, Loop, LoopKind, name};
use crate::Scene;

/// A mail that nobody has followed up for this many days no longer holds a loop open.
pub(super) const LIFETIME: i64 = 30;

pub(super) fn loops(scene: &Scene, snoozes: &[Snooze]) -> Result<Vec<Loop>> {
    // A snoozed loop must still be there when its snooze ends.
    let expired = shifted(scene.moment.now, -days(LIFETIME));
    let from =
        scene.earliest_horizon().max(snoozes.iter().map(|snooze| snooze.since).fold(expired, Timestamp::min));
    let items = match scene.focus {
        Focus::AllButMail => return Ok(Vec::new()),
        Focus::Thread(thread) => scene.index.conversation_and_lists_since(thread, from, scene.until())?,
        _ => scene.index.conversations_since(from, scene.until())?,
    };
    let mut threads: HashMap<_, Vec<Letter>> = HashMap::new();
    for letter in items.iter().filter_map(|item| Letter::of(scene, item)) {
        threads.entry(letter.item.thread).or_default().push(letter);
    }
    let lists = list_addresses(scene, threads.values().flatten());
    let mut habits = Habits::new(scene.records.decided_since(expired)?);
    let (mut loops, mut answers) = (Vec::new(), Answers::new(&scene.owner.addresses, scene.until()));
    for thread in threads.values_mut().filter(|thread| scene.focus.takes_in(thread)) {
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
                owed.extend(request::unanswered(scene, &lists, &thread[..place], letter, later)?);
            } else if !letter.goes_to_any(&lists) && awaits_answer(scene, letter, later)? {
                awaited = Some(letter);
            }
        }
        // A muted sender's request must not take the others' in its thread with it.
        let (muted, heard): (Vec<_>, Vec<_>) =
            owed.into_iter().partition(|request| scene.is_muted(request.letter.from));
        loops.extend(reply_loop(scene, &muted, &mut answers)?);
        loops.extend(reply_loop(scene, &heard, &mut answers)?);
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
fn reply_loop(scene: &Scene, requests: &[Request], answers: &mut Answers) -> Result<Option<Loop>> {
    let (Some(first), Some(latest)) = (requests.first(), requests.last()) else { return Ok(None) };
    let (letter, item) = (latest.resumed_by.unwrap_or(latest.letter), latest.letter.item);
    let age = scene.moment.now.duration_since(letter.item.known_at);
    let is_urgent = letter.reading(scene)?.urgent && age < days(2);
    let rapport = scene.index.rapport(&letter.from.address, first.letter.item.known_at, answers)?;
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
    let is_due_now = is_urgent || (is_usually_answered && is_fresh_and_direct && is_working_time(scene));
    let asking = latest.resumed_by.into_iter().chain(requests.iter().rev().map(|request| request.letter));
    Ok(Some(Loop {
        sources: asking.chain(latest.put_off_by).map(|letter| letter.item.id).collect(),
        quote: latest.letter.reading(scene)?.ask.clone(),
        weight: 52 + standing(rapport) + adjustment - (age.as_hours() / 24).clamp(0, 12),
        is_pressing: is_due_now && latest.put_off_by.is_none(),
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
        is_timeless: letter.reading(scene)?.dating.as_ref().is_some_and(|dating| !dating.has_terms()),
        since: item.known_at,
        weight: 0,
        is_pressing: false,
        connections: item.connections.clone(),
        quoted: Label::default(),
    })
}
