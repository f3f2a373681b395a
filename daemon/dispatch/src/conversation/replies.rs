//! A reply or a reaction to a message of ours. A short one stands for a button or a thumb, and needs no model.

use matins_actions::change::Rate;
use matins_attention::Scene;
use matins_domain::text::head;
use matins_domain::{About, Button, Incoming, Reaction, Result, kind};
use matins_store::{Outgoing, quoted_besides};

use super::LONGEST_MESSAGE;
use crate::Dispatcher;

impl Dispatcher {
    pub(super) fn replied_to(&self, channel: Option<&str>, incoming: &Incoming) -> Result<Option<Outgoing>> {
        let Some((channel, key)) = channel.zip(incoming.about_part.as_deref()) else { return Ok(None) };
        self.app.records.message_with_part(channel, key)
    }

    /// Rewrites a short reply as the reaction or the command that it stands for.
    pub(super) fn spell_out(&self, channel: &str, incoming: &mut Incoming) -> Result<()> {
        let thumb = typed_thumb(&incoming.text);
        if !incoming.attachments.is_empty() || (incoming.about_part.is_none() && thumb.is_none()) {
            return Ok(());
        }
        let original = match (&incoming.about_part, &incoming.quoted) {
            (None, None) => self.just_sent(channel)?,
            _ => self.replied_to(Some(channel), incoming)?,
        };
        let Some(original) = original else { return Ok(()) };
        // To a question, 👍 is an answer.
        let may_ask = [kind::REPLY, kind::APPROVAL].contains(&original.message.kind.as_str());
        match thumb {
            Some(Reaction::Up) if may_ask => {}
            Some(thumb) => incoming.reaction = Some(thumb),
            None => {
                if let Some(command) = command_in(&self.app.scene()?, &original, &incoming.text) {
                    incoming.text = command;
                }
            }
        }
        Ok(())
    }

    /// The last message that came unasked, if nothing has been said since.
    fn just_sent(&self, channel: &str) -> Result<Option<Outgoing>> {
        let scene = self.app.scene()?.within(self.carried_by(Some(channel)));
        let last_said = scene.conversation()?.pop().map(|entry| entry.text);
        Ok(scene.last_unprompted()?.filter(|sent| Some(&sent.message.text) == last_said.as_ref()))
    }

    /// One on anything but a message of ours means nothing.
    pub(super) fn take_thumb(&self, channel: &str, incoming: &Incoming, reaction: Reaction) -> Result<()> {
        let rated = match incoming.about_part {
            Some(_) => self.replied_to(Some(channel), incoming)?,
            None => self.just_sent(channel)?,
        };
        let thumb = match reaction {
            Reaction::Up => "up",
            Reaction::Down => "down",
            Reaction::Withdrawn => "none",
        };
        if let Some(rated) = rated {
            self.app.as_owner().perform(Rate { id: Some(rated.message.id), thumb: thumb.to_owned() })?;
        }
        self.app.records.answer(&incoming.key, &[], &[], self.app.clock.now())
    }

    /// What the message quotes. Our own message comes last, and as we know it, whatever the app has of it.
    pub(super) fn quotes(&self, channel: Option<&str>, incoming: &Incoming) -> Result<Vec<(String, About)>> {
        let original =
            self.replied_to(channel, incoming)?.filter(|original| !original.message.text.is_empty());
        let longest = if channel.is_some() { LONGEST_MESSAGE } else { super::Exec::LONGEST_INPUT };
        let mut others = head(incoming.quoted.as_deref().unwrap_or_default(), longest).to_owned();
        if let Some(original) = &original {
            others = quoted_besides(&others, &original.message.text);
        }
        let mut quotes = Vec::new();
        if !others.is_empty() {
            let mut about = self.app.records.about_quoted(&others)?;
            about.label.outside = true;
            // An app's own rendering of our message may end up here.
            original.iter().for_each(|original| about.label.absorb(&original.about.label));
            quotes.push((others, about));
        }
        quotes.extend(original.map(|original| (original.message.text, original.about)));
        Ok(quotes)
    }
}

/// In any skin tone.
fn typed_thumb(text: &str) -> Option<Reaction> {
    match text.trim().trim_end_matches(|c| matches!(c, '\u{1f3fb}'..='\u{1f3ff}' | '\u{fe0f}')) {
        "👍" => Some(Reaction::Up),
        "👎" => Some(Reaction::Down),
        _ => None,
    }
}

/// The command always names what it acts on, so it cannot reach anything but this message's.
fn command_in(scene: &Scene, original: &Outgoing, typed: &str) -> Option<String> {
    let typed = typed.trim().trim_start_matches(['/', '!']).trim_end_matches(['.', '!']).to_lowercase();
    let (word, rest) = typed.split_once(' ').unwrap_or((&typed, ""));
    let verb = verb_of(scene, word);
    let is_time = |phrase: &str| matins_when::parse(phrase, &scene.moment).is_ok();

    let is_meant = |button: &&Button| button.command.split(' ').next() == Some(&format!("/{verb}"));
    let fitting: Vec<&Button> = original.message.buttons.iter().filter(is_meant).collect();
    let [Button { command, .. }] = fitting.as_slice() else { return None };
    match verb {
        _ if rest.is_empty() => Some(command.clone()),
        "snooze" if is_time(rest) => Some(format!("/snooze {} {rest}", command.split(' ').nth(1)?)),
        _ => None,
    }
}

/// For the first word of a button's label, in the owner's language, or for a yes or a no.
fn verb_of<'a>(scene: &Scene, word: &'a str) -> &'a str {
    const SAID: [(&str, &str); 7] = [
        ("button_done", "done"),
        ("button_snooze_hour", "snooze"),
        ("button_undo", "undo"),
        ("button_approve", "approve"),
        ("button_deny", "deny"),
        ("answer_yes", "approve"),
        ("answer_no", "deny"),
    ];
    let begins = |key| scene.phrases.get(key).to_lowercase().split(' ').next() == Some(word);
    SAID.into_iter().find(|(key, _)| begins(key)).map_or(word, |(_, verb)| verb)
}
