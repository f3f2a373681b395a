//! Runs a command, or posts to a URL, with an event as JSON.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use async_trait::async_trait;
use matins_child::Tree;
use matins_domain::text::one_line;
use matins_domain::{
    Connection, Description, Dialog, Explain, Failure, Field, Hook, HookEvent, Input, Integration, Place,
    Port, Purpose, Result, Setup, Topic,
};
use matins_net::path;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use crate::webhook::Webhook;

const PATIENCE: Duration = Duration::from_secs(30);

static DESCRIPTION: Description = Description {
    kind: "hook",
    purpose: Purpose::Hook,
    topic: Topic::Tools,
    title: "Hook",
    about: "Run a command, or post to a URL, when something happens",
    target: Some(
        Field::new(
            "target",
            "Command or address",
            Input::PrivateAddress,
            "A command in quotes, which gets the event as JSON on stdin, or a URL to POST it to",
        )
        .hint("It is given each event as JSON")
        .example("~/bin/on-event"),
    ),
    options: &[Field::new(
        HookEvent::SETTING,
        "Events",
        Input::Text,
        "Any of loop_opened, message_sent, session_ended and task_ended, with commas; all unless given",
    )],
    secret: Some(Field::secret("Bearer token", Place::Advanced, "If the receiver wants one")),
    keys: &["target", HookEvent::SETTING],
};

pub struct HookIntegration;

fn is_address(target: &str) -> bool {
    ["http://", "https://"].iter().any(|scheme| target.to_lowercase().starts_with(scheme))
}

#[async_trait(?Send)]
impl Integration for HookIntegration {
    fn describe(&self) -> &'static Description {
        &DESCRIPTION
    }

    async fn connect(&self, request: &Setup, dialog: &mut dyn Dialog) -> Result<Connection> {
        let events = request.parse(HookEvent::SETTING, HookEvent::listed)?.unwrap_or(HookEvent::ALL.into());
        let mut connection = match is_address(request.target.trim()) {
            true => Webhook::connect(&DESCRIPTION, request, dialog).await?,
            false => {
                let settings = json!({ "target": Script::typed(&request.target)?.in_words()? });
                Connection::new(DESCRIPTION.kind, DESCRIPTION.kind, &settings, None)?
            }
        };
        let names: Vec<&str> = events.into_iter().map(HookEvent::name).collect();
        connection.settings.insert(HookEvent::SETTING.to_owned(), names.join(",").into());
        Ok(connection)
    }

    async fn check(&self, connection: &Connection) -> Result<()> {
        match connection.setting("target").unwrap_or_default() {
            target if is_address(target) => Webhook::of(connection)?.reach().await,
            target => Script::typed(target).map(drop),
        }
    }

    fn open(&self, connection: &Connection) -> Result<Port> {
        HookEvent::of(connection)?;
        Ok(Port::Hook(match connection.setting("target").unwrap_or_default() {
            target if is_address(target) => Box::new(Webhook::of(connection)?),
            target => Box::new(Script::typed(target)?),
        }))
    }

    /// The settings hold only the start of an address.
    fn retype(&self, connection: &Connection) -> Setup {
        let setup = Setup::of(connection, &DESCRIPTION);
        if is_address(&setup.target) { Setup { target: String::new(), ..setup } } else { setup }
    }
}

#[async_trait]
impl Hook for Webhook {
    async fn fire(&self, event: &Value) -> Result<()> {
        self.post(event).await
    }
}

/// No shell reads it, and nothing of an event becomes part of it.
struct Script {
    program: String,
    arguments: Vec<String>,
}

impl Script {
    /// The daemon has another working folder and PATH, so the program is looked up now.
    fn typed(line: &str) -> Result<Self> {
        let mut words =
            shlex::split(line).ok_or_else(|| Failure::rephrase("the command has an unclosed quote"))?;
        if let Some(sign) =
            words.iter().find(|word| ["|", ">", ">>", "<", "&&", "||", ";"].contains(&word.as_str()))
        {
            return Err(Failure::rephrase(format_args!(
                "no shell runs the command, so its {sign} would mean nothing"
            ))
            .with_fix("Put it into a script, or write sh -c '…'."));
        }
        let name = (!words.is_empty())
            .then(|| words.remove(0))
            .ok_or_else(|| Failure::rephrase("there is no command"))?;
        let search_path = std::env::var_os("PATH").filter(|_| Path::new(&name).components().count() == 1);
        let on_path = search_path.iter().flat_map(std::env::split_paths).map(|folder| folder.join(&name));
        let found = on_path.chain([path::typed(&name)]).find(|file| file.is_file());
        let found = found.ok_or_else(|| Failure::fix(format_args!("there is no program \"{name}\"")))?;
        Ok(Self { program: std::path::absolute(found).or_fix(name)?.display().to_string(), arguments: words })
    }

    fn in_words(&self) -> Result<String> {
        shlex::try_join([&self.program].into_iter().chain(&self.arguments).map(String::as_str))
            .or_fix("the command")
    }
}

#[async_trait]
impl Hook for Script {
    async fn fire(&self, event: &Value) -> Result<()> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).env(HookEvent::VARIABLE, event["event"].as_str().unwrap_or_default());
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut tree = Tree::start(&mut command).or_fix(format_args!("cannot run {}", self.program))?;
        let (input, errors, mut complaint) = (tree.stdin.take(), tree.stderr.take(), Vec::new());
        let talk = async {
            // It need not read.
            let write = async { input?.write_all(format!("{event}\n").as_bytes()).await.ok() };
            let read = async {
                let mut start = errors?.take(2000);
                start.read_to_end(&mut complaint).await.ok()?;
                tokio::io::copy(&mut start.into_inner(), &mut tokio::io::sink()).await.ok()
            };
            tokio::join!(write, read);
            std::future::pending().await
        };
        let status = tokio::select! {
            biased;
            never = talk => never,
            status = tokio::time::timeout(PATIENCE, tree.wait()) => status,
        };
        let late =
            |_| Failure::wait(format_args!("{} took more than {} seconds", self.program, PATIENCE.as_secs()));
        match status.map_err(late)?.or_fix(&self.program)? {
            status if status.success() => Ok(()),
            status => {
                let complaint = one_line(&String::from_utf8_lossy(&complaint), 200);
                Err(Failure::fix(format!("{} ended with {status}. {complaint}", self.program).trim_end()))
            }
        }
    }
}
