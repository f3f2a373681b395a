//! `matins stale`.

use clap::Subcommand;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum StaleCommand {
    /// Close them together; one `matins undo` opens them again
    Close {
        /// Only these
        ids: Vec<String>,
        /// All but these
        #[arg(long, value_name = "ID", num_args = 1.., value_delimiter = ',')]
        except: Vec<String>,
    },
}
