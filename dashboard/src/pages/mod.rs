//! One module for each page, with its own routes.

mod chat;
mod item;
pub mod signed_out;
mod today;

use std::sync::Arc;

use axum::Router;
use axum::routing::get;

use crate::visit::Site;

pub type Routes = Router<Arc<Site>>;

pub fn routes() -> Routes {
    Router::new().route("/", get(today::show)).merge(chat::routes()).route("/items/{id}", get(item::show))
}
