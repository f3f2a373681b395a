//! For how long a model that has failed is passed over. A rest is a row, so it outlasts a restart.

use std::time::Duration;

use jiff::Timestamp;
use matins_actions::Served;
use matins_domain::{Failure, Result};
use matins_store::Rest;

use crate::Agent;

/// It doubles with each further failure in a row.
const FIRST_REST: Duration = Duration::from_secs(30);
const LONGEST_REST: Duration = Duration::from_mins(15);
const LONGEST_DEMAND: Duration = Duration::from_hours(24);

fn after(failure: &Failure, earlier_failures: u32, now: Timestamp) -> Rest {
    let length = match failure.retry_after {
        Some(demanded) => demanded.min(LONGEST_DEMAND),
        None => (FIRST_REST * (1 << earlier_failures.min(10))).min(LONGEST_REST),
    };
    Rest {
        until: now.checked_add(length).unwrap_or(now),
        is_demanded: failure.retry_after.is_some(),
        failures: earlier_failures.saturating_add(1),
    }
}

/// Servers keep real time, so a replay and a trial go by the real home's rests.
impl Agent {
    /// `None` unless it rests now.
    pub(crate) fn rest_of(&self, served: &Served) -> Result<Option<Rest>> {
        let rest = self.payer.records.rest_of(&served.connection, &served.id)?;
        Ok(rest.filter(|rest| rest.until > self.payer.clock.now()))
    }

    pub(crate) fn begin_rest(&self, Served { connection, id, .. }: &Served, failure: &Failure) -> Result<()> {
        let records = &self.payer.records;
        let earlier_failures = records.rest_of(connection, id)?.map_or(0, |rest| rest.failures);
        records.begin_rest(connection, id, after(failure, earlier_failures, self.payer.clock.now()))
    }

    pub(crate) fn end_rest(&self, served: &Served) -> Result<()> {
        self.payer.records.end_rest(&served.connection, &served.id, self.payer.clock.now())
    }

    pub(crate) fn still_resting(&self, served: &Served, rest: Rest) -> Result<Failure> {
        let moment = self.payer.moment(&self.payer.config.current())?;
        let until = moment.local(rest.until).strftime("%a %H:%M:%S");
        let failure =
            Failure::wait(format_args!("{} has asked not to be called before {until}", served.name()));
        Ok(failure.retry_after(rest.until.duration_since(moment.now).try_into().unwrap_or_default()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rest_grows_with_the_failures_unless_the_server_names_one() {
        let seconds =
            |failure: &Failure, earlier| after(failure, earlier, Timestamp::UNIX_EPOCH).until.as_second();
        let down = Failure::wait("down");
        assert_eq!([0, 1, 4, 5, u32::MAX].map(|earlier| seconds(&down, earlier)), [30, 60, 480, 900, 900]);
        let limited = |wait| seconds(&down.clone().retry_after(Duration::from_secs(wait)), 3);
        assert_eq!([0, 2, 3600, u64::MAX].map(limited), [0, 2, 3600, 86_400]);
    }
}
