//! The behaviour that all chat apps share, above their adapters.

mod adapter;
mod deadline;
mod pairing;
mod sending;
mod words;

use async_trait::async_trait;
use matins_domain::{Attachment, Channel, File, Incoming, Message, Received, Result, TwoWay};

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
}

impl<App: Adapter> Chat<App> {
    pub fn new(app: App, owner: impl ToString) -> Self {
        Self { app, owner: owner.to_string() }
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
        let owners =
            events.into_iter().filter(|event| event.sender == self.owner && event.private_chat.is_some());
        let hear = |Event { incoming, press, .. }| {
            press.inspect(|press| self.app.release(press));
            // So that a command which the owner copies from one of our messages works.
            let rearmed = |text: &str| text.replace(WORD_JOINER, "").trim().to_owned();
            let quoted = incoming.quoted.as_deref().map(rearmed).filter(|quoted| !quoted.is_empty());
            // An app may hand the pairing code over again, and it then counts as a greeting.
            let text = Some(rearmed(&incoming.text))
                .filter(|text| pairing::code_in(text).is_none())
                .unwrap_or("/help".into());
            Some(Incoming { text, quoted, ..incoming }).filter(has_content)
        };
        Ok(Received {
            incoming: owners.filter_map(hear).collect(),
            cursor: next.or(cursor.map(str::to_owned)),
        })
    }

    async fn preview(&self, id: &str, text: &str) -> Result<()> {
        self.app.show_typing(id, text).await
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
