//! gnome-keyring, on a bus of its own.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::desktop::BUS;
use crate::process::{Server, wait_for};

pub struct Keyring {
    folder: PathBuf,
    servers: [Server; 2],
}

impl Keyring {
    /// Its bus is the socket `bus` in this folder.
    pub fn start(folder: &Path) -> Self {
        fs::write(folder.join("bus.xml"), BUS.replace("FOLDER", folder.to_str().unwrap())).unwrap();
        let bus = Server::spawn(command("dbus-daemon", folder).arg("--config-file=bus.xml"));
        wait_for("the bus", || std::os::unix::net::UnixStream::connect(folder.join("bus")).ok());
        let (password, mut typed) = std::io::pipe().unwrap();
        typed.write_all(b"login password").unwrap();
        drop(typed);
        let arguments = ["--foreground", "--unlock", "--components=secrets"];
        let keyring = Server::spawn(command("gnome-keyring-daemon", folder).args(arguments).stdin(password));
        let ping = ["--print-reply", "--dest=org.freedesktop.secrets", "/", "org.freedesktop.DBus.Peer.Ping"];
        wait_for("the keyring", || {
            command("dbus-send", folder).args(ping).status().unwrap().success().then_some(())
        });
        Self { folder: folder.to_owned(), servers: [keyring, bus] }
    }

    /// Meanwhile it answers nobody, as when its prompt is on the screen.
    pub fn while_silent<T>(&self, work: impl FnOnce() -> T) -> T {
        let signal = |name: &str| {
            Command::new("kill").args([name, &self.servers[0].id().to_string()]).status().unwrap()
        };
        signal("-STOP");
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
        signal("-CONT");
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    pub fn bus(&self) -> String {
        address(&self.folder)
    }
}

/// How many entries of Matins's the keyring on that bus holds, by its own account.
pub fn entries(bus: &str) -> usize {
    let mut ask = Command::new("dbus-send");
    ask.args([
        &format!("--bus={bus}"),
        "--print-reply",
        "--dest=org.freedesktop.secrets",
        "/org/freedesktop/secrets",
    ]);
    ask.args(["org.freedesktop.Secret.Service.SearchItems", "dict:string:string:service,matins"]);
    String::from_utf8(ask.output().unwrap().stdout).unwrap().matches("object path").count()
}

fn address(folder: &Path) -> String {
    format!("unix:path={}/bus", folder.display())
}

fn command(program: &str, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("HOME", folder).env("XDG_RUNTIME_DIR", folder).current_dir(folder);
    command.env("DBUS_SESSION_BUS_ADDRESS", address(folder)).stdout(Stdio::null()).stderr(Stdio::null());
    command
}
