//! Exchanging a home's data for an unpacked backup's.

use std::path::{Path, PathBuf};

use matins_config::{Editor, Home, LiveConfig};
use matins_domain::Result;
use matins_store::DatabaseFile;
use serde::Serialize;

use super::{CONFIG, DATA, MEMORY, REFERENCES, SECRETS, Unpacked, files};
use crate::lock::Lock;

/// Every memory folder has it.
const MEMORY_MARKER: &str = ".matins-memory";
const UNUSED_MEMORY: &str = "memory-unused";

#[derive(Serialize)]
pub struct Restored {
    /// The folder that now holds what was there before.
    pub replaced: PathBuf,
    pub remarks: Vec<String>,
}

/// If a step fails, the earlier ones are taken back.
pub fn put_back(home: &Home, backup: &Unpacked, _proof: &Lock) -> Result<Restored> {
    let (unpacked, mut remarks) = (backup.folder.path(), Vec::new());
    let has = |part: &str| files::is_there(&unpacked.join(part));
    let memory = match vault_of(unpacked) {
        Some(vault) if is_this_homes(&vault, home, backup) => vault,
        Some(vault) => {
            let mut editor = Editor::open(&unpacked.join(CONFIG))?;
            editor.set("memory.folder", "").and_then(|()| editor.save())?;
            remarks.push(format!(
                "Memory was in {}, which this home does not use. It is now in the home; the setting memory.folder chooses another place.",
                vault.display()
            ));
            home.root().join(MEMORY)
        }
        None => home.root().join(MEMORY),
    };
    // What is a link stays one.
    let memory = memory.canonicalize().unwrap_or(memory);
    if !has(DatabaseFile::Index.name()) {
        remarks.push("The backup has no index. The next sync rebuilds it.".to_owned());
    }

    // A backup that lacks these says nothing about them, so the present ones stay.
    let optional = [MEMORY, SECRETS, REFERENCES].into_iter().filter(|part| has(part));
    let parts =
        DATA.into_iter().filter(|part| ![MEMORY, CONFIG].contains(part)).chain(optional).map(str::to_owned);
    let replaced = files::aside(home, "replaced")?;
    // Under its usual name, taking this restore back would put it in the place of the memory that is in use.
    let in_use = vault_of(home.root()).unwrap_or_else(|| home.root().join(MEMORY));
    let displaced = if in_use.canonicalize().unwrap_or(in_use) == memory { MEMORY } else { UNUSED_MEMORY };
    let exchange = |part: String| {
        let (place, kept_as) = if part == MEMORY {
            (memory.clone(), displaced)
        } else {
            (home.root().join(&part), part.as_str())
        };
        ((place.clone(), replaced.join(kept_as)), (unpacked.join(&part), place))
    };
    let (out, back): (Vec<_>, Vec<_>) = parts.chain(super::databases()).map(exchange).unzip();

    // The settings are never absent: any command that started meanwhile would make new ones.
    let (settings, former) = (home.config(), replaced.join(CONFIG));
    files::overwrite(&settings, &former)?;
    let exchanged = files::overwrite(&unpacked.join(CONFIG), &settings);
    if let Err(failure) = exchanged.and_then(|()| files::move_all(&[out, back].concat())) {
        if files::overwrite(&former, &settings).is_ok() {
            let _ = std::fs::remove_file(former).and_then(|()| std::fs::remove_dir(&replaced));
        }
        return Err(failure);
    }
    Ok(Restored { replaced, remarks })
}

/// With memory in a vault, the folder that it was moved from is in no backup.
pub fn set_unused_memory_aside(home: &Home) -> Result<()> {
    let folder = home.root().join(MEMORY);
    if vault_of(home.root()).is_none() || !files::is_there(&folder) {
        return Ok(());
    }
    files::move_all(&[(folder, files::dated(&super::folder(home), UNUSED_MEMORY, ""))])
}

fn vault_of(folder: &Path) -> Option<PathBuf> {
    LiveConfig::new(folder.join(CONFIG)).current().settings.memory_folder.clone()
}

/// A backup's word alone never decides where something is written, nor lets one home change another's memory.
fn is_this_homes(vault: &Path, home: &Home, backup: &Unpacked) -> bool {
    let is_in_use =
        vault_of(home.root()).as_deref() == Some(vault) && vault.parent().is_some_and(Path::is_dir);
    is_in_use || backup.is_own && vault.join(MEMORY_MARKER).exists()
}
