//! Meetings with one person: preparing for them, saving points for them, and noting what was agreed.

mod background;
mod noted;
mod page;
mod person;
mod prep;
mod raise;

use matins_attention::{Contact, Scene};
use matins_domain::text::one_line;
use matins_domain::{Failure, Label, Person, Result};

pub use self::noted::Noted;
pub use self::person::{Acquaintance, LookUpPerson, People, PersonPage};
pub use self::prep::{Prep, PrepLine, PrepPart, Prepared};
pub use self::raise::{Point, Points, Raise};
use crate::gate::Cleared;

const MOST_OFFERED: usize = 6;

/// Everyone whom a name fits. An address always fits someone.
pub fn people_called(scene: &Scene, typed: &str) -> Result<Vec<Contact>> {
    let (typed, mut people) = (typed.trim(), scene.contacts(typed)?);
    if people.is_empty() {
        people = scene.contacts_of_old(typed)?;
    }
    let is_address = typed.split_once('@').is_some_and(|(user, host)| !user.is_empty() && host.contains('.'));
    if people.is_empty() && is_address && !typed.contains(|c: char| c.is_whitespace() || "<>,".contains(c)) {
        people.push(Contact { person: Person::new("", typed), label: Label::default() });
    }
    people.truncate(MOST_OFFERED);
    Ok(people)
}

/// With the address, since a name is whatever its bearer chose.
pub fn in_full(contact: &Contact) -> String {
    match contact.person.name.is_empty() {
        true => contact.name(),
        false => format!("{} <{}>", contact.name(), one_line(&contact.person.address, 80)),
    }
}

/// The one person whom the name fits.
fn contact(cleared: &Cleared, scene: &Scene, typed: &str) -> Result<Contact> {
    let mut people = people_called(scene, typed)?;
    people.retain(|contact| cleared.shows(scene, &contact.label));
    let typed = one_line(typed, 80);
    match <[Contact; 1]>::try_from(people) {
        Ok([only]) => Ok(only),
        Err(people) if people.is_empty() => {
            Err(Failure::rephrase(format_args!("nobody in your calendar or mail is called \"{typed}\""))
                .with_fix("Give their mail address."))
        }
        Err(people) => {
            let names = people.iter().map(in_full).collect::<Vec<_>>().join(", ");
            Err(Failure::rephrase(format_args!("\"{typed}\" could be {names}"))
                .with_fix("Say which one, by their full name or address."))
        }
    }
}

/// Forms and models send an empty text for none.
fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty())
}
