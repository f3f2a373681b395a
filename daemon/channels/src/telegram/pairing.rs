//! Learns who the owner is: whoever sends the bot a code that only they were shown.

use std::time::Duration;

use matins_domain::text::one_line;
use matins_domain::{Dialog, Explain, Failure, Pairing, Remedy, Result};
use serde_json::Value;
use tokio::time::{sleep, timeout};

use super::api::{Bot, offset_after};

const MINUTES: u64 = 5;
const POLL_SECONDS: u64 = 25;
const PAUSE: Duration = Duration::from_secs(1);

pub async fn pair(bot: &Bot, username: &str, dialog: &mut dyn Dialog) -> Result<u64> {
    let code = format!("{:016x}", getrandom::u64().or_wait("cannot make a pairing code")?);
    let link = format!("https://t.me/{username}?start={code}");
    let sentence = format!("Open {link} and press Start within {MINUTES} minutes.");
    dialog.pair(Pairing { sentence, link, code: code.clone(), recipient: format!("@{username}") });
    let chat = timeout(Duration::from_mins(MINUTES), sender_of(bot, &code)).await.map_err(|_| {
        Failure::wait(format_args!("nobody opened the pairing link within {MINUTES} minutes"))
            .with_fix("Run `matins connect telegram` again for a new link.")
    })??;
    dialog.tell(&format!("Paired with {}.", one_line(chat["first_name"].as_str().unwrap_or("you"), 64)));
    // A private chat has the id of its user.
    chat["id"].as_u64().ok_or_else(|| Failure::fix("Telegram gave an invalid user id"))
}

async fn sender_of(bot: &Bot, code: &str) -> Result<Value> {
    let mut offset = None;
    loop {
        let updates = match bot.updates(offset, POLL_SECONDS).await {
            Err(failure) if failure.remedy == Remedy::Wait => {
                sleep(failure.retry_after.unwrap_or(PAUSE)).await;
                continue;
            }
            updates => updates?,
        };
        let has_code = |message: &Value| {
            let last_word = message["text"].as_str().and_then(|text| text.split_whitespace().last());
            message["chat"]["type"] == "private" && last_word == Some(code)
        };
        if let Some(place) = updates.iter().position(|update| has_code(&update["message"])) {
            // Left unacknowledged, the code is merely delivered once more.
            let _ = bot.updates(offset_after(&updates[..=place]), 0).await;
            return Ok(updates[place]["message"]["chat"].clone());
        }
        match offset_after(&updates) {
            None => sleep(PAUSE).await,
            next => offset = next,
        }
    }
}
