//! Compares what is listed with what is stored, so that an entry that has not changed is not handed over.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::Timestamp;
use matins_domain::text::one_line;
use matins_domain::{Change, Details, Flags, FolderRole, Id, Item, Location, Record, Result, Sink, shifted};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::entry::{Entry, Part};
use super::feed::Listing;
use super::reader::Reader;
use super::settings::Shape;
use super::template::{OVERLAP, Template, Window};
use super::time::When;
use super::{event, mail, record};

const MAIL: &str = "(mail)";
const EVENTS: &str = "(events)";

/// A location's version.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Version {
    /// Of the entry as it was listed. `None` for one that was set aside.
    hash: Option<Id>,
    time: Timestamp,
    role: FolderRole,
    thread: Option<Id>,
}

#[derive(Clone, PartialEq)]
struct Place {
    folder: &'static str,
    version: Version,
    flags: Flags,
}

pub(super) struct Ledger<'a> {
    pub reader: Reader<'a>,
    places: BTreeMap<String, Place>,
    listed: HashMap<String, Shape>,
    changes: Vec<Change>,
}

impl<'a> Ledger<'a> {
    pub fn new(reader: Reader<'a>) -> Self {
        Self { reader, places: BTreeMap::new(), listed: HashMap::new(), changes: Vec::new() }
    }

    pub fn load(&mut self, sink: &mut dyn Sink) -> Result<()> {
        for folder in [MAIL, EVENTS, Record::FOLDER] {
            for stored in sink.entries(folder)? {
                let version = serde_json::from_str(&stored.version).unwrap_or_default();
                self.places.insert(stored.key, Place { folder, version, flags: stored.flags });
            }
        }
        Ok(())
    }

    /// Whether it is new, or has changed.
    pub fn needs_reading(&self, key: &str, entry: &Entry) -> bool {
        let stored =
            self.places.get(key).filter(|place| place.folder == folder_of(self.reader.shape_of(entry)));
        !self.listed.contains_key(key)
            && stored.is_none_or(|place| place.version.hash != Some(self.reader.hash(entry)))
    }

    /// Of a stored entry, which a list need not give.
    pub fn time_of(&self, key: &str) -> Option<Timestamp> {
        self.places.get(key).filter(|place| place.version.hash.is_some()).map(|place| place.version.time)
    }

    /// `full` is the entry with all that has been read about it.
    pub fn enter(&mut self, key: String, as_listed: &Entry, full: &Entry, is_sent: bool) {
        let (shape, is_fresh) = (self.reader.shape_of(as_listed), self.needs_reading(&key, as_listed));
        let stored = self.places.get(&key).cloned();
        if self.listed.contains_key(&key) {
            return;
        }
        let was_event = stored.as_ref().is_some_and(|place| place.folder == EVENTS);
        if (shape == Shape::Event || was_event) && event::is_cancelled(as_listed) {
            return self.remove(&key);
        }
        self.listed.insert(key.clone(), shape);
        let mut place = stored.clone().filter(|_| !is_fresh).unwrap_or_else(|| Place {
            folder: folder_of(shape),
            version: Version { hash: Some(self.reader.hash(as_listed)), ..Version::default() },
            flags: Flags::default(),
        });
        let best = if is_fresh { full } else { as_listed };
        if shape != Shape::Mail {
            place.flags.flagged = shape == Shape::Task && record::is_open(as_listed);
        } else if is_fresh || is_sent || mail::says_how_it_stands(best) {
            place.flags = mail::flags(best);
            // The other list does not say that it is the owner's.
            if place.version.role != FolderRole::Sent {
                place.version.role = mail::role(best, is_sent, self.reader.address);
            }
        }
        if is_fresh {
            self.put(key, shape, place, full);
        } else {
            self.update(key, place);
        }
    }

    /// It is listed, and stays as it is stored.
    pub fn pass_over(&mut self, key: String, entry: &Entry) {
        self.listed.insert(key, self.reader.shape_of(entry));
    }

    fn put(&mut self, key: String, shape: Shape, mut place: Place, entry: &Entry) {
        let id = self.id(place.folder, &key);
        let item = self.reader.item(entry, id, shape, place.version.role);
        if self.places.get(&key).is_some_and(|stored| stored.folder != place.folder) {
            self.remove(&key);
        }
        match item {
            Ok(item) => {
                place.version.time = item.time;
                place.version.thread =
                    entry.line(Part::THREAD).map(|it| Id::of(&[self.reader.connection, &it]));
                self.changes.push(Change::Put(place.at(&key), Box::new(item)));
            }
            Err(fault) => {
                place.version.hash = None;
                let name = entry.line(Part::TITLE).or(entry.line(Part::ID)).unwrap_or_default();
                let reason = format!("the {} \"{}\" {fault}", shape.name(), one_line(&name, 80));
                if self.places.get(&key) != Some(&place) {
                    self.changes.push(Change::SetAside(place.at(&key), reason));
                }
            }
        }
        self.places.insert(key, place);
    }

