//! Which channel gets what and when, and how the failing ones stand.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::Time;
use matins_domain::Result;
use serde::{Deserialize, Serialize};

use super::Records;
use crate::database::{Columns, Statements, to_json};

/// From when, and until when.
pub type Silence = (Time, Time);

/// Where a message went, and why there. Its JSON form is stored: only ever add to it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passage {
    pub channel: String,
    pub meant: String,
    pub choice: Choice,
    /// Why it did not go where it was meant to.
    pub detour: Option<Detour>,
    #[serde(default)]
    pub veil: Option<Veil>,
    /// An earlier channel has been given word of it.
    #[serde(default)]
    pub is_signalled: bool,
}

/// The channel may not have the message, and gets only its kind and a count.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Veil {
    /// The message goes on to another.
    Ahead,
    /// No other may have it either, so it is kept for the owner to read.
    Instead,
}

/// What made a channel the one that a message was meant for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    Answer,
    Routine,
    Route,
    Default,
    /// None of those may carry it.
    Sphere,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Detour {
    Silent,
    Failing,
    Limited,
}

/// A channel's unbroken run of failures to send. Its JSON form is stored: only ever add to it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Setback {
    pub failures: u32,
    pub next_try: Timestamp,
    /// The app has asked for the pause until then, so nothing cuts it short.
    pub is_demanded: bool,
    /// All the pauses that it has asked for.
    pub demanded: Duration,
    /// Messages no longer wait for it.
    pub is_dead: bool,
    pub failed_at: Timestamp,
    /// Another channel has delivered in its place, so the fault is not this machine's network.
    pub has_given_way: bool,
    pub next_check: Option<Timestamp>,
    /// A check that passes ends it. Some faults show only when a message is sent.
    pub check_decides: bool,
}

impl Records {
    /// The channel of each kind of message that has one.
    pub fn routes(&self) -> Result<BTreeMap<String, String>> {
        let sql = "SELECT what, channel FROM routes";
        Ok(self.0.with(|db| db.all(sql, [], |row| Ok((row.get(0)?, row.get(1)?))))?.into_iter().collect())
    }

    pub fn set_route(&self, what: &str, channel: Option<&str>) -> Result<()> {
        self.0.with(|db| match channel {
            Some(channel) => db.run("REPLACE INTO routes VALUES (?, ?)", [what, channel]).map(drop),
            None => db.run("DELETE FROM routes WHERE what = ?", [what]).map(drop),
        })
    }

    pub fn silences(&self) -> Result<BTreeMap<String, Silence>> {
        self.by_channel("SELECT channel, hours FROM silences")
    }

    pub fn set_silence(&self, channel: &str, hours: Option<Silence>) -> Result<()> {
        self.0.with(|db| match hours {
            Some(hours) => {
                db.run("REPLACE INTO silences VALUES (?, ?)", [channel, &to_json(&hours)?]).map(drop)
            }
            None => db.run("DELETE FROM silences WHERE channel = ?", [channel]).map(drop),
        })
    }

    pub fn setbacks(&self) -> Result<BTreeMap<String, Setback>> {
        self.by_channel("SELECT channel, setback FROM setbacks")
    }

    /// Changes it in one transaction. Does nothing unless the channel has a problem.
    pub fn update_setback(&self, channel: &str, change: impl FnOnce(&mut Setback)) -> Result<()> {
        self.0.with(|db| {
            let stored =
                db.first("SELECT setback FROM setbacks WHERE channel = ?", [channel], |row| row.json(0))?;
            let mut setback = stored.unwrap_or_default();
            change(&mut setback);
            let sql = "REPLACE INTO setbacks SELECT subject, ? FROM problems WHERE subject = ?";
            db.run(sql, [&to_json(&setback)?, channel]).map(drop)
        })
    }

    fn by_channel<T: serde::de::DeserializeOwned>(&self, sql: &str) -> Result<BTreeMap<String, T>> {
        Ok(self.0.with(|db| db.all(sql, [], |row| Ok((row.get(0)?, row.json(1)?))))?.into_iter().collect())
    }
}
