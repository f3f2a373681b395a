//! One module for each page, with its own routes.

mod activity;
mod chat;
mod item;
mod schedule;
mod settings;
pub mod signed_out;
mod today;

use std::sync::Arc;

use axum::Router;
use axum::routing::get;

use crate::visit::Site;

pub type Routes = Router<Arc<Site>>;

pub fn routes() -> Routes {
    Router::new()
        .route("/", get(today::show))
        .merge(chat::routes())
        .merge(schedule::routes())
        .merge(activity::routes())
        .merge(settings::routes())
        .route("/items/{id}", get(item::show))
}
