//! The big mailbox, in a Dovecot whose own index is ready.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use matins_testkit::dovecot::{Dovecot, PASSWORD};
use matins_testkit::home::TestHome;
use tempfile::TempDir;

use crate::Options;
use crate::made_up::mailbox::{Mailbox, USUAL};
use crate::made_up::{HISTORY_DAYS, OWNER, days};
use crate::stage::list;

const CONNECTION: &str = "mail";

pub struct Served {
    pub dovecot: Dovecot,
    /// Counted from the files.
    pub messages: u64,
    /// Not counted for mail that was kept from an earlier run.
    pub bytes: u64,
}

pub fn make_up(maildir: &Path, count: usize, seed: u64, now: Timestamp) -> Result<()> {
    Mailbox::create(maildir, seed)?.fill(count, now - days(HISTORY_DAYS)..now, USUAL)
}

/// Root's Dovecot reads mail as another user.
pub fn readable_folder() -> Result<TempDir> {
    Ok(tempfile::Builder::new().permissions(Permissions::from_mode(0o755)).tempdir()?)
}

impl Served {
    pub fn start(options: &Options, now: Timestamp) -> Result<Self> {
        eprintln!("  Filling Dovecot");
        let dovecot = Dovecot::start();
        let root = dovecot.maildir(OWNER);
        fs::create_dir_all(&root)?;
        match &options.maildir {
            // Dovecot writes to what it serves.
            Some(own) => {
                xtask::run(Command::new("cp").arg("-RLT").arg("--preserve=timestamps").args([own, &root]))?
            }
            None => make_up(&root, options.count as usize, options.seed, now)?,
        }
        dovecot.own_mail();
        Self::counted(dovecot, &root, false)
    }

    /// `is_warm` if a Dovecot has served it before.
    pub fn in_place(maildir: &Path, is_warm: bool) -> Result<Self> {
        let dovecot = Dovecot::start();
        let link = dovecot.maildir(OWNER);
        let user = link.parent().context("the Maildir has no parent")?;
        fs::create_dir_all(user)?;
        symlink(maildir, &link)?;
        dovecot.own_mail();
        if !is_warm {
            xtask::run(Command::new("chown").args(["-R", "--reference"]).args([user, maildir]))?;
        }
        Self::counted(dovecot, maildir, is_warm)
    }

    /// Counts the folders, and has Dovecot index them. For the sizes it reads every file.
    fn counted(dovecot: Dovecot, root: &Path, is_warm: bool) -> Result<Self> {
        let mut served = Self { dovecot, messages: 0, bytes: 0 };
        let mut folders = vec![("INBOX".to_owned(), root.to_owned())];
        for entry in fs::read_dir(root)? {
            let entry = entry?;
            if let Some(name) = entry.file_name().to_string_lossy().strip_prefix('.')
                && entry.path().join("cur").is_dir()
            {
                folders.push((name.to_owned(), entry.path()));
            }
        }
        for (name, folder) in folders {
            for file in ["cur", "new"].iter().flat_map(|part| fs::read_dir(folder.join(part))).flatten() {
                served.messages += 1;
                served.bytes += if is_warm { 0 } else { file?.metadata()?.len() };
            }
            if !is_warm {
                let fetch = "UID FETCH 1:* (FLAGS INTERNALDATE RFC822.SIZE)";
                served.dovecot.run(OWNER, &[&format!("SELECT {name:?}"), fetch]);
            }
        }
        ensure!(served.messages > 0, "the Maildir is empty");
        Ok(served)
    }

    pub fn connect(&self, home: &TestHome) {
        home.connect_with_secret(&["mail", &self.dovecot.url(OWNER), "--name", CONNECTION], PASSWORD);
    }

    pub fn require_all_in(&self, home: &TestHome) -> Result<()> {
        let connections = home.json(&["connections"]);
        let mail = list(&connections).iter().find(|state| state["name"] == CONNECTION);
        self.require_all("Matins", mail.and_then(|state| state["items"].as_u64()).unwrap_or(0))
    }

    pub fn require_all(&self, who: &str, count: u64) -> Result<()> {
        ensure!(count == self.messages, "{who} ended with {count} of {} messages", self.messages);
        Ok(())
    }
}
