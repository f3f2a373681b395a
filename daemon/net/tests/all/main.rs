#![allow(clippy::unwrap_used, reason = "a test should stop where it broke")]

mod api;
mod http;
#[cfg(target_os = "linux")]
mod keychain;
mod oauth;
mod references;
mod secrets;
mod socket;
mod watch;

use std::env;
use std::path::Path;
use std::process::Command;

/// The step to take, if this process is a rerun.
fn step() -> Option<String> {
    env::var("STEP").ok()
}

/// Runs the current test again in `folder`, as a process with no other environment than `variables`.
#[track_caller]
fn rerun(step: &str, folder: &Path, variables: &[(&str, &str)]) {
    let output = Command::new(env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap()])
        .current_dir(folder)
        .env_clear()
        .env("STEP", step)
        // Unset, it would default to the developer's own session.
        .env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}/bus", folder.display()))
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("ok. 1 passed"), "step {step:?}: {report}");
}
