//! From a parsed command to the function that does it.

mod catchup;
mod change;
mod code;
pub mod connect;
mod events;
mod import;
pub mod lifecycle;
mod mail;
mod manual;
mod mcp;
pub mod mode;
mod models;
mod notes;
mod one_to_ones;
mod papers;
mod read;
mod remind;
mod routines;
mod secret;
mod service;
mod skills;
mod sorting;
mod spheres;
mod stale;
mod sync;
mod talking;
mod tasks;
mod tools;
mod travel;
mod upkeep;
mod wiki;

use std::collections::BTreeMap;
use std::sync::Arc;

use matins_actions::change::{Configure, Confirmation, Disconnect, Remind};
use matins_actions::routing::Route;
use matins_actions::{Action, App};
use matins_attention::Perspective;
use matins_config::{Config, Home, LiveConfig};
use matins_dispatch::Replay;
use matins_domain::{Explain, Failure, Result, SystemClock, VirtualClock};
use serde_json::json;

use crate::cli::{Cli, CodeCommand, Command, ConfigCommand, ReadCommand, SlackCommand};
use crate::executor::Executor;
use crate::lock::{self, Lock};
use crate::output::{self, Output};
use crate::{demo, eval, logging, token, wiring};

/// What every command is given.
pub struct Shell {
    pub home: Home,
    pub output: Output,
    config: Arc<Config>,
    now: Option<String>,
}

pub async fn run(Cli { command, json, now }: Cli) -> Result<()> {
    let output = Output { json };
    let only_reads = matches!(
        command,
        Command::Read(_)
            | Command::Papers(_)
            | Command::Catchup
            | Command::Skills { .. }
            | Command::Code(CodeCommand::Issues { .. } | CodeCommand::Build { .. } | CodeCommand::Git(_))
            | Command::Stale { command: None }
            | Command::Remind { dry_run: true, .. }
            | Command::Spheres(crate::cli::SphereCommand::Messages { .. })
            | Command::Notion(crate::cli::notes::NotionCommand::Query { .. })
            | Command::Config(ConfigCommand::Get { .. } | ConfigCommand::List)
    );
    let only_reads = only_reads || matches!(&command, Command::Sorting(command) if command.only_reads());
    let only_reads = only_reads || matches!(&command, Command::Travel(command) if command.only_reads());
    let only_reads = only_reads || matches!(&command, Command::OneToOne(command) if command.only_reads());
    if now.is_some() && !only_reads {
        return Err(Failure::rephrase("--now works only with commands that change nothing"));
    }
    let shell = || Shell::new(output, now.clone());
    match command {
        Command::Demo { serve, no_open } => demo::run(output, serve, no_open).await,
        Command::Connect(arguments) => connect::run(&shell()?, arguments).await,
        Command::Reconnect { name, secret } => connect::again(&shell()?, &name, &secret).await,
        Command::Disconnect { name, keep_data } => shell()?.change(Disconnect { name, keep_data }).await,
        Command::Mode(arguments) => mode::run(&shell()?, arguments).await,
        Command::Setup { print } => lifecycle::setup(&shell()?, print).await,
        Command::Sync { name, attachments } => sync::run(&shell()?, name, attachments).await,
        Command::Read(
            command @ (ReadCommand::Search { .. } | ReadCommand::Show { .. } | ReadCommand::Loops),
        ) => read::run(&shell()?.reading_memory().await?, output, command),
        Command::Read(command) => read::run(&shell()?.reading().await?, output, command),
        Command::Sorting(command) => sorting::run(&shell()?, command).await,
        Command::Papers(command) => papers::run(&shell()?, command).await,
        Command::Catchup => catchup::run(&shell()?).await,
        Command::Stale { command } => stale::run(&shell()?, command).await,
        Command::Skills { words, show } => skills::run(&shell()?, words.join(" "), show).await,
        Command::Talk(command) => talking::run(&shell()?, command).await,
        Command::Task(arguments) => tasks::run(&shell()?, arguments).await,
        Command::Completions { shell } => {
            manual::completions(shell);
            Ok(())
        }
        Command::Man { folder } => manual::man(output, folder.as_deref()),
        Command::Change(command) => change::run(&shell()?, command).await,
        Command::Routing(command) => shell()?.change(Route::from(command)).await,
        Command::Spheres(command) => spheres::run(&shell()?, command).await,
        Command::Travel(command) => travel::run(&shell()?, command).await,
        Command::Tools(arguments) => tools::run(&shell()?, arguments).await,
        Command::Import(command) => import::run(&shell()?, command).await,
        Command::Mail(command) => mail::run(&shell()?, command).await,
        Command::Slack(SlackCommand::Reply { id, text }) => {
            shell()?.change(matins_actions::outward::SlackReply::new(id, text)).await
        }
        Command::Code(command) => code::run(&shell()?, command).await,
        Command::Calendar(command) => events::run(&shell()?, command).await,
        Command::OneToOne(command) => one_to_ones::run(&shell()?, command).await,
        Command::Memory(command) => change::memory(&shell()?, command).await,
        Command::Note(command) => notes::note(&shell()?, command).await,
        Command::Wiki(arguments) => wiki::run(&shell()?, arguments).await,
        Command::Notion(command) => notes::notion(&shell()?, command).await,
        Command::Remind { when, text, dry_run } => {
            remind::run(&shell()?, Remind { when, text }, dry_run).await
        }
        Command::Run { routine } => routines::run(&shell()?, routine).await,
        Command::Replay { from, to, with_model, script } => {
            let script = script.as_deref().map(routines::read_script).transpose()?.unwrap_or_default();
            routines::replay(&shell()?, Replay { from, to, with_model, script }).await
        }
        Command::Models { connection } => models::run(&shell()?, connection).await,
        Command::Eval { filter, keep } => eval::run(&shell()?, &filter.unwrap_or_default(), keep).await,
        Command::Config(command) => shell()?.configure(command).await,
        Command::Start(arguments) => lifecycle::start(&shell()?, &arguments).await,
        Command::Stop => lifecycle::stop(&shell()?).await,
        Command::Restart(arguments) => lifecycle::restart(&shell()?, &arguments).await,
        Command::Service(command) => service::run(&shell()?, &command),
        Command::Status => lifecycle::status(&shell()?).await,
        Command::Open { print } => lifecycle::open(&shell()?, print).await,
        Command::Logs { follow } => logging::show(&shell()?.home, output, follow).await,
        Command::Mcp { sphere, read_only } => mcp::run(&shell()?, sphere, read_only).await,
        Command::Token => {
            token::of(&shell()?.home).map(|token| output.show(&token, |token| token.expose().to_owned()))
        }
        Command::Upkeep(command) => upkeep::run(&shell()?, command).await,
        Command::Version => {
            let version = env!("CARGO_PKG_VERSION");
            shell().map(|_| output.show(&json!({ "version": version }), |_| format!("matins {version}")))
        }
    }
}

