//! One module for each page, with its own routes.

mod activity;
mod chat;
mod connections;
mod events;
mod inbox;
mod item;
mod memory;
mod notes;
mod notion;
mod people;
mod receipts;
mod rules;
mod schedule;
mod search;
mod settings;
pub mod setup;
pub mod signed_out;
mod tasks;
mod tidying;
mod time;
mod today;
mod trips;
mod unread;
mod wiki;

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
        .merge(time::routes())
        .merge(activity::routes())
        .merge(settings::routes())
        .merge(search::routes())
        .merge(people::routes())
        .merge(inbox::routes())
        .merge(unread::routes())
        .merge(trips::routes())
        .merge(receipts::routes())
        .merge(rules::routes())
        .merge(item::routes())
        .merge(events::routes())
        .merge(memory::routes())
        .merge(notes::routes())
        .merge(notion::routes())
        .merge(wiki::routes())
        .merge(tasks::routes())
        .merge(connections::routes())
}
