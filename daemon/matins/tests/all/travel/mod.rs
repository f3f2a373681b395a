//! Other zones, and a laptop that sleeps.

mod alarms;
mod cloud_alarms;
mod evening;
mod stays;
mod waiting;
mod zones;

use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use matins_actions::change::Remind;
use matins_actions::{Action, App};
use matins_dispatch::{Dispatcher, Event, Exchange};
use matins_domain::{Clock, Incoming, Message, VirtualClock};
use matins_testkit::webhook::WebhookReceiver;

use crate::fixtures::Desk;
use crate::sleep::app_at;

/// A dispatcher under a virtual clock, and what it sends.
struct Laptop<'a> {
    desk: &'a Desk,
    webhook: WebhookReceiver,
    clock: Arc<VirtualClock>,
    dispatcher: Arc<Dispatcher>,
}

/// Such as `2026-03-02T20:00`, in UTC.
fn utc(time: &str) -> Timestamp {
    format!("{time}:00Z").parse().unwrap()
}

fn dispatcher(desk: &Desk, clock: &Arc<VirtualClock>) -> Arc<Dispatcher> {
    let mut app = app_at(desk, &clock.now().to_string());
    app.clock = clock.clone();
    Arc::new(Dispatcher::new(app.into()))
}

impl<'a> Laptop<'a> {
    fn new(desk: &'a Desk, zone: &str, time: &str) -> Self {
        let (webhook, clock) = (desk.webhook(), Arc::new(VirtualClock::at(utc(time))));
        clock.set_zone(TimeZone::get(zone).unwrap());
        Self { dispatcher: dispatcher(desk, &clock), desk, webhook, clock }
    }

    fn app(&self) -> &App {
        &self.dispatcher.app
    }

    fn restart(&mut self) {
        self.dispatcher = dispatcher(self.desk, &self.clock);
    }

    fn fly_to(&self, zone: &str) {
        self.clock.set_zone(TimeZone::get(zone).unwrap());
    }

    fn perform<A: Action>(&self, action: A) -> A::Output {
        self.app().as_owner().perform(action).unwrap()
    }

    /// Gives its id.
    fn remind(&self, when: &str, text: &str) -> String {
        self.perform(Remind { when: when.to_owned(), text: text.to_owned() }).id.unwrap().to_string()
    }

    /// Lets every job finish, and gives what was sent.
    async fn settle(&self, has_slept: bool) -> Vec<Message> {
        let before = self.webhook.messages().len();
        self.dispatcher.pass(has_slept).await.unwrap();
        while Arc::strong_count(&self.dispatcher) > 1 {
            self.app().stirred.notified().await;
        }
        self.dispatcher.pass(false).await.unwrap();
        self.webhook.messages().split_off(before)
    }

    async fn wake(&self, time: &str) -> Vec<Message> {
        self.clock.set(utc(time));
        self.settle(true).await
    }

    /// The answer to a message that was sent at `sent_at`.
    async fn hear(&self, words: &str, sent_at: Timestamp) -> String {
        let key = format!("{words} {}", self.clock.now());
        let incoming =
            Incoming { key, text: words.to_owned(), sent_at: Some(sent_at), ..Incoming::default() };
        let answer = Mutex::new(String::new());
        let on_event = |event| {
            if let Event::Result(finished) = event {
                let text = finished.text;
                *answer.lock().unwrap() = text;
            }
        };
        let exchange = Exchange::new(&incoming, None, &on_event);
        self.dispatcher.converse(exchange, std::future::pending()).await.unwrap();
        answer.into_inner().unwrap()
    }
}

/// The paragraphs that have these words.
fn saying(messages: &[Message], words: &str) -> Vec<String> {
    let paragraphs = messages.iter().flat_map(|message| message.text.split("\n\n"));
    paragraphs.filter(|paragraph| paragraph.contains(words)).map(str::to_owned).collect()
}
