//! `matins connect` and `reconnect`. The subcommands and options are drawn from each integration's description.

use std::io::{IsTerminal, stderr};

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use indicatif::{ProgressBar, ProgressStyle};
use matins_actions::change::Connect;
use matins_actions::read::Connections;
use matins_config::{CARRIES, SPHERE};
use matins_domain::{
    Connection, Description, Dialog, Explain, Failure, Integration, Pairing, Purpose, Remedy, Result, Secret,
    Setup, SignInPage, Sphere,
};

use super::Shell;
use super::secret::{Given, warn_of_reach};
use crate::cli::SecretArgs;
use crate::executor::Executor;
use crate::wiring::{self, INTEGRATIONS};
use crate::{output, qr};

pub struct ConnectArgs {
    kind: String,
    matches: ArgMatches,
    secret: SecretArgs,
}

impl Args for ConnectArgs {
    fn augment_args(command: Command) -> Command {
        let kinds = INTEGRATIONS.iter().map(|integration| subcommand(integration.describe()));
        command.subcommands(kinds).subcommand_required(true).arg_required_else_help(true)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for ConnectArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let (kind, matches) =
            matches.subcommand().ok_or(clap::Error::new(clap::error::ErrorKind::MissingSubcommand))?;
        Ok(Self {
            kind: kind.to_owned(),
            matches: matches.clone(),
            secret: SecretArgs::from_arg_matches(matches)?,
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}

fn subcommand(description: &Description) -> Command {
    let flag = |name: &'static str, help: &'static str| {
        Arg::new(name).long(name).help(help).action(ArgAction::SetTrue)
    };
    let target = description.target.iter();
    let command = Command::new(description.kind)
        .about(description.about)
        .args(target.map(|field| {
            Arg::new("target")
                .value_name(field.name.to_uppercase())
                .help(field.help)
                .required(description.needs_target())
                .num_args(1..=if description.purpose == Purpose::Tools { usize::MAX } else { 1 })
        }))
        .args(description.options.iter().map(|field| Arg::new(field.name).long(field.name).help(field.help)))
        .arg(Arg::new("name").long("name").help("What to call this connection"))
        .args(
            description
                .purpose
                .brings_text()
                .then(|| flag("local-only", "Never show its text to a remote model")),
        )
        .args(sphere_option(description));
    SecretArgs::augment_args(command)
}

fn sphere_option(description: &Description) -> Option<Arg> {
    let option = |name: &'static str| Arg::new(name).long(name).ignore_case(true);
    match description.purpose {
        Purpose::Source | Purpose::Tools => {
            let usual = Sphere::usual_for(description.kind).name();
            Some(
                option(SPHERE)
                    .value_parser(["work", "personal"])
                    .help(format!("What it is part of; {usual} unless given")),
            )
        }
        Purpose::Channel | Purpose::Hook => Some(
            option(CARRIES)
                .value_parser(["work", "personal", "both"])
                .help("What may be sent to it; both unless given"),
        ),
        _ => None,
    }
}

pub async fn run(shell: &Shell, ConnectArgs { kind, matches, secret }: ConnectArgs) -> Result<()> {
    let value = |name| matches.try_get_one::<String>(name).ok().flatten().cloned();
    let is_set = |name| matches.try_get_one::<bool>(name).ok().flatten() == Some(&true);
    let integration = wiring::wiring(&shell.home).integration(&kind)?;
    let options = integration
        .describe()
        .options
        .iter()
        .filter_map(|field| Some((field.name.to_owned(), value(field.name)?)));
    let target = match matches.try_get_many::<String>("target").ok().flatten() {
        Some(words) if words.len() > 1 => matins_mcp::client::command_line(words)?,
        _ => value("target").unwrap_or_default(),
    };
    let setup = Setup { target, options: options.collect() };
    let mut terminal = Terminal::new(shell, Given::by(&secret)?);
    let connection = terminal.connect(integration, &setup).await?;
    let sphere = value(SPHERE).or(value(CARRIES));
    let (local_only, secret_from) = (is_set("local-only"), terminal.offered.take().and_then(Given::referred));
    let saving = Connect { connection, name: value("name"), local_only, sphere, secret_from };
    let confirmation = Executor::find(&shell.home).await?.perform(saving).await?;
    shell.output.show(&confirmation, |confirmation| confirmation.text.clone());
    warn_of_reach(shell, &confirmation.name).await?;
    if terminal.is_attended() && crate::lock::daemon(&shell.home)?.is_none() {
        output::remark("Run `matins start` to keep watch, or `matins sync` to fetch once.");
    }
    Ok(())
}

/// Makes a connection anew from its settings, and then whatever else of its account is signed out.
pub async fn again(shell: &Shell, name: &str, secret: &SecretArgs) -> Result<()> {
    let states = shell.reading().await?.as_owner().perform(Connections { uncounted: true })?;
    let is_signed_out = |other: &&str| states.iter().any(|state| state.name == *other && state.needs_sign_in);
    let others = shell.config.of_same_account(name).into_iter().filter(|other| *other != name);
    let given = Given::by(secret)?;
    let mut confirmations = Vec::new();
    for name in [name].into_iter().chain(others.filter(is_signed_out)) {
        let known = shell.config.connection(name)?;
        let (kind, local_only) = (&known.connection.kind, known.local_only);
        let integration = wiring::wiring(&shell.home).integration(kind)?;
        let setup = integration.retype(&known.connection);
        if integration.describe().needs_target() && setup.target.is_empty() {
            return Err(Failure::fix(format_args!("the address of \"{name}\" is itself its secret"))
                .with_fix(format_args!("Run `matins connect {kind} ADDRESS --name {name}`.")));
        }
        let offered = match &given {
            Some(given) => Some(given.clone()),
            None => wiring::wiring(&shell.home).vault.referred(name)?.map(Given::Referred),
        };
        let connection = Terminal::new(shell, offered.clone()).connect(integration, &setup).await?;
        let secret_from = offered.and_then(Given::referred);
        let saving =
            Connect { connection, name: Some(name.to_owned()), local_only, sphere: None, secret_from };
        confirmations.push(Executor::find(&shell.home).await?.perform(saving).await?);
    }
    shell.output.list(&confirmations, "", |confirmation| confirmation.text.clone());
    warn_of_reach(shell, name).await
}

struct Terminal<'a> {
    shell: &'a Shell,
    offered: Option<Given>,
    download: Option<ProgressBar>,
}

impl<'a> Terminal<'a> {
    fn new(shell: &'a Shell, offered: Option<Given>) -> Self {
        Self { shell, offered, download: None }
    }

    async fn connect(&mut self, integration: &dyn Integration, setup: &Setup) -> Result<Connection> {
        let connection = integration.connect(setup, self).await;
        // Dropping a bar clears it.
        self.download = None;
        // An address that does not answer now is more likely mistyped than busy.
        connection.map_err(|failure| match failure.remedy {
            Remedy::Wait => Failure { remedy: Remedy::Fix, ..failure },
            _ => failure,
        })
    }
}

impl Dialog for Terminal<'_> {
    fn offered_secret(&mut self) -> Option<Secret> {
        self.offered.as_ref().map(Given::secret)
    }

    fn secret(&mut self, what: &str) -> Result<Secret> {
        match &self.offered {
            Some(given) => Ok(given.secret()),
            None if self.is_attended() => {
                rpassword::prompt_password(format!("Enter {what}: ")).map(Secret::new).or_fix(what)
            }
            None => Err(Failure::sign_in(format_args!("{what} is needed")).with_fix(
                "Pipe it in, with --secret-stdin. Or use --secret-env, --secret-file or --secret-command.",
            )),
        }
    }

    fn tell(&mut self, sentence: &str) {
        self.download = None;
        output::remark(sentence);
    }

    fn downloaded(&mut self, done: u64, total: u64) {
        let bar = self.download.get_or_insert_with(|| {
            output::remark(&format!("Downloading {} MB…", total / 1_000_000));
            let style = ProgressStyle::with_template("{wide_bar} {decimal_bytes}, {eta} left");
            let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
            ProgressBar::new(total).with_style(style).with_position(done)
        });
        bar.set_position(done);
    }

    fn is_attended(&self) -> bool {
        output::is_attended()
    }

    fn agrees(&mut self, question: &str) -> bool {
        output::asks(question) == Some(true)
    }

    fn pair(&mut self, pairing: Pairing) {
        if pairing.step.is_none() {
            qr::show(&pairing.link);
        }
        self.tell(&pairing.sentence);
    }

    fn sign_in(&mut self, page: SignInPage) {
        let lines = [page.sentence.as_str()]
            .into_iter()
            .chain(page.from_afar)
            .chain([page.advice.as_str(), "Waiting…"]);
        output::remark(&lines.collect::<Vec<_>>().join("\n\n"));
        // Over SSH it would open on the wrong screen, or as a text browser.
        if stderr().is_terminal() && std::env::var_os("SSH_CONNECTION").is_none() {
            // The link has been printed, should this fail.
            let _ = open::that_detached(&page.link);
        }
    }

    fn connected(&mut self, kind: &str) -> Result<Vec<Connection>> {
        Ok(wiring::wiring(&self.shell.home).connected(&self.shell.config, kind))
    }

    fn own_addresses(&mut self) -> Vec<String> {
        self.shell.config.own_addresses()
    }

    fn earlier_sign_ins(&mut self, client_id: &str) -> Vec<Secret> {
        wiring::wiring(&self.shell.home).sign_ins(&self.shell.config, client_id)
    }
}
