//! `/skills`, and `/skill NAME`, which is a turn for the model with that skill loaded.

use matins_actions::skills::Skills;
use matins_actions::{App, Context, Occasion};
use matins_domain::{Failure, Result};

use super::Exchange;
use super::attachments::Opened;
use super::commands::{MOST_LINES, show};
use super::response::Response;
use crate::Dispatcher;

pub(super) fn list(owner: Context, words: &str) -> Result<Response> {
    show(owner, Skills { query: words.to_owned() }, |skills| {
        let last = match skills.len() {
            0 => "No skill has those words.".to_owned(),
            1..=MOST_LINES => "/skill NAME starts one.".to_owned(),
            all => format!("+{} (/skills WORDS)", all - MOST_LINES),
        };
        skills.iter().take(MOST_LINES).map(ToString::to_string).chain([last]).collect::<Vec<_>>().join("\n")
    })
}

/// In Claude Code, a skill's name is a command.
pub(super) fn no_command(app: &App, name: &str) -> Failure {
    let failure = Failure::rephrase(format_args!("there is no command \"{name}\""));
    match app.skills().installed.iter().any(|skill| skill.name == name) {
        true => failure.with_fix(format_args!("/skill {name} starts that skill.")),
        false => failure.with_fix("/help lists them."),
    }
}

impl Dispatcher {
    pub(super) async fn start_skill(
        &self,
        name: &str,
        exchange: &Exchange<'_>,
        occasion: &Occasion,
        hung_up: impl Future<Output = ()>,
    ) -> Result<Response> {
        self.app.skills().find(name)?;
        let (words, phrases) = (exchange.incoming.text.trim(), self.app.scene()?.phrases);
        let Opened { quotes: files, notes, .. } = self.open_attachments(exchange, phrases).await;
        let quotes = self.quotes(exchange.channel, exchange.incoming)?;
        self.enter(exchange, [quotes, files].concat(), words, occasion)?;
        let answer = self.take_turn(words, occasion, exchange, hung_up).await?;
        Ok(Response::of_answer(phrases, answer).noting(notes))
    }
}
