//! The wiki. Each workspace is a connection, so it is searched, and can be local-only, work or personal.

mod ingest;
mod preview;
mod reading;
mod rebuild;
mod workspaces;
mod writing;

pub use ingest::{WikiIngest, WikiIngestFile, is_address};
pub use matins_wiki::{Finding, Flaw, INDEX, Inquiry, Report};
pub use preview::{CompilePreview, DueNote, WikiPreview};
pub use reading::{ListedWiki, OpenedWikiPage, WikiLint, WikiPage, WikiPages, Wikis};
pub use rebuild::{WikiBeginRebuild, WikiRebuild};
pub use workspaces::{DEFAULT, WikiNew, Workspace};

/// A form sends an empty field where nothing was typed.
fn given(field: &Option<String>) -> Option<&str> {
    field.as_deref().filter(|text| !text.trim().is_empty())
}
