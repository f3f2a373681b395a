//! Asks back when a name fits several people or none, and takes the answer.

use jiff::{SignedDuration, Timestamp};
use matins_actions::Occasion;
use matins_actions::one_to_ones::{in_full, people_called};
use matins_attention::{Contact, Scene};
use matins_domain::text::one_line;
use matins_domain::{Label, Result};
use serde::{Deserialize, Serialize};

use super::Errand;
use crate::Dispatcher;
use crate::conversation::response::Response;

const STATE: &str = "with whom";
const PATIENCE: SignedDuration = SignedDuration::from_hours(1);

#[derive(Serialize, Deserialize)]
struct Asked {
    errand: Errand,
    /// Addresses, in the order in which they were offered.
    choices: Vec<String>,
    /// The key of the owner's message.
    occasion: String,
    at: Timestamp,
}

impl Dispatcher {
    pub(super) fn with_person(
        &self,
        scene: &Scene,
        errand: Errand,
        name: &str,
        occasion: &Occasion,
    ) -> Result<Response> {
        match people_called(scene, name)?.as_slice() {
            [only] => self.run_errand(errand, Some(only.person.address.clone()), occasion),
            people => ask_whom(scene, errand, name, people, occasion),
        }
    }

    /// Only the very next message can be the answer, and only if it is a number, a name or an address.
    pub(super) fn take_name(
        &self,
        scene: &Scene,
        words: &str,
        occasion: &Occasion,
    ) -> Result<Option<Response>> {
        let Some(asked) = scene.records.routine_state::<Option<Asked>>(STATE)? else { return Ok(None) };
        scene.records.keep_routine_state(STATE, &None::<Asked>)?;
        let last_answered = scene.conversation()?.into_iter().rev().find_map(|entry| entry.about.occasion);
        if last_answered != Some(asked.occasion) || occasion.at.duration_since(asked.at) > PATIENCE {
            return Ok(None);
        }
        let name = words.trim_end_matches(['.', '!']);
        let numbered = name.parse::<usize>().ok().and_then(|place| asked.choices.get(place.checked_sub(1)?));
        let mut people = people_called(scene, numbered.map_or(name, String::as_str))?;
        if people.iter().any(|contact| asked.choices.contains(&contact.person.address)) {
            people.retain(|contact| asked.choices.contains(&contact.person.address));
        }
        match people.as_slice() {
            [] => Ok(None),
            [only] => self.run_errand(asked.errand, Some(only.person.address.clone()), occasion).map(Some),
            several => ask_whom(scene, asked.errand, name, several, occasion).map(Some),
        }
    }
}

pub(super) fn ask_whom(
    scene: &Scene,
    errand: Errand,
    name: &str,
    people: &[Contact],
    occasion: &Occasion,
) -> Result<Response> {
    let choices = people.iter().map(|contact| contact.person.address.clone()).collect();
    let asked = Asked { errand, choices, occasion: occasion.key.clone(), at: scene.moment.now };
    scene.records.keep_routine_state(STATE, &Some(asked))?;
    let phrase = match (people, name) {
        ([], "") => "whom",
        ([], _) => "whom_unknown",
        _ => "whom_of_several",
    };
    let mut text = scene.phrases.say(phrase, &[("name", &one_line(name, 60))]);
    text.extend(people.iter().zip(1..).map(|(contact, place)| format!("\n{place}. {}", in_full(contact))));
    Ok(Response::saying(text, people.iter().map(|contact| &contact.label).collect::<Label>().into()))
}
