//! Brings the index level with the workspace.
//!
//! Notion has no feed of changes. A poll lists the pages by their last edit, back to a little before
//! the poll before it. What was trashed, unshared or newly shared shows only in a whole listing.

use std::collections::{BTreeSet, HashMap, HashSet};

use jiff::{SignedDuration, Timestamp};
use matins_domain::{Batch, Change, Failure, Id, Location, Remedy, Result, Sink, Synced, shifted};
use serde_json::{Value, json};

use crate::blocks::Body;
use crate::client::{Client, next_cursor, results, text};
use crate::{NOTHING_SHARED, page};

/// The folders of locations, named as Notion's paths are.
const PAGES: &str = "pages";
const DATABASES: &str = "data_sources";
/// The cursors: when the last poll and the last whole listing began.
const POLLED: &str = "polled";
const LISTED: &str = "listed";
/// The cursor with the keys of the pages that could not be read, which each poll asks for.
const UNREAD: &str = "unread";
/// How long search may take to learn of an edit.
const LAG: SignedDuration = SignedDuration::from_mins(15);
/// `last_edited_time` is rounded down to the minute, so for this long a further edit may not change it.
const SETTLING: SignedDuration = SignedDuration::from_secs(90);
const FIRST_REQUEST: usize = 25;
/// In one sync, of pages that have not failed before. More mean that Notion is at fault, not they.
const MOST_FAILURES: usize = 3;

struct Run<'a> {
    client: &'a Client,
    sink: &'a mut dyn Sink,
    /// The folder and version of what is stored, by key.
    known: HashMap<String, (&'static str, String)>,
    seen: HashSet<String>,
    /// As the last sync left them.
    unread: BTreeSet<String>,
    /// The keys of the pages that could not be read, and why.
    failures: Vec<(String, Failure)>,
}

pub async fn sync(client: &Client, sink: &mut dyn Sink) -> Result<Synced> {
    let mut time = |name| sink.cursor(name).map(|time| time.and_then(|time| time.parse::<Timestamp>().ok()));
    let (polled, listed) = (time(POLLED)?, time(LISTED)?);
    let mut run = Run::new(client, sink)?;
    let first = client.read(&search(client, FIRST_REQUEST, None)).await?;
    let started = client.now();
    // A listing takes a request for each hundred pages, so a large workspace gets one more rarely.
    let between_listings = SignedDuration::from_hours((run.known.len() as i64 / 1000).clamp(1, 12));
    let is_fresh = listed.is_some_and(|listed| started.duration_since(listed).abs() < between_listings);
    let is_whole = run.list(first, polled.filter(|_| is_fresh).map(|polled| shifted(polled, -LAG))).await?;
    run.look_for_missing(is_whole).await?;
    let names = [POLLED].into_iter().chain(is_whole.then_some(LISTED));
    let times = names.map(|name| (name.to_owned(), started.to_string()));
    let cursors = times.chain([unread(run.failures.iter().map(|(key, _)| key))]).collect();
    run.sink.commit(Batch { cursors, ..Batch::default() })?;
    let flaw = run.failures.first().map(|(_, failure)| format!("Not every page could be read: {failure}."));
    Ok(Synced { held_back: flaw.or_else(|| run.known.is_empty().then(|| NOTHING_SHARED.to_owned())) })
}

fn unread<'a>(keys: impl Iterator<Item = &'a String>) -> (String, String) {
    (UNREAD.to_owned(), Vec::from_iter(keys.cloned().collect::<BTreeSet<_>>()).join(" "))
}

pub async fn one(client: &Client, page: &str, sink: &mut dyn Sink) -> Result<()> {
    Run::new(client, sink)?.look_up(PAGES, page).await
}

fn search(client: &Client, size: usize, cursor: Option<&str>) -> matins_net::api::Request {
    let mut body =
        json!({ "sort": { "timestamp": "last_edited_time", "direction": "descending" }, "page_size": size });
    cursor.into_iter().for_each(|cursor| body["start_cursor"] = cursor.into());
    client.post(&["search"], body)
}

impl<'a> Run<'a> {
    fn new(client: &'a Client, sink: &'a mut dyn Sink) -> Result<Self> {
        let mut known = HashMap::new();
        for folder in [PAGES, DATABASES] {
            known.extend(sink.entries(folder)?.into_iter().map(|entry| (entry.key, (folder, entry.version))));
        }
        let unread = sink.cursor(UNREAD)?.unwrap_or_default().split_whitespace().map(str::to_owned).collect();
        Ok(Self { client, sink, known, unread, seen: HashSet::new(), failures: Vec::new() })
    }

