//! What the owner can do with nothing but a chat.

mod catchup;
mod consent;
mod forwards;
mod lines;
mod numbers;
mod walk;

use std::cell::Cell;
use std::sync::{Arc, Mutex};

use matins_dispatch::{Dispatcher, Event, Exchange};
use matins_domain::Incoming;

use crate::fixtures::*;
use crate::sleep::app_at;
use crate::talk::*;

/// The number of the line that has `part`.
#[track_caller]
fn number_of(list: &str, part: &str) -> String {
    let line =
        list.lines().find(|line| line.contains(part) && line.starts_with(|c: char| c.is_ascii_digit()));
    line.unwrap_or_else(|| panic!("no numbered {part:?} in:\n{list}")).split('.').next().unwrap().to_owned()
}

/// Each turn is that of a dispatcher that has just been started, at a time on 4 March 2026.
struct Day<'a> {
    desk: &'a Desk,
    channel: Option<&'a str>,
    turns: Cell<u32>,
}

impl<'a> Day<'a> {
    fn of(desk: &'a Desk) -> Self {
        Self { desk, channel: None, turns: Cell::new(0) }
    }

    fn dispatcher(&self, time: &str) -> Arc<Dispatcher> {
        let seconds = if time.len() > "hh:mm".len() { "" } else { ":00" };
        Arc::new(Dispatcher::new(app_at(self.desk, &format!("2026-03-04T{time}{seconds}Z")).into()))
    }

    async fn say(&self, time: &str, words: &str) -> String {
        self.hear(time, Incoming { text: words.to_owned(), ..Incoming::default() }).await
    }

    /// The answer, or the cause and the fix of its failure.
    async fn hear(&self, time: &str, incoming: Incoming) -> String {
        let incoming = Incoming { key: self.turns.replace(self.turns.get() + 1).to_string(), ..incoming };
        let answer = Mutex::new(String::new());
        let on_event = |event| {
            if let Event::Result(finished) = event {
                let matins_dispatch::Finished { text, failure, .. } = *finished;
                let failure = failure.map(|it| format!("⚠ {it}. {}", it.fix.clone().unwrap_or_default()));
                *answer.lock().unwrap() = text + &failure.unwrap_or_default();
            }
        };
        let exchange = Exchange::new(&incoming, self.channel, &on_event);
        self.dispatcher(time).converse(exchange, std::future::pending()).await.unwrap();
        answer.into_inner().unwrap()
    }
}

fn meeting(title: &str, day_and_hour: &str, more: &str) -> String {
    event(title, &format!(":202603{day_and_hour}0000Z"), &format!(":202603{day_and_hour}4500Z"), more)
}

fn asked(from: &'static str, subject: &str) -> Letter {
    letter(from, subject, &format!("Could you look at the {subject} for me?")).at("2026-03-03T09:00:00Z")
}
