//! Sorts a mail into its class: first whether a person wrote it, then what the machine's mail is about.

use matins_domain::text::{head, words_of};
use matins_domain::{Class, Hint, Item, Mail, Origin, Person};

use crate::address::is_robot_address;
use crate::cue::Cue;
use crate::lexicon::{CLASSES, Hit};
use crate::subject::strip_prefixes;
use crate::word::{self, Word};

/// What a mail is about shows at its start, and who sent it in its small print.
const START_BYTES: usize = 1200;
const END_BYTES: usize = 400;

const SUBJECT_POINTS: usize = 4;
const SENDER_POINTS: usize = 2;
const HINT_POINTS: usize = 2;
/// A phrase in the text counts one point, up to this many.
const MOST_TEXT_POINTS: usize = 5;
/// Less than this shows nothing by itself.
const TELLING: usize = 3;

/// Each class with its cues in the sender, the subject and the text. The first of equals wins.
const CUES: [(Class, [Cue; 3]); 4] = [
    (Class::Travel, [Cue::TravelSender, Cue::TravelSubject, Cue::TravelText]),
    (Class::Receipt, [Cue::ReceiptSender, Cue::ReceiptSubject, Cue::ReceiptText]),
    (Class::Notification, [Cue::NotificationSender, Cue::NotificationSubject, Cue::NotificationText]),
    (Class::Newsletter, [Cue::NewsletterSender, Cue::NewsletterSubject, Cue::NewsletterText]),
];

/// The work is bounded whatever the size of the mail.
pub fn classify(item: &Item, mail: &Mail) -> Class {
    let Person { name, address } = item.from.clone().unwrap_or_default();
    let is_machine = !matches!(mail.origin, Origin::Direct) || is_robot_address(&address, &name);
    let prefixes = strip_prefixes(&item.title).1;
    let is_answer = prefixes.is_reply || prefixes.is_forward || !mail.ancestors.is_empty();
    match (mail.hint, mail.origin) {
        _ if is_answer && !is_machine => return Class::Personal,
        (Some(Hint::Journey), _) => return Class::Travel,
        (Some(Hint::Purchase), _) => return Class::Receipt,
        (Some(Hint::Report), Origin::List) => return Class::Notification,
        (_, Origin::List) => return Class::Newsletter,
        (_, Origin::AutoReply) if is_answer => return Class::Notification,
        _ => {}
    }
    let mailbox = address.split(['@', '+']).next().unwrap_or_default();
    let (start, rest) = item.text.split_at(head(&item.text, START_BYTES).len());
    let end = rest.split_at(rest.ceil_char_boundary(rest.len().saturating_sub(END_BYTES))).1;
    let sender = Found::of(&[mailbox, &name]);
    let is_firm = sender.count(Cue::FirmSender) > 0;
    // Most mail leaves here: a letter's small print is all that is read of it.
    if !is_machine
        && !is_firm
        && Found::of(&[if rest.is_empty() { start } else { end }]).count(Cue::Machine) == 0
    {
        return Class::Personal;
    }
    let (subject, text) = (Found::of(&[&item.title]), Found::of(&[start, end]));
    let points = |(class, [by_sender, by_subject, by_text]): (Class, [Cue; 3])| {
        let is_hinted = matches!(
            (class, mail.hint, mail.origin),
            (Class::Notification, Some(Hint::Report), _)
                | (Class::Notification, _, Origin::AutoReply | Origin::Scheduling)
                | (Class::Newsletter, Some(Hint::Subscription), _)
        );
        let points = SENDER_POINTS * sender.count(by_sender).min(1)
            + SUBJECT_POINTS * subject.count(by_subject).min(1)
            + HINT_POINTS * usize::from(is_hinted)
            + (subject.count(by_text) + text.count(by_text)).min(MOST_TEXT_POINTS);
        (class, points)
    };
    decide(CUES.map(points), is_machine || text.count(Cue::Machine) > 0)
}

/// Whether the mailbox or its name stands for a firm: "billing@", or "Acme <post@acme.example>".
pub fn is_firm(Person { name, address }: &Person) -> bool {
    let (mailbox, host) = address.split_once('@').unwrap_or((address, ""));
    let brand = words_of(name).next().unwrap_or_default().to_lowercase();
    let is_named_as_host = brand.len() > 3 && host.contains(&brand) && !mailbox.starts_with(&brand);
    is_named_as_host
        || Found::of(&[mailbox.split('+').next().unwrap_or(mailbox), name]).count(Cue::FirmSender) > 0
}

fn decide(points: [(Class, usize); 4], is_machine: bool) -> Class {
    let [(_, travel), (_, receipt), (_, notification), (_, newsletter)] = points;
    // A ticket is paid for too, and a delay is reported too.
    let is_journey =
        travel > SUBJECT_POINTS && travel >= newsletter && travel + TELLING >= receipt.max(notification);
    let (class, most) = points.into_iter().rev().max_by_key(|(_, points)| *points).unwrap_or_default();
    match () {
        // Someone at a firm's address may well write about an invoice.
        () if !is_machine && most <= SUBJECT_POINTS + 1 => Class::Personal,
        () if is_journey => Class::Travel,
        () if most >= TELLING => class,
        () if newsletter > notification => Class::Newsletter,
        () => Class::Notification,
    }
}

/// The phrases in some texts, each with its first word.
struct Found(Vec<(word::Key, Hit)>);

impl Found {
    fn of(texts: &[&str]) -> Self {
        let mut found = Vec::new();
        for text in texts {
            let (mut words, mut hits) = (word::words(text).collect::<Vec<Word>>(), Vec::new());
            words.iter_mut().take(1).for_each(|first| first.opens = true);
            (0..words.len()).for_each(|at| CLASSES.find_at(&words, at, &mut hits));
            found.extend(hits.into_iter().map(|hit| (words[hit.words.start].key, hit)));
        }
        Self(found)
    }

    /// Saying the same thing again adds nothing, and an exception cancels the whole cue.
    fn count(&self, cue: Cue) -> usize {
        let of_cue = self.0.iter().filter(|(_, hit)| hit.cue == cue);
        if of_cue.clone().any(|(_, hit)| hit.is_exception) {
            return 0;
        }
        let mut phrases: Vec<_> = of_cue.map(|(first, hit)| (*first, hit.words.len())).collect();
        phrases.sort_unstable();
        phrases.dedup();
        phrases.len()
    }
}
