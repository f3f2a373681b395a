//! Which build of Matins a process is, so that a command can tell whether the daemon is behind it.

use std::path::PathBuf;

use jiff::Timestamp;
use matins_domain::Result;
use matins_store::DatabaseFile;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Edition {
    pub version: String,
    /// Of each database.
    migrations: [usize; 2],
    pub program: PathBuf,
    /// The program's length and age, since builds between two releases share a version.
    stamp: Option<(u64, Timestamp)>,
}

impl Edition {
    pub fn ours() -> Self {
        let program = std::env::current_exe().unwrap_or_default();
        Self {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            migrations: DatabaseFile::BOTH.map(DatabaseFile::migrations),
            stamp: None,
            // JSON holds no other path.
            program: program.to_str().unwrap_or_default().into(),
        }
        .as_installed_now()
    }

    /// Differs from this one if the program's file has been replaced since.
    pub fn as_installed_now(&self) -> Self {
        let facts = self.program.metadata().ok();
        Self {
            stamp: facts.map(|facts| (facts.len(), crate::backup::files::modified(&facts))),
            ..self.clone()
        }
    }

    /// Whether this one should take over from a daemon. Fails if the daemon's databases are beyond it.
    pub fn supersedes(&self, daemon: Option<&Self>) -> Result<bool> {
        // The first builds did not say what they are.
        let Some(daemon) = daemon else { return Ok(true) };
        if let Some(place) = (0..2).find(|place| daemon.migrations[*place] > self.migrations[*place]) {
            return Err(DatabaseFile::BOTH[place].too_new());
        }
        let has_replaced_it = self.program == daemon.program && self.stamp != daemon.stamp;
        let is_ahead = self.migrations != daemon.migrations || self.numbers() > daemon.numbers();
        // Without a stamp, this program's own file is gone.
        Ok(self.stamp.is_some() && (has_replaced_it || is_ahead))
    }

    fn numbers(&self) -> Vec<u64> {
        self.version.split(['.', '-', '+']).map_while(|number| number.parse().ok()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Edition;

    fn edition(version: &str, records: usize, program: &str, length: u64) -> Edition {
        let stamp = Some((length, Default::default()));
        Edition { version: version.into(), migrations: [records, 9], program: program.into(), stamp }
    }

    #[test]
    fn only_a_later_build_takes_over() {
        let ours = edition("0.10.0", 9, "/bin/matins", 1);
        for (daemon, takes_over) in [
            (ours.clone(), Some(false)),
            (edition("0.10.0", 9, "/opt/matins", 2), Some(false)),
            (edition("0.11.0", 9, "/opt/matins", 2), Some(false)),
            (edition("0.9.0", 9, "/opt/matins", 2), Some(true)),
            (edition("0.10.0", 8, "/opt/matins", 2), Some(true)),
            (edition("0.10.0", 9, "/bin/matins", 2), Some(true)),
            (edition("0.10.0", 10, "/bin/matins", 2), None),
        ] {
            assert_eq!(ours.supersedes(Some(&daemon)).ok(), takes_over, "{daemon:?}");
        }
    }
}
