//! Asks before a connection is removed, since that cannot be undone.

use axum::Form;
use axum::extract::Query;
use axum::response::Redirect;
use leptos::prelude::*;
use matins_actions::change::Disconnect;
use matins_actions::read::KeptSources;
use matins_domain::Failure;

use super::fields::{hidden, pick};
use super::rows::Row;
use super::{Named, way_back};
use crate::failure::{Failed, Page};
use crate::kit::Heading;
use crate::kit::Rendered;
use crate::visit::Visit;

const DELETE: &str = "Its items leave search and the brief. The originals are not touched.";
const KEEP: &str = "They stay in search, but leave the agenda and the open loops. No remote model sees them.";

pub(super) async fn ask(visit: Visit, Query(Named { name }): Query<Named>) -> Page {
    let (rows, kept) = visit.ask(|app| Ok((Row::all(app)?, app.as_owner().perform(KeptSources {})?))).await?;
    let (title, lede, choice) = match rows.iter().find(|row| row.state.name == name) {
        Some(row) => {
            let lede = "Matins stops using it, and forgets any password or key for it.";
            (format!("Remove “{name}”?"), lede, row.is_source().then(choice))
        }
        None if kept.contains(&name) => (format!("Delete what came from “{name}”?"), DELETE, None),
        None => return Err(Failed::not_found(Failure::rephrase("there is no connection of that name"))),
    };
    let form = view! {
        <form class="connect" id="remove" method="post" action="/connections/remove">
            {hidden("name", name)}
            {choice}
            <div class="row"><button class="danger">"Remove"</button><a class="button quiet" href="/connections">"Cancel"</a></div>
        </form>
    };
    Ok(visit.page(
        "Remove a connection",
        view! { <div class="step">{way_back()}<Heading title lede />{form.rendered()}</div> },
    ))
}

fn choice() -> AnyView {
    let row = |keeps: bool, label: &str, detail: &str| {
        pick("keep_data", keeps.to_string(), label.to_owned(), detail.to_owned(), !keeps)
    };
    let rows = [row(false, "Delete Matins's copy", DELETE), row(true, "Keep its items", KEEP)];
    view! { <fieldset class="field"><legend>"And what was read from it?"</legend><div class="picks tall">{rows}</div></fieldset> }
        .rendered()
}

pub async fn remove(visit: Visit, Form(disconnect): Form<Disconnect>) -> Redirect {
    let outcome = visit.ask(|app| app.as_owner().perform(disconnect)).await;
    visit.go_to("/connections", outcome.map(|confirmation| confirmation.text))
}
