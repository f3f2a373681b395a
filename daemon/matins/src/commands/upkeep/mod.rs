//! The commands that look after the installation and its data.

mod doctor;

use matins_domain::Result;

use super::Shell;
use crate::cli::upkeep::UpkeepCommand;

pub async fn run(shell: &Shell, command: UpkeepCommand) -> Result<()> {
    match command {
        UpkeepCommand::Doctor { fix } => doctor::run(shell, fix).await,
    }
}
