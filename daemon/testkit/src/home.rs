//! Runs the real binary in a scratch home, with none of the developer's environment.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::process::{free_port, wait_for};

pub struct TestHome {
    binary: PathBuf,
    folder: TempDir,
    pub port: u16,
    /// Added to every command's environment.
    pub env: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl TestHome {
    /// Its zone is UTC until `timezone` is set.
    pub fn new(binary: impl Into<PathBuf>) -> Self {
        Self { binary: binary.into(), folder: TempDir::new().unwrap(), port: free_port(), env: Vec::new() }
    }

    /// `$MATINS_HOME`.
    pub fn path(&self) -> PathBuf {
        self.folder.path().join("home")
    }

    /// A folder for the test's own files, beside the home.
    pub fn scratch(&self) -> &Path {
        self.folder.path()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        command.args(arguments).current_dir(self.scratch()).stdin(Stdio::null()).env_clear();
        command
            .env("PATH", std::env::var_os("PATH").unwrap_or_default())
            .env("HOME", self.scratch())
            .env("TZ", "UTC");
        command
            .env("MATINS_HOME", self.path())
            .env("MATINS_PORT", self.port.to_string())
            .env("MATINS_MODEL_SERVERS", "")
            .env("MATINS_SECRETS", "file");
        command.envs(self.env.iter().cloned());
        command
    }

    pub fn run_with_input(&self, arguments: &[&str], input: &str) -> Finished {
        let mut command = self.command(arguments);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // It may end without reading.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Finished { code: output.status.code(), stdout, stderr }
    }

    pub fn run(&self, arguments: &[&str]) -> Finished {
        self.run_with_input(arguments, "")
    }

    /// The output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        self.run(arguments).succeeded()
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[&["--json"], arguments].concat())).unwrap()
    }

    /// `matins connect …`, with a secret on its standard input.
    #[track_caller]
    pub fn connect_with_secret(&self, arguments: &[&str], secret: &str) {
        self.run_with_input(&[&["connect"], arguments, &["--secret-stdin"]].concat(), secret).succeeded();
    }

    /// Starts the daemon without waiting for it.
    pub fn spawn(&self) -> Daemon {
        let mut command = self.command(&["start", "--foreground", "--no-open"]);
        Daemon(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }

    /// Starts the daemon and waits until it answers.
    #[track_caller]
    pub fn start(&self) -> Daemon {
        let mut daemon = self.spawn();
        wait_for("the daemon", || {
            assert!(
                daemon.0.try_wait().unwrap().is_none(),
                "the daemon ended: {}",
                self.run(&["logs"]).stdout
            );
            std::net::TcpStream::connect(("127.0.0.1", self.port))
                .ok()
                .filter(|_| self.json(&["status"])["running"] == true)
        });
        daemon
    }
}

impl Finished {
    #[track_caller]
    pub fn succeeded(self) -> String {
        assert_eq!(self.code, Some(0), "{}{}", self.stdout, self.stderr);
        self.stdout
    }
}

/// Dropping it is `kill -9`.
pub struct Daemon(Child);

impl Daemon {
    pub fn id(&self) -> u32 {
        self.0.id()
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
