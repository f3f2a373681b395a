//! Which model serves what, what happens when it fails, and what it may cost.

mod caps;
mod credentials;
mod failover;
#[cfg(target_os = "linux")]
mod network;
mod routes;

use matins_store::{Access, Records, SessionStart};
use matins_testkit::home::TestHome;

fn set(home: &TestHome, key: &str, value: &str) {
    home.ok(&["config", "set", key, value]);
}

fn sessions(home: &TestHome) -> Vec<SessionStart> {
    Records::open(&home.path(), Access::Read).unwrap().sessions().unwrap()
}

/// "process connection/model" of the latest session.
fn last_session(home: &TestHome) -> String {
    let SessionStart { process, connection, model, .. } = sessions(home).pop().unwrap();
    format!("{process} {connection}/{model}")
}
