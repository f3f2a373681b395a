//! One workspace. What has to read every note, a preview or a check, is done only when the address asks for it.

use axum::extract::Query;
use leptos::prelude::*;
use matins_actions::read::Approvals;
use matins_actions::wiki::{
    CompilePreview, Finding, INDEX, Report, WikiBeginRebuild, WikiLint, WikiPages, WikiPreview,
};
use matins_actions::{Action, App};
use matins_domain::Result;
use matins_domain::wiki::{ARTICLES, OUTPUTS, RAW};
use serde::Deserialize;

use super::forms::{INGEST, RESEARCH};
use super::{address, overview_address};
use crate::failure::Page;
use crate::kit::draft::{Draft, choices};
use crate::kit::{self, Act, ApprovalCard, Empty, Heading, Rendered, Section};
use crate::visit::Visit;

const MOST_LISTED: usize = 30;

#[derive(Clone, Deserialize)]
pub(super) struct Wish {
    #[serde(rename = "in")]
    workspace: Option<String>,
    /// `preview`, `lint`, or a folder to list whole.
    #[serde(default)]
    show: String,
}

pub(super) async fn show(visit: Visit, Query(Wish { workspace, show }): Query<Wish>) -> Page {
    let wanted = show.clone();
    let look = move |app: &App| {
        let (owner, scene) = (app.as_owner(), app.scene()?);
        let names: Vec<String> = app.wikis(&scene.config).into_iter().map(|known| known.name).collect();
        let mut approvals = owner.perform(Approvals {})?;
        approvals.retain(|waiting| waiting.tool == WikiBeginRebuild::NAME);
        let name = workspace.clone().unwrap_or_else(|| names[0].clone());
        let preview = (wanted == "preview")
            .then(|| owner.perform(WikiPreview { workspace: workspace.clone(), full: false }));
        let report = (wanted == "lint")
            .then(|| owner.perform(WikiLint { workspace: workspace.clone(), folder: None }));
        Ok((name, names, owner.perform(WikiPages { workspace }), approvals, preview, report))
    };
    let (name, names, files, approvals, preview, report) = visit.ask(look).await?;
    let tab = |other: &String| {
        view! { <a href=overview_address(other) aria-current=(*other == name).then_some("page")>{format!("@{other}")}</a> }
    };
    let tabs = (names.len() > 1).then(
        || view! { <nav class="tabs" aria-label="Workspaces">{names.iter().map(tab).collect_view()}</nav> },
    );
    let approvals =
        approvals.into_iter().map(|approval| view! { <ApprovalCard approval /> }).collect_view().rendered();
    let outcome =
        [preview.map(|preview| planned(preview, &name)), report.map(|report| checked(report, &name))];
    let upkeep = (buttons(&name), approvals, outcome).rendered();
    let pages = match files {
        Ok(files) if files.is_empty() => {
            view! { <Empty icon="note" text="Nothing here yet. Add a page, a file or a text, and then compile it into articles" /> }.rendered()
        }
        Ok(files) => [(ARTICLES, "Articles"), (OUTPUTS, "Answers"), (RAW, "Raw notes")]
            .map(|(layer, heading)| listing(&name, &files, layer, heading, show == layer))
            .rendered(),
        Err(failure) => kit::refusal(failure),
    };
    let (research, ingest, new) = (research(&visit, &name), ingest(&visit, &name), new(&visit));
    let content = view! {
        <div class="narrow">
            <Heading title="Wiki" />
            {tabs}
            <Section id="asking" heading="Ask">{research}</Section>
            <Section id="adding" heading="Add">{ingest}</Section>
            <Section id="upkeep" heading="Compile and check"><div class="stack">{upkeep}</div></Section>
            {pages}
            <Section id="workspaces" heading="Another workspace">{new}</Section>
        </div>
    };
    Ok(visit.page("Wiki", content))
}

fn research(visit: &Visit, name: &str) -> AnyView {
    let draft = Draft { visit, id: RESEARCH };
    let verbs = [
        ("ask", "Answer a question"),
        ("trace", "Trace an idea"),
        ("connect", "Connect two topics, with a comma between"),
    ];
    view! {
        <form method="post" action="/wiki/research" id=RESEARCH class="card stack">
            <input type="hidden" name="workspace" value=name.to_owned() />
            {draft.input("words", "Question or topic", "", "What do I know about rye?")}
            {draft.select("verb", "What to do", choices(&verbs), "ask")}
            {draft.finish("Ask the wiki")}
        </form>
    }
    .rendered()
}

