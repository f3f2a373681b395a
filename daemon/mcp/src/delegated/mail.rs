//! From an entry to a mail.

use matins_domain::{Details, Flags, FolderRole, Hint, Id, Item, Mail, Origin, Person};
use serde_json::Value;

use super::entry::{Entry, Part, people};
use super::reader::Reader;

/// Gmail's labels, in the order in which they decide.
const ROLES: [(&str, FolderRole); 5] = [
    ("DRAFT", FolderRole::Drafts),
    ("SENT", FolderRole::Sent),
    ("SPAM", FolderRole::Junk),
    ("TRASH", FolderRole::Trash),
    ("INBOX", FolderRole::Inbox),
];
const BULK: [&str; 3] = ["CATEGORY_PROMOTIONS", "CATEGORY_SOCIAL", "CATEGORY_FORUMS"];

pub(super) fn looks_like_one(entry: &Entry) -> bool {
    (entry.any("subject").is_some() || entry.get(Part::TO).is_some())
        && entry.sender().is_some()
        && entry.when(Part::TIME).is_some()
}

/// `None` unless they are Gmail's.
fn labels<'e>(entry: &'e Entry) -> Option<Vec<&'e str>> {
    let all: Vec<&str> = entry.any("labelids labels")?.as_array()?.iter().filter_map(Value::as_str).collect();
    let has_role = ROLES.iter().any(|(label, _)| all.contains(label));
    (has_role || entry.any("labelids").is_some()).then_some(all)
}

/// `is_listed_as_sent` if the call for sent mail has listed it.
pub(super) fn role(entry: &Entry, is_listed_as_sent: bool, address: Option<&str>) -> FolderRole {
    let is_own = || entry.sender().is_some_and(|from| Some(from.address.as_str()) == address);
    match labels(entry) {
        Some(labels) => {
            ROLES.iter().find(|(label, _)| labels.contains(label)).map(|it| it.1).unwrap_or_default()
        }
        None if entry.says("isdraft", "true") => FolderRole::Drafts,
        None if is_listed_as_sent && (!entry.is_in_thread || is_own()) => FolderRole::Sent,
        None => FolderRole::Inbox,
    }
}

/// Whether it says where it lies, or whether it has been read.
pub(super) fn says_how_it_stands(entry: &Entry) -> bool {
    labels(entry).is_some() || entry.any("isread read seen isunread unread").is_some()
}

pub(super) fn flags(entry: &Entry) -> Flags {
    let has = |label| labels(entry).map(|labels| labels.contains(&label));
    Flags {
        seen: has("UNREAD") == Some(false)
            || entry.says("isread read seen", "true")
            || entry.says("isunread unread", "false"),
        flagged: has("STARRED") == Some(true)
            || entry.says("flag.flagstatus isstarred starred flagged", "flagged true"),
        ..Flags::default()
    }
}

/// A stand-in for a Message-ID, which few tools give, to tie a thread together with.
pub(super) fn reference(id: Id) -> String {
    format!("{id}@matins.invalid")
}

/// The error completes a sentence that starts with the entry's name.
pub(super) fn item(entry: &Entry, id: Id, role: FolderRole, reader: &Reader) -> Result<Item, &'static str> {
    let from = entry.sender().ok_or("has no sender's address")?;
    let time = entry.when(Part::TIME).ok_or("has no time that can be read")?.instant();
    let mut to = people(entry.get(Part::TO));
    if entry.get(Part::TO).is_none() && role != FolderRole::Sent {
        to.extend(reader.address.map(|own| Person::new("", own)));
    }
    let is_subscribed = entry.any("listunsubscribe").is_some();
    let is_bulk =
        is_subscribed || labels(entry).is_some_and(|all| BULK.iter().any(|label| all.contains(label)));
    let mail = Mail {
        to,
        cc: people(entry.any("cc ccrecipients")),
        message_id: Some(reference(id)),
        reply_to: people(entry.any("replyto"))
            .into_iter()
            .filter(|it| it.address != from.address)
            .take(5)
            .collect(),
        hint: is_subscribed.then_some(Hint::Subscription),
        origin: match () {
            () if entry.says("autosubmitted", "autoreplied") => Origin::AutoReply,
            () if is_bulk => Origin::Bulk,
            () => Origin::Direct,
        },
        ..Mail::default()
    };
    Ok(Item {
        id,
        title: entry.line(Part::TITLE).unwrap_or_default(),
        from: Some(from),
        time,
        known_at: time.min(reader.now),
        text: entry.text(reader.html_to_text),
        details: Details::Mail(mail),
    })
}
