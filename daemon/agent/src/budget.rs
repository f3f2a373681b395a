//! Books a call's worst case against the caps before it is made, and what it used afterwards.

use std::sync::Arc;

use matins_actions::Served;
use matins_attention::{Cap, NEARLY, Reached};
use matins_config::Settings;
use matins_domain::{Completion, Failure, Result, Turn, Usage};
use matins_store::{Call, Limit, Unit};

use crate::TRIAL;
use crate::model::Model;
use crate::process::Process;

/// Vendors scale an image down, to about 5,000 tokens at most.
const MOST_TOKENS_PER_IMAGE: u64 = 6000;

pub(crate) struct Allowance {
    pub usd: f64,
    pub calls: u64,
}

pub(crate) struct Booking {
    entry: i64,
    /// Those that it counts against.
    caps: Vec<Cap>,
}

/// A cap of 0 stops free models too.
pub(crate) fn require_switched_on(settings: &Settings, process: &Process) -> Result<()> {
    let (subject, key) = match () {
        () if settings.daily_usd == 0.0 => ("models".to_owned(), "daily_usd".to_owned()),
        () if settings.monthly_usd == Some(0.0) => ("models".to_owned(), "monthly_usd".to_owned()),
        () if settings.process_usd.get(process.name) == Some(&0.0) => {
            (format!("models for {}", process.name), format!("processes.{}", process.name))
        }
        () => return Ok(()),
    };
    Err(Failure::fix(format_args!("{subject} are switched off"))
        .with_fix(format_args!("Set budget.{key} above 0.")))
}

/// A token is at least a byte, and writing to the cache is the dearest way to send one.
fn worst_case(request: &Completion) -> Usage {
    let bytes = serde_json::to_vec(request).map_or(0, |json| json.len() as u64);
    let images = |turn: &Turn| if let Turn::Illustrated(images, _) = turn { images.len() as u64 } else { 0 };
    let cache_write = bytes + MOST_TOKENS_PER_IMAGE * request.turns.iter().map(images).sum::<u64>();
    Usage { cache_write, output: request.max_output_tokens.into(), ..Usage::default() }
}

impl Model<'_> {
    /// The inner failure is that it would pass a cap.
    pub fn book(&self, served: &Served, session: i64, request: &Completion) -> Result<Result<Booking>> {
        let (payer, config) = (&self.agent.payer, self.agent.payer.config.current());
        let (process, share) = match self.agent.trial {
            Some(_) => (TRIAL, NEARLY),
            None => (self.process.name, self.process.budget_share),
        };
        let (moment, worst) = (payer.moment(&config)?, worst_case(request));
        let is_free = served.price.is_some_and(|price| price.usd(worst) == 0.0);
        let occasion = self.terms.occasion.as_ref().map(|occasion| occasion.key.as_str());
        if let Some((Allowance { usd, calls }, occasion)) = self.allowance.as_ref().zip(occasion) {
            let so_far = payer.records.consumed_by(occasion)?;
            let most_usd =
                so_far.usd.unwrap_or_default() + served.price.map_or(0.0, |price| price.usd(worst));
            // No other model stands in for it, so these are not the inner failure.
            if so_far.calls >= *calls {
                return Err(Failure::fix(format_args!("it has made all its {calls} calls")));
            }
            if !is_free && most_usd > *usd {
                return Err(Failure::fix(format_args!("the next call could pass its budget of ${usd:.2}")));
            }
        }
        let mut caps = Cap::all(&config.settings, &moment);
        caps.retain(|Cap { limit, .. }| {
            let is_its_own = limit.process.as_ref().is_none_or(|only| only == process);
            !is_free && is_its_own && (limit.unit == Unit::Usd) == served.price.is_some()
        });
        let share_of = |cap: &Cap| if cap.limit.process.is_some() { 1.0 } else { share };
        let limit = |cap: &Cap| Limit { most: cap.limit.most * share_of(cap), ..cap.limit.clone() };
        let session = Arc::ptr_eq(&self.agent.app, payer).then_some(session);
        let call =
            Call { at: moment.now, session, occasion, process, model: &served.id, price: served.price };
        let cap = match payer.records.reserve(&call, worst, &caps.iter().map(limit).collect::<Vec<_>>())? {
            Ok(entry) => return Ok(Ok(Booking { entry, caps })),
            Err(passed) => &caps[passed],
        };
        self.warn(cap, if share_of(cap) < 1.0 { Reached::Nearly } else { Reached::Wholly })?;
        Ok(Err(Failure::wait(format_args!("too little is left of {}", cap.in_words())).with_fix(cap.fix())))
    }

    /// Without `usage`, the call stays booked at its worst case.
    pub fn settle(&self, booking: &Booking, served: &Served, usage: Option<Usage>) -> Result<()> {
        let ledger = &self.agent.payer.records;
        if let Some(usage) = usage {
            ledger.settle(booking.entry, usage, served.price)?;
        }
        for cap in &booking.caps {
            if ledger.used(&cap.limit)? >= NEARLY * cap.limit.most {
                self.warn(cap, Reached::Nearly)?;
            }
        }
        Ok(())
    }

    fn warn(&self, cap: &Cap, reached: Reached) -> Result<()> {
        if cap.note(&self.agent.payer.records, reached)? {
            self.agent.payer.stirred.notify_one();
        }
        Ok(())
    }
}
