//! Skills in real folders.
#![allow(clippy::unwrap_used, reason = "a failed step should stop the test where it failed")]

mod files;
mod folders;
mod format;
mod search;

use std::fs;
use std::path::PathBuf;

use matins_skills::{Catalogue, Origin, Shelf};
use tempfile::TempDir;

/// The folders `own` and `shared`, and room beside them.
struct Library {
    root: TempDir,
    shelf: Shelf,
}

impl Library {
    fn new() -> Self {
        let root = TempDir::new().unwrap();
        fs::create_dir(root.path().join("shared")).unwrap();
        Self { root, shelf: Shelf::default() }
    }

    fn path(&self, path: &str) -> PathBuf {
        self.root.path().join(path)
    }

    fn put(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    /// `folder` is such as `own/minutes`.
    fn install(&self, folder: &str, description: &str) {
        let name = folder.rsplit('/').next().unwrap();
        self.put(
            &format!("{folder}/SKILL.md"),
            format!("---\nname: {name}\ndescription: {description}\n---\nDo it."),
        );
    }

    fn look(&self) -> Catalogue {
        self.shelf.look(&[(Origin::Own, self.path("own")), (Origin::Shared, self.path("shared"))], &[])
    }

    /// "name: cause" of each.
    fn problems(&self) -> Vec<String> {
        self.look().unusable.iter().map(|it| format!("{}: {}", it.name, it.failure)).collect()
    }
}
