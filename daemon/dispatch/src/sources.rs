//! Keeps one runner for each source in the settings.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_util::future::join_all;
use jiff::SignedDuration;
use matins_actions::App;
use matins_domain::{Connection, Failure, Purpose, Remedy, Result};
use tokio::time::Instant;

use crate::attachments::ATTACHMENTS;
use crate::runner::Runner;

/// After sleep the network needs a moment. A source that has failed for longer gets only a few tries.
const CATCH_UP_TRIES: usize = 3;
/// Counted in tries, since sleep adds hours to a failure that began as the lid shut.
const FAILURES_WHEN_DOWN: u32 = 6;
const CATCH_UP_PAUSE: Duration = Duration::from_secs(2);
const JUST_TRIED: SignedDuration = SignedDuration::from_secs(30);

pub(crate) struct Sources {
    app: Arc<App>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    watches: bool,
    /// With the settings and the count of reconnections that each was started for.
    runners: HashMap<String, (Connection, u32, Runner)>,
}

impl Sources {
    pub fn new(app: Arc<App>) -> Self {
        Self { app, state: Mutex::default() }
    }

    /// From now on sources sync by themselves. Call it again whenever the settings may have changed.
    pub fn watch(&self) {
        self.lock().watches = true;
        drop(self.reconcile());
    }

    /// Syncs all sources or one, side by side, and gives each one's number of changes.
    pub async fn sync(&self, only: Option<&str>) -> Vec<(String, Result<usize>)> {
        let mut asked: Vec<_> = {
            let state = self.reconcile();
            let wanted = state.runners.iter().filter(|(name, _)| only.is_none_or(|only| only == *name));
            wanted.map(|(name, (.., runner))| (name.clone(), runner.sync())).collect()
        };
        asked.sort_by(|one, other| one.0.cmp(&other.0));
        let mut outcomes = Vec::new();
        for (name, answer) in asked {
            outcomes.push((name, answer.await));
        }
        outcomes
    }

    /// Reads a source's attachments until none is due or `deadline` has come. Only where sources
    /// are watched does the work go on after that. Gives a clause on what stood in the way.
    pub fn read_attachments(
        &self,
        name: &str,
        deadline: Instant,
    ) -> impl Future<Output = Option<String>> + use<> {
        let state = self.lock();
        let (lane, watches) =
            (state.runners.get(name).map(|(.., runner)| runner.attachments.clone()), state.watches);
        lane.iter().for_each(|lane| lane.start());
        async move {
            let lane = lane?;
            match tokio::time::timeout_at(deadline, lane.ended()).await {
                Ok(obstacle) => obstacle,
                Err(_) if watches => None,
                Err(_) => {
                    lane.stop();
                    lane.ended().await
                }
            }
        }
    }

    /// Tries those again whose failure may have passed since they were last tried.
    pub async fn try_again(&self, limit: Duration) -> Result<()> {
        let (mut troubles, now) = (self.app.records.troubles()?, self.app.clock.now());
        troubles.retain(|trouble| {
            let tried_at =
                self.reconcile().runners.get(&trouble.subject).map(|(.., it)| *it.tried_at.borrow());
            may_pass(&trouble.failure) && tried_at.is_some_and(|at| now.duration_since(at).abs() > JUST_TRIED)
        });
        let syncs = troubles.iter().map(|trouble| self.sync(Some(&trouble.subject)));
        let _ = tokio::time::timeout(limit, join_all(syncs)).await;
        Ok(())
    }

    /// Brings the sources up to date as far as `limit` allows.
    pub async fn catch_up(&self, limit: Duration) {
        let troubles = self.app.records.troubles().unwrap_or_default();
        let is_down =
            |name: &str| troubles.iter().any(|it| it.subject == name && it.times >= FAILURES_WHEN_DOWN);
        let keep_trying = async {
            let mut outcomes = self.sync(None).await;
            for tries in 1.. {
                outcomes.retain(|(name, outcome)| {
                    outcome.as_ref().is_err_and(may_pass) && (tries < CATCH_UP_TRIES || !is_down(name))
                });
                if outcomes.is_empty() {
                    return;
                }
                // Longer each time, since each may be a login.
                tokio::time::sleep(CATCH_UP_PAUSE * tries as u32).await;
                outcomes = join_all(outcomes.iter().map(|(name, _)| self.sync(Some(name)))).await.concat();
            }
        };
        let _ = tokio::time::timeout(limit, keep_trying).await;
    }

    fn reconcile(&self) -> MutexGuard<'_, State> {
        let (app, config) = (&self.app, self.app.config.current());
        let mut state = self.lock();
        let wanted: Vec<&Connection> = app.wiring.serving(&config, Purpose::Source).collect();
        let count = |connection: &Connection| {
            let of_lender = connection.lender.as_ref().map_or(0, |lender| app.reconnections(&lender.name));
            app.reconnections(&connection.name) + of_lender
        };
        state.runners.retain(|_, (connection, reconnections, runner)| {
            runner.is_alive() && wanted.contains(&&*connection) && *reconnections == count(connection)
        });
        app.rest_sources().unwrap_or_else(|failure| tracing::error!("cannot note a mode: {failure}"));
        for connection in wanted {
            let name = &connection.name;
            if !state.runners.contains_key(name) {
                match Runner::start(app.clone(), connection.clone(), state.watches) {
                    Ok(runner) => drop(
                        state.runners.insert(name.clone(), (connection.clone(), count(connection), runner)),
                    ),
                    failed => app.note_outcome(name, &failed),
                }
            }
        }
        // The problems of a connection that was taken out of the settings, or switched off, go with it.
        for trouble in app.records.troubles().unwrap_or_default() {
            let subject = trouble
                .subject
                .trim_end_matches(matins_store::Trouble::INCOMING)
                .trim_end_matches(ATTACHMENTS);
            let is_routine = [
                matins_agent::RULES,
                crate::dispatcher::SCHEDULE,
                crate::routines::MEMORY,
                crate::routines::JOURNAL,
                matins_actions::alarms::SUBJECT,
                matins_store::Trouble::DISK,
            ]
            .contains(&subject);
            let is_gone = config.connection(subject).is_err() || config.is_switched_off(subject);
            if !is_routine && is_gone && !app.is_problem_of_a_rule(subject) {
                app.note_outcome(&trouble.subject, &Ok(()));
            }
        }
        state
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn may_pass(failure: &Failure) -> bool {
    failure.remedy == Remedy::Wait && failure.retry_after.is_none()
}