    fn id(&self, folder: &str, key: &str) -> Id {
        Id::of(&["delegated", self.reader.connection, folder, key])
    }

    fn update(&mut self, key: String, place: Place) {
        if self.places.get(&key) != Some(&place) {
            self.changes.push(Change::Update(place.at(&key)));
            self.places.insert(key, place);
        }
    }

    fn remove(&mut self, key: &str) {
        let removal = |place: Place| Change::Remove { folder: place.folder.to_owned(), key: key.to_owned() };
        self.changes.extend(self.places.remove(key).map(removal));
    }

    /// What is no longer listed stays stored, unless it is an event that the listing would have had. But a
    /// mail is no longer known to be in the inbox, and a task that a whole list lacks is no longer open.
    pub fn settle_absent(&mut self, listing: &Listing, template: &Template, window: Window) {
        let is_whole = !listing.may_be_cut && !listing.is_incremental;
        let starts: Vec<Timestamp> =
            listing.entries.iter().filter_map(|entry| entry.when(Part::START)).map(When::instant).collect();
        let covered_until = match () {
            () if listing.is_incremental || (listing.may_be_cut && !starts.is_sorted()) => None,
            () if is_whole && template.uses("to") => Some(shifted(window.to(), -OVERLAP)),
            () => starts.iter().max().copied(),
        };
        let covered_from = if template.uses("from") { window.from() } else { window.now };
        let absent = self.places.iter().filter(|(key, _)| !self.listed.contains_key(*key));
        for (key, mut place) in absent.map(|(key, place)| (key.clone(), place.clone())).collect::<Vec<_>>() {
            let is_covered =
                covered_until.is_some_and(|end| (covered_from..end).contains(&place.version.time));
            match place.folder {
                _ if place.version.hash.is_none() => self.remove(&key),
                EVENTS if is_covered => self.remove(&key),
                MAIL if place.version.role == FolderRole::Inbox => {
                    place.version.role = FolderRole::Other;
                    self.update(key, place);
                }
                Record::FOLDER if is_whole => self.update(key, Place { flags: Flags::default(), ..place }),
                _ => {}
            }
        }
    }

    /// Ties each new mail to its thread, and to the mail before it there.
    pub fn into_changes(mut self) -> Vec<Change> {
        let mut changes = std::mem::take(&mut self.changes);
        for change in &mut changes {
            if let Change::Put(location, item) = change
                && let Item { details: Details::Mail(mail), time, .. } = &mut **item
                && let Some(thread) = self.places.get(&location.key).and_then(|place| place.version.thread)
            {
                let is_earlier = |it: &Version| {
                    it.thread == Some(thread) && it.time < *time && it.role != FolderRole::Drafts
                };
                let earlier = self.places.iter().filter(|(_, place)| is_earlier(&place.version));
                let parent =
                    earlier.max_by_key(|(_, place)| place.version.time).map(|(key, _)| self.id(MAIL, key));
                mail.ancestors = [thread].into_iter().chain(parent).map(mail::reference).collect();
            }
        }
        changes
    }

    /// How many entries of each shape were listed and could be read.
    pub fn counts(&self) -> Vec<(Shape, usize)> {
        let is_read = |key: &String| self.places.get(key).is_some_and(|place| place.version.hash.is_some());
        let count =
            |shape| self.listed.iter().filter(|(key, listed)| **listed == shape && is_read(key)).count();
        Shape::ALL.into_iter().map(|shape| (shape, count(shape))).filter(|(_, count)| *count > 0).collect()
    }

    pub fn unreadable(&self) -> Vec<&String> {
        let reasons = self
            .changes
            .iter()
            .map(|it| if let Change::SetAside(_, reason) = it { Some(reason) } else { None });
        reasons.flatten().collect()
    }

    /// The senders of the new mail that counts as the owner's.
    pub fn own_addresses(&self) -> HashSet<&str> {
        let senders = self.changes.iter().filter_map(|change| match change {
            Change::Put(location, item) if location.role == FolderRole::Sent => item.from.as_ref(),
            _ => None,
        });
        senders.map(|sender| sender.address.as_str()).collect()
    }
}

fn folder_of(shape: Shape) -> &'static str {
    match shape {
        Shape::Mail => MAIL,
        Shape::Event => EVENTS,
        Shape::Task | Shape::Record => Record::FOLDER,
    }
}

impl Place {
    fn at(&self, key: &str) -> Location {
        Location {
            folder: self.folder.to_owned(),
            key: key.to_owned(),
            version: json!(self.version).to_string(),
            role: self.version.role,
            flags: self.flags,
            ..Location::default()
        }
    }
}
