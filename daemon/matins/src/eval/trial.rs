//! One scenario from start to end. It runs in the executor, since the real ledger is charged.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock, mpsc};

use jiff::Timestamp;
use matins_actions::App;
use matins_dispatch::{Agent, Dispatcher, Event, TRIAL};
use matins_domain::{Explain, Failure, Result};
use serde::{Deserialize, Serialize};

use super::facts;
use super::scenario::{Facts, Scenario};
use super::stage::Stage;
use crate::demo::week;
use crate::server::orders::Order;

#[derive(Serialize, Deserialize)]
pub struct Trial {
    pub name: String,
    pub keep: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub name: String,
    /// `None` if the model could not be asked.
    pub passed: Option<bool>,
    pub reason: Option<String>,
    pub outage: Option<Failure>,
    pub models: BTreeSet<String>,
    pub cost: Cost,
    pub seconds: f64,
    pub kept: Option<PathBuf>,
}

#[derive(Default, Clone, Copy, Serialize, Deserialize)]
pub struct Cost {
    pub calls: u64,
    /// Those of a model whose price is unknown, which `usd` leaves out.
    pub unpriced_calls: u64,
    pub usd: f64,
}

impl Order for Trial {
    const NAME: &str = "trial";
    type Output = Outcome;

    async fn carry_out(self, executor: Arc<Dispatcher>) -> Result<Outcome> {
        let (real, Self { name, keep }) = (&executor.app, self);
        let scenario = Scenario::all()?.into_iter().find(|scenario| scenario.name == name);
        let scenario = scenario.ok_or_else(|| {
            Failure::fix(format_args!("the daemon has no scenario \"{name}\""))
                .with_fix("Run `matins restart`.")
        })?;
        let folder = tempfile::Builder::new().prefix("matins-eval-").tempdir();
        let folder = folder.or_fix("cannot make a temporary folder")?;
        let mut stage = Stage::set(folder.path(), real, &scenario).await?;
        let (app, outage) = (stage.dispatcher.app.clone(), Arc::new(OnceLock::new()));
        stage.dispatcher.agent = Some(Agent::on_trial(app.clone(), real.clone(), outage.clone()));

        let start = real.clock.now();
        let earlier = Cost::since(real, start)?;
        let facts = if let Some(routine) = &scenario.run {
            stage.dispatcher.run(routine).await?;
            facts::of_routine(&app.scene()?)?
        } else {
            chat(&stage, &scenario.say).await?
        };
        let (outage, sessions) = (outage.get().cloned(), app.records.sessions()?);
        let reason =
            outage.as_ref().map_or_else(|| scenario.fault(&facts), |it| Ok(Some(it.cause.clone())))?;
        let mut kept = None;
        if keep && reason.is_some() && outage.is_none() {
            let transcripts = (1..).zip(&sessions).map(|(number, _)| app.records.transcript(number));
            let transcripts = serde_json::json!(transcripts.collect::<Result<Vec<_>>>()?);
            week::save(&folder.path().join("transcript.json"), &format!("{transcripts:#}"))?;
            kept = Some(folder.keep());
        }
        let cost = Cost::since(real, start)?.less(earlier);
        drop((stage, app));
        real.rest();
        Ok(Outcome {
            passed: outage.is_none().then_some(reason.is_none()),
            models: sessions.into_iter().map(|session| session.model).collect(),
            seconds: real.clock.now().duration_since(start).as_secs_f64(),
            name,
            reason,
            outage,
            cost,
            kept,
        })
    }
}

async fn chat(stage: &Stage, text: &str) -> Result<Facts> {
    let (before, (called, calls)) = (facts::state(stage)?, mpsc::channel());
    let on_event = |event| {
        if let Event::Tool { name, .. } = event {
            let _ = called.send(format!("a call of {name}"));
        }
    };
    let exec = matins_dispatch::Exec { text: text.to_owned(), ..Default::default() };
    stage.dispatcher.exec(exec, &on_event, std::future::pending()).await;
    let mut facts = facts::of_chat(stage, &before)?;
    facts.findings.splice(..0, calls.try_iter());
    Ok(facts)
}

impl Cost {
    /// The ledger counts in whole seconds, so this may include the end of the trial before.
    fn since(real: &App, start: Timestamp) -> Result<Self> {
        let spending = real.records.spending(start, Timestamp::MAX)?.into_iter();
        Ok(spending.filter(|spent| spent.process == TRIAL).fold(Self::default(), |sum, spent| {
            let unpriced_calls = if spent.usd.is_none() { spent.calls } else { 0 };
            sum.plus(Self { calls: spent.calls, unpriced_calls, usd: spent.usd.unwrap_or_default() })
        }))
    }

    pub fn plus(self, more: Self) -> Self {
        let unpriced_calls = self.unpriced_calls + more.unpriced_calls;
        Self { calls: self.calls + more.calls, unpriced_calls, usd: self.usd + more.usd }
    }

    fn less(self, part: Self) -> Self {
        let unpriced_calls = self.unpriced_calls - part.unpriced_calls;
        Self { calls: self.calls - part.calls, unpriced_calls, usd: self.usd - part.usd }
    }
}
