//! Has the mail accounts tidy their mail, shows it in the index, and takes it back.

use std::collections::BTreeMap;
use std::mem::discriminant;
use std::time::Duration;

use matins_domain::{Chore, Details, Failure, FolderRole, Id, Location, Remedy, Result, Tidied, Tidying};
use matins_store::{Relocation, Stored};
use serde::{Deserialize, Serialize};

use crate::App;
use crate::change::Inverse;

/// For a sync that is under way. A first one may take hours, and the next puts right what it has missed.
const PATIENCE: Duration = Duration::from_secs(3);

/// What takes back the change to one copy of a mail. Its JSON form is stored: only ever add to it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Reversal {
    item: Id,
    connection: String,
    /// Where the copy was left. It has another key after a later move and its undoing.
    folder: String,
    key: String,
    tidying: Tidying,
}

#[derive(Default)]
pub(crate) struct Outcome {
    /// The mails of which any copy has changed, in the order in which they were given.
    pub changed: Vec<Id>,
    /// The mails of which any copy could not be changed, with why.
    pub failed: Vec<(Id, Failure)>,
    /// Those of which that is not known.
    pub unknown: Vec<(Id, Failure)>,
    /// Those of several tidyings may be joined, the earliest first.
    pub reversals: Vec<Reversal>,
}

impl Outcome {
    pub fn inverse(&self) -> Option<Inverse> {
        (!self.reversals.is_empty()).then(|| Inverse::Tidied(self.reversals.clone()))
    }
}

/// With one connection to each account. Mail that is so already appears nowhere in the outcome.
pub(crate) fn tidy(app: &App, mails: &[Stored], tidying: &Tidying) -> Result<Outcome> {
    let mut by_account = BTreeMap::<String, Vec<(Id, Chore)>>::new();
    for mail in mails {
        for (connection, location) in copies(app.index.locations(mail)?, tidying) {
            by_account.entry(connection).or_default().push((mail.id, chore(mail, location, tidying)));
        }
    }
    let mut outcome = Outcome::default();
    for (connection, chores) in by_account {
        for (item, tidied) in perform(app, &connection, chores) {
            match tidied {
                Tidied::Done { now, inverse: tidying } => {
                    let (connection, Location { folder, key, .. }) = (connection.clone(), *now);
                    outcome.reversals.push(Reversal { item, connection, folder, key, tidying });
                }
                Tidied::Unchanged => {}
                Tidied::Gone => {
                    let failure = Failure::wait("it has been moved or deleted since the last sync");
                    outcome
                        .failed
                        .push((item, failure.with_fix("Say /sync or run `matins sync`, and try again.")));
                }
                Tidied::Failed(failure) => outcome.failed.push((item, failure)),
                Tidied::Unknown(failure) => outcome.unknown.push((item, failure)),
            }
        }
    }
    let has_changed = |id: &Id| outcome.reversals.iter().any(|reversal| reversal.item == *id);
    outcome.changed = mails.iter().map(|mail| mail.id).filter(has_changed).collect();
    Ok(outcome)
}

/// Marks go on every copy. A move takes each account's most prominent one, and leaves those that the
/// owner has filed elsewhere.
fn copies(mut all: Vec<(String, Location)>, tidying: &Tidying) -> Vec<(String, Location)> {
    let rank = |location: &Location| match location.role {
        FolderRole::Inbox => 0,
        FolderRole::Other => 1,
        FolderRole::Junk | FolderRole::Trash => 2,
        FolderRole::Sent | FolderRole::Drafts => 3,
    };
    if all.iter().any(|(_, location)| !location.flags.deleted) {
        all.retain(|(_, location)| !location.flags.deleted);
    }
    let is_in_inbox = |(_, location): &(String, Location)| location.role == FolderRole::Inbox;
    match tidying {
        Tidying::Archive if all.iter().any(is_in_inbox) => all.retain(is_in_inbox),
        Tidying::Move(_) => {
            all.sort_by_key(|(_, location)| rank(location));
            let mut first = BTreeMap::new();
            all.retain(|(connection, it)| {
                *first.entry(connection.clone()).or_insert_with(|| it.folder.clone()) == it.folder
            });
        }
        _ => {}
    }
    all
}

