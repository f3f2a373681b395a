//! An event whenever anything has changed. It carries nothing: the page then asks for itself again.

use std::convert::Infallible;
use std::time::Duration;

use axum::response::sse::{Event, Sse};
use futures_util::Stream;

use crate::visit::Visit;

/// A streaming answer changes with every word.
const SPACING: Duration = Duration::from_millis(80);

pub async fn beats(visit: Visit) -> Sse<impl Stream<Item = Result<Event, Infallible>>> {
    let mut beats = visit.app().pulse.listen();
    // The first makes up for whatever happened since the page was rendered.
    beats.mark_changed();
    Sse::new(futures_util::stream::unfold(beats, async |mut beats| {
        tokio::time::sleep(SPACING).await;
        beats.changed().await.ok()?;
        Some((Ok(Event::default().data("changed")), beats))
    }))
}
