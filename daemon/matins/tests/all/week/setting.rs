//! The owner's home as the week finds it.

use std::fs;
use std::time::UNIX_EPOCH;

use jiff::Timestamp;
use matins_testkit::github::{GitHub, TOKEN};
use matins_testkit::home::TestHome;
use matins_testkit::ntfy::Ntfy;
use matins_testkit::radicale::Radicale;
use matins_testkit::slack::StandInSlack;
use matins_testkit::smtp::Smtp;

use crate::fixtures::{calendar, event};
use crate::talk::Phone;

/// Slack carries work, and is silent after nine. Telegram carries the rest, and a public ntfy topic stands by.
pub fn home() -> TestHome {
    let mut home = crate::home();
    home.env.push(("TZ".to_owned(), "Europe/Berlin".to_owned()));
    super::mail::deliver(&home.scratch().join("mail"));
    let smtp = Smtp::start();
    home.ok(&["connect", "mail", "mail/work", "--name", "work", "--sphere", "work", "--smtp", &smtp.url()]);
    home.ok(&["connect", "mail", "mail/home", "--name", "home", "--smtp", &smtp.url()]);
    let _servers = (connect_calendars(&home), connect_github(&home));
    connect_notes(&home);
    home.ok(&["sync"]);

    let _channels = (Phone::connect(&home), StandInSlack::connect(&home));
    let ntfy = Ntfy::start(&[]);
    home.ok(&["connect", "ntfy", &ntfy.url()]);
    home.ok(&["sphere", "telegram", "personal"]);
    home.ok(&["sphere", "slack", "work"]);
    home.ok(&["silence", "slack", "21:00"]);
    home.ok(&["grant", "alarms", "own"]);
    home
}

fn connect_calendars(home: &TestHome) -> Radicale {
    write(home, "work.ics", include_str!("../../week/work.ics"));
    write(home, "family.ics", include_str!("../../week/family.ics"));
    home.ok(&["connect", "calendar", "work.ics", "--name", "office", "--sphere", "work"]);
    home.ok(&["connect", "calendar", "family.ics", "--name", "family", "--role", "info"]);
    let server = Radicale::start();
    server.make_calendar("own");
    for (name, title, start, end, place) in [
        ("dentist", "Dentist", ":20260303T133000Z", ":20260303T141500Z", "Kastanienallee 4"),
        ("out", "Flight to London", ":20260304T060500Z", ":20260304T080500Z", "BER Terminal 1"),
        ("on", "Flight to Athens", ":20260306T181000Z", ":20260306T215000Z", "Heathrow Terminal 2"),
    ] {
        server.put_event("own", name, &calendar(&[event(title, start, end, &format!("LOCATION:{place}\n"))]));
    }
    home.connect_with_secret(&["calendar", &server.url(), "--name", "own"], Radicale::PASSWORD);
    server
}

fn connect_github(home: &TestHome) -> GitHub {
    let hub = GitHub::start();
    {
        let mut hub = hub.state();
        hub.ago = Timestamp::now().duration_since("2026-02-24T11:00:00Z".parse().unwrap());
        hub.pull("dana-weiss", "Round prices", "");
    }
    home.connect_with_secret(&["github", "acme/app", "--api-url", &hub.url()], TOKEN);
    hub
}

/// Five years of daily notes whose boxes nobody ticked, and one task that is due this week.
fn connect_notes(home: &TestHome) {
    for (year, month) in (2021..2026).flat_map(|year| (1..=12).map(move |month| (year, month))) {
        let day = format!("{year}-{month:02}-03");
        write(
            home,
            &format!("vault/daily/{day}.md"),
            &format!("- [ ] Learn the cello\n- [ ] Sort the cellar 📅 {day}\n"),
        );
    }
    write(home, "vault/Household.md", "- [ ] Renew the parking permit 📅 2026-03-03\n");
    write(home, "office-notes/1-1 Dana.md", "## 2026-02-23\n\nShe wants to lead the billing migration.\n");
    home.ok(&["connect", "notes", "vault", "--name", "vault"]);
    home.ok(&["connect", "notes", "office-notes", "--name", "office-notes", "--sphere", "work"]);
}

/// As last edited before the week.
fn write(home: &TestHome, name: &str, text: &str) {
    let (path, edited) = (home.scratch().join(name), "2026-02-23T17:00:00Z".parse::<Timestamp>().unwrap());
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, text).unwrap();
    fs::File::options()
        .write(true)
        .open(path)
        .unwrap()
        .set_modified(UNIX_EPOCH + edited.as_duration().unsigned_abs())
        .unwrap();
}
