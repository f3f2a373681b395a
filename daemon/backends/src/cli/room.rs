//! The folder that is one run's home, so that the owner's own is neither read nor written.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use matins_domain::{Explain, Result};

/// A conversation is not resumed after this long, and no run lasts as long.
const LONGEST_STAY: Duration = Duration::from_hours(2);
const PARKED: &str = "parked.json";

/// It is removed when dropped, unless it was parked.
pub struct Room {
    root: PathBuf,
    /// What Matins has put there for this run.
    furniture: Vec<PathBuf>,
    is_parked: bool,
}

impl Room {
    pub fn new(folder: &Path) -> Result<Self> {
        remove_where(folder, is_stale);
        let make = || {
            fs::create_dir_all(runs(folder))?;
            let room =
                Self::at(tempfile::Builder::new().prefix("").rand_bytes(12).tempdir_in(runs(folder))?.keep());
            fs::create_dir(room.work()).and_then(|()| fs::create_dir(room.temporary())).map(|()| room)
        };
        make().or_fix(format_args!("cannot make a folder in {}", folder.display()))
    }

    fn at(root: PathBuf) -> Self {
        Self { root, furniture: Vec::new(), is_parked: false }
    }

    /// With the note that it was parked with. Only one caller gets it.
    pub fn claim(folder: &Path, name: &str) -> Option<(Self, String)> {
        let root = runs(folder).join(Path::new(name).file_name()?);
        let note = fs::read_to_string(root.join(PARKED)).ok()?;
        fs::remove_file(root.join(PARKED)).ok().map(|()| (Self::at(root), note))
    }

    /// Keeps what the CLI has written, and gives the name to claim it by.
    pub fn park(mut self, note: &str) -> Option<String> {
        // A CLI may have put a copy of the sign-in in a link's place.
        self.furniture.iter().for_each(|file| drop(fs::remove_file(file)));
        fs::write(self.root.join(PARKED), note).ok()?;
        self.is_parked = true;
        Some(self.root.file_name()?.to_str()?.to_owned())
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The working folder, which is empty but for photos.
    pub fn work(&self) -> PathBuf {
        self.root.join("work")
    }

    pub fn temporary(&self) -> PathBuf {
        self.root.join("tmp")
    }

    pub fn write(&mut self, name: &str, content: impl AsRef<[u8]>) -> Result<PathBuf> {
        self.put(name, |path| fs::write(path, content))
    }

    /// Lends a file of the owner's, if it exists, without reading it. What the CLI writes to it,
    /// such as a refreshed token, reaches the original.
    pub fn link(&mut self, name: &str, original: &Path) -> Result<bool> {
        #[cfg(not(unix))]
        use std::fs::hard_link as link;
        #[cfg(unix)]
        use std::os::unix::fs::symlink as link;

        Ok(original.is_file() && self.put(name, |path| link(original, path)).map(|_| true)?)
    }

    fn put(&mut self, name: &str, make: impl FnOnce(&Path) -> std::io::Result<()>) -> Result<PathBuf> {
        let path = self.root.join(name);
        // Writing to a link that is still there would change the owner's file.
        let _ = fs::remove_file(&path);
        self.furniture.push(path.clone());
        let made = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| make(&path));
        made.or_fix(format_args!("cannot write {}", path.display())).map(|()| path)
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        // The CLI has been told to stop, but may have been making a file just then.
        if !self.is_parked && fs::remove_dir_all(&self.root).is_err() {
            std::thread::sleep(Duration::from_millis(50));
            let _ = fs::remove_dir_all(&self.root);
        }
    }
}

/// Those in use too, which cannot be told from what a killed daemon has left.
pub fn clear(folder: &Path) {
    remove_where(folder, |_| true);
}

fn runs(folder: &Path) -> PathBuf {
    folder.join("runs")
}

fn is_stale(room: &Path) -> bool {
    let age = room.metadata().and_then(|facts| facts.modified()).ok().and_then(|time| time.elapsed().ok());
    age.is_some_and(|age| age > LONGEST_STAY)
}

fn remove_where(folder: &Path, is_due: impl Fn(&Path) -> bool) {
    let rooms = fs::read_dir(runs(folder)).into_iter().flatten().flatten().map(|entry| entry.path());
    rooms.filter(|room| is_due(room)).for_each(|room| drop(fs::remove_dir_all(room)));
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn a_parked_room_keeps_no_sign_in_is_claimed_once_and_goes_when_stale() {
        let folder = tempfile::tempdir().unwrap();
        let (folder, original) = (folder.path(), folder.path().join("auth.json"));
        fs::write(&original, "the owner's").unwrap();
        let mut room = Room::new(folder).unwrap();
        assert!(room.link("auth.json", &original).unwrap());
        let copy = room.write("auth.json", "a copy").unwrap();
        let name = room.park("note").unwrap();
        assert!(!copy.exists());
        assert_eq!(fs::read_to_string(&original).unwrap(), "the owner's");

        let (room, note) = Room::claim(folder, &name).unwrap();
        assert!(note == "note" && Room::claim(folder, &name).is_none());
        let root = room.root().to_owned();
        room.park("note").unwrap();
        drop(Room::new(folder).unwrap());
        assert_eq!(fs::read_dir(runs(folder)).unwrap().count(), 1);
        fs::File::open(&root).unwrap().set_modified(SystemTime::now() - LONGEST_STAY * 2).unwrap();
        drop(Room::new(folder).unwrap());
        assert!(!root.exists());
    }
}
