//! Aitne's wiki, whose three layers Matins has too.

use std::path::{Path, PathBuf};

use matins_domain::Result;

use super::survey::refuse_link;
use super::{Folders, Survey};
use crate::file;

const LIMIT_MIB: u64 = 100;
const LAYERS: [(&str, &str); 4] = [
    ("00_inbox/", "10_raw/"),
    ("10_raw/", "10_raw/"),
    ("20_wiki/", "20_wiki/"),
    ("30_outputs/", "30_outputs/"),
];

pub struct WikiFile {
    pub from: String,
    /// From the wiki's folder.
    pub to: String,
    path: PathBuf,
}

impl WikiFile {
    pub fn bytes(&self) -> Result<Vec<u8>> {
        file::bytes(&self.path, LIMIT_MIB)
    }
}

impl Survey {
    /// Where the folder holds workspaces, the one named `default`, or else the first, is the wiki.
    pub(super) fn take_wiki(&mut self, folders: &Folders, folder: &Path) -> Result<bool, String> {
        let has_layers = |folder: &Path| LAYERS.iter().any(|(layer, _)| folder.join(layer).is_dir());
        let inside = folder.read_dir().map_err(|error| error.to_string())?.flatten().map(|it| it.path());
        let workspaces = inside.filter(|path| has_layers(path) && !has_layers(folder));
        let main = workspaces.min_by_key(|path| (!path.ends_with("default"), path.clone()));
        let prefix =
            main.as_ref().and_then(|main| main.file_name()).map(|name| format!("{}/", name.display()));
        self.walk(folders, folder, |survey, entry, path| {
            refuse_link(entry)?;
            let path = prefix.as_ref().and_then(|prefix| path.strip_prefix(prefix)).unwrap_or(path);
            let layer = LAYERS.iter().find_map(|(from, to)| Some([to, path.strip_prefix(from)?].concat()));
            match layer {
                _ if path.is_empty() => return Ok(true),
                Some(_) if entry.file_type().is_dir() => return Ok(true),
                Some(to) => survey.wiki.push(WikiFile {
                    from: folders.shown(entry.path()),
                    to,
                    path: entry.path().into(),
                }),
                None if has_layers(entry.path()) => {
                    return Err(
                        "it is a further workspace; copy it, and add the copy to Matins's wiki".to_owned()
                    );
                }
                None => return Err("it is outside the wiki's raw notes, articles and outputs".to_owned()),
            }
            Ok(false)
        });
        Ok(false)
    }
}
