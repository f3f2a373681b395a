use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use matins_attention::{Carrier, Loop, Perspective, Scene};
use matins_config::{Config, Connected, Home, LiveConfig};
use matins_domain::{Clock, Connection, Failure, Id, Moment, Purpose, Result};
use matins_memory::Memory;
use matins_skills::Shelf;
use matins_store::{Access, Index, IndexWriter, Records};
use tokio::sync::Notify;

use crate::gate::{self, Caller};
use crate::{Context, Occasion, Pulse, Wiring};

/// One home, open.
pub struct App {
    pub home: Home,
    pub config: LiveConfig,
    pub index: Index,
    pub records: Records,
    pub clock: Arc<dyn Clock>,
    pub wiring: Arc<Wiring>,
    pub perspective: Perspective,
    /// Wakes the dispatcher when what is due may have changed.
    pub stirred: Notify,
    /// Wakes whoever compiles a wiki once its rebuild is approved.
    pub rebuild_approved: Notify,
    /// Wakes whoever runs tasks.
    pub task_due: Notify,
    /// Wakes whoever fires hooks.
    pub hooks_due: Notify,
    pub pulse: Pulse,
    writer: Option<IndexWriter>,
    at_rest: fn(),
    pub(crate) shelf: Shelf,
    pub(crate) tasks_in_hand: Mutex<HashSet<Id>>,
    pub(crate) writing_memory: Mutex<()>,
    pub(crate) writing_wiki: Mutex<()>,
    pub(crate) applying_rules: Mutex<()>,
    pub(crate) noticing_conversation: Mutex<()>,
    pub(crate) embedding: Mutex<()>,
    pub(crate) embedding_question: Mutex<()>,
    /// How often each connection was made anew.
    reconnections: Mutex<HashMap<String, u32>>,
    editing: Mutex<()>,
    /// When each subject last fared well. Not stored, which would cost a write for every poll.
    successes: Mutex<HashMap<String, jiff::Timestamp>>,
    syncing: Mutex<HashMap<String, Arc<tokio::sync::Mutex<()>>>>,
}

impl App {
    pub fn is_ready(home: &Home) -> bool {
        Index::is_ready(home.root()) && Records::is_ready(home.root())
    }

    pub fn reading(
        home: &Home,
        wiring: Arc<Wiring>,
        clock: Arc<dyn Clock>,
        perspective: Perspective,
    ) -> Result<Self> {
        let records = Records::open(home.root(), Access::Read)?;
        Ok(Self {
            perspective,
            ..Self::new(home, Index::open(home.root(), Access::Read)?, records, wiring, clock)
        })
    }

    /// On a copy of this home in `folder`, from the clock's time on. The index is shared, and only read.
    pub fn for_replay(&self, folder: &Path, wiring: Arc<Wiring>, clock: Arc<dyn Clock>) -> Result<Self> {
        let (index, records) = (Index::open(self.home.root(), Access::Read)?, self.records.scratch()?);
        Ok(Self {
            perspective: Perspective::Replay(clock.now()),
            ..Self::new(&self.copy_home_to(folder)?, index, records, wiring, clock)
        })
    }

    /// For the holder of the home's lock. `at_rest` is called when a burst of work is over.
    pub fn executing(home: &Home, wiring: Arc<Wiring>, clock: Arc<dyn Clock>, at_rest: fn()) -> Result<Self> {
        let (is_new, is_index_new) = (!Records::is_ready(home.root()), !Index::is_ready(home.root()));
        let (index, records) =
            (Index::open(home.root(), Access::Write)?, Records::open(home.root(), Access::Write)?);
        let writer = Some(IndexWriter::start(home.root(), at_rest)?);
        let app = Self { writer, at_rest, ..Self::new(home, index, records, wiring, clock) };
        if is_new {
            app.lay_out_memory()?;
        }
        if app.index.has_mail_without_class()? {
            app.writer()?.classify_the_rest()?;
        }
        if app.index.has_mail_but_no_readings()? {
            app.writer()?.read_again(app.clock.now())?;
        }
        if app.index.has_undated_writings()? {
            app.writer()?.date_the_rest()?;
        }
        if is_index_new {
            app.notice_conversation()?;
        }
        gate::give_up_on_interrupted(&app)?;
        Ok(app)
    }

    fn new(home: &Home, index: Index, records: Records, wiring: Arc<Wiring>, clock: Arc<dyn Clock>) -> Self {
        Self {
            config: LiveConfig::new(home.config()),
            shelf: Shelf::default(),
            writing_memory: Mutex::default(),
            writing_wiki: Mutex::default(),
            applying_rules: Mutex::default(),
            noticing_conversation: Mutex::default(),
            embedding: Mutex::default(),
            embedding_question: Mutex::default(),
            home: home.clone(),
            perspective: Perspective::Present,
            stirred: Notify::new(),
            rebuild_approved: Notify::new(),
            task_due: Notify::new(),
            hooks_due: Notify::new(),
            tasks_in_hand: Mutex::default(),
            pulse: Pulse::default(),
            writer: None,
            at_rest: || (),
            reconnections: Mutex::default(),
            editing: Mutex::default(),
            successes: Mutex::default(),
            syncing: Mutex::default(),
            index,
            records,
            clock,
            wiring,
        }
    }

