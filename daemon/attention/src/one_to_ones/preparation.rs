//! What to bring to a meeting with one person, and its layout on one phone screen.

use matins_domain::{About, Id, Label, Mention, Person, Result, days, shifted};
use schemars::JsonSchema;
use serde::Serialize;

use super::agreed;
use super::notes::Excerpt;
use super::people::{Contact, is_same_person};
use crate::{Loop, LoopKind, Meeting, Scene};

/// In an alert. What was saved for the meeting has as much room as when it is asked for.
const LINES_PER_PART: usize = 3;
const MOST_LINES_PER_PART: usize = 10;
/// So that a weekly meeting is told again, and a daily one is not.
const DAYS_TOLD: i64 = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Raise,
    YouOwe,
    TheyOwe,
    Stuck,
}

pub struct Preparation {
    pub with: Contact,
    /// In the order of their parts.
    pub lines: Vec<(Part, Mention)>,
    pub notes: Option<Excerpt>,
    /// The items on which the lines rest.
    pub(crate) sources: Vec<Id>,
    /// The loops whose last day is today.
    due_today: Vec<Id>,
}

impl Scene<'_> {
    /// Without the notes, which are read from memory. `loops` are the open ones.
    pub fn preparation(&self, with: Contact, mut loops: Vec<Loop>) -> Result<Preparation> {
        let is_theirs = |person: &Person| is_same_person(person, &with.person);
        let mut pulls = self.pulls_with(&with.person)?;
        let mut faded = agreed::faded_since_last_meeting(self, &with.person)?;
        // A snooze may have kept it.
        faded.retain(|old| loops.iter().all(|open| open.id != old.id));
        loops.extend(faded);
        loops.retain(|open| match open.kind {
            LoopKind::Reply | LoopKind::Waiting | LoopKind::Promise => {
                open.person.as_ref().is_some_and(is_theirs)
            }
            LoopKind::Review => open.sources.iter().any(|source| pulls.theirs.contains(source)),
            _ => false,
        });
        let sources: Vec<Id> = loops.iter().flat_map(|open| open.sources.clone()).collect();
        pulls.stuck.retain(|pull| !sources.contains(&pull.id));
        let (awaited, owed): (Vec<&Loop>, Vec<&Loop>) =
            loops.iter().partition(|open| open.kind == LoopKind::Waiting);
        let points = self.points()?.into_iter().filter(|point| is_theirs(&point.person));
        let parts: [(Part, Vec<Mention>); 4] = [
            (Part::Raise, points.map(|point| self.mention_of_matter(&point)).collect()),
            (Part::YouOwe, owed.into_iter().map(Loop::mention).collect()),
            (Part::TheyOwe, awaited.into_iter().map(Loop::mention).chain(pulls.to_review).collect()),
            (Part::Stuck, pulls.stuck),
        ];
        let lines =
            parts.into_iter().flat_map(|(part, lines)| lines.into_iter().map(move |line| (part, line)));
        let due_today = loops.iter().filter(|open| open.due == Some(self.moment.today())).map(|open| open.id);
        Ok(Preparation { lines: lines.collect(), notes: None, due_today: due_today.collect(), sources, with })
    }

    /// Where channels keep work and home apart, a meeting draws on its own sphere alone.
    #[must_use]
    pub fn around(&self, meeting: &Meeting) -> Self {
        match self.is_divided() {
            true => self.clone().within(self.spheres_of(&Label::of(&meeting.connections))),
            false => self.clone(),
        }
    }

    /// Whether its alert would have a point to raise, something due today, or a line that none has had this week.
    pub(crate) fn has_one_to_one_news(&self, meeting: &Meeting) -> Result<bool> {
        let scene = self.around(meeting);
        let Some(with) = scene.partner(meeting)? else { return Ok(false) };
        let loops = scene.focused_on_person(&with.person).loops(&[])?;
        let preparation = scene.preparation(with, loops)?;
        let alerts = self.records.alerts_since(shifted(self.moment.now, -days(DAYS_TOLD)))?;
        let was_told = |id| alerts.iter().flat_map(|alert| &alert.about.mentions).any(|told| told.id == id);
        let mut shown = preparation.parts(true).flat_map(|(shown, _)| shown);
        Ok(shown.any(|(part, line)| {
            *part == Part::Raise || preparation.due_today.contains(&line.id) || !was_told(line.id)
        }))
    }
}

impl Preparation {
    /// Each part's lines, and how many more it has.
    pub fn parts(&self, is_alert: bool) -> impl Iterator<Item = (&[(Part, Mention)], usize)> {
        self.lines.chunk_by(|one, next| one.0 == next.0).map(move |lines| {
            let room =
                if is_alert && lines[0].0 != Part::Raise { LINES_PER_PART } else { MOST_LINES_PER_PART };
            (&lines[..lines.len().min(room)], lines.len().saturating_sub(room))
        })
    }

    pub fn heading(&self, scene: &Scene, part: Part) -> String {
        let phrase = match part {
            Part::Raise => "prep_raise",
            Part::YouOwe => "prep_you_owe",
            Part::TheyOwe => "prep_they_owe",
            Part::Stuck => "prep_stuck",
        };
        scene.phrases.get(phrase).to_owned()
    }

    pub fn notes_heading(&self, scene: &Scene, notes: &Excerpt) -> String {
        scene.phrases.say("prep_notes", &[("when", &scene.phrases.day(&scene.moment, notes.date))])
    }

    /// A paragraph for each part that has anything. The lines are numbered throughout.
    pub fn word(&self, scene: &Scene, is_alert: bool, about: &mut About) -> Vec<String> {
        about.label.absorb(&self.with.label);
        let mut place = 0;
        let mut numbered = |mention: &Mention| {
            place += 1;
            about.mention(Mention { place: Some(place), ..mention.clone() });
            format!("\n{place}. {}", mention.line)
        };
        let mut paragraphs = Vec::new();
        for (shown, more) in self.parts(is_alert) {
            let mut paragraph = self.heading(scene, shown[0].0);
            paragraph.extend(shown.iter().map(|(_, mention)| numbered(mention)));
            paragraph.extend((more > 0).then(|| format!("\n{}", scene.phrases.count("more_events", more))));
            paragraphs.push(paragraph);
        }
        paragraphs.extend(
            self.notes.iter().map(|notes| self.notes_heading(scene, notes) + &numbered(&notes.mention)),
        );
        paragraphs
    }
}
