//! Whether a request in a mail is put to the owner.

use matins_domain::Person;
use matins_prose::{Reading, is_crowd_address, is_firm};

use super::Letter;
use crate::owner::Owner;

/// With more people than this in To, a request that names nobody is an announcement.
const SMALL_GROUP: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Addressee {
    Owner,
    /// The owner and a few others, any of whom could answer.
    Group,
    SomeoneElse,
}

/// A mail's recipients, as the owner and the rest.
pub(super) struct Audience<'a> {
    owner: &'a Owner,
    letter: &'a Letter<'a>,
    /// The addresses that are the owner's, or bear their name.
    own: Vec<&'a Person>,
    own_names: Vec<String>,
    other_names: Vec<String>,
}

impl<'a> Audience<'a> {
    pub fn of(owner: &'a Owner, letter: &'a Letter) -> Self {
        let mailboxes = owner.addresses.iter().filter_map(|address| address.split('@').next());
        let mut own_names: Vec<_> =
            owner.names.iter().map(String::as_str).chain(mailboxes).flat_map(words).collect();
        let has_known_address = letter.recipients().any(|person| owner.is(person));
        let is_namesake = |person: &Person| {
            let name = if person.name.is_empty() { mailbox(person) } else { &person.name };
            !has_known_address && words(name).count() > 0 && words(name).all(|word| own_names.contains(&word))
        };
        let (own, others): (Vec<&Person>, Vec<&Person>) =
            letter.recipients().partition(|person| owner.is(person) || is_namesake(person));
        own_names.extend(own.iter().flat_map(|person| names_of(person)));
        Self { owner, letter, own, own_names, other_names: others.into_iter().flat_map(names_of).collect() }
    }

    pub fn has_owner(&self) -> bool {
        !self.own.is_empty()
    }

    /// `parent` is the mail that this one replies to.
    pub fn addressee(&self, reading: &Reading, parent: Option<&Letter>, is_to_a_list: bool) -> Addressee {
        let is_another = |call: &String| is_among(call, &self.other_names);
        // A word that passes for a name counts only if a recipient bears it.
        let called = if !reading.asks_unnamed && reading.asked_of.iter().any(is_another) {
            &reading.asked_of
        } else if reading.greeted.is_empty() && !self.is_alone() && reading.left_to.iter().any(is_another) {
            &reading.left_to
        } else {
            &reading.greeted
        };
        if self.is_left_to_owner(reading) || reading.ask.is_some() && self.names_owner(called) {
            return Addressee::Owner;
        }
        let names_another = called.iter().any(is_another);
        let is_announcement = reading.greets_all && !reading.wants_answer;
        if reading.ask.is_none() || names_another || is_announcement {
            return Addressee::SomeoneElse;
        }
        let to = &self.letter.mail.to;
        let others = to.iter().filter(|person| !self.own.contains(person)).count();
        let is_to_all = reading.asks_each || reading.greets_all;
        // A reply to all speaks to whoever wrote last.
        let answers_owner = parent.is_some_and(|parent| parent.is_own) && !is_to_all;
        let answers_another = parent.is_some_and(|parent| {
            !is_to_all && to.iter().any(|person| person.address == parent.from.address && !parent.is_own)
        });
        let is_in_group = match others < to.len() {
            true => (others < SMALL_GROUP || reading.asks_each) && !answers_another,
            false => !self.has_owner() && matches!(&to[..], [only] if self.is_shared(only)),
        };
        if self.is_alone() && !is_to_a_list {
            // The owner is meant by any nickname.
            Addressee::Owner
        } else if !reading.wants_answer || !called.is_empty() && self.knows_name() {
            Addressee::SomeoneElse
        } else if answers_owner && others < to.len() {
            Addressee::Owner
        } else if is_in_group && !is_to_a_list {
            Addressee::Group
        } else {
            Addressee::SomeoneElse
        }
    }

    /// The text asks the owner by name, or says that the answer is theirs to give.
    pub fn is_left_to_owner(&self, reading: &Reading) -> bool {
        self.names_owner(&reading.asked_of) || self.names_owner(&reading.left_to)
    }

    /// Nobody's answer stands for the owner's: all are asked, or each for something else.
    pub fn needs_each(&self, reading: &Reading) -> bool {
        let asks_another = reading.asked_of.iter().any(|call| is_among(call, &self.other_names));
        reading.asks_each || asks_another && self.names_owner(&reading.asked_of)
    }

    /// Whether a text greets the person, or puts a question to them.
    pub fn calls(reading: &Reading, person: &Person) -> bool {
        let names: Vec<_> = names_of(person).collect();
        reading.greeted.iter().chain(&reading.asked_of).any(|call| is_among(call, &names))
    }

    /// "Sam" is the recipient of just that name rather than Samuel, and any recipient rather than
    /// an owner who is none.
    fn names_owner(&self, calls: &[String]) -> bool {
        calls.iter().any(|call| {
            let is_anothers =
                self.other_names.contains(call) && !(self.has_owner() && self.own_names.contains(call));
            is_among(call, &self.own_names) && !is_anothers
        })
    }

    /// An address that leads to the owner's mailbox, and maybe to a few more: "sales@".
    fn is_shared(&self, recipient: &Person) -> bool {
        let is_delivered_as = self.letter.mail.delivered_to.contains(&recipient.address);
        (is_delivered_as || self.owner.shares_host(recipient) && is_firm(recipient))
            && !is_crowd_address(&recipient.address, &recipient.name)
    }

    fn is_alone(&self) -> bool {
        let to = &self.letter.mail.to;
        !to.is_empty() && to.iter().all(|person| self.own.contains(&person))
    }

    fn knows_name(&self) -> bool {
        !self.owner.names.is_empty() || self.own.iter().any(|person| !person.name.is_empty())
    }
}

fn mailbox(person: &Person) -> &str {
    person.address.split('@').next().unwrap_or_default()
}

fn is_among(call: &str, names: &[String]) -> bool {
    names.iter().any(|name| is_same_name(call, name))
}

fn names_of(person: &Person) -> impl Iterator<Item = String> {
    words(&person.name).chain(words(mailbox(person)))
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 1).map(str::to_lowercase)
}

/// "Sam" is "Samuel".
fn is_same_name(one: &str, other: &str) -> bool {
    one == other || (one.len().min(other.len()) >= 3 && (one.starts_with(other) || other.starts_with(one)))
}
