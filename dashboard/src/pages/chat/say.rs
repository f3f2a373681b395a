//! Takes the owner's message, and the files that come with it.

use axum::Form;
use axum::extract::Multipart;
use axum::extract::multipart::MultipartError;
use axum::response::Redirect;
use matins_domain::text::{of_file, one_line};
use matins_domain::{Failure, Incoming, Result};
use serde::Deserialize;

use super::COMPOSER;
use crate::visit::{Flash, Visit};

pub const LARGEST_REQUEST: usize = 1 << 20;
/// As much as a model is given of what was passed on.
const MOST_ATTACHED: usize = 20_000;

pub async fn compose(visit: Visit, form: Multipart) -> Redirect {
    let mut incoming = Incoming::default();
    let outcome = match read(form, &mut incoming).await {
        Ok(()) if incoming.text.trim().is_empty() && incoming.quoted.is_none() => Ok(()),
        Ok(()) => say(&visit, incoming.clone()).await,
        refused => refused,
    };
    let typed = vec![("text".to_owned(), incoming.text)];
    visit.go_to(
        "/chat",
        Flash { failure: outcome.err(), form: Some(COMPOSER.to_owned()), typed, ..Flash::default() },
    )
}

#[derive(Deserialize)]
pub struct Press {
    text: String,
}

/// A button that says something, on any page.
pub async fn press(visit: Visit, Form(Press { text }): Form<Press>) -> Redirect {
    visit.go_to("/chat", say(&visit, Incoming { text, ..Incoming::default() }).await.map(|()| String::new()))
}

async fn say(visit: &Visit, incoming: Incoming) -> Result<()> {
    visit.ask_host(|_, host| host.say(incoming)).await
}

/// A file is outside text, whoever wrote it.
async fn read(mut form: Multipart, incoming: &mut Incoming) -> Result<()> {
    let too_much = || {
        Failure::rephrase(format_args!("attachments can have {} kB of text in all", MOST_ATTACHED / 1000))
            .with_fix("Drop a larger file into the inbox folder of memory, where it can be searched.")
    };
    let broken = |error: MultipartError| match error.status() {
        axum::http::StatusCode::PAYLOAD_TOO_LARGE => too_much(),
        _ => Failure::rephrase(format_args!("the message did not arrive whole: {error}")),
    };
    while let Some(field) = form.next_field().await.map_err(broken)? {
        let name = field.file_name().map(|name| one_line(name, 80));
        let text = of_file(&field.bytes().await.map_err(broken)?);
        match (name, text) {
            (None, text) => incoming.text = text.unwrap_or_default(),
            (Some(name), _) if name.is_empty() => {}
            (Some(name), Some(text)) => {
                *incoming.quoted.get_or_insert_default() += &format!("{name}\n\n{text}\n\n")
            }
            (Some(name), None) => {
                return Err(Failure::rephrase(format_args!(
                    "{name} is not a UTF-8 text file, and only those can be read"
                )));
            }
        }
    }
    if incoming.quoted.as_ref().is_some_and(|quoted| quoted.len() > MOST_ATTACHED) {
        Err(too_much())
    } else {
        Ok(())
    }
}
