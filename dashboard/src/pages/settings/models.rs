//! Process → tier → model, as it is in effect.

use axum::extract::Query;
use leptos::prelude::*;
use matins_actions::App;
use matins_actions::read::{
    Control, ModelInEffect, ModelList, ModelLists, Models, Settings, TierInEffect, minute, price_in_words,
};
use matins_domain::{ListedModel, Price};

use crate::failure::Page;
use crate::kit::{Empty, Explained, Rendered, Section, words};
use crate::visit::Visit;

#[derive(serde::Deserialize)]
pub struct Wish {
    /// The providers are asked only then, since a page must not wait for them.
    lists: Option<String>,
}

pub async fn show(visit: Visit, Query(Wish { lists }): Query<Wish>) -> Page {
    let read = move |app: &App| {
        let owner = app.as_owner();
        let lists = lists.map(|_| owner.perform(ModelLists { connection: None })).transpose()?;
        Ok((owner.perform(Models {})?, owner.perform(Settings {})?, lists))
    };
    let (tiers, mut settings, lists) = visit.ask(read).await?;
    settings
        .retain(|it| matches!(it.control, Control::Route | Control::Tier) || it.key.starts_with("failover."));
    let in_effect = if tiers.iter().all(|tier| tier.model.is_none() && tier.problem.is_none()) {
        view! {
            <Empty icon="plug" text="No model is connected. The brief, reminders and alerts work without one">
                <a href="/connections">"Connect one"</a>
            </Empty>
        }
        .rendered()
    } else {
        view! {
            <ul class="list routes">{tiers.into_iter().map(route).collect_view()}</ul>
            <p><a href="/settings/models?lists=live#on-offer">"List the models on offer"</a></p>
        }
        .rendered()
    };
    let on_offer = lists.map(|lists| {
        let lists = lists.into_iter().map(list).collect_view();
        view! { <Section id="on-offer" heading="On offer now"><div class="stack">{lists}</div></Section> }
            .rendered()
    });
    let groups = super::groups(&visit, &settings);
    Ok(super::tab(
        &visit,
        "/settings/models",
        view! { <Section id="in-effect" heading="In effect">{in_effect}</Section>{on_offer}{groups} },
    ))
}

fn route(TierInEffect { key, tier, processes, model, fallbacks, problem }: TierInEffect) -> AnyView {
    let name = |work: &String| match work.split_once('.') {
        Some((kind, name)) => format!("{} ({})", words::capital(name), kind.trim_end_matches('s')),
        None => words::process(work),
    };
    let processes: Vec<String> = processes.iter().map(name).collect();
    let used_by = if processes.is_empty() { "Nothing is set to it".to_owned() } else { processes.join(", ") };
    let problem = problem.map(|failure| view! { <p class="flaw"><Explained failure /></p> });
    let fallbacks =
        fallbacks.iter().map(|model| view! { <span class="small">{format!("Then {model}")}</span> });
    view! {
        <li id=key.replace("tiers.", "tier-").replace('.', "-")>
            <p class="small">{used_by}</p>
            <p class="tier"><span class="badge accent">{words::capital(tier.name())}</span></p>
            <div class="grow">{model.map(served)} {fallbacks.collect_view()} {problem}</div>
        </li>
    }
    .rendered()
}

fn served(ModelInEffect { connection, id, is_local, price, rests_until }: ModelInEffect) -> AnyView {
    let terms = if is_local { "on this machine".to_owned() } else { priced(price) };
    let rest = rests_until.map(|until| format!(" · resting until {}", minute(&until))).unwrap_or_default();
    view! { <strong>{id}</strong><span class="small">{format!("{connection} · {terms}{rest}")}</span> }
        .rendered()
}

fn priced(price: Option<Price>) -> String {
    let words = price_in_words(price);
    if words.starts_with('$') { format!("{words} for a million tokens") } else { words }
}

fn list(ModelList { connection, models, problem }: ModelList) -> AnyView {
    let row = |name: String, detail: String| {
        view! { <li><div class="grow"><strong>{name}</strong><span class="small">{detail}</span></div></li> }
            .rendered()
    };
    let listed = |ListedModel { id, price, price_from }| {
        let origin = price_from.map(|origin| format!(" · {origin}")).unwrap_or_default();
        row(format!("{connection}/{id}"), priced(price) + &origin)
    };
    let rows: Vec<AnyView> = match models.filter(|models| !models.is_empty()) {
        Some(models) => models.into_iter().map(listed).collect(),
        None => vec![row(
            connection.clone(),
            problem.map_or_else(|| "It lists no models".to_owned(), |it| it.cause),
        )],
    };
    view! { <ul class="list">{rows}</ul> }.rendered()
}
