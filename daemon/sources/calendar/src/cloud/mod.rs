//! What Google Calendar and Microsoft Graph have in common. Each calendar is a folder, named by its id.

pub mod account;
pub mod alarms;
mod busy;
mod change;
mod connect;
pub mod remote;
pub mod shelf;
mod shift;
mod sync;

use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use matins_domain::series::{Answer, Extent};
use matins_domain::{
    Busy, Description, EventChange, Failure, NewEvent, Operation, Receipt, Rehearsal, Result, Sink, Slot,
    Source, Synced,
};
use matins_net::api::{Api, Reply, Request};
use matins_net::oauth::Vendor;
use serde_json::Value;

use crate::alarms::reconcile;
use account::{Account, Calendar};
use alarms::Secondary;
pub use connect::{ADDRESS, API_URL, CALENDARS, CloudIntegration, instead_of_an_address};
use remote::{Part, Remote};
use shelf::Shelf;

const POLL: Duration = Duration::from_mins(2);

pub struct Profile {
    pub description: Description,
    pub vendor: Vendor,
    pub api_url: &'static str,
    /// For every request.
    pub headers: &'static [(&'static str, &'static str)],
    /// The key under which a page lists its entries.
    pub entries: &'static str,
    /// How many people one question about busy times may name.
    pub most_people: usize,
    /// After this long a calendar is read anew, though its token still works.
    pub review_after: Option<jiff::SignedDuration>,
    pub alarms: alarms::Forms,
}

/// How far a connection's sign-in has to reach.
#[derive(Clone, Copy)]
pub enum Reach {
    Read,
    WriteOwn,
    WriteShared,
}

pub enum Edit {
    /// For a whole series: where its first occurrence goes, and its new [`Part::repeats`].
    Move(Extent, Vec<String>),
    Cancel,
    /// With the address under which the owner is on the list of guests.
    Answer(String, Answer),
}

pub enum Creation {
    Made {
        id: String,
        uid: String,
        remark: Option<String>,
    },
    AlreadyThere,
    /// By an event that has been moved or deleted since.
    KeyIsTaken,
    Unknown(Failure),
}

#[async_trait(?Send)]
pub trait Service: Sync {
    fn profile(&self) -> &'static Profile;

    fn scopes(&self, reach: Reach) -> &'static [&'static str];

    fn refusal(&self, reply: &Reply) -> Failure;

    fn is_token_expired(&self, reply: &Reply) -> bool;

    fn next_page(&self, api: &Api, first: &Request, page: &Value) -> Result<Option<Request>>;

    /// All that the account can see. Fails if it is not the account of the connection's address.
    async fn calendars(&self, account: &Account) -> Result<Vec<Calendar>>;

    /// Makes the shelf match the calendar, and gives the token for what changes from then on.
    async fn read_all(&self, account: &Account, shelf: &mut Shelf<'_>) -> Result<String>;

    /// Gives the next token, or `None` if all has to be read again, as when this one has expired.
    async fn read_changes(
        &self,
        account: &Account,
        shelf: &mut Shelf<'_>,
        token: &str,
    ) -> Result<Option<String>>;

    /// `None` if it is no longer in this calendar.
    async fn fetch(
        &self,
        account: &Account,
        calendar: &Calendar,
        id: &str,
        uid: &str,
    ) -> Result<Option<Remote>>;

    /// The occurrence of a series that has that slot and is `now` there; perhaps its neighbours too.
    async fn instances(
        &self,
        account: &Account,
        calendar: &Calendar,
        id: &str,
        slot: Slot,
        now: Extent,
    ) -> Result<Vec<Part>>;

    /// `key` makes it harmless to send it twice.
    fn creation(
        &self,
        account: &Account,
        calendar: &Calendar,
        event: &NewEvent,
        key: &str,
    ) -> Result<Request>;

    async fn create(
        &self,
        account: &Account,
        calendar: &Calendar,
        event: &NewEvent,
        key: &str,
    ) -> Result<Creation>;

    /// Guests are told, and it fails if the part is no longer at its ETag.
    fn edit(&self, account: &Account, calendar: &Calendar, part: &Part, edit: &Edit) -> Result<Request>;

    fn can_take_back(&self, earlier: Answer, later: Answer) -> bool;

    /// One request's worth. Those of whom it cannot tell are left out.
    async fn busy(
        &self,
        account: &Account,
        people: &[String],
        from: Timestamp,
        to: Timestamp,
    ) -> Result<Vec<Busy>>;
}

struct CloudSource {
    account: Account,
    tokens: sync::UnsavedTokens,
}

#[async_trait(?Send)]
impl Source for CloudSource {
    async fn sync(&mut self, sink: &mut dyn Sink) -> Result<Synced> {
        sync::sync(&self.account, &mut self.tokens, sink).await.map(|()| Synced::default())
    }

    async fn changed(&mut self) {
        tokio::time::sleep(POLL).await;
    }

    async fn apply(&mut self, operation: &Operation) -> Result<Receipt> {
        match operation {
            Operation::Event(change) => change::apply(&self.account, change).await,
            Operation::SetAlarms(wanted) => {
                reconcile(Secondary::open(&self.account, true).await?, wanted).await
            }
            Operation::ClearAlarms => reconcile(Secondary::open(&self.account, false).await?, &[]).await,
            _ => Err(Failure::fix("a calendar can only change events")),
        }
    }

    async fn rehearse(&mut self, change: &EventChange) -> Result<Rehearsal> {
        change::rehearse(&self.account, change).await
    }

    async fn busy(&mut self, addresses: &[String], from: Timestamp, to: Timestamp) -> Result<Vec<Busy>> {
        busy::ask(&self.account, addresses, from, to).await
    }
}
