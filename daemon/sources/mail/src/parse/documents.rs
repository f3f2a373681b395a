//! The attached files that may hold text, and all of them as files.

use std::panic::catch_unwind;

use mail_parser::decoders::base64::base64_decode;
use mail_parser::decoders::quoted_printable::quoted_printable_decode;
use mail_parser::{Encoding, Message, MessagePart, MimeHeaders};
use matins_domain::{Attached, Document, Failure, File, Result};

use super::{PARSER, attachments, body, limits, papers};

const MOST: usize = 50;
/// Saved mails inside saved mails, each of which is parsed anew.
const MAX_SAVED_DEPTH: usize = 3;

const TEXT_ENDINGS: &[&str] = &["txt", "csv", "tsv", "md"];
const TEXT_TYPES: &[&str] = &["plain", "csv", "comma-separated-values", "tab-separated-values", "markdown"];
/// The old binary formats are among these, so that the owner is told why they are not read.
const ENDINGS: &[&str] = &[
    "pdf", "docx", "docm", "xlsx", "xlsm", "pptx", "pptm", "ppsx", "odt", "ods", "odp", "doc", "xls", "ppt",
];
/// Parts of a subtype, of which there are many spellings.
const TYPES: &[&str] =
    &["pdf", "officedocument", "opendocument", "msword", "ms-word", "ms-excel", "ms-powerpoint"];

enum Kind {
    Text,
    Binary,
    /// A mail that was attached as a file like any other.
    SavedMail,
}

/// Also in the mails that are attached to it.
pub fn are_in(message: &Message) -> bool {
    message.attachments().any(|part| part.message().map_or_else(|| kind(part).is_some(), are_in))
}

pub fn attached(raw: &[u8]) -> Attached {
    let read = || {
        let (message, mut found) = (limits::check(raw).ok().and_then(|_| PARSER.parse(raw))?, Vec::new());
        collect(&message, 0, &mut found);
        Some((found, papers::of(&message, || body::text(&message).into())))
    };
    let (documents, papers) = catch_unwind(read).ok().flatten().unwrap_or_default();
    Attached::Documents(documents, papers)
}

/// Every attachment that has a name, as [`attachments::names`] lists them.
pub fn files(raw: &[u8]) -> Result<Vec<File>> {
    let read = || {
        let message = limits::check(raw).ok().and_then(|_| PARSER.parse(raw))?;
        let file = |part: &MessagePart| {
            let media_type =
                part.content_type().and_then(|kind| Some(format!("{}/{}", kind.ctype(), kind.subtype()?)));
            let name = attachments::name(&message, part)?;
            Some(File {
                name,
                media_type: media_type.unwrap_or_default(),
                bytes: as_attached(&message, part),
            })
        };
        Some(message.attachments().filter_map(file).collect())
    };
    catch_unwind(read)
        .ok()
        .flatten()
        .ok_or_else(|| Failure::fix("the mail is too large or too damaged to take apart"))
}

/// mail-parser turns a text part into UTF-8, but a file has to stay as its sender made it.
fn as_attached(message: &Message, part: &MessagePart) -> Vec<u8> {
    let body = message.raw_message.get(part.offset_body as usize..part.offset_end as usize);
    let decoded = body.filter(|_| part.is_text()).and_then(|body| match part.encoding {
        Encoding::Base64 => base64_decode(body),
        Encoding::QuotedPrintable => quoted_printable_decode(body),
        Encoding::None => Some(body.to_vec()),
    });
    decoded.unwrap_or_else(|| part.contents().to_vec())
}

fn collect_saved(raw: &[u8], depth: usize, found: &mut Vec<Document>) {
    if depth <= MAX_SAVED_DEPTH
        && limits::check(raw).is_ok()
        && let Some(message) = PARSER.parse(raw)
    {
        collect(&message, depth, found);
    }
}

fn collect(message: &Message, depth: usize, found: &mut Vec<Document>) {
    for part in message.attachments() {
        match (part.message(), kind(part)) {
            _ if found.len() == MOST => return,
            (Some(attached), _) => collect(attached, depth, found),
            (None, Some(Kind::SavedMail)) => collect_saved(part.contents(), depth + 1, found),
            (None, Some(kind)) => found.push(Document {
                name: attachments::name(message, part).unwrap_or_else(|| "(no name)".to_owned()),
                is_text: matches!(kind, Kind::Text),
                bytes: part.contents().to_vec(),
            }),
            (None, None) => {}
        }
    }
}

/// The name counts first: many programs call everything `application/octet-stream`, and Windows
/// calls a CSV file `application/vnd.ms-excel`.
fn kind(part: &MessagePart) -> Option<Kind> {
    let name = part.attachment_name();
    let ending = name.and_then(|name| name.rsplit_once('.')).map_or("", |(_, ending)| ending.trim());
    let ends_in = |endings: &[&str]| endings.iter().any(|known| known.eq_ignore_ascii_case(ending));
    let subtype = part.content_type().and_then(|kind| kind.subtype()).unwrap_or_default();
    let is_typed = TYPES.iter().any(|known| subtype.contains(known));
    if ends_in(TEXT_ENDINGS) {
        Some(Kind::Text)
    } else if ends_in(&["eml"]) {
        Some(Kind::SavedMail)
    } else if ends_in(ENDINGS) || is_typed || part.contents().starts_with(b"%PDF-") {
        Some(Kind::Binary)
    } else {
        // Plain text without a name is a footer, or a piece of the body.
        (name.is_some() && TEXT_TYPES.contains(&subtype)).then_some(Kind::Text)
    }
}
