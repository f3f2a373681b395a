#![allow(clippy::unwrap_used, reason = "a test should stop where it broke")]

mod contract;
mod conversation;
#[cfg(target_os = "linux")]
mod desktop;
mod discord;
mod email;
mod live;
mod matrix;
mod ntfy;
mod proxies;
mod slack;
mod telegram;
mod webhook;
#[cfg(feature = "whatsapp")]
mod whatsapp;

use matins_domain::{Button, Channel, Connection, Integration, Message, Port, Result};

fn open(integration: &dyn Integration, connection: &Connection) -> Box<dyn Channel> {
    let Port::Channel(channel) = integration.open(connection).unwrap() else { panic!("not a channel") };
    channel
}

/// Gives the keys of its parts.
async fn deliver(channel: &dyn Channel, message: &Message) -> Result<Vec<String>> {
    let mut parts = Vec::new();
    channel.send(message, &mut parts).await.map(|()| parts)
}

fn button(label: &str, command: &str) -> Button {
    Button { label: label.into(), command: command.into() }
}

fn message(text: &str) -> Message {
    Message { id: "m1".into(), kind: "brief".into(), text: text.into(), ..Message::default() }
}
