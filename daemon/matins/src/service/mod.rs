//! Starting at login. Each system reads a file in the owner's own folders, so no privileges are needed.

mod formats;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use matins_config::Home;
use matins_domain::{Explain, Failure, Id, Result};

use self::formats::Launch;

/// A login session has none of what a shell's profile sets. Nothing here is a secret.
const PASSED_ON: [&str; 6] =
    ["MATINS_PASSPHRASE_FILE", "MATINS_PORT", "MATINS_SECRETS", "PATH", "SSL_CERT_DIR", "SSL_CERT_FILE"];
/// These too, unless one names a user, and so perhaps a password.
const PROXIES: [&str; 8] = [
    "ALL_PROXY",
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "NO_PROXY",
    "all_proxy",
    "https_proxy",
    "http_proxy",
    "no_proxy",
];

#[derive(Clone, Copy, PartialEq)]
enum System {
    Systemd,
    Launchd,
    Windows,
}

const SYSTEM: System = match (cfg!(target_os = "macos"), cfg!(windows)) {
    (true, _) => System::Launchd,
    (_, true) => System::Windows,
    _ => System::Systemd,
};

pub struct Service {
    home: Home,
    name: String,
    pub file: PathBuf,
}

impl Service {
    pub fn of(home: &Home) -> Result<Self> {
        let user = std::env::home_dir()
            .ok_or_else(|| Failure::fix("there is no home folder").with_fix("Set HOME."))?;
        // Two homes share nothing.
        let name = match home.root() == user.join(".matins") {
            true => "matins".to_owned(),
            false => format!("matins-{}", Id::of(&[home.root().as_os_str().as_encoded_bytes()])),
        };
        let folder = |variable: &str, usual: &str| {
            std::env::var_os(variable)
                .map(PathBuf::from)
                .filter(|path| path.is_absolute())
                .unwrap_or_else(|| user.join(usual))
        };
        let file = match SYSTEM {
            System::Systemd => {
                folder("XDG_CONFIG_HOME", ".config").join(format!("systemd/user/{name}.service"))
            }
            System::Launchd => user.join(format!("Library/LaunchAgents/{name}.plist")),
            System::Windows => folder("APPDATA", "AppData/Roaming")
                .join(format!("Microsoft/Windows/Start Menu/Programs/Startup/{name}.cmd")),
        };
        Ok(Self { home: home.clone(), name, file })
    }

    pub fn is_installed(&self) -> bool {
        self.file.exists()
    }

    pub fn is_enabled(&self) -> bool {
        self.is_installed() && self.enabling_link().is_none_or(|link| link.exists())
    }

    /// Not after the program has moved, or another was installed elsewhere.
    pub fn starts_this_program(&self) -> bool {
        let command = |text: String| text.lines().find(|line| line.contains("--no-open")).map(str::to_owned);
        let installed = fs::read_to_string(&self.file).ok().and_then(command);
        installed.is_some() && installed == self.text().ok().and_then(command)
    }

    fn text(&self) -> Result<String> {
        let launch = self.launch()?;
        Ok(match SYSTEM {
            System::Systemd => launch.systemd_unit(),
            System::Launchd => launch.launchd_agent(&self.name),
            System::Windows => launch.windows_script(),
        })
    }

    /// Says what will happen from now on.
    pub fn install(&self) -> Result<String> {
        let text = self.text()?;
        let write = || {
            make_room_for(&self.file)?;
            fs::write(&self.file, text)?;
            // All that `systemctl enable` does, and it needs no session to be running.
            if let Some(link) = self.enabling_link() {
                make_room_for(&link)?;
                crate::platform::link(&self.file, &link)?;
            }
            std::io::Result::Ok(())
        };
        write().or_fix(format_args!("cannot write {}", self.file.display()))?;
        Ok(match SYSTEM == System::Systemd && !succeeds("systemctl", &["--user", "daemon-reload"]) {
            true => format!(
                "Wrote {}, but no systemd session answered. Without one, Matins will not start at login.",
                self.file.display()
            ),
            false => "Matins will start when you log in.".to_owned(),
        })
    }

    /// Says whether the system took it on.
    pub fn start_now(&self) -> bool {
        match SYSTEM {
            System::Systemd => succeeds("systemctl", &["--user", "start", &self.name]),
            System::Launchd => {
                // It may be loaded already, and have been stopped.
                succeeds("launchctl", &["load", &self.file.display().to_string()]);
                succeeds("launchctl", &["start", &self.name])
            }
            System::Windows => false,
        }
    }

    /// Also one that has failed, and that the system is about to start again.
    pub fn stop_now(&self) {
        match SYSTEM {
            System::Systemd => succeeds("systemctl", &["--user", "stop", &self.name]),
            System::Launchd => succeeds("launchctl", &["remove", &self.name]),
            System::Windows => false,
        };
    }

    /// One that has just been stopped may not have ended yet, and would pass for running.
    pub fn start_anew(&self) -> bool {
        self.stop_now();
        self.start_now()
    }

    /// Unless this command was given a port or a passphrase that the service would not have.
    pub fn can_stand_in(&self) -> bool {
        let text = fs::read_to_string(&self.file).unwrap_or_default();
        let after_name = text.split_once("MATINS_PORT").map_or("", |(_, rest)| rest);
        let port = after_name.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty());
        self.starts_this_program()
            && std::env::var("MATINS_PORT").ok().is_none_or(|asked| port == Some(&asked))
            && (std::env::var_os("MATINS_PASSPHRASE").is_none() || text.contains("MATINS_PASSPHRASE"))
    }

    /// A daemon that is running goes on.
    pub fn uninstall(&self) -> Result<String> {
        let removed = self.enabling_link().iter().chain([&self.file]).try_for_each(|path| remove(path));
        removed.or_fix(format_args!("cannot remove {}", self.file.display()))?;
        Ok("Matins will not start at login.".to_owned())
    }

    fn enabling_link(&self) -> Option<PathBuf> {
        let wants = self.file.with_file_name("default.target.wants");
        self.file.file_name().filter(|_| SYSTEM == System::Systemd).map(|name| wants.join(name))
    }

    fn launch(&self) -> Result<Launch> {
        let text = |path: &Path| {
            let fit = path.to_str().filter(|text| !text.contains(|c: char| c.is_control() || c == '"'));
            fit.map(str::to_owned)
                .ok_or_else(|| Failure::fix(format_args!("a service cannot name the path {path:?}")))
        };
        let variable = |name: &&'static str| Some((*name, text(std::env::var_os(name)?.as_ref()).ok()?));
        let proxies = PROXIES.iter().filter_map(variable).filter(|(_, value)| !value.contains('@'));
        let passed = PASSED_ON.iter().filter_map(variable).chain(proxies);
        Ok(Launch {
            program: text(&std::env::current_exe().or_fix("cannot find this program")?)?,
            environment: [("MATINS_HOME", text(self.home.root())?)].into_iter().chain(passed).collect(),
        })
    }
}

fn make_room_for(path: &Path) -> std::io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| remove(path))
}

fn remove(path: &Path) -> std::io::Result<()> {
    fs::remove_file(path)
        .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

fn succeeds(program: &str, arguments: &[&str]) -> bool {
    Command::new(program)
        .args(arguments)
        .stdin(Stdio::null())
        .output()
        .is_ok_and(|output| output.status.success())
}
