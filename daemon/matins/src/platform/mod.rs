//! What the binary does differently on each system. Starting at login is in `service`.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "windows.rs")]
mod system;

pub use system::*;
