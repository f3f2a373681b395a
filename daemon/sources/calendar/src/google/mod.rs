//! Google Calendar, through version 3 of its API.

mod event;
mod read;
mod write;

use async_trait::async_trait;
use jiff::Timestamp;
use matins_domain::series::{Answer, Extent};
use matins_domain::{
    Busy, Description, Failure, Field, NewEvent, Place, Purpose, Remedy, Result, Slot, Topic,
};
use matins_net::api::{Api, Method, Reply, Request};
use matins_net::oauth::{self, Vendor};
use serde_json::{Value, json};

use crate::cloud::account::{Account, Calendar};
use crate::cloud::alarms::Forms;
use crate::cloud::remote::{Part, Remote, list, text};
use crate::cloud::shelf::Shelf;
use crate::cloud::{self, CloudIntegration, Creation, Edit, Profile, Reach, Service};
use crate::integration::ROLE;

pub static GOOGLE_CALENDAR: CloudIntegration = CloudIntegration(&Google);

static PROFILE: Profile = Profile {
    description: Description {
        kind: "google-calendar",
        purpose: Purpose::Source,
        topic: Topic::Calendar,
        title: "Google Calendar",
        about: "Read and change the calendars of a Google account",
        target: Some(cloud::ADDRESS.example("you@gmail.com")),
        options: &[oauth::CLIENT_ID, ROLE, cloud::CALENDARS, oauth::ISSUER, cloud::API_URL],
        secret: Some(Field::secret(
            "Client secret",
            Place::WhenAsked,
            "The secret that Google gave your client",
        )),
        keys: &["target", "address", "role", "calendars", "api_url", "client_id", "issuer"],
    },
    vendor: Vendor::Google,
    api_url: "https://www.googleapis.com/calendar/v3",
    headers: &[],
    entries: "items",
    most_people: 50,
    review_after: None,
    alarms: Forms {
        calendars: &["calendars"],
        name: "summary",
        listing: &[("maxResults", "2500")],
        description: "/description",
        event: write::alarm,
    },
};

const LIST: &str = "https://www.googleapis.com/auth/calendar.calendarlist.readonly";
const BUSY_TIMES: &str = "https://www.googleapis.com/auth/calendar.events.freebusy";
/// For the calendar of alarms.
const OWN_CALENDARS: &str = "https://www.googleapis.com/auth/calendar.app.created";
/// Google names no time, and counts its quotas by the minute.
const QUOTA_PAUSE: std::time::Duration = std::time::Duration::from_mins(1);

struct Google;

