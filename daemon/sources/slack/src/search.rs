//! Finds the conversations that have news.

use matins_domain::{Result, Room};
use matins_net::json::{list, text};
use matins_net::slack::{instant, position};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::message::mentions;
use crate::sync::Run;
use crate::watch::{DAY, MINUTE, Part, REACH, Watch};

/// How long search may take to learn of a message.
const LAG: u64 = 15 * MINUTE;
/// Three searches of so many pages stay within Tier 2, which allows 20 requests a minute.
const PAGES_AT_ONCE: u64 = 6;
const MOST_PAGES: u64 = 50;
const SHORT_PAGE: u64 = 20;
const LONGEST_PAGE: u64 = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum Sought {
    Direct,
    Mentions,
    /// The owner's own messages in channels.
    Answers,
}

/// How far a search has got. New matches only push older ones to later pages, so it can go on in the next sync.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Progress {
    /// When the last search that came to its end began.
    ended: u64,
    began: u64,
    pages_read: u64,
    page_size: u64,
}

impl Progress {
    pub fn complete_at(now: u64) -> Self {
        Self { ended: now, ..Self::default() }
    }

    pub fn is_under_way(self) -> bool {
        self.pages_read > 0
    }
}

impl Run<'_> {
    /// Newest first, back to a little before the last time.
    pub async fn search(&mut self, sought: Sought) -> Result<()> {
        let mut progress = self.searches[sought as usize];
        let since = progress.ended.saturating_sub(LAG).max(self.client.now().saturating_sub(REACH));
        if !progress.is_under_way() {
            let is_routine = self.client.now() < since + 2 * LAG;
            progress.page_size = if is_routine { SHORT_PAGE } else { LONGEST_PAGE };
        }
        let query = self.query(sought, since);
        for _ in 0..PAGES_AT_ONCE {
            let page = progress.pages_read + 1;
            let arguments = json!({
                "query": query, "sort": "timestamp", "sort_dir": "desc", "count": progress.page_size, "page": page,
            });
            let answer = self.client.call("search.messages", &arguments, &[]).await?;
            if page == 1 {
                progress.began = self.client.now();
            }
            let matches = list(&answer["messages"]["matches"]);
            let dated = matches.iter().filter_map(|found| Some((found, position(&found["ts"])?)));
            for (found, at) in dated.clone().filter(|(_, at)| *at > since) {
                self.notice(found, at, since).await?;
            }
            let pages = answer["messages"]["paging"]["pages"].as_u64().unwrap_or(0).min(MOST_PAGES);
            progress.pages_read = page;
            if page >= pages || dated.clone().any(|(_, at)| at <= since) {
                progress = Progress::complete_at(progress.began);
            }
            self.searches[sought as usize] = progress;
            if !progress.is_under_way() {
                break;
            }
        }
        Ok(())
    }

    fn query(&self, sought: Sought, since: u64) -> String {
        let me = &self.account.member;
        // `after:` leaves out the day that it names, in a zone that is not known here.
        let day = instant(since.saturating_sub(2 * DAY)).unwrap_or_default().strftime("%F");
        match sought {
            Sought::Direct => format!("is:dm after:{day}"),
            Sought::Mentions => format!("<@{me}> after:{day}"),
            Sought::Answers => format!("from:<@{me}> after:{day}"),
        }
    }

    /// A match is judged by itself, since search also matches names and words that are only alike.
    async fn notice(&mut self, found: &Value, at: u64, since: u64) -> Result<()> {
        let (chat, author, me) = (text(&found["channel"]["id"]), text(&found["user"]), &self.account.member);
        let Some(room) = self.room(&found["channel"]).await? else { return Ok(()) };
        let (is_channel, thread) =
            (matches!(room, Room::Channel(_)), thread_of(found).filter(|root| *root != at));
        if is_channel && author == me {
            self.watches.hear_owner(chat, thread, at);
        } else if (!is_channel || mentions(found).any(|id| id == me)) && self.human(author).await?.is_some() {
            let outside_threads = if is_channel { Part::around(found, at) } else { Part::Whole };
            self.watches.stir(Watch::new(
                chat,
                room,
                thread.map_or(outside_threads, Part::Thread),
                since,
                at,
            ));
        }
        Ok(())
    }

    /// `None` for the owner's chat with themselves or with a bot, such as Matins.
    async fn room(&mut self, channel: &Value) -> Result<Option<Room>> {
        let name = text(&channel["name"]);
        if channel["is_im"] == true || text(&channel["id"]).starts_with('D') {
            // Its name is the other's member id.
            let other = channel["user"].as_str().unwrap_or(name);
            return Ok(self.human(other).await?.filter(|_| other != self.account.member).map(Room::Direct));
        }
        Ok(Some(if channel["is_mpim"] == true {
            // As in `mpdm-dana--ravi--sam-1`.
            let handles = name.trim_start_matches("mpdm-");
            Room::Group(handles.rsplit_once('-').map_or(handles, |(handles, _)| handles).replace("--", ", "))
        } else {
            Room::Channel(name.to_owned())
        }))
    }
}

/// Only a match's link tells its thread.
fn thread_of(found: &Value) -> Option<u64> {
    let link = url::Url::parse(text(&found["permalink"])).ok()?;
    let (_, root) = link.query_pairs().find(|(name, _)| name == "thread_ts")?;
    position(&root.into())
}
