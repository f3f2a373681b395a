//! Mail on an IMAP server, read over one connection that idles between syncs.

mod account;
mod allowance;
mod download;
mod fetched;
mod filing;
mod folders;
mod mirror;
mod names;
mod revisit;
mod session;
mod sync;
mod tidy;
mod uidonly;
mod uids;

use std::collections::HashMap;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::OptionFuture;
use matins_domain::{Result, Sink, Source, Synced};
use tokio::time::{Instant, sleep_until};

use crate::batcher::Batcher;
pub use account::Account;
use allowance::Allowance;
pub use filing::{discard, file};
use folders::Folder;
pub use names::{decode_name, encode_name};
pub use revisit::ImapRevisit;
use session::Session;
use sync::{Run, Turn};
pub use tidy::tidy;

/// IDLE covers only the Inbox, so it is left this often to ask after the other folders.
const POLL: Duration = Duration::from_secs(45);
/// A sync is due after this long even when no status has changed.
const BACKSTOP: Duration = Duration::from_secs(300);
/// How often to compare all flags on a server without CONDSTORE, and to retry undelivered mail.
const THOROUGH: Duration = Duration::from_secs(1800);
/// Keeps a server that cuts every IDLE short, or whose status never settles, from causing a busy loop.
const MIN_CYCLE: Duration = Duration::from_secs(3);

pub struct ImapSource {
    account: Account,
    session: Option<Session>,
    /// As of the last sync.
    folders: Vec<Folder>,
    undelivered: HashMap<String, uids::Uids>,
    /// The next sync follows `changed`. Any other is the owner's wish, and so thorough.
    is_prompted: bool,
    last_sync: Instant,
    last_thorough: Instant,
    /// After the last sync, at the least. Each broken wait costs a login, so it grows while they break.
    pause: Duration,
}

impl ImapSource {
    pub fn new(account: Account) -> Self {
        Self {
            account,
            session: None,
            folders: Vec::new(),
            undelivered: HashMap::new(),
            is_prompted: false,
            last_sync: Instant::now(),
            last_thorough: Instant::now(),
            pause: MIN_CYCLE,
        }
    }
}

#[async_trait(?Send)]
impl Source for ImapSource {
    async fn sync(&mut self, sink: &mut dyn Sink) -> Result<Synced> {
        self.last_sync = Instant::now();
        let mut thorough = !std::mem::take(&mut self.is_prompted) || self.last_thorough.elapsed() > THOROUGH;
        if thorough {
            self.last_thorough = Instant::now();
            self.undelivered.clear();
        }
        // Taken out, so that a failed or dropped sync leaves no half-used connection behind.
        let session = usable(self.session.take(), &self.account).await?;
        let mut run = Run {
            account: &self.account,
            session,
            allowance: Allowance::load(self.account.daily_mb, allowance::SYNC, sink)?,
            batcher: Batcher::new(sink),
            undelivered: &mut self.undelivered,
        };
        loop {
            if let Turn::Finished(folders, synced) = run.turn(thorough).await? {
                (self.session, self.folders) = (run.session.resume().await, folders);
                return Ok(synced);
            }
            thorough = false;
            run.session = usable(Some(run.session), &self.account).await?;
        }
    }

    async fn changed(&mut self) {
        if let Some(session) = &mut self.session
            && wait_for_news(session, &self.folders).await.is_err()
        {
            self.session = None;
        }
        if self.session.is_some() || self.last_sync.elapsed() > POLL {
            self.pause = MIN_CYCLE;
        }
        if self.session.as_ref().is_none_or(|session| !session.has_news) {
            sleep_until(self.last_sync + self.pause).await;
        }
        if self.session.is_none() {
            self.pause = POLL.min(self.pause * 2);
        }
        self.is_prompted = true;
    }
}

async fn usable(session: Option<Session>, account: &Account) -> Result<Session> {
    match OptionFuture::from(session.map(Session::resume)).await.flatten() {
        Some(session) => Ok(session),
        None => account.sign_in().await,
    }
}

async fn wait_for_news(session: &mut Session, known: &[Folder]) -> Result<()> {
    let backstop = Instant::now() + BACKSTOP;
    // What changed before this shows in the status, and what changes after it is announced.
    session.examine("INBOX").await?.or_fail("to open the Inbox")?;
    while !session.has_news && Instant::now() < backstop {
        let now = folders::overview(session).await?;
        // A server may refuse to give the status of the selected folder.
        let differs = |(now, known): (&Folder, &Folder)| {
            now.name != known.name || (now.status.is_some() && now != known)
        };
        if now.len() != known.len() || now.iter().zip(known).any(differs) {
            break;
        }
        session.idle(Instant::now() + POLL).await?;
    }
    Ok(())
}