#[async_trait(?Send)]
impl Service for Google {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn scopes(&self, reach: Reach) -> &'static [&'static str] {
        match reach {
            Reach::Read => &[LIST, BUSY_TIMES, "https://www.googleapis.com/auth/calendar.events.readonly"],
            Reach::WriteOwn => {
                &[LIST, BUSY_TIMES, OWN_CALENDARS, "https://www.googleapis.com/auth/calendar.events.owned"]
            }
            Reach::WriteShared => {
                &[LIST, BUSY_TIMES, OWN_CALENDARS, "https://www.googleapis.com/auth/calendar.events"]
            }
        }
    }

    /// Google answers 403 for much that has nothing to do with signing in.
    fn refusal(&self, reply: &Reply) -> Failure {
        let (failure, body) = (reply.failure(), reply.json::<Value>().unwrap_or_default());
        match text(&body["error"]["errors"][0]["reason"]) {
            "rateLimitExceeded" | "userRateLimitExceeded" | "quotaExceeded" | "dailyLimitExceeded" => {
                Failure::wait(&failure.cause).retry_after(failure.retry_after.unwrap_or(QUOTA_PAUSE))
            }
            "accessNotConfigured" => {
                Failure::fix("the Google Calendar API is not enabled in the project of your client id").with_fix(
                    "Enable it at https://console.cloud.google.com/apis/library/calendar-json.googleapis.com, wait \
                     a minute, and try again.",
                )
            }
            "domainPolicy" | "notACalendarUser" => {
                Failure::fix("the account's administrator has turned off Google Calendar, or blocks this app")
                    .with_fix(oauth::WITHOUT_ADMINISTRATOR)
            }
            "insufficientPermissions" => failure.with_fix("Sign in again, and tick every box on Google's page."),
            _ if reply.status == 403 => Failure { remedy: Remedy::Fix, ..failure },
            _ => failure,
        }
    }

    fn is_token_expired(&self, reply: &Reply) -> bool {
        reply.status == 410
    }

    fn next_page(&self, _: &Api, first: &Request, page: &Value) -> Result<Option<Request>> {
        Ok(page["nextPageToken"].as_str().map(|token| first.clone().query("pageToken", token)))
    }

    async fn calendars(&self, account: &Account) -> Result<Vec<Calendar>> {
        let request = account.api.get(&["users", "me", "calendarList"]);
        let entries = account.pages(request.query("maxResults", 250).query("showHidden", true)).all().await?;
        // The main calendar is named by the account's address.
        let main = entries.iter().find(|entry| entry["primary"] == true).map(|entry| text(&entry["id"]));
        let main = main.ok_or_else(|| Failure::wait("Google lists no main calendar"))?;
        if !main.eq_ignore_ascii_case(&account.address) {
            return Err(account.is_someone_else(main));
        }
        Ok(entries.iter().map(|entry| calendar(entry, &account.address)).collect())
    }

    async fn read_all(&self, account: &Account, shelf: &mut Shelf<'_>) -> Result<String> {
        read::all(account, shelf).await
    }

    async fn read_changes(
        &self,
        account: &Account,
        shelf: &mut Shelf<'_>,
        token: &str,
    ) -> Result<Option<String>> {
        read::changes(account, shelf, token).await
    }

    async fn fetch(
        &self,
        account: &Account,
        calendar: &Calendar,
        id: &str,
        uid: &str,
    ) -> Result<Option<Remote>> {
        read::series(account, calendar, id, uid).await
    }

    async fn instances(
        &self,
        account: &Account,
        calendar: &Calendar,
        id: &str,
        slot: Slot,
        _: Extent,
    ) -> Result<Vec<Part>> {
        let start = match slot {
            Slot::At(time) => time.to_string(),
            Slot::On(date) => date.to_string(),
        };
        let request = account.api.get(&["calendars", &calendar.id, "events", id, "instances"]);
        let instances = account.pages(request.query("originalStart", start)).all().await?;
        Ok(instances.iter().map(|instance| event::part(instance, calendar)).collect())
    }

    fn creation(
        &self,
        account: &Account,
        calendar: &Calendar,
        event: &NewEvent,
        key: &str,
    ) -> Result<Request> {
        Ok(write::creation(account, calendar, event, key))
    }

    async fn create(
        &self,
        account: &Account,
        calendar: &Calendar,
        event: &NewEvent,
        key: &str,
    ) -> Result<Creation> {
        write::create(account, calendar, event, key).await
    }

    fn edit(&self, account: &Account, calendar: &Calendar, part: &Part, edit: &Edit) -> Result<Request> {
        Ok(write::edit(account, calendar, part, edit))
    }

    fn can_take_back(&self, _: Answer, _: Answer) -> bool {
        true
    }

    async fn busy(
        &self,
        account: &Account,
        people: &[String],
        from: Timestamp,
        to: Timestamp,
    ) -> Result<Vec<Busy>> {
        let items: Vec<_> = people.iter().map(|address| json!({ "id": address })).collect();
        let question = json!({ "timeMin": from, "timeMax": to, "items": items });
        let answer = account.read(&account.api.request(Method::POST, &["freeBusy"]).json(question)).await?;
        let person = |(address, told): (&String, &Value)| {
            let stretch =
                |busy: &Value| text(&busy["start"]).parse().ok().zip(text(&busy["end"]).parse().ok());
            let stretches = list(&told["busy"]).iter().map(stretch).collect::<Option<_>>()?;
            list(&told["errors"]).is_empty().then(|| Busy { address: address.clone(), stretches })
        };
        Ok(answer["calendars"].as_object().into_iter().flatten().filter_map(person).collect())
    }
}

fn calendar(entry: &Value, address: &str) -> Calendar {
    let (id, role, is_main) = (text(&entry["id"]), text(&entry["accessRole"]), entry["primary"] == true);
    // "owner" is also the role of whoever may manage a colleague's calendar, as administrators can.
    let is_made_by_owner = role == "owner"
        && id.ends_with("@group.calendar.google.com")
        && entry["dataOwner"].as_str().is_none_or(|owner| owner.eq_ignore_ascii_case(address));
    let is_own = is_main || is_made_by_owner;
    Calendar {
        id: id.to_owned(),
        name: entry["summaryOverride"].as_str().unwrap_or(text(&entry["summary"])).to_owned(),
        holder: if is_own { address.to_owned() } else { id.to_lowercase() },
        is_main,
        is_own,
        is_writable: role == "owner" || role.starts_with("writer"),
    }
}
