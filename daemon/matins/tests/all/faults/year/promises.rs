//! What the owner and the servers have seen, held against what Matins promises. It reads no table of Matins's.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use jiff::civil::{Date, Time, time};
use jiff::{SignedDuration, Timestamp};
use matins_domain::{Message, Moment, Operation, kind};

pub const DAILY_USD: f64 = 0.4;
pub const DAILY_REMINDER: &str = "<daily>";
pub const DAILY_TIME: Time = time(8, 0, 0, 0);
/// For what is due to arrive, once the laptop is open and a channel works. A failed channel waits five minutes.
pub const GRACE: SignedDuration = SignedDuration::from_mins(12);
/// From the default `brief.time` to the default `quiet_hours.start`.
const BRIEF_HOURS: std::ops::Range<Time> = time(7, 30, 0, 0)..time(22, 0, 0, 0);
const LOG_BYTES_A_DAY: usize = 100_000;

#[derive(Default)]
pub struct Witness {
    /// When each one-off reminder is due, and the id of the message that has brought it.
    reminders: BTreeMap<String, (Timestamp, Option<String>)>,
    /// When the daily reminder came, and on which local date.
    daily: Vec<(Timestamp, Date)>,
    /// The ids of the messages with a day's brief.
    briefs: HashMap<Date, HashSet<String>>,
    /// The ids of the messages that have arrived without Matins learning of it.
    in_doubt: HashSet<String>,
    /// What a clock that was ahead has shown. What came early for those days does not come again.
    shown_early: BTreeSet<Date>,
    /// The subjects of the mails that the owner has approved, and that have not gone.
    approved: HashSet<String>,
    costs: Vec<(Timestamp, f64)>,
    log_bytes: HashMap<Date, usize>,
    broken: Vec<String>,
    pub tally: Tally,
}

/// Shows that the year has put each promise to the test.
#[derive(Debug, Default)]
pub struct Tally {
    pub reminders: usize,
    pub briefs: usize,
    pub sent_again: usize,
    pub mails_proposed: usize,
    pub mails_sent: usize,
    pub model_calls: usize,
    pub dearest_day: f64,
    pub longest_log: usize,
    pub database_bytes: [u64; 2],
}

impl Tally {
    pub fn proves_much(&self) -> bool {
        self.reminders > 200
            && self.briefs > 25
            && (1..self.mails_proposed).contains(&self.mails_sent)
            && self.dearest_day > DAILY_USD / 2.0
            && self.database_bytes.iter().all(|bytes| *bytes > 1_000_000)
    }
}

impl Witness {
    /// Gives its text.
    pub fn expect_reminder(&mut self, due: Timestamp) -> String {
        let text = format!("<{}>", self.reminders.len());
        self.reminders.insert(text.clone(), (due, None));
        text
    }

    pub fn awaited_reminders(&self) -> usize {
        self.reminders.values().filter(|(_, bearer)| bearer.is_none()).count()
    }

    pub fn has_daily_reminder_on(&self, day: Date) -> bool {
        self.daily.iter().any(|(_, date)| *date == day)
    }

    pub fn approve(&mut self, subject: &str) {
        self.approved.insert(subject.to_owned());
    }

    pub fn note_clock_ahead(&mut self, moment: &Moment) {
        let today = moment.today();
        self.shown_early.extend([today.yesterday().unwrap(), today, today.tomorrow().unwrap()]);
    }

    /// What Matins cannot know to have arrived, and is no longer due, is owed again at its time.
    pub fn note_clock_set(&mut self, moment: &Moment) {
        for (_, bearer) in self.reminders.values_mut().filter(|(due, _)| *due > moment.now) {
            bearer.take_if(|id| self.in_doubt.contains(id));
        }
        let now = moment.local(moment.now);
        self.briefs
            .retain(|day, ids| day.to_datetime(BRIEF_HOURS.start) <= now || !ids.is_subset(&self.in_doubt));
    }

