//! What a VEVENT says besides its times: the people, the place and the call.

use matins_domain::Person;
use matins_domain::series::{Answer, Attendee, Particulars};
use matins_domain::text::{is_unprintable, one_line};
use url::Url;

use super::lines::{Component, Property, unescape};

const MAX_LINE: usize = 1_000;
const MAX_ATTENDEES: usize = 1_000;
const MAX_AGENDA_LINES: usize = 30;

const CALL_PROPERTIES: [&str; 5] = [
    "CONFERENCE",
    "X-GOOGLE-CONFERENCE",
    "X-MICROSOFT-SKYPETEAMSMEETINGURL",
    "X-MICROSOFT-ONLINEMEETINGEXTERNALLINK",
    "X-MICROSOFT-ONLINEMEETINGCONFLINK",
];

/// A domain, and what the path of a call has in it; invitations also link to help pages there.
const CALL_HOSTS: [(&str, &[&str]); 13] = [
    ("zoom.us", &["/j/", "/my/", "/w/", "/s/"]),
    ("zoomgov.com", &["/j/", "/my/", "/w/", "/s/"]),
    ("meet.google.com", &["/"]),
    ("teams.microsoft.com", &["/l/meetup-join/", "/meet/"]),
    ("teams.live.com", &["/meet/"]),
    ("webex.com", &["/j.php", "/meet/", "/join/"]),
    ("meet.jit.si", &["/"]),
    ("whereby.com", &["/"]),
    ("meet.goto.com", &["/"]),
    ("gotomeeting.com", &["/join/"]),
    ("chime.aws", &["/"]),
    ("facetime.apple.com", &["/join"]),
    ("app.slack.com", &["/huddle/"]),
];

pub fn read(event: &Component, is_all_day: bool) -> Particulars {
    let description = event.text("DESCRIPTION").unwrap_or_default();
    Particulars {
        title: title(event),
        agenda: description.lines().filter_map(Particulars::agenda_line).take(MAX_AGENDA_LINES).collect(),
        location: event.text("LOCATION").map(|location| one_line(&location, MAX_LINE)),
        link: link(event).map(String::from),
        organizer: event.get("ORGANIZER").and_then(person),
        attendees: attendees(event),
        cancelled: event.says("STATUS", "CANCELLED"),
        free: match event.get("X-MICROSOFT-CDO-BUSYSTATUS") {
            Some(status) => ["FREE", "WORKINGELSEWHERE"].contains(&&*status.value.to_ascii_uppercase()),
            // RFC 5545 has busy as the default, but a birthday or bin day that says nothing takes no time.
            None if is_all_day => !event.says("TRANSP", "OPAQUE"),
            None => event.says("TRANSP", "TRANSPARENT"),
        },
    }
}

fn title(event: &Component) -> String {
    one_line(&event.text("SUMMARY").unwrap_or_default(), MAX_LINE)
}

/// Sorted, so that a feed that shuffles them has not changed.
fn attendees(event: &Component) -> Vec<Attendee> {
    let mut attendees: Vec<_> = event.all("ATTENDEE").filter_map(attendee).take(MAX_ATTENDEES).collect();
    attendees.sort_by(|a, b| a.person.address.cmp(&b.person.address));
    attendees.dedup_by(|a, b| a.person.address == b.person.address);
    attendees
}

pub fn attendee(property: &Property) -> Option<Attendee> {
    let keyword = |name| property.parameter(name).unwrap_or_default().to_ascii_uppercase();
    if matches!(&*keyword("CUTYPE"), "ROOM" | "RESOURCE") {
        return None;
    }
    let answer = match &*keyword("PARTSTAT") {
        "ACCEPTED" => Answer::Accepted,
        "TENTATIVE" => Answer::Tentative,
        "DECLINED" | "DELEGATED" => Answer::Declined,
        _ => Answer::Pending,
    };
    Some(Attendee { person: person(property)?, answer })
}

pub fn person(property: &Property) -> Option<Person> {
    // iCloud writes a principal's path as the value, and the address as a parameter (RFC 7986, 6.2).
    let value = property.value.to_lowercase();
    let written = value.strip_prefix("mailto:").unwrap_or(&value);
    let is_address = |text: &&str| text.contains('@') && !text.contains(['/', ':']);
    let address = Some(written).filter(is_address).or(property.parameter("EMAIL"))?;
    let name = unescape(property.parameter("CN").unwrap_or_default()).replace("^'", "\"");
    let name = if name.eq_ignore_ascii_case(address) { "" } else { &name };
    Some(Person::new(&one_line(name, MAX_LINE), &one_line(address, MAX_LINE)))
}

fn link(event: &Component) -> Option<Url> {
    let links = |name| event.all(name).flat_map(|property| web_addresses(&property.text()));
    let declared = CALL_PROPERTIES.into_iter().flat_map(links);
    let mentioned = ["LOCATION", "DESCRIPTION", "URL"].into_iter().flat_map(links).filter(is_call);
    // A place that is a web address is where the meeting is held, on whatever host.
    let place =
        links("LOCATION").filter(|_| event.text("LOCATION").is_some_and(|text| text.starts_with("http")));
    declared.chain(mentioned).chain(place).chain(links("URL")).next()
}

fn web_addresses(text: &str) -> Vec<Url> {
    let words = text.split(|c: char| c.is_whitespace() || is_unprintable(c) || "<>\"".contains(c));
    let address = |word: &str| {
        let address = word.get(word.find("http")?..)?.trim_end_matches(['.', ',', ';', ')', ']', '\'']);
        Url::parse(&address.replace("&amp;", "&")).ok()
    };
    let is_plain = |url: &Url| matches!(url.scheme(), "http" | "https") && url.username().is_empty();
    words.filter_map(address).filter(is_plain).collect()
}

fn is_call(url: &Url) -> bool {
    let (host, path) = (url.host_str().unwrap_or_default(), url.path());
    CALL_HOSTS.iter().any(|(domain, marks)| {
        crate::web::is_within(host, domain) && path != "/" && marks.iter().any(|mark| path.contains(mark))
    })
}
