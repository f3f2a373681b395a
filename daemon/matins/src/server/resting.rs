//! Gives back the memory of pages and API calls once they have stopped coming.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;

use super::Shared;

const LULL: Duration = Duration::from_secs(2);

pub(super) async fn afterwards(State(shared): State<Arc<Shared>>, request: Request, next: Next) -> Response {
    let response = next.run(request).await;
    let own = shared.answered.fetch_add(1, Ordering::Relaxed) + 1;
    tokio::spawn(async move {
        tokio::time::sleep(LULL).await;
        if shared.answered.load(Ordering::Relaxed) == own {
            tokio::task::spawn_blocking(move || shared.dispatcher.app.rest());
        }
    });
    response
}
