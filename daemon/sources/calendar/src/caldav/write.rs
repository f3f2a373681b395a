//! Writes to a calendar. Every write is conditional, so none can replace what it has not seen.

use matins_domain::text::one_line;
use matins_domain::{
    ChosenEvent, EarlierEvent, EventChange, Failure, Operation, Receipt, Rehearsal, Remedy, Result,
};
use matins_net::http::{self, host};
use reqwest::header::{CONTENT_TYPE, ETAG, IF_MATCH, IF_NONE_MATCH};
use reqwest::{Method, Response};
use url::Url;

use super::dav::{self, Resource};
use crate::ics::edit::{self, changed};
use crate::web::Site;
use crate::{MAX_SIZE, folder};

/// What servers call the calendar that an account starts with.
const MAIN_NAMES: [&str; 5] = ["default", "calendar", "personal", "home", "main"];
/// An event with attachments in it is too much for the audit log, and cannot be brought back.
const LARGEST_KEPT: usize = 256 * 1024;

pub struct Writer<'a> {
    pub site: &'a Site,
    pub calendars: &'a [Resource],
}

/// An event as the server has it.
struct Current {
    text: String,
    etag: String,
}

/// One request, ready to be sent.
struct Write<'a> {
    calendar: &'a Resource,
    name: String,
    current: Option<Current>,
    /// `None` deletes the event.
    next: Option<String>,
}

impl<'a> Writer<'a> {
    pub async fn rehearse(&self, change: &EventChange) -> Result<Rehearsal> {
        let (write, answered) = self.prepare(change).await?;
        let options = self.site.send(Method::OPTIONS, &write.calendar.url, &[], "").await?;
        let options = self.site.accept(options)?;
        let mut features = options.headers().get_all("dav").iter().filter_map(|value| value.to_str().ok());
        // RFC 6638, 2.
        let tells_nobody = !features.any(|listed| listed.contains("calendar-auto-schedule"))
            || answered.as_ref().is_some_and(|answered| answered.is_left_to_client);
        Ok(Rehearsal {
            calendar: Some(self.unique_name(write.calendar)),
            reply: answered.filter(|_| tells_nobody).map(|answered| answered.reply),
            tells_nobody,
        })
    }

    pub async fn apply(&self, operation: &Operation) -> Result<Receipt> {
        let write = match operation {
            Operation::Event(change) => self.prepare(change).await?.0,
            Operation::RestoreEvent(earlier) => self.prepare_restoring(earlier).await?,
            _ => return Err(Failure::fix("a calendar cannot do that")),
        };
        let url = address(&write.calendar.url, &write.name);
        let condition =
            write.current.as_ref().map_or((IF_NONE_MATCH, "*"), |current| (IF_MATCH, &current.etag));
        let sent = match &write.next {
            Some(text) => {
                let headers = [condition, (CONTENT_TYPE, "text/calendar; charset=utf-8")];
                self.site.send(Method::PUT, &url, &headers, text).await
            }
            None => self.site.send(Method::DELETE, &url, &[condition], "").await,
        };
        let response = match sent {
            Err(failure) if failure.remedy == Remedy::Wait => return Ok(Receipt::Unknown(failure)),
            sent => sent?,
        };
        let answered = format!("{} answered {}", host(&url), response.status());
        match response.status().as_u16() {
            200..300 => {
                let inverse = self.inverse(write, etag(&response)).await.map(Operation::RestoreEvent);
                Ok(Receipt::Done { remark: None, inverse })
            }
            412 if write.current.is_none() => Err(Failure::rephrase("that event is in the calendar already")),
            404 | 410 | 412 if write.current.is_some() => Err(changed()),
            403 => Err(Failure::fix(format_args!("the server does not allow that change: {answered}"))),
            500 | 502 | 504 => Ok(Receipt::Unknown(Failure::wait(answered))),
            _ => Err(self.site.accept(response).err().unwrap_or_else(|| Failure::fix(answered))),
        }
    }

    async fn prepare(&self, change: &EventChange) -> Result<(Write<'a>, Option<edit::Answered>)> {
        let event = match change {
            EventChange::Create(new) => {
                let (calendar, name) = (self.named(new.calendar.as_deref())?, format!("{}.ics", new.uid));
                return Ok((Write { calendar, name, current: None, next: Some(edit::create(new)?) }, None));
            }
            EventChange::Move { event, .. }
            | EventChange::Cancel(event)
            | EventChange::Answer { event, .. } => event,
        };
        let (calendar, name) = (self.in_folder(&event.location.folder)?, name_of(event)?);
        let current = self.get(calendar, &name).await?.ok_or_else(changed)?;
        let (next, answered) = match (change, folder::compare(&event.location, &current.etag, &current.text))
        {
            (_, folder::Likeness::Different) => return Err(changed()),
            (EventChange::Move { to, .. }, _) => (Some(edit::moved(&current.text, event, *to)?), None),
            (EventChange::Answer { guest, answer, .. }, _) => {
                let answered = edit::answered(&current.text, event, guest, *answer)?;
                (Some(answered.calendar.clone()), Some(answered))
            }
            // An edit keeps a new alarm or attachment. A cancellation would take it along unseen.
            (_, folder::Likeness::LooksTheSame) => return Err(changed()),
            _ => (edit::cancelled(&current.text, event)?, None),
        };
        Ok((Write { calendar, name, current: Some(current), next }, answered))
    }

