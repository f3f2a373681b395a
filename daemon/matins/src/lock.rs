//! One executor per home: the lock, and the file through which others find a daemon that holds it.

use std::fs::{self, File, TryLockError};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use matins_config::Home;
use matins_domain::{Explain, Failure, Result};
use serde::{Deserialize, Serialize};

use crate::edition::Edition;
use crate::handover;

const PATIENCE: Duration = Duration::from_secs(20);
pub const GLANCE: Duration = Duration::from_millis(10);

/// The system releases it when the process ends, however that happens.
pub struct Lock {
    _file: File,
    /// Where a folder can be locked, deleting the file lets no second daemon in.
    _folder: Option<File>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Address {
    pub pid: u32,
    pub port: u16,
}

/// What a daemon says of itself.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Published {
    #[serde(flatten)]
    pub address: Address,
    pub edition: Option<Edition>,
}

pub enum Holder {
    Us(Lock),
    Daemon(Address),
}

fn address_file(home: &Home) -> PathBuf {
    home.root().join("daemon.json")
}

impl Lock {
    pub fn try_take(home: &Home) -> Result<Option<Self>> {
        let file = File::create(home.root().join("executor.lock")).or_fix("cannot open executor.lock")?;
        match file.try_lock() {
            Ok(()) => {
                let folder = File::open(home.root()).ok();
                if let Some(Err(TryLockError::WouldBlock)) = folder.as_ref().map(File::try_lock) {
                    return Ok(None);
                }
                // Left by a daemon that has ended.
                let _ = fs::remove_file(address_file(home));
                Ok(Some(Self { _file: file, _folder: folder }))
            }
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).or_fix("cannot lock the home"),
        }
    }

    pub fn publish(&self, home: &Home, address: Address) -> Result<()> {
        let published = Published { address, edition: Some(Edition::ours()) };
        let json = serde_json::to_string(&published).or_fix("daemon.json")?;
        home.write_new(&address_file(home), &json).or_fix("cannot write daemon.json")
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        matins_memory::file::settle();
    }
}

pub fn published(home: &Home) -> Option<Address> {
    read_published(home).map(|published| published.address)
}

pub fn read_published(home: &Home) -> Option<Published> {
    serde_json::from_slice(&fs::read(address_file(home)).ok()?).ok()
}

/// The daemon of this home, if one runs.
pub fn daemon(home: &Home) -> Result<Option<Address>> {
    Ok(match published(home) {
        Some(address) if Lock::try_take(home)?.is_none() => Some(address),
        _ => None,
    })
}

/// Takes the lock or finds the daemon, which is upgraded first if it is behind this program. Another
/// command that holds the lock is waited for.
pub async fn holder(home: &Home) -> Result<Holder> {
    let (mut start, mut has_upgraded) = (Instant::now(), false);
    while start.elapsed() < PATIENCE {
        if !handover::is_under_way(home) {
            if let Some(lock) = Lock::try_take(home)? {
                return Ok(Holder::Us(lock));
            }
            if let Some(daemon) = read_published(home) {
                if !Edition::ours().supersedes(daemon.edition.as_ref())? || has_upgraded {
                    return Ok(Holder::Daemon(daemon.address));
                }
                Box::pin(handover::upgrade(home, &daemon)).await?;
                (start, has_upgraded) = (Instant::now(), true);
            }
        }
        tokio::time::sleep(GLANCE).await;
    }
    Err(busy())
}

pub fn busy() -> Failure {
    Failure::wait("another matins command is working in this home").with_fix(
        "Try again when it has finished. If it runs a task, Ctrl-C there leaves that for `matins start`.",
    )
}
