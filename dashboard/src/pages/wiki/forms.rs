//! The forms that take a file, or need a model.

use std::collections::HashMap;

use axum::Form;
use axum::extract::Multipart;
use axum::extract::multipart::MultipartError;
use axum::response::Redirect;
use matins_actions::change::Confirmation;
use matins_actions::wiki::{Inquiry, WikiIngest, WikiIngestFile, is_address};
use matins_domain::{Failure, File, Result};
use serde::Deserialize;

use super::{address, overview_address};
use crate::visit::{Flash, Visit};

pub(super) const INGEST: &str = "ingest";
pub(super) const RESEARCH: &str = "research";

/// Each field's bytes by its name, and the name of the file.
async fn read(mut form: Multipart) -> Result<(HashMap<String, Vec<u8>>, String), MultipartError> {
    let (mut fields, mut file_name) = (HashMap::new(), String::new());
    while let Some(field) = form.next_field().await? {
        file_name.extend(field.file_name());
        fields.insert(field.name().unwrap_or_default().to_owned(), field.bytes().await?.into());
    }
    Ok((fields, file_name))
}

pub(super) async fn ingest(visit: Visit, form: Multipart) -> Redirect {
    let refused = |failure, typed| Flash {
        failure: Some(failure),
        form: Some(INGEST.to_owned()),
        typed,
        ..Flash::default()
    };
    let Ok((mut fields, path)) = read(form).await else {
        let cause = format!("that did not arrive whole; a file can have {} MB", File::LARGEST / 1_000_000);
        return visit.back(refused(Failure::rephrase(cause), Vec::new()));
    };
    let bytes = fields.remove("file");
    let [workspace, text, title] = ["workspace", "text", "title"]
        .map(|name| String::from_utf8_lossy(&fields.remove(name).unwrap_or_default()).into_owned());
    let typed = vec![("text".to_owned(), text.clone()), ("title".to_owned(), title.clone())];
    let (workspace, title) = (Some(workspace), Some(title));
    let saved = visit.ask(move |app| match (path.is_empty(), text.trim()) {
        (false, "") => app.as_owner().perform(WikiIngestFile { path, title, workspace, bytes }),
        (false, _) => Err(Failure::rephrase("give a file or a text, and not both")),
        (true, words) => {
            let (url, text) =
                if is_address(words) { (Some(words.to_owned()), None) } else { (None, Some(text.clone())) };
            app.as_owner().perform(WikiIngest { url, text, title, workspace, ..WikiIngest::default() })
        }
    });
    visit.back(match saved.await {
        Ok(Confirmation { text, undo, .. }) => Flash { text, undo, ..Flash::default() },
        Err(failure) => refused(failure, typed),
    })
}

#[derive(Deserialize)]
pub(super) struct Compile {
    workspace: String,
}

pub(super) async fn compile(visit: Visit, Form(Compile { workspace }): Form<Compile>) -> Redirect {
    let overview = overview_address(&workspace);
    visit.go_to(&overview, visit.ask_host(move |_, host| host.compile_wiki(&workspace)).await)
}

#[derive(Deserialize)]
pub(super) struct Research {
    workspace: String,
    verb: String,
    words: String,
}

pub(super) async fn research(
    visit: Visit,
    Form(Research { workspace, verb, words }): Form<Research>,
) -> Redirect {
    let typed = vec![("verb".to_owned(), verb.clone()), ("words".to_owned(), words.clone())];
    let inquiry = match verb.as_str() {
        "trace" => Ok(Inquiry::Trace(words)),
        "connect" => Inquiry::connecting(&words),
        _ => Ok(Inquiry::Ask(words)),
    };
    let name = workspace.clone();
    match visit.ask_host(move |_, host| host.research(&name, inquiry?)).await {
        Ok((file, remark)) => {
            visit.go_to(&address(&workspace, &file), Flash { text: remark, ..Flash::default() })
        }
        Err(failure) => visit.back(Flash {
            failure: Some(failure),
            form: Some(RESEARCH.to_owned()),
            typed,
            ..Flash::default()
        }),
    }
}