    /// Takes in what was edited since then, newest first. Says whether it came to the list's end.
    async fn list(&mut self, mut answer: Value, since: Option<Timestamp>) -> Result<bool> {
        let (mut cursors, mut seen_at_restart) = (HashSet::new(), None);
        loop {
            for object in results(&answer) {
                if self.seen.insert(text(&object["id"]).to_owned()) {
                    self.take(object).await?;
                }
            }
            let Some(cursor) = next_cursor(&answer) else { return Ok(true) };
            let oldest = results(&answer).iter().rev().find_map(page::edited);
            if oldest.zip(since).is_some_and(|(oldest, since)| oldest < since) {
                return Ok(false);
            }
            let next = self.client.read_unless(&search(self.client, 100, Some(&cursor)), &[400]).await?;
            answer = match next.filter(|_| cursors.insert(cursor)) {
                Some(next) => next,
                // A cursor goes stale while pages are read. Starting over costs only the listing.
                None if seen_at_restart.replace(self.seen.len()) != Some(self.seen.len()) => {
                    cursors.clear();
                    self.client.read(&search(self.client, 100, None)).await?
                }
                None => return Err(Failure::wait("Notion keeps refusing to go on with its list of pages")),
            };
        }
    }

    /// Search is not exhaustive, so each page that a whole listing left out is asked for before it is dropped.
    async fn look_for_missing(&mut self, is_whole: bool) -> Result<()> {
        let known = self.known.iter().filter(|_| is_whole).map(|(key, (folder, _))| (key.clone(), *folder));
        let mut missing: HashMap<_, _> =
            self.unread.iter().map(|key| (key.clone(), PAGES)).chain(known).collect();
        missing.retain(|key, _| !self.seen.contains(key));
        for (key, folder) in missing {
            self.look_up(folder, &key).await?;
        }
        Ok(())
    }

    async fn look_up(&mut self, folder: &str, key: &str) -> Result<()> {
        match self.client.read_unless(&self.client.get(&[folder, key]), &[404]).await? {
            Some(object) => self.take(&object).await,
            None => self.remove(key),
        }
    }

    /// Each page is committed by itself, which is all that an interrupted sync needs to go on.
    async fn take(&mut self, object: &Value) -> Result<()> {
        let key = text(&object["id"]);
        if object["in_trash"] == true {
            return self.remove(key);
        }
        let Some(edited) = page::edited(object) else { return Ok(()) };
        let stored = self.known.get(key).map(|(_, version)| version.clone()).unwrap_or_default();
        let (stamp, stored_content) = stored.split_once(' ').unwrap_or_default();
        // A lagging search may also give a version from before the one that is stored.
        let is_current = match stamp.strip_suffix('?') {
            Some(unsettled) => unsettled.parse().is_ok_and(|stored: Timestamp| stored > edited),
            None => stamp.parse().is_ok_and(|stored: Timestamp| stored >= edited),
        };
        if is_current {
            return Ok(());
        }
        let doubt = if self.client.now().duration_since(edited) < SETTLING { "?" } else { "" };
        let (folder, body) = match page::is_database(object) {
            true => (DATABASES, Ok(Body::default())),
            false => (PAGES, Body::read(self.client, key).await),
        };
        let item = match body {
            Ok(body) => page::item(object, body),
            Err(failure) => return self.pass_over(key, failure),
        };
        let content = Id::of(&[json!(item).to_string()]).to_string();
        let version = format!("{edited}{doubt} {content}");
        if version == stored {
            return Ok(());
        }
        self.known.insert(key.to_owned(), (folder, version.clone()));
        let location =
            Location { folder: folder.to_owned(), key: key.to_owned(), version, ..Location::default() };
        self.commit(if content == stored_content {
            Change::Update(location)
        } else {
            Change::Put(location, item.into())
        })
    }

    /// One page that Notion chokes on must not keep out all the older ones.
    fn pass_over(&mut self, key: &str, failure: Failure) -> Result<()> {
        if failure.remedy == Remedy::SignIn || failure.retry_after.is_some() {
            return Err(failure);
        }
        self.failures.push((key.to_owned(), failure.clone()));
        let failed = self.failures.iter().map(|(key, _)| key);
        if failed.clone().filter(|key| !self.unread.contains(*key)).count() <= MOST_FAILURES {
            return Ok(());
        }
        let cursors = vec![unread(failed.chain(&self.unread))];
        self.sink.commit(Batch { cursors, ..Batch::default() }).and(Err(failure))
    }

    fn remove(&mut self, key: &str) -> Result<()> {
        let Some((folder, _)) = self.known.remove(key) else { return Ok(()) };
        self.commit(Change::Remove { folder: folder.to_owned(), key: key.to_owned() })
    }

    fn commit(&mut self, change: Change) -> Result<()> {
        self.sink.commit(Batch { changes: vec![change], ..Batch::default() })
    }
}
