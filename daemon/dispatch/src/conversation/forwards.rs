//! A forwarded message opens a loop, unless it comes with a question to Matins.

use std::time::Duration;

use jiff::SignedDuration;
use matins_actions::Occasion;
use matins_actions::change::{Forward, due_in};
use matins_attention::{Phrases, Scene};
use matins_domain::text::{one_line, words_of};
use matins_domain::{Forwarded, Incoming, Purpose, Result};
use matins_store::Arrival;

use super::commands::{Command, change};
use super::response::Response;
use super::{Exchange, album, listen};
use crate::Dispatcher;

/// Most apps send a forward's comment as a message of its own, in the same breath.
const NOTE_WITHIN: SignedDuration = SignedDuration::from_secs(3);
const LONGEST_NOTE: usize = 500;
const FILE: &str = "📎";

pub(super) fn opens_loop(phrases: &Phrases, incoming: &Incoming) -> bool {
    !incoming.forwarded.is_empty() && !asks(phrases, &incoming.text)
}

fn asks(phrases: &Phrases, note: &str) -> bool {
    let first = words_of(note).map(str::to_lowercase).find(|word| word != "please");
    let openings = [Phrases::of("en"), phrases].map(|phrases| phrases.get("forward_asks"));
    let is_opening = |first: String| openings.iter().flat_map(|all| all.split(' ')).any(|word| word == first);
    note.contains(['?', '？']) || first.is_some_and(is_opening)
}

/// A loop keeps the names of the files that were forwarded, and not the files.
pub(super) fn name_files(Incoming { forwarded, attachments, .. }: &mut Incoming) {
    if let Some(Forwarded { text, .. }) = forwarded.last_mut() {
        let names = attachments.iter().map(|file| format!("\n{FILE} {}", one_line(&file.name, 80)));
        *text = format!("{text}{}", names.collect::<String>()).trim().to_owned();
    }
}

fn may_be_note(Arrival { channel, incoming, .. }: &Arrival) -> bool {
    let Incoming { text, quoted, about_part, attachments, .. } = incoming;
    let is_plain = quoted.is_none() && about_part.is_none() && attachments.is_empty();
    is_plain && text.len() <= LONGEST_NOTE && channel != listen::NO_CHANNEL && Command::parse(text).is_none()
}

fn are_within(one: &Arrival, other: &Arrival, span: SignedDuration) -> bool {
    let times = one.incoming.sent_at.zip(other.incoming.sent_at);
    one.channel == other.channel && times.is_none_or(|(one, other)| other.duration_since(one).abs() <= span)
}

/// Both as one message, if they are forwards, or a forward and its note.
pub(super) fn joined(first: &Arrival, next: &Arrival) -> Option<Incoming> {
    let (one, other) = (&first.incoming, &next.incoming);
    let belong_together = match (one.forwarded.is_empty(), other.forwarded.is_empty()) {
        (false, false) => are_within(first, next, album::SENT_WITHIN),
        (true, false) => may_be_note(first) && are_within(first, next, NOTE_WITHIN),
        (false, true) => may_be_note(next) && are_within(first, next, NOTE_WITHIN),
        (true, true) => false,
    };
    let mut forwarded = [one.forwarded.as_slice(), &other.forwarded].concat();
    // The further photos of an album.
    forwarded.dedup_by(|later, earlier| {
        let is_part = later.author == earlier.author && later.text.starts_with(FILE);
        earlier.text.extend(is_part.then(|| format!("\n{}", later.text)));
        is_part
    });
    let quoted =
        one.quoted.iter().chain(&other.quoted).cloned().reduce(|one, other| format!("{one}\n\n{other}"));
    (belong_together && (one.text.is_empty() || other.text.is_empty())).then(|| Incoming {
        text: format!("{}{}", one.text, other.text),
        attachments: [one.attachments.as_slice(), &other.attachments].concat(),
        quoted,
        forwarded,
        ..one.clone()
    })
}

impl Dispatcher {
    /// How long to wait for a message that belongs with this one. An ordinary one must not be held up.
    pub(super) fn patience_with(&self, arrival: &Arrival) -> Option<Duration> {
        if album::may_go_on(arrival) || !arrival.incoming.forwarded.is_empty() {
            return Some(album::PATIENCE);
        }
        let scene = may_be_note(arrival).then(|| self.app.scene())?.ok()?;
        let is_only_a_day =
            due_in(&arrival.incoming.text, &scene.moment).is_some_and(|(_, says_more)| !says_more);
        Some(match self.app.wiring.has(&scene.config, Purpose::Backend) {
            _ if is_only_a_day => album::PATIENCE,
            true => Duration::ZERO,
            false => album::PATIENCE / 3,
        })
    }

    /// For a forward that came while its comment was being answered.
    pub(super) fn follow_note(&self, note: &Arrival, next: &mut Arrival) {
        let Ok(Scene { phrases, .. }) = self.app.scene() else { return };
        if note.incoming.forwarded.is_empty()
            && !next.incoming.forwarded.is_empty()
            && joined(note, next).is_some()
        {
            match asks(phrases, &note.incoming.text) {
                true => next.incoming.forwarded.clear(),
                false => next.incoming.text.clone_from(&note.incoming.text),
            }
        }
    }

    pub(super) fn keep_forwards(&self, exchange: &Exchange<'_>, occasion: &Occasion) -> Result<Response> {
        let Incoming { text, forwarded, .. } = exchange.incoming;
        // So that a question about it can follow.
        self.enter(exchange, self.quotes(exchange.channel, exchange.incoming)?, text.trim(), occasion)?;
        change(
            self.app.as_owner().answering(occasion),
            Forward { messages: forwarded.clone(), note: text.clone() },
        )
    }
}
