//! Which run serves a request: the one that waits for its tool results, a resumed one, or a new one.

use std::path::PathBuf;

use async_trait::async_trait;
use matins_domain::{
    Backend, Completion, Connection, ListedModel, OnText, Price, Reply, Result, Said, Tier, Turn, Usage,
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::Mutex;

use super::program::Cli;
use super::room::Room;
use super::run::{Run, Step, sum};
use super::vendor::Vendor;
use super::{Settings, probe, prompt};
use crate::model::{list_price, require_valid};

const BYTES_PER_TOKEN: u64 = 4;

pub struct CliBackend {
    pub cli: Cli,
    pub settings: Settings,
    /// A request takes it out, so one that fails or is cancelled ends the CLI.
    paused: Mutex<Option<Paused>>,
}

struct Paused {
    run: Run,
    /// Of the request that it has answered with calls.
    digest: String,
    booked: Booked,
}

/// What the ledger has been told of a run's tokens, which a CLI reports only at the end.
#[derive(Default)]
struct Booked {
    in_earlier_runs: Usage,
    /// For its replies with calls, which may be all that it gets to make.
    estimated: Usage,
}

/// Kept with a finished run.
#[derive(Serialize, Deserialize)]
struct Parked {
    session: String,
    /// Of the transcript. If Matins's has changed since, as when words are erased, the CLI's is void.
    digest: String,
    tokens: [u64; 4],
}

impl CliBackend {
    pub fn of(vendor: &'static dyn Vendor, connection: &Connection, folder: PathBuf) -> Result<Self> {
        let settings: Settings = connection.parse_settings()?;
        require_valid(&settings.prices)?;
        let cli = Cli::new(vendor, folder, &settings.place)?;
        let cli = cli.with_own(settings.api_url.as_deref(), connection.secret.as_ref())?;
        Ok(Self { cli, settings, paused: Mutex::default() })
    }

    async fn exchange(&self, request: &Completion, on_text: Option<&OnText<'_>>) -> Result<Reply> {
        let (run, mut booked, step) = self.step(request, on_text.unwrap_or(&|_| {})).await?;
        let mut said = Said { text: step.text, calls: step.calls, ..Said::default() };
        if !said.calls.is_empty() {
            let output = said.calls.iter().map(|call| tokens_in(&call.arguments)).sum();
            // Only the growth, since the rest comes from the cache if it is sent again at all.
            let input = tokens_in(request).saturating_sub(booked.estimated.input);
            let usage = Usage { input, output, ..Usage::default() };
            booked.estimated = sum(booked.estimated, usage, u64::saturating_add);
            *self.paused.lock().await = Some(Paused { run, digest: digest(request, &request.turns), booked });
            return Ok(Reply { said, usage: Some(usage) });
        }
        let usage = run.usage.filter(|usage| *usage != Usage::default()).map(|usage| booked.rest_of(usage));
        // Only a conversation is streamed, and only one without photos is taken up again.
        if on_text.is_some() && prompt::images(&request.turns).is_empty() {
            said.opaque = self.park(run, request, &said.text).map(|room| json!({ "room": room }));
        }
        Ok(Reply { said, usage })
    }

    async fn step(&self, request: &Completion, on_text: &OnText<'_>) -> Result<(Run, Booked, Step)> {
        let (cli, paused) = (&self.cli, self.paused.lock().await.take());
        if let Some(Paused { mut run, digest: known, booked }) = paused
            && let [asked @ .., Turn::Assistant(_), Turn::ToolResults(results)] = &request.turns[..]
            && digest(request, asked) == known
        {
            run.answer(results);
            return run.step(cli, on_text).await.map(|step| (run, booked, step));
        }
        probe::require_proof(cli, &request.model).await?;
        if let Some((room, parked, news)) = self.claim(request) {
            let mut run = Run::start(cli, room, request, (Some(&parked.session), news)).await?;
            let outcome = run.step(cli, on_text).await;
            // Otherwise it has lost the session, and has asked no model yet.
            if run.has_begun {
                let [input, cache_read, cache_write, output] = parked.tokens;
                let in_earlier_runs = Usage { input, cache_read, cache_write, output };
                return outcome.map(|step| (run, Booked { in_earlier_runs, ..Booked::default() }, step));
            }
        }
        let mut run = Run::start(cli, Room::new(&cli.folder)?, request, (None, &request.turns)).await?;
        run.step(cli, on_text).await.map(|step| (run, Booked::default(), step))
    }

    fn park(&self, run: Run, request: &Completion, text: &str) -> Option<String> {
        let Usage { input, cache_read, cache_write, output } =
            run.usage.filter(|_| self.cli.facts().counts_across_runs).unwrap_or_default();
        let parked = Parked {
            session: run.session.clone()?,
            digest: digest(request, &(&request.turns, text)),
            tokens: [input, cache_read, cache_write, output],
        };
        run.into_room().park(&json!(parked).to_string())
    }

    /// With the turns that have come since.
    fn claim<'a>(&self, request: &'a Completion) -> Option<(Room, Parked, &'a [Turn])> {
        let last = request.turns.iter().rposition(|turn| matches!(turn, Turn::Assistant(_)))?;
        let (asked, [Turn::Assistant(said), news @ ..]) = request.turns.split_at(last) else { return None };
        let (room, note) = Room::claim(&self.cli.folder, said.opaque.as_ref()?["room"].as_str()?)?;
        let parked: Parked = serde_json::from_str(&note).ok()?;
        (parked.digest == digest(request, &(asked, &said.text))).then_some((room, parked, news))
    }

    /// With its origin.
    fn known_price(&self, model: &str) -> Option<(Price, String)> {
        let own = self.settings.prices.get(model).map(|price| (*price, "config.toml".to_owned()));
        let meant = || probe::model_behind(&self.cli, model).unwrap_or_else(|| model.to_owned());
        let is_metered = self.settings.metered || self.cli.bills_a_key_from_the_environment();
        own.or_else(|| is_metered.then(meant).and_then(|model| list_price(&model)))
    }
}

