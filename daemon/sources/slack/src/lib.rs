//! The owner's direct messages and mentions in a Slack workspace, read with a token of their own.
//!
//! Search says which conversations have news, in two requests however many there are. It leaves out
//! matches that lie close together, so the messages themselves come from each conversation's history.

mod access;
mod client;
mod history;
mod message;
mod people;
mod search;
mod sync;
mod watch;

use std::sync::LazyLock;
use std::time::Duration;

use async_trait::async_trait;
use matins_domain::{
    ChatPlace, Connection, Description, Dialog, Failure, Field, Input, Integration, Operation, Place, Port,
    Purpose, Receipt, Result, Setup, Sink, Source, Synced, Topic,
};
use serde::{Deserialize, Serialize};

use crate::access::{Access, TOKEN};
use crate::client::Client;

const POLL: Duration = Duration::from_secs(120);
/// Slack counts requests by the minute.
const CATCH_UP: Duration = Duration::from_secs(61);

static STEPS: LazyLock<String> = LazyLock::new(access::steps);

const OPTIONS: &[Field] =
    &[Field::new("api-url", "Web API server", Input::Address, "The Web API's address, if not Slack's own")
        .advanced()];

static DESCRIPTION: LazyLock<Description> = LazyLock::new(|| Description {
    kind: "slack-inbox",
    purpose: Purpose::Source,
    topic: Topic::Messages,
    title: "Slack inbox",
    about: "Your direct messages and mentions, to see who is waiting for you",
    target: None,
    options: OPTIONS,
    secret: Some(Field::secret("User token", Place::Main, &STEPS)),
    keys: &["target", "api_url", "workspace", "member", "site"],
});

/// Whose token it is.
#[derive(Serialize, Deserialize)]
struct Account {
    target: String,
    api_url: Option<String>,
    workspace: String,
    member: String,
    /// Where the links to messages lead.
    site: String,
}

pub struct SlackInboxIntegration;

#[async_trait(?Send)]
impl Integration for SlackInboxIntegration {
    fn describe(&self) -> &'static Description {
        &DESCRIPTION
    }

    async fn connect(&self, request: &Setup, dialog: &mut dyn Dialog) -> Result<Connection> {
        if dialog.offered_secret().is_none() {
            STEPS.lines().for_each(|step| dialog.tell(step));
            dialog.tell(&format!("The manifest, to edit or paste: `{}`", access::manifest()));
        }
        let token = access::token(&dialog.secret(TOKEN)?)?;
        let api_url = request.option("api-url").map(str::trim);
        let access = Access::of(&Client::new(api_url, &token)?).await?;
        access.shortcomings().for_each(|sentence| dialog.tell(sentence));
        Connection::new("slack-inbox", DESCRIPTION.kind, &access.account(api_url), Some(token))
    }

    async fn check(&self, connection: &Connection) -> Result<()> {
        Access::of(&Inbox::of(connection)?.client).await.map(drop)
    }

    fn open(&self, connection: &Connection) -> Result<Port> {
        Ok(Port::Source(Box::new(Inbox::of(connection)?)))
    }
}

struct Inbox {
    client: Client,
    account: Account,
    is_behind: bool,
}

impl Inbox {
    fn of(connection: &Connection) -> Result<Self> {
        let account: Account = connection.parse_settings()?;
        let missing = || access::new_token(&format!("{TOKEN} is not among the secrets"));
        let token = access::token(connection.secret.as_ref().ok_or_else(missing)?)?;
        let client = Client::new(account.api_url.as_deref(), &token)?;
        Ok(Self { client, account, is_behind: false })
    }

    /// A connection's name can be given to another workspace while an approval waits.
    fn reply_in<'a>(&self, operation: &'a Operation) -> Result<(&'a ChatPlace, &'a str)> {
        match operation {
            Operation::Post { place, text } if place.workspace == self.account.workspace => Ok((place, text)),
            Operation::Post { .. } => Err(Failure::fix("that message is of another Slack workspace")),
            _ => Err(Failure::fix("Slack can only be sent replies")),
        }
    }
}

#[async_trait(?Send)]
impl Source for Inbox {
    async fn sync(&mut self, sink: &mut dyn Sink) -> Result<Synced> {
        let synced = sync::sync(&self.client, &self.account, sink).await?;
        self.is_behind = synced.held_back.is_some();
        Ok(synced)
    }

    async fn changed(&mut self) {
        let usual = if self.is_behind { CATCH_UP } else { POLL };
        tokio::time::sleep(usual.max(self.client.take_wait())).await;
    }

    async fn apply(&mut self, operation: &Operation) -> Result<Receipt> {
        let (place, text) = self.reply_in(operation)?;
        self.client.post(place, text).await
    }

    async fn vet(&mut self, operation: &Operation) -> Result<()> {
        self.reply_in(operation)?;
        Access::of(&self.client).await?.may_reply()
    }

    async fn sync_item(&mut self, folder: &str, sink: &mut dyn Sink) -> Result<()> {
        sync::latest_in(&self.client, &self.account, folder, sink).await
    }
}
