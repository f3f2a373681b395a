//! The dispatcher on a real home under a virtual clock, which a test can move as sleep does.

use std::fs;
use std::sync::Arc;

use matins_actions::{App, Wiring};
use matins_config::Home;
use matins_dispatch::{Dispatcher, Exchange};
use matins_domain::{Failure, Incoming, Integration, Message, VirtualClock};
use matins_net::secrets::Secrets;
use matins_testkit::webhook::WebhookReceiver;

use crate::fixtures::*;

pub fn app_at(desk: &matins_testkit::home::TestHome, time: &str) -> App {
    app_under(desk, Arc::new(VirtualClock::at(time.parse().unwrap())))
}

pub fn app_under(desk: &matins_testkit::home::TestHome, clock: Arc<VirtualClock>) -> App {
    static INTEGRATIONS: &[&dyn Integration] = &[
        &matins_mail::MailIntegration,
        &matins_calendar::CalendarIntegration,
        &matins_git::GIT,
        &matins_notes::NotesIntegration,
        &matins_notion::NotionIntegration,
        &matins_slack::SlackInboxIntegration,
        &matins_backends::ModelIntegration,
        &matins_channels::TelegramIntegration,
        &matins_channels::WebhookIntegration,
        &matins_channels::DesktopIntegration,
        &matins_mcp::client::McpIntegration,
        &matins_web::SearxngIntegration,
        &matins_web::GoogleRoutesIntegration,
    ];
    let wiring = Wiring {
        manual: &[],
        integrations: INTEGRATIONS,
        fetcher: &matins_web::WebFetcher,
        extractor: matins_documents::Supervisor::of_this_program,
        vault: Arc::new(Secrets::new(&desk.path())),
        understudy: None,
    };
    App::executing(&Home::create(&desk.path()).unwrap(), wiring.into(), clock, || ()).unwrap()
}

/// Starts the dispatcher anew at this time, as after sleep, and gives what it sends.
pub async fn wake(desk: &Desk, webhook: &WebhookReceiver, time: &str) -> Vec<Message> {
    let app = app_at(desk, time);
    let before = webhook.messages().len();
    Arc::new(Dispatcher::new(app.into())).pass(true).await.unwrap();
    webhook.messages().split_off(before)
}

/// One turn of the conversation at this time.
pub async fn say_at(desk: &Desk, time: &str, words: &str) {
    let incoming = Incoming { key: time.to_owned(), text: words.to_owned(), ..Incoming::default() };
    let exchange = Exchange::new(&incoming, None, &drop);
    Dispatcher::new(app_at(desk, time).into()).converse(exchange, std::future::pending()).await.unwrap();
}

fn meeting(title: &str, start: &str, end: &str, more: &str) -> String {
    event(title, &format!(":20260304T{start}00Z"), &format!(":20260304T{end}00Z"), more)
}

#[tokio::test]
async fn after_sleep_what_is_overdue_comes_as_one_late_message() {
    let desk = Desk::with_mail(&[]);
    let webhook = desk.webhook();
    desk.put_calendar(
        "own",
        &[
            meeting("Over", "0800", "0830", "LOCATION:Room 1\n"),
            meeting("Under way", "1000", "1100", "LOCATION:Room 1\n"),
        ],
    );
    assert_eq!(wake(&desk, &webhook, "2026-03-02T07:30:00Z").await.len(), 1);
    let today = desk.path().join("memory/today.md");
    fs::write(&today, fs::read_to_string(&today).unwrap() + "\n- [ ] Buy milk\n- [x] Water the plants\n")
        .unwrap();
    desk.deliver(&letter(DANA, "While you slept", "Could you call me?").at("2026-03-03T09:00:00Z"));

    let [Message { kind, text, .. }] = &wake(&desk, &webhook, "2026-03-04T10:05:00Z").await[..] else {
        panic!("not one message")
    };
    assert!(kind == "brief" && text.starts_with("Late: this was due today 07:30."), "{text}");
    assert!(text.contains("While you slept") && text.contains("At 10:00: Under way"), "{text}");
    assert!(!text.contains("At 08:00") && !text.contains("3 March"), "{text}");
    let (archived, plan) =
        (desk.path().join("memory/daily/2026-03-02.md"), fs::read_to_string(today).unwrap());
    assert!(fs::read_to_string(archived).unwrap().contains("Water the plants"));
    assert!(plan.contains("Buy milk") && !plan.contains("Water the plants"), "{plan}");

    for again in ["2026-03-04T10:06:00Z", "2026-03-04T07:35:00Z", "2026-03-05T23:00:00Z"] {
        let sent = wake(&desk, &webhook, again).await;
        assert!(sent.is_empty(), "{again}: {sent:?}");
    }
}

