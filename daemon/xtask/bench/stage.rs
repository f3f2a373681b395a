//! What the benchmarks share. Each part is set up when it is first needed, and removed at the end.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Instant;

use anyhow::Result;
use jiff::Timestamp;
use matins_testkit::home::{Daemon, TestHome};
use matins_testkit::model::{Answer, StandInModel};
use matins_testkit::webhook::WebhookReceiver;
use serde_json::Value;
use tempfile::TempDir;

use crate::Options;
use crate::made_up::{OWNER, calendar, days, notes};
use crate::measure::{self, Usage};
use crate::served::Served;

/// Everything in the calendar and the notes is at least this many days old.
pub const UNTOUCHED_DAYS: i64 = 30;

pub struct Stage {
    pub options: Options,
    pub now: Timestamp,
    /// It finds nothing worth telling.
    pub model: StandInModel,
    /// When the model had read each request.
    pub asked_at: mpsc::Receiver<Instant>,
    pub webhook: WebhookReceiver,
    /// Markdown, to be printed after the figures.
    pub tables: RefCell<Vec<String>>,
    synced: OnceCell<(TestHome, Usage)>,
    is_furnished: OnceCell<()>,
    served: OnceCell<Served>,
    folder: TempDir,
}

impl Stage {
    pub fn new(options: Options, binary: &Path) -> Result<Self> {
        let (asked, asked_at) = mpsc::channel();
        let stage = Self {
            options,
            now: Timestamp::now(),
            model: StandInModel::start(move |_| {
                let _ = asked.send(Instant::now());
                Answer::text("NONE")
            }),
            asked_at,
            webhook: WebhookReceiver::start(),
            tables: RefCell::default(),
            synced: OnceCell::new(),
            is_furnished: OnceCell::new(),
            served: OnceCell::new(),
            folder: tempfile::tempdir()?,
        };
        // Another process of the same file would share its pages, and so flatter the PSS.
        std::fs::copy(binary, stage.binary())?;
        Ok(stage)
    }

    pub fn new_home(&self) -> TestHome {
        TestHome::new(self.binary())
    }

    pub fn served(&self) -> Result<&Served> {
        once(&self.served, || Served::start(&self.options, self.now))
    }

    /// A home that holds the served mail, and what `matins sync` took to fetch it.
    pub fn synced(&self) -> Result<&(TestHome, Usage)> {
        once(&self.synced, || {
            let (served, home) = (self.served()?, self.new_home());
            served.connect(&home);
            eprintln!("  Syncing");
            let usage = measure::usage(&home.command(&["sync"]))?;
            served.require_all_in(&home)?;
            Ok((home, usage))
        })
    }

    /// That same home, furnished.
    pub fn stored(&self) -> Result<&TestHome> {
        let (home, _) = self.synced()?;
        once(&self.is_furnished, || self.furnish(home).map(|()| drop(home.ok(&["sync"]))))?;
        Ok(home)
    }

    /// That home with its daemon at rest, as commands usually find it.
    pub fn running(&self) -> Result<(&TestHome, Daemon)> {
        let home = self.stored()?;
        let daemon = home.start();
        measure::settle(daemon.id())?;
        Ok((home, daemon))
    }

    /// A furnished home for a replay, with the mail that `write` puts in a Maildir.
    pub fn home_with_mail(&self, write: impl FnOnce(&Path) -> Result<()>) -> Result<TestHome> {
        let home = self.new_home();
        write(&home.scratch().join("mail"))?;
        home.ok(&["config", "set", "owner.addresses", OWNER]);
        home.ok(&["connect", "mail", "./mail"]);
        self.furnish(&home)?;
        home.ok(&["sync"]);
        Ok(home)
    }

    /// Connects a calendar, notes, the model and a webhook.
    pub fn furnish(&self, home: &TestHome) -> Result<()> {
        let (seed, edited) = (self.options.seed, self.now - days(UNTOUCHED_DAYS));
        calendar::write(&home.scratch().join("work.ics"), calendar::SERIES, seed, self.now, edited)?;
        notes::write(&home.scratch().join("notes"), notes::COUNT, seed, self.now, edited)?;
        home.ok(&["connect", "calendar", "./work.ics"]);
        home.ok(&["connect", "notes", "./notes"]);
        home.ok(&["connect", "model", &self.model.url()]);
        home.ok(&["connect", "webhook", &self.webhook.url()]);
        Ok(())
    }

    /// What a replay printed, and the body of every request that it sent to the model.
    pub fn replay(&self, home: &TestHome, from: Timestamp, to: Timestamp) -> (Value, Vec<String>) {
        let earlier = self.model.bodies().len();
        let (from, to) = (from.to_string(), to.to_string());
        let replayed = home.json(&["replay", "--from", &from, "--to", &to, "--with-model"]);
        (replayed, self.model.bodies().split_off(earlier))
    }

    pub fn describe(&self) -> Result<String> {
        let version = self.new_home().ok(&["--version"]);
        let megabytes = self.binary().metadata()?.len() / 1_000_000;
        let mail = self.served.get().map(|served| {
            let origin = if self.options.maildir.is_some() { "given" } else { "made-up" };
            format!("{} {origin} messages ({} MB), ", served.messages, served.bytes / 1_000_000)
        });
        Ok(format!(
            "Binary: {}, {megabytes} MB. Data: {}{} event series, {} notes, seed {}, on {}.",
            version.trim(),
            mail.unwrap_or_default(),
            calendar::SERIES,
            notes::COUNT,
            self.options.seed,
            self.now.strftime("%F")
        ))
    }

    pub fn binary(&self) -> PathBuf {
        self.folder.path().join("matins")
    }
}

fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

/// The elements of a JSON array.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
