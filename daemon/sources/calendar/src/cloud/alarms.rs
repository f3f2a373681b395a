//! The calendar of alarms in an account. It is known by its name.

use matins_domain::{Alarm, Failure, Result};
use matins_net::api::{Method, Request};
use serde_json::{Value, json};

use super::account::{Account, Calendar};
use super::remote::text;
use crate::alarms::{self, AlarmCalendar};

/// How a vendor spells the requests.
pub struct Forms {
    /// The path of the account's calendars.
    pub calendars: &'static [&'static str],
    /// The key of a calendar's name.
    pub name: &'static str,
    /// The query that lists events.
    pub listing: &'static [(&'static str, &'static str)],
    /// A JSON pointer into an event.
    pub description: &'static str,
    pub event: fn(&Alarm) -> Value,
}

pub struct Secondary<'a> {
    account: &'a Account,
    id: String,
}

pub fn holds_alarms(calendar: &Calendar) -> bool {
    calendar.is_own && !calendar.is_main && alarms::is_their_calendar(&calendar.name)
}

impl<'a> Secondary<'a> {
    pub async fn open(account: &'a Account, may_make: bool) -> Result<Option<Self>> {
        match account.service.calendars(account).await?.into_iter().find(holds_alarms) {
            Some(Calendar { id, .. }) => Ok(Some(Self { account, id })),
            None if may_make => Self::make(account).await.map(Some),
            None => Ok(None),
        }
    }

    async fn make(account: &'a Account) -> Result<Self> {
        let Forms { calendars, name, .. } = account.service.profile().alarms;
        let request = account.api.request(Method::POST, calendars).json(json!({ name: Alarm::CALENDAR }));
        let reply = account.api.send(&request).await?;
        match account.json(&reply) {
            // Google has a scope for this, which an older sign-in lacks. Everything else still works with that.
            Err(failure) if reply.status == 403 && failure.retry_after.is_none() => Err(Failure::fix(
                format_args!("this sign-in may not make a calendar: {failure}"),
            )
            .with_fix(format_args!(
                "Run `matins reconnect {}`, or make a calendar called “{}” there yourself.",
                account.connection,
                Alarm::CALENDAR
            ))),
            made => Ok(Self { account, id: text(&made?["id"]).to_owned() }),
        }
    }

    fn forms(&self) -> &'static Forms {
        &self.account.service.profile().alarms
    }

    fn request(&self, method: Method, event: &[&str]) -> Request {
        self.account.api.request(method, &[self.forms().calendars, &[&self.id, "events"], event].concat())
    }
}

impl AlarmCalendar for Secondary<'_> {
    async fn events(&self) -> Result<Vec<(String, String)>> {
        let Forms { listing, description, .. } = self.forms();
        let request =
            listing.iter().fold(self.request(Method::GET, &[]), |it, (name, value)| it.query(name, value));
        let described = |event: &Value| {
            Some((text(&event["id"]).to_owned(), text(event.pointer(description)?).to_owned()))
        };
        Ok(self.account.pages(request).all().await?.iter().filter_map(described).collect())
    }

    async fn add(&self, alarm: &Alarm) -> Result<()> {
        self.account.read(&self.request(Method::POST, &[]).json((self.forms().event)(alarm))).await.map(drop)
    }

    async fn remove(&self, event: &str) -> Result<()> {
        let reply = self.account.api.send(&self.request(Method::DELETE, &[event])).await?;
        match reply.status.as_u16() {
            200..300 | 404 | 410 => Ok(()),
            _ => Err(self.account.service.refusal(&reply)),
        }
    }
}
