//! The typed words that stand for a card's buttons, and the text that a card has asked for.

use jiff::SignedDuration;
use matins_actions::Occasion;
use matins_actions::catchup::Walk;
use matins_attention::Scene;
use matins_domain::{Result, kind};

use super::steps::Walker;
use crate::Dispatcher;
use crate::conversation::Exchange;
use crate::conversation::lines::verb_among;
use crate::conversation::reference::first_word;
use crate::conversation::response::Response;

const VERBS: [&str; 6] = ["send", "edit", "snooze", "drop", "skip", "stop"];
/// After this long, a message is no longer taken for the text, unless it replies to the request.
const PATIENCE: SignedDuration = SignedDuration::from_hours(1);

impl Dispatcher {
    /// The command that a word on its own stands for.
    pub(in crate::conversation) fn word_of_the_walk(
        &self,
        scene: &Scene,
        exchange: &Exchange<'_>,
    ) -> Result<Option<String>> {
        let typed = exchange.incoming.text.trim();
        if ["catchup", "catch up", "catch me up"]
            .contains(&typed.trim_end_matches(['.', '!']).to_lowercase().as_str())
        {
            return Ok(Some("/catchup".to_owned()));
        }
        let (word, rest) = first_word(typed);
        let (has_colon, word) = (word.ends_with(':'), word.trim_end_matches(':'));
        let Some(verb) = verb_among(scene.phrases, &VERBS, word) else { return Ok(None) };
        let fits = match verb {
            "edit" => rest.is_empty() || has_colon,
            "snooze" => rest.is_empty() || matins_when::parse(rest, &scene.moment).is_ok(),
            _ => rest.is_empty(),
        };
        let walk = Walk::load(scene)?;
        if !fits || walk.card.is_none() || self.open_question()?.is_some() {
            return Ok(None);
        }
        let token = match self.card_replied_to(exchange)? {
            Some(token) => token,
            None if exchange.incoming.quoted.is_some() || exchange.incoming.about_part.is_some() => {
                return Ok(None);
            }
            // A reminder that has come since can be snoozed too.
            None if verb == "snooze" && !is_last(scene, &walk, |entry| !entry.about.mentions.is_empty())? => {
                return Ok(Some(format!("/snooze {rest}")));
            }
            None => String::new(),
        };
        Ok(Some(format!("/{} {token} {rest}", if verb == "snooze" { "later" } else { verb })))
    }

    /// Its token.
    fn card_replied_to(&self, exchange: &Exchange<'_>) -> Result<Option<String>> {
        let buttons = self.replied_to(exchange.channel, exchange.incoming)?.map(|sent| sent.message.buttons);
        let token = |command: &str| {
            ["/send ", "/edit ", "/drop ", "/skip "]
                .iter()
                .find_map(|verb| command.strip_prefix(verb))
                .map(str::to_owned)
        };
        Ok(buttons.iter().flatten().find_map(|button| token(&button.command)))
    }

    /// `None` unless the last answer asked for it.
    pub(in crate::conversation) fn take_text_of_reply(
        &self,
        exchange: &Exchange<'_>,
        occasion: &Occasion,
    ) -> Result<Option<Response>> {
        let (scene, incoming) = (self.app.scene_for(occasion)?, exchange.incoming);
        let mut walker = Walker::new(self, &scene, exchange.channel, occasion)?;
        let Some(card) = walker.walk.card.clone().filter(|_| walker.walk.asks_for_text) else {
            return Ok(None);
        };
        let replied_to = self.replied_to(exchange.channel, incoming)?;
        let was_asked_for = match replied_to {
            Some(sent) => {
                sent.message.id
                    == crate::conversation::response::reply_to(&walker.walk.occasion, String::new()).id
            }
            None => {
                incoming.quoted.is_none()
                    && walker.walk.channel.as_deref() == exchange.channel
                    && (-PATIENCE / 60..PATIENCE).contains(&occasion.at.duration_since(walker.walk.shown_at))
                    && is_last(&scene, &walker.walk, |entry| {
                        [kind::REPLY, kind::MODEL].contains(&&*entry.kind)
                    })?
            }
        };
        if !was_asked_for || !incoming.attachments.is_empty() || incoming.text.trim().is_empty() {
            return Ok(None);
        }
        let card = walker.worded(&card, &incoming.text)?;
        walker.show(card, false).map(Some)
    }
}

/// Whether the card is the latest entry of that sort.
fn is_last(scene: &Scene, walk: &Walk, counts: impl Fn(&matins_store::Entry) -> bool) -> Result<bool> {
    let last = scene.latest_entries(50)?.into_iter().rfind(counts);
    Ok(last.is_some_and(|entry| entry.about.occasion.as_ref() == Some(&walk.occasion)))
}
