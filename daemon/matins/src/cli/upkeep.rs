//! The commands that look after the installation and its data.

use std::path::PathBuf;

use clap::Subcommand;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum UpkeepCommand {
    /// Check the home, the databases, this machine and every connection
    Doctor {
        /// Repair what is safe to repair
        #[arg(long)]
        fix: bool,
        /// Also write a bug report with nothing private in it
        #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = ".")]
        report: Option<PathBuf>,
    },
    /// Save the home's data in one file, while Matins goes on
    Backup {
        /// A new file, or a folder for one; without it, backups/ in the home
        file: Option<PathBuf>,
        /// Leave out the index, which is most of it, and which a sync rebuilds
        #[arg(long)]
        no_index: bool,
        /// Also save the stored passwords, unless they are in the OS keychain
        #[arg(long)]
        secrets: bool,
    },
    /// Go back to a backup, keeping aside what it replaces
    Restore { file: PathBuf },
    /// Take a backup, then start again with no settings, connections or memory
    Reset {
        /// Do not ask
        #[arg(short, long)]
        yes: bool,
    },
    /// Stop Matins, no longer start it at login, and ask whether to delete its data
    Uninstall {
        /// Delete the home, its backups and its entries in the keychain, without asking
        #[arg(long)]
        delete_data: bool,
        /// Keep them, without asking
        #[arg(long, conflicts_with = "delete_data")]
        keep_data: bool,
    },
}
