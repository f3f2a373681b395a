//! One sync: the searches, and then as many of the conversations that are due as Slack's limits allow.

use matins_domain::{Batch, Change, Failure, Person, Remedy, Result, Sink, Synced};
use matins_net::slack::position;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::Account;
use crate::client::Client;
use crate::people::People;
use crate::search::{Progress, Sought};
use crate::watch::{MINUTE, Part, Watch, Watches};

/// The cursors.
const SEARCHES: &str = "searches";
const WATCHES: &str = "watches";
/// Tier 3 allows 50 requests a minute.
const MOST_READS: usize = 45;
const MOST_FAILURES: usize = 3;
pub const LIMITED: &str = "Slack allows only so many requests a minute";

pub struct Run<'a> {
    pub client: &'a Client,
    pub account: &'a Account,
    pub sink: &'a mut dyn Sink,
    pub people: People,
    /// For each of [`Sought`].
    pub searches: [Progress; 3],
    pub watches: Watches,
    saved: Watches,
}

pub async fn sync(client: &Client, account: &Account, sink: &mut dyn Sink) -> Result<Synced> {
    let mut run = Run::new(client, account, sink)?;
    let searched = run.search_all().await;
    run.save(Vec::new())?;
    let is_searching = match searched {
        Ok(()) => run.searches.iter().any(|search| search.is_under_way()),
        Err(failure) if failure.retry_after.is_some() => true,
        Err(failure) => return Err(failure),
    };
    let cause = run.read_all().await?.map_or_else(|| LIMITED.to_owned(), |failure| failure.cause);
    let held_back = match run.watches.0.iter().filter(|watch| watch.has_news()).count() {
        0 => is_searching.then(|| format!("Not every message has been looked for yet ({LIMITED}).")),
        left => Some(format!("Conversations still to be read: {left} ({cause}).")),
    };
    Ok(Synced { held_back })
}

/// What has just been written there, of which search knows nothing yet. A sync may be running, so its
/// cursors are left alone.
pub async fn latest_in(client: &Client, account: &Account, folder: &str, sink: &mut dyn Sink) -> Result<()> {
    let mut run = Run::new(client, account, sink)?;
    let (chat, thread) = folder.split_once('/').unwrap_or((folder, ""));
    let Some(known) = run.watches.0.iter().find(|watch| watch.chat == chat) else { return Ok(()) };
    let (part, now) = (position(&thread.into()).map_or(Part::Whole, Part::Thread), client.now());
    let watch = Watch::new(chat, known.room.clone(), part, now.saturating_sub(10 * MINUTE), now);
    let changes = run.read(&watch).await?.changes;
    run.sink.commit(Batch { changes, ..Batch::default() })
}

impl<'a> Run<'a> {
    fn new(client: &'a Client, account: &'a Account, sink: &'a mut dyn Sink) -> Result<Self> {
        let (searches, watches): (_, Watches) = (load(sink, SEARCHES)?, load(sink, WATCHES)?);
        Ok(Self {
            client,
            account,
            sink,
            people: People::default(),
            searches,
            saved: watches.clone(),
            watches,
        })
    }

    /// `None` for a bot. An integration's message has no member id at all.
    pub async fn human(&mut self, id: &str) -> Result<Option<Person>> {
        if id.is_empty() {
            return Ok(None);
        }
        let member = self.people.look_up(id, self.client, self.sink).await?;
        Ok((!member.is_bot).then_some(member.person))
    }

    async fn search_all(&mut self) -> Result<()> {
        self.search(Sought::Direct).await?;
        self.search(Sought::Mentions).await?;
        self.watches.forget_silent(self.client.now());
        if self.watches.0.iter().any(|watch| watch.is_channel() && watch.awaits_owner()) {
            return self.search(Sought::Answers).await;
        }
        self.searches[Sought::Answers as usize] = Progress::complete_at(self.client.now());
        Ok(())
    }

    /// What has news comes first, and of that the latest. Gives the last failure that left the rest readable.
    async fn read_all(&mut self) -> Result<Option<Failure>> {
        let (mut limited, mut failed, mut last_failure) = (Vec::new(), Vec::new(), None);
        let now = self.client.now();
        for _ in 0..MOST_READS {
            let open = self.watches.0.iter().enumerate();
            let open =
                open.filter(|(place, watch)| !failed.contains(place) && !limited.contains(&watch.method()));
            let next =
                open.filter(|(_, watch)| watch.is_due(now)).max_by_key(|(_, it)| (it.has_news(), it.heard));
            let Some((place, watch)) = next.map(|(place, watch)| (place, watch.clone())) else { break };
            match self.read(&watch).await {
                Ok(page) => {
                    self.watches.0[place] = page.watch;
                    page.leads.into_iter().for_each(|lead| self.watches.stir(lead));
                    self.save(page.changes)?;
                }
                Err(failure) if failure.remedy == Remedy::SignIn || failed.len() == MOST_FAILURES => {
                    return Err(failure);
                }
                Err(failure) => {
                    // Each method has a limit of its own.
                    if failure.retry_after.is_some() {
                        limited.push(watch.method())
                    } else {
                        failed.push(place)
                    }
                    last_failure = Some(failure);
                }
            }
        }
        Ok(last_failure)
    }

    fn save(&mut self, changes: Vec<Change>) -> Result<()> {
        let mut cursors = vec![(SEARCHES.to_owned(), json!(self.searches).to_string())];
        if self.watches != self.saved {
            cursors.push((WATCHES.to_owned(), json!(self.watches).to_string()));
            self.saved = self.watches.clone();
        }
        self.sink.commit(Batch { changes, cursors, progress: None })
    }
}

fn load<T: DeserializeOwned + Default>(sink: &mut dyn Sink, cursor: &str) -> Result<T> {
    Ok(sink.cursor(cursor)?.and_then(|kept| serde_json::from_str(&kept).ok()).unwrap_or_default())
}
