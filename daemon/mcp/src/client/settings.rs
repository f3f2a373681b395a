//! From what the owner typed to a connection, and from a connection to how its server is reached.

use std::path::PathBuf;
use std::time::Duration;

use matins_domain::text::MASKED;
use matins_domain::{Connection, Explain, Failure, Field, Result, Secret, Setup, TOOL_SERVER};
use matins_net::{http, path};
use reqwest::header::{HeaderName, HeaderValue};
use serde::{Deserialize, Serialize};

use super::secrecy::{has_secret_argument, is_secret_address, is_secret_value};
use super::target::Target;
use super::words::{Named, join, named, unpack, unvalued};

/// Ends a `target` whose whole address is in the vault, under the name [`ADDRESS`].
pub const HIDDEN: &str = "/…";
const ADDRESS: &str = "URL";
pub const AUTHORIZATION: &str = "Authorization";
const USUAL_TIMEOUT: u64 = 60;
pub const LONGEST_TIMEOUT: u64 = 600;
const USUAL_IDLE: u64 = 300;
const LONGEST_IDLE: u64 = 24 * 3600;
/// A shorter secret cannot be told from ordinary text.
const SHORTEST_MASKED: usize = 6;

#[derive(Serialize, Deserialize)]
struct Settings {
    target: String,
    env: Option<String>,
    headers: Option<String>,
    folder: Option<PathBuf>,
    timeout: Option<u64>,
    idle: Option<u64>,
    /// Read only so that anything but a list is refused, and does not pass for no marks.
    read_only: Option<Vec<String>>,
}

/// A server before it is stored.
#[derive(Clone)]
pub struct Draft {
    pub target: Target,
    /// The environment of a command, or the headers for an address.
    pub values: Vec<Named>,
    pub folder: Option<PathBuf>,
    pub timeout: Option<u64>,
    pub idle: Option<u64>,
}

/// All that it takes to reach a server.
#[derive(Clone, PartialEq)]
pub struct Launch {
    pub target: Target,
    pub values: Vec<(String, String)>,
    pub folder: Option<PathBuf>,
    pub timeout: Duration,
    pub idle: Duration,
    secrets: Vec<String>,
}

impl Draft {
    pub fn typed(setup: &Setup) -> Result<Self> {
        let target = Target::parse(&setup.target).map_err(|failure| failure.in_field(Field::TARGET))?;
        let (own, other) = option_names(&target);
        if setup.option(other).is_some() {
            let kind = if own == "env" { "a command" } else { "an address" };
            return Err(Failure::rephrase(format_args!("{kind} takes no {other}"))
                .with_fix(format_args!("Use `--{own}`."))
                .in_field(other));
        }
        let values = setup.parse(own, |text| {
            let values = named(text)?;
            let is_exposed =
                |(name, value): &&Named| value.as_ref().is_some_and(|it| is_secret_value(name, it));
            match values.iter().find(is_exposed) {
                Some((name, _)) => {
                    Err(Failure::rephrase(format_args!("the value of {name} looks like a secret"))
                        .with_fix(format_args!("Write only {name} there, and give its value as the secret.")))
                }
                None => Ok(values),
            }
        })?;
        let seconds = |text: &str| {
            text.trim().parse().map_err(|_| Failure::rephrase("that is not a number of seconds"))
        };
        let folder =
            setup.parse("folder", |text| std::path::absolute(path::typed(text)).or_fix("the folder"))?;
        Ok(Self {
            folder: folder.or_else(|| target.implied_folder()),
            values: values.unwrap_or_default(),
            timeout: setup.parse("timeout", seconds)?,
            idle: setup.parse("idle", seconds)?,
            target,
        })
    }

    pub fn is_remote(&self) -> bool {
        matches!(self.target, Target::Address(_))
    }

    /// What to ask the owner for.
    pub fn wanted(&self) -> Option<String> {
        match &unvalued(&self.values)[..] {
            [] => None,
            [one] => Some(format!("the value of {one}")),
            several => Some(format!("the line {}=…", several.join("=… "))),
        }
    }

    pub fn with_secret(mut self, secret: Option<Secret>) -> Result<Connection> {
        if secret.is_some() && self.wanted().is_none() {
            if !self.is_remote() {
                return Err(Failure::rephrase("no variable is named for the secret")
                    .with_fix("Add its name, such as API_KEY, to `--env`.")
                    .in_field("env"));
            }
            self.values.push((AUTHORIZATION.to_owned(), None));
        }
        let secrets = unpack(&unvalued(&self.values), secret.as_ref())?;
        self.stored(secrets, secret, false)
    }

    /// For one that has every value. Those that look like secrets go to the vault, and so do those for
    /// which `is_private` holds.
    pub fn with_secrets_set_apart(
        mut self,
        is_private: impl Fn(&str) -> bool,
        is_target_private: bool,
    ) -> Result<Connection> {
        let set_apart = |(name, value): &mut Named| {
            Some((name.clone(), value.take_if(|value| is_secret_value(name, value) || is_private(value))?))
        };
        let secrets = self.values.iter_mut().filter_map(set_apart).collect();
        self.stored(secrets, None, is_target_private)
    }