impl Shell {
    fn new(output: Output, now: Option<String>) -> Result<Self> {
        let home = Home::from_env()?;
        let config = LiveConfig::new(home.config()).current();
        wiring::wiring(&home)
            .warnings(&config)
            .iter()
            .for_each(|warning| output::complain("warning", warning));
        Ok(Self { home, output, config, now })
    }

    /// The home, read-only and as of `--now`.
    async fn reading(&self) -> Result<App> {
        if !App::is_ready(&self.home) {
            // Whoever holds the lock creates and migrates the databases.
            Executor::find(&self.home).await?;
        }
        let (clock, wiring) = (Arc::new(SystemClock), wiring::wiring(&self.home));
        let mut app = App::reading(&self.home, wiring, clock, Perspective::Present)?;
        if let Some(typed) = &self.now {
            app.clock = Arc::new(VirtualClock::at(app.moment(&self.config)?.parse(typed)?));
            app.perspective = Perspective::AsOf;
        }
        Ok(app)
    }

    /// The same, after taking in any edit to memory that no daemon was there to notice.
    async fn reading_memory(&self) -> Result<App> {
        let app = self.reading().await?;
        if lock::daemon(&self.home)?.is_none()
            && !app.is_memory_indexed()
            && let Some(lock) = Lock::try_take(&self.home)?
        {
            wiring::executing(&self.home, &lock)?.notice_memory()?;
        }
        Ok(app)
    }

    async fn change(&self, action: impl Action<Output = Confirmation>) -> Result<()> {
        let confirmation = Executor::find(&self.home).await?.perform(action).await?;
        self.output.show(&confirmation, |confirmation| confirmation.text.clone());
        Ok(())
    }

    async fn configure(&self, command: ConfigCommand) -> Result<()> {
        match command {
            ConfigCommand::Set { key, value } => return self.change(Configure { key, value }).await,
            ConfigCommand::Get { key } if key == "timezone" => {
                self.output.show(&self.reading().await?.scene()?.setting(&key)?, Clone::clone)
            }
            ConfigCommand::Get { key } => self.output.show(&self.config.get(&key)?, Clone::clone),
            ConfigCommand::List => {
                let app = self.reading().await?;
                let scene = app.scene()?;
                let all = scene.config.keys().map(|key| Ok((key, scene.setting(key)?)));
                self.output.show(&all.collect::<Result<BTreeMap<_, _>>>()?, |all| {
                    all.iter().map(|(key, value)| format!("{key} = {value}")).collect::<Vec<_>>().join("\n")
                });
            }
        }
        Ok(())
    }
}

/// The daemon has another working folder.
fn full_path(path: &std::path::Path) -> Result<String> {
    let full = std::path::absolute(matins_net::path::typed(&path.to_string_lossy()));
    full.map(|full| full.display().to_string()).or_fix(path.display())
}
