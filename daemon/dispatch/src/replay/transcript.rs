//! Stands in for every channel and source during a replay, and writes down what they are asked to do.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use jiff::Timestamp;
use matins_actions::Wiring;
use matins_domain::{
    Alarm, Button, Channel, Clock, Connection, Failure, Message, NoWeb, Operation, Port, Purpose, Receipt,
    Result, Sink, Source, Synced,
};

/// The kind of an entry for what a source would have been asked to do.
const WRITE: &str = "write";

#[derive(Clone)]
pub(super) struct Transcript {
    clock: Arc<dyn Clock>,
    entries: Arc<Mutex<Vec<Entry>>>,
}

pub(super) struct Entry {
    pub at: Timestamp,
    pub connection: String,
    pub message: Message,
}

impl Transcript {
    pub fn new(clock: Arc<dyn Clock>) -> Self {
        Self { clock, entries: Arc::default() }
    }

    /// Through it, nothing outside is reached but the models.
    pub fn wiring(&self, real: &Wiring) -> Wiring {
        let transcript = self.clone();
        let open = move |connection: &Connection, purpose| {
            let double = Box::new(Double { name: connection.name.clone(), transcript: transcript.clone() });
            match purpose {
                Purpose::Backend => None,
                Purpose::Channel => Some(Ok(Port::Channel(double))),
                Purpose::Source => Some(Ok(Port::Source(double))),
                Purpose::Search
                | Purpose::Routes
                | Purpose::Speech
                | Purpose::Embeddings
                | Purpose::Hook
                | Purpose::Tools => Some(Err(out_of_reach())),
            }
        };
        Wiring { fetcher: &NoWeb, understudy: Some(Box::new(open)), vault: real.vault.clone(), ..*real }
    }

    pub fn add(&self, at: Timestamp, connection: &str, message: Message) {
        self.entries().push(Entry { at, connection: connection.to_owned(), message });
    }

    pub fn entries(&self) -> MutexGuard<'_, Vec<Entry>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The key of the latest message with these words that the channel had by then.
    pub fn key_of(&self, channel: &str, by: Timestamp, words: &str) -> Option<String> {
        self.latest(channel, by, |message| message.text.contains(words).then(|| message.id.clone()))
    }

    pub fn button(&self, channel: &str, by: Timestamp, label: &str) -> Option<Button> {
        self.latest(channel, by, |message| message.buttons.iter().find(|it| it.label == label).cloned())
    }

    fn latest<T>(&self, channel: &str, by: Timestamp, pick: impl Fn(&Message) -> Option<T>) -> Option<T> {
        let is_there =
            |entry: &&Entry| entry.connection == channel && entry.at <= by && !entry.message.id.is_empty();
        self.entries().iter().rev().filter(is_there).find_map(|entry| pick(&entry.message))
    }
}

struct Double {
    name: String,
    transcript: Transcript,
}

impl Double {
    fn note(&self, message: Message) {
        self.transcript.add(self.transcript.clock.now(), &self.name, message);
    }
}

#[async_trait]
impl Channel for Double {
    async fn send(&self, message: &Message, parts: &mut Vec<String>) -> Result<()> {
        parts.push(message.id.clone());
        self.note(message.clone());
        Ok(())
    }
}

#[async_trait(?Send)]
impl Source for Double {
    async fn sync(&mut self, _: &mut dyn Sink) -> Result<Synced> {
        Err(out_of_reach())
    }

    async fn changed(&mut self) {
        std::future::pending().await
    }

    async fn apply(&mut self, operation: &Operation) -> Result<Receipt> {
        self.note(Message { kind: WRITE.to_owned(), text: in_words(operation), ..Message::default() });
        Ok(Receipt::Done { remark: None, inverse: None })
    }
}

fn in_words(operation: &Operation) -> String {
    match operation {
        Operation::SendMail(mail) => {
            format!("Mail to {}: {}\n{}", mail.to.join(", "), mail.subject, mail.body)
        }
        Operation::Post { text, .. } => format!("Post: {text}"),
        Operation::Tick { key, task } => format!("Tick in {key}: {}", task.text),
        Operation::SetAlarms(alarms) => {
            let next = alarms.first().map(|alarm| format!(". Next: {}, {}", alarm.title, alarm.at));
            format!("Alarms in \"{}\": {}{}", Alarm::CALENDAR, alarms.len(), next.unwrap_or_default())
        }
        other => serde_json::json!(other).to_string(),
    }
}

fn out_of_reach() -> Failure {
    Failure::fix("that is out of reach in a replay")
}
