//! The day's plan in `today.md`, and the brief.

use std::time::Duration;

use futures_util::future::join_all;
use jiff::{SignedDuration, Timestamp};
use matins_attention::{Brief, Loop, LoopKind, Scene};
use matins_domain::{Id, Label, Message, Purpose, Rank, Result, Spheres, days, kind};
use matins_memory::{Line, Plan, Section};
use matins_store::{Outgoing, Verdict};

use super::PATIENCE;
use crate::Dispatcher;
use crate::dispatcher::BRIEF_LEAD;

/// The subject of the problem that an unwritable memory folder is.
pub(crate) const MEMORY: &str = "today.md";
const PRUNED: &str = "last pruning";
const LEAP: SignedDuration = days(14);
const BRIEFS_WITH_A_HINT: u32 = 3;
const MOST_LOOPS_IN_PLAN: usize = 40;

impl Dispatcher {
    pub(crate) fn begin_day(&self) {
        self.refresh_plan();
        let pruned = self.prune().and_then(|()| self.app.notice_conversation());
        if let Err(failure) = pruned.and(self.app.prune_worktrees()) {
            tracing::warn!("cannot prune: {failure}");
        }
    }

    /// A clock that is years ahead for a minute would have everything deleted, so a leap waits for a second day.
    fn prune(&self) -> Result<()> {
        let (records, now) = (&self.app.records, self.app.clock.now());
        let (last, has_waited): (Option<Timestamp>, bool) = records.routine_state(PRUNED)?;
        let waits = !has_waited && last.is_some_and(|last| now.duration_since(last) > LEAP);
        records.keep_routine_state(PRUNED, &(now, waits))?;
        if waits { Ok(()) } else { records.prune(now).and_then(|()| self.app.writer()?.prune(now)) }
    }

    pub(crate) fn refresh_plan(&self) {
        if self.app.is_replay() {
            return;
        }
        let write = || {
            let scene = self.app.scene()?;
            // The ticks leave with yesterday's file, so they become decisions first.
            self.app.pass_on_ticks()?;
            scene.records.close_loops(&self.app.memory().ticked()?, scene.moment.now)?;
            let (plan, lines) = plan(&scene, &self.app.brief(&scene)?);
            self.app.write_memory(&lines, |memory| memory.write_plan(&plan))
        };
        self.app.note_outcome(MEMORY, &write());
    }

    pub(crate) async fn brief(&self, occasion: &str, due: Timestamp, asked: bool) -> Result<()> {
        self.refresh_plan();
        let parts = self.app.scenes(kind::BRIEF, asked)?;
        let briefs = parts.iter().map(|part| self.brief_for(part.spheres(), occasion, due, asked));
        join_all(briefs).await.into_iter().collect()
    }

    async fn brief_for(&self, audience: Spheres, occasion: &str, due: Timestamp, asked: bool) -> Result<()> {
        let day = self.app.scene()?.moment.today();
        let (mut remarks, mut session) = (Vec::new(), None);
        if let Some(agent) = &self.agent {
            let scene = self.app.scene()?.within(audience);
            let until_due = Duration::try_from(due.duration_since(scene.moment.now))
                .ok()
                .filter(|lead| lead.as_secs() > 1);
            (remarks, session) =
                agent.remarks(&scene, &self.app.brief(&scene)?, until_due.unwrap_or(PATIENCE)).await?;
        }
        // The facts are taken at the last moment, with whatever came while the model thought.
        // A clock that was set back meanwhile is not waited for, since the schedule may be waiting for this.
        let rest = due.duration_since(self.app.clock.now());
        if rest.is_positive() && rest <= BRIEF_LEAD {
            tokio::time::sleep(rest.unsigned_abs()).await;
        }
        let scene = self.app.scene()?.within(audience);
        // The lid was shut meanwhile, and the day on which it is opened has a brief of its own.
        if !asked && scene.moment.today() != day {
            return Ok(());
        }
        let mut brief = self.app.brief(&scene)?;
        if scene.is_divided() && brief.is_needless(&scene) {
            return Ok(());
        }
        let offer = scene.offer_in(&mut brief)?;
        let mut worded = brief.word(&scene, &remarks);
        worded.about.session = session.or(worded.about.session);
        let time_off = scene.time_off_to_catch_up();
        if let Some(off) = time_off {
            let (pile, about) = scene.piled_up(off)?;
            crate::numbering::append(&mut worded.text, &mut worded.about, pile, about);
        }
        if worded.about.mentions.len() > 2 && self.has_yet_to_learn_the_numbers(&scene)? {
            worded.text += &format!("\n\n{}", scene.phrases.get("brief_hint"));
        }
        let told = |item: &_| Verdict {
            item: *item,
            told: true,
            reason: "it was in the brief".to_owned(),
            session: None,
        };
        let mut verdicts: Vec<Verdict> =
            worded.named.iter().flat_map(|open| told_with(open)).map(told).collect();
        let mut outgoing = Outgoing {
            asked,
            ..Outgoing::new(
                Message::new(kind::BRIEF, &scene.key(occasion), worded.text),
                worded.about,
                due,
                scene.moment.day(1),
            )
        };
        if let Some(offer) = offer {
            verdicts.extend(offer.add_to(&scene, &mut outgoing)?);
        }
        self.app.look_with_brief(&scene, &outgoing.message.id)?;
        scene.records.judge(&verdicts, Some(&scene.addressed(outgoing)), scene.moment.now)?;
        time_off.map_or(Ok(()), |off| scene.note_as_caught_up(off))
    }

    fn has_yet_to_learn_the_numbers(&self, scene: &Scene) -> Result<bool> {
        let wiring = &self.app.wiring;
        let is_chat = |kind: &str| wiring.integration(kind).is_ok_and(|it| it.rank() == Rank::Chat);
        Ok(wiring.serving(&scene.config, Purpose::Channel).any(|channel| is_chat(&channel.kind))
            && scene.records.sent_unasked(kind::BRIEF, Timestamp::UNIX_EPOCH..Timestamp::MAX)?
                < BRIEFS_WITH_A_HINT)
    }
}

/// Mail is judged one by one, and anything else by its loop.
fn told_with(open: &Loop) -> &[Id] {
    if open.kind == LoopKind::Reply { &open.sources } else { std::slice::from_ref(&open.id) }
}

/// With the label of each of its lines.
fn plan(scene: &Scene, brief: &Brief) -> (Plan, Vec<(String, Label)>) {
    let events = brief
        .events
        .iter()
        .map(|meeting| (Line::Text(scene.agenda_line(meeting)), Label::of(&meeting.connections)));
    let loops = brief.candidates(scene).take(MOST_LOOPS_IN_PLAN);
    let loops = loops.map(|open| (Line::Loop { id: open.id, text: open.line.clone() }, open.label()));
    let mut labelled = Vec::new();
    let mut section = |heading, lines: Vec<(Line, Label)>| {
        labelled.extend(lines.iter().map(|(line, label)| (line.rendered(), label.clone())));
        Section {
            heading: scene.phrases.get(heading).to_owned(),
            lines: lines.into_iter().map(|(line, _)| line).collect(),
        }
    };
    let sections = vec![section("agenda", events.collect()), section("open", loops.collect())];
    (Plan { date: scene.moment.today(), sections }, labelled)
}
