//! The model that serves a process, and one call to it: reserve, call, settle.

use std::sync::Arc;
use std::time::Duration;

use matins_actions::{Served, Terms};
use matins_attention::Scene;
use matins_domain::{Backend, Completion, Failure, OnText, Price, Result, Said, Tier, Turn, Usage};
use matins_store::{Call, Limits};
use tokio::time::{Instant, timeout_at};

use crate::process::{BACKGROUND_SHARE, Process};
use crate::{Agent, BUDGET, RULES, TRIAL};

/// A trial scores what a model decides, and only reports how long it took.
const PATIENCE_ON_TRIAL: Duration = Duration::from_mins(5);
/// Vendors scale an image down, to about 5,000 tokens at most.
const MOST_TOKENS_PER_IMAGE: u64 = 6000;

pub(crate) struct Model<'a> {
    pub agent: &'a Agent,
    pub scene: &'a Scene<'a>,
    pub process: &'static Process,
    /// What its sessions may do and see. A process adds to them before it begins one.
    pub terms: Terms,
    pub tier: Tier,
    pub connection: String,
    pub id: String,
    backend: Box<dyn Backend>,
    price: Option<Price>,
}

impl Agent {
    /// A fault is also recorded as a problem.
    pub(crate) fn model<'a>(&'a self, scene: &'a Scene, process: &'static Process) -> Result<Model<'a>> {
        self.open_model(scene, process).inspect_err(|failure| self.note_outage(failure))
    }

    fn open_model<'a>(&'a self, scene: &'a Scene, process: &'static Process) -> Result<Model<'a>> {
        let (app, config) = (&self.app, &scene.config);
        let tier = (process.tier)(&config.settings.tiers);
        let Some(Served { connection, backend }) = app.wiring.served(config, tier) else {
            return Err(Failure::fix("no model is connected").with_fix("Run `matins connect model`."));
        };
        if config.settings.daily_usd == 0.0 {
            return Err(Failure::fix("models are switched off").with_fix("Set budget.daily_usd above 0."));
        }
        let (backend, id) =
            backend.inspect_err(|failure| app.note_outcome::<()>(&connection, &Err(failure.clone())))?;
        let (is_remote, masks) = (!backend.is_local(&id), app.memory().masks());
        app.note_outcome(RULES, &masks);
        // Without knowing what the owner wants masked, nothing leaves the machine.
        let masks = if is_remote { masks? } else { masks.unwrap_or_default() };
        let terms = Terms {
            tools: process.tools.to_vec(),
            is_remote,
            masks,
            spheres: scene.spheres(),
            ..Terms::default()
        };
        Ok(Model {
            agent: self,
            scene,
            process,
            terms,
            tier,
            connection,
            price: backend.price(&id),
            backend,
            id,
        })
    }
}

impl Model<'_> {
    pub async fn call(
        &self,
        session: i64,
        request: &Completion,
        deadline: Instant,
        on_text: Option<&OnText<'_>>,
    ) -> Result<Said> {
        let (app, ledger) = (&self.agent.app, &self.agent.payer.records);
        let reserved = self.reserve(session, request);
        app.note_outcome(BUDGET, &reserved);
        let entry = reserved.inspect_err(|failure| self.agent.note_outage(failure))?;
        let deadline = self.agent.trial.as_ref().map_or(deadline, |_| Instant::now() + PATIENCE_ON_TRIAL);
        let reply = match on_text {
            Some(on_text) => timeout_at(deadline, self.backend.stream(request, on_text)).await,
            None => timeout_at(deadline, self.backend.complete(request)).await,
        };
        // A call that was cut off, or whose usage is not reported, stays booked at its worst case.
        let usage = reply
            .as_ref()
            .ok()
            .and_then(|reply| reply.as_ref().map_or(Some(Usage::default()), |reply| reply.usage));
        if let Some(usage) = usage {
            ledger.settle(entry, usage, self.price)?;
        }
        let reply = reply.unwrap_or_else(|_| Err(Failure::wait("the model did not answer in time")));
        app.note_outcome(&self.connection, &reply);
        Ok(reply.inspect_err(|failure| self.agent.note_outage(failure))?.said)
    }

    /// One of which nothing is known is tried.
    pub async fn may_take_images(&self) -> bool {
        self.backend.sees(&self.id).await != Some(false)
    }

    fn reserve(&self, session: i64, request: &Completion) -> Result<i64> {
        let (payer, config) = (&self.agent.payer, self.agent.payer.config.current());
        let (process, share) = match self.agent.trial {
            Some(_) => (TRIAL, BACKGROUND_SHARE),
            None => (self.process.name, self.process.budget_share),
        };
        let settings = &config.settings;
        let moment = payer.moment(&config)?;
        // A token is at least a byte, and writing to the cache is the dearest way to send one.
        let bytes = serde_json::to_vec(request).map_or(0, |json| json.len() as u64);
        let images =
            |turn: &Turn| if let Turn::Illustrated(images, _) = turn { images.len() as u64 } else { 0 };
        let cache_write = bytes + MOST_TOKENS_PER_IMAGE * request.turns.iter().map(images).sum::<u64>();
        let worst = Usage { cache_write, output: request.max_output_tokens.into(), ..Usage::default() };
        let session = Arc::ptr_eq(&self.agent.app, payer).then_some(session);
        let call = Call { at: moment.now, session, process, model: &self.id, price: self.price };
        let limits = Limits {
            since: moment.day(0),
            usd: settings.daily_usd * share,
            unpriced_tokens: (settings.daily_tokens as f64 * share) as u64,
        };
        payer.records.reserve(&call, worst, &limits)?.ok_or_else(|| {
            let key = if self.price.is_some() { "budget.daily_usd" } else { "budget.daily_tokens" };
            Failure::wait("today's allowance for models is spent, so the rules work alone")
                .with_fix(format_args!("To spend more, raise {key}."))
        })
    }
}
