//! Reads an answer as server-sent events. A body that has none is one event: servers ignore
//! `stream`, and their content types cannot be relied on.

use std::mem::take;

use matins_domain::{Failure, Result};
use matins_net::http;
use reqwest::Response;

/// A stream spends about 250 bytes on each token.
pub const ANSWER_LIMIT: usize = 16 << 20;

#[derive(Default)]
pub struct Event {
    pub data: Vec<u8>,
    pub is_error: bool,
    pub is_whole_body: bool,
}

pub struct Events {
    /// `None` once it has ended.
    response: Option<Response>,
    body: Vec<u8>,
    line_start: usize,
    /// Up to here, the current line is known to have no end.
    searched: usize,
    event: Event,
    is_stream: bool,
}

impl Events {
    pub fn new(response: Response) -> Self {
        let (body, event) = Default::default();
        Self { response: Some(response), body, line_start: 0, searched: 0, event, is_stream: false }
    }

    pub async fn next(&mut self) -> Result<Option<Event>> {
        loop {
            if let Some(event) = self.next_received() {
                return Ok(Some(event));
            }
            let Some(response) = &mut self.response else {
                let is_unread = !self.is_stream && !self.body.is_empty();
                return Ok(is_unread.then(|| Event {
                    data: take(&mut self.body),
                    is_error: false,
                    is_whole_body: true,
                }));
            };
            let chunk = response.chunk().await;
            let host = http::host(response.url());
            let broken = |_| Failure::wait(format_args!("the answer from {host} broke off before its end"));
            let Some(chunk) = chunk.map_err(broken)? else {
                // Not every server ends its last event.
                self.body.extend(b"\n\n");
                self.response = None;
                continue;
            };
            if self.body.len() + chunk.len() > ANSWER_LIMIT {
                let mib = ANSWER_LIMIT >> 20;
                return Err(Failure::fix(format_args!("{host} sent more than the limit of {mib} MiB")));
            }
            self.body.extend_from_slice(&chunk);
        }
    }

    fn next_received(&mut self) -> Option<Event> {
        while let Some(length) = self.body.get(self.searched..)?.iter().position(|byte| *byte == b'\n') {
            let line = self.body[self.line_start..self.searched + length].trim_ascii_end();
            self.searched += length + 1;
            self.line_start = self.searched;
            // llama.cpp has sent errors in a field of their own.
            let error = line.strip_prefix(b"error:");
            let name = line.strip_prefix(b"event:").map(<[u8]>::trim_ascii);
            self.event.is_error |= error.is_some() || name == Some(b"error");
            if let Some(data) = line.strip_prefix(b"data:").or(error) {
                self.is_stream = true;
                self.event.data.extend_from_slice(data.trim_ascii_start());
            } else if line.is_empty() && (self.event.is_error || !self.event.data.is_empty()) {
                return Some(take(&mut self.event));
            }
        }
        self.searched = self.body.len();
        None
    }
}
