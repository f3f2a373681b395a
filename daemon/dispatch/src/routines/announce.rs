//! Messages that need no judgement: alerts, changed plans, problems and the digest.

use jiff::{SignedDuration, Timestamp};
use matins_actions::routing::announcement;
use matins_attention::{Expected, Meeting, Scene};
use matins_domain::{Message, Result, days, kind, shifted};
use matins_store::{Fate, Outgoing};

use crate::Dispatcher;

const EXPECTED: &str = "expected meetings";
const DIGEST_LINES: usize = 12;

impl Dispatcher {
    pub(crate) fn alert(&self, occasion: &str, due: Timestamp, meeting: &Meeting) -> Result<()> {
        let (text, about) = self.app.scene()?.alert(meeting)?;
        let expires = meeting.end.max(shifted(meeting.start, SignedDuration::from_mins(1)));
        self.app.records.enqueue(&Outgoing::new(
            Message::new(kind::ALERT, occasion, text),
            about,
            due,
            expires,
        ))
    }

    pub(crate) fn announce(&self) -> Result<()> {
        let scene = self.app.scene()?;
        if !self.outbox.has_channel(&self.app, &scene) {
            return Ok(());
        }
        let now = scene.moment.now;
        let enqueue = |message, about| {
            scene.records.enqueue(&Outgoing::new(message, about, now, shifted(now, days(1))))
        };
        let expected: Vec<Expected> = scene.records.routine_state(EXPECTED)?;
        let (changes, expected) = scene.changed_plans(&expected)?;
        if !changes.is_empty() {
            let text = changes.iter().map(|change| change.line.as_str()).collect::<Vec<_>>().join("\n");
            enqueue(
                Message::new(kind::NOTICE, &format!("{} {text}", scene.moment.today()), text),
                changes.into_iter().collect(),
            )?;
        }
        scene.records.keep_routine_state(EXPECTED, &expected)?;
        scene.watch_meetings()?;

        let mut lasting = scene.problems()?.into_iter().filter(|problem| problem.is_lasting);
        lasting.try_for_each(|problem| {
            enqueue(announcement(problem.id, problem.line(1000)), problem.label.into())
        })
    }

    /// What the daily cap held back, unless the evening's message has taken it along.
    pub(crate) fn digest(&self, occasion: &str) -> Result<()> {
        let scene = self.app.scene()?;
        let (held, text) = self.held_back(&scene)?;
        if text.is_empty() {
            return Ok(());
        }
        let now = scene.moment.now;
        let digest = Outgoing::new(
            Message::new(kind::DIGEST, occasion, text),
            Outgoing::about_all(&held),
            now,
            shifted(now, days(1)),
        );
        scene.records.merge_messages(&held, &digest, now)
    }

    /// The messages, and a line on each.
    pub(crate) fn held_back(&self, scene: &Scene) -> Result<(Vec<Outgoing>, String)> {
        scene.records.hold_back_again(kind::REVIEW)?;
        let held = scene.records.outbox(Fate::Overflow)?;
        let entries = held.iter().flat_map(|outgoing| outgoing.message.text.split("\n\n"));
        let mut lines: Vec<String> =
            entries.filter_map(|entry| Some(format!("• {}", entry.lines().next()?))).collect();
        if lines.is_empty() {
            return Ok(Default::default());
        }
        let hidden = lines.split_off(lines.len().min(DIGEST_LINES)).len();
        lines.extend((hidden > 0).then(|| scene.phrases.count("more_loops", hidden)));
        Ok((held, format!("{}\n{}", scene.phrases.get("digest"), lines.join("\n"))))
    }
}
