//! Telling a draft as it was saved from one that the owner has worked on. Some mail programs keep
//! the Message-ID through an edit, so a saved draft starts with a hash of the rest.

use matins_domain::{Failure, Id};

/// No draft that was saved is larger, so no more of one need be read.
pub const MAX_BYTES: u64 = 4 * super::letter::MAX_BODY as u64;

pub fn seal(message_id: &str, text: &str) -> String {
    format!("{}\r\n{text}", header(message_id, text))
}

pub fn is_untouched(message_id: &str, raw: &[u8]) -> bool {
    let parts = str::from_utf8(raw).ok().and_then(|text| text.split_once('\n'));
    parts.is_some_and(|(first, rest)| first.trim_end() == header(message_id, rest))
}

fn header(message_id: &str, text: &str) -> String {
    format!("X-Draft-Hash: {}", Id::of(&["draft", message_id, text.replace('\r', "").trim_end()]))
}

pub fn gone() -> Failure {
    Failure::rephrase("the draft is no longer in Drafts: it was sent, moved, deleted or saved anew")
}

pub fn edited() -> Failure {
    Failure::rephrase("the draft was edited after it was saved, so it was kept")
        .with_fix("Delete it in your mail program if you do not want it.")
}
