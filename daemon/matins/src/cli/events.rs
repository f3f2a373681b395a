//! The commands that change a calendar.

use clap::{Args, Subcommand};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum CalendarCommand {
    /// Add, move or cancel an event
    #[command(subcommand)]
    Event(EventCommand),
    /// Answer an invitation
    Rsvp {
        /// From `matins agenda` or `matins loops`
        id: String,
        /// yes, no or maybe
        answer: String,
        #[command(flatten)]
        which: Which,
    },
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum EventCommand {
    /// Put an event into a calendar
    Add {
        /// Such as "Friday at 3pm" or "every Monday at 9"; without a time, all day
        when: String,
        title: String,
        /// A length or an end, such as 30m, 5pm or "3 days"; an hour, unless given
        #[arg(long, visible_alias = "for")]
        end: Option<String>,
        /// The last day of a repeat
        #[arg(long, value_name = "DAY")]
        repeat_until: Option<String>,
        #[arg(long)]
        location: Option<String>,
        #[arg(long, allow_hyphen_values = true)]
        notes: Option<String>,
        /// Whom to invite
        #[arg(long = "guest", value_delimiter = ',', value_name = "ADDRESS")]
        guests: Vec<String>,
        /// A connection, a calendar, or CONNECTION/CALENDAR
        #[arg(long)]
        calendar: Option<String>,
    },
    /// Give an event another time
    Move {
        /// From `matins agenda`
        id: String,
        /// Such as "Friday at 3pm", 4pm, Friday or "an hour later"; what it leaves out stays
        #[arg(required = true)]
        when: Vec<String>,
        /// A new length or end, such as 30m or 5pm
        #[arg(long, visible_alias = "for")]
        end: Option<String>,
        #[command(flatten)]
        which: Which,
    },
    /// Take an event out of its calendar
    Cancel {
        /// From `matins agenda`
        id: String,
        #[command(flatten)]
        which: Which,
    },
}

#[derive(Args)]
pub struct Which {
    /// Of a repeating event, the occurrence on this day
    #[arg(long, conflicts_with = "all")]
    day: Option<String>,
    /// Of a repeating event, every occurrence
    #[arg(long)]
    all: bool,
}

impl Which {
    pub fn day(self) -> Option<String> {
        self.day.or(self.all.then(|| "all".to_owned()))
    }
}
