//! Hands a mail's markup and calendar attachments to the reader of bookings.

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use mail_parser::{Message, MessagePart, MimeHeaders, PartType};
use matins_bookings::{Cover, may_have_markup};
use matins_domain::Papers;

use super::{header, people};

/// `text` is only asked for if there is something to read.
pub fn of<'a>(message: &Message, text: impl FnOnce() -> Cow<'a, str>) -> Papers {
    let (mut pages, mut calendars) = (Vec::new(), Vec::new());
    collect(message, &mut pages, &mut calendars);
    if pages.is_empty() && calendars.is_empty() {
        return Papers::default();
    }
    let (from, text) = (people(message.from()).into_iter().next(), text());
    let cover = Cover::of(from.as_ref(), message.subject().unwrap_or_default(), &text);
    // The mail itself is still worth having.
    catch_unwind(AssertUnwindSafe(|| matins_bookings::read(cover, &pages, &calendars))).unwrap_or_default()
}

/// Also from the mails that are attached to it.
fn collect<'a>(message: &'a Message, pages: &mut Vec<&'a str>, calendars: &mut Vec<&'a [u8]>) {
    for part in &message.parts {
        match &part.body {
            PartType::Html(html) => pages.extend(may_have_markup(html).then_some(html.as_ref())),
            PartType::Message(attached) => collect(attached, pages, calendars),
            // Invitations come twice, inline and as a file.
            _ if is_calendar(part) && !calendars.contains(&part.contents()) => {
                calendars.push(part.contents())
            }
            _ => {}
        }
    }
}

fn is_calendar(part: &MessagePart) -> bool {
    let ending = part.attachment_name().and_then(|name| name.rsplit_once('.')).map_or("", |(_, it)| it);
    let subtype = part.content_type().and_then(|kind| kind.subtype()).unwrap_or_default();
    [ending, subtype]
        .iter()
        .any(|it| ["ics", "vcs", "calendar"].iter().any(|known| known.eq_ignore_ascii_case(it)))
}

/// The topmost such header is that of the owner's own server (RFC 8601 §5).
pub fn is_forged(message: &Message) -> bool {
    header(message, "Authentication-Results").is_some_and(|results| results.contains("dmarc=fail"))
}
