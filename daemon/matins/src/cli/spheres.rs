//! Keeping work and home apart.

use clap::Subcommand;

#[derive(Subcommand)]
pub enum SphereCommand {
    /// Mark a source as work or personal, or say which of them a channel may carry
    Sphere {
        /// A connection's name
        name: String,
        /// work or personal; for a channel also both
        sphere: String,
    },
}
