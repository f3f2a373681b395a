//! Replies that the owner owes or awaits in a chat app.

mod burst;

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use matins_domain::text::one_line;
use matins_domain::{ChatMessage, Id, Label, Person, Result, Room, days, shifted};
use matins_store::Snooze;

use self::burst::{Asked, Burst, Line, Request};
use super::{Loop, LoopKind, name};
use crate::Scene;

/// The app has rung already, so a notice is only for what the owner has then left lying.
const GRACE: SignedDuration = SignedDuration::from_mins(15);

pub(super) fn loops(scene: &Scene, snoozes: &[Snooze]) -> Result<Vec<Loop>> {
    // A snoozed loop must still be there when its snooze ends.
    let expired = shifted(scene.moment.now, -days(ChatMessage::LIFETIME_DAYS));
    let from = snoozes.iter().map(|snooze| snooze.since).fold(expired, Timestamp::min);
    let items = scene.index.chats_since(shifted(from, -ChatMessage::AFTERMATH), scene.until())?;
    let lines: Vec<Line> = items.iter().filter_map(Line::of).collect();
    let mut loops = Vec::new();
    for chat in lines.chunk_by(|one, next| one.message.place.chat == next.message.place.chat) {
        let bursts = Burst::all_in(chat);
        // One loop for each person in a direct or group message, and in a channel for each thread.
        let mut owed: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for burst in &bursts {
            let Some((request, asked)) = unanswered(scene, burst, chat)? else { continue };
            let Line { message, from, .. } = request.line;
            let thread = matches!(message.room, Room::Channel(_)).then(|| message.root());
            owed.entry((&from.address, thread)).or_default().push((request, asked));
        }
        for requests in owed.values() {
            loops.extend(reply_loop(scene, requests)?);
        }
        loops.extend(waiting_loop(scene, &bursts, chat)?);
    }
    loops.retain(|open| open.since >= expired || snoozes.iter().any(|snooze| snooze.id == open.id));
    Ok(loops)
}

fn unanswered<'a>(scene: &Scene, burst: &Burst<'a>, chat: &[Line]) -> Result<Option<(Request<'a>, Asked)>> {
    let (asker, later) = (burst.first(), || chat.iter().filter(|line| burst.is_followed_by(line)));
    if asker.message.is_own || !burst.may_be_for_owner() || later().any(|line| line.message.is_own) {
        return Ok(None);
    }
    let Some(request) = burst.request(scene)? else { return Ok(None) };
    let Some(asked) = burst.asked(&request) else { return Ok(None) };
    // Only someone who was asked as well can answer in the owner's place.
    let may_answer = |person: &Person| {
        asked == Asked::Several
            && !request.reading.asks_each
            && (burst.mentioned().next().is_none() || burst.mentioned().any(|named| named == person))
    };
    for line in later() {
        let is_settled = match line.from == asker.from {
            true => line.reading(scene)?.withdraws,
            false => may_answer(line.from) && line.reading(scene)?.ask.is_none(),
        };
        if is_settled {
            return Ok(None);
        }
    }
    Ok(Some((request, asked)))
}

/// It is named after the latest request, so a nudge reopens what was closed.
fn reply_loop(scene: &Scene, requests: &[(Request, Asked)]) -> Result<Option<Loop>> {
    let Some((latest, asked)) = requests.last() else { return Ok(None) };
    let (asker, age) = (latest.line.from, scene.moment.now.duration_since(latest.line.item.known_at));
    let is_urgent = latest.reading.urgent && age < days(1);
    let adjustments = [(is_urgent, 24), (requests.len() > 1, 8), (*asked == Asked::Several, -8)];
    let adjustment: i64 = adjustments.iter().filter(|(applies, _)| *applies).map(|(_, points)| points).sum();
    let is_pressing = (GRACE..days(1)).contains(&age)
        && (scene.is_vip(asker) || (is_urgent && !scene.disliked()?.contains_key(&asker.address)));
    Ok(Some(Loop {
        sources: requests.iter().rev().map(|(request, _)| request.line.item.id).collect(),
        // Chat goes stale sooner than mail.
        weight: 58 + adjustment - 2 * (age.as_hours() / 24).clamp(0, 12),
        is_pressing,
        ..chat_loop(scene, LoopKind::Reply, latest, asker)
    }))
}

/// For the owner's last words to one person, if they ask and have had no more than "I'll get back to you".
fn waiting_loop(scene: &Scene, bursts: &[Burst], chat: &[Line]) -> Result<Option<Loop>> {
    let Some(burst) = bursts.iter().rfind(|burst| burst.first().message.is_own) else { return Ok(None) };
    let Room::Direct(other) = &burst.first().message.room else { return Ok(None) };
    let mut answers = chat.iter().filter(|line| !line.message.is_own && burst.is_followed_by(line));
    match (answers.next(), answers.next()) {
        (None, _) => {}
        (Some(only), None) if only.reading(scene)?.defers => {}
        _ => return Ok(None),
    }
    Ok(burst.request(scene)?.map(|request| {
        let waited = scene.moment.days_since(scene.moment.local(request.line.item.known_at).date());
        Loop { weight: 20 + waited.clamp(0, 10), ..chat_loop(scene, LoopKind::Waiting, &request, other) }
    }))
}

/// A chat has no subject, so the asking sentence stands for one.
fn chat_loop(scene: &Scene, kind: LoopKind, request: &Request, other: &Person) -> Loop {
    let (Line { item, message, .. }, phrase): (_, &str) = (request.line, kind.into());
    let ask = request.ask.strip_prefix(&format!("@{}", message.own_name)).unwrap_or(&request.ask);
    let ask = ask.trim_start_matches([' ', ',', ':']);
    let place =
        if matches!(message.room, Room::Channel(_)) { one_line(&item.title, 30) } else { "Slack".into() };
    let (who, title) = (format!("{} ({place})", name(other)), scene.phrases.title(ask));
    let when = scene.phrases.day(&scene.moment, scene.moment.local(item.known_at).date());
    Loop {
        id: Id::of_loop(&[phrase, &item.id.to_string()]),
        kind,
        title: ask.to_owned(),
        sources: vec![item.id],
        line: scene.phrases.say(phrase, &[("who", &who), ("title", &title), ("when", &when)]),
        quote: (title != ask).then(|| ask.to_owned()),
        due: None,
        person: Some(other.clone()),
        adjustment: None,
        witness: None,
        is_timeless: false,
        quoted: Label::default(),
        since: item.known_at,
        weight: 0,
        is_pressing: false,
        connections: item.connections.clone(),
    }
}
