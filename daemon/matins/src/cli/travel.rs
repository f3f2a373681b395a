//! `matins travel`, `matins back` and `matins alarms`.

use clap::Subcommand;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum TravelCommand {
    /// Use another time zone for a while, or show the one in force
    Travel {
        /// Such as: London until Friday
        #[arg(value_name = "PLACE until DAY")]
        words: Vec<String>,
        /// The last day there
        #[arg(long, value_name = "DAY", requires = "words")]
        until: Option<String>,
    },
    /// End a stay in another zone, and time off work
    Back {
        /// "home" or "work", to end only one of them
        at: Option<String>,
    },
    /// Say whether reminders are mirrored as alarms into a calendar
    Alarms,
}

impl TravelCommand {
    pub fn only_reads(&self) -> bool {
        matches!(self, Self::Alarms) || matches!(self, Self::Travel { words, .. } if words.is_empty())
    }
}
