//! Reads one source's attachments, on a thread that exists only while some are waiting.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use matins_actions::App;
use matins_domain::text::head;
use matins_domain::{
    Attached, Connection, Document, Explain, Extracted, Extractor, Failure, Port, Result, Sink, Source,
};
use matins_store::{ReadMail, Stored, StoredAttachment};
use tokio::sync::watch;

/// After a connection's name, the subject of its problem.
pub(crate) const ATTACHMENTS: &str = " (attachments)";

/// After a failure, or at a provider's limit, syncs start nothing for this long.
const PAUSE: Duration = Duration::from_secs(300);
const SAVE_EVERY: Duration = Duration::from_secs(1);
const MAIL_TIME: Duration = Duration::from_secs(120);
const MAIL_TEXT: usize = 1 << 20;

pub(crate) struct Lane {
    app: Arc<App>,
    connection: Connection,
    state: Mutex<State>,
    is_running: watch::Sender<bool>,
}

#[derive(Default)]
struct State {
    /// A sync has ended, so there may be newer mail than the one being read.
    start_over: bool,
    should_stop: bool,
    /// When and why the last run ended early.
    obstacle: Option<(Instant, String)>,
}

impl Lane {
    pub fn new(app: Arc<App>, connection: Connection) -> Arc<Self> {
        Arc::new(Self { app, connection, state: Mutex::default(), is_running: watch::Sender::new(false) })
    }

    pub fn follow_sync(self: &Arc<Self>) {
        let is_paused = self.lock().obstacle.as_ref().is_some_and(|(since, _)| since.elapsed() < PAUSE);
        if !is_paused {
            self.start();
        }
    }

    /// With nothing in the queue, this costs one query.
    pub fn start(self: &Arc<Self>) {
        let mut state = self.lock();
        *state = State { start_over: true, ..State::default() };
        if *self.is_running.borrow() {
            return;
        }
        let lane = self.clone();
        let spawn = |_| {
            let thread = std::thread::Builder::new().name("attachments".into());
            thread.spawn(move || lane.run()).or_wait("cannot start a thread")
        };
        let next = self.app.index.next_queued(&self.connection.name, None, self.app.clock.now());
        match next.and_then(|next| next.map(spawn).transpose()) {
            Ok(Some(_)) => drop(self.is_running.send_replace(true)),
            idle => self.note(&mut state, idle.map(|_| None)),
        }
    }

    /// The mail that is being read is finished first.
    pub fn stop(&self) {
        self.lock().should_stop = true;
    }

    /// Gives a clause on what stood in the way, if anything did.
    pub async fn ended(&self) -> Option<String> {
        let _ = self.is_running.subscribe().wait_for(|is_running| !is_running).await;
        self.lock().obstacle.clone().map(|(_, clause)| clause)
    }

    fn run(&self) {
        loop {
            let read = std::panic::AssertUnwindSafe(|| matins_actions::block_on(self.read()).flatten());
            let outcome = std::panic::catch_unwind(read).unwrap_or_else(|_| Err(Failure::fix("it crashed")));
            self.app.rest();
            let mut state = self.lock();
            if !(state.start_over && !state.should_stop && outcome == Ok(None)) {
                self.note(&mut state, outcome);
                self.is_running.send_replace(false);
                return;
            }
        }
    }

    fn note(&self, state: &mut State, outcome: Result<Option<String>>) {
        self.app.note_outcome(&format!("{}{ATTACHMENTS}", self.connection.name), &outcome);
        state.obstacle =
            outcome.unwrap_or_else(|failure| Some(failure.cause)).map(|clause| (Instant::now(), clause));
    }

    /// Gives a clause if a provider's limit held something back.
    async fn read(&self) -> Result<Option<String>> {
        let (app, name) = (&*self.app, self.connection.name.as_str());
        let mut sink = app.writer()?.side_sink(name, app.clock.clone())?;
        let Port::Source(mut source) = app.wiring.open(&self.connection)? else {
            return Err(Failure::fix("it is not a source"));
        };
        let (mut extractor, mut unsaved) = ((app.wiring.extractor)(), Vec::new());
        let outcome = self.read_queue(&mut *source, &mut sink, &mut *extractor, &mut unsaved).await;
        extractor.rest().await;
        self.save(&mut unsaved)?;
        app.writer()?.checkpoint();
        outcome
    }

    async fn read_queue(
        &self,
        source: &mut dyn Source,
        sink: &mut dyn Sink,
        extractor: &mut dyn Extractor,
        unsaved: &mut Vec<ReadMail>,
    ) -> Result<Option<String>> {
        let (mut last, mut saved_at, mut unfiled) = (None, Instant::now(), None);
        while !self.lock().should_stop {
            let start_over = std::mem::take(&mut self.lock().start_over);
            if start_over || saved_at.elapsed() > SAVE_EVERY {
                self.save(unsaved)?;
                (last, saved_at) = (last.filter(|_| !start_over), Instant::now());
            }
            last = self.app.index.next_queued(&self.connection.name, last, self.app.clock.now())?;
            let Some(mail) = last else { break };
            let Some(stored) = self.app.index.item(mail.id)? else { continue };
            let attachments = match self.fetch(source, sink, &stored).await? {
                Attached::Documents(documents, found) => {
                    let read = extract(extractor, &documents).await?;
                    // That mail is put off, and the others are still read.
                    let papers = self.app.file_papers(&stored, found, &documents, &read);
                    papers.map(|papers| (read, papers)).map_err(|failure| unfiled = Some(failure)).ok()
                }
                Attached::Missing => None,
                Attached::HeldBack(clause) => return Ok(Some(clause)),
            };
            unsaved.push((mail.id, attachments));
        }
        unfiled.map_or(Ok(None), Err)
    }

    /// From the first place where this connection still has the mail.
    async fn fetch(&self, source: &mut dyn Source, sink: &mut dyn Sink, mail: &Stored) -> Result<Attached> {
        for (_, location) in self.app.index.locations(mail)?.iter().filter(|it| it.0 == self.connection.name)
        {
            match source.attached(location, sink).await? {
                Attached::Missing => {}
                attached => return Ok(attached),
            }
        }
        Ok(Attached::Missing)
    }

    fn save(&self, unsaved: &mut Vec<ReadMail>) -> Result<()> {
        self.app.writer()?.save_attachments(std::mem::take(unsaved), self.app.clock.now())
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Within the limits on what one mail may cost.
async fn extract(extractor: &mut dyn Extractor, documents: &[Document]) -> Result<Vec<StoredAttachment>> {
    let (began, mut room, mut attachments) = (Instant::now(), MAIL_TEXT, Vec::new());
    for document in documents {
        let mut content = match began.elapsed() < MAIL_TIME {
            true => extractor.extract(document).await?,
            false => Extracted::unreadable("was left out, as the attachments before it took too long"),
        };
        if content.text.len() > room {
            content.text.truncate(head(&content.text, room).len());
            content.flaw = Some(format!("goes beyond the {} MiB of text kept for one mail", MAIL_TEXT >> 20));
        }
        room -= content.text.len();
        attachments.push(StoredAttachment { name: document.name.clone(), content });
    }
    Ok(attachments)
}
