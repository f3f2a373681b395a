//! Seatbelt, through the system's `sandbox-exec`.

use std::path::Path;

use tokio::process::Command;

use super::{Reach, Sandbox};

const PROGRAM: &str = "/usr/bin/sandbox-exec";
/// What it does not name is denied: the network, the keychain's service, and other processes.
const PROFILE: &str = r#"(version 1)
(deny default)
(allow process-fork process-exec sysctl-read file-read-metadata ipc-posix-sem)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
"#;

pub(super) fn works(sandbox: Sandbox) -> bool {
    sandbox == Sandbox::Seatbelt && Path::new(PROGRAM).exists()
}

/// Paths go in as parameters, so none is read as part of the profile.
pub(super) fn command(_: Sandbox, reach: &Reach, program: &str) -> Command {
    let (mut command, mut profile) = (Command::new(PROGRAM), PROFILE.to_owned());
    let readable = reach.readable.iter().map(|path| (path, "file-read*"));
    let writable = reach.writable.iter().map(|path| (path, "file-read* file-write*"));
    for (number, (path, rights)) in readable.chain(writable).enumerate() {
        let real = path.canonicalize().unwrap_or_else(|_| path.clone());
        command.arg(format!("-DPATH{number}={}", real.display()));
        profile += &format!("(allow {rights} (subpath (param \"PATH{number}\")))\n");
    }
    command.args(["-p", &profile, "--", program]);
    command
}
