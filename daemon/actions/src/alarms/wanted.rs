//! The alarms that the reminders call for. They follow from the rows alone.

use jiff::Timestamp;
use matins_attention::Scene;
use matins_domain::text::one_line;
use matins_domain::{Alarm, Id, Label, Moment, Result, Spheres};
use matins_store::Timing;

use crate::App;

/// How far ahead a repeating reminder is written out. Its next occurrence always is.
const DAYS_AHEAD: i16 = 14;
const MOST_ALARMS: usize = 200;
const LONGEST_TITLE: usize = 200;

/// Soonest first.
pub(super) fn alarms(app: &App, scene: &Scene, connection: &str) -> Result<Vec<Alarm>> {
    // The machine may well be asleep when a stay ends.
    let later = app.moment_at(&scene.config, scene.stay()?.map_or(scene.moment.now, |stay| stay.until))?;
    let mut alarms = Vec::new();
    for reminder in scene.records.reminders(&scene.moment)? {
        let title = match may_hold_words(scene, connection, &reminder.mention().label) {
            true => one_line(&reminder.text, LONGEST_TITLE),
            false => scene.phrases.get("title_reminder").to_owned(),
        };
        for at in occurrences(reminder.timing, &scene.moment, &later) {
            let key = Id::of(&[&reminder.id.to_string(), &at.to_string(), &title]);
            alarms.push(Alarm { key, at, title: title.clone() });
        }
    }
    alarms.sort_by_key(|alarm| (alarm.at, alarm.key));
    alarms.truncate(MOST_ALARMS);
    Ok(alarms)
}

/// A calendar at work gets no private words. A private one gets those of work unless the owner keeps the two apart.
fn may_hold_words(scene: &Scene, connection: &str, label: &Label) -> bool {
    let sphere = scene.spheres_of(&Label::of(&[connection]));
    let is_in_place =
        sphere.covers(scene.spheres_of(label)) || (sphere == Spheres::Personal && !scene.is_divided());
    is_in_place && scene.may_leave(label)
}

/// From the instant of `later` on, its zone holds.
fn occurrences(timing: Timing, present: &Moment, later: &Moment) -> Vec<Timestamp> {
    let (mut timing, mut times) = (timing.caught_up(present), Vec::new());
    loop {
        let (moment, due) = match timing.due(present) {
            due if due < later.now => (present, due),
            _ => (later, timing.due(later).max(later.now)),
        };
        let is_too_far = !times.is_empty() && (timing.repeat.is_none() || due >= present.day(DAYS_AHEAD));
        if is_too_far || due == Timestamp::MAX {
            return times;
        }
        times.push(due);
        timing = timing.advanced(moment);
    }
}
