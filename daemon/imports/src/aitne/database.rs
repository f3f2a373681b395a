//! Aitne's database: a copy to read, and the reminders among its rows.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use jiff::civil::{DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use matins_domain::text::one_line;
use matins_domain::{Explain, Failure, Id, Result};
use serde_json::Value;
use tempfile::TempDir;

use super::Folders;
use crate::Left;

/// A JSON object with a table's columns, which differ between Aitne's versions.
pub type Row = Value;

const COPY: &str = "copy.db";
const ATTEMPTS: usize = 5;
/// Aitne itself drops what has been due for longer.
const STILL_DUE: SignedDuration = SignedDuration::from_hours(24);
const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/// SQLite writes beside a database even to read it, and `immutable` would miss what is only in the
/// write-ahead log. So the log is copied too, and the copy is opened.
pub struct Snapshot(TempDir);

impl Snapshot {
    /// The copy is made in `scratch`, and goes with this value.
    pub fn take(database: &Path, scratch: &Path) -> Result<Self> {
        let with_logs = |file: &Path| {
            ["", "-wal", "-journal"].map(|end| PathBuf::from(format!("{}{end}", file.display())))
        };
        let state = || {
            with_logs(database).map(|file| fs::metadata(file).ok().map(|it| (it.len(), it.modified().ok())))
        };
        for _ in 0..ATTEMPTS {
            let (before, copy) = (state(), Self(tempfile::tempdir_in(scratch).or_fix("cannot copy it")?));
            let mut pairs = with_logs(database)
                .into_iter()
                .zip(with_logs(&copy.path()))
                .filter(|(from, _)| from.exists());
            // Not `fs::copy`, which would keep a read-only file so.
            let copied = pairs.try_for_each(|(from, to)| {
                io::copy(&mut File::open(from)?, &mut File::create(to)?).map(drop)
            });
            if state() == before {
                return copied.map(|()| copy).or_fix("cannot copy it");
            }
        }
        Err(Failure::wait("it keeps changing; stop Aitne, and import again"))
    }

    pub fn path(&self) -> PathBuf {
        self.0.path().join(COPY)
    }
}

#[derive(Debug, PartialEq)]
pub struct Pending {
    /// A time phrase.
    pub when: String,
    pub text: String,
}

impl Pending {
    pub fn id(&self) -> Id {
        Id::of(&["aitne reminder", &self.when, &self.text])
    }

    pub fn left(&self, why: impl ToString) -> Left {
        Left::new(format_args!("the reminder \"{}\" ({})", one_line(&self.text, 200), self.when), why)
    }
}

/// From the rows of `agent_schedule` and `recurring_schedules`. A repeating reminder has a pending row
/// for its next occurrence.
pub fn pending(schedule: &[Row], recurring: &[Row], now: Timestamp) -> Vec<Result<Pending, Left>> {
    let mut all = Vec::new();
    for row in schedule.iter().filter(|row| row["status"] == "pending") {
        let texts = ["task_description", "task_prompt"].into_iter().filter_map(|column| row[column].as_str());
        let text = texts.map(str::trim).find(|text| !text.is_empty()).unwrap_or_default().to_owned();
        let due = instant(&row["scheduled_for"]);
        let once = Pending {
            when: due.map_or_else(|| row["scheduled_for"].to_string(), |due| due.to_string()),
            text,
        };
        let series = recurring
            .iter()
            .find(|series| !series["id"].is_null() && series["id"] == row["recurring_schedule_id"]);
        match (series, due) {
            _ if once.text.is_empty() => all.push(Err(once.left("it has no text"))),
            (Some(_), _) if row["task_type"] == "dm_session" => {
                all.push(Err(once.left("it is a briefing by Aitne's agent; `matins routine add` sets one")));
            }
            (Some(series), _) => match phrases(&series["recurrence_rule"]) {
                Some(phrases) => {
                    all.extend(phrases.into_iter().map(|when| Ok(Pending { when, text: once.text.clone() })))
                }
                None => all.push(Err(once.left("it repeats, but not daily, weekly or monthly"))),
            },
            (None, None) => all.push(Err(once.left("its time cannot be read"))),
            (None, Some(due)) if now.duration_since(due) > STILL_DUE => {
                all.push(Err(once.left("it was due more than a day ago")));
            }
            (None, Some(_)) => all.push(Ok(once)),
        }
    }
    all
}

/// A time without an offset is in UTC, as SQLite's own are.
fn instant(value: &Value) -> Option<Timestamp> {
    let text = value.as_str()?.trim();
    text.parse().ok().or_else(|| TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok())
}

/// One for each day of the month, since a reminder of Matins's has only one.
fn phrases(rule: &Value) -> Option<Vec<String>> {
    let rule: Value = serde_json::from_str(rule.as_str()?).ok()?;
    let at = Time::strptime("%H:%M", rule["time"].as_str()?).ok()?.strftime("at %-I:%M%P").to_string();
    let days = |name: &str| rule[name].as_array()?.iter().map(Value::as_u64).collect::<Option<Vec<_>>>();
    let ordinal = |day: u64| match day {
        1 | 21 | 31 => "st",
        2 | 22 => "nd",
        3 | 23 => "rd",
        _ => "th",
    };
    Some(match rule["frequency"].as_str()? {
        "daily" => vec![format!("every day {at}")],
        "weekly" => {
            let names = days("daysOfWeek")?.into_iter().map(|day| WEEKDAYS.get(day as usize).copied());
            vec![format!("every {} {at}", names.collect::<Option<Vec<_>>>()?.join(", "))]
        }
        "monthly" => days("daysOfMonth")?
            .into_iter()
            .map(|day| format!("monthly on the {day}{} {at}", ordinal(day)))
            .collect(),
        _ => return None,
    })
}

/// The folders outside Aitne's own that the rows of `settings` and `wiki_workspaces` name. A path in
/// a database is not the owner's word, so it is not followed.
pub fn elsewhere(folders: &Folders, settings: &[Row], workspaces: &[Row]) -> Vec<Left> {
    let vaults = settings.iter().filter(|row| row["key"] == "primaryVaultPath");
    let vaults = vaults.filter_map(|row| serde_json::from_str::<String>(row["value_json"].as_str()?).ok());
    let wikis =
        workspaces.iter().filter(|row| row["kind"] == "external").filter_map(|row| row["root_path"].as_str());
    let vaults =
        vaults.map(|path| Left::new(path, "Aitne keeps notes there too; import that folder as well"));
    let wikis =
        wikis.map(|path| Left::new(path, "it is a wiki in a vault, which Matins's wiki can use where it is"));
    vaults
        .chain(wikis)
        .filter(|left| !left.what.is_empty() && !Path::new(&left.what).starts_with(folders.root()))
        .collect()
}
