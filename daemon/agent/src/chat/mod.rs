//! One turn of the conversation.

mod instruction;
mod photos;
mod recap;
mod skills;
mod summary;
mod thread;

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use matins_actions::read::Waiting;
use matins_actions::{Change, Occasion, Tally};
use matins_attention::Evidence;
use matins_config::Work;
use matins_domain::{Failure, Id, Result, Said, ToolResult, Turn, kind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::Instant;

pub use self::photos::Unseen;
use self::thread::Thread;
use crate::Agent;
use crate::model::Model;
use crate::process::CHAT;
use crate::session::Session;

/// A local model on a laptop can take this long.
const PATIENCE: Duration = Duration::from_secs(300);
/// A model that was told twice how to make a call will not get it right the next five times.
const MOST_GARBLED_STEPS: usize = 3;

/// What a turn reports while it runs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    /// The next piece of the model's words.
    Text {
        text: String,
    },
    Tool {
        name: String,
        arguments: Value,
    },
    Change(Change),
    Approval(Waiting),
    /// The whole answer, and the last event.
    Result {
        text: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        failure: Option<Failure>,
    },
}

pub struct Listener<'a> {
    pub on_event: &'a (dyn Fn(Event) + Send + Sync),
    /// The turn ends when this becomes true, though never in the middle of a tool.
    pub stop: watch::Receiver<bool>,
}

#[derive(Debug, PartialEq)]
pub enum Ending {
    Finished,
    Stopped,
    Failed(Failure),
}

pub struct Answer {
    /// The model's words, vetted.
    pub text: String,
    pub tally: Tally,
    pub ending: Ending,
    /// Those that the model was shown.
    pub photos: Vec<Id>,
    pub unseen: Option<Unseen>,
}

impl Answer {
    pub(crate) fn new(text: String, tally: Tally, ending: Ending) -> Self {
        Self { text, tally, ending, photos: Vec::new(), unseen: None }
    }
}

impl Agent {
    /// Answers the latest entries of the conversation, among them `words`, the owner's own. It fails
    /// only if the model has neither said nor done anything.
    pub async fn chat(&self, words: &str, occasion: &Occasion, listener: Listener<'_>) -> Result<Answer> {
        let scene = self.app.scene_for(occasion)?;
        let work = matins_skills::invoked(words).map_or(Work::Process(CHAT.name), Work::Skill);
        let (mut model, entries) = (self.model_for(&scene, &CHAT, work)?, scene.conversation()?);
        let typed = entries.iter().filter(|entry| entry.kind == kind::OWNER);
        model.terms.typed = typed.flat_map(|entry| [entry.text.as_str(), "\n"]).collect();
        words.clone_into(&mut model.terms.said);
        model.terms.speaks_for_owner = true;
        model.terms.occasion = Some(occasion.clone());
        skills::permit(&mut model);

        let mut thread = Thread::load(&model, entries)?;
        let mut unseen = None;
        if !thread.photos.is_empty() && !model.may_take_images().await {
            thread.photos.clear();
            let mut latest = photos::latest(&thread.entries);
            unseen =
                latest.clone().any(photos::has_photos).then(|| Unseen::Blind(model.serving().id.clone()));
            if unseen.is_some() && latest.all(photos::has_photos) {
                return Ok(Answer {
                    unseen,
                    ..Answer::new(String::new(), Tally::default(), Ending::Finished)
                });
            }
        }
        let session = thread.open(&model)?;
        let mut turn = ChatTurn {
            model: &model,
            words,
            listener,
            thread,
            session,
            said: Vec::new(),
            steps: Vec::new(),
            ruling: None,
            unseen,
        };
        let ending = turn.run().await.unwrap_or_else(Ending::Failed);
        let ChatTurn { mut session, thread, said, unseen, .. } = turn;
        if ending != Ending::Stopped {
            session.make_calls_put_back();
        }
        let photos = thread.photos.iter().map(|image| image.id).collect();
        session.mandate.ask_about_held(&self.app)?;
        thread.keep(&model, &session)?;
        match (ending, session.into_tally()) {
            (Ending::Failed(failure), tally) if said.is_empty() && tally.is_blank() => Err(failure),
            (ending, tally) => Ok(Answer { text: said.join("\n\n"), tally, ending, photos, unseen }),
        }
    }
}

struct ChatTurn<'a> {
    model: &'a Model<'a>,
    words: &'a str,
    listener: Listener<'a>,
    thread: Thread,
    session: Session<'a>,
    said: Vec<String>,
    /// Each call so far with its result, for a session that takes over in mid-turn.
    steps: Vec<String>,
    /// What a fresh session made of the owner's words, once one was asked.
    ruling: Option<Vec<Change>>,
    unseen: Option<Unseen>,
}

impl ChatTurn<'_> {
    async fn run(&mut self) -> Result<Ending> {
        let (mut stop, mut last_calls) = (self.listener.stop.clone(), Value::Null);
        let (model, mut garbled_steps) = (self.model, 0);
        for _ in (0..).take_while(|step| *step < model.most_steps()) {
            let garbled_before = self.session.mandate.tally().garbled;
            let said = tokio::select! {
                biased;
                Ok(_) = stop.wait_for(|stop| *stop) => return Ok(Ending::Stopped),
                said = self.ask_with_or_without_photos() => said?,
            };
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
                results.push(self.session.use_tool(call));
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
