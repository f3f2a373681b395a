//! Sends a message in parts, to a chat or to a channel that only delivers.

use async_trait::async_trait;
use matins_domain::text::one_line;
use matins_domain::{Button, Channel, Failure, File, Id, Message, Remedy, Result};

use super::Part;
use crate::text::{self, Span};

/// The sending half of an app. Its methods are those of an [`super::Adapter`].
#[async_trait]
pub trait Outlet: Send + Sync {
    const HAS_BUTTONS: bool = false;

    /// What the owner types in place of pressing a button, if anything. Where nothing can be typed,
    /// that is a command for a terminal.
    fn typed(command: &str) -> Option<String> {
        for_terminal(command)
    }

    fn fits(&self, spans: &[Span]) -> bool;

    async fn post(&self, part: &Part<'_>) -> Result<String>;

    async fn upload(&self, nonce: &str, file: &File) -> Result<String>;
}

/// A channel that only delivers.
pub struct OneWay<App>(pub App);

#[async_trait]
impl<App: Outlet> Channel for OneWay<App> {
    async fn send(&self, message: &Message, arrived: &mut Vec<String>) -> Result<()> {
        send(&self.0, message, arrived).await
    }
}

pub(super) async fn send<App: Outlet>(app: &App, message: &Message, arrived: &mut Vec<String>) -> Result<()> {
    let parts = text::split(&spans(message, App::HAS_BUTTONS, App::typed), |part| app.fits(part));
    if parts.is_empty() && message.files.is_empty() {
        return Err(Failure::rephrase("the message is empty"));
    }
    let nonce = |place: usize| Id::of(&[&message.id, &place.to_string()]).to_string();
    for (place, spans) in parts.iter().enumerate().skip(arrived.len()) {
        let has_buttons = App::HAS_BUTTONS && place + 1 == parts.len();
        let buttons = if has_buttons { message.buttons.as_slice() } else { &[] };
        let part = Part { nonce: nonce(place), kind: &message.kind, place, spans, buttons };
        arrived.push(post(app, part).await?);
    }
    for file in message.files.iter().skip(arrived.len() - parts.len()) {
        let (place, nonce) = (arrived.len(), nonce(arrived.len()));
        arrived.push(match app.upload(&nonce, file).await {
            // If the app takes the note, it was the file that it refused, and it would do so again.
            Err(failure) if is_for_good(&failure) => {
                let spans = &[Span::plain(&in_place_of(file, &failure))];
                app.post(&Part { nonce, kind: &message.kind, place, spans, buttons: &[] }).await?
            }
            outcome => outcome?,
        });
    }
    Ok(())
}

/// A link or a style that the app will not have must not cost the words.
async fn post(app: &impl Outlet, part: Part<'_>) -> Result<String> {
    match app.post(&part).await {
        Err(failure) if is_for_good(&failure) && !part.spans.iter().all(Span::is_plain) => {
            app.post(&Part { spans: &[Span::plain(&text::unstyled(part.spans))], ..part }).await
        }
        outcome => outcome,
    }
}

fn is_for_good(failure: &Failure) -> bool {
    matches!(failure.remedy, Remedy::Fix | Remedy::Rephrase)
}

fn in_place_of(file: &File, Failure { cause, fix, .. }: &Failure) -> String {
    let (name, fix) = (one_line(&file.name, 80), fix.as_deref().unwrap_or_default());
    format!("⚠ {name} could not be sent: {}. {fix}", cause.trim_end_matches('.')).trim_end().to_owned()
}

/// All of a message, for a channel that has neither styles nor parts, and only delivers.
pub fn plain_text(message: &Message) -> String {
    text::unstyled(&spans(message, false, for_terminal))
}

/// With the commands as they are typed, and listed if nothing can be pressed.
fn spans(message: &Message, has_buttons: bool, typed: fn(&str) -> Option<String>) -> Vec<Span> {
    let (mut spans, mut listed) = (text::spans(message), String::new());
    for Button { label, command } in &message.buttons {
        let Some(typed) = typed(command) else { continue };
        spans.iter_mut().for_each(|span| span.text = span.text.replace(command, &typed));
        if !has_buttons && !message.text.contains(command) {
            listed += &format!("\n{label}: {typed}");
        }
    }
    spans.extend((!listed.is_empty()).then(|| Span::plain(&format!("\n{listed}"))));
    spans
}

/// The other chat commands have no counterpart there.
fn for_terminal(command: &str) -> Option<String> {
    let (verb, rest) = command.strip_prefix('/')?.split_once(' ')?;
    match (verb, rest.contains(' ')) {
        ("undo", true) => Some(format!("matins undo \"{rest}\"")),
        ("snooze", false) => Some(format!("matins snooze {rest} tomorrow")),
        ("approve" | "deny" | "done" | "snooze" | "undo", _) => Some(format!("matins {verb} {rest}")),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::for_terminal;

    #[test]
    fn a_button_becomes_what_the_command_line_takes() {
        for (command, expected) in [
            ("/approve a1", Some("matins approve a1")),
            ("/snooze a1 1h", Some("matins snooze a1 1h")),
            ("/snooze a1", Some("matins snooze a1 tomorrow")),
            ("/undo a1 b2", Some("matins undo \"a1 b2\"")),
            ("/mute a1", None),
            ("/interview", None),
        ] {
            assert_eq!(for_terminal(command).as_deref(), expected);
        }
    }
}
