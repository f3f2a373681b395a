//! One call to one model: book, call, settle, and say whose fault a failure is.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use matins_domain::{Completion, Failure, Label, OnText, Remedy, Result, Said, Turn, Usage};
use tokio::time::{Instant, sleep, sleep_until};

use crate::model::Model;

/// A trial scores what a model decides, and only reports how long it took.
const PATIENCE_ON_TRIAL: Duration = Duration::from_mins(5);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fault {
    /// Another model would fare no better.
    Request,
    Backend,
    Budget,
}

pub(crate) struct Miss {
    pub fault: Fault,
    pub failure: Failure,
}

pub(crate) fn has_images(request: &Completion) -> bool {
    request.turns.iter().any(|turn| matches!(turn, Turn::Illustrated(..)))
}

/// llama.cpp and Ollama refuse an image with status 500, which otherwise means "try again".
pub(crate) fn blames_images(failure: &Failure) -> bool {
    let cause = failure.cause.to_lowercase();
    ["image", "vision", "multimodal"].iter().any(|word| cause.contains(word))
}

impl Miss {
    fn of(failure: Failure, request: &Completion) -> Self {
        match failure.remedy {
            // The request is Matins's, so it is not for the owner to rephrase.
            Remedy::Rephrase => {
                Self { fault: Fault::Request, failure: Failure { remedy: Remedy::Fix, ..failure } }
            }
            _ if has_images(request) && blames_images(&failure) => Self { fault: Fault::Request, failure },
            _ => Self { fault: Fault::Backend, failure },
        }
    }
}

impl Model<'_> {
    /// `seen` is the label of the request. The outer failure is Matins's own.
    pub async fn call(
        &self,
        session: i64,
        (request, seen): (&Completion, &Label),
        deadline: Instant,
        on_text: Option<&OnText<'_>>,
    ) -> Result<Result<Said, Miss>> {
        let (agent, served) = (self.agent, self.serving());
        // Another session may have been told to wait since this one began.
        if let Some(rest) = agent.rest_of(&served)?.filter(|rest| rest.is_demanded) {
            return Ok(Err(Miss { fault: Fault::Backend, failure: agent.still_resting(&served, rest)? }));
        }
        let booking = match self.book(&served, session, request)? {
            Ok(booking) => booking,
            Err(failure) => return Ok(Err(Miss { fault: Fault::Budget, failure })),
        };
        let deadline = agent.trial.as_ref().map_or(deadline, |_| Instant::now() + PATIENCE_ON_TRIAL);
        let has_spoken = AtomicBool::new(false);
        let pass_on = |piece: &str| {
            has_spoken.store(true, Relaxed);
            on_text.iter().for_each(|on_text| on_text(piece));
        };
        let asking = match on_text {
            Some(_) => served.backend.stream(request, &pass_on),
            None => served.backend.complete(request),
        };
        let giving_way = async {
            sleep(Duration::from_secs(self.scene.config.settings.failover_seconds.into())).await;
            if has_spoken.load(Relaxed) || self.successor(seen, Fault::Backend).is_err() {
                std::future::pending::<()>().await;
            }
        };
        let reply = tokio::select! {
            biased;
            reply = asking => Some(reply),
            () = sleep_until(deadline) => None,
            () = giving_way => None,
        };
        let usage = match &reply {
            Some(Ok(reply)) => reply.usage,
            // A refusal costs nothing, but what an answer that broke off has cost is not known.
            Some(Err(failure)) if !(failure.has_spent_tokens || has_spoken.load(Relaxed)) => {
                Some(Usage::default())
            }
            _ => None,
        };
        self.settle(&booking, &served, usage)?;
        let late = || Err(Failure::wait(format_args!("{} did not answer in time", served.connection)));
        let reply = reply.unwrap_or_else(late);
        let outcome = reply.clone().map(|reply| reply.said).map_err(|failure| Miss::of(failure, request));
        match &outcome {
            Err(Miss { fault: Fault::Backend, failure }) => agent.begin_rest(&served, failure)?,
            _ => agent.end_rest(&served)?,
        }
        // Another model of the same connection must not hide that one is failing, or have it announced anew.
        if reply.is_err()
            || !agent.payer.records.has_resting_model(&served.connection, agent.payer.clock.now())?
        {
            agent.app.note_outcome(&served.connection, &reply);
        }
        Ok(outcome)
    }
}
