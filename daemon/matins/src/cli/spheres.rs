//! Keeping work and home apart, and time off.

use clap::Subcommand;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum SphereCommand {
    /// Mark a source as work or personal, or say which of them a channel may carry
    Sphere {
        /// A connection's name
        name: String,
        /// work or personal; for a channel also both
        sphere: String,
    },
    /// Send nothing about work unasked for a while
    Off {
        /// Your first day back, such as Monday; without it, until `matins back`
        until: Vec<String>,
    },

    /// Show the latest messages in full, also those that no channel was allowed to carry
    Messages {
        #[arg(long, value_name = "N", default_value_t = 10)]
        limit: u32,
    },
}
