//! The wizard. A step that connects something has the forms of the integrations that belong to it.

mod connect;
mod ending;
mod memory;
mod steps;
mod you;

use axum::extract::{Path, Query};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Extension, Form, Router};
use matins_actions::App;
use matins_actions::read::{Passed, SetupProgress, SetupStep};
use serde::Deserialize;

use super::Routes;
use super::connections::attempt::Attempts;
use super::connections::form::{Wish, connected};
use super::connections::submit::submit;
use crate::failure::{Failed, no_such_page};
use crate::visit::Visit;

pub fn routes() -> Routes {
    Router::new()
        .route("/setup", get(resume))
        .route("/setup/always-on", get(ending::always_on))
        .route("/setup/{step}", get(show).post(submit))
        .route("/setup/{step}/pass", post(pass))
        .route("/setup/you/save", post(you::save))
        .route("/setup/memory/save", post(memory::save))
        .route("/setup/login/save", post(ending::save))
}

/// Where a sign-in link leads: to the wizard, if nothing is connected and it was never gone through.
pub fn first_page(app: &App, wants_setup: bool) -> &'static str {
    let is_new = || {
        let progress = app.as_owner().perform(SetupProgress {});
        app.config.current().connections.is_empty()
            && progress.is_ok_and(|passed| !passed.contains_key(&SetupStep::Login))
    };
    if wants_setup || is_new() { "/setup" } else { "/" }
}

async fn resume(visit: Visit) -> Result<Redirect, Failed> {
    let passed = visit.ask(|app| app.as_owner().perform(SetupProgress {})).await?;
    let open = SetupStep::ALL.into_iter().find(|step| !passed.contains_key(step));
    Ok(Redirect::to(&steps::address(open.unwrap_or(SetupStep::You))))
}

async fn show(
    visit: Visit,
    Extension(attempts): Extension<Attempts>,
    Query(wish): Query<Wish>,
) -> Result<Response, Failed> {
    let Some(step) = SetupStep::ALL.into_iter().find(|step| steps::address(*step) == visit.path) else {
        return Err(no_such_page().await);
    };
    let attempt = attempts.get(wish.attempt);
    let page = match step {
        SetupStep::You => you::show(&visit).await,
        SetupStep::Memory => memory::show(&visit, wish.browse, connected(attempt.as_ref())).await,
        SetupStep::Brief => ending::brief(&visit).await,
        SetupStep::Login => ending::login(&visit).await,
        _ => return connect::show(&visit, step, attempt, wish).await,
    };
    page.map(IntoResponse::into_response)
}

#[derive(Deserialize)]
struct Passing {
    passed: Passed,
}

async fn pass(
    visit: Visit,
    Path(step): Path<SetupStep>,
    Form(Passing { passed }): Form<Passing>,
) -> Redirect {
    visit.pass(step, passed, String::new()).await
}
