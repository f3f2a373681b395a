//! Work or personal: for a source, which it is, and for a channel, which it may carry.

use leptos::prelude::*;
use matins_actions::read::ConnectionState;
use matins_domain::{Description, Purpose, Sphere, Spheres};

use super::attempt::Attempt;
use super::fields::{labelled, select};
use crate::kit::{Act, Rendered};

/// A value, its name in a list, and its name on a button.
type Choice = (&'static str, &'static str, &'static str);

const OF_SOURCES: &[Choice] =
    &[("personal", "Personal", "Mark as personal"), ("work", "Work", "Mark as work")];
const OF_CHANNELS: &[Choice] = &[
    ("both", "Work and personal", "Carry work and personal"),
    ("work", "Work only", "Carry only work"),
    ("personal", "Personal only", "Carry only personal"),
];

/// Whichever of the two applies to this kind.
pub fn chosen(description: &Description, sphere: Sphere, carries: Spheres) -> Option<&'static str> {
    match description.purpose {
        Purpose::Source | Purpose::Tools => Some(sphere.name()),
        Purpose::Channel | Purpose::Hook => Some(carries.name()),
        _ => None,
    }
}

pub fn field(attempt: &Attempt) -> Option<AnyView> {
    let description = attempt.description();
    let usual = chosen(description, Sphere::usual_for(description.kind), Spheres::default())?;
    let (label, hint, choices) = match description.purpose {
        Purpose::Source | Purpose::Tools => {
            ("Part of", "It is told of only on channels that carry this.", OF_SOURCES)
        }
        _ => ("It may carry", "In briefs, notices and answers alike.", OF_CHANNELS),
    };
    // What is left alone is not sent, since the connection may join one that is marked already.
    let option = |(value, label, _): &Choice| {
        let is_left_alone = attempt.sphere.is_none() && *value == usual;
        (if is_left_alone { "" } else { value }.to_owned(), (*label).to_owned())
    };
    let chosen = attempt.sphere.as_deref().unwrap_or_default();
    Some(labelled("sphere", label, hint, None, |ties| {
        select("sphere", ties, choices.iter().map(option), chosen)
    }))
}

fn choices_of(state: &ConnectionState) -> Option<(&'static str, &'static [Choice])> {
    let of_source = state.sphere.map(|sphere| (sphere.name(), OF_SOURCES));
    of_source.or(state.carries.map(|carries| (carries.name(), OF_CHANNELS)))
}

pub fn badges(state: &ConnectionState) -> AnyView {
    let own = choices_of(state).and_then(|(chosen, all)| all.iter().find(|(value, ..)| *value == chosen));
    let labels =
        own.map(|(_, label, _)| *label).into_iter().chain(state.public.then_some("Public: no content"));
    labels.map(|label| view! { <span class="badge">{label}</span> }).collect_view().rendered()
}

/// One for each other choice.
pub fn buttons(state: &ConnectionState) -> AnyView {
    let (chosen, all) = choices_of(state).unwrap_or_default();
    let button = |(value, _, label): &Choice| {
        let with = [("name", state.name.clone()), ("sphere", (*value).to_owned())];
        view! { <Act action="sphere" with label=*label about=state.name.clone() /> }
    };
    all.iter().filter(|(value, ..)| *value != chosen).map(button).collect_view().rendered()
}
