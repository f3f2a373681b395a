//! `matins note` and `matins notion`.

use std::io::{Read, stdin};

use matins_actions::notes::{
    Jotting, NoteCreate, NoteDaily, NotionArchive, NotionCreate, NotionQuery, NotionUpdate,
};
use matins_domain::text::one_line;
use matins_domain::{DatabaseRow, Explain, Failure, Result, Rows};

use super::Shell;
use crate::cli::notes::{JottingArgs, NoteCommand, NotionCommand};

/// More than an action takes, so that it refuses the text rather than getting a part of it.
const MOST_INPUT: u64 = 1 << 20;

pub async fn note(shell: &Shell, command: NoteCommand) -> Result<()> {
    let read = |JottingArgs { text, links, related, vault }| {
        typed_or_piped(Some(text)).map(|text| Jotting { text, links, related, vault })
    };
    match command {
        NoteCommand::New { title, jotting, folder } => {
            shell.change(NoteCreate { title, jotting: read(jotting)?, folder }).await
        }
        NoteCommand::Daily { jotting, day } => shell.change(NoteDaily { jotting: read(jotting)?, day }).await,
    }
}

pub async fn notion(shell: &Shell, command: NotionCommand) -> Result<()> {
    match command {
        NotionCommand::Query { database, filter, sort, limit } => {
            let rows =
                shell.reading().await?.as_owner().perform(NotionQuery { database, filter, sort, limit })?;
            shell.output.show(&rows, listing);
            Ok(())
        }
        NotionCommand::Create { parent, title, set, text } => {
            shell.change(NotionCreate { parent, title, set, text: typed_or_piped(text)? }).await
        }
        NotionCommand::Update { page, set, append } => {
            shell
                .change(NotionUpdate { page, set, append: typed_or_piped(append)?, ..Default::default() })
                .await
        }
        NotionCommand::Archive { page } => shell.change(NotionArchive { page, edited: None }).await,
    }
}

fn typed_or_piped(text: Option<String>) -> Result<String> {
    match text.unwrap_or_default() {
        text if text == "-" => {
            let mut bytes = Vec::new();
            stdin().take(MOST_INPUT + 1).read_to_end(&mut bytes).or_fix("cannot read standard input")?;
            if bytes.len() as u64 > MOST_INPUT {
                return Err(Failure::rephrase(format_args!(
                    "what is piped in has at most {} MiB",
                    MOST_INPUT >> 20
                )));
            }
            String::from_utf8(bytes).or_fix("cannot read standard input")
        }
        text => Ok(text),
    }
}

fn listing(Rows { rows, has_more }: &Rows) -> String {
    let line = |DatabaseRow { id, title, properties }: &DatabaseRow| {
        let values = properties.iter().map(|(name, value)| format!(" · {name}: {}", one_line(value, 60)));
        format!("{id}  {title}{}", values.collect::<String>())
    };
    let last = match (rows.is_empty(), has_more) {
        (_, true) => Some("There are more: raise --limit."),
        (true, _) => Some("No row matches."),
        _ => None,
    };
    rows.iter().map(line).chain(last.map(str::to_owned)).collect::<Vec<_>>().join("\n")
}
