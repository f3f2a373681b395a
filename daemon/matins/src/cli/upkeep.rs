//! The commands that look after the installation and its data.

use clap::Subcommand;

#[derive(Subcommand)]
pub enum UpkeepCommand {
    /// Check the home, the settings and every connection
    Doctor {
        /// Repair what is safe to repair
        #[arg(long)]
        fix: bool,
    },
}
