//! Connections: how each is doing, and adding and removing them. The wizard uses the same forms.

pub mod attempt;
pub mod fields;
pub mod folders;
pub mod form;
mod mode;
mod questions;
mod remove;
pub mod rows;
mod sign_in;
mod spheres;
pub mod submit;
mod tools;

use axum::extract::{Path, Query};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Extension, Form, Router};
use leptos::prelude::*;
use matins_actions::change::Configure;
use matins_actions::read::KeptSources;
use matins_domain::{Description, Purpose, SIGN_IN_PATH};
use serde::Deserialize;

use self::attempt::{Attempts, Stage};
use self::form::{Connecting, Wish, connected};
use self::rows::{Row, icon, removal};
use super::Routes;
use crate::failure::{Failed, Page};
use crate::kit::{Empty, Heading, Icon, Rendered, Section};
use crate::visit::{Flash, Visit};

const GROUPS: [(&str, &str, Purpose); 9] = [
    ("sources", "What Matins reads", Purpose::Source),
    ("models", "Models", Purpose::Backend),
    ("channels", "Where it reaches you", Purpose::Channel),
    ("servers", "MCP servers", Purpose::Tools),
    ("engines", "Web search", Purpose::Search),
    ("routes", "When to leave", Purpose::Routes),
    ("speech", "Voice messages", Purpose::Speech),
    ("embeddings", "Search by meaning", Purpose::Embeddings),
    ("hooks", "Hooks", Purpose::Hook),
];

/// With the wizard's, since an attempt that is begun in one can be ended in the other.
pub fn routes() -> Routes {
    Router::new()
        .route("/connections", get(show))
        .route("/connections/add/{kind}", get(add).post(submit::submit))
        .route("/connections/remove", get(remove::ask).post(remove::remove))
        .route("/connections/mode", get(mode::ask).post(mode::change))
        .route(SIGN_IN_PATH, get(sign_in::signed_out))
        .route(tools::ADDRESS, get(tools::show))
        .route("/connections/sync", post(sync))
        .route("/connections/privacy", post(set_privacy))
        .merge(super::setup::routes())
        .layer(Extension(Attempts::default()))
}

async fn show(visit: Visit, Extension(attempts): Extension<Attempts>, Query(wish): Query<Wish>) -> Page {
    let (rows, kept) = visit.ask(|app| Ok((Row::all(app)?, app.as_owner().perform(KeptSources {})?))).await?;
    let group = |(id, heading, purpose): (&'static str, &'static str, Purpose)| {
        let belongs = |row: &&Row| row.description.map_or(Purpose::Source, |it| it.purpose) == purpose;
        listed(id, heading, rows.iter().filter(belongs).map(|row| row.view(row.buttons())).collect())
    };
    let nothing = (rows.is_empty() && kept.is_empty()).then(|| {
        view! { <Empty icon="plug" text="Nothing is connected yet"><a class="button primary" href="/setup">"Set up step by step"</a></Empty> }
    });
    let kinds = visit.app().wiring.integrations.iter().map(|it| kind(it.describe())).collect_view();
    let groups = GROUPS.map(group).into_iter().collect_view();
    let content = view! {
        <div class="narrow connections">
            <Heading title="Connections" lede="What Matins reads, thinks with and reaches you through." />
            {connected(attempts.get(wish.attempt).as_ref())}
            {nothing}
            {groups}
            {listed("kept", "Removed, and still searchable", kept.into_iter().map(kept_row).collect())}
            <Section id="add" heading="Add a connection"><div class="kinds">{kinds}</div></Section>
        </div>
    };
    Ok(visit.page("Connections", content))
}

fn listed(id: &'static str, heading: &'static str, rows: Vec<AnyView>) -> Option<AnyView> {
    (!rows.is_empty())
        .then(|| view! { <Section id heading><ul class="list healths">{rows}</ul></Section> }.rendered())
}

fn kept_row(name: String) -> AnyView {
    let delete = removal(&name, "Delete its data…");
    let words = view! { <div class="grow"><strong>{name}</strong><span class="small">"No longer synced, and never shown to a remote model"</span></div> };
    view! { <li><Icon name="book" />{words}{delete}</li> }.rendered()
}

fn kind(description: &Description) -> AnyView {
    let Description { kind, topic, title, about, .. } = *description;
    let words =
        view! { <span class="grow"><strong>{title}</strong><span class="small">{about}</span></span> };
    view! { <a href=format!("/connections/add/{kind}")><Icon name=icon(topic) />{words}</a> }.rendered()
}

async fn add(
    visit: Visit,
    Path(kind): Path<String>,
    Extension(attempts): Extension<Attempts>,
    Query(wish): Query<Wish>,
) -> Result<Response, Failed> {
    let integration = visit.app().wiring.integration(&kind).map_err(Failed::not_found)?;
    let attempt = attempts.get(wish.attempt);
    if let (Some(number), Some(Stage::Connected { .. })) =
        (wish.attempt, attempt.as_ref().map(|it| &it.stage))
    {
        return Ok(Redirect::to(&format!("/connections?attempt={number}")).into_response());
    }
    let Description { title, about, .. } = *integration.describe();
    let form = visit.ask(move |app| Connecting::read(app, integration, attempt, wish)).await?.view();
    let content =
        view! { <div class="step">{way_back()}<Heading title lede=format!("{about}.") />{form}</div> };
    Ok(visit.page(title, content).into_response())
}

fn way_back() -> AnyView {
    view! { <a class="way-back" href="/connections"><Icon name="back" />"All connections"</a> }.rendered()
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

async fn sync(visit: Visit, Form(Named { name }): Form<Named>) -> Redirect {
    visit.back(
        visit.ask_host(move |_, host| host.sync(&name).map(|()| format!("\"{name}\" is up to date."))).await,
    )
}

#[derive(Deserialize)]
struct Privacy {
    name: String,
    local_only: bool,
}

async fn set_privacy(visit: Visit, Form(Privacy { name, local_only }): Form<Privacy>) -> Redirect {
    let change = Configure { key: format!("connections.{name}.local_only"), value: local_only.to_string() };
    let text = format!(
        "Remote models {} see text from \"{name}\".",
        if local_only { "no longer" } else { "may now" }
    );
    visit.back(match visit.ask(|app| app.as_owner().perform(change)).await {
        Ok(confirmation) => Flash { text, undo: confirmation.undo, ..Flash::default() },
        Err(failure) => Err(failure).into(),
    })
}
