//! Tells the answer to the question after a meeting from a message about something else.

use jiff::SignedDuration;
use matins_actions::Occasion;
use matins_actions::one_to_ones::Noted;
use matins_attention::{Contact, Scene};
use matins_domain::{About, Result, kind};
use matins_prose::{Minute, Sense, folded_words, may_be_an_order, minutes, names_a_deed, says_nothing};
use matins_store::Sitting;

use super::Errand;
use super::whom::ask_whom;
use crate::Dispatcher;
use crate::conversation::Exchange;
use crate::conversation::commands::change;
use crate::conversation::response::Response;

/// After this, only a reply to the question answers it.
const PATIENCE: SignedDuration = SignedDuration::from_hours(4);
/// An app's clock may be behind ours.
const SKEW: SignedDuration = SignedDuration::from_mins(1);
const LONGEST: usize = 2000;

impl Dispatcher {
    pub(super) fn take_minutes(
        &self,
        scene: &Scene,
        exchange: &Exchange<'_>,
        words: &str,
        quotes: &[(String, About)],
        occasion: &Occasion,
    ) -> Result<Option<Response>> {
        let answered = match quotes {
            [] => unquoted_questions(scene, words, occasion)?,
            // Even in reply to it, a question is put to Matins.
            _ if minutes(words, "").iter().all(|minute| minute.sense == Sense::Question) => Vec::new(),
            _ => self.quoted_question(scene, exchange, quotes)?.into_iter().collect(),
        };
        let note = |Sitting { person, question, .. }: &Sitting| {
            let noted = Noted {
                who: person.address.clone(),
                text: words.to_owned(),
                question: Some(question.clone()),
            };
            change(self.app.as_owner().answering(occasion), noted)
        };
        match answered.as_slice() {
            [] => Ok(None),
            [only] => note(only).map(Some),
            [latest, ..] if says_nothing(words) => note(latest).map(Some),
            several => {
                let people: Vec<Contact> = several.iter().map(Contact::from).collect();
                ask_whom(scene, Errand::Noted(words.to_owned()), "", &people, occasion).map(Some)
            }
        }
    }

    /// By the app's reference to it, or in an app that only quotes, by its words.
    fn quoted_question(
        &self,
        scene: &Scene,
        exchange: &Exchange<'_>,
        quotes: &[(String, About)],
    ) -> Result<Option<Sitting>> {
        let original = self.replied_to(exchange.channel, exchange.incoming)?;
        let is_quoted = |sitting: &Sitting| match &original {
            Some(original) => original.message.id == sitting.question,
            None => {
                let question = scene.question_about(&sitting.into());
                sitting.asked_at.is_some() && quotes.iter().any(|(text, _)| text.contains(&question))
            }
        };
        Ok(scene.records.sittings()?.into_iter().find(is_quoted))
    }
}

/// The latest first, and one for each person.
pub(super) fn open_questions(scene: &Scene, occasion: &Occasion) -> Result<Vec<Sitting>> {
    let mut open = scene.records.sittings()?;
    open.retain(|sitting| {
        let is_recent = |at| (-SKEW..PATIENCE).contains(&occasion.at.duration_since(at));
        !sitting.is_answered && sitting.asked_at.is_some_and(is_recent) && scene.covers(&sitting.label)
    });
    open.dedup_by(|one, other| one.person.address == other.person.address);
    Ok(open)
}

/// Those that a message which replies to nothing reads as an answer to. In doubt it is none.
fn unquoted_questions(scene: &Scene, words: &str, occasion: &Occasion) -> Result<Vec<Sitting>> {
    let mut open = open_questions(scene, occasion)?;
    if open.is_empty() || words.len() > LONGEST || may_be_an_order(words) {
        return Ok(Vec::new());
    }
    let conversation = scene.conversation()?;
    let just_asked = conversation.iter().rev().take_while(|entry| entry.kind == kind::QUESTION).count();
    let said = folded_words(words);
    let is_named = |sitting: &Sitting| {
        folded_words(sitting.person.label()).first().is_some_and(|name| said.contains(name))
    };
    let is_anyone_named = open.iter().any(is_named);
    let is_just_asked = |sitting: &Sitting| {
        let question = scene.question_about(&sitting.into());
        conversation.iter().rev().take(just_asked).any(|entry| entry.text == question)
    };
    open.retain(|sitting| {
        let minutes = minutes(words, sitting.person.label());
        let count = |senses: &[Sense]| minutes.iter().filter(|minute| senses.contains(&minute.sense)).count();
        let is_deed = |minute: &Minute| minute.sense == Sense::Promise && names_a_deed(minute.text);
        let is_of_meeting = count(&[Sense::Awaited, Sense::Recap]) > 0;
        match is_just_asked(sitting) {
            _ if is_anyone_named && !is_named(sitting) => false,
            true => {
                is_of_meeting
                    || minutes.iter().any(is_deed)
                    || says_nothing(words)
                    || begins_with_name(&said, sitting)
            }
            // The talk has moved on, so one sentence may be part of that.
            false => is_of_meeting && count(&[Sense::Promise, Sense::Duty, Sense::Awaited, Sense::Recap]) > 1,
        }
    });
    Ok(open)
}

fn begins_with_name(said: &[String], sitting: &Sitting) -> bool {
    said.len() > 2 && said.first() == folded_words(sitting.person.label()).first()
}
