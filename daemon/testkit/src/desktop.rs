//! dunst, a real notification service, on a display and a session bus of its own.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use matins_domain::Connection;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::chat::{Screen, Seen};
use crate::process::{Server, wait_for};

/// It lists no services, so the bus starts nothing by itself.
pub(crate) const BUS: &str = r#"<busconfig><listen>unix:path=FOLDER/bus</listen><policy context="default">
    <allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"#;
const SETTINGS: &str = "[global]\nformat = \"%b\"\nhistory_length = 0\nstack_duplicates = false\nmarkup = ";

pub struct Desktop {
    // In the order in which they stop.
    service: Option<Server>,
    _bus: Server,
    _screen: Server,
    folder: TempDir,
    display: String,
}

impl Desktop {
    /// With nobody logged in: there is a bus, but no notification service.
    pub fn empty() -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("bus.xml"), BUS.replace("FOLDER", folder.path().to_str().unwrap()))
            .unwrap();
        // Each prints its address when it is ready.
        let ready = |command: &mut Command| {
            let (reader, writer) = std::io::pipe().unwrap();
            let server = Server::spawn(command.current_dir(&folder).stdout(writer).stderr(Stdio::null()));
            command.stdout(Stdio::null());
            (server, BufReader::new(reader).lines().next().unwrap().unwrap())
        };
        let (_bus, _) = ready(Command::new("dbus-daemon").args(["--config-file=bus.xml", "--print-address"]));
        let (_screen, display) = ready(Command::new("Xvfb").args(["-displayfd", "1", "-nolisten", "tcp"]));
        Self { service: None, _bus, _screen, folder, display }
    }

    pub fn start() -> Self {
        let mut desktop = Self::empty();
        desktop.log_in(true);
        desktop
    }

    /// Starts the service anew.
    pub fn log_in(&mut self, reads_markup: bool) {
        self.log_out();
        let settings = self.folder.path().join("dunstrc");
        fs::write(&settings, [SETTINGS, if reads_markup { "full" } else { "no" }].concat()).unwrap();
        let mut command = Command::new("dunst");
        command.arg("-conf").arg(settings).env_clear().env("HOME", self.folder.path()).stderr(Stdio::null());
        command.env("DISPLAY", format!(":{}", self.display)).env("DBUS_SESSION_BUS_ADDRESS", self.bus());
        self.service = Some(Server::spawn(&mut command));
        wait_for("dunst", || self.call("Ping"));
    }

    pub fn log_out(&mut self) {
        self.service = None;
    }

    pub fn bus(&self) -> String {
        format!("unix:path={}/bus", self.folder.path().display())
    }

    /// Each one's title and its body as markup, oldest first. It dismisses them all.
    pub fn notifications(&self) -> Vec<(String, String)> {
        self.call("NotificationCloseAll").unwrap();
        let history: Value = serde_json::from_slice(&self.call("NotificationListHistory").unwrap()).unwrap();
        let mut all = history["data"][0].as_array().unwrap().clone();
        all.sort_by_key(|one| one["id"]["data"].as_i64());
        let field = |one: &Value, name| one[name]["data"].as_str().unwrap().to_owned();
        all.iter().map(|one| (field(one, "summary"), field(one, "message"))).collect()
    }

    fn call(&self, method: &str) -> Option<Vec<u8>> {
        let mut command = Command::new("busctl");
        command.args(["--address", &self.bus(), "--json=short", "call", "org.freedesktop.Notifications"]);
        let output = command
            .args(["/org/freedesktop/Notifications", "org.dunstproject.cmd0", method])
            .output()
            .unwrap();
        output.status.success().then_some(output.stdout)
    }
}

impl Screen for Desktop {
    fn connection(&self) -> Connection {
        Connection::new("desktop", "desktop", &json!({ "bus": self.bus() }), None).unwrap()
    }

    fn seen(&self) -> Vec<Seen> {
        self.notifications()
            .iter()
            .map(|(_, body)| Seen::of_html(&body.replace("&apos;", "'")).unwrap())
            .collect()
    }

    fn limit_rate(&self, _: usize, _: u64) {
        panic!("the protocol has no rate limit");
    }
}
