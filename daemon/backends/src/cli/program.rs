//! Where a CLI is, and the little of Matins's environment that it gets.

use std::env;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};
use std::time::Duration;

use matins_child::Tree;
use matins_domain::{Explain, Failure, Result, Secret, text};
use matins_net::http;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::process::Command;
use url::Url;

use super::room::Room;
use super::vendor::{Facts, Vendor};

/// For anything but a model's answer.
pub const PATIENCE: Duration = Duration::from_secs(90);
pub const LONGEST_OUTPUT: usize = 16 << 20;
/// Where installers put them. A daemon that starts at login has none of these on its `PATH`.
const USUAL_FOLDERS: [&str; 10] = [
    "~/.local/bin",
    "~/.npm-global/bin",
    "~/.opencode/bin",
    "~/.bun/bin",
    "~/.volta/bin",
    "~/.claude/local",
    "/opt/homebrew/bin",
    "/usr/local/bin",
    "/usr/bin",
    "/bin",
];
/// What it takes to reach the network, the keychain and a version manager.
const PASSED_ON: &str = "HOME USER LOGNAME LANG LC_ALL TZ SYSTEMROOT USERPROFILE DBUS_SESSION_BUS_ADDRESS \
    XDG_RUNTIME_DIR ALL_PROXY HTTPS_PROXY HTTP_PROXY all_proxy https_proxy http_proxy SSL_CERT_DIR \
    SSL_CERT_FILE NODE_EXTRA_CA_CERTS VOLTA_HOME ASDF_DATA_DIR MISE_DATA_DIR";

/// What the owner's shell knew when they connected, and a daemon may not.
#[derive(Serialize, Deserialize)]
pub struct Place {
    program: Option<PathBuf>,
    /// The value of [`Facts::home_variable`].
    program_home: Option<PathBuf>,
}

impl Place {
    pub fn found(facts: &Facts) -> Result<Self> {
        Ok(Self { program: Some(locate(facts, None)?), program_home: folder_in(facts.home_variable) })
    }
}

#[derive(Clone)]
pub struct Cli {
    pub vendor: &'static dyn Vendor,
    /// Matins's, for all CLIs.
    pub folder: PathBuf,
    program: Option<PathBuf>,
    pub program_home: Option<PathBuf>,
    /// With either of these, the owner's sign-in is not used.
    pub address: Option<Url>,
    pub key: Option<Secret>,
}

impl Cli {
    pub fn new(vendor: &'static dyn Vendor, folder: PathBuf, place: &Place) -> Result<Self> {
        let stored = |path: &Option<PathBuf>, what| {
            path.as_deref().map(|it| matins_net::path::stored(it, what)).transpose()
        };
        let program_home =
            stored(&place.program_home, "program_home")?.or_else(|| folder_in(vendor.facts().home_variable));
        Ok(Self {
            vendor,
            folder,
            program: stored(&place.program, "program")?,
            program_home,
            address: None,
            key: None,
        })
    }

    pub fn with_own(self, address: Option<&str>, key: Option<&Secret>) -> Result<Self> {
        let address = address.map(|address| http::base_url(address, "the provider's address")).transpose();
        let key = key.map(|key| http::token(key, "the API key")).transpose()?;
        Ok(Self { address: address.map_err(|failure| failure.in_field("api-url"))?, key, ..self })
    }

