//! Why a message went out, an item is listed or a change was made.

use axum::extract::Path;
use leptos::prelude::*;
use matins_actions::App;
use matins_actions::read::{Explanation, Messages, Sessions, Why};
use matins_domain::{Mention, Result};

use super::{messages, sessions};
use crate::failure::{Failed, Page};
use crate::kit::{Heading, Rendered, Section, words};
use crate::visit::Visit;

pub async fn show(visit: Visit, Path(id): Path<String>) -> Page {
    let read = |app: &App| {
        let owner = app.as_owner();
        let (why, trace) = owner.trace(Why { id: Some(id) })?;
        let message =
            owner.perform(Messages { ids: Some(vec![why.id.to_string()]), ..Messages::default() })?.pop();
        let summary = |session: i64| owner.perform(Sessions { before: Some(session + 1), limit: Some(1) });
        let sessions =
            why.sessions.iter().map(|involved| summary(involved.session)).collect::<Result<Vec<_>>>()?;
        Ok((why, trace.about.mentions, message, sessions.concat()))
    };
    let (why, mentions, message, sessions) = visit.ask(read).await.map_err(Failed::not_found)?;
    let reasons = reasons(&why, &mentions);
    let items = (!mentions.is_empty()).then(|| {
        let rows = mentions.iter().map(|mention| item(mention, &why.text)).collect_view();
        view! { <Section id="about" heading="What it is about"><ul class="list">{rows}</ul></Section> }
    });
    let message = message.map(|message| view! { <Section id="message" heading="The message">{messages::card(message, usize::MAX, false)}</Section> });
    let sessions = (!sessions.is_empty())
        .then(|| view! { <Section id="sessions" heading="Sessions">{sessions::list(sessions)}</Section> });
    Ok(visit.page(
        "Why",
        view! {
            <div class="activity">
                <p class="up"><a href="/activity">"Activity"</a></p>
                <Heading title="Why" />
                <Section id="reasons" heading="What happened">{reasons}</Section>
                {items} {message} {sessions}
            </div>
        },
    ))
}

fn bullet(mention: &Mention) -> String {
    format!("• {} ", mention.id)
}

/// Without the ids, and without the lines on items and sessions, which become links.
fn reasons(why: &Explanation, mentions: &[Mention]) -> AnyView {
    let mut lines: Vec<&str> = why.text.lines().collect();
    lines.truncate(lines.len().saturating_sub(why.sessions.len()));
    lines.retain(|line| !mentions.iter().any(|mention| line.starts_with(&bullet(mention))));
    let ids = || mentions.iter().map(|mention| mention.id).chain([why.id]);
    let reason = |line: &str| {
        let line = ids().fold(line.to_owned(), |line, id| line.replace(&format!(" {id} "), " "));
        view! { <li dir="auto">{words::plain(&line)}</li> }
    };
    view! { <ol class="card reasons">{lines.into_iter().map(reason).collect_view()}</ol> }.rendered()
}

/// Its line in the explanation also has the reason for which it was told.
fn item(mention: &Mention, explanation: &str) -> AnyView {
    let line =
        explanation.lines().find_map(|line| line.strip_prefix(&bullet(mention))).unwrap_or(&mention.line);
    let address = match mention.kind.as_str() {
        "reminder" | "routine" => "/schedule".to_owned(),
        _ => format!("/items/{}", mention.id),
    };
    let (line, kind) = (line.to_owned(), words::capital(&mention.kind));
    view! { <li><a class="grow" href=address><span class="line" dir="auto">{line}</span><span class="small">{kind}</span></a></li> }.rendered()
}
