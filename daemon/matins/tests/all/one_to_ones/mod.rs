//! Meetings with one person, under a virtual clock and with no model. Sam meets Dana on Mondays at 10:00.

mod afterwards;
mod before;
mod person;
mod raising;

use std::ops::Deref;
use std::sync::Mutex;

use matins_dispatch::{Dispatcher, Event, Exchange};
use matins_domain::Incoming;
use matins_testkit::webhook::WebhookReceiver;

use crate::days::{live, texts};
use crate::fixtures::*;
use crate::sleep::app_at;

const PAGE: &str = "one-to-ones/dana@example.com.md";
const MINUTES: &str = "I'll send the deck by Friday. Dana will book the room. We talked about hiring.";

/// On a day of March 2026, whose 2nd is a Monday.
fn meeting(title: &str, day: u8, start: &str, end: &str, more: &str) -> String {
    event(title, &format!(":202603{day:02}T{start}00Z"), &format!(":202603{day:02}T{end}00Z"), more)
}

fn with_dana(frequency: &str, more: &str) -> String {
    meeting(
        "Dana / Sam",
        2,
        "1000",
        "1030",
        &format!("{}RRULE:FREQ={frequency}\n{more}", invited("ACCEPTED")),
    )
}

fn with_guests(guests: &[&str]) -> String {
    let line = |guest: &&str| {
        let (name, address) = guest.trim_end_matches('>').split_once(" <").unwrap();
        format!("ATTENDEE;CN={name};PARTSTAT=ACCEPTED:mailto:{address}\n")
    };
    guests.iter().chain([&OWNER]).map(line).collect()
}

struct Office {
    desk: Desk,
    webhook: WebhookReceiver,
}

impl Deref for Office {
    type Target = Desk;

    fn deref(&self) -> &Desk {
        &self.desk
    }
}

impl Office {
    fn with(letters: &[Letter], events: &[String]) -> Self {
        let desk = Desk::with_mail(letters);
        desk.put_calendar("work", events);
        Self { webhook: desk.webhook(), desk }
    }

    fn weekly() -> Self {
        Self::with(&[], &[with_dana("WEEKLY", "")])
    }

    /// The messages of a kind that go out on waking at a time such as `02T09:50`.
    async fn sent(&self, time: &str, kind: &str) -> Vec<String> {
        texts(live(self, &self.webhook, &format!("2026-03-{time}")).await, kind)
    }

    async fn hear(&self, time: &str, channel: Option<&str>, incoming: Incoming) -> String {
        let (answer, key) = (Mutex::new(String::new()), format!("{time} {}", incoming.text));
        let on_event = |event| {
            if let Event::Result(finished) = event {
                let matins_dispatch::Finished { text, failure, .. } = *finished;
                *answer.lock().unwrap() = failure.map_or(text, |failure| format!("failed: {failure}"));
            }
        };
        let incoming = Incoming { key, ..incoming };
        let exchange = Exchange::new(&incoming, channel, &on_event);
        let dispatcher = Dispatcher::new(app_at(self, &format!("2026-03-{time}:00Z")).into());
        dispatcher.converse(exchange, std::future::pending()).await.unwrap();
        answer.lock().unwrap().clone()
    }

    async fn say(&self, time: &str, words: &str) -> String {
        self.hear(time, None, Incoming { text: words.to_owned(), ..Incoming::default() }).await
    }

    async fn quote(&self, time: &str, quoted: &str, words: &str) -> String {
        let incoming =
            Incoming { text: words.to_owned(), quoted: Some(quoted.to_owned()), ..Incoming::default() };
        self.hear(time, None, incoming).await
    }

    fn prep(&self, time: &str, who: &str) -> String {
        self.ok(&["prep", who, "--now", &format!("2026-03-{time}")]).trim_end().to_owned()
    }

    fn points(&self) -> Vec<String> {
        crate::column(&self.json(&["points"]), "text")
    }
}
