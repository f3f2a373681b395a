//! A folder of notes, of which every tenth has a task. They fall due evenly, within 500 days of now.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;

use super::days;
use super::words::Words;

pub const COUNT: usize = 200;
const MOST_DAYS: usize = 1000;

/// Every note was last edited at `edited`.
pub fn write(folder: &Path, count: usize, seed: u64, now: Timestamp, edited: Timestamp) -> Result<()> {
    let mut words = Words::new(seed);
    fs::create_dir_all(folder)?;
    for number in 0..count {
        let mut text = format!("# {}\n\n{}\n\n", words.phrase(3), words.sentences(5..=40).join("\n"));
        if number % 10 == 0 {
            let span = MOST_DAYS.min(count / 10);
            let due = now + days((number * span / count) as i64 - span as i64 / 2);
            text += &format!("- [ ] {} 📅 {}\n", words.phrase(5), due.strftime("%F"));
        }
        let mut file = File::create(folder.join(format!("{number}.md")))?;
        file.write_all(text.as_bytes())?;
        file.set_modified(edited.try_into()?)?;
    }
    Ok(())
}
