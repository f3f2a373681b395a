//! Writing a backup. It only reads the home, so the daemon goes on.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, ErrorKind};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use matins_config::{Home, LiveConfig};
use matins_domain::{Explain, Failure, Result};
use matins_net::secrets::Secrets;
use matins_store::{Condition, DatabaseFile};
use serde::Serialize;
use walkdir::{DirEntry, WalkDir};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::files::{self, UNFINISHED};
use super::{DATA, FORMAT, MANIFEST, MEMORY, Manifest, REFERENCES, SECRETS};
use crate::platform;

/// What a backup holds besides what cannot be done without.
#[derive(Clone, Copy)]
pub struct Extent {
    pub index: bool,
    pub secrets: bool,
}

#[derive(Default, Serialize)]
pub struct Written {
    pub file: PathBuf,
    pub bytes: u64,
    pub files: usize,
    /// What belongs in it and could not be read.
    pub missing: Vec<String>,
    pub remarks: Vec<String>,
}

impl Written {
    pub fn check_whole(&self) -> Result<()> {
        if self.missing.is_empty() {
            return Ok(());
        }
        Err(Failure::fix(format_args!("{} lacks {}", self.file.display(), self.missing.join("; ")))
            .with_fix("Make that readable, and try again."))
    }
}

struct Packer<'a> {
    home: &'a Home,
    /// Dropped after a failure, it would try to finish and print why it cannot.
    zip: ManuallyDrop<ZipWriter<BufWriter<&'a File>>>,
    files: BTreeMap<String, Timestamp>,
    written: Written,
}

/// The file appears whole or not at all, readable by its owner alone, and replaces one that is there.
pub fn write(home: &Home, file: &Path, extent: Extent) -> Result<Written> {
    let (workroom, doing) = (files::workroom(home)?, format!("cannot write {}", file.display()));
    let beside = file.parent().unwrap_or(file);
    files::clear_unfinished(beside);
    let draft = tempfile::Builder::new().prefix(UNFINISHED).tempfile_in(beside).or_fix(&doing)?;
    let zip = ManuallyDrop::new(ZipWriter::new(BufWriter::new(draft.as_file())));
    let mut packer = Packer { home, zip, files: BTreeMap::new(), written: Written::default() };
    packer.add_parts(extent.secrets).or_fix(&doing)?;
    // After memory, since a line's label is stored before the line is: no outside text is left without one.
    for database in DatabaseFile::BOTH.into_iter().filter(|it| extent.index || *it != DatabaseFile::Index) {
        if packer.copy_database(database, workroom.path())? {
            packer.add_file(database.name(), &workroom.path().join(database.name())).or_fix(&doing)?;
        }
    }
    let written = packer.finish().or_fix(&doing)?;
    draft.as_file().sync_all().or_fix(&doing)?;
    let bytes = draft.persist(file).or_fix(&doing)?.metadata().or_fix(&doing)?.len();
    Ok(Written { file: file.to_owned(), bytes, ..written })
}

impl Packer<'_> {
    fn add_parts(&mut self, with_secrets: bool) -> io::Result<()> {
        let root = self.home.root();
        let in_keychain = with_secrets && Secrets::new(root).is_in_keychain();
        if in_keychain {
            self.written.remarks.push("The passwords are in the OS keychain, and stay there.".to_owned());
        }
        let secrets = (with_secrets && !in_keychain).then_some(SECRETS);
        let memory = self.home.memory(&LiveConfig::new(self.home.config()).current().settings);
        if !memory.is_dir() {
            self.written.missing.push(format!("the memory folder {}, which is not there", memory.display()));
        }
        for part in DATA.into_iter().chain([REFERENCES]).chain(secrets) {
            self.add_tree(part, &if part == MEMORY { memory.clone() } else { root.join(part) })?;
        }
        Ok(())
    }

    /// Links are followed, since a skill or a page may be one.
    fn add_tree(&mut self, part: &str, root: &Path) -> io::Result<()> {
        let home = self.home;
        let is_wanted = |entry: &DirEntry| {
            entry.path() != home.root() && !entry.file_name().to_string_lossy().starts_with(UNFINISHED)
        };
        for entry in WalkDir::new(root).follow_links(true).into_iter().filter_entry(is_wanted) {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    // Otherwise a link that leads nowhere or in a circle, or a part that was never made.
                    let unreadable = error.io_error().filter(|error| error.kind() != ErrorKind::NotFound);
                    let path = error.path().unwrap_or(root).display();
                    self.written.missing.extend(unreadable.map(|error| format!("{path} ({error})")));
                    continue;
                }
            };
            let below = entry.path().strip_prefix(root).map_err(io::Error::other)?;
            let steps: Option<Vec<_>> =
                Path::new(part).iter().chain(below).map(|step| step.to_str()).collect();
            match steps.map(|steps| steps.join("/")) {
                None => {
                    self.written.missing.push(format!("{} (its name is not UTF-8)", entry.path().display()))
                }
                Some(name) if entry.file_type().is_file() => self.add_file(&name, entry.path())?,
                Some(name) if entry.file_type().is_dir() => {
                    self.zip.add_directory(name + "/", SimpleFileOptions::default())?;
                }
                Some(_) => {}
            }
        }
        Ok(())
    }

    fn add_file(&mut self, name: &str, path: &Path) -> io::Result<()> {
        let mut file = match File::open(path) {
            Ok(file) => file,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            Err(error) => {
                self.written.missing.push(format!("{} ({error})", path.display()));
                return Ok(());
            }
        };
        let facts = file.metadata()?;
        let options = SimpleFileOptions::default()
            .compression_level(Some(1))
            .large_file(facts.len() > u64::from(u32::MAX / 2))
            .unix_permissions(platform::mode(&facts).unwrap_or(0o600));
        self.zip.start_file(name, options)?;
        io::copy(&mut file, &mut *self.zip)?;
        self.files.insert(name.to_owned(), files::modified(&facts));
        Ok(())
    }

    /// Says whether there is a copy. A damaged index can be done without.
    fn copy_database(&mut self, database: DatabaseFile, into: &Path) -> Result<bool> {
        match database.examine(self.home.root())? {
            Condition::Blank => Ok(false),
            Condition::Newer => Err(database.too_new()),
            Condition::Damaged(failure) if database == DatabaseFile::Records => Err(failure),
            Condition::Damaged(failure) => {
                self.written.remarks.push(format!("{failure}. It is left out, and a sync rebuilds it."));
                Ok(false)
            }
            Condition::Older(_) | Condition::Current => database.copy(self.home.root(), into).map(|()| true),
        }
    }

    fn finish(mut self) -> io::Result<Written> {
        let written = Written { files: self.files.len(), ..self.written };
        let manifest = Manifest {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            made_at: Timestamp::now(),
            home: self.home.root().display().to_string(),
            files: self.files,
        };
        self.zip.start_file(MANIFEST, SimpleFileOptions::default())?;
        io::Write::write_all(&mut *self.zip, &serde_json::to_vec_pretty(&manifest)?)?;
        io::Write::flush(&mut ManuallyDrop::into_inner(self.zip).finish()?)?;
        Ok(written)
    }
}
