//! The behaviour that all chat apps share, above their adapters.

mod adapter;
mod deadline;
mod pairing;
mod sending;
mod words;

use std::sync::{Mutex, PoisonError};

use async_trait::async_trait;
use matins_domain::{Attachment, Channel, File, Incoming, Message, Reaction, Received, Result, TwoWay};

pub use self::adapter::{Adapter, Event, Heard, Part};
pub use self::deadline::within;
pub use self::pairing::{Invitation, pair, unknown_owner};
pub use self::sending::{OneWay, Outlet, plain_text};
pub use self::words::{reaction, split_quotations};
use crate::text::{Span, WORD_JOINER};

pub struct Chat<App> {
    pub app: App,
    /// As [`Event::sender`] has them.
    owner: String,
    /// With the key of its message.
    last_thumb: Mutex<Option<(Option<String>, Reaction)>>,
}

impl<App: Adapter> Chat<App> {
    pub fn new(app: App, owner: impl ToString) -> Self {
        Self { app, owner: owner.to_string(), last_thumb: Mutex::default() }
    }

    /// Whoever changes their mind may set the new thumb first, and then take the old one away.
    fn is_superseded(&self, Event { incoming, withdrawn, .. }: &Event) -> bool {
        let mut last = self.last_thumb.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(thumb @ (Reaction::Up | Reaction::Down)) = incoming.reaction {
            *last = Some((incoming.about_part.clone(), thumb));
        }
        last.as_ref()
            .zip(*withdrawn)
            .is_some_and(|((part, thumb), old)| *part == incoming.about_part && *thumb != old)
    }
}

#[async_trait]
impl<App: Adapter> Outlet for Chat<App> {
    const HAS_BUTTONS: bool = App::HAS_BUTTONS;

    fn typed(command: &str) -> Option<String> {
        Some(command.replacen('/', &App::COMMAND_SIGN.to_string(), 1))
    }

    fn fits(&self, spans: &[Span]) -> bool {
        self.app.fits(spans)
    }

    async fn post(&self, part: &Part<'_>) -> Result<String> {
        self.app.post(part).await
    }

    async fn upload(&self, nonce: &str, file: &File) -> Result<String> {
        self.app.upload(nonce, file).await
    }
}

#[async_trait]
impl<App: Adapter> Channel for Chat<App> {
    async fn send(&self, message: &Message, arrived: &mut Vec<String>) -> Result<()> {
        sending::send(self, message, arrived).await
    }

    fn two_way(&self) -> Option<&dyn TwoWay> {
        Some(self)
    }
}

#[async_trait]
impl<App: Adapter> TwoWay for Chat<App> {
    async fn receive(&self, cursor: Option<&str>) -> Result<Received> {
        let Heard { events, cursor: next } = self.app.listen(cursor).await?;
        let owners = events.into_iter().filter(|event| {
            event.sender == self.owner && event.private_chat.is_some() && !self.is_superseded(event)
        });
        let hear = |Event { incoming, press, .. }| {
            press.inspect(|press| self.app.release(press));
            // So that a command which the owner copies from one of our messages works.
            let rearmed = |text: &str| text.replace(WORD_JOINER, "").trim().to_owned();
            let quoted = incoming.quoted.as_deref().map(rearmed).filter(|quoted| !quoted.is_empty());
            // An app may hand the pairing code over again, and it then counts as a greeting.
            let text = Some(rearmed(&incoming.text))
                .filter(|text| pairing::code_in(text).is_none())
                .unwrap_or("/help".into());
            let mut forwarded = incoming.forwarded;
            forwarded.iter_mut().for_each(|forward| forward.text = rearmed(&forward.text));
            Some(Incoming { text, quoted, forwarded, ..incoming }).filter(has_content)
        };
        Ok(Received {
            incoming: owners.filter_map(hear).collect(),
            cursor: next.or(cursor.map(str::to_owned)),
        })
    }

    async fn preview(&self, id: &str, text: &str) -> Result<()> {
        self.app.show_typing(id, text).await
    }

    fn command_sign(&self) -> char {
        App::COMMAND_SIGN
    }

    async fn download(&self, attachment: &Attachment, limit: usize) -> Result<Vec<u8>> {
        if attachment.size.is_some_and(|size| size > limit as u64) {
            return Err(matins_net::http::too_large(limit));
        }
        self.app.download(attachment, limit).await
    }
}

/// Apps also report pins, calls and the like as messages.
fn has_content(Incoming { text, quoted, reaction, attachments, has_media, .. }: &Incoming) -> bool {
    !text.is_empty() || quoted.is_some() || reaction.is_some() || !attachments.is_empty() || *has_media
}
