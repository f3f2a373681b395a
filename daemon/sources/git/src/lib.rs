//! A repository: a local clone, read through the `git` program, its pull requests and issues on
//! GitHub, or both as one connection.

mod branches;
mod clone;
mod commits;
mod connect;
mod drift;
mod fetch;
mod github;
mod history;
mod leftovers;
mod program;
mod remotes;
mod settings;
mod source;
mod suggest;

use async_trait::async_trait;
use matins_domain::{
    Connection, Delivery, Description, Dialog, Field, Input, Integration, Place, Port, Purpose, Result,
    Secret, Setup, Suggestion, Topic,
};

use crate::source::Repository;

/// Two ways in to the same kind of connection, which is a `git` one as soon as it has a clone.
pub struct RepositoryIntegration(&'static Description);

pub const GIT: RepositoryIntegration = RepositoryIntegration(&CLONE);
pub const GITHUB: RepositoryIntegration = RepositoryIntegration(&HOSTED);

const API_URL: Field = Field::new(
    "api-url",
    "Enterprise Server's API",
    Input::Address,
    "For GitHub Enterprise Server, such as https://github.example.com/api/v3",
)
.advanced();

const CLONE: Description = Description {
    kind: "git",
    purpose: Purpose::Source,
    topic: Topic::Code,
    title: "Repository",
    about: "A git repository on this machine, and with a token its GitHub remote",
    target: Some(
        Field::new("PATH", "Repository folder", Input::Folder, "The work tree, or any folder in it")
            .example("~/code/project"),
    ),
    options: &[API_URL],
    secret: Some(Field::secret("GitHub token", Place::WhenAsked, "A personal access token")),
    keys: settings::KEYS,
};

const HOSTED: Description = Description {
    kind: "github",
    title: "GitHub",
    about: "The pull requests, issues and checks of a repository on GitHub",
    target: Some(
        Field::new("REPOSITORY", "Repository", Input::Address, "OWNER/NAME, its address, or a clone's path")
            .example("owner/name"),
    ),
    ..CLONE
};

#[async_trait(?Send)]
impl Integration for RepositoryIntegration {
    fn describe(&self) -> &'static Description {
        self.0
    }

    async fn connect(&self, request: &Setup, dialog: &mut dyn Dialog) -> Result<Connection> {
        match self.0.kind == CLONE.kind {
            true => connect::clone(request, dialog, false).await,
            false => connect::hosted(request, dialog).await,
        }
    }

    async fn join(&self, new: &Connection, known: &[Connection]) -> Option<Connection> {
        connect::join(new, known).await
    }

    async fn check(&self, connection: &Connection) -> Result<()> {
        drift::check(connection).await
    }

    fn open(&self, connection: &Connection) -> Result<Port> {
        Ok(Port::Source(Box::new(Repository::new(connection)?)))
    }

    fn is_signed(&self, delivery: &Delivery, secret: &Secret) -> bool {
        github::is_signed(delivery, secret)
    }

    async fn suggest(&self) -> Vec<Suggestion> {
        let clones = if self.0.kind == CLONE.kind { suggest::clones() } else { Vec::new() };
        clones.iter().map(|clone| Suggestion::folder(clone)).collect()
    }
}
