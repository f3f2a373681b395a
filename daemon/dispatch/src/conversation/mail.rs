//! The chat commands about mail.

use matins_actions::mail_rules::{ApplyRule, RemoveRule};
use matins_actions::{Context, Occasion, read};
use matins_agent::Agent;
use matins_attention::Scene;
use matins_domain::{About, Failure, Mention, Result};

use super::commands::{Command, change};
use super::reference::Numbers;
use super::response::Response;
use crate::Dispatcher;

impl Command<'_> {
    pub fn needs_a_model(&self) -> bool {
        self.name == "rule" && !matches!(verb(self.rest), ("apply" | "remove", _) | (_, ""))
    }
}

/// What `/rule` is to do, and the rest. Without a verb, the rule is previewed.
fn verb(typed: &str) -> (&'static str, &str) {
    let (first, rest) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
    let known =
        ["add", "preview", "apply", "remove"].into_iter().find(|verb| verb.eq_ignore_ascii_case(first));
    known.map_or(("preview", typed), |verb| (verb, rest.trim()))
}

pub(super) fn rule(owner: Context, numbers: &Numbers, typed: &str) -> Result<Response> {
    match verb(typed) {
        ("apply", which) => change(owner, ApplyRule { id: numbers.resolve(which)?, mails: Vec::new() }),
        ("remove", which) => change(owner, RemoveRule { id: numbers.resolve(which)? }),
        _ => {
            Err(Failure::rephrase("a rule needs words")
                .with_fix("Try /rule archive newsletters from Substack"))
        }
    }
}

impl Dispatcher {
    pub(super) async fn compile_rule(
        &self,
        typed: &str,
        occasion: &Occasion,
        hung_up: impl Future<Output = ()>,
    ) -> Result<Response> {
        let (phrases, (verb, words)) = (self.app.scene()?.phrases, verb(typed));
        let work = async |agent: &Agent| agent.compile_rule(words, verb == "add", occasion).await;
        Ok(match self.unless_stopped(occasion, work, hung_up).await? {
            Some(answer) => Response::of_answer(phrases, answer),
            None => Response::saying(phrases.get("stopped"), About::default()),
        })
    }

    pub(super) async fn unless_stopped<T>(
        &self,
        occasion: &Occasion,
        work: impl AsyncFnOnce(&Agent) -> Result<T>,
        hung_up: impl Future<Output = ()>,
    ) -> Result<Option<T>> {
        let (agent, stopper) = self.begin_turn(occasion.audience.side)?;
        let mut stop = stopper.subscribe();
        tokio::select! {
            answer = work(agent) => answer.map(Some),
            _ = stop.wait_for(|stop| *stop) => Ok(None),
            () = hung_up => Ok(None),
        }
    }
}

/// Its lines are numbered, for "/reply 2".
pub(super) fn unread(owner: Context, scene: &Scene) -> Result<Response> {
    let (digest, trace) = owner.trace(read::Unread {})?;
    let mut about = About::from(trace.about.label.clone());
    let text = digest.in_words(scene.phrases, |id| {
        let place = about.mentions.len() + 1;
        if let Some(mention) = trace.about.mentions.iter().find(|mention| mention.id == id) {
            about.mention(Mention { place: Some(place), ..mention.clone() });
        }
        format!("{place}. ")
    });
    Ok(Response::saying(text, about))
}
