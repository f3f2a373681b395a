//! What bears on one person: mail with their name, notes with it in the title, and open pull requests.

use jiff::Timestamp;
use matins_domain::{Result, Ticket};
use rusqlite::params;

use super::code::PLACES;
use super::read::select;
use super::search::{mail_naming, writings_titled};
use super::{Index, Stored, docs};

/// The newest matches that are looked at.
const MOST_MATCHES: usize = 300;

impl Index {
    /// Mail of this stretch with the word in a sender's or recipient's name or address, without bulk mail.
    pub fn mail_with_person(&self, word: &str, from: Timestamp, until: Timestamp) -> Result<Vec<Stored>> {
        let condition = "EXISTS (SELECT 1 FROM mails WHERE doc = search.rowid AND conversational)";
        self.newest_matching(&mail_naming(word), condition, from, until)
    }

    /// Notes and pages, also of memory, that were edited in this stretch and have the word in their titles.
    pub fn writings_titled(&self, word: &str, from: Timestamp, until: Timestamp) -> Result<Vec<Stored>> {
        self.newest_matching(&writings_titled(word), "true", from, until)
    }

    /// Those last changed in this stretch, the longest ago first.
    pub fn open_pulls(&self, from: Timestamp, until: Timestamp) -> Result<Vec<Stored>> {
        let selection = format!(
            "WHERE i.doc IN ({PLACES} WHERE folder IN (?, ?)) AND i.kind = 'pull' AND i.known_at BETWEEN ? AND ?
             AND i.details ->> '$.ticket.state' = 'open' ORDER BY i.known_at"
        );
        let key = params![Ticket::DEMANDING, Ticket::OTHERS, from.as_second(), until.as_second()];
        self.0.with(|db| select(db, &selection, key))
    }

    fn newest_matching(
        &self,
        expression: &str,
        condition: &str,
        from: Timestamp,
        until: Timestamp,
    ) -> Result<Vec<Stored>> {
        let selection = format!(
            "WHERE i.doc IN (SELECT rowid FROM search WHERE search MATCH ? AND rowid BETWEEN ? AND ?
                             AND {condition} ORDER BY rowid DESC LIMIT {MOST_MATCHES})
             AND i.known_at <= ? ORDER BY i.doc DESC"
        );
        let (first, last) = (*docs::of_day(from).start(), *docs::of_day(until).end());
        self.0.with(|db| select(db, &selection, params![expression, first, last, until.as_second()]))
    }
}
