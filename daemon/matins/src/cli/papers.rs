//! `matins trips` and `matins receipts`.

use clap::Subcommand;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum PapersCommand {
    /// List the flights, trains, hotels, tables and tickets that lie ahead, by trip
    Trips {
        /// Past and cancelled ones too
        #[arg(long)]
        all: bool,
    },
    /// List receipts with their total, or export them
    Receipts {
        /// A year, a month such as 2027-03, or words of the vendor, the category or the number
        words: Vec<String>,
        /// The first day
        #[arg(long, value_name = "DATE")]
        from: Option<String>,
        /// The day after the last
        #[arg(long, value_name = "DATE")]
        to: Option<String>,
        /// Print CSV for a spreadsheet
        #[arg(long, conflicts_with = "json")]
        csv: bool,
        /// Accepted as for trips; receipts of any age are listed anyway
        #[arg(long, hide = true)]
        all: bool,
    },
}
