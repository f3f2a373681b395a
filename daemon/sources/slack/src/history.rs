//! Reads a conversation, a page at a time. No call here moves the owner's read marker.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use matins_domain::{Change, Id, Location, Result};
use matins_net::json::{list, text};
use matins_net::slack::{SPOKEN_SUBTYPES, position, ts};
use serde_json::{Value, json};

use crate::message::{is_acknowledged, mentions};
use crate::sync::Run;
use crate::watch::{Part, Pass, Watch};

const PAGE: usize = 200;
/// Of one pass.
const MOST_MESSAGES: usize = 2000;
/// The conversation is gone, or the owner has left it, and so it reads as empty.
const GONE: [&str; 3] = ["channel_not_found", "thread_not_found", "not_in_channel"];
const STALE: &str = "invalid_cursor";

/// What a page comes to.
pub struct Page {
    /// As it is afterwards.
    pub watch: Watch,
    pub changes: Vec<Change>,
    /// The threads and further mentions that it shows.
    pub leads: Vec<Watch>,
    /// The versions of what is stored, by folder and key.
    stored: HashMap<String, HashMap<String, String>>,
}

impl Watch {
    pub fn method(&self) -> &'static str {
        if matches!(self.part, Part::Thread(_)) { "conversations.replies" } else { "conversations.history" }
    }
}

impl Run<'_> {
    pub async fn read(&mut self, watch: &Watch) -> Result<Page> {
        let mut pass = watch.next_pass();
        let root = if let Part::Thread(root) = watch.part { Some(ts(root)) } else { None };
        let arguments = json!({
            "channel": watch.chat, "ts": root, "oldest": ts(pass.oldest), "latest": watch.until().map(ts),
            "limit": PAGE, "cursor": pass.cursor,
        });
        let answer = self.client.call(watch.method(), &arguments, &[&GONE[..], &[STALE]].concat()).await?;
        let watch = Watch { pass: None, ..watch.clone() };
        let mut page = Page { watch, changes: Vec::new(), leads: Vec::new(), stored: HashMap::new() };
        if answer["error"] == STALE {
            return Ok(page);
        }
        for message in list(&answer["messages"]) {
            let Some(at) = position(&message["ts"]) else { continue };
            pass.reaches = pass.reaches.max(at);
            if SPOKEN_SUBTYPES.contains(&text(&message["subtype"])) {
                pass.seen.push(at);
                self.take(&mut page, message, at).await?;
            }
            // The first message of a thread may be a bot's, or deleted.
            if let Some(latest) = position(&message["latest_reply"])
                && (page.watch.part == Part::Whole || self.is_of_the_party(&page.watch, message))
            {
                page.leads.push(page.watch.thread(at, latest));
            }
        }
        pass.cursor =
            answer["response_metadata"]["next_cursor"].as_str().filter(|it| !it.is_empty()).map(Into::into);
        match pass.cursor {
            Some(_) if pass.seen.len() < MOST_MESSAGES => {
                page.watch.pass = Some(pass);
                return Ok(page);
            }
            Some(_) => {}
            None => self.remove_missing(&mut page, &pass)?,
        }
        let watch = &mut page.watch;
        (watch.read, watch.heard) = (pass.reaches, watch.heard.max(pass.reaches));
        watch.read_at = self.client.now();
        Ok(page)
    }

    /// Someone else wrote it who made a mention of the owner, or was named in it.
    fn is_of_the_party(&self, watch: &Watch, message: &Value) -> bool {
        let author = text(&message["user"]);
        author != self.account.member
            && matches!(&watch.part, Part::Mention { party, .. } if party.iter().any(|id| id == author))
    }

    async fn take(&mut self, page: &mut Page, message: &Value, at: u64) -> Result<()> {
        let me = self.account.member.as_str();
        let (is_own, is_mention) = (message["user"] == me, mentions(message).any(|id| id == me));
        let is_near_mention = page.watch.until().is_some();
        if is_near_mention && !is_own && !is_mention && !self.is_of_the_party(&page.watch, message) {
            return Ok(());
        }
        let Some((folder, item)) = self.item(&page.watch, message, at).await? else { return Ok(()) };
        let watch = &mut page.watch;
        if !is_own && (is_mention || !watch.is_channel()) {
            watch.called = watch.called.max(at);
        }
        if is_own
            || is_acknowledged(message, me)
            || list(&message["reply_users"]).iter().any(|user| user == me)
        {
            watch.answered = watch.answered.max(at);
        }
        if is_near_mention && is_mention && !is_own && folder == watch.folder() {
            page.leads.push(Watch::new(&watch.chat, watch.room.clone(), Part::around(message, at), at, at));
        }
        let (key, version) = (ts(at), Id::of(&[json!(item).to_string()]).to_string());
        if self.stored(page, &folder)?.get(&key) != Some(&version) {
            page.changes
                .push(Change::Put(Location { folder, key, version, ..Location::default() }, item.into()));
        }
        Ok(())
    }

    /// Only as far as had been read before: what is newer may have been stored since Slack answered.
    fn remove_missing(&mut self, page: &mut Page, pass: &Pass) -> Result<()> {
        let (folder, read) = (page.watch.folder(), page.watch.read);
        let is_missing = |key: &&String| {
            position(&key.as_str().into())
                .is_some_and(|at| pass.oldest < at && at <= read && !pass.seen.contains(&at))
        };
        let missing: Vec<String> = self.stored(page, &folder)?.keys().filter(is_missing).cloned().collect();
        page.changes.extend(missing.into_iter().map(|key| Change::Remove { folder: folder.clone(), key }));
        Ok(())
    }

    fn stored<'p>(&mut self, page: &'p mut Page, folder: &str) -> Result<&'p HashMap<String, String>> {
        Ok(match page.stored.entry(folder.to_owned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                place.insert(self.sink.entries(folder)?.into_iter().map(|it| (it.key, it.version)).collect())
            }
        })
    }
}
