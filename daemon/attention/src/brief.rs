//! The brief's facts, and their layout on one phone screen.

use jiff::civil::Date;
use matins_domain::text::one_line;
use matins_domain::{About, Id, Label, Mention, Result, days};
use serde::{Deserialize, Serialize};

use crate::phrases::clock;
use crate::{Loop, LoopKind, Meeting, Numbering, Problem, Scene, Upcoming};

const LEAD: usize = 3;
/// Lines for events, dates and loops together. Events go first, then dates, due tasks and the rest.
const ROOM: usize = 14;
const MOST_EVENTS: usize = 9;
const MOST_DATES: usize = 3;
const MOST_LEGS: usize = 4;
/// Of reminders, and of the owner's own tasks. A full brief has one less of each.
const MOST_OWN: usize = 3;
const MOST_PROBLEMS: usize = 3;
/// Nobody needs reminding that they asked something yesterday.
const PATIENCE: i64 = 2;
/// A promise for Monday is in Friday's brief.
const DAYS_OF_NOTICE: i64 = 3;
/// The owner has given a forward its date themselves.
const DAYS_OF_NOTICE_FOR_FORWARDS: i64 = 7;
/// The kind of mention that a box in `today.md` is.
pub const OWN_TASK: &str = "to-do";

/// It keeps its id when it is carried over to the next day.
pub fn own_task(text: &str, label: Label) -> Mention {
    Mention::new(Id::of(&[OWN_TASK, text]), OWN_TASK, &one_line(text, 100), label)
}

pub struct Brief {
    pub events: Vec<Meeting>,
    pub loops: Vec<Loop>,
    pub remembered: Remembered,
    /// The legs of the next days, each with its day.
    pub(crate) booked: Vec<(Date, Mention)>,
    /// Those still to come today, each as "17:00 Call the bank".
    pub reminders: Vec<Mention>,
    pub problems: Vec<Problem>,
    /// The loops that are left out, since they are stale and the owner has been told so.
    pub(crate) shelved: Vec<Id>,
    /// Without one, "nothing on the calendar" would be a guess.
    has_calendar: bool,
}

/// What memory adds to the brief.
#[derive(Default)]
pub struct Remembered {
    /// From the owner's part of `today.md`.
    pub own_tasks: Vec<Mention>,
    /// The nearest first.
    pub upcoming: Vec<Upcoming>,
}

/// A model's word on a loop or an event, already vetted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub id: Id,
    pub text: String,
    /// That of the session, which may have drawn on any item that it saw.
    #[serde(default)]
    pub label: Label,
    pub session: Option<i64>,
}

impl Scene<'_> {
    pub fn brief(&self, loops: Vec<Loop>, mut remembered: Remembered) -> Result<Brief> {
        let snoozes = self.records.snoozes(self.moment.now)?.into_iter();
        let snoozed = snoozes.filter(|snooze| snooze.until > self.moment.now).map(|snooze| snooze.id);
        let mut hidden: Vec<Id> = snoozed.collect();
        remembered.own_tasks.retain(|task| !hidden.contains(&task.id));
        if !remembered.upcoming.is_empty() {
            hidden.extend(self.records.closed_loops()?);
            remembered.upcoming.retain(|dated| !hidden.contains(&dated.mention().id));
        }
        let events = self.agenda(self.moment.day(0), self.moment.day(1))?;
        let timed = self
            .records
            .reminders(&self.moment)?
            .into_iter()
            .map(|reminder| (reminder.timing.due(&self.moment), reminder));
        let today = timed.filter(|(due, reminder)| {
            (self.moment.now..self.moment.day(1)).contains(due) && self.covers(&reminder.mention().label)
        });
        let reminders = today
            .map(|(due, reminder)| Mention {
                id: reminder.id_on(self.moment.today()),
                line: format!("{} {}", clock(&self.moment, due), one_line(&reminder.text, 50)),
                ..reminder.mention()
            })
            .collect();
        Ok(Brief {
            shelved: self.shelved(&loops)?,
            booked: self.booked_ahead()?,
            reminders,
            events,
            loops,
            remembered,
            problems: self.problems()?,
            has_calendar: self
                .index
                .calendars()?
                .iter()
                .any(|name| self.covers(&Label::of(&[name])) && !self.is_retired(&[name.as_str().into()])),
        })
    }
}

