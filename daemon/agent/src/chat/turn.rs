//! The steps of one turn: ask the model, run its tools, and see whether to go on.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use matins_actions::Change;
use matins_attention::Evidence;
use matins_config::Work;
use matins_domain::{Failure, Result, Said, ToolResult, Turn};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::thread::Thread;
use super::{Ending, Event, Listener, Progress, Schema, Unseen, photos};
use crate::model::Model;
use crate::session::Session;

/// A local model on a laptop can take this long.
const PATIENCE: Duration = Duration::from_secs(300);
/// A model that was told twice how to make a call will not get it right the next five times.
const MOST_GARBLED_STEPS: usize = 3;
/// And neither will one that was told twice what is wrong with its JSON.
const MOST_MISFITS: usize = 3;

#[derive(serde::Deserialize)]
struct Refusal {
    error: String,
}

pub(super) struct ChatTurn<'a> {
    pub model: &'a Model<'a>,
    pub words: &'a str,
    pub listener: Listener<'a>,
    pub thread: Thread,
    pub session: Session<'a>,
    pub said: Vec<String>,
    /// Each call so far with its result, for a session that takes over in mid-turn.
    pub steps: Vec<String>,
    /// What a fresh session made of the owner's words, once one was asked.
    pub ruling: Option<Vec<Change>>,
    pub unseen: Option<Unseen>,
    pub schema: Option<&'a Schema>,
    /// The latest answer that had to fit it, or what is wrong with that.
    pub output: Option<Result<Value, String>>,
}

