//! `POST /api/exec`: one turn of the conversation, answered with an event a line.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use matins_dispatch::Exec;
use tokio::sync::mpsc;

use super::Shared;

pub(super) async fn exec(State(shared): State<Arc<Shared>>, Json(exec): Json<Exec>) -> impl IntoResponse {
    let (lines, mut written) = mpsc::unbounded_channel();
    let answer = async move || {
        let on_event = |event| drop(lines.send(format!("{}\n", serde_json::json!(event))));
        let side = shared.dispatcher.exec(exec, &on_event, lines.closed()).await;
        drop(lines);
        shared.dispatcher.tidy_conversation(side).await;
        shared.dispatcher.app.rest();
    };
    tokio::task::spawn_blocking(move || matins_actions::block_on(answer()));
    let lines = futures_util::stream::poll_fn(move |task| {
        written.poll_recv(task).map(|line| line.map(Ok::<_, Infallible>))
    });
    ([(header::CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(lines))
}
