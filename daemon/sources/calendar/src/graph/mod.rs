//! The calendars of Outlook.com and Microsoft 365, through version 1.0 of Microsoft Graph.

mod event;
mod pattern;
mod read;
mod write;

use async_trait::async_trait;
use jiff::Timestamp;
use matins_domain::series::{Answer, Extent};
use matins_domain::{Busy, Description, Failure, NewEvent, Purpose, Result, Slot, Topic, days, shifted};
use matins_net::api::{Api, Method, Reply, Request};
use matins_net::oauth::{self, Vendor};
use serde_json::{Value, json};

use crate::cloud::account::{Account, Calendar};
use crate::cloud::alarms::Forms;
use crate::cloud::remote::{Part, Remote, ends, list, roughly, text};
use crate::cloud::shelf::Shelf;
use crate::cloud::{self, CloudIntegration, Creation, Edit, Profile, Reach, Service};
use crate::integration::ROLE;

pub static OUTLOOK_CALENDAR: CloudIntegration = CloudIntegration(&Graph);

/// Ids that survive a move between folders, and descriptions without HTML.
const PREFERENCES: &str = r#"IdType="ImmutableId", outlook.body-content-type="text""#;

static PROFILE: Profile = Profile {
    description: Description {
        kind: "outlook-calendar",
        purpose: Purpose::Source,
        topic: Topic::Calendar,
        title: "Outlook calendar",
        about: "Read and change the calendars of an Outlook.com or Microsoft 365 account",
        target: Some(cloud::ADDRESS.example("you@outlook.com")),
        options: &[
            oauth::CLIENT_ID,
            ROLE,
            cloud::CALENDARS,
            oauth::TENANT,
            oauth::FLOW,
            oauth::ISSUER,
            cloud::API_URL,
        ],
        secret: None,
        keys: &["target", "address", "role", "calendars", "api_url", "client_id", "tenant", "flow", "issuer"],
    },
    vendor: Vendor::Microsoft,
    api_url: "https://graph.microsoft.com/v1.0",
    headers: &[("prefer", PREFERENCES)],
    entries: "value",
    most_people: 20,
    // This is what moves the window of the delta along.
    review_after: Some(days(7)),
    alarms: Forms {
        calendars: &["me", "calendars"],
        name: "name",
        listing: &[("$select", "body"), ("$top", "500")],
        description: "/body/content",
        event: write::alarm,
    },
};

struct Graph;

