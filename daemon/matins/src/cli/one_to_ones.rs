//! The commands for meetings with one person.

use clap::Subcommand;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum OneToOneCommand {
    /// Show what is known of someone: the last contact, what is open, shared meetings
    Person {
        /// A name or an address
        #[arg(required = true)]
        who: Vec<String>,
    },
    /// Prepare for a meeting with one person
    Prep {
        /// A name, an address or an event's id; the next such meeting, unless given
        who: Vec<String>,
    },
    /// Save a point for your next meeting with someone
    Raise {
        /// A name or an address
        who: String,
        #[arg(required_unless_present = "about")]
        text: Vec<String>,
        /// The id of a mail, loop or other item to raise
        #[arg(long, value_name = "ID")]
        about: Option<String>,
    },
    /// List the points that you have saved to raise
    Points {
        /// A name or an address
        who: Vec<String>,
    },
    /// Record what came of a meeting with someone: promises become loops, the rest notes
    Noted {
        /// A name or an address
        who: String,
        /// Such as "I'll send the deck by Friday. Dana will book the room."
        #[arg(required = true, allow_hyphen_values = true)]
        text: String,
    },
}

impl OneToOneCommand {
    pub fn only_reads(&self) -> bool {
        matches!(self, Self::Person { .. } | Self::Prep { .. } | Self::Points { .. })
    }
}
