//! `matins mode`. Its options are those of `connect delegated`.

use std::collections::BTreeMap;

use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use matins_actions::change::SetMode;
use matins_actions::read::{ConnectionState, Connections};
use matins_domain::{Field, Integration, Mode, Result};
use serde::Serialize;

use super::Shell;
use crate::wiring::DELEGATED_SOURCES;

#[derive(Args)]
pub struct ModeArgs {
    /// A connection's name
    name: Option<String>,
    /// direct, delegated, native or disabled
    mode: Option<String>,
    /// For delegated: a tool that you have marked as read-only
    #[arg(long, requires = "mode")]
    tool: Option<String>,
    #[command(flatten)]
    options: Options,
}

struct Options(BTreeMap<String, String>);

impl Args for Options {
    fn augment_args(command: Command) -> Command {
        let option = |field: &Field| Arg::new(field.name).long(field.name).help(field.help).requires("mode");
        command.args(DELEGATED_SOURCES.describe().options.iter().map(option))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Options {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given =
            |field: &Field| Some((field.name.to_owned(), matches.get_one::<String>(field.name)?.clone()));
        Ok(Self(DELEGATED_SOURCES.describe().options.iter().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}

#[derive(Serialize)]
struct Listed<'a> {
    name: &'a str,
    mode: Mode,
    modes: &'a [Mode],
    via: Option<&'a str>,
    tool: Option<&'a str>,
    #[serde(skip)]
    words: String,
}

pub async fn run(shell: &Shell, ModeArgs { name, mode, tool, options }: ModeArgs) -> Result<()> {
    if let (Some(name), Some(mode)) = (name.clone(), mode) {
        return shell.change(SetMode { name, mode: mode.parse()?, tool, options: options.0 }).await;
    }
    name.as_deref().map(|name| shell.config.connection(name)).transpose()?;
    let states = shell.reading().await?.as_owner().perform(Connections { uncounted: true })?;
    let all: Vec<Listed> = states.iter().map(listed).collect();
    match all.iter().find(|it| Some(it.name) == name.as_deref()) {
        Some(one) => shell.output.show(one, |one| one.words.clone()),
        None => shell.output.list(&all, "Nothing is connected.", |it| format!("{}: {}", it.name, it.words)),
    }
    Ok(())
}

fn listed(state: &ConnectionState) -> Listed<'_> {
    let ConnectionState { name, mode, modes, via, tool, .. } = state;
    Listed {
        name,
        mode: *mode,
        modes,
        via: via.as_deref(),
        tool: tool.as_deref(),
        words: state.mode_in_words(),
    }
}