impl Booked {
    /// What makes the run's entries add up to the CLI's count.
    fn rest_of(mut self, reported: Usage) -> Usage {
        let mut usage = sum(reported, self.in_earlier_runs, u64::saturating_sub);
        for count in [&mut usage.input, &mut usage.cache_write, &mut usage.cache_read] {
            let covered = self.estimated.input.min(*count);
            (*count, self.estimated.input) = (*count - covered, self.estimated.input - covered);
        }
        Usage { output: usage.output.saturating_sub(self.estimated.output), ..usage }
    }
}

fn tokens_in(message: &impl Serialize) -> u64 {
    serde_json::to_vec(message).map_or(0, |json| json.len() as u64) / BYTES_PER_TOKEN
}

fn digest(request: &Completion, turns: &(impl Serialize + ?Sized)) -> String {
    let whole = serde_json::to_vec(&(&request.model, &request.system, &request.tools, turns));
    blake3::hash(&whole.unwrap_or_default()).to_string()
}

#[async_trait]
impl Backend for CliBackend {
    async fn complete(&self, request: &Completion) -> Result<Reply> {
        self.exchange(request, None).await
    }

    async fn stream(&self, request: &Completion, on_text: &OnText<'_>) -> Result<Reply> {
        self.exchange(request, Some(on_text)).await
    }

    fn model_for(&self, tier: Tier) -> String {
        let Settings { lite, medium, high, .. } = &self.settings;
        [lite, medium, high][tier as usize].clone()
    }

    fn price(&self, model: &str) -> Option<Price> {
        self.known_price(model).map(|(price, _)| price)
    }

    /// Wherever its model is, the CLI itself talks to its maker.
    fn is_local(&self, _: &str) -> bool {
        false
    }

    fn calls_piecemeal(&self) -> bool {
        true
    }

    /// If it takes photos, it is still up to its model.
    async fn sees(&self, _: &str) -> Option<bool> {
        (!self.cli.facts().takes_photos).then_some(false)
    }

    async fn models(&self) -> Result<Option<Vec<ListedModel>>> {
        let mut listed = self.cli.vendor.models(&self.cli).await?;
        for model in &mut listed {
            if let Some((price, origin)) = self.known_price(&model.id) {
                (model.price, model.price_from) = (Some(price), Some(origin));
            }
        }
        Ok((!listed.is_empty()).then_some(listed))
    }
}
