//! Settings: every key, the models in effect, permissions, routing, rules for senders, and skills.

mod controls;
mod models;
mod permissions;
mod routing;
mod senders;
mod skills;

use axum::extract::Query;
use axum::response::Html;
use axum::routing::get;
use leptos::prelude::*;
use matins_actions::read::{Setting, Settings};

use super::Routes;
use crate::failure::Page;
use crate::kit::{Empty, Heading, Icon, Rendered, Section, Tabs};
use crate::visit::Visit;

const TABS: &[(&str, &str)] = &[
    ("/settings", "All settings"),
    ("/settings/models", "Models"),
    ("/settings/permissions", "Permissions"),
    ("/settings/routing", "Routing"),
    ("/settings/senders", "Senders"),
    ("/settings/skills", "Skills"),
];

pub fn routes() -> Routes {
    Routes::new()
        .route("/settings", get(show))
        .route("/settings/models", get(models::show))
        .route("/settings/permissions", get(permissions::show))
        .route("/settings/routing", get(routing::show))
        .route("/settings/senders", get(senders::show))
        .route("/settings/skills", get(skills::show))
        .route("/settings/skills/{name}", get(skills::one))
}

fn tab(visit: &Visit, current: &'static str, content: impl IntoView) -> Html<String> {
    let content = content.rendered();
    visit.page(
        "Settings",
        view! {
            <div class="settings"><Heading title="Settings" /><Tabs tabs=TABS current />{content}</div>
        },
    )
}

#[derive(serde::Deserialize)]
struct Sought {
    #[serde(default)]
    q: String,
}

async fn show(visit: Visit, Query(Sought { q }): Query<Sought>) -> Page {
    let mut settings = visit.ask(|app| app.as_owner().perform(Settings {})).await?;
    let sought = q.to_lowercase();
    settings.retain(|Setting { key, group, label, description, .. }| {
        let text = [*key, group, label, description].join(" ").to_lowercase();
        sought.split_whitespace().all(|word| text.contains(word))
    });
    let count = (!sought.trim().is_empty()).then(|| format!("{} found", settings.len()));
    let found = match settings.is_empty() {
        true => view! { <Empty icon="search" text="No setting has these words" /> }.rendered(),
        false => groups(&visit, &settings),
    };
    let sift = sift("/settings", "Search settings", q, count);
    Ok(tab(&visit, "/settings", view! { {sift} <div id="groups">{found}</div> }))
}

fn sift(address: &'static str, label: &'static str, typed: String, count: Option<String>) -> AnyView {
    view! {
        <form id="sift" class="sift" role="search" action=address data-instant>
            <Icon name="search" />
            <input type="search" name="q" value=typed aria-label=label placeholder=label autocomplete="off" />
        </form>
        <p class="unseen" role="status">{count}</p>
    }
    .rendered()
}

fn groups(visit: &Visit, settings: &[Setting]) -> AnyView {
    let group = |settings: &[Setting]| {
        let heading = settings.first().map_or("", |setting| setting.group);
        let rows = settings.iter().map(|setting| controls::row(visit, setting)).collect_view();
        view! { <Section id=heading.to_lowercase().replace(' ', "-") heading><div class="card rows">{rows}</div></Section> }
    };
    settings.chunk_by(|one, next| one.group == next.group).map(group).collect_view().rendered()
}
