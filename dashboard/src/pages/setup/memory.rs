//! Where memory lives: in the home, in a connected vault, or in any other folder.

use std::path::Path;

use axum::Form;
use axum::response::Redirect;
use leptos::prelude::*;
use matins_actions::App;
use matins_actions::read::{Basics, BasicsNow, Folders, Passed, SetupStep};
use matins_domain::{Failure, Field, Input, Result, Topic};
use serde::Deserialize;

use super::steps::{footer, heading};
use super::you::configure;
use crate::failure::Page;
use crate::kit::{Rendered, refusal};
use crate::pages::connections::fields::{described, hidden, pick};
use crate::pages::connections::folders::{browse_button, browser, browsing};
use crate::pages::connections::rows::Row;
use crate::visit::{Flash, Visit};

const FORM: &str = "memory";
const KEY: &str = "memory.folder";
const SAVE: &str = "/setup/memory/save";
/// Memory never shares a folder with other notes.
const OWN_FOLDER: &str = "Matins";
const ELSEWHERE: &str = "elsewhere";
const FOLDER: Field = Field::new(
    "folder",
    "Folder",
    Input::Folder,
    "A new or empty one. What is in memory now is copied there",
)
.example("~/Documents/Matins");

pub async fn show(visit: &Visit, browse: Option<String>, news: Option<AnyView>) -> Page {
    let read = |app: &App| {
        let listing = browse.map(|path| app.as_owner().perform(Folders { path }));
        Ok((app.as_owner().perform(Basics {})?, Row::all(app)?, listing))
    };
    let (basics, rows, listing) = visit.ask(read).await?;
    let (question, onward) = match listing {
        Some(listing) => {
            let choose = |path: &Path| {
                let place = hidden("place", path.join(OWN_FOLDER).display());
                view! { <form method="post" action=SAVE>{place}<button class="primary">"Make a folder for it here"</button></form> }.rendered()
            };
            ((browser(listing, choose), visit.refusal(FORM).cloned().map(refusal)).rendered(), None)
        }
        None => (
            places(visit, &basics, &rows),
            Some(view! { <button class="primary" form=FORM>"Continue"</button> }.rendered()),
        ),
    };
    let step = SetupStep::Memory;
    visit
        .step(
            step,
            (news, heading(step), browsing(().rendered()), question, footer(step, onward, true)).rendered(),
        )
        .await
}

fn places(visit: &Visit, basics: &BasicsNow, rows: &[Row]) -> AnyView {
    let saved = basics.settings.get(KEY).cloned().unwrap_or_default();
    let vault = |row: &Row| {
        row.description.filter(|description| {
            description.topic == Topic::Notes && description.kind != matins_domain::wiki::KIND
        })?;
        let folder = Path::new(row.state.target.as_ref()?).join(OWN_FOLDER).display().to_string();
        Some((folder.clone(), format!("Among your notes in “{}”", row.state.name), folder))
    };
    let in_home =
        (String::new(), "With Matins's own data".to_owned(), basics.memory_in_home.display().to_string());
    let mut places: Vec<_> = [in_home].into_iter().chain(rows.iter().filter_map(vault)).collect();
    if places.iter().all(|(value, ..)| *value != saved) {
        places.push((saved.clone(), "Where it is now".to_owned(), saved.clone()));
    }
    places.push((ELSEWHERE.to_owned(), "Somewhere else".to_owned(), String::new()));

    let chosen = visit.typed(FORM, "place").unwrap_or(saved);
    let (error, other_error) = match visit.refusal(FORM).cloned() {
        error if chosen == ELSEWHERE => (error, None),
        error => (None, error),
    };
    let row = |(value, label, detail): (String, String, String)| {
        pick("place", value.clone(), label, detail, value == chosen)
    };
    let rows = places.into_iter().map(row).collect_view();
    let folder =
        described(FOLDER.name, &FOLDER, &visit.typed(FORM, FOLDER.name).unwrap_or_default(), error, false);
    view! {
        <form class="connect" id=FORM method="post" action=SAVE>
            <fieldset aria-label="Where memory lives" class="picks tall">{rows}</fieldset>
            {other_error.map(refusal)}
            <div class="card connect elsewhere">{folder}<div class="row">{browse_button()}</div></div>
        </form>
    }
    .rendered()
}

#[derive(Deserialize)]
pub struct Chosen {
    place: String,
    #[serde(default)]
    folder: String,
}

pub async fn save(visit: Visit, Form(chosen): Form<Chosen>) -> Redirect {
    let typed =
        vec![("place".to_owned(), chosen.place.clone()), (FOLDER.name.to_owned(), chosen.folder.clone())];
    match visit.ask(|app| move_memory(app, chosen)).await {
        Ok(text) => visit.pass(SetupStep::Memory, Passed::Done, text).await,
        Err(failure) => visit.back(Flash {
            failure: Some(failure),
            form: Some(FORM.to_owned()),
            typed,
            ..Flash::default()
        }),
    }
}

fn move_memory(app: &App, Chosen { place, folder }: Chosen) -> Result<String> {
    let folder = match (place.as_str(), folder.trim()) {
        (ELSEWHERE, "") => return Err(Failure::rephrase("name a folder, or choose another place")),
        (ELSEWHERE, folder) | (folder, _) => folder.to_owned(),
    };
    if app.as_owner().perform(Basics {})?.settings.get(KEY) == Some(&folder) {
        return Ok(String::new());
    }
    configure(app, KEY, folder)?;
    Ok(format!("Memory now lives in {}.", app.memory().folder().display()))
}
