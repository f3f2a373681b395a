//! Messages that need no judgement: alerts, changed plans, problems and the digest.

use std::collections::{BTreeSet, HashSet};

use jiff::{SignedDuration, Timestamp};
use matins_actions::routing::announcement;
use matins_attention::{Expected, Meeting, Numbering, Scene};
use matins_domain::{About, Mention, Message, Purpose, Result, days, kind, shifted};
use matins_store::{Fate, Outgoing};

use crate::Dispatcher;

const EXPECTED: &str = "expected meetings";
const DIGEST_LINES: usize = 12;

impl Dispatcher {
    pub(crate) fn alert(&self, occasion: &str, due: Timestamp, meeting: &Meeting) -> Result<()> {
        let scene =
            self.app.scenes(kind::ALERT, false)?.into_iter().find(|scene| scene.holds(&meeting.connections));
        let (text, about) = self.app.alert(&scene.map_or_else(|| self.app.scene(), Ok)?, meeting)?;
        let expires = meeting.end.max(shifted(meeting.start, SignedDuration::from_mins(1)));
        self.app.records.enqueue(&Outgoing::new(
            Message::new(kind::ALERT, occasion, text),
            about,
            due,
            expires,
        ))
    }

    pub(crate) fn announce_changed_plans(&self) -> Result<()> {
        let scene = self.app.scene()?;
        if !self.has_channel(&scene) {
            return Ok(());
        }
        let earlier: Vec<Expected> = scene.records.routine_state(EXPECTED)?;
        let (mut changes, expected) = scene.changed_plans(&earlier)?;
        let parts = if changes.is_empty() { Vec::new() } else { self.app.scenes(kind::NOTICE, false)? };
        for part in parts {
            let changes: Vec<Mention> = changes.extract_if(.., |change| part.covers(&change.label)).collect();
            if changes.is_empty() {
                continue;
            }
            let text = changes.iter().map(|change| change.line.as_str()).collect::<Vec<_>>().join("\n");
            let notice = Message::new(kind::NOTICE, &format!("{} {text}", scene.moment.today()), text);
            enqueue(&scene, notice.clone(), changes.iter().cloned().collect())?;
            if !scene.touch_today(&changes, &earlier)? {
                scene.ration(&notice.id)?;
            }
        }
        scene.records.keep_routine_state(EXPECTED, &expected)?;
        scene.watch_meetings()
    }

    pub(crate) fn announce_problems(&self) -> Result<()> {
        if !self.app.wiring.has(&self.app.config.current(), Purpose::Channel) {
            return Ok(());
        }
        let (parts, mut standing) = (self.app.scenes(kind::PROBLEM, false)?, BTreeSet::new());
        // One that concerns both has one id, and so goes once.
        for part in &parts {
            for problem in part.problems()?.into_iter().filter(|problem| problem.is_lasting) {
                standing.extend(problem.standing);
                let message = announcement(problem.id, problem.line(1000));
                match part.records.track_message(&message.id)? {
                    None => enqueue(part, message, problem.label.into())?,
                    Some(tracked) if tracked.fate == Fate::Sent => part.note_announced(problem.id)?,
                    Some(_) => {}
                }
            }
        }
        parts.first().map_or(Ok(()), |scene| scene.note_standing(standing))
    }

    /// What the daily cap held back, unless the evening's message has taken it along.
    pub(crate) fn digest(&self, occasion: &str) -> Result<()> {
        let mut parts = self.app.scenes(kind::DIGEST, false)?;
        // Whatever is of both spheres is left over for the last.
        parts.push(self.app.scene()?.unasked());
        parts.iter().try_for_each(|scene| self.digest_for(scene, &scene.key(occasion)))
    }

    pub(super) fn digest_for(&self, scene: &Scene, occasion: &str) -> Result<()> {
        let (held, text, about) = self.held_back(scene)?;
        if text.is_empty() {
            return Ok(());
        }
        let now = scene.moment.now;
        let digest =
            Outgoing::new(Message::new(kind::DIGEST, occasion, text), about, now, shifted(now, days(1)));
        scene.records.merge_messages(&held, &digest, now)
    }

    /// The messages, and a numbered line on each thing that they told of.
    pub(crate) fn held_back(&self, scene: &Scene) -> Result<(Vec<Outgoing>, String, About)> {
        [kind::REVIEW, kind::DIGEST].into_iter().try_for_each(|kind| scene.records.hold_back_again(kind))?;
        let mut held = scene.records.outbox(Fate::Overflow)?;
        held.retain(|outgoing| scene.spheres().covers(scene.needed_for_message(outgoing)));
        let held = scene.without_settled(held, || self.app.loops(scene))?;
        if held.is_empty() {
            return Ok(Default::default());
        }
        let (mut numbers, mut lines, mut seen, mut hidden) =
            (Numbering::default(), Vec::new(), HashSet::new(), 0);
        for Outgoing { message, about, .. } in &held {
            numbers.about.absorb(&About { mentions: Vec::new(), ..about.clone() });
            if about.mentions.is_empty() {
                lines.extend(message.text.lines().next().map(|line| format!("• {line}")));
            }
            for mention in about.mentions.iter().filter(|mention| seen.insert(mention.id)) {
                match lines.len() < DIGEST_LINES {
                    true => lines.push(numbers.line(mention.clone())),
                    false => hidden += 1,
                }
            }
        }
        lines.extend((hidden > 0).then(|| scene.phrases.count("more_loops", hidden)));
        Ok((held, format!("{}\n{}", scene.phrases.get("digest"), lines.join("\n")), numbers.about))
    }
}

fn enqueue(scene: &Scene, message: Message, about: About) -> Result<()> {
    let now = scene.moment.now;
    scene.records.enqueue(&Outgoing::new(message, about, now, shifted(now, days(1))))
}
