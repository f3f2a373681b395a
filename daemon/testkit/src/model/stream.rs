//! Streamed answers: their pieces, and the ways in which they end.

use axum::response::Response;
use serde_json::Value;

use super::server::{Dialect, Output};
use crate::loopback::{End, streamed_response};

/// What a dialect streams. An answer that goes wrong gets no further than `opening` and `text`.
#[derive(Default)]
pub struct Events {
    pub opening: Vec<String>,
    pub text: Vec<String>,
    pub closing: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mishap {
    Hang,
    /// The connection is lost.
    Cut,
    /// The body ends in good order, as behind a proxy, but before the answer has.
    End,
    /// The vendor's error event.
    Error,
}

pub fn respond(dialect: &dyn Dialect, said: &Output, mishap: Option<Mishap>) -> Response {
    let Events { opening, text, closing } = dialect.events(said);
    let (last, end) = match mishap {
        None => (closing, End::Clean),
        Some(Mishap::Hang) => (Vec::new(), End::Never),
        Some(Mishap::Cut) => (Vec::new(), End::Cut),
        Some(Mishap::End) => (Vec::new(), End::Clean),
        Some(Mishap::Error) => (vec![dialect.error_event("Overloaded")], End::Clean),
    };
    streamed_response("text/event-stream", [opening, text, last].concat(), end)
}

pub fn data(event: &Value) -> String {
    format!("data: {event}\n\n")
}

/// An event that is also named, after its type.
pub fn named(event: &Value) -> String {
    format!("event: {}\n{}", event["type"].as_str().unwrap(), data(event))
}

/// Text cut anywhere, as tokens are.
pub fn fragments(text: &str) -> Vec<String> {
    text.chars().collect::<Vec<_>>().chunks(5).map(String::from_iter).collect()
}
