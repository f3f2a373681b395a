//! The editor. Its form carries the text that was opened, which is what a save is merged against.

use axum::Form;
use axum::extract::Path;
use axum::response::{Html, Redirect};
use leptos::prelude::*;
use matins_actions::change::SavePage;
use matins_actions::read::{Clash, Clashes, Clashing, PageText, Pages};
use serde::Deserialize;

use crate::failure::Page;
use crate::kit::{Explained, Markdown, Problem, Rendered, Wiki, in_textarea, page_address};
use crate::visit::{Flash, Visit};

pub const FORM: &str = "editor";

pub async fn show(visit: &Visit, page: PageText, files: &[String]) -> AnyView {
    let PageText { file, text, too_long } = page;
    let refusal = visit.refusal(FORM).cloned();
    if let Some(failure) = too_long.filter(|_| refusal.is_none()) {
        return view! { <Problem failure /> }.rendered();
    }
    let [base, text] =
        ["base", "text"].map(|field| visit.typed(FORM, field).or(text.clone()).unwrap_or_default());
    let mut clashing = None;
    if refusal.is_some() {
        let edit = Clashes { file: file.clone(), base: base.clone(), text: text.clone() };
        // If this fails, so did the save, and that failure is shown.
        clashing = visit.ask(|app| app.as_owner().perform(edit)).await.ok();
    }
    let choice = clashing.filter(|clashing| !clashing.clashes.is_empty()).map(choice);
    let refusal = refusal
        .map(|failure| view! { <p class="error" role="alert" tabindex="-1"><Explained failure /></p> });
    let address = page_address(&file);
    let panes = view! {
        <div id="panes" class="panes">
            <textarea name="text" dir="auto" aria-label="Text of the page" placeholder="Write in Markdown. Link to a page with [[its name]]." data-preview="preview">
                {in_textarea(&text)}
            </textarea>
            <section class="card" aria-label="Preview">
                <h2>"Preview"</h2>
                <div id="preview"><Markdown text=text.clone() wiki=Wiki::new(&file, files) /></div>
            </section>
        </div>
    }
    .rendered();
    view! {
        <form id=FORM class="stack" method="post" action=address.clone() autocomplete="off" data-still data-guard>
            <input type="hidden" name="file" value=file />
            <input type="hidden" name="base" value=base />
            <div class="row saving"><button class="primary">"Save"</button><a class="button quiet" href=address.clone()>"Cancel"</a></div>
            {refusal}
            {choice}
            {panes}
        </form>
    }
    .rendered()
}

fn choice(Clashing { clashes, seen }: Clashing) -> AnyView {
    let side = |heading: &'static str, text: String| {
        let text = if text.is_empty() { "(removed)".to_owned() } else { text };
        view! { <div><h2>{heading}</h2><div class="diff"><span dir="auto">{text}</span></div></div> }
            .rendered()
    };
    let clash = |Clash { typed, on_disk }| view! { <div class="panes">{side("Yours", typed)} {side("On disk", on_disk)}</div> };
    view! {
        <div id="clashes" class="card approval">
            {clashes.into_iter().map(clash).collect_view()}
            <input type="hidden" name="seen" value=seen.to_string() />
            <div class="row">
                <button class="tinted" name="keep" value="both">"Keep both"</button>
                <button name="keep" value="typed">"Keep yours"</button>
                <span class="small">"Either way, what is on disk stays in the history."</span>
            </div>
        </div>
    }
    .rendered()
}

pub async fn save(visit: Visit, Path(file): Path<String>, Form(save): Form<SavePage>) -> Redirect {
    let address = page_address(&file);
    let typed = vec![("base".to_owned(), save.base.clone()), ("text".to_owned(), save.text.clone())];
    match visit.ask(|app| app.as_owner().perform(save)).await {
        Ok(saved) => visit.go_to(&address, Flash { text: saved.text, undo: saved.undo, ..Flash::default() }),
        Err(failure) => {
            let flash =
                Flash { failure: Some(failure), form: Some(FORM.to_owned()), typed, ..Flash::default() };
            visit.go_to(&(address + "?edit"), flash)
        }
    }
}

#[derive(Deserialize)]
pub struct Draft {
    file: String,
    text: String,
}

/// A fragment for the script. It changes nothing, and is a POST only for the length of its text.
pub async fn preview(visit: Visit, Form(Draft { file, text }): Form<Draft>) -> Page {
    let files = visit.ask(|app| app.as_owner().perform(Pages {})).await?;
    Ok(Html(view! { <Markdown text wiki=Wiki::new(&file, &files) /> }.to_html()))
}
