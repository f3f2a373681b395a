//! A home of each size. Its mail, events, notes and index can be kept for the next run; the rest is new each time.

use std::fmt;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;
use jiff::Timestamp;
use matins_testkit::home::TestHome;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::made_up::{OWNER, calendar, days, notes};
use crate::measure::{self, Usage};
use crate::served::{self, Served};
use crate::stage::{Stage, UNTOUCHED_DAYS, list};

/// After that, too little of a kept home's mail is recent.
const KEPT_DAYS: i64 = 2;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Size {
    /// No source at all
    Empty,
    /// The 4,150 real mails in ../shared/data, with 200 notes and 300 events
    Real,
    /// 100,000 mails, 10,000 notes and 5,000 events
    Usual,
    /// Ten times that, in the same years
    Tenfold,
}

impl Size {
    /// Made-up mails, notes and events.
    fn counts(self) -> [usize; 3] {
        match self {
            Self::Empty => [0; 3],
            Self::Real => [0, notes::COUNT, calendar::SERIES],
            Self::Usual => [100_000, 10_000, 5_000],
            Self::Tenfold => Self::Usual.counts().map(|count| count * 10),
        }
    }

    pub fn limit_ms(self) -> f64 {
        if self == Self::Tenfold { 250.0 } else { 50.0 }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.to_possible_value().unwrap_or_default().get_name())
    }
}

pub struct FirstSync {
    pub items: u64,
    pub usage: Usage,
    /// It was measured in an earlier run, perhaps of another binary.
    pub is_old: bool,
}

/// The sources of one size.
pub struct Sources {
    pub served: Served,
    folder: PathBuf,
    _scratch: TempDir,
}

impl Sources {
    /// `None` for the empty home, and for the real mailbox where it is absent.
    pub fn of(stage: &Stage, size: Size) -> Result<Option<Self>> {
        let archive = if size == Size::Real { matins_testkit::shared_data("mailbox") } else { None };
        let ([mails, note_count, events], seed, now) = (size.counts(), stage.options.seed, stage.now);
        if mails == 0 && archive.is_none() {
            return Ok(None);
        }
        let scratch = served::readable_folder()?;
        let parent = std::path::absolute(stage.options.keep.as_deref().unwrap_or(scratch.path()))?;
        let folder = parent.join(format!("matins-{size}-{seed}"));
        // It is written last.
        let mark = folder.join("made");
        let made = fs::read_to_string(&mark).ok().and_then(|time| time.parse::<Timestamp>().ok());
        let (maildir, edited) = (folder.join("Maildir"), now - days(UNTOUCHED_DAYS));
        let is_kept = made.is_some_and(|made| now < made + days(KEPT_DAYS));
        if !is_kept {
            eprintln!("  Making up the {size} home");
            if folder.exists() {
                fs::remove_dir_all(&folder)?;
            }
            fs::create_dir_all(&maildir)?;
            match archive {
                Some(archive) => crate::real_mail::unpack(&archive.join("ham.tar.xz"), &folder, now)?,
                None => served::make_up(&maildir, mails, seed, now)?,
            }
            calendar::write_with_history(&folder.join("work.ics"), events, seed, now, edited)?;
            notes::write(&folder.join("notes"), note_count, seed, now, edited)?;
        }
        let served = Served::in_place(&maildir, is_kept)?;
        if !is_kept {
            fs::write(mark, now.to_string())?;
        }
        Ok(Some(Self { served, folder, _scratch: scratch }))
    }

    pub fn connect(&self, home: &TestHome) {
        home.ok(&["config", "set", "owner.addresses", OWNER]);
        self.served.connect(home);
        for (kind, name, file) in [("calendar", "work", "work.ics"), ("notes", "notes", "notes")] {
            home.ok(&["connect", kind, &self.folder.join(file).display().to_string(), "--name", name]);
        }
    }

    /// Connects them to a new home, and gives it the kept index or syncs one.
    pub fn fill(&self, home: &TestHome, afresh: bool) -> Result<FirstSync> {
        let (kept, record) = (self.folder.join("index"), self.folder.join("index/first-sync.json"));
        let is_old = record.exists() && !afresh;
        fs::create_dir_all(&kept)?;
        if !is_old {
            fs::read_dir(&kept)?.try_for_each(|file| fs::remove_file(file?.path()))?;
        }
        fs::create_dir_all(home.path())?;
        symlink(kept.join("index.db"), home.path().join("index.db"))?;
        self.connect(home);
        // The wikis that an earlier run's samples made.
        for problem in list(&home.json(&["status"])["problems"]) {
            let advice = problem["fix"].as_str().and_then(|fix| fix.split_once("`matins disconnect "));
            if let Some((name, _)) = advice.and_then(|(_, rest)| rest.split_once('`')) {
                home.ok(&["disconnect", name]);
            }
        }
        eprintln!("  Syncing");
        let usage = measure::usage(&home.command(&["sync"]))?;
        self.served.require_all_in(home)?;
        if !is_old {
            let connections = home.json(&["connections"]);
            let items: u64 = list(&connections).iter().filter_map(|it| it["items"].as_u64()).sum();
            fs::write(&record, json!([items, usage.seconds, usage.cpu_seconds, usage.peak_mib]).to_string())?;
        }
        recorded(&record, is_old).with_context(|| format!("{} is damaged", record.display()))
    }
}

fn recorded(record: &Path, is_old: bool) -> Result<FirstSync> {
    let figures: Value = serde_json::from_str(&fs::read_to_string(record)?)?;
    let (items, seconds, cpu_seconds, peak_mib) = serde_json::from_value(figures)?;
    Ok(FirstSync { items, usage: Usage { seconds, cpu_seconds, peak_mib }, is_old })
}