#[tokio::test]
async fn what_could_not_go_after_sleep_loses_the_parts_that_expire() {
    let desk = Desk::with_mail(&[]);
    let webhook = desk.webhook();
    desk.put_calendar("own", &[meeting("Visit", "0900", "0930", "LOCATION:Room 1\n")]);
    wake(&desk, &webhook, "2026-03-03T07:30:00Z").await;
    say_at(&desk, "2026-03-03T08:00:00Z", "/remind tomorrow at 8am Call the bank").await;
    webhook.fail_with(Some(503));
    wake(&desk, &webhook, "2026-03-04T08:55:00Z").await;
    let refused = String::from_utf8_lossy(webhook.requests().pop().unwrap().body.as_ref()).into_owned();
    crate::talk::assert_has(&refused, &["At 09:00: Visit", "Call the bank", "4 March"]);

    webhook.fail_with(None);
    let sent = wake(&desk, &webhook, "2026-03-05T08:00:00Z").await;
    let texts: String = sent.iter().map(|message| message.text.as_str()).collect();
    assert_eq!(sent.iter().filter(|message| message.kind == "brief").count(), 1, "{texts}");
    assert!(texts.contains("⏰ Call the bank") && !texts.contains("Visit"), "{texts}");
}

#[tokio::test]
async fn a_reminder_that_went_into_a_late_brief_is_not_held_back_with_it() {
    for hush in ["config set quiet_hours.start 17:30", "pause", "silence webhook 17:30 19:00"] {
        let desk = Desk::with_mail(&[]);
        let webhook = desk.webhook();
        wake(&desk, &webhook, "2026-03-03T07:30:00Z").await;
        say_at(&desk, "2026-03-03T08:00:00Z", "/remind tomorrow at 8am Call the bank").await;
        webhook.fail_with(Some(503));
        wake(&desk, &webhook, "2026-03-04T17:00:00Z").await;
        webhook.fail_with(None);
        desk.ok(&hush.split(' ').collect::<Vec<_>>());
        let sent = wake(&desk, &webhook, "2026-03-04T18:00:00Z").await;
        assert!(sent.iter().any(|message| message.text.contains("⏰ Call the bank")), "{hush}: {sent:?}");
    }
}

#[tokio::test]
async fn an_alert_takes_a_late_brief_through_quiet_hours_while_its_meeting_lasts() {
    for hush in ["config set quiet_hours.start 17:30", "silence webhook 17:30 21:00"] {
        for (back, is_sent) in [("2026-03-04T17:40:00Z", true), ("2026-03-04T18:10:00Z", false)] {
            let desk = Desk::with_mail(&[]);
            let webhook = desk.webhook();
            desk.put_calendar("own", &[meeting("Visit", "1705", "1800", "LOCATION:Room 1\n")]);
            wake(&desk, &webhook, "2026-03-03T07:30:00Z").await;
            webhook.fail_with(Some(503));
            wake(&desk, &webhook, "2026-03-04T17:00:00Z").await;
            webhook.fail_with(None);
            desk.ok(&hush.split(' ').collect::<Vec<_>>());
            let sent = wake(&desk, &webhook, back).await;
            let briefs: Vec<_> = sent.iter().filter(|message| message.kind == "brief").collect();
            assert_eq!(briefs.len(), usize::from(is_sent), "{hush}, {back}: {sent:?}");
            assert!(briefs.iter().all(|brief| brief.text.contains("At 17:05: Visit")), "{briefs:?}");
        }
    }
}

