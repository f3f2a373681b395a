//! Landlock does not govern a file's mode, and a linker has to set one. So the kernel hands each such
//! call of a command to this process, which makes it if the file is one that the command may write.

use std::ffi::{CStr, OsStr};
use std::fs::{self, File, Permissions};
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::fs::{Mode, OFlags};
use rustix::process::{DumpableBehavior, set_dumpable_behavior};
use seccompiler::SeccompAction;

use super::{Fault, X32, program};

#[cfg(target_arch = "x86_64")]
const CHMOD: i64 = libc::SYS_chmod;
/// Newer machines have none, and no call has this number.
#[cfg(not(target_arch = "x86_64"))]
const CHMOD: i64 = 9999;
const FCHMODAT2: i64 = 452;

/// Runs the command to its end, and gives its status as a shell would.
pub(super) fn supervise(mut command: Command, writable: &[PathBuf]) -> Result<i32, Fault> {
    let writable = writable.iter().map(|folder| folder.canonicalize()).collect::<io::Result<Vec<_>>>()?;
    // The command must not be able to take this process over.
    set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    // A filter holds for one thread and its children.
    let start = move || Ok::<_, Fault>((listen()?, command.spawn()?));
    let (listener, mut child) = std::thread::spawn(start).join().map_err(|_| "it crashed")??;
    std::thread::spawn(move || {
        loop {
            // It fails if the caller has been interrupted or killed.
            let _ = answer(&listener, |call| set_mode(call, &writable));
        }
    });
    let status = child.wait()?;
    Ok(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1))
}

#[allow(unsafe_code, reason = "no crate of ours makes these calls")]
fn listen() -> Result<OwnedFd, Fault> {
    let calls = [CHMOD, libc::SYS_fchmod, libc::SYS_fchmodat, FCHMODAT2].map(|call| (call, Vec::new()));
    // seccompiler has no name for this action.
    let mut steps = program(SeccompAction::Trace(0), calls)?;
    let verdicts = steps.iter_mut().filter(|step| step.k == libc::SECCOMP_RET_TRACE);
    verdicts.for_each(|step| step.k = libc::SECCOMP_RET_USER_NOTIF);
    let filter = libc::sock_fprog { len: steps.len().try_into()?, filter: steps.as_mut_ptr().cast() };
    // SAFETY: `filter` points to that many steps in the kernel's layout, and the descriptor is new.
    unsafe {
        match libc::syscall(
            libc::SYS_seccomp,
            libc::SECCOMP_SET_MODE_FILTER,
            libc::SECCOMP_FILTER_FLAG_NEW_LISTENER,
            &filter,
        ) {
            -1 => Err(io::Error::last_os_error().into()),
            descriptor => Ok(OwnedFd::from_raw_fd(descriptor.try_into()?)),
        }
    }
}

#[allow(unsafe_code, reason = "no crate of ours makes these calls")]
fn answer(listener: &OwnedFd, make: impl FnOnce(&libc::seccomp_notif) -> io::Result<()>) -> io::Result<()> {
    let checked = |status| if status == -1 { Err(io::Error::last_os_error()) } else { Ok(()) };
    // SAFETY: it holds only numbers.
    let mut call: libc::seccomp_notif = unsafe { std::mem::zeroed() };
    // SAFETY: here and below, the request is given the structure that it is defined with.
    checked(unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) })?;
    let error = make(&call).err().map_or(0, |error| -error.raw_os_error().unwrap_or(libc::EPERM));
    let mut reply = libc::seccomp_notif_resp { id: call.id, val: 0, error, flags: 0 };
    checked(unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &mut reply) })
}

/// The file is opened before it is judged, so nothing that the command does meanwhile changes which it is.
fn set_mode(call: &libc::seccomp_notif, writable: &[PathBuf]) -> io::Result<()> {
    let (caller, [first, second, third, ..]) = (PathBuf::from(format!("/proc/{}", call.pid)), call.data.args);
    let folder = |descriptor: i32| match descriptor {
        libc::AT_FDCWD => caller.join("cwd"),
        _ => caller.join(format!("fd/{descriptor}")),
    };
    let (path, mode) = match i64::from(call.data.nr) & !X32 {
        CHMOD => (folder(libc::AT_FDCWD).join(path_at(&caller, first)?), second),
        libc::SYS_fchmod => (folder(first as i32), second),
        _ => (folder(first as i32).join(path_at(&caller, second)?), third),
    };
    let path = path.strip_prefix("/proc/self").map_or(path.clone(), |own| caller.join(own));
    let file = rustix::fs::open(&path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
    let opened = format!("/proc/self/fd/{}", file.as_raw_fd());
    let real = fs::read_link(&opened)?;
    if !writable.iter().any(|folder| real.starts_with(folder)) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    fs::set_permissions(opened, Permissions::from_mode(mode as u32 & 0o777))
}

fn path_at(caller: &Path, address: u64) -> io::Result<PathBuf> {
    let mut bytes = [0; libc::PATH_MAX as usize];
    File::open(caller.join("mem"))?.read_at(&mut bytes, address)?;
    let text = CStr::from_bytes_until_nul(&bytes).map_err(io::Error::other)?;
    Ok(OsStr::from_bytes(text.to_bytes()).into())
}
