//! `import kindle`, the weekly suggestion, and `import aitne`.

mod aitne;
mod kindle;

use std::collections::BTreeMap;
use std::path::PathBuf;

use matins_testkit::files::files_in;

/// The pages of memory, without the index, which follows from them.
fn pages(home: &matins_testkit::home::TestHome) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut all = files_in(&home.path().join("memory"));
    all.retain(|path, _| path.extension().is_some_and(|it| it == "md") && !path.ends_with("index.md"));
    all
}
