//! Unpacking and checking a backup, before anything in the home is touched.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Component, Path};

use jiff::Timestamp;
use matins_config::Home;
use matins_domain::{Explain, Failure, Result};
use matins_store::{Condition, DatabaseFile};
use serde_json::Value;
use tempfile::TempDir;
use zip::ZipArchive;

use super::{CONFIG, DATA, FORMAT, MANIFEST, Manifest, REFERENCES, SECRETS, files};
use crate::platform;

const LONGEST_MANIFEST: u64 = 64 << 20;

type Archive = ZipArchive<BufReader<File>>;

/// A backup that is known to be whole, in a folder that goes with this value.
pub struct Unpacked {
    pub(super) folder: TempDir,
    /// Whether it was made in the home that it is unpacked in.
    pub(super) is_own: bool,
}

impl Unpacked {
    /// From a backup, or from the folder in which a restore has kept what it replaced.
    pub fn from(source: &Path, home: &Home) -> Result<Self> {
        let folder = files::workroom(home)?;
        let unpacked = if source.is_dir() {
            copy(source, folder.path(), home)
        } else {
            unzip(source, folder.path(), home)
        };
        let checked = unpacked.and_then(|is_own| check(folder.path()).map(|()| Self { folder, is_own }));
        checked.map_err(|failure| Failure {
            cause: format!("cannot restore {}: {failure}", source.display()),
            fix: Some(failure.fix.clone().unwrap_or_else(|| "Nothing was changed.".to_owned())),
            ..failure
        })
    }
}

fn parts() -> impl Iterator<Item = String> {
    super::databases().chain(DATA.into_iter().chain([SECRETS, REFERENCES]).map(str::to_owned))
}

fn foreign() -> Failure {
    Failure::fix("it is not a backup of Matins")
}

fn damaged(flaw: impl std::fmt::Display) -> Failure {
    Failure::fix(format_args!("it is damaged: {flaw}"))
}

fn too_new() -> Failure {
    Failure::fix("it was made by a newer Matins").with_fix("Upgrade Matins. Nothing was changed.")
}

fn copy(source: &Path, into: &Path, home: &Home) -> Result<bool> {
    let [place, backups] = [source, &super::folder(home)].map(|path| path.canonicalize().unwrap_or_default());
    // Any other folder might be a home that is being written to.
    if place.parent() != Some(&backups) {
        return Err(foreign());
    }
    for part in parts().filter(|part| files::is_there(&source.join(part))) {
        files::copy(&source.join(&part), &into.join(&part)).or_fix(format_args!("cannot copy {part}"))?;
    }
    Ok(true)
}

fn unzip(source: &Path, into: &Path, home: &Home) -> Result<bool> {
    let file = BufReader::new(File::open(source).or_fix("cannot open it")?);
    let mut zip = ZipArchive::new(file).map_err(|error| {
        Failure::fix(format_args!("it is cut short, or not a backup of Matins ({error})"))
    })?;
    let mut manifest = manifest(&mut zip)?;
    let mut room = platform::free_bytes(into).unwrap_or(u64::MAX);
    for place in 0..zip.len() {
        let mut entry = zip.by_index(place).map_err(damaged)?;
        let (name, size) = (entry.name().map_err(damaged)?.into_owned(), entry.size());
        if name == MANIFEST {
            continue;
        }
        if !belongs(&name) || entry.is_symlink() {
            return Err(Failure::fix(format_args!("it holds {name:?}, which no backup of Matins does")));
        }
        let (path, doing) = (into.join(&name), format!("cannot unpack {name}"));
        if name.ends_with('/') {
            fs::create_dir_all(&path).or_fix(&doing)?;
            continue;
        }
        let modified =
            manifest.files.remove(&name).ok_or_else(|| damaged(format_args!("{name} is not listed")))?;
        room = room.checked_sub(size).ok_or_else(|| Failure::fix("the disk has no room to unpack it"))?;
        let mode = entry.unix_mode().unwrap_or(0) & 0o755 | 0o600;
        // One byte more, so that the reader gets to the end, where it compares the checksum.
        match extract(&mut entry.by_ref().take(size.saturating_add(1)), &path, modified, mode) {
            Ok(length) if length == size => {}
            Ok(_) => return Err(damaged(format_args!("{name} has the wrong length"))),
            Err(error) if error.raw_os_error().is_none() => {
                return Err(damaged(format_args!("{name}: {error}")));
            }
            Err(error) => return Err(error).or_fix(&doing),
        }
    }
    match manifest.files.keys().next() {
        Some(name) => Err(damaged(format_args!("{name} is missing"))),
        None => Ok(Path::new(&manifest.home) == home.root()),
    }
}

fn manifest(zip: &mut Archive) -> Result<Manifest> {
    let place = zip.index_for_name(MANIFEST).ok_or_else(foreign)?;
    let entry = zip.by_index(place).map_err(damaged)?.take(LONGEST_MANIFEST);
    let manifest: Value = serde_json::from_reader(BufReader::new(entry)).map_err(damaged)?;
    if manifest["format"].as_u64() > Some(FORMAT.into()) {
        return Err(too_new());
    }
    serde_json::from_value(manifest).map_err(damaged)
}

/// Whether it is one of the parts, or below one that is a folder.
fn belongs(name: &str) -> bool {
    let top = name.split('/').next().unwrap_or(name);
    let is_file = top.contains('.');
    Path::new(name).components().all(|step| matches!(step, Component::Normal(_)))
        && parts().any(|part| part == top)
        && is_file == (top == name)
}

fn extract(entry: &mut impl Read, path: &Path, modified: Timestamp, mode: u32) -> io::Result<u64> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut file = File::create_new(path)?;
    let length = io::copy(entry, &mut file)?;
    platform::set_mode(path, mode)?;
    file.set_modified(std::time::UNIX_EPOCH + modified.as_duration().unsigned_abs())?;
    file.sync_all().map(|()| length)
}

fn check(folder: &Path) -> Result<()> {
    if !folder.join(CONFIG).is_file() {
        return Err(foreign());
    }
    DatabaseFile::BOTH.into_iter().try_for_each(|database| match database.examine(folder)? {
        Condition::Newer => Err(too_new()),
        Condition::Damaged(failure) => Err(Failure::fix(format_args!("its {failure}"))),
        Condition::Blank | Condition::Older(_) | Condition::Current => Ok(()),
    })
}
