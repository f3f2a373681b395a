//! Learns who the owner is: whoever sends, in private, a code that only they were shown.

use std::time::Duration;

use matins_domain::text::one_line;
use matins_domain::{Dialog, Explain, Failure, Pairing, Remedy, Result};
use tokio::time::{sleep, timeout};

use super::{Adapter, Event};

const MINUTES: u64 = 5;
const PAUSE: Duration = Duration::from_secs(1);
/// A code is this word and so many hex digits, so that no number of the owner's own is taken for one.
const CODE: (&str, usize) = ("pair", 12);

pub struct Invitation<'a> {
    /// From the code, a link that leads to the chat.
    pub link: &'a dyn Fn(&str) -> String,
    /// As in a [`Pairing`].
    pub step: String,
}

/// For when nobody is there to pair. `id` says what `--owner` takes.
pub fn unknown_owner(id: &str) -> Failure {
    Failure::rephrase("the bot's owner is not known").with_fix(format_args!(
        "Pass `--owner ID` with {id}, or leave it out to pair by a code, in the dashboard or on a terminal."
    ))
}

/// Gives the message with the code. Nobody is answered meanwhile.
pub async fn pair(app: &impl Adapter, invitation: Invitation<'_>, dialog: &mut dyn Dialog) -> Result<Event> {
    let digits = format!("{:016x}", getrandom::u64().or_wait("cannot make a pairing code")?);
    let code = format!("{0}{digits:.1$}", CODE.0, CODE.1);
    let (link, step) = ((invitation.link)(&code), invitation.step);
    let sentence = format!("Within {MINUTES} minutes, open {link} and {step}: {code}");
    dialog.pair(Pairing { sentence, link, code: code.clone(), step: Some(step) });
    let event = timeout(Duration::from_mins(MINUTES), message_with(app, &code)).await.map_err(|_| {
        Failure::wait(format_args!("nobody sent the pairing code within {MINUTES} minutes"))
            .with_fix("Connect again for a new one.")
    })??;
    let name = Some(one_line(&event.sender_name, 64)).filter(|name| !name.is_empty());
    dialog.tell(&format!("Paired with {}.", name.as_ref().unwrap_or(&event.sender)));
    Ok(event)
}

async fn message_with(app: &impl Adapter, code: &str) -> Result<Event> {
    let has_code = |event: &Event| {
        event.private_chat.is_some() && code_in(&event.incoming.text).is_some_and(|sent| sent == code)
    };
    let mut cursor = None;
    loop {
        match app.listen(cursor.as_deref()).await {
            Ok(heard) => match heard.events.into_iter().find(has_code) {
                Some(event) => return Ok(event),
                None => cursor = heard.cursor.or(cursor),
            },
            Err(failure) if failure.remedy == Remedy::Wait => {
                sleep(failure.retry_after.unwrap_or(PAUSE)).await
            }
            Err(failure) => return Err(failure),
        }
    }
}

/// If that is all the text, but for the capital that a phone gives it and the marks of a copy.
pub(super) fn code_in(text: &str) -> Option<String> {
    let word = text.trim_start_matches("/start ").trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    let digits = word.strip_prefix(CODE.0)?;
    (digits.len() == CODE.1 && digits.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(word)
}
