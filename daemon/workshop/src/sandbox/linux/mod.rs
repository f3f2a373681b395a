//! bubblewrap, or else Landlock. For either this program is started anew, confines itself, and runs the command.

mod modes;

use std::collections::BTreeMap;
use std::error::Error;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Stdio;

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    Scope, path_beneath_rules,
};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};
use seccompiler::SeccompCmpArgLen::{Dword, Qword};
use seccompiler::{BpfProgram, SeccompAction, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule};
use tokio::process::Command;

use super::{Reach, Sandbox};

/// With this first argument, the program is to call [`confine`] with the others.
pub const ARGUMENT: &str = "--confine";
const ISOLATION: &str =
    "--unshare-all --die-with-parent --new-session --cap-drop ALL --proc /proc --dev /dev --tmpfs /tmp";
const DEVICES: [&str; 5] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];

/// The kernel's keyring holds secrets, and io_uring makes calls that no filter sees.
const NEVER: [i64; 4] =
    [libc::SYS_keyctl, libc::SYS_add_key, libc::SYS_request_key, libc::SYS_io_uring_setup];
/// Landlock cannot keep these to the worktree. They succeed and do nothing, since many programs would give up.
#[rustfmt::skip]
const IGNORED: &[i64] = &[
    libc::SYS_fchown, libc::SYS_fchownat, libc::SYS_setxattr, libc::SYS_lsetxattr,
    libc::SYS_fsetxattr, libc::SYS_removexattr, libc::SYS_lremovexattr, libc::SYS_fremovexattr,
    // setxattrat, removexattrat and file_setattr have one number everywhere.
    463, 466, 469,
    // These two would let a process outlive its command.
    libc::SYS_setsid, libc::SYS_setpgid,
];
#[cfg(target_arch = "x86_64")]
const OLDER_IGNORED: &[i64] =
    &[libc::SYS_chown, libc::SYS_lchown, libc::SYS_utime, libc::SYS_utimes, libc::SYS_futimesat];
#[cfg(not(target_arch = "x86_64"))]
const OLDER_IGNORED: &[i64] = &[];
/// On x86-64, each call has a second number with this bit.
const X32: i64 = 0x4000_0000;

type Fault = Box<dyn Error + Send + Sync>;

pub(super) fn works(sandbox: Sandbox) -> bool {
    match sandbox {
        // Some systems have it installed, and forbid its namespaces.
        Sandbox::Bubblewrap => {
            let mut probe = std::process::Command::new("bwrap");
            probe.args(["--ro-bind", "/", "/"]).args(ISOLATION.split(' ')).args(["/bin/sh", "-c", ":"]);
            probe.stdin(Stdio::null()).output().is_ok_and(|output| output.status.success())
        }
        Sandbox::Landlock => ruleset().and_then(Ruleset::create).is_ok(),
        Sandbox::Seatbelt => false,
    }
}

pub(super) fn command(sandbox: Sandbox, reach: &Reach, program: &str) -> Command {
    let mut command = Command::new(matins_child::this_program());
    command.arg(ARGUMENT).arg(serde_json::json!((sandbox, reach)).to_string()).arg(program);
    command
}

/// Gives the exit status, unless this process becomes the sandbox.
pub fn confine(mut arguments: impl Iterator<Item = OsString>) -> Result<i32, Fault> {
    let (terms, program) = arguments.next().zip(arguments.next()).ok_or("there is no command")?;
    let (sandbox, reach): (Sandbox, Reach) = serde_json::from_slice(terms.as_encoded_bytes())?;
    filter(libc::EPERM, NEVER.map(|call| (call, Vec::new())))?;
    if sandbox == Sandbox::Bubblewrap {
        return Err(bubblewrap(&reach, program).args(arguments).exec().into());
    }
    let mut command = std::process::Command::new(program);
    command.args(arguments);
    landlock(&reach).and_then(|()| modes::supervise(command, &reach.writable))
}

fn bubblewrap(reach: &Reach, program: OsString) -> std::process::Command {
    let mut command = std::process::Command::new("bwrap");
    command.args(ISOLATION.split(' '));
    for (how, paths) in [("--ro-bind-try", &reach.readable), ("--bind", &reach.writable)] {
        command.args(paths.iter().flat_map(|path| [how.as_ref(), path.as_os_str(), path.as_os_str()]));
    }
    // Left to itself it looks for our own folder, by a path whose links are resolved and so may not be bound.
    command.args(reach.writable.first().into_iter().flat_map(|work| ["--chdir".as_ref(), work.as_os_str()]));
    command.args(["--remount-ro", "/", "--"]).arg(program);
    command
}

/// Before its third version, Landlock let any file be truncated.
fn ruleset() -> Result<Ruleset, RulesetError> {
    let required = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let wished =
        required.handle_access(AccessFs::from_all(ABI::V3))?.set_compatibility(CompatLevel::BestEffort);
    wished.scope(Scope::from_all(ABI::V6))
}

fn landlock(reach: &Reach) -> Result<(), Fault> {
    // What it says of other processes' memory and environment is closed to a confined one.
    let readable = reach.readable.iter().cloned().chain(["/proc".into()]);
    let writable = reach.writable.iter().cloned().chain(DEVICES.map(PathBuf::from));
    let devices = AccessFs::MakeChar | AccessFs::MakeBlock;
    (ruleset()?.create()?.add_rules(path_beneath_rules(readable, AccessFs::from_read(ABI::V3)))?)
        .add_rules(path_beneath_rules(writable, AccessFs::from_all(ABI::V3) & !devices))?
        .restrict_self()?;
    let none = CapabilitySet::empty();
    set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;

    let when =
        |place, size, test, value| SeccompRule::new(vec![SeccompCondition::new(place, size, test, value)?]);
    // Of a pair of sockets, those of type 2 and 3 can still send to any other by its name.
    let has_datagrams = when(1, Dword, SeccompCmpOp::MaskedEq(0xe), 2)?;
    filter(libc::EPERM, [(libc::SYS_socket, Vec::new()), (libc::SYS_socketpair, vec![has_datagrams])])?;
    let has_path = when(1, Qword, SeccompCmpOp::Ne, 0)?;
    let ignored = IGNORED.iter().chain(OLDER_IGNORED).map(|call| (*call, Vec::new()));
    filter(0, ignored.chain([(libc::SYS_utimensat, vec![has_path])]))
}

/// From now on these calls give `error`: always, or if one of their rules fits.
fn filter(error: i32, calls: impl IntoIterator<Item = (i64, Vec<SeccompRule>)>) -> Result<(), Fault> {
    Ok(seccompiler::apply_filter(&program(SeccompAction::Errno(error as u32), calls)?)?)
}

fn program(
    action: SeccompAction,
    calls: impl IntoIterator<Item = (i64, Vec<SeccompRule>)>,
) -> Result<BpfProgram, Fault> {
    let calls = calls.into_iter().flat_map(|(call, rules)| [(call | X32, rules.clone()), (call, rules)]);
    let machine = std::env::consts::ARCH.try_into()?;
    Ok(SeccompFilter::new(BTreeMap::from_iter(calls), SeccompAction::Allow, action, machine)?.try_into()?)
}