#[async_trait(?Send)]
impl Service for Graph {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn scopes(&self, reach: Reach) -> &'static [&'static str] {
        match reach {
            Reach::Read => &["User.Read", "Calendars.Read", "Calendars.Read.Shared"],
            Reach::WriteOwn => &["User.Read", "Calendars.ReadWrite"],
            Reach::WriteShared => &["User.Read", "Calendars.ReadWrite", "Calendars.ReadWrite.Shared"],
        }
    }

    fn refusal(&self, reply: &Reply) -> Failure {
        let failure = reply.failure();
        match &*error_code(reply) {
            "mailboxnotenabledforrestapi" => Failure::fix("this account has no mailbox at Microsoft")
                .with_fix("It may lack a licence, or be on your employer's own Exchange server. A published calendar \
                           feed still works: `matins connect calendar URL`."),
            "erroroccurrencecrossingboundary" => {
                Failure::rephrase("Outlook does not let an occurrence move to or past the day of its neighbour")
            }
            _ if reply.status == 403 => {
                Failure::fix(format_args!("an administrator or the calendar's owner denies access: {failure}"))
                    .with_fix(oauth::WITHOUT_ADMINISTRATOR)
            }
            _ => failure,
        }
    }

    fn is_token_expired(&self, reply: &Reply) -> bool {
        let code = error_code(reply);
        reply.status == 410 || code.contains("syncstate") || code == "resyncrequired"
    }

    fn next_page(&self, api: &Api, _: &Request, page: &Value) -> Result<Option<Request>> {
        let Some(link) = page["@odata.nextLink"].as_str() else { return Ok(None) };
        // A list has the size of its pages in the link, and a delta does not.
        api.follow(link)
            .map(|next| Some(if link.contains("/delta") { read::in_large_pages(next) } else { next }))
    }

    async fn calendars(&self, account: &Account) -> Result<Vec<Calendar>> {
        let entries = account.pages(account.api.get(&["me", "calendars"]).query("$top", 100)).all().await?;
        let owner = |entry: &Value| text(&entry["owner"]["address"]).to_lowercase();
        let main = entries.iter().find(|entry| entry["isDefaultCalendar"] == true);
        let mailbox = owner(main.ok_or_else(|| Failure::wait("Microsoft lists no main calendar"))?);
        if mailbox != account.address {
            require_alias(account).await?;
        }
        let calendar = |entry: &Value| {
            let (is_main, is_writable) = (entry["isDefaultCalendar"] == true, entry["canEdit"] == true);
            // Holidays and birthdays have the same owner, who cannot edit them, and are nobody's time.
            let is_own = is_main || (is_writable && owner(entry) == mailbox);
            let colleague = Some(owner(entry)).filter(|owner| *owner != mailbox);
            Calendar {
                id: text(&entry["id"]).to_owned(),
                name: text(&entry["name"]).to_owned(),
                holder: if is_own { account.address.clone() } else { colleague.unwrap_or_default() },
                is_main,
                is_own,
                is_writable,
            }
        };
        Ok(entries.iter().map(calendar).collect())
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
        _: &str,
    ) -> Result<Option<Remote>> {
        read::if_still_there(account, calendar, id).await
    }

    async fn instances(
        &self,
        account: &Account,
        calendar: &Calendar,
        id: &str,
        _: Slot,
        now: Extent,
    ) -> Result<Vec<Part>> {
        let [from, to] = [-1, 2].map(|offset| shifted(roughly(ends(now).0), days(offset)));
        read::instances(account, calendar, id, from, to).await
    }

    fn creation(
        &self,
        account: &Account,
        calendar: &Calendar,
        event: &NewEvent,
        key: &str,
    ) -> Result<Request> {
        write::creation(account, calendar, event, key)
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
        write::edit(account, calendar, part, edit)
    }

    /// Outlook deletes what is declined, and knows no way back to having given no answer.
    fn can_take_back(&self, earlier: Answer, later: Answer) -> bool {
        earlier != Answer::Pending && later != Answer::Declined
    }

    async fn busy(
        &self,
        account: &Account,
        people: &[String],
        from: Timestamp,
        to: Timestamp,
    ) -> Result<Vec<Busy>> {
        // The span has to be at least as long as one slot of the summary, which is not used.
        let [start, end] = [from, to.max(shifted(from, jiff::SignedDuration::from_hours(1)))];
        let [start, end] = [start, end].map(|time| write::time(Slot::At(time), None));
        let question = json!({ "schedules": people, "startTime": start, "endTime": end });
        let request = account.api.request(Method::POST, &["me", "calendar", "getSchedule"]).json(question);
        let person = |schedule: &Value| {
            let items = schedule["scheduleItems"].as_array().filter(|_| schedule["error"].is_null())?;
            let stretch = |item: &Value| event::instant(&item["start"]).zip(event::instant(&item["end"]));
            let stretches = items.iter().filter(|item| !event::is_free(&item["status"])).map(stretch);
            let mut stretches = stretches.collect::<Option<Vec<_>>>()?;
            stretches.retain(|(start, _)| *start < to);
            Some(Busy { address: text(&schedule["scheduleId"]).to_owned(), stretches })
        };
        Ok(list(&account.read(&request).await?["value"]).iter().filter_map(person).collect())
    }
}

/// The address that someone signs in with need not be their mailbox's main one.
async fn require_alias(account: &Account) -> Result<()> {
    let request = account.api.get(&["me"]).query("$select", "mail,userPrincipalName,proxyAddresses");
    let user = account.read(&request).await?;
    let aliases =
        list(&user["proxyAddresses"]).iter().filter_map(|alias| Some(text(alias).split_once(':')?.1));
    let (mail, login) = (user["mail"].as_str(), text(&user["userPrincipalName"]));
    match aliases.chain(mail).chain([login]).any(|known| known.eq_ignore_ascii_case(&account.address)) {
        true => Ok(()),
        false => Err(account.is_someone_else(mail.unwrap_or(login))),
    }
}

/// In lower case, since Graph's services spell one code in several ways. Empty for a success.
fn error_code(reply: &Reply) -> String {
    let body = (!reply.status.is_success()).then(|| reply.json::<Value>().ok()).flatten();
    text(&body.unwrap_or_default()["error"]["code"]).to_lowercase()
}
