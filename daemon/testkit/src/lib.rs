//! Real servers and stand-ins on loopback, for tests and benchmarks.
#![allow(clippy::unwrap_used, reason = "a broken fixture should stop the test where it broke")]

#[cfg(target_os = "linux")]
pub mod agent_clis;
pub mod attachments;
#[cfg(unix)]
pub mod browser;
pub mod calendars;
pub mod chat;
pub mod claude_account;
#[cfg(target_os = "linux")]
pub mod desktop;
pub mod dialog;
pub mod discord;
pub mod dovecot;
pub mod embeddings;
pub mod files;
pub mod git;
pub mod github;
pub mod home;
#[cfg(target_os = "linux")]
pub mod keyring;
pub mod loopback;
pub mod mailpit;
pub mod markdown;
pub mod mcp_client;
pub mod model;
pub mod notion;
pub mod ntfy;
pub mod oauth;
pub mod oauth_mock;
pub mod process;
pub mod radicale;
pub mod relay;
pub mod routes;
pub mod search;
pub mod sink;
pub mod slack;
pub mod smtp;
pub mod socket;
pub mod speech;
pub mod synapse;
pub mod telegram;
pub mod threads;
pub mod tool_servers;
pub mod vault;
pub mod vendor;
pub mod webhook;

use std::path::{Path, PathBuf};

/// The root of the checkout.
pub fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().to_owned()
}

/// A folder of the public test data beside the checkout. Without it, says that the test is skipped.
pub fn shared_data(name: &str) -> Option<PathBuf> {
    use std::io::Write;
    let folder = workspace().join("../shared/data").join(name);
    if !folder.exists() {
        // Written past the test harness, which would capture `eprintln!`.
        let _ = writeln!(std::io::stderr(), "skipped: no test data in ../shared/data/{name}");
    }
    folder.exists().then_some(folder)
}
