//! What the owner drops into `inbox/`, and moving it to its place.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use matins_domain::text::{head, of_file, one_line};
use matins_domain::{Explain, Failure, Result};
use walkdir::WalkDir;

use crate::folder;
use crate::page::{PATH_LIMIT, RULES, is_forbidden, is_inside};
use crate::turn::Turn;
use crate::{Memory, Page, file};

pub const INBOX: &str = "inbox";
pub const SETTLING: Duration = Duration::from_secs(2);
/// How browsers, editors and sync tools end the name of a file that they are still writing.
const UNFINISHED: [&str; 10] =
    [".part", ".partial", ".crdownload", ".download", ".opdownload", ".tmp", ".temp", ".swp", ".!sync", "~"];
const FIXTURES: [&str; 3] = ["readme.md", "thumbs.db", "desktop.ini"];
const NAMESAKES: usize = 1000;

impl Memory {
    /// The names of the files and folders in `inbox/` that have not been written to for two seconds.
    pub fn inbox(&self) -> Result<Vec<String>> {
        let mut names = self.dropped()?;
        names.retain(|name| is_settled(&self.folder.join(INBOX), name));
        Ok(names)
    }

    /// Whether something in `inbox/` was written to so lately that it is not listed yet.
    pub fn is_inbox_settling(&self) -> bool {
        let entries = |name| WalkDir::new(self.folder.join(INBOX).join(name)).into_iter().flatten();
        let mut entries = self.dropped().unwrap_or_default().into_iter().flat_map(entries);
        entries.any(|entry| is_at_rest(&entry) == Some(false))
    }

    /// The same names as [`Memory::inbox`], settled or not.
    pub fn dropped(&self) -> Result<Vec<String>> {
        folder::require(&self.folder)?;
        let inbox = self.folder.join(INBOX);
        let entries = match fs::read_dir(&inbox) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.or_fix(format_args!("cannot read {}", inbox.display()))?,
        };
        let mut names: Vec<String> =
            entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.retain(|name| is_dropped(name));
        names.sort();
        Ok(names)
    }

    /// `None` for anything but UTF-8 text of a page's size.
    pub fn dropped_text(&self, name: &str) -> Result<Option<String>> {
        let path = self.folder.join(in_inbox(name)?);
        let doing = format!("cannot read {}", path.display());
        let metadata = path.symlink_metadata().or_fix(&doing)?;
        if !metadata.is_file() || metadata.len() > file::SIZE_LIMIT {
            return Ok(None);
        }
        Ok(of_file(&fs::read(&path).or_fix(&doing)?))
    }

    /// Moves `inbox/NAME` into the folder under a free name, and gives its new path. It never becomes
    /// a page that starts sessions, since what is dropped may be a stranger's.
    pub fn file_away(&self, name: &str, folder: &str) -> Result<String> {
        let _turn = Turn::take(&self.folder)?;
        let from = folder::inside(&self.folder, &in_inbox(name)?)?;
        let is_text = self.dropped_text(name)?.is_some();
        let sample = Page::parse(&format!("{}/x", folder.trim().trim_end_matches(['/', '\\'])))?;
        let place = sample.name().strip_suffix("/x").filter(|_| !sample.is_in(INBOX) && !sample.is_in(RULES));
        let place = place
            .ok_or_else(|| Failure::rephrase(format_args!("nothing is filed into {}", folder.trim())))?;

        let name = name.replace(is_forbidden, "-");
        let (stem, extension) =
            name.split_at(name.rfind('.').filter(|_| from.is_file()).unwrap_or(name.len()));
        let extension = if is_text && extension.eq_ignore_ascii_case(".txt") { ".md" } else { extension };
        let room = PATH_LIMIT.saturating_sub(format!("{place}/ {NAMESAKES}{extension}").len());
        let stem =
            Some(head(stem, room).trim_matches([' ', '.'])).filter(|stem| !stem.is_empty()).unwrap_or("file");
        for number in 1..=NAMESAKES {
            let number = if number == 1 { String::new() } else { format!(" {number}") };
            let path = format!("{place}/{stem}{number}{extension}");
            if !starts_sessions(&path) && moved(&from, &folder::make_way(&self.folder, &path)?)? {
                return Ok(path);
            }
        }
        Err(Failure::fix(format_args!("{place} already has {NAMESAKES} files named {stem}")))
    }

    /// The inverse of [`Memory::file_away`].
    pub fn move_back(&self, path: &str, name: &str) -> Result<()> {
        let _turn = Turn::take(&self.folder)?;
        if !is_inside(path) || !path.contains('/') || starts_sessions(path) {
            return Err(Failure::rephrase(format_args!(
                "\"{}\" was not filed from the inbox",
                one_line(path, PATH_LIMIT)
            )));
        }
        let to = folder::make_way(&self.folder, &in_inbox(name)?)?;
        if moved(&folder::inside(&self.folder, path)?, &to)? {
            return Ok(());
        }
        Err(Failure::fix(format_args!("{INBOX}/{name} exists again")).with_fix("Rename it, and try again."))
    }
}

fn starts_sessions(path: &str) -> bool {
    Page::try_from(path.to_owned()).is_ok_and(|page| page.starts_sessions())
}

fn moved(from: &Path, to: &Path) -> Result<bool> {
    file::move_without_replacing(from, to).or_fix(format_args!("cannot move {}", from.display()))
}

fn in_inbox(name: &str) -> Result<String> {
    if is_inside(name) && !name.contains('/') {
        return Ok(format!("{INBOX}/{name}"));
    }
    Err(Failure::rephrase(format_args!("\"{}\" is not a name in the inbox", one_line(name, PATH_LIMIT))))
}

fn is_dropped(name: &str) -> bool {
    let name = name.to_lowercase();
    // Office's lock files, Syncthing's temporary ones and Emacs's automatic saves.
    let is_scratch = name.starts_with(['.', '~']) || name.starts_with('#') && name.ends_with('#');
    !is_scratch && !FIXTURES.contains(&name.as_str()) && !UNFINISHED.iter().any(|end| name.ends_with(end))
}

fn is_settled(inbox: &Path, name: &str) -> bool {
    let path = inbox.join(name);
    // Firefox reserves the final name with an empty file while it downloads.
    !path.is_symlink()
        && !inbox.join(format!("{name}.part")).exists()
        && WalkDir::new(path)
            .into_iter()
            .all(|entry| entry.is_ok_and(|entry| is_at_rest(&entry) == Some(true)))
}

/// A time in the future comes from another machine's clock, and must not hold the file up for ever.
fn is_at_rest(entry: &walkdir::DirEntry) -> Option<bool> {
    let modified = entry.metadata().ok()?.modified().ok()?;
    Some(modified.elapsed().unwrap_or_else(|ahead| ahead.duration()) >= SETTLING)
}
