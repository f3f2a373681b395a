//! Hears the owner on each two-way channel, and sees every stored message answered.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use matins_agent::Event;
use matins_domain::{
    Attachment, Channel, Connection, Explain, Failure, File, Incoming, Port, Purpose, Received, Result,
};
use matins_store::{Arrival, Trouble};
use tokio::sync::{mpsc, watch};
use tokio::task::AbortHandle;
use tokio::time::{sleep, timeout};

use super::commands::Command;
use super::{Exchange, album, forwards, response};
use crate::Dispatcher;
use crate::runner::pause;

pub(super) const NO_CHANNEL: &str = "";
/// A quick answer needs no preview.
const FIRST_PREVIEW: Duration = Duration::from_millis(300);
const PREVIEW_SPACING: Duration = Duration::from_secs(1);
/// Apps show "typing" for about five seconds.
const PREVIEW_RENEWAL: Duration = Duration::from_secs(3);

/// With the channel on which to show previews.
type Queued = (Arrival, Option<Arc<dyn Channel>>);
type Queue = mpsc::UnboundedSender<Queued>;

pub(super) struct Door {
    queue: Queue,
    runtime: tokio::runtime::Handle,
}

impl Dispatcher {
    /// Takes a message that is answered only in the conversation, where its writer reads along.
    pub fn hear(self: &Arc<Self>, mut incoming: Incoming, files: Vec<File>) -> Result<()> {
        for file in files {
            let handle = self.app.records.hold_file(&file, self.app.clock.now())?.to_string();
            let (size, File { name, media_type, .. }) = (Some(file.bytes.len() as u64), file);
            incoming.attachments.push(Attachment { handle, name, media_type, size, is_own_voice: false });
        }
        self.admit(NO_CHANNEL, Received { incoming: vec![incoming], cursor: None }, None)
    }

    /// For a replay, whose clock stands still until the answer is in the outbox.
    pub(crate) async fn answer_now(&self, name: &str, incoming: Incoming) -> Result<()> {
        for Arrival { incoming, .. } in
            self.store(name, Received { incoming: vec![incoming], cursor: None })?
        {
            if let Some(reaction) = incoming.reaction {
                return self.take_thumb(name, &incoming, reaction);
            }
            let exchange = Exchange::new(&incoming, Some(name), &drop);
            self.converse(exchange, std::future::pending()).await?;
            self.tidy_conversation(None).await;
        }
        Ok(())
    }

    /// Gives those that are new.
    fn store(&self, name: &str, mut received: Received) -> Result<Vec<Arrival>> {
        for incoming in received.incoming.iter_mut().filter(|_| name != NO_CHANNEL) {
            self.spell_out(name, incoming)?;
            forwards::name_files(incoming);
        }
        // For a button, or an app that gives no date: the answer may still have to wait for a restart.
        // And whatever an app's clock says, nothing was written after it arrived.
        let now = self.app.clock.now();
        for incoming in &mut received.incoming {
            incoming.sent_at = Some(incoming.sent_at.map_or(now, |sent| sent.min(now)));
        }
        self.app.records.receive(name, received, now)
    }

    /// Stores the messages, and sets about answering them.
    fn admit(
        self: &Arc<Self>,
        name: &str,
        received: Received,
        channel: Option<&Arc<dyn Channel>>,
    ) -> Result<()> {
        let Door { queue, runtime } =
            self.conversation.door.get().ok_or_else(|| Failure::wait("Matins is still starting"))?;
        for arrival in self.store(name, received)? {
            match Command::parse(&arrival.incoming.text) {
                Some(command) if command.is_stop() => {
                    drop(runtime.spawn(attend(self.clone(), arrival, None)))
                }
                _ => drop(queue.send((arrival, channel.cloned()))),
            }
        }
        Ok(())
    }
}

pub(crate) struct Listeners {
    dispatcher: Arc<Dispatcher>,
    /// With the settings and the count of reconnections that each was started for.
    running: HashMap<String, (Connection, u32, AbortHandle)>,
}

impl Listeners {
    pub fn start(dispatcher: Arc<Dispatcher>) -> Self {
        let (queue, arrivals): (Queue, _) = mpsc::unbounded_channel();
        match dispatcher.app.records.take_up_inbox() {
            Ok(left) => left.into_iter().for_each(|arrival| drop(queue.send((arrival, None)))),
            Err(failure) => tracing::error!("cannot take up unanswered messages: {failure}"),
        }
        tokio::spawn(sort(dispatcher.clone(), arrivals));
        dispatcher
            .conversation
            .door
            .get_or_init(|| Door { queue, runtime: tokio::runtime::Handle::current() });
        Self { dispatcher, running: HashMap::new() }
    }

    /// Call it whenever the settings may have changed.
    pub fn reconcile(&mut self) {
        let (app, config) = (&self.dispatcher.app, self.dispatcher.app.config.current());
        let wanted: Vec<&Connection> = app.wiring.serving(&config, Purpose::Channel).collect();
        self.running.retain(|name, (connection, reconnections, task)| {
            let is_current = wanted.contains(&&*connection) && *reconnections == app.reconnections(name);
            if !is_current {
                task.abort();
            }
            is_current
        });
        for connection in wanted {
            self.running.entry(connection.name.clone()).or_insert_with(|| {
                let task = tokio::spawn(listen(self.dispatcher.clone(), connection.clone()));
                (connection.clone(), app.reconnections(&connection.name), task.abort_handle())
            });
        }
    }
}

