//! When a failing channel is tried again, when it counts as dead, and how it comes back.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use jiff::{SignedDuration, Timestamp};
use matins_actions::App;
use matins_actions::routing::{Line, Switchboard};
use matins_domain::{Explain, Failure, Message, Remedy, Result, days, shifted};
use matins_store::{Detour, Passage, Setback};

use super::Outbox;
use crate::runner::pause;

/// They take 14 seconds, which is time for a network to come back after sleep.
pub(super) const QUICK_TRIES: u32 = 4;
/// An attempt that took this long has used up the time for all of them.
const HANGING: SignedDuration = SignedDuration::from_secs(30);
/// Pauses that an app asks for are waited out, up to this much in all.
const SHORT_PAUSES: Duration = Duration::from_mins(2);
const LONGEST_PAUSE: Duration = Duration::from_hours(24);
/// A message that waits tries the channel first, and makes a check needless.
const BEFORE_CHECK: SignedDuration = SignedDuration::from_mins(1);
const CHECK_PATIENCE: Duration = Duration::from_secs(15);

pub(super) fn backoff(earlier_failures: u32) -> SignedDuration {
    SignedDuration::from_secs(2 << earlier_failures.min(10)).min(SignedDuration::from_mins(5))
}

pub(super) fn note_failure(app: &App, channel: &str, failure: &Failure, began: Timestamp) -> Result<()> {
    let now = app.clock.now();
    app.note_outcome::<()>(channel, &Err(failure.clone()));
    app.records.update_setback(channel, |setback| set_back(setback, failure, began, now))
}

fn set_back(setback: &mut Setback, failure: &Failure, began: Timestamp, now: Timestamp) {
    (setback.failed_at, setback.is_demanded) = (now, failure.retry_after.is_some());
    if let Some(demanded) = failure.retry_after.map(|wait| wait.clamp(Duration::from_secs(1), LONGEST_PAUSE))
    {
        // Not `shifted`, which rounds down.
        setback.next_try = now.checked_add(demanded).unwrap_or(Timestamp::MAX);
        setback.demanded += demanded;
        setback.is_dead = setback.demanded > SHORT_PAUSES;
    } else {
        setback.next_try = shifted(now, backoff(setback.failures));
        setback.failures += 1;
        setback.is_dead |= failure.remedy != Remedy::Wait
            || setback.failures >= QUICK_TRIES
            || now.duration_since(began) >= HANGING;
    }
    // A check right after the failure shows whether checks can see this fault at all.
    setback.check_decides = setback.is_demanded || !setback.is_dead;
    setback.next_check =
        Some(if setback.check_decides { shifted(setback.next_try, BEFORE_CHECK) } else { now });
}

pub(super) fn note_success(app: &App, passage: &Passage) -> Result<()> {
    if matches!(passage.detour, Some(Detour::Failing | Detour::Limited)) {
        let setback = app.records.setbacks()?.remove(&passage.meant);
        if setback.is_some_and(|setback| !setback.has_given_way) {
            app.records.update_setback(&passage.meant, |setback| setback.has_given_way = true)?;
        }
    }
    recover(app, &passage.channel)
}

/// What has ended one channel's failures, such as the network coming back, may have ended the others' too.
fn recover(app: &App, channel: &str) -> Result<()> {
    let mut setbacks = app.records.setbacks()?;
    app.note_outcome(channel, &Ok(()));
    if setbacks.remove(channel).is_none() {
        return Ok(());
    }
    let mut others = setbacks.iter().filter(|(_, setback)| !setback.is_demanded);
    others.try_for_each(|(name, _)| {
        app.records.update_setback(name, |setback| setback.next_check = Some(app.clock.now()))
    })
}

fn is_check_due(line: &Line, now: Timestamp) -> bool {
    line.setback.as_ref().and_then(|setback| setback.next_check).is_some_and(|time| time <= now)
}

