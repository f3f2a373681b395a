//! Moving files about without losing one.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use matins_config::Home;
use matins_domain::{Explain, Result, days, shifted};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::platform;

/// Starts the name of whatever is still being written.
pub const UNFINISHED: &str = ".matins-unfinished-";

pub fn modified(facts: &Metadata) -> Timestamp {
    facts.modified().ok().and_then(|time| time.try_into().ok()).unwrap_or_default()
}

/// A broken link counts.
pub fn is_there(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Such as `folder/matins-20270104-073000.zip`, in UTC, and not taken yet.
pub fn dated(folder: &Path, prefix: &str, ending: &str) -> PathBuf {
    let stem = format!("{prefix}-{}", Timestamp::now().strftime("%Y%m%d-%H%M%S"));
    let (mut path, mut number) = (folder.join(format!("{stem}{ending}")), 1);
    while is_there(&path) {
        number += 1;
        path = folder.join(format!("{stem}-{number}{ending}"));
    }
    path
}

/// Removes what a backup or a restore that was killed has left there.
pub fn clear_unfinished(folder: &Path) {
    let long_ago = shifted(Timestamp::now(), -days(1));
    for (_, left) in by_age(folder, UNFINISHED).iter().filter(|(time, _)| *time < long_ago) {
        let _ = remove(left);
    }
}

/// What is in the folder with this at the start of its name, the oldest first.
pub fn by_age(folder: &Path, prefix: &str) -> Vec<(Timestamp, PathBuf)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let named = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
    let mut dated: Vec<_> =
        named.filter_map(|entry| Some((modified(&entry.metadata().ok()?), entry.path()))).collect();
    dated.sort();
    dated
}

/// On the home's own disk, and as private.
pub fn workroom(home: &Home) -> Result<TempDir> {
    let folder = super::folder(home);
    clear_unfinished(&folder);
    fs::create_dir_all(&folder)
        .and_then(|()| tempfile::Builder::new().prefix(UNFINISHED).tempdir_in(&folder))
        .or_fix(format_args!("cannot write to {}", folder.display()))
}

/// A new folder among the backups, for what is taken out of use.
pub fn aside(home: &Home, why: &str) -> Result<PathBuf> {
    let folder = dated(&super::folder(home), why, "");
    fs::create_dir_all(&folder).or_fix(format_args!("cannot create {}", folder.display()))?;
    Ok(folder)
}

/// Of a link, only the link goes.
pub fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(facts) if facts.is_dir() => fs::remove_dir_all(path),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        _ => fs::remove_file(path),
    }
}

/// A file or a folder. Links stay links.
pub fn copy(from: &Path, to: &Path) -> io::Result<()> {
    for entry in WalkDir::new(from).follow_root_links(false) {
        let entry = entry?;
        let below = entry.path().strip_prefix(from).map_err(io::Error::other)?;
        let target: PathBuf = to.iter().chain(below).collect();
        if entry.path_is_symlink() {
            platform::link(&fs::read_link(entry.path())?, &target)?;
        } else if entry.file_type().is_dir() {
            fs::create_dir(&target)?;
        } else if entry.file_type().is_file() {
            let mut copy = fs::File::create_new(&target)?;
            io::copy(&mut fs::File::open(entry.path())?, &mut copy)?;
            let facts = entry.metadata()?;
            copy.set_modified(facts.modified()?)?;
            copy.set_permissions(facts.permissions())?;
            copy.sync_all()?;
        }
    }
    Ok(())
}

/// Gives a file another's content in one step. A link stays a link.
pub fn overwrite(from: &Path, to: &Path) -> Result<()> {
    let to = to.canonicalize().unwrap_or_else(|_| to.to_owned());
    let write = || -> io::Result<()> {
        let staged = tempfile::NamedTempFile::new_in(to.parent().unwrap_or(&to))?;
        fs::copy(from, staged.path())?;
        staged.as_file().sync_all()?;
        Ok(staged.persist(&to).map(drop)?)
    };
    write().or_fix(format_args!("cannot write {}", to.display()))
}

fn shift(from: &Path, to: &Path) -> io::Result<()> {
    if is_there(to) {
        return Err(ErrorKind::AlreadyExists.into());
    }
    match fs::rename(from, to) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => {
            // Renamed first, so that a folder which cannot be emptied is not left half gone in its place.
            let leaving = dated(from.parent().unwrap_or(from), ".matins-moved", "");
            copy(from, to).and_then(|()| fs::rename(from, &leaving)).inspect_err(|_| drop(remove(to)))?;
            let _ = remove(&leaving);
            Ok(())
        }
        renamed => renamed,
    }
}

/// Moves those that are there, in order. If one fails, the others are moved back.
pub fn move_all(moves: &[(PathBuf, PathBuf)]) -> Result<()> {
    let mut done = Vec::new();
    for (from, to) in moves.iter().filter(|(from, _)| is_there(from)) {
        if let Err(error) = shift(from, to) {
            for (from, to) in done.into_iter().rev() {
                let lost = format!("{error}; and {} could not be moved back", Path::display(to));
                shift(to, from).or_fix(lost)?;
            }
            return Err(error).or_fix(format_args!("cannot move {} to {}", from.display(), to.display()));
        }
        done.push((from.as_path(), to.as_path()));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;

    #[test]
    fn a_move_that_fails_takes_back_the_earlier_ones() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        ["a", "b", "taken"].iter().for_each(|name| fs::write(at(name), name).unwrap());
        assert!(super::move_all(&[(at("a"), at("free")), (at("b"), at("taken"))]).is_err());
        assert_eq!(
            ["a", "b", "taken"].map(|name| fs::read_to_string(at(name)).unwrap()),
            ["a", "b", "taken"]
        );
        assert!(!at("free").exists());
    }
}
