//! The filters that ask where a mail lies, how it is marked and what its class is, which
//! the full-text index does not know.

use std::ops::RangeInclusive;

use matins_domain::{Class, FolderRole, folded_label};

use crate::CONVERSATION;
use crate::database::{Sql, to_json};
use crate::index::marks::role_bit;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Places {
    /// Folded.
    labels: Vec<String>,
    is_in_inbox: bool,
    is_unread: bool,
    classes: Vec<Class>,
    /// The only exchanges of the conversation that may be found.
    pub exchanges: Option<RangeInclusive<i64>>,
}

impl Places {
    /// `None` if this is no such filter.
    pub fn take(&mut self, name: &str, value: &str) -> Option<()> {
        match (name, value) {
            ("label", label) => self.labels.push(folded_label(label)),
            ("in", "inbox") => self.is_in_inbox = true,
            ("is", "unread") => self.is_unread = true,
            ("is", class) => self.classes.push(class.parse().ok()?),
            _ => return None,
        }
        Some(())
    }

    /// The value of `:labels`: each as it stands in the column.
    pub fn labels(&self) -> Sql<String> {
        to_json(&self.labels.iter().map(|label| Ok(to_json(label)? + ":")).collect::<Sql<Vec<_>>>()?)
    }

    /// SQL on the row number `doc`. It holds nothing that was typed.
    pub fn condition(&self, doc: &str) -> String {
        // The `+` keeps SQLite from asking FTS5 once for each row of a list. Without FTS5, the list leads.
        let plus = if doc.starts_with("search") { "+" } else { "" };
        let among = |index: &str, test: String| {
            format!("{plus}{doc} IN (SELECT doc FROM locations INDEXED BY {index} WHERE {test})")
        };
        let labelled = |place| {
            among("locations_labelled", format!("labels IS NOT NULL AND instr(labels, :labels ->> {place})"))
        };
        let (inbox, other) = (role_bit(FolderRole::Inbox), role_bit(FolderRole::Other));
        let mut parts = vec![":labels IS NOT NULL".to_owned()];
        parts.extend((0..self.labels.len()).map(labelled));
        let classed =
            |class: &Class| format!("{plus}{doc} IN (SELECT doc FROM mails WHERE class = {})", *class as u8);
        parts.extend(self.classes.iter().map(classed));
        parts.extend(self.is_in_inbox.then(|| among("locations_doc", format!("marks & {inbox}"))));
        parts.extend(self.exchanges.as_ref().map(|entries| {
            let (first, last) = (entries.start(), entries.end());
            format!(
                "{doc} NOT IN (SELECT doc FROM locations WHERE CAST(key AS INTEGER) NOT BETWEEN {first} AND {last}
                               AND source = (SELECT source FROM sources WHERE name = '{CONVERSATION}'))"
            )
        }));
        if self.is_unread {
            // The lowest bit of the marks is "seen".
            parts.push(among("locations_unseen", format!("marks & {} AND NOT marks & 1", inbox | other)));
            parts.push(format!("NOT EXISTS (SELECT 1 FROM locations WHERE doc = {doc} AND marks & 1)"));
            parts.push(format!("EXISTS (SELECT 1 FROM mails WHERE doc = {doc})"));
        }
        parts.join(" AND ")
    }
}
