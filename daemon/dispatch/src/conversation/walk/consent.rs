//! A button names its draft, and a typed "send" does not. It approves only one that can have been read.

use jiff::{SignedDuration, Timestamp};
use matins_actions::catchup::Walk;
use matins_domain::{Result, days, kind, shifted};
use matins_store::{Entry, Fate};

use super::steps::Walker;
use crate::conversation::response::reply_to;

/// A word that comes sooner was begun before the draft appeared.
const READING: SignedDuration = SignedDuration::from_secs(5);

impl Walker<'_> {
    /// The phrase that says why a typed "send" is not taken for the approval, if it is not.
    pub fn doubt_about_send(&self) -> Result<Option<&'static str>> {
        if !self.is_still_at_hand()? {
            return Ok(Some("walk_again"));
        }
        let is_read = self.read_by()?.is_some_and(|time| time <= self.occasion.at);
        Ok((!is_read).then_some("walk_too_soon"))
    }

    /// A model's answer in between may have held another draft.
    fn is_still_at_hand(&self) -> Result<bool> {
        let Walk { occasion, channel, shown_at, asks_for_text, .. } = &self.walk;
        let entries = self.scene.latest_entries(100)?;
        let shown = entries.iter().rposition(|entry| entry.about.occasion.as_ref() == Some(occasion));
        let is_rival = |entry: &Entry| [kind::MODEL, kind::APPROVAL].contains(&&*entry.kind);
        Ok(shown.is_some_and(|shown| !entries[shown + 1..].iter().any(is_rival))
            && !asks_for_text
            && channel.as_deref() == self.channel
            && self.occasion.at.duration_since(*shown_at) < days(1))
    }

    /// The earliest that the owner can have read it. `None` while it has not reached them.
    fn read_by(&self) -> Result<Option<Timestamp>> {
        let Walk { occasion, channel, shown_at, follows_a_step, .. } = &self.walk;
        let appeared = match channel {
            Some(_) => {
                let message = self.scene.records.track_message(&reply_to(occasion, String::new()).id)?;
                message.filter(|it| it.fate == Fate::Sent).and_then(|it| it.settled_at)
            }
            // A script that asks for a draft has it in hand when the command returns.
            None if !follows_a_step => return Ok(Some(*shown_at)),
            None => Some(*shown_at),
        };
        Ok(appeared.map(|time| shifted(time, READING)))
    }
}