    /// `given` is kept as it is wherever it holds all of `secrets`, since it may have come by reference.
    fn stored(
        self,
        mut secrets: Vec<(String, String)>,
        mut given: Option<Secret>,
        is_target_private: bool,
    ) -> Result<Connection> {
        let target = match &self.target {
            Target::Command(words) if is_target_private || has_secret_argument(words) => {
                return Err(Failure::rephrase(
                    "it has a secret on its command line, where other users of this machine can read it",
                )
                .with_fix("Pass it in a variable: name that in `--env`, and give its value as the secret.")
                .in_field(Field::TARGET));
            }
            Target::Command(words) => join(words)?,
            Target::Address(url) if is_target_private || is_secret_address(url) => {
                given = None;
                secrets.push((ADDRESS.to_owned(), url.to_string()));
                format!("{}{HIDDEN}", url.origin().ascii_serialization())
            }
            Target::Address(url) => url.to_string(),
        };
        let packed = match &secrets[..] {
            [] => None,
            [(_, only)] => Some(only.clone()),
            several => Some(join(several.iter().map(|(name, value)| format!("{name}={value}")))?),
        };
        let word =
            |(name, value): &Named| value.as_ref().map_or_else(|| name.clone(), |it| format!("{name}={it}"));
        let values = Some(join(self.values.iter().map(word))?).filter(|words| !words.is_empty());
        let (env, headers) = if self.is_remote() { (None, values) } else { (values, None) };
        let settings = Settings {
            target,
            env,
            headers,
            folder: self.folder,
            timeout: self.timeout,
            idle: self.idle,
            read_only: None,
        };
        let connection =
            Connection::new(&self.target.name(), TOOL_SERVER, &settings, given.or(packed.map(Secret::new)))?;
        Launch::of(&connection).map(|_| connection)
    }
}

impl Launch {
    pub fn of(connection: &Connection) -> Result<Self> {
        let settings: Settings = connection.parse_settings()?;
        let mut target = Target::parse(&settings.target)?;
        let is_remote = matches!(target, Target::Address(_));
        let values = named(&if is_remote { settings.headers } else { settings.env }.unwrap_or_default())?;
        let mut names = unvalued(&values);
        names.extend(settings.target.ends_with(HIDDEN).then_some(ADDRESS));
        let secrets = unpack(&names, connection.secret.as_ref())?;
        let secret =
            |name: &str| secrets.iter().find(|(known, _)| known == name).map(|(_, value)| value.clone());
        if let Some(address) = secret(ADDRESS).filter(|_| settings.target.ends_with(HIDDEN)) {
            target = Target::Address(http::confidential_url(&address, "the server's address")?);
        }
        let filled = |(name, value): &Named| {
            (name.clone(), value.clone().or_else(|| secret(name)).unwrap_or_default())
        };
        let launch = Self {
            values: values.iter().map(filled).collect(),
            folder: settings.folder.map(|folder| path::stored(&folder, "the folder")).transpose()?,
            timeout: seconds("timeout", settings.timeout.unwrap_or(USUAL_TIMEOUT), LONGEST_TIMEOUT)?,
            idle: seconds("idle", settings.idle.unwrap_or(USUAL_IDLE), LONGEST_IDLE)?,
            secrets: secrets
                .iter()
                .map(|(_, value)| value.trim_start_matches("Bearer ").to_owned())
                .collect(),
            target,
        };
        if is_remote {
            launch.headers()?;
        }
        Ok(launch)
    }

    pub fn headers(&self) -> Result<Vec<(HeaderName, HeaderValue)>> {
        let header = |(name, value): &(String, String)| {
            let is_bare_token = name.eq_ignore_ascii_case(AUTHORIZATION) && !value.contains(' ');
            let value = if is_bare_token { format!("Bearer {value}") } else { value.clone() };
            let unfit = || {
                Failure::rephrase(format_args!("the header {name} has a character that no header can have"))
            };
            name.parse().ok().zip(value.parse().ok()).ok_or_else(unfit)
        };
        self.values.iter().map(header).collect()
    }

    /// A server may repeat its key, in a complaint or a result.
    pub fn without_secrets(&self, text: &str) -> String {
        let secrets = self.secrets.iter().filter(|secret| secret.len() >= SHORTEST_MASKED);
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, MASKED))
    }
}

/// The option that holds its values, and the one that does not apply.
fn option_names(target: &Target) -> (&'static str, &'static str) {
    match target {
        Target::Command(_) => ("env", "headers"),
        Target::Address(_) => ("headers", "env"),
    }
}

fn seconds(name: &str, count: u64, most: u64) -> Result<Duration> {
    let beyond = || Failure::rephrase(format_args!("{name} is from 1 to {most} seconds")).in_field(name);
    (1..=most).contains(&count).then(|| Duration::from_secs(count)).ok_or_else(beyond)
}
