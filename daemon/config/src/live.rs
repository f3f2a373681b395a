use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use matins_domain::Explain;

use crate::Config;

const LARGEST: u64 = 1 << 20;

pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(4096);
    if std::fs::File::open(path)?.take(LARGEST + 1).read_to_end(&mut bytes)? as u64 > LARGEST {
        return Err(io::Error::other(format!("it is larger than {} MiB", LARGEST >> 20)));
    }
    Ok(bytes)
}

/// The configuration as the file has it now. It is parsed again only when its text has changed.
pub struct LiveConfig {
    path: PathBuf,
    last: Mutex<Option<(Vec<u8>, Arc<Config>)>>,
}

impl LiveConfig {
    pub fn new(path: PathBuf) -> Self {
        Self { path, last: Mutex::default() }
    }

    pub fn current(&self) -> Arc<Config> {
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        match (read(&self.path).or_fix("cannot read it"), &*last) {
            (Ok(bytes), Some((known, config))) if bytes == *known => config.clone(),
            // Some editors remove or empty the file for a moment while they save.
            (Err(_), Some((_, config))) => config.clone(),
            (Ok(bytes), Some((_, config))) if bytes.is_empty() => config.clone(),
            (Err(failure), None) => Arc::new(Config::unreadable(failure)),
            (Ok(bytes), _) => {
                let config = Arc::new(Config::parse(&String::from_utf8_lossy(&bytes)));
                *last = Some((bytes, config.clone()));
                config
            }
        }
    }
}
