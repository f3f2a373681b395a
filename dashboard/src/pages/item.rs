//! One mail, event, commit or note, as plain text.

use axum::extract::Path;
use jiff::civil::DateTime;
use leptos::prelude::*;
use matins_actions::App;
use matins_actions::read::{Agenda, Event, Read, Shown};

use crate::failure::{Failed, Page};
use crate::kit::{Markdown, Verbatim, title_or_placeholder, web_link};
use crate::visit::Visit;

/// As far ahead as a loop can point.
const LOOK_AHEAD: jiff::SignedDuration = matins_domain::days(32);

pub async fn show(visit: Visit, Path(id): Path<String>) -> Page {
    let read = |app: &App| {
        let item = app.as_owner().perform(Read { id })?;
        let occurrence = next_occurrence(app, &item)?;
        Ok((item, occurrence))
    };
    let (item, occurrence) = visit.ask(read).await.map_err(Failed::not_found)?;
    let title = title_or_placeholder(occurrence.as_ref().map_or(&item.found.title, |event| &event.title));
    Ok(visit.page(&title, view! { <Item title=title.clone() item occurrence /> }))
}

/// An event's own time is the first of its series, which may lie years back.
fn next_occurrence(app: &App, item: &Shown) -> matins_domain::Result<Option<Event>> {
    if item.found.kind != "event" {
        return Ok(None);
    }
    let to = Some(matins_domain::shifted(app.clock.now(), LOOK_AHEAD).to_string());
    let events = app.as_owner().perform(Agenda { from: None, to })?;
    Ok(events.into_iter().find(|event| event.id == item.found.id))
}

#[component]
fn Item(title: String, item: Shown, occurrence: Option<Event>) -> impl IntoView {
    let Shown { found, to, text, attachments } = item;
    let (author, date) = match found.kind {
        "event" => ("Organiser", "When"),
        "commit" => ("Author", "Date"),
        "note" => ("From", "Edited"),
        _ => ("From", "Date"),
    };
    let is_markdown = found.path.as_ref().is_some_and(|path| path.ends_with(".md"));
    let when = occurrence.as_ref().map_or_else(|| in_words(&found.time, true), extent);
    let link = occurrence.and_then(|event| event.link).filter(|link| !text.contains(link));
    let link = link.and_then(|link| web_link(&link, None, link.clone()));
    let names: Vec<String> = attachments.into_iter().map(|attachment| attachment.name).collect();
    let facts = [
        (author, found.from.unwrap_or_default()),
        ("To", to.join(", ")),
        (date, when),
        ("Attached", names.join(", ")),
        ("File", found.path.filter(|_| found.kind == "note").unwrap_or_default()),
    ];
    let known = facts.into_iter().filter(|(_, value)| !value.is_empty());
    let facts = known.map(|(name, value)| (name, value.into_any())).chain(link.map(|link| ("Link", link)));
    view! {
        <article>

            <p class="eyebrow">{found.kind}</p>
            <h1 dir="auto">{title}</h1>
            <dl class="facts">{facts.map(|(name, value)| view! { <dt>{name}</dt> <dd>{value}</dd> }).collect_view()}</dl>
            {if is_markdown { view! { <Markdown text /> }.into_any() } else { view! { <Verbatim text /> }.into_any() }}
        </article>
    }
}

fn extent(event: &Event) -> String {
    let start = in_words(&event.start, !event.all_day);
    match (event.start.parse::<DateTime>(), event.end.parse::<DateTime>()) {
        (Ok(from), Ok(to)) if from < to && from.date() == to.date() => {
            format!("{start}–{}", to.strftime("%H:%M"))
        }
        _ => start,
    }
}

/// Actions write times with the owner's offset, so the clock reading is the owner's own.
fn in_words(stamp: &str, with_time: bool) -> String {
    let format = if with_time { "%A, %-d %B %Y, %H:%M" } else { "%A, %-d %B %Y" };
    stamp.parse::<DateTime>().map_or_else(|_| stamp.to_owned(), |time| time.strftime(format).to_string())
}
