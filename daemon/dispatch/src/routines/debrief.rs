//! After a meeting with one person: its points are dealt with, and the owner is asked what came of it.

use jiff::SignedDuration;
use matins_attention::Meeting;
use matins_domain::{Result, days, shifted};

use crate::Dispatcher;
use crate::schedule::{Job, Routine, Schedule};

/// Meetings run over.
const DELAY: SignedDuration = SignedDuration::from_mins(2);
/// A laptop that is shut during Friday's last meeting may stay so for a long weekend.
const DAYS_BACK: i64 = 4;

impl Schedule<'_> {
    /// A meeting that is cancelled or declined is not on the agenda, and so has none.
    pub fn debriefs(&self) -> Result<Vec<Job>> {
        let Self(scene) = self;
        let now = scene.moment.now;
        let meetings =
            scene.agenda(shifted(now, -days(DAYS_BACK)), shifted(now, SignedDuration::from_hours(2)))?;
        let job = |meeting: Meeting| Job {
            key: format!("debrief {} {}", meeting.id, meeting.start),
            due: shifted(meeting.end, DELAY),
            routine: Routine::Debrief(meeting.into()),
        };
        Ok(meetings.into_iter().filter(|meeting| scene.may_be_one_to_one(meeting)).map(job).collect())
    }
}

impl Dispatcher {
    pub(crate) fn debrief(&self, meeting: &Meeting) -> Result<()> {
        let scene = self.app.scene()?;
        let Some(with) = scene.around(meeting).partner(meeting)? else { return Ok(()) };
        scene.records.end_matters(&scene.points_shown_for(meeting)?, Some(scene.moment.now))?;
        scene
            .records
            .keep_sitting(&scene.sitting(meeting, &with), scene.question_after(meeting, &with)?.as_ref())
    }
}
