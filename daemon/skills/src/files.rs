//! The files in a skill's folder.

use std::ffi::OsStr;
use std::fs;
use std::path::{Component, Path};

use matins_domain::text::{is_invisible, of_file, one_line};
use matins_domain::{Explain, Failure, Result};
use walkdir::WalkDir;

use crate::Skill;

const LARGEST: u64 = 500_000;
const MOST_LISTED: usize = 100;
const DEEPEST: usize = 4;
const LONGEST_PATH: usize = 200;

impl Skill {
    /// All but `SKILL.md`, relative to its folder.
    pub fn files(&self) -> Vec<String> {
        let Some(folder) = self.folder() else { return Vec::new() };
        let walk = WalkDir::new(folder).min_depth(1).max_depth(DEEPEST).sort_by_file_name().into_iter();
        let entries = walk.filter_entry(|entry| !is_left_out(entry.file_name())).flatten();
        let paths = entries.filter(|entry| entry.file_type().is_file()).filter_map(|entry| {
            Some(entry.path().strip_prefix(folder).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
        });
        let is_listed = |path: &String| {
            !path.eq_ignore_ascii_case("SKILL.md")
                && path.len() <= LONGEST_PATH
                && !path.contains(is_invisible)
        };
        paths.filter(is_listed).take(MOST_LISTED).collect()
    }

    /// The text of one of them. A link may not lead out of the folder either.
    pub fn file(&self, path: &str) -> Result<String> {
        let shown = one_line(path, LONGEST_PATH);
        let within = |folder: &Path| {
            let (folder, path) = (folder.canonicalize().ok()?, Path::new(path.trim()));
            // First as written, so that nothing outside is so much as looked up.
            let real = is_inside(path).then(|| folder.join(path))?.canonicalize().ok()?;
            is_inside(real.strip_prefix(&folder).ok()?).then_some(real)
        };
        let missing = || Failure::rephrase(format_args!("the skill {} has no file \"{shown}\"", self.name));
        read_text(&self.folder().and_then(within).ok_or_else(missing)?, &shown, LARGEST)
    }
}

fn is_inside(path: &Path) -> bool {
    path.components().all(|part| match part {
        Component::Normal(name) => !is_left_out(name),
        other => other == Component::CurDir,
    })
}

/// Hidden files, such as `.env` and `.git`, hold keys. The others are what tools leave behind.
pub(crate) fn is_left_out(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    name.starts_with('.') || ["node_modules", "__pycache__", "__MACOSX"].contains(&name.as_ref())
}

/// Without invisible characters, so that a model reads nothing that the owner cannot.
pub(crate) fn read_text(path: &Path, shown: &str, largest: u64) -> Result<String> {
    let reading = format!("cannot read {shown}");
    let metadata = fs::metadata(path).or_fix(&reading)?;
    // Opening a pipe would wait for ever.
    if !metadata.is_file() {
        return Err(Failure::fix(format_args!("{shown} is not a file")));
    }
    if metadata.len() > largest {
        return Err(Failure::fix(format_args!("{shown} is larger than {} kB", largest / 1000))
            .with_fix("Split it into files under `references/`."));
    }
    let text = of_file(&fs::read(path).or_fix(&reading)?);
    let text = text.ok_or_else(|| Failure::fix(format_args!("{shown} is not UTF-8 text")))?;
    Ok(text.replace(is_invisible, ""))
}
