//! A task whose box is ticked leaves no loop behind, so reviews keep their own note of it.

use jiff::Timestamp;
use matins_domain::{Id, Mention, Result, days, shifted};

use crate::{Loop, Scene};

const KEPT: &str = "ticked tasks";
/// For a monthly review that comes late.
const DAYS_KEPT: i64 = 40;

impl Scene<'_> {
    pub fn keep_for_reviews(&self, task: &Loop) -> Result<()> {
        let mut kept: Vec<(Timestamp, Mention)> = self.records.routine_state(KEPT)?;
        kept.retain(|(at, known)| known.id != task.id && *at > shifted(self.moment.now, -days(DAYS_KEPT)));
        kept.push((self.moment.now, task.mention()));
        self.records.keep_routine_state(KEPT, &kept)
    }

    pub(super) fn ticked_among(&self, closed: &[Id]) -> Result<Vec<Mention>> {
        let kept: Vec<(Timestamp, Mention)> = self.records.routine_state(KEPT)?;
        let tasks = kept.into_iter().map(|(_, task)| task);
        Ok(tasks.filter(|task| closed.contains(&task.id) && self.covers(&task.label)).collect())
    }
}
