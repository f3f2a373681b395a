//! Finds what the owner wrote to themselves among all that a linked device is handed.

use jiff::Timestamp;
use matins_domain::{Incoming, Reaction};
use whatsapp_rust::prelude::{InboundMessage, MessageExt, wa};
use whatsapp_rust::types::message::{EditAttribute, MessageSource};

use super::media;
use super::store::Owner;
use super::text::SIGNATURE;
use crate::chat::{reaction, split_quotations};

/// The device number of the phone itself.
const PHONE: u16 = 0;

/// The envelope decides, before anything of the content is looked at.
pub fn read(owner: &Owner, inbound: &InboundMessage) -> Option<Incoming> {
    let (info, MessageSource { chat, sender, .. }) = (&inbound.info, &inbound.info.source);
    if !(owner.is(chat) && owner.is(sender)) || sender.device == owner.phone.device {
        return None;
    }
    let (message, sent_at) =
        (inbound.message.get_base_message(), Timestamp::from_second(info.timestamp.timestamp()));
    let stamped = Incoming {
        key: format!("{} {}", owner.phone.user, info.id),
        sent_at: sent_at.ok(),
        ..Incoming::default()
    };
    if let Some(reacted) = message.reaction_message.as_option() {
        // A message has one reaction at a time, so any other replaces a thumb.
        let reaction = reacted.text.as_deref().and_then(reaction).or(Some(Reaction::Withdrawn));
        return Some(Incoming {
            reaction,
            about_part: Some(reacted.key.as_option()?.id.clone()?),
            ..stamped
        });
    }
    // Two homes that are linked to one account would otherwise answer each other without end.
    let is_another_matins = sender.device != PHONE && body(message).starts_with(SIGNATURE);
    if is_another_matins || info.edit != EditAttribute::Empty {
        return None;
    }
    let context = context(message);
    let is_forwarded = message.is_forwarded() || context.is_some_and(|it| it.forwarding_score > Some(0));
    // What the owner forwards of "their own" bears no flag, and our messages quote strangers.
    let own_length =
        if is_forwarded { 0 } else { body(message).find(SIGNATURE).unwrap_or(body(message).len()) };
    let (typed, relayed) = body(message).split_at(own_length);
    let (text, inner) = split_quotations(typed);
    let answered = context.and_then(|it| it.quoted_message.as_option()).map(body).unwrap_or_default();
    let quotes = [answered, &inner.join("\n"), relayed]
        .map(|quote| quote.trim_start_matches(SIGNATURE).trim().to_owned());
    let quotes: Vec<_> = quotes.into_iter().filter(|quote| !quote.is_empty()).collect();
    let incoming = Incoming {
        text,
        quoted: (!quotes.is_empty()).then(|| quotes.join("\n\n")),
        forwarded: is_forwarded.then(|| matins_domain::Forwarded::new(None, relayed)).into_iter().collect(),
        about_part: context.and_then(|it| it.stanza_id.clone()),
        attachments: media::attachment(message, is_forwarded).into_iter().collect(),
        has_media: has_other_media(message),
        ..stamped.clone()
    };
    // The account's devices also tell each other of keys and settings this way.
    (incoming != stamped).then_some(incoming)
}

fn body(message: &wa::Message) -> &str {
    message.text_content().or(message.get_caption()).unwrap_or_default()
}

fn context(message: &wa::Message) -> Option<&wa::ContextInfo> {
    let all = [
        &message.extended_text_message.context_info,
        &message.image_message.context_info,
        &message.video_message.context_info,
        &message.audio_message.context_info,
        &message.document_message.context_info,
    ];
    all.into_iter().find_map(|context| context.as_option())
}

fn has_other_media(message: &wa::Message) -> bool {
    message.sticker_message.is_set()
        || message.location_message.is_set()
        || message.contact_message.is_set()
        || message.contacts_array_message.is_set()
        || message.ptv_message.is_set()
        || message.poll_creation_message.is_set()
        || message.poll_creation_message_v3.is_set()
}
