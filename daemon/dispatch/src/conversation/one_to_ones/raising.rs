//! "/raise Dana the budget", "/raise 2" and "raise this with Dana".

use matins_actions::Occasion;
use matins_actions::one_to_ones::{Raise, people_called};
use matins_attention::Scene;
use matins_domain::text::one_line;
use matins_domain::{Failure, Purpose, Result, kind};
use matins_store::Entry;

use super::{Errand, name_and_text};
use crate::Dispatcher;
use crate::conversation::commands::{without_courtesies, without_word};
use crate::conversation::reference;
use crate::conversation::response::Response;

const THIS: [&str; 4] = ["", "this", "that", "it"];
const THEM: [&str; 4] = ["", "them", "her", "him"];
const OCCASIONS: [&str; 6] =
    [" next time", " at our next ", " in our next ", " at the next ", " in our 1", " at our 1"];
const LONGEST_QUOTE: usize = 200;

#[derive(Clone, Copy)]
pub(super) struct Told<'a> {
    what: &'a str,
    name: &'a str,
}

impl Dispatcher {
    pub(super) fn raise(&self, scene: &Scene, rest: &str, occasion: &Occasion) -> Result<Response> {
        let names_no_subject = rest.is_empty() || !people_called(scene, rest)?.is_empty();
        if names_no_subject && replied_to(scene)?.is_none() {
            return self.obey_on_one_to_ones("points", rest, occasion);
        }
        let (first, later) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        let (name, what) = name_and_text(scene, rest)?;
        let told = match with_whom(scene, rest)? {
            _ if !people_called(scene, name)?.is_empty() => Told { what, name },
            Some(told) => told,
            None if is_number(first) => Told { what: first, name: later },
            None => Told { what, name },
        };
        self.raise_as_told(scene, told, occasion)
    }

    /// With a model to ask, "raise a ticket with the landlord" is left to it unless that names someone.
    pub(super) fn raise_in<'a>(&self, scene: &Scene, words: &'a str) -> Result<Option<Told<'a>>> {
        let words = without_courtesies(words);
        let words = ["remind", "me", "to"]
            .iter()
            .try_fold(words, |rest, word| without_word(rest, word))
            .unwrap_or(words);
        let told = match (without_word(words, "raise"), without_word(words, "bring")) {
            (Some(rest), _) => with_whom(scene, rest)?,
            (None, Some(rest)) => match without_word(rest, "up") {
                Some(rest) => with_whom(scene, rest)?,
                None => with_whom(scene, rest)?
                    .and_then(|told| Some(Told { what: told.what.strip_suffix(" up")?, ..told })),
            },
            (None, None) => None,
        };
        let Some(told) = told else { return Ok(None) };
        // "Remind me to raise it with Dana tomorrow" is a reminder.
        let is_name =
            told.name.split_whitespace().all(|word| matins_when::parse(word, &scene.moment).is_err());
        let is_for_model = || self.app.wiring.has(&scene.config, Purpose::Backend) || !is_name;
        let is_known = is_one_of(&THEM, told.name) || !people_called(scene, told.name)?.is_empty();
        Ok((is_known || !is_for_model()).then_some(told))
    }

    pub(super) fn raise_as_told(&self, scene: &Scene, told: Told, occasion: &Occasion) -> Result<Response> {
        let raise = subject(scene, occasion, told.what)?;
        let behind = match (&raise.id, is_one_of(&THEM, told.name)) {
            (Some(id), true) => scene.person_behind(id.parse()?)?.map(|person| person.address),
            _ => None,
        };
        let name = behind.as_deref().unwrap_or(if is_one_of(&THEM, told.name) { "" } else { told.name });
        self.with_person(scene, Errand::Raise(raise), name, occasion)
    }
}

/// "The budget with Dana next time", or "with Dana: the budget".
fn with_whom<'a>(scene: &Scene, words: &'a str) -> Result<Option<Told<'a>>> {
    if let Some(rest) = without_word(words, "with") {
        let (name, what) = if is_one_of(&THEM, rest) { ("", "") } else { name_and_text(scene, rest)? };
        return Ok(Some(if name.is_empty() { Told { what: "", name: rest } } else { Told { what, name } }));
    }
    Ok(words.rsplit_once(" with ").map(|(what, name)| {
        let name = OCCASIONS.iter().fold(name, |name, occasion| name.split(occasion).next().unwrap_or(name));
        Told { what: what.trim(), name: name.trim_end_matches(" please").trim().trim_end_matches([',', '.']) }
    }))
}

fn subject(scene: &Scene, occasion: &Occasion, what: &str) -> Result<Raise> {
    let by_id = |id: String| Raise { id: Some(id), ..Raise::default() };
    if is_number(what) {
        return reference::resolve(scene, occasion, what).map(by_id);
    }
    if !is_one_of(&THIS, what) {
        return Ok(Raise { text: Some(what.to_owned()), ..Raise::default() });
    }
    let Some(Entry { text, about, .. }) = replied_to(scene)? else {
        return reference::resolve(scene, occasion, "").map(by_id);
    };
    match about.mentions.as_slice() {
        [only] => Ok(by_id(only.id.into())),
        several if several.iter().any(|mention| mention.place.is_some()) => {
            Err(Failure::rephrase("it is not clear which line")
                .with_fix("Say it like \"/raise 2 with Dana\"."))
        }
        _ => {
            Ok(Raise { text: Some(one_line(&text, LONGEST_QUOTE)), quoted: about.label, ..Raise::default() })
        }
    }
}

/// What the message that is being answered replies to or passes on. It has just been entered.
fn replied_to(scene: &Scene) -> Result<Option<Entry>> {
    let mut latest = scene.conversation()?;
    latest.pop_if(|entry| entry.kind == kind::OWNER);
    Ok(latest.pop().filter(|entry| entry.kind == kind::QUOTED))
}

fn is_number(word: &str) -> bool {
    word.trim_start_matches('#').parse::<u8>().is_ok()
}

fn is_one_of(words: &[&str], typed: &str) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(typed))
}
