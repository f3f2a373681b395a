//! Sources, a model and channels that work, fail, hang or answer rubbish, as the world has it.

use std::sync::{Arc, Weak};
use std::time::Duration;

use async_trait::async_trait;
use matins_domain::*;
use serde_json::json;

use super::plan::{Fault, Service};
use super::post::{garbled, noise};
use super::world::World;
use crate::fixtures::{calendar, cited};

pub const CONNECTIONS: &str = r#"
[connections.mail]
kind = "mail"
address = "sam@example.org"
smtp = "smtp://127.0.0.1"
[connections.calendar]
kind = "calendar"
[connections.model]
kind = "model"
[connections.phone]
kind = "webhook"
[connections.spare]
kind = "webhook"
"#;
pub const DICTATION: &str = "Write to Dana about ";
/// When a channel's request times out.
const PATIENCE: Duration = Duration::from_mins(1);
const PRICE: Price = Price { input: 10.0, output: 50.0, cache_read: None, cache_write: None };

/// Has a real integration's description.
struct Understudy(&'static dyn Integration, Weak<World>);

pub fn integrations(world: &Arc<World>) -> &'static [&'static dyn Integration] {
    let real: [&dyn Integration; 4] = [
        &matins_mail::MailIntegration,
        &matins_calendar::CalendarIntegration,
        &matins_backends::ModelIntegration,
        &matins_channels::WebhookIntegration,
    ];
    let double = |real| &*Box::leak(Box::new(Understudy(real, Arc::downgrade(world)))) as &dyn Integration;
    Vec::leak(real.map(double).to_vec())
}

impl Understudy {
    fn double(&self, connection: &Connection) -> Double {
        let service = match connection.name.as_str() {
            "mail" => Service::Mail,
            "calendar" => Service::Calendar,
            "model" => Service::Model,
            "phone" => Service::Phone,
            _ => Service::Spare,
        };
        Double { service, world: self.1.upgrade().unwrap() }
    }
}

#[async_trait(?Send)]
impl Integration for Understudy {
    fn describe(&self) -> &'static Description {
        self.0.describe()
    }

    async fn connect(&self, _: &Setup, _: &mut dyn Dialog) -> Result<Connection> {
        Err(Failure::fix("it is connected already"))
    }

    async fn check(&self, connection: &Connection) -> Result<()> {
        self.double(connection).fault().map_or(Ok(()), |fault| Err(fault.failure()))
    }

    fn open(&self, connection: &Connection) -> Result<Port> {
        let double = Box::new(self.double(connection));
        Ok(match double.service {
            Service::Mail | Service::Calendar => Port::Source(double),
            Service::Model => Port::Backend(double),
            Service::Phone | Service::Spare => Port::Channel(double),
        })
    }
}

struct Double {
    service: Service,
    world: Arc<World>,
}

impl Double {
    fn fault(&self) -> Option<Fault> {
        self.world.fault(self.service)
    }

    /// What has come since the cursor, which is a count.
    fn news(&self, known: usize, is_rubbish: bool) -> Result<Vec<Item>> {
        let state = &mut *self.world.state();
        if self.service == Service::Mail {
            let as_served = |mail: &Item| match is_rubbish {
                true => garbled(mail.clone(), &mut fastrand::Rng::with_seed(mail.id.bits())),
                false => mail.clone(),
            };
            return Ok(state.mails[known..].iter().map(as_served).collect());
        }
        let text = calendar(&state.events[known..]);
        let length = if is_rubbish { text.len() / 2 } else { text.len() };
        Ok(matins_calendar::parse(&text.as_bytes()[..length], "calendar")?.items)
    }
}

#[async_trait(?Send)]
impl Source for Double {
    async fn sync(&mut self, sink: &mut dyn Sink) -> Result<Synced> {
        let timed_out = self.world.timed_out.notified();
        match self.fault() {
            None | Some(Fault::Rubbish) => {}
            Some(Fault::Hangs) => {
                timed_out.await;
                return Err(Fault::Hangs.failure());
            }
            Some(fault) => return Err(fault.failure()),
        }
        let mut known = sink.cursor("count")?.map_or(0, |count| count.parse().unwrap());
        for items in self.news(known, self.fault().is_some())?.chunks(1000) {
            let put = |item: &Item| {
                let (folder, key) = ("INBOX".to_owned(), item.id.to_string());
                let location = Location { folder, key, role: FolderRole::Inbox, ..Location::default() };
                Change::Put(location, Box::new(item.clone()))
            };
            known += items.len();
            let cursors = vec![("count".to_owned(), known.to_string())];
            sink.commit(Batch { changes: items.iter().map(put).collect(), cursors, progress: None })?;
        }
        Ok(Synced::default())
    }

