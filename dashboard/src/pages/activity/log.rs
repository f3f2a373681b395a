//! The audit log in plain words.

use axum::extract::{Query, RawQuery};
use leptos::prelude::*;
use matins_actions::read::{Audit, Ending, Logged};
use matins_actions::{ACTIONS, App, Effect};
use matins_domain::Purpose;
use matins_domain::text::one_line;
use serde::Deserialize;

use super::session_address;
use crate::failure::Page;
use crate::kit::Rendered;
use crate::kit::draft::{choices, select};
use crate::kit::{Act, Empty, time, words};
use crate::visit::Visit;

const PAGE: u32 = 40;
const RESULTS: &[(&str, &str)] = &[
    ("", "Any result"),
    ("done", "Done"),
    ("held", "Held for you"),
    ("refused", "Refused"),
    ("failed", "Failed"),
    ("unknown", "Outcome unknown"),
];
/// The arguments that say most about a call that has no confirmation.
const TELLING: [&str; 7] = ["query", "url", "subject", "key", "name", "text", "reason"];

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Filter {
    from: String,
    to: String,
    #[serde(rename = "type")]
    action: String,
    result: String,
    backend: String,
    before: String,
}

pub async fn show(visit: Visit, Query(filter): Query<Filter>, RawQuery(query): RawQuery) -> Page {
    let given = |typed: &str| (!typed.is_empty()).then(|| typed.to_owned());
    let audit = Audit {
        from: given(&filter.from),
        to: given(&filter.to).map(|day| format!("{day}T23:59:59")),
        action: given(&filter.action),
        result: given(&filter.result),
        backend: given(&filter.backend),
        before: given(&filter.before),
        limit: Some(PAGE + 1),
    };
    let read = |app: &App| {
        let config = app.config.current();
        let backends = app.wiring.serving(&config, Purpose::Backend).map(|backend| backend.name.clone());
        Ok((app.as_owner().perform(audit)?, backends.collect()))
    };
    let (mut entries, backends) = visit.ask(read).await?;
    let older = super::older(&mut entries, PAGE, |last| {
        let pairs = query.as_deref().unwrap_or_default().split_terminator('&');
        let kept = pairs.filter(|pair| !pair.starts_with("before=") && !pair.starts_with("said="));
        format!("/activity?{}before={}", kept.flat_map(|pair| [pair, "&"]).collect::<String>(), last.id)
    });
    let is_filtered = filter != Filter::default();
    let list = match (entries.is_empty(), is_filtered) {
        (false, _) => days(&entries),
        (true, true) => view! { <Empty icon="search" text="Nothing on record fits these filters" /> }.rendered(),
        (true, false) => {
            view! { <Empty icon="activity" text="Nothing yet. Every change, and all that a model does, is listed here" /> }.rendered()
        }
    };
    Ok(super::tab(
        &visit,
        "/activity",
        view! { {filters(filter, backends, is_filtered)}<div id="log">{list} {older}</div> },
    ))
}

fn filters(filter: Filter, backends: Vec<String>, is_filtered: bool) -> AnyView {
    let recorded = ACTIONS.iter().filter(|action| action.effect != Effect::Read || action.tool.is_some());
    let mut deeds: Vec<_> =
        recorded.map(|action| (action.name.to_owned(), words::deed(action.name))).collect();
    deeds.sort_by(|(_, one), (_, other)| one.cmp(other));
    let backends = backends.into_iter().map(|name| (name.clone(), name)).collect();
    let any = |label, others| [choices(&[("", label)]), others].concat();
    let date = |name: &'static str, label: &'static str, value: String| {
        view! { <div class="field"><label for=name>{label}</label><input type="date" id=name name=name value=value /></div> }.rendered()
    };
    let fields = [
        date("from", "From", filter.from),
        date("to", "To", filter.to),
        select("type".to_owned(), "type", "Type", any("Any type", deeds), &filter.action),
        select("result".to_owned(), "result", "Result", choices(RESULTS), &filter.result),
        select("backend".to_owned(), "backend", "Model", any("Any or none", backends), &filter.backend),
    ];
    let clear = is_filtered.then(|| view! { <a class="button quiet" href="/activity">"Clear"</a> });
    view! { <form id="filters" class="filters" action="/activity" data-instant>{fields}<p class="row"><button>"Filter"</button>{clear}</p></form> }.rendered()
}

fn days(entries: &[Logged]) -> AnyView {
    let day_of = |entry: &Logged| time::format(&entry.time, "%A, %-d %B %Y");
    let day = |entries: &[Logged]| {
        view! { <section><h2>{entries.first().map(day_of)}</h2><ol class="list log">{entries.iter().map(row).collect_view()}</ol></section> }
    };
    entries.chunk_by(|one, next| day_of(one) == day_of(next)).map(day).collect_view().rendered()
}

fn row(entry: &Logged) -> AnyView {
    let deed = words::deed(&entry.action);
    let argument =
        TELLING.iter().find_map(|name| entry.arguments[name].as_str().filter(|text| !text.is_empty()));
    let call = argument.map(|argument| format!("{deed}: {}", words::plain(&one_line(argument, 120))));
    let (said, call) = (words::capital(&words::plain(&entry.text)), call.unwrap_or_else(|| deed.clone()));
    let (line, kind) = match entry.result {
        _ if said.is_empty() => (call, None),
        Ending::Done => (said, Some(deed)),
        _ => (said, Some(call)),
    };
    let badge = match entry.result {
        Ending::Done => entry.is_undone.then_some(("badge", "Undone")),
        Ending::Held => Some(("badge accent", "Held for you")),
        Ending::Refused => Some(("badge alarm", "Refused")),
        Ending::Failed => Some(("badge alarm", "Failed")),
        Ending::Unknown => Some(("badge alarm", "Outcome unknown")),
    };
    let badge = badge.map(|(class, label)| view! { " "<span class=class>{label}</span> });
    let (id, about) = (entry.id.to_string(), one_line(&line, 60));
    let undo = entry
        .can_be_undone
        .then(|| view! { <Act action="undo" with=[("id", id.clone())] label="Undo" about=about.clone() /> });
    let why = view! { <a class="button quiet" href=format!("/activity/why/{id}") aria-label=format!("Why: {about}")>"Why"</a> };
    view! {
        <li id=format!("entry-{id}")>
            <time class="small">{time::format(&entry.time, "%H:%M")}</time>
            <div class="grow">
                <span dir="auto">{one_line(&line, 240)} {badge}</span>
                <span class="small">{kind.map(|kind| format!("{kind} · "))} {caller(entry)}</span>
            </div>
            {undo} {why.rendered()}
        </li>
    }
    .rendered()
}

fn caller(entry: &Logged) -> AnyView {
    let session = entry.session.map(|number| {
        view! { <a href=session_address(number)>{entry.backend.clone().unwrap_or_else(|| "a model".to_owned())}</a> }
    });
    if let Some(client) = entry.caller.strip_prefix("mcp ") {
        return format!("by {client}, through MCP").rendered();
    }
    let by = match entry.caller.split(' ').next() {
        Some("owner") => "by you",
        Some("session") => "by ",
        Some("approval") if session.is_some() => "approved by you, for ",
        Some("approval") => "approved by you",
        _ => "by Matins",
    };
    (by, session).rendered()
}
