//! Keeps a calendar of alarms in step with a list. Each event carries its key, so nothing has to be remembered.

use jiff::{SignedDuration, Timestamp};
use matins_domain::{Alarm, Id, Receipt, Result, shifted};

const MARK: &str = "matins-alarm-";
const LENGTH: SignedDuration = SignedDuration::from_mins(5);

/// The calendar of alarms on one kind of server.
pub trait AlarmCalendar {
    /// For each event, what `remove` takes, and a text that may have its [`mark`].
    async fn events(&self) -> Result<Vec<(String, String)>>;

    async fn add(&self, alarm: &Alarm) -> Result<()>;

    /// One that is gone already is no failure.
    async fn remove(&self, event: &str) -> Result<()>;
}

/// Events without a mark are the owner's, and stay.
pub async fn reconcile(calendar: Option<impl AlarmCalendar>, wanted: &[Alarm]) -> Result<Receipt> {
    if let Some(calendar) = calendar {
        let (mut missing, mut spare): (Vec<&Alarm>, _) = (wanted.iter().collect(), Vec::new());
        for (event, text) in calendar.events().await? {
            let Some(key) = key_in(&text) else { continue };
            match missing.iter().position(|alarm| alarm.key == key) {
                Some(place) => drop(missing.remove(place)),
                None => spare.push(event),
            }
        }
        // If the lid closes in between, ringing twice is better than not at all.
        for alarm in missing {
            calendar.add(alarm).await?;
        }
        for event in spare {
            calendar.remove(&event).await?;
        }
    }
    Ok(Receipt::Done { remark: None, inverse: None })
}

pub fn mark(alarm: &Alarm) -> String {
    format!("{MARK}{}", alarm.key)
}

/// It shows what the event is in any copy, such as a feed of that calendar.
pub fn description(alarm: &Alarm) -> String {
    format!("A reminder from Matins. Change it there. ({})", mark(alarm))
}

pub fn key_in(text: &str) -> Option<Id> {
    text.split_once(MARK)?.1.split(|c: char| !c.is_ascii_alphanumeric()).next()?.parse().ok()
}

pub fn end(alarm: &Alarm) -> Timestamp {
    shifted(alarm.at, LENGTH)
}

pub fn is_their_calendar(name: &str) -> bool {
    name.trim().eq_ignore_ascii_case(Alarm::CALENDAR)
}
