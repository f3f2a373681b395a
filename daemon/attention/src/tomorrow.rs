//! The evening's look at tomorrow, above all at what comes before this machine is likely to be awake.

use jiff::civil::{Date, Time};
use jiff::{Timestamp, ToSpan};
use matins_domain::text::one_line;
use matins_domain::{About, Mention, Result};
use matins_store::DueTask;

use crate::phrases::clock;
use crate::{Brief, BuiltIn, Loop, LoopKind, Meeting, Numbering, Scene};

const MOST_TIMED: usize = 10;
const MOST_OPEN: usize = 5;
const MOST_NOTED: usize = 4;
/// When the day begins is judged by so many briefs.
const MORNINGS: usize = 7;
const FEWEST_MORNINGS: usize = 3;

/// The kind of mention that stands for a note, with a task in it that is no loop yet.
pub const COMING_TASK: &str = "task for tomorrow";

pub struct Preview {
    pub text: String,
    pub about: About,
    /// One that may come too late.
    pub has_early_reminder: bool,
}

/// An event or a reminder.
struct Timed {
    start: Timestamp,
    mention: Mention,
    /// The owner has to be somewhere, or wants to be told.
    is_binding: bool,
}

impl Scene<'_> {
    /// `None` if tomorrow holds nothing. `today` gives the loops, and the dates from memory.
    pub fn preview(&self, today: &Brief) -> Result<Option<Preview>> {
        let (phrases, moment) = (self.phrases, &self.moment);
        let date = moment.today().saturating_add(1.day());
        let (meetings, awake) =
            (self.agenda(moment.day(1), moment.day(2))?, moment.at(date, self.usual_waking()?));
        let mut timed = self.reminders_ahead()?;
        let has_early_reminder = timed.iter().any(|reminder| reminder.start < awake);
        timed.extend(self.timed_events(&meetings));
        // On a crowded day, what is only shown gives way.
        timed.sort_by_key(|entry| (!entry.is_binding, entry.start));
        let hidden = timed.split_off(timed.len().min(MOST_TIMED)).len();
        timed.sort_by_key(|entry| entry.start);
        let (early, later): (Vec<_>, Vec<_>) =
            timed.iter().partition(|entry| entry.is_binding && entry.start < awake);

        let (open, noted) = (Self::open_for(date, today, &meetings), self.noted_for(date, today)?);
        if timed.is_empty() && open.is_empty() && noted.is_empty() {
            return Ok(None);
        }

        let first =
            meetings.iter().find(|meeting| meeting.is_appointment() && meeting.start >= moment.day(1));
        let title = phrases.say(
            if first.is_some() { "preview_first" } else { "preview" },
            &[
                ("date", &phrases.date(date)),
                ("time", &first.map(|it| clock(moment, it.start)).unwrap_or_default()),
            ],
        );
        let mut numbers = Numbering::default();
        let mut lines =
            |mentions: Vec<Mention>| mentions.into_iter().map(|it| numbers.line(it)).collect::<Vec<_>>();
        let mentions = |entries: &[&Timed]| entries.iter().map(|entry| entry.mention.clone()).collect();
        let more = |hidden: usize| (hidden > 0).then(|| phrases.count("more_events", hidden));
        let warning =
            (!early.is_empty()).then(|| phrases.say("preview_early", &[("time", &clock(moment, awake))]));
        let first_open = open.iter().take(MOST_OPEN).map(Loop::mention).collect();
        let first_noted = noted.iter().take(MOST_NOTED).cloned().collect();
        let sections: [Vec<String>; 5] = [
            vec![title],
            warning.into_iter().chain(lines(mentions(&early))).collect(),
            lines(mentions(&later)).into_iter().chain(more(hidden)).collect(),
            lines(first_open).into_iter().chain(more(open.len().saturating_sub(MOST_OPEN))).collect(),
            lines(first_noted).into_iter().chain(more(noted.len().saturating_sub(MOST_NOTED))).collect(),
        ];
        let paragraphs: Vec<String> =
            sections.iter().filter(|it| !it.is_empty()).map(|it| it.join("\n")).collect();
        Ok(Some(Preview { text: paragraphs.join("\n\n"), about: numbers.about, has_early_reminder }))
    }

    /// A brief goes out when it is due or when the machine wakes, so the middle one of the latest tells.
    fn usual_waking(&self) -> Result<Time> {
        let runs = self.records.runs(BuiltIn::Brief.id(), MORNINGS)?;
        let mut times: Vec<Time> = runs.iter().map(|run| self.moment.local(run.at).time()).collect();
        times.sort_unstable();
        let middle = times.get(times.len() / 2).filter(|_| times.len() >= FEWEST_MORNINGS);
        Ok(middle.map_or(self.brief_time(), |time| self.brief_time().max(*time)))
    }

    /// From tonight's quiet hours to the end of tomorrow.
    fn reminders_ahead(&self) -> Result<Vec<Timed>> {
        let (moment, mut timed) = (&self.moment, Vec::new());
        for reminder in self.records.reminders(moment)?.iter().filter(|it| self.covers(&it.mention().label)) {
            let times = [reminder.timing.due(moment), reminder.timing.advanced(moment).due(moment)];
            for start in times.into_iter().take(if reminder.timing.repeat.is_some() { 2 } else { 1 }) {
                let is_tonight = start > moment.now && start < moment.day(1) && self.is_quiet_at(start);
                if is_tonight || (moment.day(1)..moment.day(2)).contains(&start) {
                    let time = if is_tonight {
                        self.phrases.day_and_time(moment, start)
                    } else {
                        clock(moment, start)
                    };
                    let line = format!("{time}  ⏰ {}", one_line(&reminder.text, 60));
                    timed.push(Timed {
                        start,
                        mention: Mention {
                            line,
                            id: reminder.id_on(moment.local(start).date()),
                            ..reminder.mention()
                        },
                        is_binding: true,
                    });
                }
            }
        }
        Ok(timed)
    }

    fn timed_events(&self, meetings: &[Meeting]) -> Vec<Timed> {
        // It only words them, as tomorrow's brief would.
        let mut then = self.clone();
        then.moment.now = self.moment.day(1);
        let timed = |meeting: &Meeting| Timed {
            start: meeting.start,
            mention: meeting.mention(&then.agenda_line(meeting)),
            is_binding: meeting.is_appointment() && meeting.start >= then.moment.now,
        };
        meetings.iter().map(timed).collect()
    }

    /// That day's clashes and unanswered invitations, and then what is due on it.
    fn open_for(date: Date, today: &Brief, meetings: &[Meeting]) -> Vec<Loop> {
        let on_that_day = |id| meetings.iter().filter(move |meeting| meeting.id == id);
        let concerns_it = |open: &&Loop| match (open.kind, &open.sources[..]) {
            (LoopKind::Conflict, [one, other]) => {
                on_that_day(*one).any(|one| on_that_day(*other).any(|other| one.clashes_with(other)))
            }
            (LoopKind::Invite, [id]) => {
                on_that_day(*id).any(|it| it.is_unanswered && !it.occurrence.recurring)
            }
            _ => open.due == Some(date),
        };
        let mut open: Vec<Loop> = today.loops.iter().filter(concerns_it).cloned().collect();
        open.sort_by_key(|open| (open.kind != LoopKind::Conflict, open.kind != LoopKind::Invite));
        open
    }

    /// Booked legs, tasks, which are no loops yet, and dates from memory.
    fn noted_for(&self, date: Date, today: &Brief) -> Result<Vec<Mention>> {
        let mut noted: Vec<Mention> =
            today.booked.iter().filter(|(day, _)| *day == date).map(|(_, leg)| leg.clone()).collect();
        for DueTask { note, text, .. } in self.index.tasks_due(date, date)? {
            if note.known_at <= self.until()
                && !self.is_retired(&note.connections)
                && self.holds(&note.connections)
            {
                let line = self.phrases.say("preview_task", &[("title", &self.phrases.title(&text))]);
                noted.push(Mention { line, kind: COMING_TASK.to_owned(), ..note.mention() });
            }
        }
        for dated in today.remembered.upcoming.iter().filter(|dated| dated.date == date) {
            noted.push(dated.mention());
        }
        Ok(noted)
    }
}
