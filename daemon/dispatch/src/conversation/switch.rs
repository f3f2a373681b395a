//! From a message to the command that it is, and from a command to whatever carries it out.

use matins_actions::Occasion;
use matins_actions::skills::invoked;
use matins_domain::{Failure, Result};

use super::commands::Command;
use super::reference::Numbers;
use super::response::Response;
use super::{Exchange, lines, walk};
use crate::Dispatcher;

impl Dispatcher {
    /// The command that a message without a slash stands for.
    pub(super) fn command_meant(
        &self,
        exchange: &Exchange<'_>,
        occasion: &Occasion,
    ) -> Result<Option<String>> {
        let Exchange { incoming, channel, .. } = *exchange;
        if exchange.manner.schema.is_some()
            || !incoming.attachments.is_empty()
            || !incoming.forwarded.is_empty()
            || invoked(&incoming.text).is_some()
        {
            return Ok(None);
        }
        let (scene, quotes) = (self.app.scene_for(occasion)?, self.quotes(channel, incoming)?);
        let numbers = Numbers { scene: &scene, channel, written_at: occasion.at, quotes };
        match lines::without_slash(&numbers, &incoming.text)? {
            None if exchange.manner.is_plain() => self.word_of_the_walk(&scene, exchange),
            command => Ok(command),
        }
    }

    pub(super) async fn take_command(
        &self,
        command: &Command<'_>,
        exchange: &Exchange<'_>,
        occasion: &Occasion,
        hung_up: impl Future<Output = ()>,
    ) -> Result<Response> {
        let (scene, quotes) =
            (self.app.scene_for(occasion)?, self.quotes(exchange.channel, exchange.incoming)?);
        // The gate keeps the other commands from changing anything.
        let place = match command.name.as_str() {
            _ if occasion.is_read_only && command.waits_its_turn() => Some("a read-only message"),
            // Their questions are answered in the main conversation.
            "interview" | "skip" if scene.side().is_some() => Some("a side conversation"),
            _ if command.is_about_replies() && scene.side().is_some() => Some("a side conversation"),
            _ => None,
        };
        if let Some(place) = place {
            return Err(Failure::rephrase(format_args!("/{} cannot be used in {place}", command.name)));
        }
        self.enter(exchange, quotes.clone(), "", occasion)?;
        let numbers = Numbers { scene: &scene, channel: exchange.channel, written_at: occasion.at, quotes };
        match command.name.as_str() {
            "sync" => self.sync_now(command.rest).await,
            "skip"
                if command.rest.is_empty() && (self.open_question()?.is_some() || !walk::is_on(&scene)?) =>
            {
                self.skip_question()
            }
            _ if command.is_about_the_wiki() => {
                self.obey_on_the_wiki(command, exchange, occasion, hung_up).await
            }
            _ if command.is_about_replies() => self.walk(command, &numbers, occasion, hung_up).await,
            _ if command.needs_a_model() => self.compile_rule(command.rest, occasion, hung_up).await,
            _ => self.obey(command, &numbers, occasion),
        }
    }
}
