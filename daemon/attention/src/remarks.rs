use jiff::civil::Date;
use matins_domain::{Id, Result, Spheres};
use serde::{Deserialize, Serialize};

use crate::{Remark, Scene};

/// What a model saw for the last brief, and what it said.
#[derive(Default, Serialize, Deserialize)]
pub struct LastBrief {
    pub date: Option<Date>,
    pub voice: String,
    pub seen: Vec<Id>,
    pub remarks: Vec<Remark>,
}

impl LastBrief {
    /// The name under which it is kept.
    pub const STATE: &str = "brief";

    /// Yesterday's "by tomorrow" would be wrong today.
    pub fn remarks_on(self, today: Date) -> Vec<Remark> {
        if self.date == Some(today) { self.remarks } else { Vec::new() }
    }
}

impl Scene<'_> {
    pub fn todays_remarks(&self) -> Result<Vec<Remark>> {
        let mut remarks = Vec::new();
        for spheres in [Spheres::Both, Spheres::Work, Spheres::Personal] {
            let last: LastBrief =
                self.records.routine_state(&self.clone().within(spheres).key(LastBrief::STATE))?;
            for remark in last.remarks_on(self.moment.today()) {
                let is_new = remarks.iter().all(|known: &Remark| known.id != remark.id);
                remarks.extend((is_new && self.covers(&remark.label)).then_some(remark));
            }
        }
        Ok(remarks)
    }
}
