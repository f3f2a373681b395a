//! Calendars on a CalDAV server (RFC 4791). Each is a folder, named by its path.

mod alarms;
mod dav;
mod discovery;
mod listing;
mod write;

use std::collections::HashMap;
use std::time::Duration;

use async_trait::async_trait;
use matins_domain::text::one_line;
use matins_domain::{
    Batch, Change, EventChange, Operation, Progress, Receipt, Rehearsal, Remedy, Result, Sink, Source, Synced,
};
use matins_net::http;
use reqwest::Method;
use url::Url;

use crate::alarms::reconcile;
use crate::folder::Folder;
use crate::web::Site;
use crate::{MAX_SIZE, ics};
use alarms::Collection;
use dav::Resource;
use discovery::Scope;
use write::Writer;

const POLL: Duration = Duration::from_secs(3 * 60);
const CHUNK: usize = 50;

pub struct CalDavSource {
    connection: String,
    /// With the user and the password.
    url: Url,
    scope: Option<Scope>,
}

impl CalDavSource {
    pub fn new(connection: &str, url: Url) -> Self {
        Self { connection: connection.to_owned(), url, scope: None }
    }

    pub async fn check(&mut self) -> Result<()> {
        self.calendars(&Site::new(&self.url)?).await.map(drop)
    }

    /// Discovery is repeated only after a failure, since an account can move to another host.
    async fn calendars(&mut self, site: &Site) -> Result<Vec<Resource>> {
        let scope = match self.scope.take() {
            Some(scope) => scope,
            None => discovery::discover(site).await?,
        };
        let calendars = discovery::calendars(site, &scope).await?;
        self.scope = Some(scope);
        Ok(calendars)
    }

    /// The cursor has two lines: the calendar's state when it was last synced, and the sync token.
    async fn sync_calendar(&self, site: &Site, calendar: &Resource, sink: &mut dyn Sink) -> Result<()> {
        let name = dav::key(&calendar.url);
        let state = calendar.sync_token.as_ref().or(calendar.ctag.as_ref());
        let cursor = sink.cursor(&name)?.unwrap_or_default();
        let (synced_state, token) = cursor.split_once('\n').unwrap_or_default();
        if state.is_some_and(|state| state == synced_state) {
            return Ok(());
        }
        let listing = listing::list(site, calendar, token).await?;
        let mut folder = Folder::load(sink, &name)?;
        for resource in folder.resources() {
            if listing.members.get(&resource).map_or(listing.complete, |member| member.status == Some(404)) {
                folder.remove(&resource);
            }
        }
        let is_wanted = |(key, member): &(&String, &Resource)| {
            member.status != Some(404) && !folder.has(key, member.etag.as_deref().unwrap_or_default())
        };
        let wanted: Vec<_> = listing.members.iter().filter(is_wanted).map(|(_, member)| member).collect();
        let mut progress = Progress { done: 0, total: wanted.len() as u64 };
        let mut got_all = true;
        for chunk in wanted.chunks(CHUNK) {
            got_all &= self.fetch(site, &calendar.url, chunk, &mut folder).await?;
            progress.done += chunk.len() as u64;
            folder.commit(sink, None, Some(progress))?;
        }
        let cursor = format!("{}\n{}", state.map_or("", String::as_str), listing.token);
        folder.commit(sink, got_all.then_some((&name, cursor)), None)
    }

    /// Returns false if the server withheld something, which is then asked for at the next sync.
    async fn fetch(
        &self,
        site: &Site,
        calendar: &Url,
        members: &[&Resource],
        folder: &mut Folder,
    ) -> Result<bool> {
        let mut bodies = multiget(site, calendar, members).await?;
        let mut got_all = true;
        for member in members {
            let key = dav::key(&member.url);
            let name = format!("the event {}", one_line(key.rsplit('/').next().unwrap_or_default(), 80));
            let body = match bodies.remove(&key) {
                Some(body) => Ok(body.into_bytes()),
                None => {
                    let response = site.send(Method::GET, &member.url, &[], "").await?;
                    match response.status().as_u16() {
                        404 | 410 => {
                            folder.remove(&key);
                            continue;
                        }
                        403 | 500 => Err(format!("{name}: the server answered {}", response.status())),
                        _ => Ok(http::body(site.accept(response)?, MAX_SIZE).await?),
                    }
                }
            };
            got_all &= body.is_ok();
            let etag = member.etag.as_deref().filter(|_| body.is_ok()).unwrap_or_default();
            let read =
                |body: Vec<u8>| ics::read(&body, &self.connection, &name).map_err(|failure| failure.cause);
            folder.replace(&key, etag, body.and_then(read))?;
        }
        Ok(got_all)
    }
}

/// By key. One event that is not fit for XML spoils the whole answer, which then counts as empty.
async fn multiget(site: &Site, calendar: &Url, members: &[&Resource]) -> Result<HashMap<String, String>> {
    let hrefs = members.iter().map(|member| format!("<href>{}</href>", dav::escape(member.url.path())));
    let query = format!("<prop><getetag/><C:calendar-data/></prop>{}", hrefs.collect::<String>());
    let response = dav::send(site, calendar, "1", "C:calendar-multiget", &query).await?;
    let crashed = response.status() == 500;
    let resources = match dav::read(site, response).await {
        Ok(answer) => answer.resources,
        Err(failure) if failure.remedy == Remedy::Fix || crashed => Vec::new(),
        Err(failure) => return Err(failure),
    };
    Ok(resources.into_iter().filter_map(|resource| Some((dav::key(&resource.url), resource.data?))).collect())
}

#[async_trait(?Send)]
impl Source for CalDavSource {
    async fn sync(&mut self, sink: &mut dyn Sink) -> Result<Synced> {
        let site = Site::new(&self.url)?;
        let calendars = self.calendars(&site).await?;
        // A calendar that fails does not hold up the others.
        let mut outcome = Ok(());
        for calendar in &calendars {
            outcome = outcome.and(self.sync_calendar(&site, calendar, sink).await);
        }
        outcome?;
        for folder in sink.folders()? {
            if !calendars.iter().any(|calendar| dav::key(&calendar.url) == folder) {
                let cursors = vec![(folder.clone(), String::new())];
                sink.commit(Batch { changes: vec![Change::RemoveFolder(folder)], cursors, progress: None })?;
            }
        }
        Ok(Synced::default())
    }

    async fn changed(&mut self) {
        tokio::time::sleep(POLL).await;
    }

    async fn apply(&mut self, operation: &Operation) -> Result<Receipt> {
        let site = Site::new(&self.url)?;
        match operation {
            Operation::SetAlarms(wanted) => reconcile(Collection::open(&site, true).await?, wanted).await,
            Operation::ClearAlarms => reconcile(Collection::open(&site, false).await?, &[]).await,
            _ => Writer { calendars: &self.calendars(&site).await?, site: &site }.apply(operation).await,
        }
    }

    async fn rehearse(&mut self, change: &EventChange) -> Result<Rehearsal> {
        let site = Site::new(&self.url)?;
        Writer { calendars: &self.calendars(&site).await?, site: &site }.rehearse(change).await
    }
}
