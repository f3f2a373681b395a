//! A time limit that counts the machine's sleep, which timers leave out.

use std::time::Duration;

use matins_domain::{Clock, Failure, Result};
use tokio::time::sleep;

const GLANCE: Duration = Duration::from_secs(5);

/// For waiting on a socket, which stays silent if it died meanwhile.
pub async fn within<T>(
    limit: Duration,
    clock: &dyn Clock,
    waiting: impl Future<Output = Result<T>>,
) -> Result<T> {
    let start = clock.now();
    let overdue = async {
        while clock.now().duration_since(start).unsigned_abs() < limit {
            sleep(GLANCE).await;
        }
    };
    tokio::select! {
        // After a sleep, an answer may be waiting as well.
        biased;
        outcome = waiting => outcome,
        () = overdue => Err(Failure::wait("the connection has gone silent")),
    }
}

#[cfg(test)]
mod tests {
    use matins_domain::{VirtualClock, instant};

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_sleep_counts_though_no_timer_has_seen_it() {
        let clock = VirtualClock::at(instant(0));
        let answered_after = async |slept| {
            clock.set(instant(slept));
            sleep(GLANCE * 2).await;
            Ok(())
        };
        assert!(within(Duration::from_mins(1), &clock, answered_after(30)).await.is_ok());
        assert!(within(Duration::from_mins(1), &clock, answered_after(3600)).await.is_err());
    }
}
