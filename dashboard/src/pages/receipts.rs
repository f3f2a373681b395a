//! Receipts: by month, with their PDFs, and as CSV.

use axum::Router;
use axum::extract::{Path, Query};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use jiff::ToSpan;
use leptos::prelude::*;
use matins_actions::App;
use matins_actions::papers::{ListedReceipt, Receipts, Spending};
use matins_domain::Result;

use super::Routes;
use super::search::Tabs;
use crate::failure::{Failed, Page};
use crate::kit::{Empty, Heading, Rendered, Section, time, words};
use crate::visit::Visit;

/// The export and the total have them all.
const MOST_SHOWN: usize = 200;

pub fn routes() -> Routes {
    Router::new()
        .route("/receipts", get(show))
        .route("/receipts/csv", get(export))
        .route("/receipts/files/{month}/{name}", get(file))
}

#[derive(serde::Deserialize)]
struct Filter {
    #[serde(default)]
    q: String,
}

/// Of the last twelve months, unless anything is asked for.
fn spending(app: &App, typed: &str) -> Result<Spending> {
    let first = app.scene()?.moment.today().first_of_month().saturating_sub(11.months());
    let from = typed.trim().is_empty().then(|| first.to_string());
    app.as_owner().perform(Receipts { from, ..Receipts::of_words(typed) })
}

async fn show(visit: Visit, Query(Filter { q }): Query<Filter>) -> Page {
    let typed = q.clone();
    let spending = visit.ask(move |app| spending(app, &typed)).await?;
    let shown = &spending.receipts[..spending.count.min(MOST_SHOWN)];
    let month = |receipt: &ListedReceipt| time::format(&receipt.date, "%Y-%m");
    let months = shown.chunk_by(|one, other| month(one) == month(other)).map(|receipts| {
        let (id, heading) =
            (format!("month-{}", month(&receipts[0])), time::format(&receipts[0].date, "%B %Y"));
        let rows = receipts.iter().map(row).collect_view();
        view! { <Section id heading><ol class="list">{rows}</ol></Section> }.rendered()
    });
    let months = months.collect::<Vec<_>>();
    let scope = if q.trim().is_empty() { " in the last twelve months" } else { "" };
    let lede = match spending.count {
        0 => String::new(),
        count => format!("{}{scope}: {}", words::counted(count as u64, "receipt"), spending.total()),
    };
    let none = shown
        .is_empty()
        .then(|| view! { <Empty icon="note" text=format!("No receipts{scope}") /> }.rendered());
    let cut = (shown.len() < spending.count).then(
        || view! { <p class="pager small">"These are the newest. Ask for a month to see earlier ones."</p> },
    );
    let content = view! {
        <div class="narrow sorting">
            <Heading title="Receipts" lede />
            <Tabs current="/receipts" />
            <form class="adding filter" method="get" action="/receipts">
                <div class="field">
                    <label for="filter">"Year, month, vendor or category"</label>
                    <input id="filter" name="q" value=q placeholder="2026-03 travel" />
                </div>
                <button class="primary">"Show"</button>
                <button formaction="/receipts/csv" formtarget="_blank">"Export CSV"</button>
            </form>
            {none}{months}{cut}
        </div>
    };
    Ok(visit.page("Receipts", content))
}

fn row(receipt: &ListedReceipt) -> AnyView {
    let facts = [time::format(&receipt.date, "%-d %b"), words::capital(&receipt.category)];
    let by_model = receipt.by_model.then(|| "read by a model".to_owned());
    let facts: Vec<String> = facts.into_iter().chain(receipt.number.clone()).chain(by_model).collect();
    // A file's name has only letters, digits, spaces and punctuation that means nothing in a path.
    let files = receipt.files.iter().map(|file| {
        let (address, spoken) =
            (format!("/receipts/files/{}", file.replace(' ', "%20")), format!("PDF: {file}"));
        view! { <a class="button quiet" href=address aria-label=spoken download="">"PDF"</a> }
    });
    let files = files.collect_view();
    view! {
        <li>
            <a class="grow" href=receipt.sources.last().map(|id| format!("/items/{id}#mail-{id}"))>
                <span class="line" dir="auto">{receipt.vendor.clone()}</span>
                <span class="small" dir="auto">{facts.join(" · ")}</span>
            </a>
            {files}
            <span class="price">{receipt.price()}</span>
        </li>
    }
    .rendered()
}

async fn export(visit: Visit, Query(Filter { q }): Query<Filter>) -> Result<Response, Failed> {
    // Excel takes a file without a byte-order mark for Windows-1252.
    let csv = format!("\u{feff}{}", visit.ask(move |app| spending(app, &q)).await?.csv());
    let headers = [
        (CONTENT_TYPE, "text/csv; charset=utf-8"),
        (CONTENT_DISPOSITION, "attachment; filename=receipts.csv"),
    ];
    Ok((headers, csv).into_response())
}

/// As a download, since a stranger's file must not be shown as a part of this site.
async fn file(visit: Visit, Path((month, name)): Path<(String, String)>) -> Result<Response, Failed> {
    let bytes = visit.ask(move |app| app.filed_pdf(&format!("{month}/{name}"))).await?;
    Ok(([(CONTENT_TYPE, "application/pdf"), (CONTENT_DISPOSITION, "attachment")], bytes).into_response())
}
