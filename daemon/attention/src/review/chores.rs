//! Notices a task or a one-off reminder that comes up again and again.

use std::collections::{BTreeMap, BTreeSet};

use jiff::ToSpan;
use jiff::civil::Date;
use matins_domain::text::{one_line, words_of};
use matins_domain::{Id, Label, Mention, Result};

use super::{Cadence, Noted, Period};
use crate::Scene;

/// Enough to see a monthly chore three times.
pub const CHORE_DAYS: i64 = 70;
const FEWEST_TIMES: usize = 3;
const MOST_CHORES: usize = 3;

#[derive(Default)]
struct Chore {
    text: String,
    dates: BTreeSet<Date>,
    label: Label,
}

impl Scene<'_> {
    /// Those that are still going on in the period, and have no repeating reminder yet.
    pub(super) fn chores(&self, period: Period, tasks: &[Noted]) -> Result<Vec<Mention>> {
        let mut chores: BTreeMap<String, Chore> = BTreeMap::new();
        let mut count = |text: &str, date, label: &Label| {
            if !self.covers(label) {
                return;
            }
            let chore = chores.entry(key(text)).or_default();
            chore.text = one_line(without_tick(text), 80);
            chore.dates.insert(date);
            chore.label.absorb(label);
        };
        // An unticked task is carried from day to day, which is not coming up again.
        for task in tasks.iter().filter(|task| task.is_done) {
            count(&task.text, task.date, &task.label);
        }
        let from = self.moment.start_of(period.last.saturating_sub(CHORE_DAYS.days()));
        for reminder in self.records.one_off_reminders(from)? {
            count(
                &reminder.text,
                self.moment.local(reminder.timing.due(&self.moment)).date(),
                &reminder.mention().label,
            );
        }
        for reminder in self.records.reminders(&self.moment)?.iter().filter(|set| set.timing.repeat.is_some())
        {
            chores.remove(&key(&reminder.text));
        }
        let is_going_on = |chore: &Chore| match period.cadence {
            Cadence::Evening => chore.dates.contains(&period.last),
            _ => chore.dates.last() >= Some(&period.first),
        };
        let mut chores: Vec<_> = chores.into_iter().collect();
        chores.retain(|(key, chore)| {
            !key.is_empty() && chore.dates.len() >= FEWEST_TIMES && is_going_on(chore)
        });
        chores.sort_by_key(|(_, chore)| std::cmp::Reverse(chore.dates.len()));
        let point = |(key, Chore { text, dates, label }): (String, Chore)| {
            let (count, command) =
                (dates.len().to_string(), format!("remind me {} to {text}", rhythm(&dates)));
            let line =
                self.phrases.say("chore", &[("text", &text), ("count", &count), ("command", &command)]);
            Mention::new(Id::of(&["chore", &key]), "chore", &line, label)
        };
        Ok(chores.into_iter().take(MOST_CHORES).map(point).collect())
    }
}

/// Obsidian's Tasks plugin appends `✅` and a date when a box is ticked.
fn without_tick(text: &str) -> &str {
    text.split('✅').next().unwrap_or_default()
}

/// The words, in any case.
fn key(text: &str) -> String {
    let text = without_tick(text).to_lowercase();
    words_of(&text).collect::<Vec<_>>().join(" ")
}

/// A phrase that `remind` understands, after the usual gap between the dates.
fn rhythm(dates: &BTreeSet<Date>) -> String {
    let gap = |(earlier, later): (&Date, &Date)| later.duration_since(*earlier).as_hours() / 24;
    let mut gaps: Vec<i64> = dates.iter().zip(dates.iter().skip(1)).map(gap).collect();
    gaps.sort_unstable();
    let latest = dates.last().copied().unwrap_or_default();
    match gaps.get(gaps.len() / 2).copied().unwrap_or_default() {
        ..=1 => "every day".to_owned(),
        gap @ 2..=5 => format!("every {gap} days"),
        6..=10 => latest.strftime("every %A").to_string(),
        11..=21 => latest.strftime("every other %A").to_string(),
        _ => "every month".to_owned(),
    }
}