/// Commands overtake what waits for the model, but never each other: an undo that waits its turn
/// would otherwise take back a command that was sent after it.
async fn sort(dispatcher: Arc<Dispatcher>, mut arrivals: mpsc::UnboundedReceiver<Queued>) {
    let (turns, mut waiting) = mpsc::unbounded_channel::<(Queued, bool)>();
    let commands_waiting = Arc::new(AtomicUsize::new(0));
    let (answering, count) = (dispatcher.clone(), commands_waiting.clone());
    tokio::spawn(async move {
        let mut next = waiting.recv().await;
        while let Some(((mut arrival, channel), is_command)) = next.take() {
            while !is_command && let Some(patience) = answering.patience_with(&arrival) {
                next = match waiting.try_recv() {
                    Err(_) if patience.is_zero() => None,
                    Err(_) => timeout(patience, waiting.recv()).await.ok().flatten(),
                    Ok(queued) => Some(queued),
                };
                let Some(((part, _), false)) = &next else { break };
                let Some(whole) = album::joined(&arrival, part) else { break };
                let app = &answering.app;
                if app.records.join_arrivals(&whole, &part.incoming.key, app.clock.now()).is_err() {
                    break;
                }
                (arrival.incoming, next) = (whole, None);
            }
            attend(answering.clone(), arrival.clone(), channel).await;
            count.fetch_sub(is_command.into(), Ordering::Relaxed);
            next = next.or_else(|| waiting.try_recv().ok());
            if let Some(((following, _), false)) = &mut next {
                answering.follow_note(&arrival, following);
            }
            if next.is_none() {
                next = waiting.recv().await;
            }
        }
    });
    while let Some((arrival, channel)) = arrivals.recv().await {
        if let Some(reaction) = arrival.incoming.reaction {
            if let Err(failure) = dispatcher.take_thumb(&arrival.channel, &arrival.incoming, reaction) {
                tracing::error!("cannot keep a thumb: {failure}");
            }
            continue;
        }
        let waits = Command::parse(&arrival.incoming.text).map(|command| command.waits_its_turn());
        if waits == Some(false) && commands_waiting.load(Ordering::Relaxed) == 0 {
            attend(dispatcher.clone(), arrival, None).await;
        } else {
            commands_waiting.fetch_add(waits.is_some().into(), Ordering::Relaxed);
            drop(turns.send(((arrival, channel), waits.is_some())));
        }
    }
}

async fn listen(dispatcher: Arc<Dispatcher>, connection: Connection) {
    let (app, subject) = (&dispatcher.app, format!("{}{}", connection.name, Trouble::INCOMING));
    let (mut opened, mut failures): (Option<Arc<dyn Channel>>, _) = (None, 0);
    loop {
        let outcome = async {
            let channel = match opened
                .take()
                .map_or_else(|| open(&dispatcher, &connection), |channel| Ok(Some(channel)))?
            {
                Some(channel) => channel,
                None => return Ok(None),
            };
            let Some(two_way) = channel.two_way() else { return Ok(None) };
            let received = two_way.receive(app.records.channel_cursor(&connection.name)?.as_deref()).await?;
            dispatcher.admit(&connection.name, received, Some(&channel))?;
            Ok(Some(channel))
        };
        let outcome = outcome.await;
        if failures == 0 && app.doubts_secret(&connection.name, &outcome) {
            failures = 1;
            continue;
        }
        app.note_outcome(&subject, &outcome);
        match outcome {
            Ok(None) => return,
            Ok(channel) => (opened, failures) = (channel, 0),
            Err(failure) => {
                failures += 1;
                // The owner may be waiting, so even a long outage is looked at again soon.
                sleep(pause(&failure, failures.min(5))).await;
            }
        }
    }
}

pub(super) fn open(dispatcher: &Dispatcher, connection: &Connection) -> Result<Option<Arc<dyn Channel>>> {
    dispatcher
        .app
        .wiring
        .open(connection)
        .map(|port| if let Port::Channel(channel) = port { Some(channel.into()) } else { None })
}

async fn attend(dispatcher: Arc<Dispatcher>, arrival: Arrival, channel: Option<Arc<dyn Channel>>) {
    let id = response::reply_to(&arrival.incoming.key, String::new()).id;
    let (writing, written) = watch::channel(String::new());
    let answering = dispatcher.clone();
    let answer = tokio::task::spawn_blocking(move || {
        let on_event = |event| {
            if let Event::Text { text } = event {
                writing.send_modify(|written| written.push_str(&text));
            }
        };
        let Arrival { channel, incoming, interruptions } = &arrival;
        let channel = Some(channel.as_str()).filter(|name| *name != NO_CHANNEL);
        let exchange =
            Exchange { interruptions: *interruptions, ..Exchange::new(incoming, channel, &on_event) };
        matins_actions::block_on(answering.converse(exchange, std::future::pending()))?
    });
    let answered = tokio::select! {
        answered = answer => answered.or_fix("the turn crashed").flatten(),
        never = preview(channel.as_deref(), &id, written) => never,
    };
    tokio::spawn(async move {
        if let Err(failure) = answered.and(dispatcher.outbox.deliver(&dispatcher.app, false).await) {
            tracing::error!("cannot answer: {failure}");
        }
        dispatcher.tidy_conversation(None).await;
        dispatcher.app.stirred.notify_one();
    });
}

async fn preview<Never>(
    channel: Option<&dyn Channel>,
    id: &str,
    mut written: watch::Receiver<String>,
) -> Never {
    let Some(two_way) = channel.and_then(Channel::two_way) else { return std::future::pending().await };
    sleep(FIRST_PREVIEW).await;
    loop {
        let text = written.borrow_and_update().trim().to_owned();
        let refusal = two_way.preview(id, &text).await.err();
        sleep(refusal.and_then(|failure| failure.retry_after).unwrap_or_default().max(PREVIEW_SPACING)).await;
        let _ = timeout(PREVIEW_RENEWAL, written.changed()).await;
    }
}
