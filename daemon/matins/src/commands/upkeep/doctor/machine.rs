//! The checks of the home, its databases and the machine that they are on.

use std::time::Duration;

use indicatif::DecimalBytes;
use jiff::{SignedDuration, Timestamp};
use matins_actions::App;
use matins_config::Home;
use matins_domain::{Explain, Failure, Result};
use matins_net::http;
use matins_store::{Condition, DatabaseFile};

use super::Finding;
use crate::service::Service;
use crate::{backup, daemon, databases, disk, handover, lock, platform};

/// Sign-ins commonly allow for this much.
const CLOCK_TOLERANCE: SignedDuration = SignedDuration::from_mins(5);

pub fn private_home(home: &Home, fix: bool) -> Result<String> {
    if fix {
        platform::set_mode(home.root(), 0o700).or_fix("cannot make it private")?;
    }
    if platform::mode(&home.root().metadata().or_fix("cannot read it")?).is_some_and(|mode| mode & 0o077 != 0)
    {
        return Err(
            Failure::fix("other users of this machine can open it").with_fix("Run `matins doctor --fix`.")
        );
    }
    let unwritable =
        |failure: Failure| failure.with_fix("Make the folder yours and writable, or free some space.");
    tempfile::tempfile_in(home.root()).or_fix("cannot write to it").map_err(unwritable)?;
    Ok(home.root().display().to_string())
}

/// What is wrong with each database, or was until now.
pub async fn databases(home: &Home, fix: bool) -> Vec<Finding> {
    let (mut findings, mut damaged) = (Vec::new(), Vec::new());
    for database in DatabaseFile::BOTH {
        let usable = match database.examine(home.root()) {
            Ok(Condition::Damaged(_)) if fix => {
                damaged.push(database);
                continue;
            }
            examined => {
                examined.and_then(|condition| databases::refuse_unless_usable(home, database, &condition))
            }
        };
        findings.extend(usable.err().map(|failure| Finding::of("store", Err(failure))));
    }
    // Beside a database that is newer or locked, nothing is changed.
    if findings.is_empty() && !damaged.is_empty() {
        let mend =
            |lock: &_| damaged.iter().map(|it| databases::mend(home, *it, lock)).collect::<Result<Vec<_>>>();
        match handover::alone(home, mend).await {
            Ok(mended) => findings.extend(mended.iter().map(|text| Finding::warning("store", text, None))),
            Err(failure) => findings.push(Finding::of("store", Err(failure))),
        }
    }
    findings
}

pub fn backups(home: &Home) -> Vec<Finding> {
    let latest = match backup::latest(home) {
        Some((time, _)) => format!("the latest in the home is of {}", time.strftime("%F")),
        None => "none in the home; `matins backup` makes one".to_owned(),
    };
    let aside = backup::kept(home, databases::DAMAGED).into_iter().map(|(_, folder)| {
        let text = format!("a damaged database is kept in {}", folder.display());
        Finding::warning("backups", &text, Some("Delete that folder once you miss nothing."))
    });
    [Finding::of("backups", Ok(latest))].into_iter().chain(aside).collect()
}

pub fn disk(home: &Home) -> Finding {
    let size =
        |database: DatabaseFile| home.root().join(database.name()).metadata().map_or(0, |facts| facts.len());
    room(platform::free_bytes(home.root()), DatabaseFile::BOTH.map(size).iter().sum())
}

fn room(free: Option<u64>, databases: u64) -> Finding {
    let Some(free) = free else {
        return Finding::warning("disk", "free space is not checked on this system", None);
    };
    let (text, enough) = (format!("{} free", DecimalBytes(free)), disk::require_room(free));
    if enough.is_ok() && free / 2 < databases {
        let text = format!("{text}, which is too little for a backup or an upgrade");
        return Finding::warning("disk", &text, Some(disk::FIX));
    }
    Finding::of("disk", enough.map(|()| text))
}

/// By the servers that this process has heard from, or else by the records. No other is asked.
pub fn clock(app: Option<&App>) -> Finding {
    let fix = "Have the system set its time automatically; on Linux, `sudo timedatectl set-ntp true`.";
    let latest = app.and_then(|app| app.records.last_active().ok().flatten());
    let behind =
        latest.map(|latest| latest.duration_since(Timestamp::now())).filter(|lead| *lead > CLOCK_TOLERANCE);
    match (http::clock_error(), behind) {
        (Some(error), _) if error.abs() > CLOCK_TOLERANCE => {
            let side = if error.is_positive() { "ahead of" } else { "behind" };
            let cause = format!("it is {} minutes {side} that of your servers", error.abs().as_mins());
            Finding::of("clock", Err(Failure::fix(cause).with_fix(fix)))
        }
        (Some(_), _) => Finding::of("clock", Ok("agrees with your servers".to_owned())),
        (None, Some(lead)) => {
            let text = format!("it is {} minutes behind what Matins last recorded", lead.as_mins());
            Finding::warning("clock", &text, Some(fix))
        }
        (None, None) => {
            Finding::of("clock", Ok("not behind the records; no server told its time".to_owned()))
        }
    }
}

pub async fn running(home: &Home) -> Finding {
    let checked = async {
        let Some(address) = lock::daemon(home)? else {
            let port = matins_config::port()?;
            daemon::listen(port).await?;
            let text = format!("not running, so nothing is sent; port {port} is free");
            return Ok(Finding::warning("daemon", &text, Some("Run `matins start`.")));
        };
        let health = http::pinned_client()?.get(format!("http://127.0.0.1:{}/health", address.port));
        health.timeout(Duration::from_secs(5)).send().await.map_err(|_| {
            Failure::fix(format_args!("it does not answer on port {}", address.port))
                .with_fix(format_args!("End process {}, and run `matins start`.", address.pid))
        })?;
        Ok(Finding::of("daemon", Ok(format!("running on port {}", address.port))))
    };
    checked.await.unwrap_or_else(|failure| Finding::of("daemon", Err(failure)))
}

pub fn service(home: &Home) -> Finding {
    let install = Some("Run `matins service install`.");
    match Service::of(home) {
        Err(failure) => Finding::warning("service", &failure.cause, failure.fix.as_deref()),
        Ok(service) if !service.is_installed() => {
            Finding::warning("service", "Matins does not start at login", install)
        }
        Ok(service) if !service.starts_this_program() => Finding::warning(
            "service",
            &format!("{} starts another program than this", service.file.display()),
            install,
        ),
        Ok(service) if !service.is_enabled() => {
            Finding::warning("service", "it is installed, but disabled", install)
        }
        Ok(service) => Finding::of("service", Ok(format!("starts at login, by {}", service.file.display()))),
    }
}

#[cfg(test)]
mod tests {
    use super::super::Status;

    #[test]
    fn the_disk_needs_room_for_a_sync_and_for_a_backup() {
        let status =
            |free: u64, databases: u64| super::room(Some(free * 1_000_000), databases * 1_000_000).status;
        assert!(
            [status(50, 1), status(500, 400), status(500, 100)]
                == [Status::Failed, Status::Warning, Status::Ok]
        );
    }
}
