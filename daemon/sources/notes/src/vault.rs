//! What Obsidian's settings say about a folder.

use std::fs;
use std::path::{Path, PathBuf};

use matins_domain::{Explain, Result};
use serde_json::Value;

use crate::note;

/// Settings files under `.obsidian`, and the key in each that names a template or a folder of them.
const TEMPLATE_SETTINGS: [(&str, &str); 4] = [
    ("templates.json", "/folder"),
    ("plugins/templater-obsidian/data.json", "/templates_folder"),
    ("daily-notes.json", "/template"),
    ("plugins/periodic-notes/data.json", "/daily/template"),
];

/// Under the owner's home: on Linux, in a Flatpak, on macOS and on Windows.
const SETTINGS_FOLDERS: [&str; 4] =
    [".config", ".var/app/md.obsidian.Obsidian/config", "Library/Application Support", "AppData/Roaming"];

/// The vaults that Obsidian has opened on this machine.
pub fn known() -> Vec<PathBuf> {
    let listed = |folder: &str| {
        let text = note::read(&std::env::home_dir()?.join(folder).join("obsidian/obsidian.json")).ok()?;
        let settings: Value = serde_json::from_str(&text).ok()?;
        let paths = settings["vaults"].as_object()?.values().filter_map(|vault| vault["path"].as_str());
        Some(paths.filter_map(|path| fs::canonicalize(path).ok()).collect::<Vec<_>>())
    };
    SETTINGS_FOLDERS.into_iter().filter_map(listed).flatten().collect()
}

pub struct Vault {
    pub root: PathBuf,
    templates: Vec<PathBuf>,
}

impl Vault {
    /// The vault that the folder is, or is a part of.
    pub fn around(folder: &Path) -> Option<Self> {
        let root = folder.ancestors().find(|folder| folder.join(".obsidian").is_dir())?;
        let vault = Self { root: root.to_owned(), templates: Vec::new() };
        let named = |(file, pointer): (&str, &str)| {
            let settings = vault.settings(file).ok()?;
            let name = settings.pointer(pointer)?.as_str()?.trim().trim_matches('/');
            // A template file is named without its extension.
            Some([root.join(name), root.join(format!("{name}.md"))])
        };
        Some(Self { templates: TEMPLATE_SETTINGS.into_iter().filter_map(named).flatten().collect(), ..vault })
    }

    /// A file under `.obsidian`. Null if there is none, as until a setting is first changed.
    pub fn settings(&self, file: &str) -> Result<Value> {
        let path = self.root.join(".obsidian").join(file);
        if !path.exists() {
            return Ok(Value::Null);
        }
        let doing = format!("cannot read Obsidian's settings in {}", path.display());
        serde_json::from_str(&note::read(&path).or_fix(&doing)?).or_fix(doing)
    }

    pub fn is_template(&self, path: &Path) -> bool {
        self.templates.iter().any(|template| template == path)
    }
}
