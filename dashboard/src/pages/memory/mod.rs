//! Memory: its pages, read, edited and taken back.

mod editor;
mod history;
mod overview;
mod tree;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Path, Query};
use axum::routing::{get, post};
use leptos::prelude::*;
use matins_actions::read::{OpenPage, PageText, Pages};
use serde::Deserialize;

use self::tree::{Tree, folder_address};
use super::Routes;
use crate::failure::Page;
use crate::kit::{Empty, Heading, Markdown, Rendered, Wiki, page_address};
use crate::visit::Visit;

/// The longest page twice, with every byte escaped, and room to be told that it is too long.
const LARGEST_FORM: usize = 8 << 20;

pub fn routes() -> Routes {
    Router::new()
        .route("/memory", get(overview::show))
        .route("/memory/{*file}", get(show).post(editor::save))
        .route("/preview", post(editor::preview))
        .layer(DefaultBodyLimit::max(LARGEST_FORM))
}

#[derive(Deserialize)]
struct Wish {
    edit: Option<String>,
    history: Option<String>,
    version: Option<i64>,
    newest: Option<i64>,
}

async fn show(visit: Visit, Path(file): Path<String>, Query(wish): Query<Wish>) -> Page {
    let open = OpenPage { file: file.clone() };
    let read = visit.ask(|app| Ok((app.as_owner().perform(open)?, app.as_owner().perform(Pages {})?))).await;
    let (page, files) = match read {
        // What could not be saved comes back, whatever has become of the file.
        Err(_) if visit.refusal(editor::FORM).is_some() => {
            (PageText { file, text: None, too_long: None }, Vec::new())
        }
        read => read?,
    };
    let (file, is_editing) = (page.file.clone(), wish.edit.is_some());
    let (tab, body) = match wish.history {
        _ if is_editing => ("?edit", editor::show(&visit, page, &files).await),
        Some(_) => ("?history", history::show(&visit, &file, wish.version, wish.newest).await?),
        None => ("", reading(page, &files)),
    };
    let tabs = [("", "Read"), ("?edit", "Edit"), ("?history", "History")].map(|(query, name)| {
        view! { <a href=page_address(&file) + query aria-current=(query == tab).then_some("page")>{name}</a> }
    });
    let (folder, name) = file.rsplit_once('/').unwrap_or(("", &file));
    let content = view! {
        <div class="memory" class:wide=is_editing>
            <div id="page">
                <Crumbs folder />
                <Heading title=title(name) />
                <nav class="tabs" aria-label="This page">{tabs}</nav>
                {body}
            </div>
            {(!is_editing).then(|| view! { <Tree files current=file.clone() /> })}
        </div>
    };
    Ok(visit.page(title(&file), content))
}

fn title(file: &str) -> &str {
    file.strip_suffix(".md").unwrap_or(file)
}

fn reading(PageText { file, text, .. }: PageText, files: &[String]) -> AnyView {
    let (said, label) = match text {
        Some(text) if !text.trim().is_empty() => {
            return view! { <Markdown text wiki=Wiki::new(&file, files) /> }.rendered();
        }
        Some(_) => ("This page is empty", "Write something"),
        None => ("There is no such page yet", "Make this page"),
    };
    view! { <Empty icon="note" text=said><a class="button primary" href=page_address(&file) + "?edit">{label}</a></Empty> }.rendered()
}

/// The way from the top down to this folder.
#[component]
fn Crumbs(#[prop(into)] folder: String) -> impl IntoView {
    let mut path = Vec::new();
    let crumbs = folder.split_terminator('/').map(|name| {
        path.push(name);
        view! { " / " <a href=folder_address(&path.join("/"))>{name.to_owned()}</a> }
    });
    view! { <nav class="small crumbs" aria-label="Folders above"><a href="/memory">"Memory"</a>{crumbs.collect_view()}</nav> }.rendered()
}
