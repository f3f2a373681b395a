//! What has a line in the brief, but is no item: a forwarded message, a task of the owner's own, a date.

use axum::response::{IntoResponse, Response};
use leptos::prelude::*;
use matins_actions::read::Unfolded;

use crate::kit::{Act, Verbatim};
use crate::visit::Visit;

pub fn page(visit: &Visit, id: &str, Unfolded { title, text, .. }: Unfolded) -> Response {
    let with = || vec![("id", id.to_owned()), (crate::forms::THEN_TODAY, String::new())];
    let content = view! {
        <article class="narrow stack reader">
            <h1 dir="auto">{title.clone()}</h1>
            <div class="row">
                <Act action="done" with=with() label="Done" />
                <Act action="snooze" with=with() label="Snooze until tomorrow" />
            </div>
            <div class="card"><Verbatim text /></div>
        </article>
    };
    visit.page(&title, content).into_response()
}