#[tokio::test]
async fn the_brief_waits_for_a_source_that_needs_longer_than_a_moment() {
    let desk = Desk::with_mail(&[]);
    let (webhook, vault, away) = (desk.webhook(), desk.scratch().join("vault"), desk.scratch().join("away"));
    desk.put_note("Old.md", "Nothing is due.");
    wake(&desk, &webhook, "2026-03-03T07:30:00Z").await;
    fs::write(vault.join("New.md"), "- [ ] While you slept 📅 2026-03-04\n").unwrap();
    fs::rename(&vault, &away).unwrap();
    let records = rusqlite::Connection::open(desk.path().join("matins.db")).unwrap();
    let comes_back = std::thread::spawn(move || {
        let has_failed = || records.query_row("SELECT 1 FROM problems WHERE times >= 3", [], |_| Ok(())).ok();
        matins_testkit::process::wait_for("three tries", has_failed);
        fs::rename(away, vault).unwrap();
    });
    let sent = wake(&desk, &webhook, "2026-03-04T08:30:00Z").await;
    comes_back.join().unwrap();
    assert!(sent[0].text.contains("While you slept"), "{sent:?}");
}

async fn problems_sent(desk: &Desk, webhook: &WebhookReceiver, time: &str) -> usize {
    // In the daemon, each delivery is followed by another pass.
    [wake(desk, webhook, time).await, wake(desk, webhook, time).await]
        .concat()
        .iter()
        .filter(|message| message.kind == "problem")
        .count()
}

#[tokio::test]
async fn a_source_that_fails_on_and_off_is_announced_again_only_if_it_lasts() {
    let desk = Desk::with_mail(&[]);
    let webhook = desk.webhook();
    desk.put_calendar("team", &[]);
    let failure: matins_domain::Result<()> = Err(Failure::fix("it is no calendar"));
    let feed = desk.scratch().join("team.ics");
    let break_at = |time| {
        fs::write(&feed, "<html>Please sign in</html>").unwrap();
        let app = app_at(&desk, time);
        app.note_outcome("team", &Ok(()));
        app.note_outcome("team", &failure);
    };
    break_at("2026-03-04T10:00:00Z");
    assert_eq!(problems_sent(&desk, &webhook, "2026-03-04T10:01:00Z").await, 1);
    break_at("2026-03-04T11:00:00Z");
    assert_eq!(problems_sent(&desk, &webhook, "2026-03-04T11:01:00Z").await, 0);
    assert_eq!(problems_sent(&desk, &webhook, "2026-03-04T12:01:00Z").await, 1);
    break_at("2026-03-05T12:00:00Z");
    assert_eq!(problems_sent(&desk, &webhook, "2026-03-05T12:01:00Z").await, 1);
}

#[tokio::test]
async fn a_mistake_in_the_settings_is_announced_again_when_it_returns() {
    let desk = Desk::with_mail(&[]);
    let (webhook, path) = (desk.webhook(), desk.path().join("config.toml"));
    let right = fs::read_to_string(&path).unwrap();
    let wrong = format!("{right}\n[budget]\ndaily_usd = \"lots\"\n");
    for (settings, time, announced) in [
        (&wrong, "03-04T10", 1),
        (&wrong, "03-05T10", 0),
        (&right, "03-06T10", 0),
        (&wrong, "03-06T11", 1),
        (&right, "03-06T12", 0),
        (&wrong, "03-06T13", 0),
        (&right, "03-07T10", 0),
        (&wrong, "03-12T10", 1),
    ] {
        fs::write(&path, settings).unwrap();
        assert_eq!(problems_sent(&desk, &webhook, &format!("2026-{time}:00:00Z")).await, announced, "{time}");
    }
}