impl ChatTurn<'_> {
    pub async fn run(&mut self) -> Result<Ending> {
        let (mut stop, mut last_calls) = (self.listener.stop.clone(), Value::Null);
        let (model, mut garbled_steps, mut misfits) = (self.model, 0, 0);
        for _ in (0..).take_while(|step| *step < model.most_steps()) {
            let garbled_before = self.session.mandate.tally().garbled;
            let said = tokio::select! {
                biased;
                Ok(_) = stop.wait_for(|stop| *stop) => return Ok(Ending::Stopped),
                said = self.ask_with_or_without_photos() => said?,
            };
            if said.is_cut && said.calls.is_empty() {
                return Ok(Ending::Cut(
                    self.session.cut_off().with_fix("Ask for the rest, or for less at a time."),
                ));
            }
            if let Some(Err(why)) = self.output.as_ref().filter(|_| said.calls.is_empty()) {
                misfits += 1;
                if misfits < MOST_MISFITS {
                    self.session.append(vec![Turn::User(format!(
                        "That does not fit: {why}\nGive the JSON alone."
                    ))])?;
                    continue;
                }
            }
            let calls: Value = said.calls.iter().map(|call| json!([call.name, call.arguments])).collect();
            // A model that repeats itself would go on doing so.
            if said.calls.is_empty() || calls == std::mem::replace(&mut last_calls, calls.clone()) {
                return Ok(Ending::Finished);
            }
            let (mut results, mut held) = (Vec::new(), Vec::new());
            for call in &said.calls {
                (self.listener.on_event)(Event::Tool {
                    name: call.name.clone(),
                    arguments: call.arguments.clone(),
                });
                let held_before = self.session.mandate.tally().held.len();
                let result = results.push_mut(self.session.use_tool(call));
                if let Ok(Refusal { error }) = serde_json::from_str(&result.text) {
                    (self.listener.on_event)(Event::ToolFailed { cause: error });
                }
                held.push(self.session.mandate.tally().held.len() > held_before);
            }
            if held.contains(&true) {
                let instead = tokio::select! {
                    biased;
                    Ok(_) = stop.wait_for(|stop| *stop) => {
                        self.session.mandate.tally().held.clear();
                        return self.model.recover_changes(&self.session.mandate).map(|()| Ending::Stopped);
                    }
                    instead = self.ask_afresh() => instead,
                };
                if let Some(text) = instead {
                    results
                        .iter_mut()
                        .zip(held)
                        .filter(|(_, held)| *held)
                        .for_each(|(result, _)| result.text.clone_from(&text));
                }
            }
            let is_garbled = self.session.mandate.tally().garbled - garbled_before == said.calls.len();
            garbled_steps = if is_garbled { garbled_steps + 1 } else { 0 };
            self.go_on(&said, results)?;
            if (self.listener.is_steered)() {
                let (words, steps) = (self.words.to_owned(), std::mem::take(&mut self.steps));
                return Ok(Ending::Steered(Progress { words, steps, label: self.session.mandate.label() }));
            }
            if garbled_steps == MOST_GARBLED_STEPS {
                return Ok(Ending::Failed(Failure::fix("the model kept calling its tools wrongly")));
            }
        }
        Ok(Ending::Failed(Failure::fix(format_args!(
            "the model had not finished after {} steps",
            model.most_steps()
        ))))
    }

    async fn ask_with_or_without_photos(&mut self) -> Result<Said> {
        let refusal = match self.ask().await {
            Err(failure) if !self.thread.photos.is_empty() && photos::may_be_their_fault(&failure) => failure,
            outcome => return outcome,
        };
        self.thread.photos.clear();
        self.start_linked_session()?;
        let said = self.ask().await?;
        self.thread.give_up_photos();
        self.unseen = Some(Unseen::Refused(refusal.cause));
        Ok(said)
    }

    fn start_linked_session(&mut self) -> Result<()> {
        let tally = std::mem::take(&mut *self.session.mandate.tally());
        let next = self.thread.take_over(self.model, tally, &self.steps)?;
        self.session.voice = std::mem::replace(&mut self.session, next).voice;
        Ok(())
    }

    /// The words are passed on as they come, each once it is whole and can be vetted.
    async fn ask(&mut self) -> Result<Said> {
        let request = &self.session.request;
        let given = request.turns.iter().flat_map(|turn| match turn {
            Turn::User(text) | Turn::Illustrated(_, text) => vec![text.as_str()],
            Turn::ToolResults(results) => results.iter().map(|result| result.text.as_str()).collect(),
            Turn::Assistant(_) => Vec::new(),
        });
        let given = given.chain([request.system.as_str()]).collect::<Vec<_>>().join("\n");
        let evidence = Evidence::new(given, self.session.mandate.label().outside);
        if let Some(schema) = self.schema {
            let said = self.session.ask(Instant::now() + PATIENCE, None).await?;
            self.output =
                said.calls.is_empty().then(|| schema.read(&said.text, &|text| evidence.vet_words(text)));
            return Ok(said);
        }
        let (on_event, unsent) = (self.listener.on_event, Mutex::new(String::new()));
        let on_text = |piece: &str| {
            let mut unsent = unsent.lock().unwrap_or_else(PoisonError::into_inner);
            unsent.push_str(piece);
            if let Some(end) = unsent.rfind([' ', '\n', '。']).map(|gap| unsent.ceil_char_boundary(gap + 1))
            {
                on_event(Event::Text { text: evidence.vet_words(unsent.drain(..end).as_str()) });
            }
        };
        let said = self.session.ask(Instant::now() + PATIENCE, Some(&on_text)).await?;
        if !said.text.trim().is_empty() {
            on_text("\n");
        }
        self.said.extend(
            Some(evidence.vet(&said.text)).filter(|text| !text.is_empty() && !self.said.contains(text)),
        );
        Ok(said)
    }

    /// The result for the standing changes that were held, if others were made in their place.
    async fn ask_afresh(&mut self) -> Option<String> {
        if self.ruling.is_none() {
            self.ruling =
                Some(self.model.instruct(self.words, &self.thread.entries, &self.session.mandate).await);
        }
        let changes = self.ruling.as_ref().filter(|changes| !changes.is_empty())?;
        let mut tally = self.session.mandate.tally();
        tally.held.clear();
        let label = tally.touched.label.clone();
        if !self.model.may_see(&label) {
            return Some(json!({ "done": true }).to_string());
        }
        tally.seen.label.absorb(&label);
        let done: Vec<&str> = changes.iter().map(|change| change.text.as_str()).collect();
        Some(
            self.model.tool_result(
                json!({ "done": done, "note": "This is all that the owner's words asked for." }),
            ),
        )
    }

    /// A skill brings other tools, and those need a session of their own.
    fn go_on(&mut self, said: &Said, results: Vec<ToolResult>) -> Result<()> {
        let steps = said.calls.iter().zip(&results).filter(|(call, _)| call.name != "skill");
        self.steps.extend(
            steps.map(|(call, result)| format!("{} {} → {}", call.name, call.arguments, result.text)),
        );
        self.session.append(vec![Turn::ToolResults(results)])?;
        let wanted = std::mem::take(&mut self.session.mandate.tally().skills);
        let routes = &self.model.scene.config.settings.models;
        let routed = wanted.iter().rfind(|skill| routes.has_own(Work::Skill(skill))).cloned();
        if self.thread.load_skills(wanted) {
            let seen = self.session.mandate.label();
            routed.iter().try_for_each(|skill| self.model.turn_to(Work::Skill(skill), &seen))?;
            self.start_linked_session()?;
        }
        Ok(())
    }
}
