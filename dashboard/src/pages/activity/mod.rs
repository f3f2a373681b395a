//! Activity: what was done, sent to models and sent to the owner, why, and at what cost.

mod chart;
mod cost;
mod log;
mod messages;
mod sessions;
mod transcript;
mod why;

use axum::response::Html;
use axum::routing::get;
use leptos::prelude::*;

pub use self::messages::whole_message;
pub use self::sessions::session_address;
use super::Routes;
use crate::kit::{Heading, Rendered, Tabs};
use crate::visit::Visit;

const TABS: &[(&str, &str)] = &[
    ("/activity", "Log"),
    ("/activity/sessions", "Sessions"),
    ("/activity/messages", "Messages"),
    ("/activity/cost", "Cost"),
];

pub fn routes() -> Routes {
    Routes::new()
        .route("/activity", get(log::show))
        .route("/activity/sessions", get(sessions::show))
        .route("/activity/sessions/{session}", get(transcript::show))
        .route("/activity/sessions/{session}/json", get(transcript::json))
        .route("/activity/messages", get(messages::show))
        .route("/activity/why/{id}", get(why::show))
        .route("/activity/cost", get(cost::show))
}

fn tab(visit: &Visit, current: &'static str, content: impl IntoView) -> Html<String> {
    let content = content.rendered();
    visit.page(
        "Activity",
        view! {
            <div class="activity"><Heading title="Activity" /><Tabs tabs=TABS current />{content}</div>
        },
    )
}

/// Takes off the entry that was asked for beyond a page, which shows that there are older ones, and
/// links to those. `address` is given the page's last entry.
fn older<T>(entries: &mut Vec<T>, page: u32, address: impl FnOnce(&T) -> String) -> AnyView {
    let has_more = entries.len() > page as usize;
    entries.truncate(page as usize);
    let address = entries.last().filter(|_| has_more).map(address);
    address
        .map(|address| view! { <p class="older"><a class="button" href=address>"Older"</a></p> })
        .rendered()
}