#[tokio::test]
async fn a_connection_that_cannot_be_used_is_announced_and_named_in_the_brief() {
    for (section, cause) in [
        ("kind = 'mial'", Some("no kind of connection \"mial\"")),
        ("kind = 'desktop'\nmode = 'native'", Some("it cannot be native")),
        ("kind = 'mial'\nmode = 'disabled'", None),
    ] {
        let desk = Desk::with_mail(&[]);
        let (webhook, path) = (desk.webhook(), desk.path().join("config.toml"));
        fs::write(&path, fs::read_to_string(&path).unwrap() + "\n[connections.odd]\n" + section).unwrap();
        let announced = problems_sent(&desk, &webhook, "2026-03-04T10:00:00Z").await;
        assert_eq!(announced, usize::from(cause.is_some()), "{section}");
        let brief = desk.ok(&["brief"]);
        assert!(cause.map_or(!brief.contains("odd"), |cause| brief.contains(cause)), "{brief}");
    }
}

#[tokio::test]
async fn an_outage_that_ended_between_two_tries_is_not_announced() {
    for is_back in [true, false] {
        let desk = Desk::with_mail(&[]);
        let webhook = desk.webhook();
        desk.put_note("Plan.md", "Nothing is due.");
        wake(&desk, &webhook, "2026-03-04T10:00:00Z").await;
        let app = app_at(&desk, "2026-03-04T10:05:00Z");
        (0..3).for_each(|_| app.note_outcome::<()>("vault", &Err(Failure::wait("it is not there"))));
        drop(app);
        if !is_back {
            fs::rename(desk.scratch().join("vault"), desk.scratch().join("away")).unwrap();
        }
        let dispatcher = Dispatcher::new(app_at(&desk, "2026-03-04T11:10:00Z").into());
        Arc::new(dispatcher).pass(false).await.unwrap();
        assert_eq!(webhook.messages().iter().any(|message| message.kind == "problem"), !is_back);
    }
}

#[tokio::test]
async fn a_host_moving_or_cancelling_a_meeting_is_told_once() {
    let desk = Desk::with_mail(&[]);
    let (webhook, hosted) = (desk.webhook(), invited("ACCEPTED"));
    let four = [("Review", &hosted), ("Lunch", &hosted), ("Sales", &hosted), ("Gym", &String::new())];
    let events: Vec<_> = four
        .iter()
        .zip(12..)
        .map(|((title, more), hour)| meeting(title, &format!("{hour}00"), &format!("{hour}30"), more))
        .collect();
    desk.put_calendar("own", &events);
    wake(&desk, &webhook, "2026-03-04T07:30:00Z").await;

    desk.put_calendar(
        "own",
        &[meeting("Review", "1700", "1730", &hosted), meeting("Sales", "1400", "1430", &invited("DECLINED"))],
    );
    let sent = wake(&desk, &webhook, "2026-03-04T09:00:00Z").await;
    let texts: Vec<&str> = sent.iter().map(|message| message.text.as_str()).collect();
    assert_eq!(texts, ["Moved to today 17:00: Review\nCancelled: Lunch, today 13:00"]);
    assert_eq!(wake(&desk, &webhook, "2026-03-04T09:05:00Z").await, []);
}

#[tokio::test]
async fn one_occurrence_moved_to_another_day_is_not_called_cancelled() {
    let desk = Desk::with_mail(&[]);
    let (webhook, hosted) = (desk.webhook(), invited("ACCEPTED"));
    let weekly = meeting("Sync", "1200", "1230", &format!("{hosted}RRULE:FREQ=WEEKLY\n"));
    desk.put_calendar("own", std::slice::from_ref(&weekly));
    wake(&desk, &webhook, "2026-03-04T07:30:00Z").await;
    let moved = event(
        "Sync",
        ":20260313T120000Z",
        ":20260313T123000Z",
        &format!("{hosted}RECURRENCE-ID:20260304T120000Z\n"),
    );
    desk.put_calendar("own", &[weekly, moved]);
    assert_eq!(wake(&desk, &webhook, "2026-03-04T09:00:00Z").await[0].text, "Moved to 13 March 12:00: Sync");
}
