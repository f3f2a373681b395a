//! The calendar of alarms, in the owner's calendar home.

use matins_domain::{Alarm, Explain, Failure, Result};
use matins_net::http::host;
use reqwest::Method;
use reqwest::header::CONTENT_TYPE;
use url::Url;

use super::dav::{self, Resource};
use super::discovery;
use super::write::address;
use crate::alarms::{self, AlarmCalendar};
use crate::ics::edit;
use crate::web::Site;

const SEGMENT: &str = "matins-reminders";

pub struct Collection<'a> {
    site: &'a Site,
    url: Url,
}

/// The owner may have renamed it, or made it by hand.
pub fn holds_alarms(calendar: &Resource) -> bool {
    dav::key(&calendar.url).rsplit('/').next() == Some(SEGMENT)
        || calendar.name.as_deref().is_some_and(alarms::is_their_calendar)
}

impl<'a> Collection<'a> {
    pub async fn open(site: &'a Site, may_make: bool) -> Result<Option<Self>> {
        let home = discovery::home(site).await?;
        let all = dav::propfind(site, &home, "1", "<resourcetype/><displayname/>").await?;
        match all.into_iter().find(|resource| resource.is_calendar && holds_alarms(resource)) {
            Some(Resource { url, .. }) => Ok(Some(Self { site, url })),
            None if may_make => Self::make(site, &home).await.map(Some),
            None => Ok(None),
        }
    }

    /// RFC 4791, 5.3.1.
    async fn make(site: &'a Site, home: &Url) -> Result<Self> {
        let url = address(&address(home, SEGMENT), "");
        let content = format!(
            r#"<set><prop><displayname>{}</displayname><C:supported-calendar-component-set><C:comp name="VEVENT"/></C:supported-calendar-component-set></prop></set>"#,
            Alarm::CALENDAR
        );
        let (method, body) =
            (Method::from_bytes(b"MKCALENDAR").or_fix("HTTP")?, dav::body("C:mkcalendar", &content));
        let response = site.send(method, &url, &[(CONTENT_TYPE, dav::XML)], &body).await?;
        match response.status().as_u16() {
            // A multistatus says which property was refused.
            207 | 400 | 403..=422 | 501 => Err(Failure::fix(format_args!(
                "{} does not let Matins make a calendar ({})",
                host(&url),
                response.status()
            ))
            .with_fix(format_args!("Make one called “{}” there yourself.", Alarm::CALENDAR))),
            _ => site.accept(response).map(|_| Self { site, url }),
        }
    }
}

impl AlarmCalendar for Collection<'_> {
    async fn events(&self) -> Result<Vec<(String, String)>> {
        let members = dav::propfind(self.site, &self.url, "1", "<resourcetype/>").await?;
        let name = |member: &Resource| Some(dav::key(&member.url).rsplit_once('/')?.1.to_owned());
        let names = members.iter().filter(|member| !member.is_collection).filter_map(name);
        Ok(names.map(|name| (name.clone(), name)).collect())
    }

    async fn add(&self, alarm: &Alarm) -> Result<()> {
        let url = address(&self.url, &format!("{}.ics", alarms::mark(alarm)));
        let headers = [(CONTENT_TYPE, "text/calendar; charset=utf-8")];
        self.site.accept(self.site.send(Method::PUT, &url, &headers, &edit::alarm(alarm)).await?).map(drop)
    }

    async fn remove(&self, event: &str) -> Result<()> {
        let response = self.site.send(Method::DELETE, &address(&self.url, event), &[], "").await?;
        if matches!(response.status().as_u16(), 404 | 410) {
            Ok(())
        } else {
            self.site.accept(response).map(drop)
        }
    }
}
