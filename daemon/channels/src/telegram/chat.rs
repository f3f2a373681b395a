//! The owner's private chat with the bot.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use matins_domain::{Channel, Clock, Failure, Message, Received, Result, SystemClock, TwoWay};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};

use super::api::{self, Bot};
use super::update::{self, Press};
use super::{cursor, text};

const POLL_SECONDS: u64 = 50;
/// The least that a fruitless poll lasts, for a server that does not wait. It doubles while nothing comes.
const PAUSE: (Duration, Duration) = (Duration::from_millis(20), Duration::from_millis(500));

pub struct Chat {
    pub bot: Bot,
    owner: u64,
    /// A long message that failed midway and how many of its parts arrived, so that a retry resumes.
    interrupted: Mutex<Option<(Message, usize)>>,
    fruitless_polls: AtomicU32,
}

impl Chat {
    pub fn new(bot: Bot, owner: u64) -> Self {
        Self { bot, owner, interrupted: Mutex::default(), fruitless_polls: AtomicU32::new(0) }
    }

    /// In the background and at best effort: the command counts whatever becomes of its button.
    fn release(&self, press: Press) {
        let (bot, owner) = (self.bot.clone(), self.owner);
        tokio::spawn(async move {
            let _ = bot.answer_press(&press.id).await;
            let _ = bot.remove_buttons(owner, &press.message_id).await;
        });
    }
}

#[async_trait]
impl Channel for Chat {
    async fn send(&self, message: &Message) -> Result<()> {
        let text = text::defuse(&message.text);
        let parts = text::split(&text);
        if parts.is_empty() {
            return Err(Failure::rephrase("Telegram takes no empty message"));
        }
        let mut interrupted = self.interrupted.lock().await;
        let arrived = interrupted.take_if(|(earlier, _)| earlier == message).map_or(0, |(_, count)| count);
        for (index, part) in parts.iter().enumerate().skip(arrived) {
            let buttons = if index + 1 == parts.len() { message.buttons.as_slice() } else { &[] };
            if let Err(failure) = self.bot.send(self.owner, part, buttons).await {
                if index > 0 {
                    *interrupted = Some((message.clone(), index));
                }
                return Err(failure);
            }
        }
        Ok(())
    }

    fn two_way(&self) -> Option<&dyn TwoWay> {
        Some(self)
    }
}

#[async_trait]
impl TwoWay for Chat {
    async fn receive(&self, cursor: Option<&str>) -> Result<Received> {
        let (bot, start) = (self.bot.identity(), Instant::now());
        let offset = cursor.and_then(|cursor| cursor::offset(cursor, &bot, SystemClock.now()));
        let updates = self.bot.updates(offset, POLL_SECONDS).await?;
        let mut received = Received { incoming: Vec::new(), cursor: cursor.map(Into::into) };
        for (incoming, press) in updates.iter().filter_map(|update| update::read(update, &bot, self.owner)) {
            received.incoming.push(incoming);
            press.into_iter().for_each(|press| self.release(press));
        }
        if let Some(next) = api::offset_after(&updates).filter(|next| Some(*next) != offset) {
            received.cursor = Some(cursor::write(&bot, next, SystemClock.now()));
            self.fruitless_polls.store(0, Ordering::Relaxed);
        } else {
            let growth = 2_u32.saturating_pow(self.fruitless_polls.fetch_add(1, Ordering::Relaxed));
            sleep_until(start + PAUSE.0.saturating_mul(growth).min(PAUSE.1)).await;
        }
        Ok(received)
    }

    async fn preview(&self, id: &str, text: &str) -> Result<()> {
        // Past the limit, the part that is still growing is shown.
        if let Some(part) = text::split(&text::defuse_with_links(text)).pop()
            && self.bot.show_draft(self.owner, draft_id(id), part).await?
        {
            return Ok(());
        }
        self.bot.show_typing(self.owner).await
    }
}

/// The same for the same reply, so that Telegram animates its growth. It must not be zero.
fn draft_id(id: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    id.hash(&mut hasher);
    (hasher.finish() >> 33) | 1
}
