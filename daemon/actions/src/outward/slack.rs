//! Replying to a message on Slack.

use matins_attention::Scene;
use matins_domain::text::one_line;
use matins_domain::{ChatMessage, Failure, Id, Operation, Remedy, Result, Room};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::change::Confirmation;
use crate::gate::{Cleared, Proposal};
use crate::read::{item_or_source, unknown};
use crate::{Action, Effect};

/// Slack may split a longer message.
const LONGEST_TEXT: usize = 4000;

/// Answer a Slack message as the owner. Matins asks the owner to approve it, so you need not.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SlackReply {
    /// The id of the message, or of its loop
    pub id: String,
    pub text: String,
    /// Of the message as the owner was shown it.
    #[schemars(extend("x-api-only" = true))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<Id>,
}

/// What is answered.
struct Question {
    connection: String,
    message: ChatMessage,
    /// Whom the answer reaches, in words.
    audience: String,
    excerpt: String,
}

impl SlackReply {
    pub fn new(id: impl ToString, text: String) -> Self {
        Self { id: id.to_string(), text, version: None }
    }

    /// A message's id follows from its workspace and chat, and so pins where the answer goes.
    fn settle(&mut self, cleared: &Cleared, scene: &Scene) -> Result<Question> {
        self.text = self.text.trim().replace("\r\n", "\n");
        if !(1..=LONGEST_TEXT).contains(&self.text.chars().count()) {
            return Err(Failure::rephrase(format_args!("a reply has 1 to {LONGEST_TEXT} characters")));
        }
        let id = self.id.parse()?;
        let item = item_or_source(scene, id)?;
        if !cleared.admits_item(scene, &item)? {
            return Err(unknown(id));
        }
        let message = item.details.message().cloned();
        let message =
            message.ok_or_else(|| Failure::rephrase(format_args!("{id} is not a Slack message")))?;
        let connection = item.connections.iter().find(|name| scene.config.connection(name).is_ok());
        let connection =
            connection.ok_or_else(|| Failure::fix("that Slack workspace is no longer connected"))?;
        let text = scene.index.text(&item)?;
        let version = Id::of(&[&text]);
        if self.version.replace(version).is_some_and(|shown| shown != version) {
            return Err(Failure::rephrase("that message has been edited since, so nothing was sent"));
        }
        self.id = item.id.to_string();
        let audience = match &message.room {
            Room::Direct(other) => format!("{} <{}>", other.name, other.address),
            Room::Group(_) | Room::Channel(_) => item.title.clone(),
        };
        let author = item.from.as_ref().map_or("", |from| from.label());
        let excerpt = format!("{author}: {}", one_line(&matins_prose::mask(&text), 200));
        Ok(Question { connection: connection.to_string(), message, audience, excerpt })
    }

    fn operation(&self, question: &Question) -> Operation {
        Operation::Post { place: question.message.reply_place(), text: self.text.clone() }
    }
}

impl Action for SlackReply {
    const NAME: &str = "slack_reply";
    const EFFECT: Effect = Effect::Outward;
    type Output = Confirmation;

    fn run(mut self, cleared: &Cleared) -> Result<Confirmation> {
        let (app, scene) = (cleared.app, cleared.app.scene()?);
        let question = self.settle(cleared, &scene)?;
        let values = [("who", &*question.audience), ("title", &scene.phrases.title(&self.text))];
        let receipt = super::apply(app, &question.connection, &self.operation(&question))?;
        let (text, _) = cleared.read_receipt(receipt, scene.phrases.say("slack_replied", &values))?;
        crate::notes::take_in(app, &question.connection, &question.message.reply_place().folder());
        Ok(cleared.confirm(cleared.id(), text, None))
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        let question = self.settle(cleared, &cleared.app.scene()?)?;
        let operation = self.operation(&question);
        // Nobody is asked to approve what the token cannot send. Being offline just now is no such case.
        match super::with_source(cleared.app, &question.connection, async |it| it.vet(&operation).await) {
            Err(failure) if failure.remedy != Remedy::Wait => return Err(failure),
            _ => {}
        }
        let Question { connection, message, audience, excerpt } = question;
        let thread = if message.reply_place().thread.is_some() { ", in the thread" } else { "" };
        Ok(Proposal {
            shown: format!(
                "Reply on Slack ({connection})\nTo: {audience}{thread}\nAnswering {excerpt}\n\n{}",
                self.text
            ),
            destinations: match message.room {
                Room::Direct(other) => vec![other.address],
                Room::Channel(name) => vec![format!("#{name}")],
                Room::Group(_) => Vec::new(),
            },
        })
    }
}
