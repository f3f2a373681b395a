//! From the bytes of a message to an item.

mod ancestors;
mod attachments;
mod body;
mod documents;
mod hint;
mod html;
mod limits;
mod origin;
mod papers;

use std::panic::catch_unwind;
use std::sync::LazyLock;

use jiff::Timestamp;
use mail_parser::{Address, DateTime, HeaderName, Message, MessageParser};
use matins_domain::text::one_line;
use matins_domain::{Class, Details, Id, Item, Mail, Person, days, instant, shifted};

pub use documents::{attached, files};
pub use html::to_text as html_to_text;
pub use limits::{MAX_BYTES, check_size};

use crate::email::echo;

const MAX_LINE: usize = 500;
const MAX_LIST: usize = 500;
/// Of the addresses in Reply-To, and of those that a mail was delivered to.
const MAX_ROUTES: usize = 5;

/// All other headers are left raw, which is much faster for `Received`. `Date` is too: read in
/// place, the two-letter zone `UT` makes mail-parser swallow the next line.
static PARSER: LazyLock<MessageParser> = LazyLock::new(|| {
    let parser = MessageParser::new().with_minimal_headers();
    parser.header_raw(HeaderName::Date).header_raw(HeaderName::ContentTransferEncoding)
});

/// What the place that holds a message says about when it got there.
#[derive(Clone, Copy)]
pub enum Arrival {
    /// IMAP's INTERNALDATE, which copying a mailbox may have reset.
    Server(Timestamp),
    /// An mbox's `From ` line, or the time of a file as it was delivered to a Maildir.
    Delivered(Timestamp),
    /// The time of any other file, which may be that of a much later copy.
    Saved(Timestamp),
}

impl Arrival {
    /// What a first sync finds stamped a moment ago was put there by an import, not by delivery.
    pub fn in_sync(self, is_first: bool) -> Self {
        match self {
            Self::Server(time) | Self::Delivered(time) if is_first && is_just_now(time) => Self::Saved(time),
            other => other,
        }
    }
}

fn is_just_now(time: Timestamp) -> bool {
    Timestamp::now().duration_since(time).as_mins().abs() < 15
}

/// The error completes a sentence that starts with the message's name.
pub fn message(raw: &[u8], arrival: Arrival) -> Result<Item, String> {
    let read = || {
        limits::check(raw)?;
        let message = PARSER.parse(raw).filter(is_mail).ok_or("is not a mail")?;
        let item = item(&message, arrival);
        match &item.details {
            Details::Mail(mail) if echo::is_one(&message, mail, item.from.as_ref()) => {
                Err(echo::REASON.to_owned())
            }
            _ => Ok(item),
        }
    };
    // Anyone can send a mail, so a bug that one of them meets must not hold up the rest.
    catch_unwind(read).unwrap_or_else(|_| Err("could not be parsed".to_owned()))
}

pub fn message_id(raw: &[u8]) -> Option<String> {
    ancestors::own_id(&PARSER.parse_headers(raw)?)
}

fn is_mail(message: &Message) -> bool {
    ["From", "To", "Subject", "Message-ID", "Received"]
        .into_iter()
        .any(|name| header(message, name).is_some())
}

fn item(message: &Message, arrival: Arrival) -> Item {
    let date = header(message, "Date").and_then(timestamp);
    let received = header(message, "Received").and_then(|trace| timestamp(trace.rsplit_once(';')?.1));
    let known_at = match arrival {
        Arrival::Server(stored) => received.map_or(stored, |received| received.min(stored)),
        Arrival::Delivered(delivered) => received.unwrap_or(delivered),
        Arrival::Saved(saved) => {
            // A file that was written a moment ago says nothing about its mail, not even "no later than".
            let latest = if is_just_now(saved) { shifted(saved, days(365)) } else { saved };
            received.or(date.filter(|date| *date <= latest)).unwrap_or(saved)
        }
    };
    let from = people(message.from()).into_iter().next();
    let title = one_line(message.subject().unwrap_or_default(), MAX_LINE);
    let text = body::text(message);
    let mail = Mail {
        to: people(message.to()),
        cc: people(message.cc()),
        message_id: ancestors::own_id(message),
        ancestors: ancestors::of(message),
        attachments: attachments::names(message),
        has_documents: documents::are_in(message),
        origin: origin::of(message, from.as_ref()),
        reply_to: reply_to(message, from.as_ref()),
        delivered_to: delivered_to(message),
        hint: hint::of(message),
        class: Class::default(),
        is_forged: papers::is_forged(message),
        papers: papers::of(message, || text.as_str().into()),
    };
    let id = Id::of(&[
        b"mail".as_slice(),
        mail.message_id.as_deref().unwrap_or_default().as_bytes(),
        from.as_ref().map_or("", |from| &from.address).as_bytes(),
        title.as_bytes(),
        &date.map_or(0, Timestamp::as_second).to_le_bytes(),
        text.as_bytes(),
        &attachments::fingerprint(message),
    ]);
    Item { id, title, from, time: date.unwrap_or(known_at), known_at, text, details: Details::Mail(mail) }
}

fn reply_to(message: &Message, from: Option<&Person>) -> Vec<Person> {
    match &people(message.reply_to())[..] {
        [only] if from.is_some_and(|from| from.address == only.address) => Vec::new(),
        others => others.iter().take(MAX_ROUTES).cloned().collect(),
    }
}

/// Each server writes above the last (RFC 9228 §4). Postfix, Fastmail and Exim name the alias in
/// a header of their own, and the mailbox behind it in `Delivered-To`.
fn delivered_to(message: &Message) -> Vec<String> {
    let addresses = |names: &'static [&str]| {
        let is_named = |name: &str| names.iter().any(|known| known.eq_ignore_ascii_case(name));
        let headers = message.headers().iter().rev().filter(move |header| is_named(header.name()));
        headers.filter_map(|header| Some(header.value.as_text()?.trim().trim_matches(['<', '>'])))
    };
    (addresses(&["X-Original-To", "X-Delivered-To", "Envelope-To"]).chain(addresses(&["Delivered-To"])))
        .filter(|address| address.len() < MAX_LINE && address.contains('@') && !address.contains(' '))
        .map(str::to_lowercase)
        .take(MAX_ROUTES)
        .collect()
}

/// The topmost header of that name, as it was written.
fn header<'a>(message: &'a Message, name: &str) -> Option<&'a str> {
    let header = message.headers().iter().find(|header| header.name().eq_ignore_ascii_case(name))?;
    Some(header.value.as_text().unwrap_or_default())
}

/// Reads a date as RFC 5322 §3.3 writes it.
pub fn timestamp(date: &str) -> Option<Timestamp> {
    DateTime::parse_rfc822(date).filter(DateTime::is_valid).map(|date| instant(date.to_timestamp()))
}

fn people(addresses: Option<&Address>) -> Vec<Person> {
    let person = |mailbox: &mail_parser::Addr| {
        let name = one_line(mailbox.name().unwrap_or_default(), MAX_LINE);
        Some(Person::new(&name, &one_line(mailbox.address()?, MAX_LINE)))
    };
    addresses.into_iter().flat_map(Address::iter).filter_map(person).take(MAX_LIST).collect()
}
