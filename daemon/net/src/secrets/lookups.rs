//! What commands have answered, kept in memory so that a password manager is not asked at every poll.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use matins_domain::{Explain, Failure, Reference, Result, Secret};

use super::reference::read;

/// For how long a command may hold up the daemon. It then goes on by itself.
const DAEMONS_WAIT: Duration = Duration::from_secs(5);
/// Before a command that has failed is run again. It doubles with each failure.
const FIRST_REST: Duration = Duration::from_secs(1);
const LONGEST_REST: Duration = Duration::from_mins(10);

/// Shared, since every action opens its connection anew.
static LOOKUPS: Mutex<Vec<Lookup>> = Mutex::new(Vec::new());
static ANSWERED: Condvar = Condvar::new();

struct Lookup {
    reference: Reference,
    /// When it began, or once it has an outcome, when it ended.
    since: Instant,
    outcome: Option<Result<Secret>>,
    failures: u32,
}

impl Lookup {
    fn is_due_again(&self) -> bool {
        let rest = (FIRST_REST * (1 << self.failures.saturating_sub(1).min(10))).min(LONGEST_REST);
        matches!(self.outcome, Some(Err(_))) && self.since.elapsed() >= rest
    }
}

/// Blocks. Callers that come at once share one run of a command.
pub fn look_up(reference: &Reference) -> Result<Secret> {
    if !matches!(reference, Reference::Command(_)) {
        return read(reference);
    }
    let mut lookups = lock();
    if find(&lookups, reference).is_none_or(Lookup::is_due_again) {
        begin(&mut lookups, reference)?;
    }
    loop {
        let Some(Lookup { since, outcome, .. }) = find(&lookups, reference) else {
            begin(&mut lookups, reference)?;
            continue;
        };
        if let Some(outcome) = outcome {
            return outcome.clone();
        }
        let left =
            if super::is_daemon() { DAEMONS_WAIT.saturating_sub(since.elapsed()) } else { DAEMONS_WAIT };
        if left.is_zero() {
            return Err(Failure::wait(format_args!("the secret's command {reference} has not answered yet"))
                .with_fix("If your password manager is asking for something, answer it."));
        }
        lookups = ANSWERED.wait_timeout(lookups, left).unwrap_or_else(PoisonError::into_inner).0;
    }
}

/// The next look-up runs the command again, unless it is running now.
pub(super) fn forget(reference: &Reference) {
    lock().retain(|lookup| lookup.reference != *reference || lookup.outcome.is_none());
}

fn begin(lookups: &mut Vec<Lookup>, reference: &Reference) -> Result<()> {
    let asked = reference.clone();
    let run = move || {
        let outcome = read(&asked);
        if let Some(lookup) = lock().iter_mut().find(|lookup| lookup.reference == asked) {
            lookup.failures = if outcome.is_ok() { 0 } else { lookup.failures + 1 };
            (lookup.since, lookup.outcome) = (Instant::now(), Some(outcome));
        }
        ANSWERED.notify_all();
    };
    std::thread::Builder::new().name("secret".into()).spawn(run).or_wait("cannot start a thread")?;
    let failures = find(lookups, reference).map_or(0, |lookup| lookup.failures);
    lookups.retain(|lookup| lookup.reference != *reference);
    lookups.push(Lookup { reference: reference.clone(), since: Instant::now(), outcome: None, failures });
    Ok(())
}

fn find<'a>(lookups: &'a [Lookup], reference: &Reference) -> Option<&'a Lookup> {
    lookups.iter().find(|lookup| lookup.reference == *reference)
}

fn lock() -> MutexGuard<'static, Vec<Lookup>> {
    LOOKUPS.lock().unwrap_or_else(PoisonError::into_inner)
}
