//! What every page has around it.

use axum::response::Html;
use leptos::prelude::*;

use crate::assets;
use crate::kit::{Act, Explained, Icon, Rendered, words};
use crate::visit::Visit;

/// A rising sun. Inline, so that it needs no request.
const FAVICON: &str = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 24 24' \
    fill='%23d9822b' stroke='%23d9822b' stroke-width='2' stroke-linecap='round'%3E%3Cpath \
    d='M7 18a5 5 0 0 1 10 0zM1 18h22M12 5v3M3 9l2 2M21 9l-2 2'/%3E%3C/svg%3E";

/// An address, a name and an icon each. On a phone the second ones are behind "More".
const PLACES: [&[(&str, &str, &str)]; 2] = [
    &[
        ("/", "Today", "sun"),
        ("/chat", "Chat", "chat"),
        ("/search", "Search", "search"),
        ("/memory", "Memory", "book"),
    ],
    &[
        ("/wiki", "Wiki", "note"),
        ("/tasks", "Tasks", "overlap"),
        ("/schedule", "Schedule", "waiting"),
        ("/activity", "Activity", "activity"),
        ("/connections", "Connections", "plug"),
        ("/settings", "Settings", "sliders"),
    ],
];

impl Visit {
    pub fn page(&self, title: &str, content: impl IntoView) -> Html<String> {
        framed(title, &self.path, self.receipt(), content.rendered())
    }

    /// Without the rail, for what is gone through from start to end. `way_out` leads to Today.
    pub fn page_apart(&self, title: &str, way_out: &'static str, content: AnyView) -> Html<String> {
        let header =
            view! { <header class="apart"><Brand /><a class="button quiet" href="/">{way_out}</a></header> };
        styled(title, header.rendered(), self.receipt(), content)
    }

    /// The outcome of the form that led here, unless that form shows it itself.
    fn receipt(&self) -> AnyView {
        let flash = self.flash.clone();
        let said = match flash.failure {
            Some(failure) if flash.form.is_none() => view! { <p><Explained failure /></p> }.rendered(),
            _ if flash.text.is_empty() => return ().rendered(),
            _ => view! { <p dir="auto">{words::plain(&flash.text)}</p> }.rendered(),
        };
        let undo =
            flash.undo.map(|id| view! { <Act action="undo" with=[("id", id.to_string())] label="Undo" /> });
        view! { <div class="receipt" class:failed=self.flash.failure.is_some()>{said} {undo}</div> }
            .rendered()
    }
}

pub fn framed(title: &str, path: &str, receipt: AnyView, content: AnyView) -> Html<String> {
    let section = path.split('/').nth(1).map(|first| format!("/{first}")).unwrap_or_default();
    let section = if ["/items", "/inbox", "/unread", "/trips", "/receipts", "/rules", "/notes"]
        .contains(&section.as_str())
    {
        "/search".to_owned()
    } else {
        section
    };
    let [often, seldom] = PLACES.map(|places| {
        places.iter().map(|&(address, name, icon)| {
            view! { <a href=address aria-current=(address == section).then_some("page")><Icon name=icon />{name}</a> }
        }).collect_view()
    });
    let rail = view! {
        <a class="skip" href="#main">"Skip to the content"</a>
        <header class="rail">
            <Brand />
            <nav aria-label="Pages">
                {often}
                <button class="more" popovertarget="more"><Icon name="more" />"More"</button>
                <div id="more" popover="auto">{seldom}</div>
            </nav>
        </header>
    };
    styled(title, rail.rendered(), receipt, content)
}

fn styled(title: &str, header: AnyView, receipt: AnyView, content: AnyView) -> Html<String> {
    let head = view! {
        <meta name="color-scheme" content="light dark" />
        <link rel="stylesheet" href=assets::address("matins.css") />
        <script type="module" src=assets::address("matins.js")></script>
    };
    let body = view! {
        {header}
        <main id="main" tabindex="-1">{content}</main>
        <div id="receipts" role="status">{receipt}</div>
    };
    Html(document(title, head.rendered(), body.rendered()))
}

#[component]
fn Brand() -> impl IntoView {
    view! { <a class="brand" href="/"><img src=FAVICON alt="" width="22" height="22" />"Matins"</a> }
}

pub fn document(title: &str, head: AnyView, body: AnyView) -> String {
    let html = view! {
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1, viewport-fit=cover" />
                <title>{format!("{title} · Matins")}</title>
                <link rel="icon" href=FAVICON />
                {head}
            </head>
            <body>{body}</body>
        </html>
    };
    // Leptos leaves these marks for hydration, which there is none of. Text never holds a bare "<".
    format!("<!DOCTYPE html>{}", html.to_html().replace("<!>", ""))
}
