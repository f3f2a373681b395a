//! Lives through a stretch of the past with the normal dispatcher: a virtual clock, a scratch copy
//! of the home, and an index that shows each item only from its own time on.

mod owner;
mod script;
mod transcript;

use std::sync::Arc;

use jiff::Timestamp;
use matins_actions::App;
use matins_actions::routing::Switchboard;
use matins_agent::Agent;
use matins_domain::{Clock, Explain, Failure, Result, VirtualClock, days};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::owner::Owner;
pub use self::script::Step;
use self::transcript::{Entry, Transcript};
use crate::Dispatcher;
use crate::schedule::Schedule;

const LONGEST_DAYS: i64 = 366;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Replay {
    pub from: String,
    pub to: String,
    pub with_model: bool,
    /// What the owner does meanwhile.
    #[serde(default)]
    pub script: Vec<Step>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Replayed {
    pub messages: Vec<ReplayedMessage>,
    pub sessions: Vec<ReplayedSession>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ReplayedMessage {
    /// In the zone that was in force then.
    pub time: String,
    pub kind: String,
    pub text: String,
    /// The channel, or for a `write` the source.
    pub connection: String,
    /// Their labels.
    pub buttons: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ReplayedSession {
    pub time: String,
    pub process: String,
    pub tier: String,
}

impl Replay {
    /// With a model, `real` must be the executor's, since its ledger is charged.
    pub async fn run(self, real: Arc<App>) -> Result<Replayed> {
        let moment = real.scene()?.moment;
        let (from, to) = (moment.parse(&self.from)?, moment.parse(&self.to)?);
        if to <= from || to.duration_since(from) > days(LONGEST_DAYS) {
            return Err(Failure::rephrase(format_args!(
                "a replay must end after it starts, and within {LONGEST_DAYS} days"
            )));
        }
        let clock = Arc::new(VirtualClock::at(from));
        let transcript = Transcript::new(clock.clone());
        let folder = tempfile::tempdir().or_fix("cannot make a scratch folder")?;
        let wiring = Arc::new(transcript.wiring(&real.wiring));
        let app = Arc::new(real.for_replay(folder.path(), wiring, clock.clone())?);
        let mut dispatcher = Dispatcher::new(app.clone());
        dispatcher.agent = self.with_model.then(|| Agent::new(app.clone(), real));
        dispatcher.arrivals = app.index.arrivals(from, to)?;
        let dispatcher = Arc::new(dispatcher);
        pass_over_earlier_jobs(&app)?;

        let lines = Switchboard::of(&app, &app.scene()?)?.lines;
        let channels: Vec<&str> = lines.iter().map(|line| line.name.as_str()).collect();
        let mut owner = Owner::new(script::read(self.script, &moment, &channels)?, transcript.clone());
        let mut messages = Vec::new();
        while clock.now() < to {
            let next_job = owner.live(&dispatcher, &clock).await?;
            let moment = app.scene()?.moment;
            messages.extend(transcript.entries().iter().skip(messages.len()).map(
                |Entry { at, connection, message }| ReplayedMessage {
                    time: moment.stamp(*at),
                    kind: message.kind.clone(),
                    text: message.text.clone(),
                    connection: connection.clone(),
                    buttons: message.buttons.iter().map(|button| button.label.clone()).collect(),
                },
            ));
            let mut arrivals = dispatcher.arrivals.iter().map(|(time, _)| *time);
            let next_arrival = next_job.and(arrivals.find(|time| *time > moment.now));
            let next = [next_job, next_arrival, owner.next_deed()].into_iter().flatten();
            clock.set(next.fold(to, Timestamp::min));
            tokio::task::yield_now().await;
        }
        let sessions = app.records.sessions()?.into_iter().map(|start| ReplayedSession {
            time: moment.stamp(start.at),
            process: start.process,
            tier: start.tier,
        });
        Ok(Replayed { messages, sessions: sessions.collect() })
    }
}

/// What was due before the stretch began is not part of it.
fn pass_over_earlier_jobs(app: &App) -> Result<()> {
    let scene = app.scene()?;
    let (schedule, from) = (Schedule(&scene), scene.moment.now);
    let mut earlier =
        schedule.alerts(false)?.into_iter().chain([schedule.brief()]).filter(|job| job.due < from);
    earlier.try_for_each(|job| app.records.finish_job(&job.key, from))
}
