//! Attached files that hold text, and the port that gets it out of them.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::{Papers, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Document {
    pub name: String,
    /// Its name or type says that it is plain text. Any other format is told by the content.
    pub is_text: bool,
    pub bytes: Vec<u8>,
}

/// What a source finds when it goes back to a mail.
#[derive(Debug, PartialEq, Eq)]
pub enum Attached {
    Documents(Vec<Document>, Papers),
    /// The mail is not to be had there now. It may have moved since the last sync.
    Missing,
    /// The provider's limit leaves no room, for this mail or any other. A clause says so.
    HeldBack(String),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extracted {
    pub text: String,
    /// Why some or all of the text is missing. It completes a sentence that starts with the file's name.
    pub flaw: Option<String>,
}

impl Extracted {
    pub fn unreadable(flaw: impl ToString) -> Self {
        Self { text: String::new(), flaw: Some(flaw.to_string()) }
    }
}

#[async_trait(?Send)]
pub trait Extractor {
    /// A failure is never the document's fault, so that it can be tried again.
    async fn extract(&mut self, document: &Document) -> Result<Extracted>;

    /// Ends whatever it has started, and waits for that.
    async fn rest(&mut self);
}
