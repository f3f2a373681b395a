//! A backup is a zip file of a home's parts, with a manifest.

pub mod files;
mod put_back;
mod unpack;
mod write;

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use matins_config::Home;
use matins_store::DatabaseFile;
use serde::{Deserialize, Serialize};

pub use self::put_back::{put_back, set_unused_memory_aside};
pub use self::unpack::Unpacked;
pub use self::write::{Extent, write};

const MANIFEST: &str = "matins-backup.json";
/// Raised when an earlier version would restore a backup wrongly.
const FORMAT: u32 = 1;

const CONFIG: &str = "config.toml";
/// In a backup it has this name wherever the folder is.
const MEMORY: &str = "memory";
/// Besides the databases, what a backup holds, a restore replaces and a reset removes.
const DATA: [&str; 8] = [CONFIG, MEMORY, "agent-assets", "receipts", "recipes", "skills", "wiki", "wikis"];
const SECRETS: &str = "secrets.json";
const REFERENCES: &str = "secret-references.json";
/// Transcripts, which go with the data but are in no backup.
const AGENT_CLIS: &str = "agent-clis";
/// The rest of what Matins puts into a home.
const OTHER: [&str; 12] = [
    SECRETS,
    REFERENCES,
    "backups",
    "daemon.json",
    "logs",
    "models",
    "tasks",
    "token",
    "whatsapp",
    "secrets.lock",
    "handover.lock",
    "executor.lock",
];

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    version: String,
    made_at: Timestamp,
    home: String,
    /// When each file was last changed. A zip file's own list has no checksum, and its times no zone.
    files: BTreeMap<String, Timestamp>,
}

pub fn folder(home: &Home) -> PathBuf {
    home.root().join("backups")
}

/// The names in a home that a reset removes.
pub fn data() -> impl Iterator<Item = String> {
    databases().chain(DATA.into_iter().chain([AGENT_CLIS]).map(str::to_owned))
}

/// The names of all that Matins puts into a home. Anything else there is the owner's.
pub fn everything() -> impl Iterator<Item = String> {
    data().chain(OTHER.map(str::to_owned))
}

fn databases() -> impl Iterator<Item = String> {
    DatabaseFile::BOTH.into_iter().flat_map(DatabaseFile::names_on_disk)
}

/// What is in the folder of backups with this at the start of its name, the oldest first.
pub fn kept(home: &Home, prefix: &str) -> Vec<(Timestamp, PathBuf)> {
    files::by_age(&folder(home), prefix)
}

/// The newest backup that is in the home.
pub fn latest(home: &Home) -> Option<(Timestamp, PathBuf)> {
    kept(home, "").into_iter().rfind(|(_, path)| path.extension() == Some("zip".as_ref()))
}
