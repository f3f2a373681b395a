//! Taking the home from a running daemon for a moment, for an upgrade, a restore or a repair.
//!
//! The command locks a file that names its program, and tells the daemon to stop. The daemon finds
//! the file locked, becomes that program, and waits for its turn. So it keeps its process, its
//! environment and its service manager, and comes back even if the command is killed.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use matins_actions::App;
use matins_config::Home;
use matins_domain::{Explain, Remedy, Result};

use crate::commands::lifecycle::{self, FOREGROUND};
use crate::edition::Edition;
use crate::lock::{self, Holder, Lock, Published};
use crate::service::Service;
use crate::{output, platform, wiring};

/// Set in a daemon that has handed the home over and wants it back.
const RESUMING: &str = "MATINS_RESUMING";
const LOOK_FOR_NEW_PROGRAM: Duration = Duration::from_secs(15);

fn path(home: &Home) -> PathBuf {
    home.root().join("handover.lock")
}

fn open(home: &Home) -> Result<File> {
    File::options()
        .create(true)
        .truncate(false)
        .write(true)
        .read(true)
        .open(path(home))
        .or_fix("cannot open handover.lock")
}

pub fn is_under_way(home: &Home) -> bool {
    File::open(path(home)).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// No handover begins until the file is dropped.
pub fn hold_off(home: &Home) -> Result<File> {
    let file = open(home)?;
    file.lock_shared().or_fix("cannot lock handover.lock").map(|()| file)
}

fn announce(home: &Home) -> Result<File> {
    let mut file = open(home)?;
    let program = Edition::ours().program;
    (file.lock().and_then(|()| file.set_len(0)))
        .and_then(|()| file.write_all(program.as_os_str().as_encoded_bytes()))
        .or_fix("cannot write handover.lock")?;
    Ok(file)
}

/// Does the work under the home's lock. A daemon that was running runs again afterwards, however the work went.
pub async fn alone<T>(home: &Home, work: impl FnOnce(&Lock) -> Result<T>) -> Result<T> {
    take_over(home, announce(home)?, work).await
}

async fn take_over<T>(home: &Home, announced: File, work: impl FnOnce(&Lock) -> Result<T>) -> Result<T> {
    let daemon = lock::daemon(home)?.and_then(|_| lock::read_published(home));
    let outcome = work(&lifecycle::vacate(home).await?);
    drop(announced);
    let Some(daemon) = daemon else { return outcome };
    if let Err(failure) = resume(home, &daemon).await {
        output::complain("warning", &failure);
    }
    outcome
}

async fn resume(home: &Home, daemon: &Published) -> Result<()> {
    let comes_back = platform::CAN_REPLACE_PROCESS && daemon.edition.is_some();
    let by_service =
        || Service::of(home).is_ok_and(|service| service.starts_this_program() && service.start_now());
    if comes_back || by_service() {
        return lifecycle::until("start", || Ok(lock::published(home))).await.map(drop);
    }
    lifecycle::detach(home, Some(daemon.address.port)).await.map(drop)
}

/// Replaces a daemon that is behind this program, unless another command has done so meanwhile.
pub async fn upgrade(home: &Home, outdated: &Published) -> Result<()> {
    let announced = announce(home)?;
    if lock::read_published(home).as_ref() != Some(outdated) {
        return Ok(());
    }
    output::remark("The daemon is of an earlier build, so it is restarted as this one.");
    take_over(home, announced, |lock| migrate(home, lock)).await
}

/// In the command rather than in a starting daemon, so that it may take its time and say what fails.
pub fn migrate(home: &Home, lock: &Lock) -> Result<()> {
    if App::is_ready(home) { Ok(()) } else { wiring::executing(home, lock).map(drop) }
}

/// For a daemon that has stopped. Returns at once unless it was stopped for a handover.
pub fn succeed_if_asked(home: &Home) -> Result<()> {
    let asked = platform::CAN_REPLACE_PROCESS && is_under_way(home);
    let Some(address) = lock::published(home).filter(|_| asked) else { return Ok(()) };
    let program = fs::read_to_string(path(home)).or_fix("cannot read handover.lock")?;
    let mut command = Command::new(&program);
    command.args(FOREGROUND).env(RESUMING, "1").env("MATINS_PORT", address.port.to_string());
    Err(platform::replace_process(&mut command)).or_fix(format_args!("cannot start {program}"))
}

/// As [`lock::holder`], but a daemon that has handed the home over waits for as long as it takes.
pub async fn holder_for_daemon(home: &Home) -> Result<Holder> {
    loop {
        match lock::holder(home).await {
            Err(failure) if failure.remedy == Remedy::Wait && std::env::var_os(RESUMING).is_some() => {}
            holder => return holder,
        }
    }
}

/// Runs whatever is installed over this program, which then takes over or refuses to. So a broken
/// program, or one too old for the databases, ends no daemon.
pub async fn watch_program(home: Home) {
    let mut known = Edition::ours();
    loop {
        tokio::time::sleep(LOOK_FOR_NEW_PROGRAM).await;
        let installed = known.as_installed_now();
        if installed == known {
            continue;
        }
        let mut command = tokio::process::Command::new(&installed.program);
        command.args(["start", "--no-open"]).env("MATINS_HOME", home.root()).stdin(Stdio::null());
        // If it cannot be run, it may still be being written.
        if let Ok(ended) = command.output().await {
            let said = String::from_utf8_lossy(&ended.stderr);
            tracing::warn!("the program that was installed over this one did not take over: {said}");
            known = installed;
        }
    }
}
