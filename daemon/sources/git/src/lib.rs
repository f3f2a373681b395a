//! Commits and branches of a local clone, read through the `git` program.

mod branches;
mod commits;
mod fetch;
mod program;
mod source;
mod suggest;

use std::num::NonZeroU32;
use std::path::PathBuf;

use async_trait::async_trait;
use matins_domain::{
    Connection, Description, Dialog, Failure, Field, Input, Integration, Port, Purpose, Result, Setup,
    Suggestion, Topic,
};
use matins_net::path;
use serde::{Deserialize, Serialize};

use crate::program::Git;

pub struct GitIntegration;

const DESCRIPTION: Description = Description {
    kind: "git",
    purpose: Purpose::Source,
    topic: Topic::Code,
    title: "Repository",
    about: "A git repository on this machine",
    target: Some(
        Field::new("PATH", "Repository folder", Input::Folder, "The work tree, or any folder in it")
            .example("~/code/project"),
    ),
    options: &[],
    secret: None,
    keys: &["target", "fetch_minutes", "fetch_timeout_seconds"],
};

#[derive(Default, Serialize, Deserialize)]
struct Settings {
    target: PathBuf,
    fetch_minutes: Option<u32>,
    fetch_timeout_seconds: Option<NonZeroU32>,
}

impl Settings {
    fn of(connection: &Connection) -> Result<Self> {
        let settings: Self = connection.parse_settings()?;
        Ok(Self { target: path::stored(&settings.target, "the repository")?, ..settings })
    }
}

#[async_trait(?Send)]
impl Integration for GitIntegration {
    fn describe(&self) -> &'static Description {
        &DESCRIPTION
    }

    async fn connect(&self, request: &Setup, _: &mut dyn Dialog) -> Result<Connection> {
        let typed = request.target.trim();
        // Not echoed: a remote's URL may hold a token.
        if typed.is_empty() || typed.contains("://") || typed.starts_with("git@") {
            return Err(Failure::fix("a repository is connected by the path of its folder")
                .with_fix("Clone it first, then connect the clone."));
        }
        let git = Git::at(Git::at(path::typed(typed)).layout().await?.work_tree);
        let name = git.name();
        Connection::new(&name, DESCRIPTION.kind, &Settings { target: git.root, ..Settings::default() }, None)
    }

    async fn check(&self, connection: &Connection) -> Result<()> {
        Git::at(Settings::of(connection)?.target).own_layout().await.map(drop)
    }

    fn open(&self, connection: &Connection) -> Result<Port> {
        Ok(Port::Source(Box::new(source::Repository::new(Settings::of(connection)?))))
    }

    async fn suggest(&self) -> Vec<Suggestion> {
        suggest::clones().iter().map(|clone| Suggestion::folder(clone)).collect()
    }
}
