//! A wiki's workspace as a source: the notes in its three folders, which are searched and set no tasks.

use std::path::PathBuf;

use async_trait::async_trait;
use matins_domain::wiki::{KIND, OWN_FOLDER, PREFIX};
use matins_domain::{
    Connection, Description, Dialog, Explain, Field, Input, Integration, Port, Purpose, Result, Setup, Topic,
};
use matins_net::path;

use crate::source::Notes;
use crate::{NotesIntegration, Settings, check_folder};

pub struct WikiIntegration {
    /// A target that is no full path lies in the home, and moves with it.
    pub home: fn() -> Result<PathBuf>,
}

const DESCRIPTION: Description = Description {
    kind: KIND,
    purpose: Purpose::Source,
    topic: Topic::Notes,
    title: "Wiki",
    about: "A folder in which Matins compiles what you save into articles",
    target: Some(
        Field::new("PATH", "Wiki folder", Input::Folder, "The folder")
            .hint("It gets the folders 10_raw, 20_wiki and 30_outputs")
            .example("~/Documents/Vault/Research"),
    ),
    options: &[],
    secret: None,
    keys: &["target"],
};

impl WikiIntegration {
    fn folder(&self, connection: &Connection) -> Result<PathBuf> {
        let Settings { target } = connection.parse_settings()?;
        path::stored(&target, "the wiki").or_else(|_| Ok((self.home)()?.join(target)))
    }
}

#[async_trait(?Send)]
impl Integration for WikiIntegration {
    fn describe(&self) -> &'static Description {
        &DESCRIPTION
    }

    async fn connect(&self, request: &Setup, dialog: &mut dyn Dialog) -> Result<Connection> {
        let notes = NotesIntegration.connect(request, dialog).await?;
        let own = self.folder(&notes)?.join(OWN_FOLDER);
        std::fs::create_dir_all(&own).or_fix(format_args!("cannot create {}", own.display()))?;
        Ok(Connection { name: format!("{PREFIX}{}", notes.name), kind: KIND.to_owned(), ..notes })
    }

    async fn check(&self, connection: &Connection) -> Result<()> {
        check_folder(&self.folder(connection)?)
    }

    fn open(&self, connection: &Connection) -> Result<Port> {
        Ok(Port::Source(Box::new(Notes::of_wiki(self.folder(connection)?))))
    }
}