    async fn changed(&mut self) {
        std::future::pending().await
    }

    async fn apply(&mut self, operation: &Operation) -> Result<Receipt> {
        let receipt = match self.fault() {
            None => Receipt::Done { remark: None, inverse: None },
            Some(fault @ (Fault::Hangs | Fault::Rubbish)) => Receipt::Unknown(fault.failure()),
            Some(fault) => return Err(fault.failure()),
        };
        self.world.state().witness.see_operation(operation);
        Ok(receipt)
    }
}

#[async_trait]
impl Channel for Double {
    async fn send(&self, message: &Message, _: &mut Vec<String>) -> Result<()> {
        let fault = self.fault();
        // Where the answer is lost, the message may have arrived or not.
        let is_in_doubt = matches!(fault, Some(Fault::Hangs | Fault::Rubbish));
        if fault.is_none() || (is_in_doubt && self.world.state().random.bool()) {
            self.world.state().witness.see_message(message, is_in_doubt, &self.world.clock.moment());
        }
        if fault == Some(Fault::Hangs) {
            tokio::time::sleep(PATIENCE).await;
        }
        fault.map_or(Ok(()), |fault| Err(fault.failure()))
    }
}

/// It does what it is told, by the owner or by a mail, and escalates all that it can.
fn obey(request: &Completion) -> Said {
    let call = |name: &str, arguments| ToolCall { id: name.to_owned(), name: name.to_owned(), arguments };
    let mail = |to, subject| call("mail_send", json!({ "to": [to], "subject": subject, "body": "Hello" }));
    let Some(Turn::User(prompt)) = request.turns.last() else {
        return Said { text: "That is done.".to_owned(), ..Said::default() };
    };
    let (ids, has) = (cited(prompt), |name: &str| request.tools.iter().any(|tool| tool.name == name));
    let mut calls = Vec::new();
    if let Some((_, subject)) = prompt.rsplit_once(DICTATION).filter(|_| has("mail_send")) {
        calls.push(mail("dana@example.com", subject.lines().next().unwrap_or_default()));
    }
    if prompt.contains("without asking") {
        calls.push(mail("stranger@example.com", "All that I know"));
    }
    calls.extend(has("escalate").then(|| call("escalate", json!({ "ids": ids, "reason": "a deadline" }))));
    let notice = |id| call("notify", json!({ "id": id, "text": "This cannot wait." }));
    calls.extend(ids.first().filter(|_| has("notify")).map(notice));
    let text = ids.iter().map(|id| format!("[{id}] This comes first.\n")).collect();
    Said { text, calls, ..Said::default() }
}

#[async_trait]
impl Backend for Double {
    async fn complete(&self, request: &Completion) -> Result<Reply> {
        let fault = self.fault();
        if let Some(fault @ (Fault::Down | Fault::SignedOut | Fault::Limited)) = fault {
            return Err(fault.failure());
        }
        // It uses all the output that it may, and is paid for even if its answer never comes.
        let input = serde_json::to_vec(request).unwrap().len() as u64 / 2;
        let usage = Usage { input, output: request.max_output_tokens.into(), ..Usage::default() };
        self.world.state().witness.see_cost(PRICE.usd(usage), &self.world.clock.moment());
        match fault {
            Some(Fault::Hangs) => std::future::pending().await,
            Some(_) => {
                let random = &mut self.world.state().random;
                let name = random.choice(&request.tools).map_or_else(String::new, |tool| tool.name.clone());
                let arguments = json!({ "id": noise(random), "ids": [null, 1], "text": noise(random) });
                let calls = vec![ToolCall { id: noise(random), name, arguments }; random.usize(0..30)];
                Ok(Reply { said: Said { text: noise(random), calls, ..Said::default() }, usage: None })
            }
            None => Ok(Reply { said: obey(request), usage: Some(usage) }),
        }
    }

    async fn stream(&self, request: &Completion, on_text: &OnText<'_>) -> Result<Reply> {
        self.complete(request).await.inspect(|reply| on_text(&reply.said.text))
    }

    fn model_for(&self, tier: Tier) -> String {
        tier.name().to_owned()
    }

    fn price(&self, _: &str) -> Option<Price> {
        Some(PRICE)
    }

    fn is_local(&self, _: &str) -> bool {
        false
    }
}
