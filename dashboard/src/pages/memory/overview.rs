//! The way into memory: finding a page, making one, a folder's list, and what changed lately.

use std::collections::HashSet;

use axum::extract::Query;
use axum::response::{IntoResponse, Redirect, Response};
use leptos::prelude::*;
use matins_actions::App;
use matins_actions::read::{OpenPage, PageChange, PageChanges, Pages};
use matins_domain::Failure;
use serde::Deserialize;

use super::history::author;
use super::tree::{Entry, Tree, entries, folder_address};
use super::{Crumbs, title};
use crate::failure::Failed;
use crate::kit::{Empty, Explained, Heading, Icon, Rendered, Section, encoded, page_address, time};
use crate::pages::search::SearchField;
use crate::visit::Visit;

const PAGE: usize = 100;
const RECENT: usize = 6;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Wish {
    q: String,
    #[serde(rename = "in")]
    folder: Option<String>,
    skip: usize,
    new: Option<String>,
}

pub async fn show(visit: Visit, Query(wish): Query<Wish>) -> Result<Response, Failed> {
    let mut refusal = None;
    if let Some(file) = wish.new.clone() {
        match visit.ask(|app| app.as_owner().perform(OpenPage { file })).await {
            Ok(page) => return Ok(Redirect::to(&(page_address(&page.file) + "?edit")).into_response()),
            Err(failure) => refusal = Some(failure),
        }
    }
    let read = |app: &App| {
        let changes = app.as_owner().perform(PageChanges { file: None, newest: None })?;
        Ok((app.as_owner().perform(Pages {})?, changes, time::now(app)?))
    };
    let (files, changes, now) = visit.ask(read).await?;
    let is_listing = wish.folder.is_some() || !wish.q.trim().is_empty();
    let list = if is_listing { listing(&files, &wish) } else { recent(changes, &files, &now) };
    let folder = wish.folder.clone().filter(|folder| !folder.is_empty());
    let typed = wish.new.or(folder.map(|folder| folder + "/")).unwrap_or_default();
    let content = view! {
        <div class="memory" class:home=!is_listing>
            <div id="page">
                <Heading title="Memory" lede="What Matins knows about you, in Markdown files that are yours to edit." />
                <form id="find" action="/memory" role="search" data-instant><SearchField label="Find a page by name" typed=wish.q /></form>
                <NewPage typed refusal />
                {list}
            </div>
            <Tree files />
        </div>
    };
    Ok(visit.page("Memory", content).into_response())
}

#[component]
fn NewPage(typed: String, refusal: Option<Failure>) -> impl IntoView {
    let is_refused = refusal.is_some();
    let error = refusal
        .map(|failure| view! { <p id="new-error" class="error" role="alert"><Explained failure /></p> });
    view! {
        <form id="new" class="row new-page" action="/memory">
            <input name="new" value=typed aria-label="Name of a new page" placeholder="projects/new idea"
                aria-invalid=is_refused.then_some("true") aria-describedby=is_refused.then_some("new-error") autocomplete="off" required />
            <button class="tinted">"New page"</button>
            {error}
        </form>
    }
    .rendered()
}

fn row(icon: &'static str, address: String, name: &str, note: Option<String>) -> AnyView {
    view! {
        <li>
            <Icon name=icon />
            <a class="grow" href=address><span class="line" dir="auto">{name.to_owned()}</span></a>
            {note.map(|note| view! { <span class="small">{note}</span> })}
        </li>
    }
    .rendered()
}

fn recent(mut changes: Vec<PageChange>, files: &[String], now: &str) -> AnyView {
    let mut seen = HashSet::new();
    changes.retain(|change| seen.insert(change.file.clone()));
    changes.truncate(RECENT);
    let describe = |change: &PageChange| {
        // A deleted page can be had back from its history.
        let (who, tab) =
            if files.contains(&change.file) { (author(change), "") } else { ("Deleted", "?history") };
        let note = format!("{who}, {}", time::against(&change.time, now));
        row("note", page_address(&change.file) + tab, title(&change.file), Some(note))
    };
    let rows = changes.iter().map(describe).collect_view();
    let list = match changes.is_empty() {
        true => view! { <Empty icon="book" text="Nothing has been written yet" /> }.rendered(),
        false => view! { <ol class="list">{rows}</ol> }.rendered(),
    };
    view! { <Section id="recent" heading="Changed lately">{list}</Section> }.rendered()
}

fn listing(files: &[String], Wish { q, folder, skip, .. }: &Wish) -> AnyView {
    let files: Vec<&str> = files.iter().map(String::as_str).collect();
    let (folder, words) = (folder.clone().unwrap_or_default(), q.to_lowercase());
    let is_named = |file: &&str| words.split_whitespace().all(|word| file.to_lowercase().contains(word));
    let found = match words.trim() {
        "" => entries(&files, &folder),
        _ => files
            .into_iter()
            .filter(is_named)
            .map(|path| Entry { path, name: title(path), pages: Vec::new() })
            .collect(),
    };
    let describe = |entry: &Entry| match entry.pages.len() {
        0 => row("note", page_address(entry.path), entry.name, None),
        count => row("folder", folder_address(entry.path), entry.name, Some(count.to_string())),
    };
    let rows = found.iter().skip(*skip).take(PAGE).map(describe).collect_view();
    let list = match rows.is_empty() {
        false => view! { <ol class="list">{rows}</ol> }.rendered(),
        true if q.trim().is_empty() => {
            view! { <Empty icon="folder" text="There are no pages here" /> }.rendered()
        }
        true => {
            let address = format!("/search?kind=memory&q={}", encoded(q));
            view! { <Empty icon="search" text="No page is named so"><a href=address>"Search their text"</a></Empty> }.rendered()
        }
    };
    let turn = |label: &'static str, skip: usize| {
        view! { <a class="button" href=format!("{}&q={}&skip={skip}", folder_address(&folder), encoded(q))>{label}</a> }
    };
    let next = skip.saturating_add(PAGE);
    view! {
        <div id="listing">
            <Crumbs folder=folder.clone() />
            {list}
            <p class="pager">{(*skip > 0).then(|| turn("Previous", skip.saturating_sub(PAGE)))} {(next < found.len()).then(|| turn("Next", next))}</p>
        </div>
    }
    .rendered()
}
