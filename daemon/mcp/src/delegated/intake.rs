//! Reads the new entries of a list in full, and enters them. One that cannot be read holds up no other.

use matins_domain::Failure;
use serde_json::json;

use super::entry::Part;
use super::feed::{Listing, Vetted};
use super::ledger::Ledger;

/// After so many, the fault is likely the server's, and the rest waits for the next sync.
const MOST_FAILURES: usize = 5;

pub(super) struct Intake<'a> {
    feed: &'a Vetted<'a>,
    /// Of each list.
    most_read: usize,
    put_off_before: Vec<String>,
    /// A stored mail never changes, so an entry gets a second try before it is taken as it was listed.
    pub put_off: Vec<String>,
    pub failures: Vec<Failure>,
}

impl<'a> Intake<'a> {
    pub fn new(feed: &'a Vetted<'a>, most_read: usize, put_off_before: Vec<String>) -> Self {
        Self { feed, most_read, put_off_before, put_off: Vec::new(), failures: Vec::new() }
    }

    /// Says whether all of its entries are new.
    pub async fn enter(&mut self, ledger: &mut Ledger<'_>, listing: &mut Listing<'_>, is_sent: bool) -> bool {
        let (keys, mut new) = (ledger.reader.keys(&listing.entries), 0);
        let count = keys.len();
        for (as_listed, key) in std::mem::take(&mut listing.entries).into_iter().zip(keys) {
            let mut entry = as_listed.clone();
            if ledger.needs_reading(&key, &entry) {
                new += 1;
                let is_put_off = match () {
                    // Some tools list nothing but ids.
                    () if new > self.most_read && entry.get(Part::TITLE).is_none() => continue,
                    () if new > self.most_read => false,
                    () if self.failures.len() >= MOST_FAILURES => true,
                    () => {
                        let failure = self.feed.enrich(&mut entry).await.err();
                        failure.map(|it| self.failures.push(it)).is_some()
                            && !self.put_off_before.contains(&key)
                    }
                };
                if is_put_off {
                    self.put_off.push(key.clone());
                    ledger.pass_over(key, &as_listed);
                    continue;
                }
            } else if entry.get(Part::TIME).is_none() {
                entry.fields["date"] = json!(ledger.time_of(&key));
            }
            ledger.enter(key, &as_listed, &entry, is_sent);
            listing.entries.push(entry);
        }
        new == count
    }
}
