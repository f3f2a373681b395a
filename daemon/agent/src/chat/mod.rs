//! One turn of the conversation.

mod event;
mod instruction;
mod photos;
mod recap;
mod schema;
mod skills;
mod summary;
mod thread;
mod turn;

use std::sync::Arc;

use matins_actions::{Occasion, Tally};
use matins_config::Work;
use matins_domain::{Failure, Id, Label, Result, kind};
use serde_json::Value;
use tokio::sync::watch;

pub use self::event::{Event, Finished};
pub use self::photos::Unseen;
pub use self::recap::LONGEST_INPUT;
pub use self::schema::Schema;
use self::thread::Thread;
use self::turn::ChatTurn;
use crate::Agent;
use crate::process::CHAT;

const READ_ONLY: &str = "This message is read-only: you can look things up, and change nothing.";

pub const CHAT_WORK: Work = Work::Process(CHAT.name);

/// The owner's own words, and how they want them answered.
pub struct Words<'a> {
    pub text: &'a str,
    /// In place of the chat's own.
    pub route: Option<&'a str>,
    pub schema: Option<&'a Schema>,
    /// That of the turn which these words have steered.
    pub earlier: Option<Progress>,
}

/// How far a turn had come when it made way for the owner's next message.
#[derive(Debug, Default, PartialEq)]
pub struct Progress {
    words: String,
    steps: Vec<String>,
    label: Label,
}

pub struct Listener<'a> {
    pub on_event: &'a (dyn Fn(Event) + Send + Sync),
    /// The turn ends when this becomes true, though never in the middle of a tool.
    pub stop: watch::Receiver<bool>,
    /// Asked after each step. If so, the turn makes way for the owner's next message.
    pub is_steered: &'a (dyn Fn() -> bool + Send + Sync),
}

#[derive(Debug, PartialEq)]
pub enum Ending {
    Finished,
    Stopped,
    Steered(Progress),
    /// At the token limit.
    Cut(Failure),
    Failed(Failure),
}

pub struct Answer {
    /// The model's words, vetted.
    pub text: String,
    /// The same, if they had to fit a schema.
    pub output: Option<Value>,
    pub tally: Tally,
    pub ending: Ending,
    /// Those that the model was shown.
    pub photos: Vec<Id>,
    pub unseen: Option<Unseen>,
}

impl Answer {
    pub(crate) fn new(text: String, tally: Tally, ending: Ending) -> Self {
        Self { text, output: None, tally, ending, photos: Vec::new(), unseen: None }
    }
}

impl Agent {
    /// Answers the latest entries of the conversation, among them `words`. It fails only if the model
    /// has neither said nor done anything.
    pub async fn chat(
        &self,
        words: Words<'_>,
        occasion: &Occasion,
        listener: Listener<'_>,
    ) -> Result<Answer> {
        let (mut scene, Words { text, route, schema, earlier }) = (self.app.scene_for(occasion)?, words);
        if let Some(route) = route {
            scene.config = Arc::new(scene.config.rerouted(CHAT.name, route)?);
        }
        let work = matins_skills::invoked(text).map_or(CHAT_WORK, Work::Skill);
        let words =
            &earlier.as_ref().map_or_else(|| text.to_owned(), |earlier| format!("{}\n{text}", earlier.words));
        let (mut model, entries) = (self.model_for(&scene, &CHAT, work)?, scene.conversation()?);
        let typed = entries.iter().filter(|entry| entry.kind == kind::OWNER);
        model.terms.typed = typed.flat_map(|entry| [entry.text.as_str(), "\n"]).collect();
        words.clone_into(&mut model.terms.said);
        model.terms.speaks_for_owner = true;
        model.terms.occasion = Some(occasion.clone());
        let postscript = occasion.is_read_only.then(|| READ_ONLY.to_owned()).into_iter();
        model.postscript = postscript.chain(schema.map(Schema::instruction)).collect::<Vec<_>>().join("\n");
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
        let (session, steps) = match earlier.filter(|earlier| model.may_see(&earlier.label)) {
            Some(Progress { steps, label, .. }) => {
                (thread.take_over(&model, Tally::having_seen(label.into()), &steps)?, steps)
            }
            None => (thread.open(&model)?, Vec::new()),
        };
        let mut turn = ChatTurn {
            model: &model,
            words,
            listener,
            thread,
            session,
            said: Vec::new(),
            steps,
            schema,
            output: None,
            ruling: None,
            unseen,
        };
        let ending = turn.run().await.unwrap_or_else(Ending::Failed);
        let ChatTurn { mut session, thread, said, unseen, output, .. } = turn;
        let output = output.transpose();
        let ending = match (ending, &output) {
            (Ending::Finished, Err(why)) => Ending::Failed(misfit(why)),
            (Ending::Finished, Ok(None)) if schema.is_some() => Ending::Failed(misfit("it gave none")),
            (ending, _) => ending,
        };
        let output = output.ok().flatten();
        let text = output.as_ref().map_or_else(|| said.join("\n\n"), Value::to_string);
        if ending != Ending::Stopped {
            session.make_calls_put_back();
        }
        let photos = thread.photos.iter().map(|image| image.id).collect();
        session.mandate.ask_about_held(&self.app)?;
        thread.keep(&model, &session)?;
        session.end();
        match (ending, session.into_tally()) {
            (Ending::Failed(failure) | Ending::Cut(failure), tally)
                if text.is_empty() && tally.is_blank() =>
            {
                Err(failure)
            }
            (ending, tally) => Ok(Answer { text, output, tally, ending, photos, unseen }),
        }
    }
}

fn misfit(why: &str) -> Failure {
    Failure::fix(format_args!("the model's answer does not fit the schema: {why}"))
}
