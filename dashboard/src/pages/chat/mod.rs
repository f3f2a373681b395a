//! Chat: the one conversation, with the turn that is running and what waits for approval.

mod entries;
mod say;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Query};
use axum::routing::{get, post};
use leptos::prelude::*;
use matins_actions::catchup::Walk;
use matins_actions::read::{Approvals, Conversation};
use matins_domain::Purpose;
use serde::Deserialize;

use self::entries::{Entries, Live};
use super::Routes;
use crate::failure::Page;
use crate::kit::{self, Act, ApprovalCard, Icon, Rendered, in_textarea};
use crate::visit::Visit;

const PAGE: u32 = 40;
const MOST_SHOWN: u32 = 2000;
const COMPOSER: &str = "composer";

const WITH_MODEL: [&str; 4] = [
    "What needs me today?",
    "Don’t ping me before 9.",
    "Every Friday at five, summarise my week.",
    "/interview",
];
const WITHOUT_MODEL: [&str; 4] = ["/today", "/loops", "Remind me in 20 minutes to stretch", "/help"];

pub fn routes() -> Routes {
    let send = post(say::compose).layer(DefaultBodyLimit::max(say::LARGEST_REQUEST));
    Router::new().route("/chat", get(show).merge(send)).route("/chat/say", post(say::press))
}

#[derive(Deserialize)]
struct Wish {
    shown: Option<u32>,
}

async fn show(visit: Visit, Query(wish): Query<Wish>) -> Page {
    let shown = wish.shown.unwrap_or(PAGE).min(MOST_SHOWN);
    let (dialogue, approvals, has_model, choices) = visit
        .ask(move |app| {
            let has_model = app.wiring.has(&app.config.current(), Purpose::Backend);
            let dialogue = app.as_owner().perform(Conversation { limit: Some(shown), session: None })?;
            let scene = app.scene()?;
            let (walk, last) = (Walk::load(&scene)?, scene.records.latest_entries(None, 1)?.pop());
            // They belong under the draft, and not under whatever was said since.
            let is_last = last.is_some_and(|last| last.about.occasion.as_ref() == Some(&walk.occasion));
            let choices = if is_last { walk.buttons(scene.phrases) } else { Vec::new() };
            Ok((dialogue, app.as_owner().perform(Approvals {})?, has_model, choices))
        })
        .await?;
    let is_running = dialogue.live.is_some();
    let earlier = dialogue.has_earlier.then(|| format!("/chat?shown={}#main", shown + 5 * PAGE));
    let command = |text: &str| vec![("text", text.to_owned())];
    let content = view! {
        <div class="chat" data-follow>
            <div class="bar">
                <h1>"Chat"</h1>
                {(!dialogue.entries.is_empty()).then(|| view! { <Act action="/chat/say" with=command("/new") label="Start afresh" look="quiet" /> })}
            </div>
            {earlier.map(|address| view! { <a id="earlier" class="button quiet" href=address>"Show earlier messages"</a> })}
            {(dialogue.entries.is_empty() && !is_running).then(|| view! { <Opening has_model /> })}
            <Entries entries=dialogue.entries />
            {dialogue.live.map(|turn| view! { <Live turn /> })}
            <div id="choices" class="row">
                {choices.into_iter().map(|it| view! { <Act action="/chat/say" with=command(&it.command) label=it.label /> }).collect_view()}
            </div>
            <div id="approvals" class="stack">
                {approvals.into_iter().map(|approval| view! { <ApprovalCard approval /> }).collect_view()}
            </div>
            <div id="dock" class="dock">
                <div id="stop">{is_running.then(|| view! { <Act action="/chat/say" with=command("/stop") label="Stop" /> })}</div>
                <Composer visit=visit.clone() />
            </div>
        </div>
    };
    Ok(visit.page("Chat", content))
}

#[component]
fn Opening(has_model: bool) -> impl IntoView {
    let suggest = |text: &'static str| {
        let label = if text == "/interview" { "Introduce yourself" } else { text };
        view! { <Act action="/chat/say" with=[("text", text.to_owned())] label /> }
    };
    let (note, suggestions) = match has_model {
        true => (view! { "Ask about your mail and calendar, or say how Matins should behave." }.rendered(), WITH_MODEL),
        false => (
            view! { "Commands and reminders work already. For the rest, " <a href="/setup/model">"connect a model"</a> "." }.rendered(),
            WITHOUT_MODEL,
        ),
    };
    view! {
        <div id="opening" class="opening">
            <Icon name="chat" />
            <p>{note}</p>
            <div class="row">{suggestions.map(suggest)}</div>
        </div>
    }
}

#[component]
fn Composer(visit: Visit) -> impl IntoView {
    let refusal = visit.refusal(COMPOSER).cloned();
    view! {
        <form id=COMPOSER method="post" action="/chat#dock" enctype="multipart/form-data" data-clear>
            {refusal.map(kit::refusal)}
            <div class="composer">
                <textarea name="text" rows="1" dir="auto" aria-label="Message" placeholder="Write to Matins, or /help" autofocus data-enter>
                    {in_textarea(&visit.typed(COMPOSER, "text").unwrap_or_default())}
                </textarea>
                <label class="button quiet square attach" title="Attach files or photos">
                    <Icon name="clip" />
                    <input class="unseen" type="file" name="file" multiple aria-label="Attach files or photos" data-names="attached" />
                </label>
                <button class="primary square" aria-label="Send"><Icon name="send" /></button>
            </div>
            <output id="attached" class="small"></output>
        </form>
    }
}
