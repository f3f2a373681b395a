//! What the owner can have the executor do now.

use std::time::Duration;

use jiff::Timestamp;
use matins_actions::change::find_routine;
use matins_attention::{BuiltIn, Scene};
use matins_domain::{Failure, Label, Message, Purpose, Result, kind};
use matins_store::{Entry, Fate, Outgoing};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Dispatcher;
use crate::routines::READING;
use crate::schedule::Schedule;

/// The owner is waiting, so a slow source gets less time than after sleep.
const REFRESH: Duration = Duration::from_secs(20);

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct SyncReport {
    pub name: String,
    /// How many entries the source holds now.
    pub items: u64,
    pub changes: usize,
    pub held_back: Option<String>,
    pub set_aside: Vec<String>,
    pub failure: Option<Failure>,
    /// How many mails have attachments that are not searchable yet.
    #[serde(default)]
    pub attachments_left: u64,
    /// A clause on why, unless it is only a matter of time.
    pub attachments_held_back: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Ran {
    pub messages: Vec<Message>,
    /// False when no channel is connected.
    pub delivered: bool,
}

impl Dispatcher {
    pub async fn sync(&self, only: Option<&str>) -> Result<Vec<SyncReport>> {
        self.app.wiring.chosen(&self.app.config.current(), Purpose::Source, only)?;
        let outcomes = self.sources.sync(only).await;
        if only.is_none() {
            self.file_inbox().await;
        }
        let states = self.app.index.sources()?;
        let report = |(name, outcome): (String, Result<usize>)| {
            Ok(SyncReport {
                items: self.app.index.count(&name)?,
                changes: outcome.clone().unwrap_or(0),
                held_back: states
                    .iter()
                    .find(|state| state.name == name)
                    .and_then(|state| state.held_back.clone()),
                set_aside: self.app.index.set_aside(&name)?,
                failure: outcome.err(),
                attachments_left: self.app.index.count_queued(&name)?,
                attachments_held_back: None,
                name,
            })
        };
        outcomes.into_iter().map(report).collect()
    }

    /// After a sync: reads the attachments of the sources that succeeded, for about `patience`.
    pub async fn read_attachments(&self, reports: &mut [SyncReport], patience: Duration) -> Result<()> {
        let deadline = tokio::time::Instant::now() + patience;
        let is_due = |report: &SyncReport| report.failure.is_none() && report.attachments_left > 0;
        let waiting = reports.iter_mut().filter(|report| is_due(report) && !patience.is_zero());
        let started: Vec<_> =
            waiting.map(|report| (self.sources.read_attachments(&report.name, deadline), report)).collect();
        for (reading, report) in started {
            report.attachments_held_back = reading.await;
            report.attachments_left = self.app.index.count_queued(&report.name)?;
        }
        Ok(())
    }

    /// For a webhook. How the sync fares is recorded as for any other.
    pub async fn wake_source(&self, name: &str) {
        self.sources.sync(Some(name)).await;
    }

    /// Refreshes the sources, runs a routine, and delivers whatever the hour.
    pub async fn run(&self, routine: &str) -> Result<Ran> {
        let built_in = BuiltIn::named(routine);
        let own = built_in.is_none().then(|| find_routine(&self.app.scene()?, routine)).transpose();
        // One of the owner's own that has this name goes first.
        let is_reading = own.is_err() && routine == READING;
        let own = if is_reading { None } else { own? };
        let _ = tokio::time::timeout(REFRESH, self.sources.sync(None)).await;
        let _ = tokio::time::timeout(REFRESH, self.read_papers()).await;
        self.outbox.check_channels(&self.app).await?;
        let scene = self.app.scene()?;
        let (now, has_channel) = (scene.moment.now, self.has_channel(&scene));
        let mark = scene.records.outbox_mark()?;
        if let Some(own) = &own {
            self.run_own(&format!("asked {now}"), own, None).await?;
        }
        if is_reading {
            self.suggest_reading(&format!("asked {now}"), true).await?;
        }
        if let Some(routine) = built_in {
            let outcome = self.run_built_in(&scene, routine, has_channel).await;
            self.note_run(routine, now, "ran when you asked", &outcome);
            outcome?;
        }
        if !has_channel {
            let asked = scene.records.outbox(Fate::Waiting)?.into_iter().filter(|outgoing| outgoing.asked);
            // The owner reads them on the terminal, so they are part of the conversation.
            let shown =
                asked.map(|outgoing| scene.records.note_delivery(&outgoing, now).map(|()| outgoing.message));
            return Ok(Ran { messages: shown.collect::<Result<_>>()?, delivered: false });
        }
        self.announce_changed_plans()?;
        self.announce_problems()?;
        self.remind()?;
        let sent = self.outbox.deliver_now(&self.app, mark).await;
        self.app.stirred.notify_one();
        Ok(Ran { messages: sent?, delivered: true })
    }

    /// What came of work that the owner has ordered. Without a channel it goes into the conversation.
    pub(crate) fn tell_outcome(&self, occasion: &str, text: String, label: Label) -> Result<()> {
        let (scene, now) = (self.app.scene()?, self.app.clock.now());
        if self.has_channel(&scene) {
            let outgoing =
                Outgoing::new(Message::new(kind::REPLY, occasion, text), label.into(), now, Timestamp::MAX);
            scene.records.enqueue(&Outgoing { asked: true, ..outgoing })?;
        } else {
            scene.records.add_entries(&[Entry::new(now, kind::REPLY, &text, label.into())])?;
        }
        self.app.stirred.notify_one();
        Ok(())
    }

    async fn run_built_in(&self, scene: &Scene<'_>, routine: BuiltIn, has_channel: bool) -> Result<()> {
        let now = scene.moment.now;
        let occasion = format!("asked {now}");
        match routine {
            BuiltIn::Check => self.check(true).await,
            BuiltIn::Review(cadence) => {
                self.review(&occasion, scene.period(cadence, scene.moment.today()), true).await
            }
            BuiltIn::Brief => {
                // It stands for today's brief, if that is still owed.
                let scheduled = Schedule(scene).brief();
                self.brief(&occasion, now, true).await?;
                if has_channel && scheduled.due <= now {
                    scene.records.finish_job(&scheduled.key, now)?;
                }
                Ok(())
            }
        }
    }
}
