//! Gathers changes into batches of a size that the store writes efficiently.

use std::mem::take;
use std::time::{Duration, Instant};

use matins_domain::text::one_line;
use matins_domain::{Batch, Change, Item, Location, Progress, Result, Sink};

use crate::email::echo;

/// Batches start small, so that recent mail can be used at once, and double from there.
const FIRST_CHANGES: usize = 250;
const MAX_CHANGES: usize = 2_000;
const MAX_TEXT: usize = 6 << 20;
/// The more the index holds, the more of its pages a batch touches, so there are fewer and larger ones.
const MESSAGES_PER_GROWTH: u64 = 100_000;
const MOST_GROWTH: u64 = 3;
const MAX_AGE: Duration = Duration::from_secs(2);

pub struct Batcher<'a> {
    pub sink: &'a mut dyn Sink,
    /// In messages that this sync has to read.
    pub progress: Progress,
    changes: Vec<Change>,
    text: usize,
    capacity: usize,
    started: Instant,
}

impl<'a> Batcher<'a> {
    pub fn new(sink: &'a mut dyn Sink) -> Self {
        let (progress, started) = (Progress::default(), Instant::now());
        Self { sink, progress, changes: Vec::new(), text: 0, capacity: FIRST_CHANGES, started }
    }

    pub fn push(&mut self, change: Change) {
        self.changes.push(change);
    }

    /// Stores a message, or sets it aside with the reason why it cannot be read.
    pub fn push_message(&mut self, location: Location, message: Result<Item, String>) {
        self.progress.done += 1;
        match message {
            Ok(item) => {
                self.text += item.text.len();
                self.push(Change::Put(location, Box::new(item)));
            }
            Err(reason) if reason == echo::REASON => self.push(Change::SetAside(location, String::new())),
            Err(reason) => {
                let place = location.path.as_ref().unwrap_or(&location.folder);
                let name = match place.contains(&location.key) {
                    true => place.clone(),
                    false => format!("message {} in {place}", location.key),
                };
                self.push(Change::SetAside(location, one_line(&format!("{name} {reason}"), 500)));
            }
        }
    }

    pub fn is_full(&self) -> bool {
        self.changes.len() >= self.capacity
            || self.text >= MAX_TEXT * self.growth()
            || self.started.elapsed() >= MAX_AGE
    }

    fn growth(&self) -> usize {
        (1 + self.progress.done / MESSAGES_PER_GROWTH).min(MOST_GROWTH) as usize
    }

    /// For changes that no cursor has to go with.
    pub fn flush_if_full(&mut self) -> Result<()> {
        if self.is_full() { self.flush(Vec::new()) } else { Ok(()) }
    }

    pub fn flush(&mut self, cursors: Vec<(String, String)>) -> Result<()> {
        if self.changes.len() >= self.capacity {
            self.capacity = (MAX_CHANGES * self.growth()).min(self.capacity * 2);
        }
        if !self.changes.is_empty() || !cursors.is_empty() {
            let Progress { done, total } = self.progress;
            let progress = (done + total > 0).then_some(Progress { done, total: total.max(done) });
            self.sink.commit(Batch { changes: take(&mut self.changes), cursors, progress })?;
        }
        (self.text, self.started) = (0, Instant::now());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use matins_testkit::sink::MemorySink;

    use super::*;

    #[test]
    fn batches_double_up_to_a_limit_that_grows_with_the_mailbox() {
        let mut sink = MemorySink::default();
        let mut batcher = Batcher::new(&mut sink);
        let sizes = [0, 0, 0, 0, 0, 100_000, 100_000, 200_000, 900_000, 900_000].map(|done| {
            batcher.progress.done = done;
            while !batcher.is_full() {
                batcher.push(Change::RemoveFolder(String::new()));
            }
            let size = batcher.changes.len();
            batcher.flush_if_full().unwrap();
            size
        });
        assert_eq!(sizes, [250, 500, 1_000, 2_000, 2_000, 2_000, 4_000, 4_000, 6_000, 6_000]);
    }
}
