//! Reads, searches and writes the worktree's files. No command runs meanwhile, so a link stays what it was.

use std::fs;
use std::path::{Component, Path, PathBuf};

use matins_domain::text::{head, one_line};
use matins_domain::{Explain, Failure, Result};

use crate::Worktree;
use crate::git::Printed;
use crate::guarded::is_guarded;

const LARGEST: u64 = 2_000_000;
const LONGEST_RESULT: usize = 16_000;
const LONGEST_MATCH: usize = 300;

impl Worktree {
    /// Where the path really leads, and the same from the root. It need not exist.
    fn locate(&self, typed: &str) -> Result<(PathBuf, PathBuf)> {
        let outside =
            || Failure::rephrase(format_args!("\"{}\" is outside the worktree", one_line(typed, 200)));
        let root = self.root().canonicalize().or_fix("the worktree is gone")?;
        let path = Path::new(typed.trim());
        let path = path.strip_prefix(&root).unwrap_or(path);
        // First as written, so that nothing outside is so much as looked up.
        if !path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err(outside());
        }
        let mut real = root.clone();
        for part in path.components() {
            real.push(part);
            if real.is_symlink() {
                real = real.canonicalize().ok().filter(|it| it.starts_with(&root)).ok_or_else(outside)?;
            }
        }
        let within = real.strip_prefix(&root).map_err(|_| outside())?.to_owned();
        Ok((real, within))
    }

    pub fn text(&self, path: &str) -> Result<String> {
        let refused = |why: &str| Failure::rephrase(format_args!("\"{}\" {why}", one_line(path, 200)));
        let file = self.locate(path)?.0;
        match file.metadata() {
            Ok(facts) if facts.is_file() && facts.len() <= LARGEST => {}
            Ok(facts) if facts.is_file() => return Err(refused("is larger than 2 MB")),
            Ok(_) => return Err(refused("is not a file")),
            Err(_) => return Err(refused("does not exist")),
        }
        let text = String::from_utf8(fs::read(file).or_fix(path)?).ok();
        text.filter(|text| !text.contains('\0')).ok_or_else(|| refused("is not UTF-8 text"))
    }

    /// Numbered lines, from line `from` on.
    pub fn read(&self, path: &str, from: usize) -> Result<String> {
        let (text, mut shown) = (self.text(path)?, String::new());
        for (line, number) in text.lines().zip(1..).skip(from.saturating_sub(1)) {
            if shown.len() + line.len() > LONGEST_RESULT && !shown.is_empty() {
                return Ok(format!("{shown}[It goes on at line {number}, of {}.]", text.lines().count()));
            }
            shown += &format!("{number} {}\n", head(line, LONGEST_RESULT));
        }
        Ok(shown)
    }

    pub fn write(&self, path: &str, text: &str) -> Result<()> {
        let (file, within) = self.locate(path)?;
        if is_guarded(&within, &self.obeyed()?) || file.is_dir() {
            let why = if file.is_dir() {
                "is a folder"
            } else {
                "holds git's hooks or settings, which no task changes"
            };
            return Err(Failure::rephrase(format_args!("\"{}\" {why}", one_line(path, 200))));
        }
        file.parent()
            .map(fs::create_dir_all)
            .transpose()
            .and_then(|_| fs::write(&file, text))
            .or_fix(path)?;
        // It is meant to be kept, even where git would ignore it.
        self.git().args(["add", "--force", "--"]).arg(within).printed().map(drop)
    }

    /// `old` has to be there exactly once. The file keeps its kind of line end.
    pub fn edit(&self, path: &str, old: &str, new: &str) -> Result<()> {
        let text = self.text(path)?;
        let is_crlf = text.contains("\r\n") && text.matches("\r\n").count() == text.matches('\n').count();
        let [old, new] = [old, new]
            .map(|part| if is_crlf { part.replace("\r\n", "\n").replace('\n', "\r\n") } else { part.into() });
        match text.matches(&old).count() {
            1 if !old.is_empty() => self.write(path, &text.replacen(&old, &new, 1)),
            0 => Err(Failure::rephrase("`old` is not in the file")
                .with_fix("Copy it exactly, without line numbers.")),
            _ => Err(Failure::rephrase("`old` is in the file more than once")
                .with_fix("Give more of the lines around it.")),
        }
    }

    /// Without those that git ignores.
    pub fn list(&self, folder: &str) -> Result<String> {
        self.ask_git(&["ls-files", "--cached", "--others", "--exclude-standard"], folder)
    }

    /// `pattern` is an extended regular expression.
    pub fn search(&self, pattern: &str, folder: &str) -> Result<String> {
        self.ask_git(&["grep", "--untracked", "-I", "-n", "-E", "-e", pattern], folder)
    }

    /// Those below the root, which hold for their own folders.
    pub fn nested_instructions(&self) -> Result<Vec<String>> {
        let all = self.git().arg("ls-files").printed()?;
        Ok(all.lines().filter(|path| path.ends_with("/AGENTS.md")).take(30).map(str::to_owned).collect())
    }

    fn ask_git(&self, question: &[&str], folder: &str) -> Result<String> {
        let within = Path::new(".").join(self.locate(folder)?.1);
        let all = self.git().args(question).arg("--").arg(within).printed()?;
        let mut shown = String::new();
        for (place, line) in all.lines().enumerate() {
            if shown.len() > LONGEST_RESULT {
                return Ok(format!("{shown}[And {} more. Narrow it down.]", all.lines().count() - place));
            }
            shown.extend([head(line, LONGEST_MATCH), "\n"]);
        }
        Ok(if shown.is_empty() { "Nothing found.".to_owned() } else { shown })
    }
}
