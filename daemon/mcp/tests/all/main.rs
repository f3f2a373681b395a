#![allow(clippy::unwrap_used, reason = "a test should stop where it broke")]

mod client;
mod delegated;
mod import;
mod server;
