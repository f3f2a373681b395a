//! What has been compiled, kept in the workspace so that it travels with the notes.

use std::collections::BTreeMap;
use std::fs;

use matins_domain::wiki::{ARTICLES, OWN_FOLDER};
use matins_domain::{Explain, Id, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Folder;
use crate::folder::files;

const PROGRESS: &str = "compiled.json";

/// Its JSON form is stored: only ever add to it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Progress {
    /// How many full rebuilds were approved. Each makes every note due.
    pub generation: u32,
    /// By their keys.
    pub notes: BTreeMap<String, Compiled>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Compiled {
    /// Of the note's text and the generation.
    pub print: Id,
    pub articles: Vec<String>,
}

/// What was generated from one note. Its JSON form is stored.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Generated {
    /// The version of the note that the answers are about.
    pub print: Option<Id>,
    /// One for each part. Each is kept before it is used, so no interruption has it paid for twice.
    pub answers: Vec<String>,
    /// By article: what tells Matins's lines from the owner's.
    pub sections: BTreeMap<String, String>,
}

impl Folder {
    pub(crate) fn progress(&self) -> Result<Progress> {
        self.load(PROGRESS)
    }

    pub(crate) fn change_progress(&self, change: impl FnOnce(&mut Progress)) -> Result<()> {
        let mut progress = self.progress()?;
        change(&mut progress);
        self.save(PROGRESS, &progress)
    }

    pub(crate) fn generated(&self, key: &str) -> Result<Generated> {
        self.load(&record_of(key))
    }

    pub(crate) fn keep_generated(&self, key: &str, generated: &Generated) -> Result<()> {
        self.save(&record_of(key), generated)
    }

    /// Copies every file of `20_wiki/`, and gives the key of the copy.
    pub fn snapshot(&self, name: &str) -> Result<String> {
        let first = format!("{OWN_FOLDER}/snapshots/{name}");
        let mut names = std::iter::once(first.clone()).chain((2..).map(|number| format!("{first}-{number}")));
        let snapshot = names.find(|name| !self.root().join(name).exists()).unwrap_or_default();
        fs::create_dir_all(self.path_to_write(&snapshot)?).or_fix("cannot take a snapshot")?;
        for key in files(self.root(), ARTICLES)? {
            let copy = self.path_to_write(&format!("{snapshot}/{key}"))?;
            fs::copy(self.root().join(&key), copy).or_fix(format_args!("cannot take a snapshot of {key}"))?;
        }
        Ok(snapshot)
    }

    fn load<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        let path = self.path(&format!("{OWN_FOLDER}/{name}"))?;
        let doing = format!("cannot read {}", path.display());
        match fs::read(&path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(T::default()),
            bytes => serde_json::from_slice(&bytes.or_fix(&doing)?).or_fix(&doing).map_err(|failure| {
                failure.with_fix("Put back a good copy, or delete it and compile again. No article is lost.")
            }),
        }
    }

    fn save(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let path = self.path_to_write(&format!("{OWN_FOLDER}/{name}"))?;
        let doing = format!("cannot write {}", path.display());
        matins_memory::file::put(&path, &serde_json::to_string(value).or_fix(&doing)?).or_fix(&doing)
    }
}

fn record_of(key: &str) -> String {
    format!("generated/{}.json", Id::of(&["wiki", key]))
}
