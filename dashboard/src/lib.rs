//! The pages in the browser: Leptos components, rendered on the server.
//!
//! Whoever serves [`router`] checks who is asking. Every page and form works without script. The
//! one script only swaps in what the server renders, and there is no inline style and no other host.

mod assets;
mod failure;
mod forms;
mod frame;
mod kit;
mod live;
mod pages;
mod visit;

use std::sync::Arc;

use axum::Router;
use axum::routing::{get, post};
use matins_actions::App;
use matins_actions::wiki::Inquiry;
use matins_domain::{File, Incoming, Message, Result};
pub use pages::setup::first_page;
pub use pages::signed_out::signed_out_page;

use crate::visit::{Flashes, Site};

/// What the pages need of the daemon besides actions. Each may block.
pub trait Host: Send + Sync {
    /// Stores a message of the owner's, and returns before it is answered.
    fn say(&self, incoming: Incoming, files: Vec<File>) -> Result<()>;

    /// As `matins run`.
    fn run(&self, routine: &str) -> Result<Vec<Message>>;

    /// As `matins sync NAME`.
    fn sync(&self, connection: &str) -> Result<()>;

    /// As `matins wiki compile`. Says what came of it.
    fn compile_wiki(&self, workspace: &str) -> Result<String>;

    /// As `matins wiki ask`, `trace` and `connect`. Gives the answer's file, and any remark on it.
    fn research(&self, workspace: &str, inquiry: Inquiry) -> Result<(String, String)>;

    fn starts_at_login(&self) -> bool;

    /// As `matins service install` or `uninstall`. Says what will happen from now on.
    fn set_start_at_login(&self, wanted: bool) -> Result<String>;
}

pub fn router(app: Arc<App>, host: Arc<dyn Host>) -> Router {
    pages::routes()
        .route("/do/{action}", post(forms::perform))
        .route("/live", get(live::beats))
        .route("/assets/{name}", get(assets::serve))
        .fallback(failure::no_such_page)
        .with_state(Arc::new(Site { app, host, flashes: Flashes::default() }))
}
