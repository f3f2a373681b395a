//! One signed-in account: its requests, their pages, and the calendars that a connection takes.

use matins_domain::text::one_line;
use matins_domain::{Failure, Receipt, Remedy, Result};
use matins_net::api::{Api, Reply, Request};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{CALENDARS, Service};

/// Ends a listing that goes round in circles.
const MOST_PAGES: usize = 5_000;

pub struct Account {
    pub service: &'static dyn Service,
    pub api: Api,
    pub connection: String,
    pub address: String,
    /// Names or ids, with commas between them. Otherwise the owner's own calendars are taken.
    pub wanted: Option<String>,
    pub is_read_only: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Calendar {
    pub id: String,
    pub name: String,
    /// The address of the person whose answers and meetings it holds.
    pub holder: String,
    pub is_main: bool,
    pub is_own: bool,
    pub is_writable: bool,
}

pub struct Selection {
    pub taken: Vec<Calendar>,
    pub left_out: Vec<Calendar>,
    /// Fails if a calendar that was asked for is not there.
    pub completeness: Result<()>,
}

pub enum Written {
    Answered(Reply),
    Unknown(Failure),
}

pub struct Pages<'a> {
    account: &'a Account,
    first: Request,
    next: Option<Request>,
    turned: usize,
    /// The latest page, without its entries.
    pub last: Value,
    /// The listing failed because its token has expired.
    pub is_expired: bool,
}

impl Account {
    pub fn json(&self, reply: &Reply) -> Result<Value> {
        if reply.status.is_success() { reply.json() } else { Err(self.service.refusal(reply)) }
    }

    pub async fn read(&self, request: &Request) -> Result<Value> {
        self.json(&self.api.send(request).await?)
    }

    /// `None` if there is no such thing.
    pub async fn find(&self, request: &Request) -> Result<Option<Value>> {
        let reply = self.api.send(request).await?;
        if reply.status == 404 { Ok(None) } else { self.json(&reply).map(Some) }
    }

    pub fn pages(&self, first: Request) -> Pages<'_> {
        Pages {
            account: self,
            next: Some(first.clone()),
            first,
            turned: 0,
            last: Value::Null,
            is_expired: false,
        }
    }

    pub async fn write(&self, request: &Request) -> Result<Written> {
        let mut answer = None;
        let keep = |reply| {
            answer = Some(reply);
            Ok(Receipt::Done { remark: None, inverse: None })
        };
        match (self.api.change(request, keep).await?, answer) {
            (Receipt::Unknown(failure), _) => Ok(Written::Unknown(failure)),
            (_, reply) => reply.map(Written::Answered).ok_or_else(|| Failure::wait("no answer came")),
        }
    }

    /// Why a write was not carried out.
    pub fn rejection(&self, reply: &Reply) -> Failure {
        let failure = self.service.refusal(reply);
        if reply.status == 400 { Failure { remedy: Remedy::Rephrase, ..failure } } else { failure }
    }

    pub async fn select(&self) -> Result<Selection> {
        let mut all = self.service.calendars(self).await?;
        all.retain(|calendar| !super::alarms::holds_alarms(calendar));
        let names: Vec<&str> = match self.wanted.as_deref() {
            // A name may have a comma of its own.
            Some(wanted) if all.iter().any(|calendar| calendar.is_called(wanted)) => vec![wanted],
            wanted => wanted.unwrap_or_default().split(',').filter(|name| !name.trim().is_empty()).collect(),
        };
        let missing = names.iter().find(|name| !all.iter().any(|calendar| calendar.is_called(name)));
        let completeness =
            missing.map_or(Ok(()), |name| Err(no_such_calendar(name, &all).in_field(CALENDARS.name)));
        let (taken, left_out) = all.into_iter().partition(|calendar| match names[..] {
            [] => calendar.is_own,
            _ => names.iter().any(|name| calendar.is_called(name)),
        });
        Ok(Selection { taken, left_out, completeness })
    }

    pub fn is_someone_else(&self, signed_in: &str) -> Failure {
        let (signed_in, address) = (one_line(signed_in, 100), &self.address);
        Failure::fix(format_args!("the account that signed in is {signed_in}, not {address}"))
            .with_fix(format_args!("Sign in again and choose {address}, or connect {signed_in} instead."))
    }
}

impl Calendar {
    pub fn is_called(&self, name: &str) -> bool {
        let name = name.trim().to_lowercase();
        let is_its_holder = (self.is_main || !self.is_own) && self.holder == name;
        is_its_holder || self.name.to_lowercase() == name || self.id.to_lowercase() == name
    }
}

pub fn names(calendars: &[Calendar]) -> String {
    let quoted: Vec<_> =
        calendars.iter().map(|calendar| format!("“{}”", one_line(&calendar.name, 60))).collect();
    quoted.join(", ")
}

pub fn no_such_calendar(name: &str, known: &[Calendar]) -> Failure {
    Failure::fix(format_args!("there is no calendar called \"{}\"", one_line(name, 60)))
        .with_fix(format_args!("Choose among {}.", names(known)))
}

impl Pages<'_> {
    /// A page may be empty though more follow.
    pub async fn next(&mut self) -> Result<Option<Vec<Value>>> {
        let Some(request) = self.next.take() else { return Ok(None) };
        let Account { service, api, .. } = self.account;
        let (vendor, key) = (service.profile().vendor.name(), service.profile().entries);
        self.turned += 1;
        if self.turned > MOST_PAGES {
            return Err(Failure::wait(format_args!(
                "{vendor} sent more than the limit of {MOST_PAGES} pages"
            )));
        }
        let reply = api.send(&request).await?;
        self.is_expired = service.is_token_expired(&reply);
        self.last = self.account.json(&reply)?;
        self.next = service.next_page(api, &self.first, &self.last)?;
        // Taking just any answer for an empty list would delete every event.
        match self.last.get_mut(key).map(Value::take) {
            Some(Value::Array(entries)) => Ok(Some(entries)),
            None if self.last["kind"].is_string() => Ok(Some(Vec::new())),
            _ => Err(Failure::wait(format_args!("{vendor}'s answer is not a list"))),
        }
    }

    pub async fn all(&mut self) -> Result<Vec<Value>> {
        let mut all = Vec::new();
        while let Some(entries) = self.next().await? {
            all.extend(entries);
        }
        Ok(all)
    }

    /// The token that the last page carries under this key.
    pub fn token(&self, key: &str) -> Result<String> {
        let vendor = self.account.service.profile().vendor.name();
        let token = self.last[key].as_str().map(str::to_owned);
        token.ok_or_else(|| Failure::wait(format_args!("{vendor}'s list of events ended without a token")))
    }
}
