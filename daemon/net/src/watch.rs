//! Waits for files to change.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

/// Editors save in several steps.
const SETTLE: Duration = Duration::from_millis(200);

type Filter = dyn Fn(&Path) -> bool + Send + Sync;
/// The system gives a deleted folder's number to the next one.
type Identity = (u64, Option<SystemTime>);

pub struct Watch {
    folder: PathBuf,
    mode: RecursiveMode,
    matters: Arc<Filter>,
    touched: Arc<Notify>,
    /// Without one (a missing folder, no inotify slots left) the backstop still polls.
    watcher: Mutex<Option<(Identity, RecommendedWatcher)>>,
}

impl Watch {
    /// Watches a folder and everything below it.
    pub fn tree(folder: &Path, matters: impl Fn(&Path) -> bool + Send + Sync + 'static) -> Self {
        Self::new(folder, RecursiveMode::Recursive, matters)
    }

    /// Watches one file through its folder, since editors replace a file by renaming another.
    pub fn file(file: &Path) -> Self {
        let name = file.file_name().map(ToOwned::to_owned);
        let matters = move |path: &Path| path.file_name() == name.as_deref();
        Self::new(file.parent().unwrap_or(file), RecursiveMode::NonRecursive, matters)
    }

    fn new(
        folder: &Path,
        mode: RecursiveMode,
        matters: impl Fn(&Path) -> bool + Send + Sync + 'static,
    ) -> Self {
        let (folder, matters) = (folder.to_owned(), Arc::new(matters));
        let watch = Self { folder, mode, matters, touched: Arc::default(), watcher: Mutex::default() };
        watch.renew();
        watch
    }

    /// A watcher stays with a folder that is moved away. Says whether it has made a new one.
    fn renew(&self) -> bool {
        let mut current = self.watcher.lock().unwrap_or_else(PoisonError::into_inner);
        let identity = identity(&self.folder);
        if identity == current.as_ref().map(|(known, _)| *known) {
            return false;
        }
        *current = None;
        *current = identity.and_then(|identity| Some((identity, self.start().ok()?)));
        current.is_some()
    }

    fn start(&self) -> notify::Result<RecommendedWatcher> {
        let (folder, matters, touched) = (self.folder.clone(), self.matters.clone(), self.touched.clone());
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            let Ok(event) = event else { return };
            let only_read = matches!(event.kind, EventKind::Access(access) if access != AccessKind::Close(AccessMode::Write));
            let is_gone = matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
            let counts = |path: &PathBuf| (is_gone && *path == folder) || matters(path);
            if event.need_rescan() || (!only_read && event.paths.iter().any(counts)) {
                touched.notify_one();
            }
        })?;
        watcher.watch(&self.folder, self.mode).map(|()| watcher)
    }

    /// Returns after a change, also one made before this call, or after `backstop` at the latest.
    pub async fn changed(&self, backstop: Duration) {
        if self.renew() || timeout(backstop, self.touched.notified()).await.is_ok() {
            sleep(SETTLE).await;
        }
    }
}

fn identity(folder: &Path) -> Option<Identity> {
    let facts = folder.metadata().ok()?;
    #[cfg(unix)]
    let number = std::os::unix::fs::MetadataExt::ino(&facts);
    #[cfg(not(unix))]
    let number = 0;
    Some((number, facts.created().ok()))
}
