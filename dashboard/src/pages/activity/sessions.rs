//! The list of model sessions.

use axum::extract::Query;
use leptos::prelude::*;
use matins_actions::read::{SessionSummary, Sessions};

use super::cost::amount;
use crate::failure::Page;
use crate::kit::{Empty, Rendered, time, words};
use crate::visit::Visit;

const PAGE: u32 = 50;

pub fn session_address(number: i64) -> String {
    format!("/activity/sessions/{number}")
}

pub async fn show(visit: Visit, Query(Sessions { before, .. }): Query<Sessions>) -> Page {
    let mut sessions =
        visit.ask(move |app| app.as_owner().perform(Sessions { before, limit: Some(PAGE + 1) })).await?;
    let older =
        super::older(&mut sessions, PAGE, |last| format!("/activity/sessions?before={}", last.session));
    let list = match sessions.is_empty() {
        true => view! { <Empty icon="activity" text="No model has been called. When one is, all that it was sent is shown here" /> }.rendered(),
        false => list(sessions),
    };
    Ok(super::tab(&visit, "/activity/sessions", (list, older)))
}

pub fn list(sessions: Vec<SessionSummary>) -> AnyView {
    let row = |SessionSummary { session, time, process, model, spent, .. }| {
        let facts = format!("{} · {model} · {}", time::short(&time), words::counted(spent.calls, "call"));
        view! {
            <li id=format!("session-{session}")>
                <a class="grow" href=session_address(session)>
                    <span class="line">{words::process(&process)}</span><span class="small">{facts}</span>
                </a>
                <span class="small amount">{amount(spent)}</span>
            </li>
        }
    };
    view! { <ol class="list">{sessions.into_iter().map(row).collect_view()}</ol> }.rendered()
}
