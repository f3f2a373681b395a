//! Windows, where a folder in the user's profile is private by its access list.

use std::fs::Metadata;
use std::io;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::Command;

const CREATE_NEW_PROCESS_GROUP: u32 = 0x0000_0200;
const CREATE_NO_WINDOW: u32 = 0x0800_0000;

pub const CAN_REPLACE_PROCESS: bool = false;

pub fn replace_process(_: &mut Command) -> io::Error {
    io::ErrorKind::Unsupported.into()
}

/// Out of reach of the console's Ctrl-C and of its closing.
pub fn detach(command: &mut Command) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
}

pub async fn terminated() {
    std::future::pending().await
}

pub fn link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_file(target, link)
}

pub fn mode(_: &Metadata) -> Option<u32> {
    None
}

pub fn set_mode(_: &Path, _: u32) -> io::Result<()> {
    Ok(())
}

/// The standard library has no call for it.
pub fn free_bytes(_: &Path) -> Option<u64> {
    None
}
