//! Whose turn it is to write, among the threads of this process.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex, PoisonError};

use matins_domain::{Explain, Result};

use crate::{folder, layout};

static BUSY: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
static FREED: Condvar = Condvar::new();

/// The sole right to write to a folder, or to finish a write to a file.
pub struct Turn(PathBuf);

impl Turn {
    pub fn take(root: &Path) -> Result<Self> {
        folder::require(root)?;
        layout::mark(root)?;
        root.canonicalize().map(Self::at).or_fix(format_args!("cannot open {}", root.display()))
    }

    pub fn at(path: PathBuf) -> Self {
        let busy = BUSY.lock().unwrap_or_else(PoisonError::into_inner);
        let busy = FREED.wait_while(busy, |busy| busy.contains(&path));
        busy.unwrap_or_else(PoisonError::into_inner).insert(path.clone());
        Self(path)
    }

    /// Waits for the end of those turns that are being taken now.
    pub fn outlast(is_meant: impl Fn(&Path) -> bool) {
        let busy = BUSY.lock().unwrap_or_else(PoisonError::into_inner).clone();
        busy.into_iter().filter(|path| is_meant(path)).map(Self::at).for_each(drop);
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        BUSY.lock().unwrap_or_else(PoisonError::into_inner).remove(&self.0);
        FREED.notify_all();
    }
}
