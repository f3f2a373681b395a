//! `matins route` and `matins silence`.

use clap::Subcommand;
use matins_actions::routing::Route;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum RoutingCommand {
    /// Send one kind of message to a channel from now on
    Route {
        /// brief, reminders, alerts, notices, reviews, routines, approvals, problems, or a routine of your own
        what: String,
        /// A channel's name, or "default"
        channel: String,
    },
    /// Give a channel daily hours in which its messages go elsewhere
    Silence {
        channel: String,
        /// Such as 21:00, or "never"
        from: String,
        /// The end of the quiet hours, unless given
        until: Option<String>,
    },
}

impl From<RoutingCommand> for Route {
    fn from(command: RoutingCommand) -> Self {
        match command {
            RoutingCommand::Route { what, channel } => Self { channel, what: Some(what), ..Self::default() },
            RoutingCommand::Silence { channel, from, until } => {
                Self { channel, what: None, silent_from: Some(from), silent_until: until }
            }
        }
    }
}
