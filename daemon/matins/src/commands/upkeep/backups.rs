//! `matins backup` and `matins restore`.

use std::path::Path;

use indicatif::DecimalBytes;
use matins_domain::Result;
use matins_net::secrets::Secrets;
use matins_store::DatabaseFile;

use crate::backup::{self, Extent, Unpacked, files};
use crate::commands::{Shell, full_path};
use crate::handover;

pub async fn back_up(shell: &Shell, file: Option<&Path>, extent: Extent) -> Result<()> {
    let home = &shell.home;
    let file = match file {
        Some(typed) => super::new_file(typed, "matins", ".zip")?,
        None => files::dated(&backup::folder(home), "matins", ".zip"),
    };
    lay_out_if_new(shell).await?;
    let _undisturbed = handover::hold_off(home)?;
    let mut written = backup::write(home, &file, extent)?;
    if !extent.secrets && Secrets::new(home.root()).has_stored() {
        written
            .remarks
            .push("Passwords are not in it. In another home, `matins reconnect` asks for them.".to_owned());
    }
    shell.output.show(&written, |written| {
        let news =
            format!("Saved {} files in {} ({}).", written.files, file.display(), DecimalBytes(written.bytes));
        [&[news], &written.remarks[..]].concat().join("\n")
    });
    written.check_whole()
}

/// A home that is older is saved as it is.
pub async fn lay_out_if_new(shell: &Shell) -> Result<()> {
    match shell.home.root().join(DatabaseFile::Records.name()).exists() {
        true => Ok(()),
        false => shell.reading().await.map(drop),
    }
}

pub async fn restore(shell: &Shell, file: &Path) -> Result<()> {
    let home = &shell.home;
    let unpacked = Unpacked::from(full_path(file)?.as_ref(), home)?;
    let restored = handover::alone(home, |lock| backup::put_back(home, &unpacked, lock)).await?;
    shell.output.show(&restored, |restored| {
        let news = format!("Restored. To take that back: matins restore {}", restored.replaced.display());
        [&[news], &restored.remarks[..]].concat().join("\n")
    });
    Ok(())
}