fn ingest(visit: &Visit, name: &str) -> AnyView {
    let draft = Draft { visit, id: INGEST };
    view! {
        <form method="post" action="/wiki/ingest" enctype="multipart/form-data" id=INGEST class="card stack" data-clear="">
            <input type="hidden" name="workspace" value=name.to_owned() />
            {draft.textarea("text", "Address or text", 3)}
            <div class="field"><label for="ingest-file">"Or a file"</label><input id="ingest-file" type="file" name="file" /></div>
            {draft.optional("title", "Title, if not its own", "")}
            {draft.finish("Add to the wiki")}
        </form>
    }
    .rendered()
}

fn new(visit: &Visit) -> AnyView {
    let draft = Draft { visit, id: "new-wiki" };
    let local = view! {
        <label class="choice"><input type="checkbox" name="local_only#" value="true" />"Show it to no remote model"</label>
    };
    let fields = [
        draft.input("name", "Name", "", "research"),
        draft.optional("folder", "Folder, to keep it in a vault", "~/Vault/Research"),
        local.rendered(),
    ];
    draft.form("wiki_new", "card stack", (fields, draft.finish("Make the workspace")))
}

fn buttons(name: &str) -> AnyView {
    let link = |show: &str| format!("{}&show={show}#upkeep", overview_address(name));
    view! {
        <div class="row">
            <a class="button" href=link("preview")>"Preview a compile"</a>
            <a class="button" href=link("lint")>"Check the links"</a>
            <Act action="wiki_rebuild" with=[("workspace", name.to_owned())] label="Rebuild all" look="quiet" />
        </div>
    }
    .rendered()
}

fn planned(preview: Result<CompilePreview>, name: &str) -> AnyView {
    preview.map_or_else(kit::refusal, |preview| {
        let start = (!preview.notes.is_empty())
            .then(|| view! { <Act action="/wiki/compile" with=[("workspace", name.to_owned())] label="Compile now" look="primary" /> });
        view! { <div id="preview" class="card approval"><div class="payload" dir="auto">{preview.to_string()}</div>{start}</div> }.rendered()
    })
}

fn checked(report: Result<Report>, name: &str) -> AnyView {
    let row = |finding: &Finding| {
        view! { <li><span class="grow"><a href=address(name, &finding.file) dir="auto">{finding.file.clone()}</a><span class="small" dir="auto">{finding.text.clone()}</span></span></li> }
    };
    report.map_or_else(kit::refusal, |report| {
        let rows: Vec<_> = report.findings.iter().take(10 * MOST_LISTED).map(row).collect();
        let more = (rows.len() < report.findings.len())
            .then(|| view! { <p class="small"><code>"matins wiki lint"</code>" lists them all."</p> });
        let list = (!rows.is_empty()).then(|| view! { <ul class="list">{rows}</ul> });
        view! { <div id="findings" class="stack"><p>{report.summary()}</p>{list}{more}</div> }.rendered()
    })
}

/// Articles by name after their index, and the others newest first, since their names begin with a date.
fn listing(
    name: &str,
    files: &[String],
    layer: &'static str,
    heading: &'static str,
    is_whole: bool,
) -> AnyView {
    let mut files: Vec<&String> = files.iter().filter(|file| file.starts_with(layer)).collect();
    if layer == ARTICLES {
        files.sort_by_key(|file| *file != INDEX)
    } else {
        files.reverse()
    }
    let hidden = files.split_off(if is_whole { files.len() } else { files.len().min(MOST_LISTED) }).len();
    let row = |file: &&String| {
        let shown = if *file == INDEX {
            "Index"
        } else {
            file.trim_start_matches(layer).trim_start_matches('/').trim_end_matches(".md")
        };
        view! { <li><a class="grow" href=address(name, file) dir="auto">{shown.to_owned()}</a></li> }
    };
    let all = format!("{}&show={layer}#in-{layer}", overview_address(name));
    let more =
        (hidden > 0).then(|| view! { <a class="button quiet" href=all>{format!("Show {hidden} more")}</a> });
    let rows = files.iter().map(row).collect_view().rendered();
    (!files.is_empty()).then(|| view! { <Section id=format!("in-{layer}") heading><ul class="list">{rows}</ul>{more}</Section> }).rendered()
}
