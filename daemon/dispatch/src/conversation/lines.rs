//! The commands on the lines of a brief or a list: open, done, snooze, accept and decline.

use matins_actions::Context;
use matins_actions::change::{Done, Snooze};
use matins_actions::outward::InviteAnswer;
use matins_actions::read::{Open, Unfolded};
use matins_attention::{COMING_TASK, Phrases};
use matins_domain::{Button, Failure, Id, Result, kind};

use super::commands::{change, settle};
use super::reference::{Numbers, Referent, first_word, number, numbers, split_off_time};
use super::response::Response;
use crate::wording::paragraphs;
use crate::wording::warning;

const VERBS: [&str; 7] = ["open", "file", "reply", "done", "snooze", "accept", "decline"];
/// The kinds of loop that close by themselves, or take another id when their matter moves on.
const FLEETING: [&str; 8] = ["reply", "waiting", "conflict", "invite", "task", "overlap", "review", "loop"];
const WHOLE: &str = "all";

/// In English, or as its button is labelled in the owner's language.
pub(super) fn verb_among(phrases: &Phrases, verbs: &[&'static str], word: &str) -> Option<&'static str> {
    let word = word.trim_end_matches(['.', '!']).to_lowercase();
    let is_said =
        |verb: &&str| word == *verb || word == phrases.get(&format!("button_{verb}")).to_lowercase();
    verbs.iter().copied().find(is_said)
}

/// The command that "open 2" or "done 1 3" is, with its slash. Anything more is a sentence for the model.
pub(super) fn without_slash(numbers_of: &Numbers, typed: &str) -> Result<Option<String>> {
    let (scene, (word, rest)) = (numbers_of.scene, first_word(typed));
    let Some(verb) = verb_among(scene.phrases, &VERBS, word) else { return Ok(None) };
    let fits = match verb {
        "reply" => number(first_word(rest).0).is_some(),
        "file" => number(rest).is_some(),
        "open" => number(rest.trim_end_matches(WHOLE).trim_end()).is_some(),
        "snooze" => {
            let (which, when) = split_off_time(scene, rest);
            numbers(which).is_some() && (when.is_empty() || matins_when::parse(when, &scene.moment).is_ok())
        }
        _ => numbers(rest).is_some(),
    };
    if !fits {
        return Ok(None);
    }
    let in_force = numbers_of.in_force()?;
    // A model that has written a list of its own since then knows best what its numbers mean.
    let is_rival = |entry: &matins_store::Entry| {
        let is_list =
            ["1. ", "2. "].iter().all(|start| entry.text.lines().any(|line| line.starts_with(start)));
        entry.kind == kind::MODEL && is_list
    };
    let latest = scene.conversation()?;
    let mut since = latest.iter().rev().take_while(|entry| {
        entry.kind == kind::MODEL || crate::numbering::numbered_in(&entry.text, &entry.about).is_empty()
    });
    let is_clear = !in_force.lines.is_empty() && (in_force.at.is_none() || !since.any(is_rival));
    Ok(is_clear.then(|| format!("/{verb} {rest}")))
}

pub(super) fn open(owner: Context, numbers: &Numbers, typed: &str) -> Result<Response> {
    let shorter = typed.strip_suffix(WHOLE).filter(|which| which.is_empty() || which.ends_with(' '));
    let referent = numbers.one(shorter.unwrap_or(typed).trim())?;
    let (Unfolded { title, text, is_cut, verbs }, trace) =
        owner.trace(Open { id: referent.id.clone(), whole: shorter.is_some() })?;
    let (phrases, name) = (numbers.scene.phrases, referent.name());
    let has_more = is_cut && shorter.is_none();
    let (sign, is_typed) =
        if referent.line.is_some() { ("", true) } else { ("/", numbers.channel.is_none()) };
    let typed_as = |verb: &&str| format!("{sign}{verb} {name}{}", if *verb == "reply" { " …" } else { "" });
    let next = verbs.iter().filter(|verb| is_typed || **verb == "file").map(typed_as);
    let next = next.chain(has_more.then(|| format!("{sign}open {name} {WHOLE}")));
    let button = |verb: &&str| Button {
        label: phrases.get(&format!("button_{verb}")).to_owned(),
        command: format!("/{verb} {}", referent.id),
    };
    let text = paragraphs(&[format!("{title}\n{text}"), next.collect::<Vec<_>>().join(" · ")]);
    Ok(Response::saying(text, trace.about)
        .with_buttons(verbs.iter().filter(|verb| **verb != "file").map(button)))
}

pub(super) fn done(owner: Context, numbers: &Numbers, typed: &str) -> Result<Response> {
    settle_each(numbers, typed, "closed", |id| settle(owner, Done { id }))
}

pub(super) fn snooze(owner: Context, numbers: &Numbers, typed: &str) -> Result<Response> {
    let (which, when) = split_off_time(numbers.scene, typed);
    let when = if when.is_empty() { "tomorrow" } else { when };
    settle_each(numbers, which, "snoozed", |id| settle(owner, Snooze { id, when: when.to_owned() }))
}

/// By the id of an event or a note, these would act on whatever loop rests on it, which is another line.
fn settle_each(
    numbers: &Numbers,
    typed: &str,
    participle: &str,
    act: impl Fn(String) -> Result<Response>,
) -> Result<Response> {
    let (scene, referents) = (numbers.scene, numbers.several(typed)?);
    let is_loop = |referent: &Referent| {
        referent.line.as_ref().is_some_and(|line| line.id.is_of_a_loop() && FLEETING.contains(&&*line.kind))
    };
    let mut known: Vec<Id> = Vec::new();
    if referents.iter().any(is_loop) {
        known.extend(scene.undecided_loops(&scene.snoozes()?)?.iter().map(|open| open.id));
    }
    each(&referents, |referent| match (&referent.line, referent.name()) {
        (Some(line), name) if line.kind == "event" => {
            Err(Failure::rephrase(format_args!("number {name} is an event, which cannot be {participle}"))
                .with_fix(format_args!(
                    "/open {name} shows what can be done with it, and /remind sets a reminder."
                )))
        }
        (Some(line), name) if line.kind == COMING_TASK => Err(Failure::rephrase(format_args!(
            "number {name} is not due yet, and can be {participle} from that day on"
        ))),
        (Some(line), name) if is_loop(referent) && !known.contains(&line.id) => {
            let cause = format!("number {name} has been settled or has changed since, so nothing was done");
            Err(Failure::fix(cause).with_fix("/loops has the present list."))
        }
        _ => act(referent.id.clone()),
    })
}

pub(super) fn accept_or_decline(
    owner: Context,
    numbers: &Numbers,
    answer: &str,
    typed: &str,
) -> Result<Response> {
    let (referents, day) = match self::numbers(typed) {
        Some(_) => (numbers.several(typed)?, ""),
        None => numbers.and_words(typed).map(|(referent, day)| (vec![referent], day))?,
    };
    each(&referents, |referent| {
        if !is_invitation(owner, referent)? {
            return Err(Failure::rephrase(format_args!("{} is no invitation", referent.name())));
        }
        answer_invitation(owner, numbers.scene.phrases, referent, &format!("{answer} {day}"))
    })
}

pub(super) fn is_invitation(owner: Context, referent: &Referent) -> Result<bool> {
    Ok(owner.perform(Open { id: referent.id.clone(), whole: false })?.verbs.contains(&"accept"))
}

/// `words` are yes, no or maybe, and for one that repeats perhaps a day.
pub(super) fn answer_invitation(
    owner: Context,
    phrases: &Phrases,
    referent: &Referent,
    words: &str,
) -> Result<Response> {
    let (word, day) = first_word(words);
    let word = word.trim_end_matches(['.', '!', ',']).to_lowercase();
    let is_said = |(answer, verb): &(&str, &str)| {
        [*answer, *verb, &phrases.get(&format!("answer_{answer}")).to_lowercase()].contains(&word.as_str())
    };
    let answer = [("yes", "accept"), ("no", "decline"), ("maybe", "tentative")].into_iter().find(is_said);
    let (answer, _) = answer.ok_or_else(|| {
        let name = referent.name();
        Failure::rephrase("an invitation is answered with yes, no or maybe")
            .with_fix(format_args!("Say /accept {name}, /decline {name} or /reply {name} maybe."))
    })?;
    let (id, answer, day) = (referent.id.clone(), answer.to_owned(), Some(day.to_owned()));
    change(owner, InviteAnswer { id, answer, day, pinned: None })
}

/// One that fails does not hold up the others.
fn each(referents: &[Referent], act: impl Fn(&Referent) -> Result<Response>) -> Result<Response> {
    let outcomes: Vec<Result<Response>> = referents.iter().map(act).collect();
    if let [Err(failure)] = outcomes.as_slice() {
        return Err(failure.clone());
    }
    let add = |all: Response, outcome: Result<Response>| match outcome {
        Ok(response) => all.and(response),
        Err(failure) => all.noting(vec![warning(&failure)]),
    };
    Ok(outcomes.into_iter().fold(Response::default(), add))
}
