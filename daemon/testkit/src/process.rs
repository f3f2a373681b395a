//! Ports, child processes and waiting.

use std::collections::BTreeSet;
use std::net::{Ipv4Addr, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::Mutex;
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(60);

/// Never the same one twice, and below those that the system hands out to whoever asks meanwhile.
pub fn free_port() -> u16 {
    static GIVEN: Mutex<BTreeSet<u16>> = Mutex::new(BTreeSet::new());
    loop {
        let port = fastrand::u16(12_000..32_768);
        if GIVEN.lock().unwrap().insert(port) && is_free(port) {
            return port;
        }
    }
}

/// Not by listening: a child that another thread starts at that moment would hold the port a little longer.
fn is_free(port: u16) -> bool {
    let address = (Ipv4Addr::LOCALHOST, port).into();
    tokio::net::TcpSocket::new_v4()
        .and_then(|socket| socket.set_reuseaddr(true).and(socket.bind(address)))
        .is_ok()
}

/// A program that `cargo xtask test` got from conda-forge, or else the one on the PATH.
pub fn installed(program: &str) -> PathBuf {
    let own = crate::workspace().join(format!("target/tools/{program}/bin/{program}"));
    if own.exists() { own } else { program.into() }
}

/// Polls until `probe` gives a value, and panics when it never does.
#[track_caller]
pub fn wait_for<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = probe() {
            return value;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A server process that is stopped when this is dropped.
pub struct Server(Child);

impl Server {
    pub fn spawn(command: &mut Command) -> Self {
        let name = command.get_program().display().to_string();
        Self(command.spawn().unwrap_or_else(|error| panic!("{name}: {error}; run `cargo xtask test`")))
    }

    pub fn id(&self) -> u32 {
        self.0.id()
    }

    /// Starts the command and returns once `port` accepts connections.
    pub fn start(command: &mut Command, port: u16) -> Self {
        let name = command.get_program().display().to_string();
        let mut server = Self::spawn(command);
        wait_for(&name, || {
            assert!(server.0.try_wait().unwrap().is_none(), "{name} ended while starting");
            TcpStream::connect(("127.0.0.1", port)).ok()
        });
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if matches!(self.0.try_wait(), Ok(None)) {
            // SIGTERM, so that a server ends its own children.
            let _ = Command::new("kill").arg(self.0.id().to_string()).status();
            let _ = self.0.wait();
        }
    }
}