    async fn prepare_restoring(&self, event: &EarlierEvent) -> Result<Write<'a>> {
        let calendar = self.in_folder(&event.folder)?;
        let current = self.get(calendar, &event.name).await?;
        let text = current.as_ref().map(|current| current.text.as_str());
        if text.map(edit::fingerprint).transpose()? != event.left {
            return Err(changed());
        }
        let next = event.earlier.as_ref().map(|earlier| edit::restored(earlier, text)).transpose()?;
        Ok(Write { calendar, name: event.name.clone(), current, next })
    }

    /// A server may store other text than it was sent (RFC 4791, 5.3.4), so it is asked what it has.
    async fn inverse(&self, write: Write<'_>, etag: Option<String>) -> Option<EarlierEvent> {
        let earlier = write.current.map(|current| current.text);
        if earlier.as_ref().is_some_and(|text| text.len() > LARGEST_KEPT) {
            return None;
        }
        let mut left = None;
        if write.next.is_some() {
            let stored = self.get(write.calendar, &write.name).await.ok()??;
            let is_ours = etag.is_none_or(|etag| etag == stored.etag);
            left = Some(edit::fingerprint(&stored.text).ok().filter(|_| is_ours)?);
        }
        Some(EarlierEvent { folder: dav::key(&write.calendar.url), name: write.name, earlier, left })
    }

    async fn get(&self, calendar: &Resource, name: &str) -> Result<Option<Current>> {
        let response = self.site.send(Method::GET, &address(&calendar.url, name), &[], "").await?;
        if matches!(response.status().as_u16(), 404 | 410) {
            return Ok(None);
        }
        let response = self.site.accept(response)?;
        let etag = etag(&response).ok_or_else(|| {
            Failure::fix("the server gives no ETag, so a change could overwrite someone else's")
        })?;
        let text = crate::ics::unfold(&http::body(response, MAX_SIZE).await?);
        Ok(Some(Current { text, etag }))
    }

    fn in_folder(&self, folder: &str) -> Result<&'a Resource> {
        let calendar = self.calendars.iter().find(|calendar| dav::key(&calendar.url) == folder);
        writable(calendar.ok_or_else(changed)?)
    }

    fn named(&self, name: Option<&str>) -> Result<&'a Resource> {
        let Some(name) = name.map(|name| name.trim().to_lowercase()) else {
            let rank = |calendar: &&Resource| {
                let is_main =
                    |main: &&str| names(calendar).iter().any(|name| name.eq_ignore_ascii_case(main));
                let place = MAIN_NAMES.iter().position(is_main).unwrap_or(MAIN_NAMES.len());
                (calendar.is_read_only, place, dav::key(&calendar.url))
            };
            return writable(self.calendars.iter().min_by_key(rank).ok_or_else(changed)?);
        };
        let by = |which: usize| self.calendars.iter().find(|it| names(it)[which].to_lowercase() == name);
        writable(by(0).or_else(|| by(1)).ok_or_else(|| {
            let open = self.calendars.iter().filter(|calendar| !calendar.is_read_only);
            let open: Vec<_> = open.map(|calendar| self.unique_name(calendar)).collect();
            Failure::rephrase(format_args!("there is no calendar \"{}\"", one_line(&name, 80)))
                .with_fix(format_args!("Use one of: {}.", open.join(", ")))
        })?)
    }

    /// One that leads back to this very calendar.
    fn unique_name(&self, calendar: &Resource) -> String {
        let [shown, last] = names(calendar);
        let namesakes =
            self.calendars.iter().filter(|it| names(it)[0].to_lowercase() == shown.to_lowercase());
        if namesakes.count() == 1 { shown } else { last }
    }
}

/// What it is called, and the end of its address. Radicale calls one without a name by its path.
fn names(calendar: &Resource) -> [String; 2] {
    let path = dav::key(&calendar.url);
    let last = path.rsplit('/').next().unwrap_or_default();
    let shown = calendar.name.as_deref().filter(|name| !path.ends_with(name)).unwrap_or(last);
    [shown, last].map(|name| one_line(name, 80))
}

fn writable(calendar: &Resource) -> Result<&Resource> {
    match calendar.is_read_only {
        true => {
            Err(Failure::rephrase(format_args!("the calendar \"{}\" can only be read", names(calendar)[0])))
        }
        false => Ok(calendar),
    }
}

fn name_of(event: &ChosenEvent) -> Result<String> {
    let name = folder::resource(&event.location.key).strip_prefix(&format!("{}/", event.location.folder));
    name.map(str::to_owned).ok_or_else(changed)
}

pub fn address(collection: &Url, name: &str) -> Url {
    let mut url = collection.clone();
    if let Ok(mut segments) = url.path_segments_mut() {
        segments.pop_if_empty().push(name);
    }
    url
}

fn etag(response: &Response) -> Option<String> {
    Some(response.headers().get(ETAG)?.to_str().ok()?.to_owned())
}
