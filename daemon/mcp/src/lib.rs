//! The Model Context Protocol, as a client and as a server.

pub mod client;
pub mod delegated;
pub mod import;
pub mod server;