/// The brief as it is sent, and the loops that it names.
pub struct Worded<'a> {
    pub text: String,
    pub named: Vec<&'a Loop>,
    pub about: About,
}

impl Brief {
    /// It is the part for a sphere that has no source, and memory adds nothing to it.
    pub fn is_needless(&self, scene: &Scene) -> bool {
        let Remembered { own_tasks, upcoming, .. } = &self.remembered;
        scene.spheres().only().is_some_and(|sphere| scene.sources_in(sphere).next().is_none())
            && self.loops.len() + self.reminders.len() + own_tasks.len() + upcoming.len() == 0
    }

    /// The loops that are worth a line today.
    pub fn candidates<'a>(&'a self, scene: &Scene) -> impl Iterator<Item = &'a Loop> + use<'a> {
        let moment = scene.moment.clone();
        self.loops.iter().filter(move |open| match (open.kind, open.due) {
            _ if self.shelved.contains(&open.id) => false,
            (LoopKind::Forward, Some(due)) => moment.days_since(due) >= -DAYS_OF_NOTICE_FOR_FORWARDS,
            (_, Some(due)) => moment.days_since(due) >= -DAYS_OF_NOTICE,
            (LoopKind::Waiting | LoopKind::Promise, None) => {
                moment.now.duration_since(open.since) >= days(PATIENCE)
            }
            _ => true,
        })
    }

    /// Loops with a remark lead, in the remarks' order. Everything else is the same without any.
    pub fn word<'a>(&'a self, scene: &Scene, remarks: &[Remark]) -> Worded<'a> {
        let phrases = scene.phrases;
        let remark_on = |id: Id| remarks.iter().position(|remark| remark.id == id);
        let mut named: Vec<&Loop> = self.candidates(scene).collect();
        named.sort_by_key(|open| remark_on(open.id).unwrap_or(usize::MAX));
        let (total, lead) = (named.len(), named.len().min(LEAD));
        named[lead..].sort_by_key(|open| (open.kind != LoopKind::Task, -open.weight));
        let room = ROOM - self.events.len().min(MOST_EVENTS);
        let dates = self.remembered.upcoming.len().min(MOST_DATES).min(room - lead);
        let room = room - dates;
        let due = named[lead..].iter().filter(|open| open.kind == LoopKind::Task).count();
        named.truncate(room.min((LEAD + 4).max(LEAD + due)));

        let (mut numbers, mut first) = (Numbering::default(), Vec::new());
        for open in named.iter().take(LEAD) {
            let remark = remark_on(open.id).map(|place| remarks[place].text.clone());
            let quote = || open.quote.as_ref().map(|quote| format!("“{}”", one_line(quote, 80)));
            first.push(numbers.line(open.mention()));
            first.extend(remark.or_else(quote).map(|why| format!("   {why}")));
        }
        let mut sections = vec![vec![phrases.date(scene.moment.today())], first];
        sections.push(self.agenda(scene, remarks, &mut numbers));
        let booked: Vec<Mention> = self.booked.iter().map(|(_, leg)| leg.clone()).collect();
        sections.push(section(scene, "booked", &booked, MOST_LEGS, &mut numbers));
        let upcoming: Vec<Mention> = self.remembered.upcoming.iter().map(Upcoming::mention).collect();
        sections.push(section(scene, "upcoming", &upcoming, dates, &mut numbers));

        let mut rest: Vec<String> =
            named.iter().skip(LEAD).map(|open| numbers.line(open.mention())).collect();
        rest.extend((total > named.len()).then(|| phrases.count("more_loops", total - named.len())));
        if !rest.is_empty() {
            rest.insert(0, phrases.get("also_open").to_owned());
        }
        let none = if self.shelved.is_empty() { "no_loops" } else { "only_stale" };
        // With a source out of date, Matins cannot know that.
        rest.extend((total == 0 && self.problems.is_empty()).then(|| phrases.get(none).to_owned()));
        let most_own = MOST_OWN - usize::from(named.len() == room);
        let reminders = section(scene, "reminders", &self.reminders, most_own, &mut numbers);
        let own_tasks = section(scene, "own_tasks", &self.remembered.own_tasks, most_own, &mut numbers);
        sections.extend([rest, reminders, own_tasks, self.warnings(scene)]);

        let paragraphs: Vec<String> =
            sections.iter().filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n")).collect();
        let mut about = numbers.about;
        self.problems.iter().for_each(|problem| about.label.absorb(&problem.label));
        for remark in remarks {
            about.label.absorb(&remark.label);
            about.session = remark.session;
        }
        Worded { text: paragraphs.join("\n\n"), about, named }
    }

    fn agenda(&self, scene: &Scene, remarks: &[Remark], numbers: &mut Numbering) -> Vec<String> {
        if self.events.is_empty() {
            return self
                .has_calendar
                .then(|| scene.phrases.get("no_events").to_owned())
                .into_iter()
                .collect();
        }
        // On a crowded day the owner's own appointments keep their lines.
        let mut shown: Vec<(usize, &Meeting)> = self.events.iter().enumerate().collect();
        shown.sort_by_key(|(_, meeting)| (meeting.end <= scene.moment.now, !meeting.is_appointment()));
        let mut crowded_out = shown.split_off(shown.len().min(MOST_EVENTS));
        shown.sort_by_key(|(place, _)| *place);
        crowded_out.sort_by_key(|(place, _)| *place);

        let mut lines = vec![scene.phrases.get("agenda").to_owned()];
        for (_, meeting) in shown {
            lines.push(numbers.line(meeting.mention(&scene.agenda_line(meeting))));
            lines.extend(
                remarks
                    .iter()
                    .find(|remark| remark.id == meeting.id)
                    .map(|remark| format!("   {}", remark.text)),
            );
        }
        let titles = crowded_out.iter().map(|(_, meeting)| meeting.mention(&meeting.occurrence.title));
        lines.extend(the_rest(scene, &titles.collect::<Vec<_>>(), numbers));
        lines
    }

    fn warnings(&self, scene: &Scene) -> Vec<String> {
        let mut lines: Vec<String> =
            self.problems.iter().take(MOST_PROBLEMS).map(|problem| problem.line(200)).collect();
        let hidden = self.problems.len() - lines.len();
        lines.extend((hidden > 0).then(|| scene.phrases.count("more_problems", hidden)));
        lines
    }
}

