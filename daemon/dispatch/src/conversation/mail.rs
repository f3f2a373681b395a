//! The chat commands about mail.

use matins_actions::mail_rules::{ApplyRule, RemoveRule};
use matins_actions::{Context, Occasion, read};
use matins_attention::Scene;
use matins_domain::{About, Failure, Mention, Result};

use super::commands::{Command, change};
use super::response::Response;
use super::{Exchange, reference};
use crate::Dispatcher;

impl Command<'_> {
    pub fn needs_a_model(&self) -> bool {
        self.name == "reply"
            || self.name == "rule" && !matches!(verb(self.rest), ("apply" | "remove", _) | (_, ""))
    }
}

/// What `/rule` is to do, and the rest. Without a verb, the rule is previewed.
fn verb(typed: &str) -> (&'static str, &str) {
    let (first, rest) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
    let known =
        ["add", "preview", "apply", "remove"].into_iter().find(|verb| verb.eq_ignore_ascii_case(first));
    known.map_or(("preview", typed), |verb| (verb, rest.trim()))
}

pub(super) fn rule(owner: Context, scene: &Scene, typed: &str) -> Result<Response> {
    match verb(typed) {
        ("apply", which) => {
            change(owner, ApplyRule { id: reference::resolve(scene, which)?, mails: Vec::new() })
        }
        ("remove", which) => change(owner, RemoveRule { id: reference::resolve(scene, which)? }),
        _ => {
            Err(Failure::rephrase("a rule needs words")
                .with_fix("Try /rule archive newsletters from Substack"))
        }
    }
}

impl Dispatcher {
    pub(super) async fn obey_with_model(
        &self,
        command: &Command<'_>,
        exchange: &Exchange<'_>,
        occasion: &Occasion,
        hung_up: impl Future<Output = ()>,
    ) -> Result<Response> {
        self.enter(exchange, self.quotes(exchange.channel, exchange.incoming)?, "", occasion)?;
        let (scene, (agent, stopper)) = (self.app.scene_for(occasion)?, self.begin_turn()?);
        let work = async {
            if command.name == "rule" {
                let (verb, words) = verb(command.rest);
                return agent.compile_rule(words, verb == "add", occasion).await;
            }
            let (mail, wish) = reference::and_words(&scene, command.rest)?;
            agent.draft_reply(mail.parse()?, wish, occasion).await
        };
        let (mut stop, stopped) =
            (stopper.subscribe(), Response::saying(scene.phrases.get("stopped"), About::default()));
        tokio::select! {
            answer = work => Ok(Response::of_answer(scene.phrases, answer?)),
            _ = stop.wait_for(|stop| *stop) => Ok(stopped),
            () = hung_up => Ok(stopped),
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
