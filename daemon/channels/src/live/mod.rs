//! What Slack and Discord share: a socket that tells of new messages, and a history that has the missed ones.

mod feed;
mod server;

use std::time::Duration;

use async_trait::async_trait;
use matins_domain::{Dialog, Failure, Reaction, Result};
use serde::{Deserialize, Serialize};
use tokio::time::sleep;

pub use self::feed::{Feed, Signals};
pub use self::server::Server;
use crate::chat::{Adapter, Event, Invitation, pair, unknown_owner};

pub const KEYS: &[&str] = &["target", "owner", "chat", "since", "api_url"];
/// Of a chat's history, in one catch-up.
pub const PAGE: usize = 100;
pub const MOST_PAGES: usize = 50;
const LONGEST_WAIT: Duration = Duration::from_secs(90);
const RETRIES: usize = 3;

/// A position is a message's place in its chat, by the app's own clock.
#[async_trait]
pub trait Service: Clone + Send + Sync + 'static {
    /// What one socket leaves for the next.
    type Session: Default + Send;

    /// Holds one socket until it ends. A failure is one that opening the next would not mend.
    async fn attend(&self, session: &mut Self::Session, signals: &Signals) -> Result<()>;

    /// In any order.
    async fn history(&self, chat: &str, after: u64) -> Result<Vec<Entry>>;

    /// The position of the chat's last message, or 0.
    async fn newest(&self, chat: &str) -> Result<u64>;

    /// The key of the private chat with them. They see nothing of this.
    async fn open_chat(&self, user: &str) -> Result<String>;
}

/// Something that happened in a chat.
pub struct Entry {
    pub chat: String,
    /// Only a message has one.
    pub position: Option<u64>,
    /// `None` for a message that is no person's, such as our own.
    pub event: Option<Event>,
}

impl Entry {
    /// Makes a thumb its own withdrawal.
    pub fn taken_back(mut self) -> Self {
        if let Some(event) = &mut self.event {
            event.withdrawn = event.incoming.reaction.replace(Reaction::Withdrawn);
        }
        self
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Settings {
    /// The bot's name, for lists.
    pub target: Option<String>,
    pub owner: String,
    /// Empty while pairing, when every chat is heard.
    pub chat: String,
    /// The position up to which the chat is older than this connection.
    pub since: u64,
    pub api_url: Option<String>,
}

impl Settings {
    /// Pairs through `app` unless the owner is named.
    pub async fn settle(
        service: &impl Service,
        app: &impl Adapter,
        owner: Option<String>,
        invitation: Invitation<'_>,
        dialog: &mut dyn Dialog,
    ) -> Result<Self> {
        let (owner, chat) = match owner {
            Some(owner) => service.open_chat(&owner).await.map(|chat| (owner, chat))?,
            None if dialog.is_attended() => {
                // The socket must be open before the code is shown, or a quick answer is missed.
                app.listen(None).await?;
                let event = pair(app, invitation, dialog).await?;
                (event.sender, event.private_chat.unwrap_or_default())
            }
            None => return Err(unknown_owner("your own id in the app")),
        };
        Ok(Self { since: service.newest(&chat).await?, owner, chat, ..Self::default() })
    }
}

/// Sits out a rate limit, for a page of history: giving up would cost the socket and the earlier pages.
pub async fn patiently<T, Call: Future<Output = Result<T>>>(call: impl Fn() -> Call) -> Result<T> {
    for _ in 0..RETRIES {
        match call().await {
            Err(Failure { retry_after: Some(wait), .. }) if wait <= LONGEST_WAIT => sleep(wait).await,
            outcome => return outcome,
        }
    }
    call().await
}
