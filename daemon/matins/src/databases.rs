//! What the holder of the lock does before it opens the databases: refuse, keep aside, or back up.

use std::path::PathBuf;

use matins_config::Home;
use matins_domain::{Failure, Result};
use matins_store::{Condition, DatabaseFile};

use crate::backup::{self, Extent, files};
use crate::lock::Lock;
use crate::output;

const BEFORE_UPGRADE: &str = "before-upgrade";
const UPGRADES_KEPT: usize = 3;
pub const DAMAGED: &str = "damaged";

/// Both are looked at before either is touched.
pub fn prepare(home: &Home, lock: &Lock) -> Result<()> {
    let (records, index) =
        (DatabaseFile::Records.condition(home.root())?, DatabaseFile::Index.condition(home.root())?);
    refuse_unless_usable(home, DatabaseFile::Records, &records)?;
    if let Condition::Damaged(failure) = &index {
        let aside = keep_aside(home, DatabaseFile::Index, lock)?;
        tell(&format!("{failure}. It is kept in {}, and the next sync rebuilds it.", aside.display()));
    } else {
        refuse_unless_usable(home, DatabaseFile::Index, &index)?;
    }
    let [records, index] = [records, index].map(|condition| match condition {
        Condition::Older(migrations) => Some(migrations),
        _ => None,
    });
    if records.or(index).is_some() { back_up(home, records, index) } else { Ok(()) }
}

/// A daemon would go on writing for months, so it reads every page of what cannot be rebuilt first.
pub fn check_records(home: &Home) -> Result<()> {
    refuse_unless_usable(home, DatabaseFile::Records, &DatabaseFile::Records.examine(home.root())?)
}

pub fn refuse_unless_usable(home: &Home, database: DatabaseFile, condition: &Condition) -> Result<()> {
    match (condition, backup::latest(home).filter(|_| database == DatabaseFile::Records)) {
        (Condition::Newer, _) => Err(database.too_new()),
        (Condition::Damaged(failure), Some((_, file))) => Err(failure.clone().with_fix(format_args!(
            "{} Or go back with `matins restore {}`.",
            failure.fix.as_deref().unwrap_or_default(),
            file.display()
        ))),
        (Condition::Damaged(failure), None) => Err(failure.clone()),
        _ => Ok(()),
    }
}

/// Named for the schemas, so that a migration which keeps failing pushes no earlier backup out.
fn back_up(home: &Home, records: Option<usize>, index: Option<usize>) -> Result<()> {
    let name = format!(
        "{BEFORE_UPGRADE}-{}-{}.zip",
        records.unwrap_or(DatabaseFile::Records.migrations()),
        index.unwrap_or(DatabaseFile::Index.migrations())
    );
    let (file, extent) = (backup::folder(home).join(name), Extent { index: index.is_some(), secrets: false });
    tell(&format!("Upgrading the databases, after a backup to {}.", file.display()));
    let written = backup::write(home, &file, extent).map_err(|failure| Failure {
        cause: format!("nothing was upgraded, since the backup failed: {failure}"),
        ..failure
    })?;
    // A migration changes none of the files that could not be read.
    written.check_whole().unwrap_or_else(|failure| tell(&failure.cause));
    let earlier = backup::kept(home, BEFORE_UPGRADE).into_iter().rev().filter(|(_, kept)| *kept != file);
    earlier.skip(UPGRADES_KEPT - 1).for_each(|(_, old)| drop(files::remove(&old)));
    Ok(())
}

fn keep_aside(home: &Home, database: DatabaseFile, _proof: &Lock) -> Result<PathBuf> {
    let aside = files::aside(home, DAMAGED)?;
    files::move_all(&moves(database, home.root(), &aside)).map(|()| aside)
}

fn moves(database: DatabaseFile, from: &std::path::Path, to: &std::path::Path) -> Vec<(PathBuf, PathBuf)> {
    database.names_on_disk().iter().map(|name| (from.join(name), to.join(name))).collect()
}

/// Keeps a damaged database aside, and says what has taken its place.
pub fn mend(home: &Home, database: DatabaseFile, lock: &Lock) -> Result<String> {
    if database == DatabaseFile::Index {
        let aside = keep_aside(home, database, lock)?;
        return Ok(format!(
            "the damaged index.db is kept in {}, and the next sync rebuilds it",
            aside.display()
        ));
    }
    let workroom = files::workroom(home)?;
    let incomplete = matins_store::salvage_records(home.root(), workroom.path())?;
    let aside = files::aside(home, DAMAGED)?;
    let (out, back) = (moves(database, home.root(), &aside), moves(database, workroom.path(), home.root()));
    files::move_all(&[out, back].concat())?;
    let loss = match &incomplete[..] {
        [] => "every row was saved".to_owned(),
        tables => {
            format!("what could be read was saved, but rows may be missing from: {}", tables.join(", "))
        }
    };
    let unlabelled = match incomplete.iter().any(|table| table == "labels") {
        true => {
            ". Lines in memory that came from outside may now count as yours, so read your profile and rules"
        }
        false => "",
    };
    Ok(format!("the damaged matins.db is kept in {}; {loss}{unlabelled}", aside.display()))
}

/// In the daemon's log, and to whoever ran the command.
fn tell(news: &str) {
    tracing::warn!("{news}");
    output::remark(news);
}
