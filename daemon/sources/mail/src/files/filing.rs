//! What Matins adds to a Maildir: a copy in Sent, a draft, and that draft's removal.

use std::collections::BTreeSet;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use matins_domain::{Explain, Failure, FolderRole, Receipt, Result};

use super::layout::{Folder, Format, Layout};
use super::messages;
use crate::outgoing::{DONE, Shelf, draft};
use crate::parse;

pub fn file(root: &Path, shelf: Shelf, text: &str) -> Result<Receipt> {
    let folder = place(root, shelf)?;
    let flags = if shelf == Shelf::Drafts { "DS" } else { "S" };
    deliver(&folder, flags, text).or_fix(format_args!("cannot write to {}", folder.display()))?;
    Ok(DONE)
}

pub fn discard(root: &Path, message_id: &str) -> Result<Receipt> {
    let mut failure = draft::gone();
    for folder in maildirs(root)?.iter().filter(|folder| folder.role == FolderRole::Drafts) {
        let unreadable = || format!("cannot read {}", folder.path.display());
        for message in messages::list(folder).or_fix(unreadable())? {
            let mut raw = Vec::new();
            match File::open(&message.path).and_then(|file| file.take(draft::MAX_BYTES).read_to_end(&mut raw))
            {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                read => read.or_fix(unreadable())?,
            };
            if draft::is_untouched(message_id, &raw) {
                fs::remove_file(&message.path).or_fix("cannot remove the draft")?;
                return Ok(DONE);
            }
            if parse::message_id(&raw).as_deref() == Some(message_id) {
                failure = draft::edited();
            }
        }
    }
    Err(failure)
}

fn maildirs(root: &Path) -> Result<Vec<Folder>> {
    let mut folders = Layout::of(root)?.folders;
    folders.retain(|folder| folder.format == Format::Maildir);
    Ok(folders)
}

/// The folder for this use, or else where the other folders suggest that it belongs.
fn place(root: &Path, shelf: Shelf) -> Result<PathBuf> {
    let folders = maildirs(root)?;
    let with_role = |role| folders.iter().filter(move |folder| folder.role == role);
    let parent =
        |folder: &Folder| folder.path.parent().filter(|_| folder.path != root).unwrap_or(root).to_owned();
    let mut accounts: BTreeSet<_> =
        with_role(shelf.role()).chain(with_role(FolderRole::Inbox)).map(parent).collect();
    // Whatever keeps the folders in step would upload the mail to the wrong account.
    if accounts.len() > 1 {
        return Err(Failure::fix(format_args!("{} holds the mail of several accounts", root.display()))
            .with_fix("Connect each account's folder by itself."));
    }
    if let Some(folder) = with_role(shelf.role()).next() {
        return Ok(folder.path.clone());
    }
    let account = accounts.pop_first().ok_or_else(|| only_readable(root))?;
    let is_nested = folders.iter().any(|folder| folder.name != "/" && !folder.name.starts_with("/."));
    Ok(account.join(format!("{}{}", if is_nested { "" } else { "." }, shelf.name())))
}

pub(super) fn only_readable(path: &Path) -> Failure {
    Failure::fix(format_args!("{} is not a Maildir, so it can only be read", path.display()))
        .with_fix("Connect the account by IMAP or as a Maildir.")
}

pub(super) fn make_maildir(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    builder.recursive(true);
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let make = |part| builder.create(folder.join(part));
    ["tmp", "new", "cur"].into_iter().try_for_each(make)
}

/// By way of `tmp`, so that no reader sees half a message.
fn deliver(folder: &Path, flags: &str, text: &str) -> io::Result<()> {
    make_maildir(folder)?;
    let name = format!("{}.R{:016x}.matins", Timestamp::now().as_second(), fastrand::u64(..));
    let scratch = folder.join("tmp").join(&name);
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create_new(true).open(&scratch)?;
    file.write_all(text.replace("\r\n", "\n").as_bytes())
        .and_then(|()| file.sync_all())
        .and_then(|()| fs::rename(&scratch, folder.join(format!("cur/{name}:2,{flags}"))))
        .inspect_err(|_| drop(fs::remove_file(&scratch)))
}
