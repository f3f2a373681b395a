//! A JSON file that only the owner can read.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

use matins_domain::{Explain, Failure, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

pub(super) fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.or_fix(format_args!("cannot read {}", path.display()))?,
    };
    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    // serde's own message may quote a secret.
    serde_json::from_slice(json).map(Some).map_err(|error| {
        Failure::fix(format_args!("{} is damaged at line {}", path.display(), error.line()))
            .with_fix("Restore it from a backup, or delete it and connect your accounts again.")
    })
}

pub(super) fn save(folder: &Path, name: &str, content: &impl Serialize) -> Result<()> {
    let path = folder.join(name);
    let write = || -> std::io::Result<()> {
        // A temporary file has mode 0600 from its creation.
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(&serde_json::to_vec_pretty(content)?)?;
        file.as_file().sync_all()?;
        file.persist(&path)?;
        File::open(folder)?.sync_all()
    };
    write().or_fix(format_args!("cannot write {}", path.display()))
}