/// The news that a channel is failing waits for a check that may yet prove it wrong.
pub(super) fn awaits_check(board: &Switchboard, message: &Message, now: Timestamp) -> bool {
    board.subject_of(message).is_some_and(|line| is_check_due(line, now))
}

impl Outbox {
    /// Lets a failing channel come back without a message to try it with.
    pub async fn check_channels(&self, app: &Arc<App>) -> Result<()> {
        if app.records.setbacks()?.is_empty() {
            return Ok(());
        }
        let mut lines = Switchboard::of(app, &app.scene()?)?.lines;
        lines.retain(|line| is_check_due(line, app.clock.now()));
        join_all(lines.iter().map(|line| self.check(app, line))).await.into_iter().collect()
    }

    async fn check(&self, app: &Arc<App>, Line { name, setback, .. }: &Line) -> Result<()> {
        let _alone = {
            let mut taken = self.checking.lock();
            if taken.has_channel(name) {
                return Ok(());
            }
            self.checking.claim(&mut taken, name, "")
        };
        let outcome = check_live(app.clone(), name.clone()).await;
        let (stored, now) = (app.records.setbacks()?.remove(name), app.clock.now());
        // A message that was tried meanwhile knows better.
        let is_same = |stored: &Setback| setback.as_ref().is_some_and(|it| it.failed_at == stored.failed_at);
        match (outcome, stored.filter(is_same)) {
            (_, None) => Ok(()),
            (Ok(()), Some(setback)) if setback.check_decides => recover(app, name),
            (Ok(()), Some(_)) => {
                // Only a message can tell. An outage that none has met for a day is taken to be over.
                let trouble = app.records.troubles()?.into_iter().find(|trouble| trouble.subject == *name);
                let may_pass = trouble.is_some_and(|trouble| trouble.failure.remedy == Remedy::Wait);
                app.records.update_setback(name, |setback| {
                    (setback.next_check, setback.check_decides) =
                        (may_pass.then(|| shifted(now, days(1))), may_pass);
                })
            }
            (Err(failure), Some(_)) => {
                app.note_outcome::<()>(name, &Err(failure.clone()));
                app.records.update_setback(name, |setback| {
                    set_back(setback, &failure, now, now);
                    setback.next_check =
                        now.checked_add(pause(&failure, setback.failures.max(QUICK_TRIES))).ok();
                    setback.check_decides = true;
                })
            }
        }?;
        app.stirred.notify_one();
        Ok(())
    }
}

/// On a thread of its own, since an integration's futures cannot change threads.
pub(crate) async fn check_live(app: Arc<App>, name: String) -> Result<()> {
    let check = move || {
        let connection = app.wiring.with_secret(&app.config.current().connection(&name)?.connection)?;
        let checked = app.wiring.integration(&connection.kind)?.check(&connection);
        matins_actions::block_on(async { tokio::time::timeout(CHECK_PATIENCE, checked).await })?
            .map_err(|_| Failure::wait("it does not answer"))?
    };
    tokio::task::spawn_blocking(check).await.or_wait("the check crashed")?
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many failures in a row, each of which took so long, make a channel dead.
    fn deadly(failure: &Failure, seconds: i64) -> usize {
        let (mut setback, began) = (Setback::default(), Timestamp::UNIX_EPOCH);
        let mut is_dead = |_: &usize| {
            set_back(&mut setback, failure, began, matins_domain::instant(seconds));
            setback.is_dead
        };
        (1..1000).find(&mut is_dead).unwrap()
    }

    #[test]
    fn the_kind_of_failure_decides_how_soon_a_channel_gives_way() {
        let limited = |seconds| Failure::wait("429").retry_after(Duration::from_secs(seconds));
        assert_eq!(deadly(&Failure::sign_in("revoked"), 0), 1);
        assert_eq!(deadly(&Failure::wait("down"), 0), 4);
        assert_eq!(deadly(&Failure::wait("silent"), 60), 1);
        assert_eq!([0, 10, 121, u64::MAX].map(|seconds| deadly(&limited(seconds), 0)), [121, 13, 1, 1]);
    }
}
