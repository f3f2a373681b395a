//! Applies one batch, and decides what in it is news.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use matins_domain::{Batch, Change, Details, FolderRole, Item, Location};
use rusqlite::{Connection, params};

use super::items::{self, Placed};
use super::{papers, readings, recall};
use crate::database::{Columns, Sql, Statements};
use crate::index::{Marks, labels, search};

/// Mail and commits that are older than this when they turn up are history.
const RECENT: SignedDuration = SignedDuration::from_hours(48);

struct Run<'a> {
    db: &'a Connection,
    source: i64,
    now: Timestamp,
    /// Or when it was resumed, if it has not synced since.
    started_at: Timestamp,
    /// A sync has succeeded since then.
    primed: bool,
    is_delegated: bool,
}

pub(super) fn apply(db: &Connection, source: i64, now: Timestamp, batch: &Batch) -> Sql<()> {
    let sql =
        "SELECT coalesce(resumed_at, started_at), synced_at IS NOT NULL AND resumed_at IS NULL, is_delegated
               FROM sources WHERE source = ?";
    let run = db.query_row(sql, [source], |row| {
        Ok(Run {
            db,
            source,
            now,
            started_at: row.instant(0)?,
            primed: row.get(1)?,
            is_delegated: row.get(2)?,
        })
    })?;
    // FTS5 writes a segment whenever row numbers go down, so it gets them in order, at the end.
    let mut unindexed = BTreeMap::new();
    for change in &batch.changes {
        match change {
            Change::Put(location, item) => {
                let (doc, placed) = items::put(db, item)?;
                if let Placed::Replacing(old) = placed {
                    unindexed.remove(&old);
                }
                if placed != Placed::Known {
                    unindexed.insert(doc, item);
                    run.observe(doc, location, item, placed)?;
                    readings::add(db, doc, item, now)?;
                    recall::add(db, doc, item, location.path.as_deref())?;
                    run.leave_for_rules(item)?;
                }
                run.locate(location, Ok(doc))?;
                run.learn_sender(location, item)?;
            }
            Change::SetAside(location, reason) => run.locate(location, Err(reason))?,
            Change::Update(location) => run.update(location)?,
            Change::Remove { folder, key } => run.remove(folder, key)?,
            Change::RemoveFolder(folder) => {
                db.run("DELETE FROM locations WHERE source = ? AND folder = ?", params![source, folder])?;
            }
        }
    }
    for (name, value) in &batch.cursors {
        db.run("REPLACE INTO cursors VALUES (?, ?, ?)", params![source, name, value])?;
    }
    if let Some(progress) = batch.progress {
        let sql = "UPDATE sources SET done = ?, total = ? WHERE source = ?";
        db.run(sql, params![progress.done, progress.total, source])?;
    }
    unindexed.into_iter().try_for_each(|(doc, item)| search::add(db, doc, item))
}

impl Run<'_> {
    fn remove(&self, folder: &str, key: &str) -> Sql<()> {
        let sql = "DELETE FROM locations WHERE source = ? AND folder = ? AND key = ?";
        self.db.run(sql, params![self.source, folder, key]).map(drop)
    }

    fn locate(&self, location: &Location, content: Result<i64, &str>) -> Sql<()> {
        let Location { folder, key, version, path, .. } = location;
        let row = params![
            self.source,
            folder,
            key,
            content.ok(),
            content.err(),
            version,
            Marks::of(location).0,
            path,
            labels::column(location)?
        ];
        let insert = "INSERT OR IGNORE INTO locations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)";
        if self.db.run(insert, row)? == 0 {
            // Removed rather than overwritten, so that what was here counts as displaced.
            self.remove(folder, key)?;
            self.db.run(insert, row)?;
        }
        Ok(())
    }

    fn update(&self, location: &Location) -> Sql<()> {
        let Location { folder, key, version, path, .. } = location;
        let sql = "UPDATE locations SET version = ?, marks = ?, path = ?, labels = ?, presumed = NULL
                   WHERE source = ? AND folder = ? AND key = ?";
        let (marks, labels) = (Marks::of(location).0, labels::column(location)?);
        self.db.run(sql, params![version, marks, path, labels, self.source, folder, key]).map(drop)
    }

    fn learn_sender(&self, location: &Location, item: &Item) -> Sql<()> {
        let (FolderRole::Sent, Some(from)) = (location.role, &item.from) else { return Ok(()) };
        let sql = "INSERT INTO sent_as VALUES (?, ?, ?, 1)
                   ON CONFLICT DO UPDATE SET mails = mails + 1, name = iif(name = '', excluded.name, name)";
        self.db.run(sql, params![self.source, from.address, from.name]).map(drop)
    }

    /// However long ago it arrived, since the daemon may have been off for weeks. What a tool has
    /// listed cannot be tidied.
    fn leave_for_rules(&self, item: &Item) -> Sql<()> {
        if !matches!(item.details, Details::Mail(_)) || item.known_at < self.started_at || self.is_delegated {
            return Ok(());
        }
        let row = params![self.source, item.id.bits(), self.now.as_second()];
        self.db.run("INSERT OR IGNORE INTO unsorted VALUES (?, ?, ?)", row).map(drop)
    }

    fn observe(&self, doc: i64, location: &Location, item: &Item, placed: Placed) -> Sql<()> {
        let dated = matches!(item.details, Details::Mail(_) | Details::Message(_) | Details::Commit(_));
        let is_news = match (dated, self.primed) {
            (true, true) => self.now.duration_since(item.known_at) <= RECENT,
            // A first sync can take hours, and what arrives meanwhile is not history.
            (true, false) => self.started_at < item.known_at && item.known_at <= self.now,
            (false, primed) => primed,
        };
        if !is_news {
            return Ok(());
        }
        papers::leave_for_a_model(self.db, doc, item, self.now)?;
        let by_owner = match &item.details {
            Details::Mail(_) => matches!(location.role, FolderRole::Sent | FolderRole::Drafts),
            // A rate limit can spread a chat's history over several syncs.
            Details::Message(message) if message.is_own || item.known_at < self.started_at => return Ok(()),
            Details::Message(_) => false,
            Details::Commit(commit) => commit.own,
            Details::Note(_) | Details::Branch(_) => true,
            Details::Ticket(ticket) => !ticket.demands.iter().any(|demand| demand.is_news),
            // An integration is not told which of a workspace's people the owner is.
            Details::Page(_) | Details::Record(_) => false,
            Details::Event(_) => item.from.is_none(),
            // Or else the agent's own writes would come back to it.
            Details::Memory | Details::Conversation(_) => return Ok(()),
        };
        let change = if placed == Placed::New { "new" } else { "changed" };
        let row =
            params![self.now.as_second(), item.id.bits(), change, if by_owner { "owner" } else { "other" }];
        self.db.run("INSERT INTO observations VALUES (?, ?, ?, ?)", row).map(drop)
    }
}
