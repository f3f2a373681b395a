//! A folder of Markdown notes and its tasks.

mod conflict;
mod daily;
mod identity;
mod links;
mod moment;
mod note;
mod place;
mod scan;
mod source;
mod tasks;
mod tick;
mod vault;
mod wiki;

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use matins_domain::{
    Connection, Description, Dialog, Explain, Failure, Field, Input, Integration, Port, Purpose, Result,
    Setup, Suggestion, Topic,
};
use matins_net::path;
use serde::{Deserialize, Serialize};
pub use wiki::WikiIntegration;

pub struct NotesIntegration;

const DESCRIPTION: Description = Description {
    kind: "notes",
    purpose: Purpose::Source,
    topic: Topic::Notes,
    title: "Notes",
    about: "A folder of Markdown notes, such as an Obsidian vault",
    target: Some(
        Field::new("PATH", "Notes folder", Input::Folder, "The folder")
            .hint("Any folder of Markdown files, such as an Obsidian vault")
            .example("~/Documents/Notes"),
    ),
    options: &[],
    secret: None,
    keys: &["target"],
};

#[derive(Serialize, Deserialize)]
struct Settings {
    target: PathBuf,
}

#[async_trait(?Send)]
impl Integration for NotesIntegration {
    fn describe(&self) -> &'static Description {
        &DESCRIPTION
    }

    async fn connect(&self, request: &Setup, _: &mut dyn Dialog) -> Result<Connection> {
        if request.target.trim().is_empty() {
            return Err(Failure::rephrase("the path of the notes folder is missing"));
        }
        let typed = path::typed(&request.target);
        check_folder(&typed)?;
        let target = typed.canonicalize().or_fix(typed.display())?;
        let name = target.file_name().unwrap_or_default().display().to_string();
        Connection::new(&name, DESCRIPTION.kind, &Settings { target }, None)
    }

    async fn check(&self, connection: &Connection) -> Result<()> {
        check_folder(&folder(connection)?)
    }

    fn open(&self, connection: &Connection) -> Result<Port> {
        Ok(Port::Source(Box::new(source::Notes::new(folder(connection)?))))
    }

    async fn suggest(&self) -> Vec<Suggestion> {
        vault::known().iter().map(|vault| Suggestion::folder(vault)).collect()
    }
}

fn folder(connection: &Connection) -> Result<PathBuf> {
    path::stored(&connection.parse_settings::<Settings>()?.target, "the notes folder")
}

fn check_folder(folder: &Path) -> Result<()> {
    let listing = folder.read_dir().or_fix(format_args!("cannot open the notes folder {}", folder.display()));
    listing.map(drop).map_err(|failure| failure.with_fix("Give the path of the folder that holds the notes."))
}
