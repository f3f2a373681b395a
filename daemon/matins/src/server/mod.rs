//! The daemon's HTTP side: `/health`, the API and the dashboard.

mod exec;
mod guard;
mod hooks;
mod host;
mod openapi;
pub mod orders;
mod resting;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use matins_actions::{ACTIONS, ClientCall, Effect};
use matins_dispatch::{Dispatcher, Replay};
use matins_domain::{Explain, Failure, Remedy, Result, Secret};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::Notify;

use self::guard::Guard;
use self::orders::{Embed, Order, Run, Sync, WikiCompile, WikiResearch};
use crate::eval::Trial;

pub struct Shared {
    dispatcher: Arc<Dispatcher>,
    pub guard: Guard,
    pub stop: Notify,
    answered: AtomicU64,
}

impl Shared {
    pub fn new(dispatcher: Arc<Dispatcher>, token: Secret, port: u16) -> Self {
        Self { dispatcher, guard: Guard::new(token, port), stop: Notify::new(), answered: AtomicU64::new(0) }
    }
}

pub fn router(shared: Arc<Shared>) -> Router {
    let api = Router::new()
        .route("/actions/{name}", post(perform))
        .route("/{name}", get(read))
        .route(&format!("/{}", Sync::NAME), post(order::<Sync>))
        .route(&format!("/{}", Embed::NAME), post(order::<Embed>))
        .route(&format!("/{}", Run::NAME), post(order::<Run>))
        .route(&format!("/{}", Replay::NAME), post(order::<Replay>))
        .route(&format!("/{}", Trial::NAME), post(order::<Trial>))
        .route(&format!("/{}", ClientCall::NAME), post(order::<ClientCall>))
        .route(&format!("/{}", WikiCompile::NAME), post(order::<WikiCompile>))
        .route(&format!("/{}", WikiResearch::NAME), post(order::<WikiResearch>))
        .route("/openapi.json", get(async || Json(openapi::document())))
        .route("/exec", post(exec::exec))
        .route("/link", post(async |State(shared): State<Arc<Shared>>| answer(shared.guard.new_link())))
        .route("/stop", post(stop));
    Router::new()
        .route("/health", get(async || Json(json!({ "status": "ok" }))))
        .route("/login", get(guard::log_in))
        .nest("/api", api)
        .with_state(shared.clone())
        .merge(matins_dashboard::router(
            shared.dispatcher.app.clone(),
            Arc::new(host::DaemonHost(shared.dispatcher.clone())),
        ))
        .layer(middleware::from_fn_with_state(shared.clone(), resting::afterwards))
        .layer(middleware::from_fn_with_state(shared.clone(), guard::screen))
        .merge(hooks::router(shared.dispatcher.clone()))
}

async fn stop(State(shared): State<Arc<Shared>>) -> Json<()> {
    shared.stop.notify_one();
    Json(())
}

async fn perform(
    State(shared): State<Arc<Shared>>,
    Path(name): Path<String>,
    Json(arguments): Json<Value>,
) -> Response {
    let work = move || shared.dispatcher.app.as_owner().perform_named(&name, &arguments);
    answer(tokio::task::spawn_blocking(work).await.or_fix("the action crashed").flatten())
}

/// Reading actions also answer GET, with their arguments in the query.
async fn read(
    shared: State<Arc<Shared>>,
    name: Path<String>,
    query: axum::extract::Query<Value>,
) -> Response {
    let Some(action) = ACTIONS.iter().find(|action| action.name == *name && action.effect == Effect::Read)
    else {
        return StatusCode::NOT_FOUND.into_response();
    };
    perform(shared, name, Json(openapi::typed(action, query.0))).await
}

/// On a thread of its own: it goes on if the caller hangs up, and never holds up a page.
async fn order<O: Order>(State(shared): State<Arc<Shared>>, Json(order): Json<O>) -> Response {
    let work = move || matins_actions::block_on(order.carry_out(shared.dispatcher.clone()))?;
    answer(tokio::task::spawn_blocking(work).await.or_fix("the order crashed").flatten())
}

fn answer(outcome: Result<impl Serialize>) -> Response {
    let refusal = |failure: Failure| {
        let status = match failure.remedy {
            Remedy::Rephrase => StatusCode::BAD_REQUEST,
            Remedy::Wait => StatusCode::SERVICE_UNAVAILABLE,
            Remedy::Fix | Remedy::SignIn => StatusCode::UNPROCESSABLE_ENTITY,
        };
        (status, Json(failure))
    };
    outcome.map(Json).map_err(refusal).into_response()
}