    pub fn as_owner(&self) -> Context<'_> {
        Context { app: self, caller: Caller::Owner, occasion: None }
    }

    pub(crate) fn as_matins(&self) -> Context<'_> {
        Context { app: self, caller: Caller::Matins, occasion: None }
    }

    pub fn scene(&self) -> Result<Scene<'_>> {
        let config = self.config.current();
        let moment = self.moment(&config)?;
        let mut scene = Scene::new(&self.index, &self.records, config, moment, self.perspective)?;
        let channels = self.wiring.serving(&scene.config, Purpose::Channel);
        let carrier = |Connected { connection, carries, .. }: &Connected| Carrier {
            name: connection.name.clone(),
            carries: *carries,
            is_public: connection.settings.get(Connection::PUBLIC).is_some_and(|public| *public != false),
        };
        scene.carriers =
            channels.flat_map(|channel| scene.config.connection(&channel.name)).map(carrier).collect();
        scene.unusable = self.wiring.unusable(&scene.config);
        Ok(scene)
    }

    /// Now, in the zone in force: that of a stay, else the pinned one, else the system's.
    pub fn moment(&self, config: &Config) -> Result<Moment> {
        self.moment_at(config, self.clock.now())
    }

    pub(crate) fn moment_at(&self, config: &Config, now: jiff::Timestamp) -> Result<Moment> {
        let of_stay = self.records.stay()?.and_then(|stay| stay.zone_at(now));
        let zone = of_stay.or_else(|| config.settings.pinned_zone.clone());
        Ok(Moment { now, zone: zone.unwrap_or_else(|| self.clock.zone()) })
    }

    /// As the channel may see it that the owner has written on.
    pub fn scene_for(&self, occasion: &Occasion) -> Result<Scene<'_>> {
        Ok(self.scene()?.asked_by(&occasion.audience.anew()))
    }

    pub fn is_replay(&self) -> bool {
        matches!(self.perspective, Perspective::Replay(_))
    }

    /// The open loops, without those ticked in `today.md`.
    pub fn loops(&self, scene: &Scene) -> Result<Vec<Loop>> {
        scene.loops(&self.read_today(Memory::ticked))
    }

    pub fn brief(&self, scene: &Scene) -> Result<matins_attention::Brief> {
        scene.brief(self.loops(scene)?, self.remembered(scene)?)
    }

    /// A missing `today.md` must not stop the brief; the plan's routine reports it.
    pub(crate) fn read_today<T>(&self, read: fn(&Memory) -> Result<Vec<T>>) -> Vec<T> {
        read(&self.memory()).unwrap_or_default()
    }

    /// Gives back the memory that a burst of work has left behind.
    pub fn rest(&self) {
        self.index.release_memory();
        (self.at_rest)();
    }

    pub fn writer(&self) -> Result<&IndexWriter> {
        self.writer.as_ref().ok_or_else(|| Failure::fix("this process may only read"))
    }

    /// Of two syncs of one connection at once, the one that saw less might write last.
    pub async fn turn_to_sync(&self, name: &str) -> tokio::sync::OwnedMutexGuard<()> {
        let turns = || self.syncing.lock().unwrap_or_else(PoisonError::into_inner);
        let turn = turns().entry(name.to_owned()).or_default().clone();
        turn.lock_owned().await
    }

    /// Changes whenever a connection's secret may have, which its settings would not show.
    pub fn reconnections(&self, name: &str) -> u32 {
        self.reconnections.lock().unwrap_or_else(PoisonError::into_inner).get(name).copied().unwrap_or(0)
    }

    pub(crate) fn count_reconnection(&self, name: &str) {
        *self
            .reconnections
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(name.to_owned())
            .or_default() += 1;
    }

    /// For a change to `config.toml`. Its holder may be waiting for the keychain to be unlocked.
    pub(crate) fn editing(&self) -> std::sync::MutexGuard<'_, ()> {
        self.editing.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn successes(&self) -> std::sync::MutexGuard<'_, HashMap<String, jiff::Timestamp>> {
        self.successes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Records how a connection or routine fared.
    pub fn note_outcome<T>(&self, subject: &str, outcome: &Result<T>) {
        match outcome {
            Ok(_) => drop(self.successes().insert(subject.to_owned(), self.clock.now())),
            Err(failure) => tracing::warn!("{subject}: {failure}"),
        }
        self.doubts_secret(subject.trim_end_matches(matins_store::Trouble::INCOMING), outcome);
        let (failure, now) = (outcome.as_ref().err(), self.clock.now());
        let config = failure.map(|_| self.config.current());
        let connections = config.as_ref().map(|config| config.of_same_account(subject));
        let noted = match failure.zip(connections.filter(|all| !all.is_empty())) {
            Some((failure, all)) => self.records.note_failure_in_account(subject, &all, failure, now),
            None => {
                let known = failure.and_then(|_| self.records.troubles().ok()).unwrap_or_default();
                let since = known.iter().find(|trouble| trouble.is_of(subject)).map(|trouble| trouble.since);
                self.records.note_outcome(subject, failure, since.unwrap_or(now))
            }
        };
        if let Err(failure) = noted {
            tracing::error!("cannot record how {subject} fared: {failure}");
        }
    }
}
