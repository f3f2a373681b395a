//! What commands and the keychain have answered. It is kept in memory, so that a password manager is
//! not asked at every poll, and a prompt to unlock one holds nothing up for long.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use matins_domain::{Explain, Failure, Reference, Result, Secret};

use super::keychain::Slot;
use super::reference::read;

/// For how long a look-up may hold up the daemon. It then goes on by itself.
const DAEMONS_WAIT: Duration = Duration::from_secs(5);
/// Before one that has failed is made again. It doubles with each failure.
const FIRST_REST: Duration = Duration::from_secs(1);
const LONGEST_REST: Duration = Duration::from_mins(10);

/// Shared, since every action opens its connection anew.
static LOOKUPS: Mutex<Vec<Lookup>> = Mutex::new(Vec::new());
static ANSWERED: Condvar = Condvar::new();

#[derive(Clone, PartialEq)]
pub(super) enum Keeping {
    Command(Reference),
    Keychain { name: String, slot: Slot },
}

impl Keeping {
    fn read(&self) -> Result<Secret> {
        match self {
            Self::Command(reference) => read(reference),
            Self::Keychain { name, slot } => slot.read(name),
        }
    }

    /// A refresh token moves to a new slot whenever it is rotated.
    fn supersedes(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Keychain { name, .. }, Self::Keychain { name: other, .. }) => name == other,
            _ => self == other,
        }
    }

    fn silence(&self) -> Failure {
        match self {
            Self::Command(reference) => {
                Failure::wait(format_args!("the secret's command {reference} has not answered yet"))
                    .with_fix("If your password manager is asking for something, answer it.")
            }
            Self::Keychain { .. } => {
                Failure::wait("the OS keychain has not answered yet").with_fix("If it is locked, unlock it.")
            }
        }
    }
}

struct Lookup {
    keeping: Keeping,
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

/// Blocks.
pub fn look_up(reference: &Reference) -> Result<Secret> {
    match reference {
        Reference::Command(_) => ask(&Keeping::Command(reference.clone())),
        _ => read(reference),
    }
}

/// Callers that come at once share one look-up.
pub(super) fn ask(keeping: &Keeping) -> Result<Secret> {
    let mut lookups = lock();
    if find(&lookups, keeping).is_none_or(Lookup::is_due_again) {
        begin(&mut lookups, keeping)?;
    }
    loop {
        let Some(Lookup { since, outcome, .. }) = find(&lookups, keeping) else {
            begin(&mut lookups, keeping)?;
            continue;
        };
        if let Some(outcome) = outcome {
            return outcome.clone();
        }
        let left =
            if super::is_daemon() { DAEMONS_WAIT.saturating_sub(since.elapsed()) } else { DAEMONS_WAIT };
        if left.is_zero() {
            return Err(keeping.silence());
        }
        lookups = ANSWERED.wait_timeout(lookups, left).unwrap_or_else(PoisonError::into_inner).0;
    }
}

/// The next look-up asks again, unless one is under way.
pub(super) fn forget(keeping: &Keeping) {
    lock().retain(|lookup| lookup.keeping != *keeping || lookup.outcome.is_none());
}

fn begin(lookups: &mut Vec<Lookup>, keeping: &Keeping) -> Result<()> {
    let asked = keeping.clone();
    let run = move || {
        let outcome = asked.read();
        if let Some(lookup) = lock().iter_mut().find(|lookup| lookup.keeping == asked) {
            lookup.failures = if outcome.is_ok() { 0 } else { lookup.failures + 1 };
            (lookup.since, lookup.outcome) = (Instant::now(), Some(outcome));
        }
        ANSWERED.notify_all();
    };
    std::thread::Builder::new().name("secret".into()).spawn(run).or_wait("cannot start a thread")?;
    let failures = find(lookups, keeping).map_or(0, |lookup| lookup.failures);
    lookups.retain(|lookup| lookup.outcome.is_none() || !keeping.supersedes(&lookup.keeping));
    lookups.push(Lookup { keeping: keeping.clone(), since: Instant::now(), outcome: None, failures });
    Ok(())
}

fn find<'a>(lookups: &'a [Lookup], keeping: &Keeping) -> Option<&'a Lookup> {
    lookups.iter().find(|lookup| lookup.keeping == *keeping)
}

fn lock() -> MutexGuard<'static, Vec<Lookup>> {
    LOOKUPS.lock().unwrap_or_else(PoisonError::into_inner)
}
