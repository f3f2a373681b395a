//! The real mailbox, moved to the present and given to the made-up owner, so that it has open loops.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use jiff::Timestamp;

use crate::made_up::OWNER;

const REAL_OWNER: &str = "yyyy@spamassassin.taint.org";
/// A few mails claim to be from years later, so the newest date is no guide.
const PERCENT_BEFORE_NOW: usize = 90;

/// Makes `folder`/Maildir.
pub fn unpack(archive: &Path, folder: &Path, now: Timestamp) -> Result<()> {
    xtask::run(Command::new("tar").args(["--no-same-owner", "-xf"]).arg(archive).arg("-C").arg(folder))?;
    let mut mails = Vec::new();
    for file in fs::read_dir(folder.join("Maildir/cur"))? {
        let path = file?.path();
        // Each byte as one character, since the encodings vary.
        let text: String = fs::read(&path)?.into_iter().map(char::from).collect();
        let header = text.lines().find_map(|line| line.strip_prefix("Date: ")).unwrap_or_default().to_owned();
        let date = jiff::fmt::rfc2822::parse(&header).ok().map(|date| date.timestamp());
        mails.push((date, header, text, path));
    }
    mails.sort();
    let present = mails.get(mails.len() * PERCENT_BEFORE_NOW / 100).and_then(|mail| mail.0);
    let shift = now.duration_since(present.context("the mail has no dates")?);
    for (date, header, text, path) in mails {
        let time = date.map_or(Timestamp::UNIX_EPOCH, |date| now.min(date + shift));
        let dated = time.strftime("Date: %a, %d %b %Y %T +0000").to_string();
        let text = text.replacen(&format!("Date: {header}"), &dated, 1).replace(REAL_OWNER, OWNER);
        let text = text.replace("\nReceived:", "\nX-Received:");
        let mut file = File::create(path)?;
        file.write_all(&text.chars().map(u8::try_from).collect::<Result<Vec<_>, _>>()?)?;
        file.set_modified(time.try_into()?)?;
    }
    Ok(())
}