fn chore(mail: &Stored, location: Location, tidying: &Tidying) -> Chore {
    let message_id = if let Details::Mail(mail) = &mail.details { mail.message_id.clone() } else { None };
    Chore { tidying: tidying.clone(), location, message_id }
}

fn perform(app: &App, connection: &str, chores: Vec<(Id, Chore)>) -> Vec<(Id, Tidied)> {
    let (items, chores): (Vec<Id>, Vec<Chore>) = chores.into_iter().unzip();
    // A sync that goes from folder to folder meanwhile may find the mail in neither, and take it for deleted.
    let _turn =
        super::wait_for(async || Ok(tokio::time::timeout(PATIENCE, app.turn_to_sync(connection)).await));
    let outcomes = super::with_source(app, connection, async |source| source.tidy(&chores).await)
        .unwrap_or_else(|failure| vec![Tidied::Failed(failure); chores.len()]);
    let relocation = |((item, chore), tidied): ((&Id, Chore), &Tidied)| match tidied {
        Tidied::Done { now, .. } => {
            Some(Relocation { item: *item, earlier: chore.location, now: (**now).clone() })
        }
        _ => None,
    };
    let relocations = items.iter().zip(chores).zip(&outcomes).filter_map(relocation).collect();
    // The mail has been changed whatever the index says, and the next sync will find that.
    if let Err(failure) = app.writer().and_then(|writer| writer.relocate(connection, relocations)) {
        tracing::warn!("{connection}: the index does not show the tidied mail yet: {failure}");
    }
    items.into_iter().zip(outcomes).collect()
}

/// A mail that the owner has moved since stays where it is, which is remarked on. After a failure,
/// the same reversals can be tried again.
pub(crate) fn untidy(app: &App, reversals: &[Reversal]) -> Result<Option<String>> {
    let is_alike = |one: &Reversal, other: &Reversal| {
        one.connection == other.connection && discriminant(&one.tidying) == discriminant(&other.tidying)
    };
    let (mut overtaken, mut failures) = (0, Vec::new());
    for round in reversals.chunk_by(is_alike).rev() {
        let mut chores = Vec::new();
        for reversal in round.iter().rev() {
            match reversal.chore(app, &chores)? {
                Some(chore) => chores.push((reversal.item, chore)),
                None => overtaken += 1,
            }
        }
        let Some(first) = round.first().filter(|_| !chores.is_empty()) else { continue };
        for (_, tidied) in perform(app, &first.connection, chores) {
            match tidied {
                Tidied::Done { .. } | Tidied::Unchanged => {}
                Tidied::Gone => overtaken += 1,
                Tidied::Failed(failure) | Tidied::Unknown(failure) => failures.push(failure),
            }
        }
    }
    if let Some(failure) = failures.into_iter().min_by_key(|failure| failure.remedy == Remedy::Rephrase) {
        return Err(failure);
    }
    match overtaken {
        0 => Ok(None),
        all if all == reversals.len() => {
            Err(Failure::rephrase("that mail has been moved again since, and stays as it is"))
        }
        some => Ok(Some(app.scene()?.phrases.count("tidy_overtaken", some))),
    }
}

impl Reversal {
    /// `None` if the copy is no longer where it was left. Those in `taken` are other reversals' copies.
    fn chore(&self, app: &App, taken: &[(Id, Chore)]) -> Result<Option<Chore>> {
        let Some(mail) = app.index.item(self.item)? else { return Ok(None) };
        let is_free = |location: &Location| {
            taken.iter().all(|(_, chore)| chore.location != *location || chore.tidying != self.tidying)
        };
        let mut copies = app.index.locations(&mail)?;
        copies.retain(|(connection, location)| *connection == self.connection && is_free(location));
        let is_only_one = copies.len() == 1;
        let fit = |location: &Location| match &self.tidying {
            _ if location.folder == self.folder => Some(if location.key == self.key { 0 } else { 2 }),
            // It is back already, which the source will confirm. A copy that was there before stays.
            Tidying::Return(folder) => (location.folder == *folder).then_some(1),
            Tidying::Relabel { .. } => None,
            // A mark has gone along with the mail.
            _ => is_only_one.then_some(3),
        };
        let fitting = copies.into_iter().filter_map(|(_, location)| Some((fit(&location)?, location)));
        Ok(fitting.min_by_key(|(fit, _)| *fit).map(|(_, location)| chore(&mail, location, &self.tidying)))
    }
}
