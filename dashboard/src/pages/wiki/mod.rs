//! The wiki: a workspace with its pages and forms, and one page of it.

mod forms;
mod overview;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Path};
use axum::routing::{get, post};
use leptos::prelude::*;
use matins_actions::wiki::{OpenedWikiPage, WikiPage, WikiPages};
use matins_domain::File;

use super::Routes;
use crate::failure::{Failed, Page};
use crate::kit::{Heading, Markdown, Wiki, encoded, linked};
use crate::visit::Visit;

pub fn routes() -> Routes {
    Router::new()
        .route("/wiki", get(overview::show))
        .route("/wiki/ingest", post(forms::ingest).layer(DefaultBodyLimit::max(File::LARGEST + (2 << 20))))
        .route("/wiki/compile", post(forms::compile))
        .route("/wiki/research", post(forms::research))
        .route("/wiki/in/{workspace}/{*file}", get(page))
}

fn overview_address(workspace: &str) -> String {
    format!("/wiki?in={}", encoded(workspace))
}

/// With no file, it is what every page's address begins with.
fn address(workspace: &str, file: &str) -> String {
    format!("/wiki/in/{}/{}", encoded(workspace), encoded(file))
}

async fn page(visit: Visit, Path((name, file)): Path<(String, String)>) -> Page {
    let (workspace, wanted) = (Some(name.clone()), file.clone());
    let opened = visit.ask(move |app| {
        let files = app.as_owner().perform(WikiPages { workspace: workspace.clone() })?;
        Ok((files, app.as_owner().perform(WikiPage { workspace, file: wanted })?))
    });
    let (files, OpenedWikiPage { title, source, text }) = opened.await.map_err(Failed::not_found)?;
    let wiki = Wiki::new(&file, &files).below(address(&name, ""));
    let content = view! {
        <div class="narrow">
            <p class="small"><a href=overview_address(&name)>{format!("Wiki @{name}")}</a>" / "<bdi>{file}</bdi></p>
            <Heading title=title.clone() />
            {source.map(|source| view! { <p class="small" dir="auto">"Source: "{linked(&source)}</p> })}
            <Markdown text wiki />
        </div>
    };
    Ok(visit.page(&title, content))
}
