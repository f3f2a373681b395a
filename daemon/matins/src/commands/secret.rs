//! The secret that a command is given, or the reference to it.

use std::io::{Read, stdin};

use matins_actions::change::CheckSecret;
use matins_domain::{Explain, Failure, Reference, Referred, Result, Secret};
use matins_net::secrets::{Secrets, look_up, reference};

use super::Shell;
use crate::cli::SecretArgs;
use crate::executor::{Client, Executor};
use crate::service::Service;
use crate::{lock, output};

const LONGEST_SECRET: u64 = 16 * 1024;

#[derive(Clone)]
pub(super) enum Given {
    Piped(Secret),
    Referred(Referred),
}

impl Given {
    pub fn by(arguments: &SecretArgs) -> Result<Option<Self>> {
        let reference = match arguments {
            SecretArgs { secret_env: Some(name), .. } => reference::variable(name)?,
            SecretArgs { secret_file: Some(path), .. } => reference::file(path)?,
            SecretArgs { secret_command: Some(line), .. } => reference::command(line)?,
            SecretArgs { secret_stdin, .. } => {
                return secret_stdin.then(|| read_secret().map(Self::Piped)).transpose();
            }
        };
        Ok(Some(Self::Referred(Referred { value: look_up(&reference)?, reference })))
    }

    pub fn secret(&self) -> Secret {
        let (Self::Piped(secret) | Self::Referred(Referred { value: secret, .. })) = self;
        secret.clone()
    }

    pub fn referred(self) -> Option<Referred> {
        if let Self::Referred(referred) = self { Some(referred) } else { None }
    }
}

pub(super) fn read_secret() -> Result<Secret> {
    let mut text = String::new();
    stdin().take(LONGEST_SECRET + 1).read_to_string(&mut text).or_fix("cannot read the secret")?;
    if text.len() as u64 > LONGEST_SECRET {
        return Err(Failure::rephrase(format_args!("a secret has at most {} KiB", LONGEST_SECRET >> 10)));
    }
    match text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']) {
        "" => Err(Failure::rephrase("--secret-stdin was given, but standard input is empty")),
        secret => Ok(Secret::new(secret)),
    }
}

/// Why the daemon might not get at a connection's secret, although this shell does.
pub(super) async fn out_of_daemons_reach(shell: &Shell, name: &str) -> Result<Option<Failure>> {
    let Some(reference) = Secrets::new(shell.home.root()).reference(name)? else { return Ok(None) };
    if let Some(address) = lock::daemon(&shell.home)? {
        let daemon = Executor::Daemon(Client::new(&shell.home, address)?);
        if let Err(failure) = daemon.perform(CheckSecret { name: name.to_owned() }).await {
            return Ok(Some(Failure { cause: format!("in the running daemon: {failure}"), ..failure }));
        }
    }
    let starts_at_login = Service::of(&shell.home).is_ok_and(|service| service.is_installed());
    Ok((starts_at_login && matches!(reference, Reference::Variable(_))).then(|| {
        Failure::fix(format_args!("Matins starts at login, where it lacks {reference} of your shell"))
            .with_fix(format_args!("Run `matins reconnect {name}` with --secret-file or --secret-command."))
    }))
}

pub(super) async fn warn_of_reach(shell: &Shell, name: &str) -> Result<()> {
    if let Some(warning) = out_of_daemons_reach(shell, name).await? {
        output::complain("warning", &warning);
        return Ok(());
    }
    match Secrets::new(shell.home.root()).reference(name)? {
        Some(Reference::Variable(name)) => output::remark(&format!(
            "The daemon needs {name} too. One that is started at login lacks your shell's variables."
        )),
        Some(Reference::Command(_)) => output::remark(
            "The daemon runs the command too, without a terminal. One that is started at login lacks your \
             shell's variables, and has the PATH of `matins service install`.",
        ),
        _ => {}
    }
    Ok(())
}
