//! `person`, `prep`, `points`, `raise` and `noted` in a chat, as commands and in plain words. No model is involved.

mod answer;
mod raising;
mod whom;

use matins_actions::Occasion;
use matins_actions::one_to_ones::{LookUpPerson, Noted, Points, Prep, Raise, people_called};
use matins_attention::Scene;
use matins_domain::{About, Failure, Result};
use matins_prose::{Sense, folded_words, minutes};
use serde::{Deserialize, Serialize};

use super::Exchange;
use super::commands::{change, list, show};
use super::response::Response;
use crate::Dispatcher;

const LONGEST_NAME: usize = 3;
/// A sentence begins with them, and no name does.
const NO_NAMES: &str =
    "i we the a an our she he it this that ich wir die der das je j on nous le la les el los yo";

/// What is to be done once it is clear with whom.
#[derive(Serialize, Deserialize)]
enum Errand {
    Person,
    Prep,
    Points,
    Raise(Raise),
    Noted(String),
}

impl Dispatcher {
    pub(super) fn obey_on_one_to_ones(
        &self,
        name: &str,
        rest: &str,
        occasion: &Occasion,
    ) -> Result<Response> {
        let scene = self.app.scene()?.asked_by(&occasion.audience);
        let errand = match name {
            "raise" => return self.raise(&scene, rest, occasion),
            "noted" => return self.noted(&scene, rest, occasion),
            "person" if rest.is_empty() => return self.with_person(&scene, Errand::Person, "", occasion),
            "person" => Errand::Person,
            "points" => Errand::Points,
            _ => Errand::Prep,
        };
        match rest {
            "" => self.run_errand(errand, None, occasion),
            _ if rest.parse::<u8>().is_ok() => {
                let person =
                    scene.person_behind(super::reference::resolve(&scene, occasion, rest)?.parse()?)?;
                self.with_person(
                    &scene,
                    errand,
                    &person.map(|person| person.address).unwrap_or_default(),
                    occasion,
                )
            }
            _ => self.with_person(&scene, errand, rest, occasion),
        }
    }

    /// `None` for a message that is about something else.
    pub(super) fn take_one_to_one(
        &self,
        exchange: &Exchange<'_>,
        words: &str,
        quotes: &[(String, About)],
        occasion: &Occasion,
    ) -> Result<Option<Response>> {
        let scene = self.app.scene()?.asked_by(&occasion.audience);
        if let Some(response) = self.take_name(&scene, words, occasion)? {
            return Ok(Some(response));
        }
        if let Some(sentence) = self.raise_in(&scene, words)? {
            self.enter(exchange, quotes.to_vec(), words, occasion)?;
            return self.raise_as_told(&scene, sentence, occasion).map(Some);
        }
        self.take_minutes(&scene, exchange, words, quotes, occasion)
    }

    fn noted(&self, scene: &Scene, rest: &str, occasion: &Occasion) -> Result<Response> {
        let (name, text) = name_and_text(scene, rest)?;
        if text.is_empty() {
            return Err(Failure::rephrase("there is nothing to note")
                .with_fix("Say it like \"/noted Dana I'll send the deck by Friday\"."));
        }
        // In "/noted Dana will book the room", the name is also the subject.
        let is_subject = minutes(rest, name).first().is_some_and(|first| first.sense == Sense::Awaited)
            && rest.strip_prefix(name).is_some_and(|after| after.starts_with(' '));
        let errand = Errand::Noted(if is_subject { rest } else { text }.to_owned());
        match answer::open_questions(scene, occasion)?.as_slice() {
            [open] if name.is_empty() => self.run_errand(errand, Some(open.person.address.clone()), occasion),
            _ => self.with_person(scene, errand, name, occasion),
        }
    }

    fn run_errand(&self, errand: Errand, who: Option<String>, occasion: &Occasion) -> Result<Response> {
        let owner = self.app.as_owner().answering(occasion);
        match errand {
            Errand::Person => show(owner, LookUpPerson { who: who.unwrap_or_default() }, |page| page.text),
            Errand::Prep => show(owner, Prep { who }, |prepared| prepared.text),
            Errand::Points => {
                list(owner, Points { who }, self.app.scene()?.phrases.get("no_points"), |point| {
                    (Some(point.id), format!("{}: {}", point.name, point.text))
                })
            }
            Errand::Raise(raise) => change(owner, Raise { who, ..raise }),
            Errand::Noted(text) => {
                change(owner, Noted { who: who.unwrap_or_default(), text, question: None })
            }
        }
    }
}

/// The longest beginning that is someone's name; else a first word that may be one; else no name.
fn name_and_text<'a>(scene: &Scene, typed: &'a str) -> Result<(&'a str, &'a str)> {
    let ends = typed.match_indices(char::is_whitespace).map(|(at, _)| at).chain([typed.len()]);
    let mut splits = Vec::new();
    for (start, text) in ends.take(LONGEST_NAME).map(|end| typed.split_at(end)) {
        let name = start.trim_end_matches([':', ',']);
        splits.push((name, text.trim_start()));
        if name != start {
            break;
        }
    }
    for (name, text) in splits.iter().rev() {
        let mut words = folded_words(name);
        let count = words.len();
        words.sort_unstable();
        words.dedup();
        let is_sentence = count == 1 && NO_NAMES.split(' ').any(|word| words == [word]);
        // In "Dana Dana will book it", the second begins the text.
        if (name.contains('@') || words.len() == count)
            && !is_sentence
            && !people_called(scene, name)?.is_empty()
        {
            return Ok((name, text));
        }
    }
    let may_be_name = |(name, _): &(&str, &str)| {
        name.starts_with(char::is_uppercase)
            && folded_words(name).first().is_some_and(|first| NO_NAMES.split(' ').all(|word| word != first))
    };
    Ok(splits.first().copied().filter(may_be_name).unwrap_or(("", typed)))
}
