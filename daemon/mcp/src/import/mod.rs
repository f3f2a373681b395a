//! The MCP servers that the owner's other agents know. Their files are only read, and nothing is started.

mod entry;
mod files;
mod variables;

use matins_domain::text::{one_line, words_of};
use matins_domain::{Connection, Failure, Result, Suggestion, TOOL_SERVER};

pub use self::files::Surroundings;
use self::files::{File, Listed};

/// Before a server's name, the target with which `connect` takes it.
const PREFIX: &str = "import:";
const LONGEST_NAME: usize = 36;

pub struct Found {
    /// As it is called there.
    pub name: String,
    /// The agent, and the project if it is for only one.
    pub origin: String,
    /// With a name that is free, or why it cannot be taken.
    pub connection: Result<Connection>,
    /// What of it is left behind.
    pub remark: Option<&'static str>,
}

/// `from` is an agent's name or a file; without it, all agents. `known` are the connections, with the
/// secrets of those that are MCP servers.
pub fn find(around: &Surroundings, from: Option<&str>, known: &[Connection]) -> Result<Vec<Found>> {
    let (mut found, mut taken) = (Vec::new(), Vec::<Connection>::new());
    for file in File::chosen(around, from)? {
        let entries = match file.entries() {
            Ok(entries) => entries,
            Err(failure) if file.was_named => return Err(failure),
            Err(failure) => {
                let (name, origin) = (file.path.display().to_string(), file.agent.title().to_owned());
                found.push(Found { name, origin, connection: Err(failure), remark: None });
                continue;
            }
        };
        for listed in entries {
            let connection =
                entry::connection(&listed, around).and_then(|it| named(it, &listed, known, &taken));
            taken.extend(connection.clone());
            let remark = entry::remark(&listed).filter(|_| connection.is_ok());
            found.push(Found {
                name: one_line(&listed.name, 80),
                origin: listed.origin(),
                connection,
                remark,
            });
        }
    }
    Ok(found)
}

fn named(new: Connection, listed: &Listed, known: &[Connection], taken: &[Connection]) -> Result<Connection> {
    let stem: String = words_of(&listed.name.to_lowercase())
        .collect::<Vec<_>>()
        .join("-")
        .chars()
        .take(LONGEST_NAME)
        .collect();
    let stem =
        Some(stem.trim_end_matches('-')).filter(|stem| !stem.is_empty()).unwrap_or(&new.name).to_owned();
    // Not the folder, which differs from project to project for one and the same server.
    let is_alike = |other: &Connection| {
        other.kind == TOOL_SERVER
            && ["target", "env", "headers"].iter().all(|key| other.setting(key) == new.setting(key))
    };
    // One that was imported earlier stays as it is, even if its key has changed since.
    if let Some(same) = known.iter().find(|it| is_alike(it) && (it.secret == new.secret || it.name == stem)) {
        return Err(Failure::fix(format_args!("it is connected already, as \"{}\"", same.name)));
    }
    if let Some(same) = taken.iter().find(|it| is_alike(it) && it.secret == new.secret) {
        return Err(Failure::fix(format_args!("it is the same as \"{}\"", same.name)));
    }
    let is_free = |name: &String| known.iter().chain(taken).all(|other| other.name != *name);
    let name =
        std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}"))).find(is_free);
    Ok(Connection { name: name.unwrap_or(stem), ..new })
}

fn on_this_machine() -> Vec<Found> {
    find(&Surroundings::of_this_process(), None, &[]).unwrap_or_default()
}

pub(crate) fn suggestions() -> Vec<Suggestion> {
    let suggestion = |Found { name, origin, connection, .. }| {
        let (what, target) = match connection {
            Ok(it) => {
                (it.setting("target").unwrap_or_default().to_owned(), Some(format!("{PREFIX}{}", it.name)))
            }
            Err(failure) => (format!("Not taken, as {failure}"), None),
        };
        Suggestion {
            group: "In your other agents",
            title: name,
            detail: format!("{origin} · {what}"),
            target,
        }
    };
    on_this_machine().into_iter().map(suggestion).collect()
}

/// `None` if the target is not that of a suggestion.
pub(crate) fn suggested(target: &str) -> Option<Result<Connection>> {
    let name = target.strip_prefix(PREFIX)?;
    let found = on_this_machine().into_iter().flat_map(|found| found.connection).find(|it| it.name == name);
    Some(found.ok_or_else(|| Failure::fix(format_args!("no other agent has a server \"{name}\" any more"))))
}