    pub fn facts(&self) -> &'static Facts {
        self.vendor.facts()
    }

    pub fn program(&self) -> Result<PathBuf> {
        locate(self.facts(), self.program.as_deref())
    }

    pub fn borrows_sign_in(&self) -> bool {
        self.address.is_none() && self.key.is_none()
    }

    /// The daemon may have one that the shell had not, when the owner connected with a subscription.
    pub fn bills_a_key_from_the_environment(&self) -> bool {
        let key = self.facts().overriding_key.and_then(env::var_os);
        self.borrows_sign_in() && key.is_some_and(|key| !key.is_empty())
    }

    /// A CLI wants a key even for a gateway that takes none.
    pub fn own_key(&self) -> Option<&str> {
        (!self.borrows_sign_in()).then(|| self.key.as_ref().map_or("none", Secret::expose))
    }

    /// Without a final slash, and with the `/v1` of OpenAI's API or without the API's version at all.
    pub fn own_address(&self, with_version: bool) -> Option<String> {
        let address = self.address.as_ref()?;
        let whole = address.as_str().trim_end_matches('/');
        Some(match with_version {
            true if address.path() == "/" => format!("{whole}/v1"),
            true => whole.to_owned(),
            false => whole.trim_end_matches("/v1beta").trim_end_matches("/v1").to_owned(),
        })
    }

    pub fn command(&self, room: &Room) -> Result<Command> {
        let program = self.program()?;
        let mut command = Command::new(&program);
        let is_passed_on = |name: &str| {
            PASSED_ON.split(' ').any(|known| known == name)
                || (self.borrows_sign_in() && self.facts().signs_in_with(name))
        };
        command.env_clear().envs(env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_passed_on)));
        // A script's Node is beside it, wherever a version manager has put the two.
        let path = env::join_paths(program.parent().map(Path::to_owned).into_iter().chain(folders()));
        let direct = env::var("NO_PROXY").or_else(|_| env::var("no_proxy")).into_iter();
        let direct =
            direct.chain(["127.0.0.1".to_owned(), "localhost".to_owned()]).collect::<Vec<_>>().join(",");
        command.env("PATH", path.unwrap_or_default()).env("NO_PROXY", &direct).env("no_proxy", direct);
        if let Some(authorities) = env::var_os("NODE_EXTRA_CA_CERTS").or_else(|| env::var_os("SSL_CERT_FILE"))
        {
            command.env("NODE_EXTRA_CA_CERTS", authorities);
        }
        command.env("NO_COLOR", "1").env("TMPDIR", room.temporary()).env("XDG_CACHE_HOME", room.temporary());
        command.current_dir(room.work());
        Ok(command)
    }

    /// With all three pipes.
    pub fn start(&self, command: &mut Command) -> Result<Tree> {
        Tree::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()))
            .map_err(|error| self.cannot_run(&error))
    }

    pub async fn output(&self, command: &mut Command) -> Result<Output> {
        Tree::output(command, PATIENCE, LONGEST_OUTPUT).await.map_err(|error| self.cannot_run(&error))
    }

    /// The output of a command that must succeed.
    pub async fn text(&self, command: &mut Command) -> Result<String> {
        let output = self.output(command).await?;
        match output.status.success() {
            true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            false => Err(self.ended_early(&String::from_utf8_lossy(&output.stderr))),
        }
    }

    pub fn cannot_run(&self, error: &std::io::Error) -> Failure {
        match error.kind() {
            ErrorKind::TimedOut => {
                Failure::wait(format_args!("{} did not answer in time", self.facts().title))
            }
            _ => Failure::fix(format_args!("cannot run {}: {error}", self.facts().title)),
        }
    }
}

/// The stored one while it is there, since an upgrade may move it.
pub fn locate(facts: &Facts, stored: Option<&Path>) -> Result<PathBuf> {
    let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
    let within =
        |folder: PathBuf| endings.iter().map(move |ending| folder.join([facts.program, ending].concat()));
    let found =
        stored.map(Path::to_owned).into_iter().chain(folders().flat_map(within)).find(|file| file.is_file());
    found.ok_or_else(|| {
        Failure::fix(format_args!(
            "{} is not installed: there is no `{}` on the PATH",
            facts.title, facts.program
        ))
        .with_fix(format_args!("Install it with `npm install -g {}`, and connect again.", facts.package))
    })
}

fn folders() -> impl Iterator<Item = PathBuf> {
    let on_path: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    on_path
        .into_iter()
        .chain(USUAL_FOLDERS.map(matins_net::path::typed))
        .filter(|folder| folder.is_absolute())
}

pub fn folder_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute())
}

pub fn in_home(path: &str) -> PathBuf {
    env::home_dir().unwrap_or_default().join(path)
}

/// One of the owner's files of settings, in TOML or in JSON with comments. Null if there is none.
/// One that is broken is a failure, since it may name the gateway that their mail is meant to go to.
pub fn owners_settings(path: &Path) -> Result<Value> {
    let bytes = match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Value::Null),
        bytes => bytes.or_fix(format_args!("cannot read {}", path.display()))?,
    };
    let settings = text::of_file(&bytes).and_then(|text| match path.extension() {
        Some(ending) if ending == "toml" => toml_edit::de::from_str(&text).ok(),
        _ => jsonc_parser::parse_to_serde_value(&text, &Default::default()).ok(),
    });
    // The parser's words are left out, as they quote a line that may hold a key.
    settings.ok_or_else(|| Failure::fix(format_args!("{} is malformed", path.display())))
}
