//! Apps deliver an album as one message for each file. It is answered once.

use std::time::Duration;

use jiff::SignedDuration;
use matins_domain::Incoming;
use matins_store::Arrival;

/// How long the next file of an album is waited for.
pub(super) const PATIENCE: Duration = Duration::from_secs(1);
/// Files that waited while the machine slept arrive together, whenever they were sent.
pub(super) const SENT_WITHIN: SignedDuration = SignedDuration::from_secs(30);

pub(super) fn may_go_on(Arrival { channel, incoming, .. }: &Arrival) -> bool {
    let is_files =
        !incoming.attachments.is_empty() && incoming.attachments.iter().all(|file| !file.is_own_voice);
    is_files && channel != super::listen::NO_CHANNEL
}

/// Both as one message, unless each has a caption of its own.
pub(super) fn joined(first: &Arrival, next: &Arrival) -> Option<Incoming> {
    let (one, other) = (&first.incoming, &next.incoming);
    if !one.forwarded.is_empty() || !other.forwarded.is_empty() {
        return super::forwards::joined(first, next);
    }
    let is_apart =
        one.sent_at.zip(other.sent_at).is_some_and(|(one, other)| other.duration_since(one) > SENT_WITHIN);
    let quotes_differ = one.quoted.is_some() && other.quoted.is_some() && one.quoted != other.quoted;
    let has_one_caption = (one.text.is_empty() || other.text.is_empty()) && !quotes_differ;
    (may_go_on(first) && may_go_on(next) && first.channel == next.channel && has_one_caption && !is_apart)
        .then(|| Incoming {
            text: format!("{}{}", one.text, other.text),
            quoted: one.quoted.clone().or_else(|| other.quoted.clone()),
            attachments: [one.attachments.as_slice(), &other.attachments].concat(),
            ..one.clone()
        })
}