/// So many numbered lines under a heading.
fn section(
    scene: &Scene,
    heading: &str,
    all: &[Mention],
    most: usize,
    numbers: &mut Numbering,
) -> Vec<String> {
    let (shown, hidden) = all.split_at(all.len().min(most));
    let mut lines = Vec::from_iter((!all.is_empty()).then(|| scene.phrases.get(heading).to_owned()));
    lines.extend(shown.iter().map(|mention| numbers.line(mention.clone())));
    lines.extend(the_rest(scene, hidden, numbers));
    lines
}

/// One line for all that got none of its own.
fn the_rest(scene: &Scene, hidden: &[Mention], numbers: &mut Numbering) -> Option<String> {
    hidden.iter().for_each(|mention| numbers.about.mention(mention.clone()));
    let titles: Vec<String> = hidden.iter().map(|mention| one_line(&mention.line, 24)).collect();
    let more = scene.phrases.count("more_events", hidden.len());
    (!hidden.is_empty()).then(|| format!("{more}: {}", one_line(&titles.join(" · "), 100)))
}

impl Problem {
    /// With its fix, if both fit in `limit` characters, and with its link in any case.
    pub fn line(&self, limit: usize) -> String {
        let whole =
            format!("⚠ {}. {}", self.text.trim_end_matches('.'), self.fix.as_deref().unwrap_or_default());
        let fits = whole.chars().count() <= limit;
        let line =
            if fits { one_line(&whole, limit) } else { one_line(&format!("⚠ {}", self.text), limit) };
        // On a phone, that address is the phone's own.
        let place = |link: &str| if link.starts_with("http://127.0.0.1") { "at your computer: " } else { "" };
        self.link.iter().fold(line, |line, link| format!("{line} → {}{link}", place(link)))
    }
}
