//! The commands that look after the installation and its data.

mod backups;
mod doctor;
mod removal;

use std::path::{Path, PathBuf};

use matins_domain::{Failure, Result};

use super::Shell;
use crate::backup::{Extent, files};
use crate::cli::upkeep::UpkeepCommand;

pub async fn run(shell: &Shell, command: UpkeepCommand) -> Result<()> {
    match command {
        UpkeepCommand::Doctor { fix, report } => doctor::run(shell, fix, report.as_deref()).await,
        UpkeepCommand::Backup { file, no_index, secrets } => {
            backups::back_up(shell, file.as_deref(), Extent { index: !no_index, secrets }).await
        }
        UpkeepCommand::Restore { file } => backups::restore(shell, &file).await,
        UpkeepCommand::Reset { yes } => removal::reset(shell, yes).await,
        UpkeepCommand::Uninstall { delete_data, keep_data } => {
            removal::uninstall(shell, (delete_data || keep_data).then_some(delete_data)).await
        }
    }
}

/// The file that was typed, or a dated one in the folder that was. It is never one that exists.
fn new_file(typed: &Path, prefix: &str, ending: &str) -> Result<PathBuf> {
    match PathBuf::from(super::full_path(typed)?) {
        folder if folder.is_dir() => Ok(files::dated(&folder, prefix, ending)),
        file if files::is_there(&file) => {
            Err(Failure::fix(format_args!("{} exists already", file.display()))
                .with_fix("Name a new file, or a folder."))
        }
        file => Ok(file),
    }
}
