//! The facts of a review: what was done, what is carried over, and what is worth pointing out.

mod chores;
mod load;
mod period;
mod ticked;

use std::ops::RangeInclusive;

use jiff::Timestamp;
use jiff::civil::Date;
use matins_domain::{About, Label, Mention, Moment, Result, instant, shifted};

pub use self::chores::CHORE_DAYS;
pub use self::period::{Cadence, Period};
use crate::loops::{Letter, name};
use crate::{Loop, Perspective, Scene};

const MOST_HEARD: usize = 8;

#[derive(Clone)]
pub struct Review {
    pub period: Period,
    pub done: Vec<Fact>,
    pub carried: Vec<Fact>,
    /// The latest personal mail, for a model alone.
    pub heard: Vec<Fact>,
    /// Recurring chores, an overloaded week and thumbs. An id stays the same for as long as its matter does.
    pub points: Vec<Mention>,
}

#[derive(Clone)]
pub struct Fact {
    pub mention: Mention,
    pub excerpt: String,
    /// It came about within the period, and not by a mere passing of time.
    pub is_news: bool,
}

/// A box that the owner wrote into memory: a day's task, or a milestone.
pub struct Noted {
    pub date: Date,
    pub text: String,
    pub is_done: bool,
    pub label: Label,
}

/// What memory adds to a review.
pub struct Notes {
    /// Of the [`CHORE_DAYS`] up to the period's end.
    pub tasks: Vec<Noted>,
    pub milestones: Vec<Noted>,
}

impl Fact {
    fn new(mention: Mention, is_news: bool) -> Self {
        Self { mention, excerpt: String::new(), is_news }
    }

    fn of_task(task: &Noted) -> Self {
        Self::new(crate::own_task(&task.text, task.label.clone()), task.is_done)
    }
}

impl Scene<'_> {
    /// The period's last second, or the present one if it is not over.
    pub fn end_of(&self, period: Period) -> Timestamp {
        let after = self.moment.start_of(period.last.saturating_add(jiff::Span::new().days(1)));
        instant(self.moment.now.as_second().min(after.as_second() - 1))
    }

    /// `from` may lie before the period, to take in what came after the review of the one before.
    pub fn review(&self, period: Period, from: Timestamp, notes: &Notes) -> Result<Review> {
        let (span, is_over) = (from..=self.end_of(period), period.last < self.moment.today());
        let end = Moment { now: *span.end(), ..self.moment.clone() };
        let past = || Scene::new(self.index, self.records, self.config.clone(), end, Perspective::AsOf);
        let past = is_over.then(past).transpose()?.map(|past| past.within(self.spheres()));
        let then = past.as_ref().unwrap_or(self);

        let tasks = notes.tasks.iter().filter(|task| task.date >= period.first && self.covers(&task.label));
        let mut done: Vec<Fact> = tasks.clone().filter(|task| task.is_done).map(Fact::of_task).collect();
        let closed = self.records.closed_between(from, *span.end())?;
        if !closed.is_empty() {
            let loops = then.undecided_loops(&then.snoozes()?)?;
            let loops = loops.iter().filter(|open| closed.contains(&open.id));
            let each_once: About = loops.map(Loop::mention).chain(self.ticked_among(&closed)?).collect();
            done.extend(each_once.mentions.into_iter().map(|mention| Fact::new(mention, true)));
        }
        let (written, heard) = self.correspondence(&span)?;
        done.extend(written);
        done.extend(self.commits_and_meetings(&span)?);

        let latest_list = tasks.clone().map(|task| task.date).max();
        let unfinished = tasks.filter(|task| !task.is_done && Some(task.date) == latest_list);
        let still_open = |open: &Loop| Fact {
            excerpt: open.quote.clone().unwrap_or_default(),
            ..Fact::new(open.mention(), span.contains(&open.since))
        };
        let carried = unfinished.map(Fact::of_task).chain(then.loops(&[])?.iter().map(still_open)).collect();

        let mut points = self.chores(period, &notes.tasks)?;
        if period.cadence != Cadence::Evening {
            points.splice(..0, self.overload(period, &notes.milestones)?);
        }
        if period.cadence == Cadence::Weekly {
            points.extend(self.thumbs_in(period, from)?);
        }
        points.retain(|point| self.covers(&point.label));
        Ok(Review { period, done, carried, heard, points })
    }

    /// What the owner wrote, and the latest that people wrote to them.
    fn correspondence(&self, span: &RangeInclusive<Timestamp>) -> Result<(Vec<Fact>, Vec<Fact>)> {
        let mails = self.index.conversations_since(*span.start(), *span.end())?;
        let (mut written, mut heard) = (Vec::new(), Vec::new());
        for letter in mails
            .iter()
            .rev()
            .filter(|item| self.holds(&item.connections))
            .filter_map(|item| Letter::of(self, item))
        {
            let fact = |phrase, who: String| {
                let title = self.phrases.subject(&letter.item.title);
                let line = self.phrases.say(phrase, &[("who", &who), ("title", &title)]);
                Fact::new(Mention { line, ..letter.item.mention() }, true)
            };
            if letter.is_own {
                written.push(fact("review_wrote", letter.recipients().next().map(name).unwrap_or_default()));
            } else if heard.len() < MOST_HEARD
                && letter.is_personal()
                && !letter.is_discarded()
                && !self.is_muted(letter.from)
                && !letter.reading(self)?.automated
            {
                heard.push(Fact { excerpt: self.excerpt(letter.item)?, ..fact("mail", name(letter.from)) });
            }
        }
        written.reverse();
        Ok((written, heard))
    }

    fn commits_and_meetings(&self, span: &RangeInclusive<Timestamp>) -> Result<Vec<Fact>> {
        let line = |phrase, title| self.phrases.say(phrase, &[("title", &self.phrases.title(title))]);
        let commits = self.index.own_commits(*span.start(), *span.end())?;
        let commits = commits.iter().filter(|commit| self.holds(&commit.connections)).map(|commit| {
            Fact::new(Mention { line: line("review_committed", &commit.title), ..commit.mention() }, true)
        });
        let mut meetings =
            self.agenda(*span.start(), shifted(*span.end(), jiff::SignedDuration::from_secs(1)))?;
        meetings.retain(|meeting| {
            meeting.is_appointment() && !meeting.is_unanswered && meeting.end <= self.moment.now
        });
        // A series has one line, after the meetings that were special.
        meetings.sort_by_key(|meeting| meeting.occurrence.recurring.then_some(meeting.id));
        meetings.dedup_by_key(|meeting| meeting.id);
        let meetings = meetings.iter().map(|meeting| {
            Fact::new(
                meeting.mention(&line("review_met", &meeting.occurrence.title)),
                !meeting.occurrence.recurring && span.contains(&meeting.known_at),
            )
        });
        Ok(commits.chain(meetings).collect())
    }
}
