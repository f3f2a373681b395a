//! `POST /api/exec`: one turn of the conversation, answered with an event a line.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use matins_dispatch::{Dispatcher, Event, Exchange};
use matins_domain::{Incoming, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;

use super::Shared;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Exec {
    pub text: String,
}

impl Exec {
    /// The last event is always the result.
    pub async fn carry_out(
        self,
        dispatcher: &Dispatcher,
        on_event: &(dyn Fn(Event) + Send + Sync),
        hung_up: impl Future<Output = ()>,
    ) {
        let converse = async || -> Result<()> {
            let incoming =
                Incoming { key: matins_net::token::random()?, text: self.text, ..Incoming::default() };
            dispatcher
                .converse(
                    Exchange { incoming: &incoming, channel: None, interruptions: 0, on_event },
                    hung_up,
                )
                .await
        };
        if let Err(failure) = converse().await {
            on_event(Event::Result { text: String::new(), failure: Some(failure) });
        }
    }
}

pub(super) async fn exec(State(shared): State<Arc<Shared>>, Json(exec): Json<Exec>) -> impl IntoResponse {
    let (lines, mut written) = mpsc::unbounded_channel();
    let answer = async move || {
        let on_event = |event| drop(lines.send(format!("{}\n", serde_json::json!(event))));
        exec.carry_out(&shared.dispatcher, &on_event, lines.closed()).await;
        drop(lines);
        shared.dispatcher.tidy_conversation().await;
        shared.dispatcher.app.rest();
    };
    tokio::task::spawn_blocking(move || matins_actions::block_on(answer()));
    let lines = futures_util::stream::poll_fn(move |task| {
        written.poll_recv(task).map(|line| line.map(Ok::<_, Infallible>))
    });
    ([(header::CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(lines))
}