    pub fn see_message(
        &mut self,
        Message { id, kind, text, .. }: &Message,
        is_in_doubt: bool,
        moment: &Moment,
    ) {
        match is_in_doubt {
            true => self.in_doubt.insert(id.clone()),
            false => self.in_doubt.remove(id),
        };
        // A brief also names the day's reminders, but not on a line of their own.
        for line in text.lines().map(|line| line.trim_start_matches("⏰ ")) {
            if line == DAILY_REMINDER {
                self.daily.push((moment.now, moment.today()));
            } else if let Some((due, bearer)) = self.reminders.get_mut(line) {
                match bearer.replace(id.clone()) {
                    None if moment.now < *due => self.broken.push(format!("the reminder {line} came early")),
                    None => self.tally.reminders += 1,
                    Some(earlier) if earlier == *id => self.tally.sent_again += 1,
                    Some(_) => self.broken.push(format!("the reminder {line} came under two ids")),
                }
            } else if let Some(day) = day_of_heading(line, moment).filter(|_| kind == kind::BRIEF) {
                let ids = self.briefs.entry(day).or_default();
                self.tally.briefs += usize::from(ids.insert(id.clone()));
                if ids.len() > 1 {
                    self.broken.push(format!("{day} had a second brief"));
                }
            }
        }
    }

    pub fn see_operation(&mut self, operation: &Operation) {
        match operation {
            Operation::SendMail(mail) if self.approved.remove(&mail.subject) => self.tally.mails_sent += 1,
            Operation::SaveDraft(_) => {}
            _ => self.broken.push(format!("without an approval, or twice on one: {operation:?}")),
        }
    }

    pub fn see_cost(&mut self, usd: f64, moment: &Moment) {
        self.costs.push((moment.now, usd));
        let today = moment.day(0)..moment.day(1);
        let spent = self.costs.iter().filter(|(at, _)| today.contains(at)).map(|(_, usd)| usd).sum::<f64>();
        self.tally.model_calls += 1;
        self.tally.dearest_day = self.tally.dearest_day.max(spent);
        if spent > DAILY_USD {
            self.broken.push(format!("${spent:.2} was spent in a day, with a cap of ${DAILY_USD}"));
        }
    }

    pub fn see_log(&mut self, log: &str, moment: &Moment) {
        let bytes = self.log_bytes.entry(moment.today()).or_default();
        *bytes += log.len();
        self.tally.longest_log = self.tally.longest_log.max(*bytes);
        if *bytes > LOG_BYTES_A_DAY {
            self.broken.push(format!("a day's log has {bytes} bytes, and ends: {:?}", log.lines().last()));
        }
        self.broken.extend(log.lines().filter(|line| line.contains("ERROR ")).map(str::to_owned));
    }

    /// For when nothing has stood in Matins's way for the time of grace.
    pub fn miss_what_is_due(&mut self, moment: &Moment) {
        let then = Moment { now: moment.now - GRACE, zone: moment.zone.clone() };
        let lost = self.reminders.iter().filter(|(_, (due, bearer))| *due <= then.now && bearer.is_none());
        self.broken.extend(lost.map(|(text, (due, _))| format!("the reminder {text} for {due} is lost")));
        let (day, time) = (then.today(), then.local(then.now).time());
        if self.shown_early.contains(&day) {
            return;
        }
        if time >= DAILY_TIME && !self.daily.iter().any(|(at, date)| *at <= moment.now && *date >= day) {
            self.broken.push(format!("the daily reminder of {day} is lost"));
        }
        let is_owed = BRIEF_HOURS.contains(&time) && BRIEF_HOURS.contains(&moment.local(moment.now).time());
        if is_owed && !self.briefs.contains_key(&day) {
            self.broken.push(format!("{day} has had no brief"));
        }
    }

    pub fn verdict(&self) -> Result<(), String> {
        if self.broken.is_empty() { Ok(()) } else { Err(self.broken.join("\n")) }
    }
}

/// "Monday, 2 March", in the nearest year in which that is a Monday.
fn day_of_heading(line: &str, moment: &Moment) -> Option<Date> {
    let in_year = |offset: &i16| {
        Date::strptime("%A, %d %B %Y", format!("{line} {}", moment.today().year() + offset)).ok()
    };
    line.contains("day, ").then(|| [0, -1, 1, -2, 2, -3, 3].iter().find_map(in_year))?
}
