//! Process → tier → model, as it is in effect.

use leptos::prelude::*;
use matins_actions::App;
use matins_actions::read::{Control, ModelInEffect, Models, Settings, TierInEffect};

use crate::failure::Page;
use crate::kit::{Empty, Explained, Rendered, Section, words};
use crate::visit::Visit;

pub async fn show(visit: Visit) -> Page {
    let read = |app: &App| Ok((app.as_owner().perform(Models {})?, app.as_owner().perform(Settings {})?));
    let (tiers, mut settings) = visit.ask(read).await?;
    settings.retain(|setting| matches!(setting.control, Control::Route | Control::Tier));
    let in_effect = if tiers.iter().all(|tier| tier.model.is_none() && tier.problem.is_none()) {
        view! {
            <Empty icon="plug" text="No model is connected. The brief, reminders and alerts work without one">
                <a href="/connections">"Connect one"</a>
            </Empty>
        }
        .rendered()
    } else {
        view! { <ul class="list routes">{tiers.into_iter().map(route).collect_view()}</ul> }.rendered()
    };
    let groups = super::groups(&visit, &settings);
    Ok(super::tab(
        &visit,
        "/settings/models",
        view! { <Section id="in-effect" heading="In effect">{in_effect}</Section>{groups} },
    ))
}

fn route(TierInEffect { tier, processes, model, problem }: TierInEffect) -> AnyView {
    let processes: Vec<String> = processes.into_iter().map(words::process).collect();
    let used_by = if processes.is_empty() { "Nothing is set to it".to_owned() } else { processes.join(", ") };
    let problem = problem.map(|failure| view! { <p class="flaw"><Explained failure /></p> });
    view! {
        <li id=format!("tier-{}", tier.name())>
            <p class="small">{used_by}</p>
            <p class="tier"><span class="badge accent">{words::capital(tier.name())}</span></p>
            <div class="grow">{model.map(served)} {problem}</div>
        </li>
    }
    .rendered()
}

fn served(ModelInEffect { connection, id, is_local, price }: ModelInEffect) -> AnyView {
    let terms = match price {
        _ if is_local => "on this machine".to_owned(),
        Some(price) => format!("${} in and ${} out for a million tokens", price.input, price.output),
        None => "price unknown".to_owned(),
    };
    view! { <strong>{id}</strong><span class="small">{format!("{connection} · {terms}")}</span> }.rendered()
}
