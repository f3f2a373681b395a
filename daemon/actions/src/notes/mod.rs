//! Writing notes: to a folder on this machine, and to Notion.

mod notion;
mod pages;
mod ticks;
mod vault;

use matins_attention::Scene;
use matins_domain::{Failure, Label, Result};
pub(crate) use notion::take_back;
pub use notion::{NotionArchive, NotionCreate, NotionUpdate};
pub use pages::{NotionPage, NotionQuery, OpenedPage, Places, PlacesToWrite};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
pub(crate) use ticks::{Ticked, close_task};
pub use vault::{Jotting, NoteCreate, NoteDaily};

use crate::App;
use crate::gate::Cleared;

const LONGEST_TEXT: usize = 100_000;

/// Makes a change searchable at once. If that fails, the change stands and the next sync has it.
pub(crate) fn take_in(app: &App, connection: &str, key: &str) {
    let outcome = crate::outward::with_source(app, connection, async |source| {
        source.sync_item(key, &mut app.sink(connection)?).await
    });
    match outcome {
        Ok(()) => app.pulse.beat(),
        Err(failure) => tracing::warn!("cannot index a change to {connection}: {failure}"),
    }
}

/// Whether the caller has seen local-only text, and that mark would not hold in this connection.
fn would_expose(cleared: &Cleared, scene: &Scene, connection: &str) -> bool {
    !scene.may_leave(&cleared.origin()) && scene.may_leave(&Label::of(&[connection]))
}

/// With `\n` line ends, and without a byte-order mark or blank lines around it.
fn tidy(text: &str) -> Result<String> {
    if text.len() > LONGEST_TEXT {
        return Err(Failure::rephrase(format_args!("the text has at most {LONGEST_TEXT} bytes")));
    }
    let lines = text.trim_start_matches('\u{feff}').trim_end().lines().flat_map(|line| line.split('\r'));
    Ok(lines.skip_while(|line| line.trim().is_empty()).collect::<Vec<_>>().join("\n"))
}

/// A list, or a line for each entry. Models also give properties as an object.
fn entries<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let entry = |(name, value)| match value {
        Value::String(text) => format!("{name}={text}"),
        Value::Null => format!("{name}="),
        other => format!("{name}={other}"),
    };
    let mut entries = match Value::deserialize(deserializer)? {
        Value::Null => Vec::new(),
        Value::String(lines) => lines.lines().map(str::to_owned).collect(),
        Value::Object(fields) => fields.into_iter().map(entry).collect(),
        list => Vec::deserialize(list).map_err(serde::de::Error::custom)?,
    };
    entries.retain(|entry| !entry.trim().is_empty());
    Ok(entries)
}
