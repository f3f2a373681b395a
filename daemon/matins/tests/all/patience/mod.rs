//! What keeps Matins welcome: loops that fade, alerts with a reason, and few interruptions.

mod alerts;
mod cap;
mod fading;
pub mod stale;
mod tasks;

use crate::column;
use crate::fixtures::Desk;

/// "day time text" of each message of this kind that a replay sends.
fn replayed(desk: &Desk, kind: &str, from: &str, to: &str) -> Vec<String> {
    let messages = &desk.json(&["replay", "--from", from, "--to", to])["messages"];
    let all =
        column(messages, "kind").into_iter().zip(column(messages, "time")).zip(column(messages, "text"));
    let line = |((_, time), text): ((String, String), String)| {
        format!("{} {text}", time.parse::<jiff::Timestamp>().unwrap().strftime("%a %H:%M"))
    };
    all.filter(|((sent, _), _)| sent == kind).map(line).collect()
}
