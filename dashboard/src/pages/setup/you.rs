//! The first step: a name, a zone, a language and quiet hours.

use axum::Form;
use axum::response::Redirect;
use jiff::tz::TimeZone;
use leptos::prelude::*;
use matins_actions::App;
use matins_actions::change::{Configure, Introduce};
use matins_actions::read::{Basics, Passed, SetupStep};
use matins_domain::{Failure, Result};

use super::steps::{footer, heading};
use crate::failure::Page;
use crate::kit::Rendered;
use crate::pages::connections::fields::{Ties, labelled, select};
use crate::visit::{Flash, Visit};

const FORM: &str = "you";
const NAME: &str = "name";
/// Those that the brief has its own words in.
const LANGUAGES: [(&str, &str); 4] =
    [("English", "English"), ("German", "Deutsch"), ("French", "Français"), ("Spanish", "Español")];

pub async fn show(visit: &Visit) -> Page {
    let (basics, zones) = visit.ask(|app| Ok((app.as_owner().perform(Basics {})?, zones()))).await?;
    let field = |name: &'static str, label, hint, control: &dyn Fn(&'static str, Ties, String) -> AnyView| {
        let saved = basics.settings.get(name).unwrap_or(&basics.name);
        let value = visit.typed(FORM, name).unwrap_or_else(|| saved.clone());
        let error = visit.refusal(FORM).filter(|failure| failure.field.as_deref() == Some(name));
        labelled(name, label, hint, error.cloned(), |ties| control(name, ties, value))
    };
    let languages = LANGUAGES.map(|(value, label)| (value.to_owned(), label.to_owned()));
    let fields = view! {
        {field(NAME, "Your name", "", &input)}
        <div class="fields">
            {field("timezone", "Time zone", "", &|name, ties, value| menu(name, ties, &zones, value))}
            {field("language", "Language of messages", "", &|name, ties, value| menu(name, ties, &languages, value))}
        </div>
        <div class="fields close">
            {field("quiet_hours.start", "Quiet from", "", &input)}
            {field("quiet_hours.end", "Until", "", &input)}
            <p class="small">"Only your own reminders and meeting alerts arrive during quiet hours."</p>
        </div>
    };
    let onward = view! { <button class="primary" form=FORM>"Continue"</button> };
    let content = view! {
        {heading(SetupStep::You)}
        <form class="card connect" id=FORM method="post" action="/setup/you/save">{fields.rendered()}</form>
        {footer(SetupStep::You, Some(onward.rendered()), true)}
    };
    visit.step(SetupStep::You, content.rendered()).await
}

fn input(name: &'static str, Ties { id, described_by, invalid }: Ties, value: String) -> AnyView {
    let (kind, is_name) = (if name == NAME { "text" } else { "time" }, name == NAME);
    view! {
        <input id=id name=name type=kind value=value autofocus=is_name autocomplete=is_name.then_some("name") aria-describedby=described_by aria-invalid=invalid />
    }
    .rendered()
}

/// A value that was set elsewhere stays among the options.
fn menu(name: &'static str, ties: Ties, options: &[(String, String)], value: String) -> AnyView {
    let other = options.iter().all(|(known, _)| *known != value).then(|| (value.clone(), value.clone()));
    select(name, ties, other.into_iter().chain(options.iter().cloned()), &value)
}

fn zones() -> Vec<(String, String)> {
    let detected = format!("{} (detected)", TimeZone::system().iana_name().unwrap_or("This machine's"));
    let is_usual =
        |name: &String| name.contains('/') && name.starts_with(char::is_uppercase) || name == "UTC";
    let mut names: Vec<String> =
        jiff::tz::db().available().map(|name| name.to_string()).filter(is_usual).collect();
    names.sort();
    [("system".to_owned(), detected)]
        .into_iter()
        .chain(names.into_iter().map(|it| (it.clone(), it)))
        .collect()
}

pub async fn save(visit: Visit, Form(typed): Form<Vec<(String, String)>>) -> Redirect {
    let fields = typed.clone();
    match visit.ask(|app| save_changed(app, fields)).await {
        Ok(()) => visit.pass(SetupStep::You, Passed::Done, String::new()).await,
        Err(failure) => {
            let form = failure.field.as_ref().map(|_| FORM.to_owned());
            visit.back(Flash { failure: Some(failure), form, typed, ..Flash::default() })
        }
    }
}

fn save_changed(app: &App, fields: Vec<(String, String)>) -> Result<()> {
    let (owner, saved) = (app.as_owner(), app.as_owner().perform(Basics {})?);
    for (key, value) in fields {
        if key == NAME && value.trim() != saved.name {
            owner.perform(Introduce { name: value }).map_err(|failure| failure.in_field(NAME))?;
        } else if saved.settings.get(key.as_str()).is_some_and(|saved| *saved != value) {
            configure(app, &key, value)?;
        }
    }
    Ok(())
}

/// A failure stands beside its field, so it need not name the setting.
pub fn configure(app: &App, key: &str, value: String) -> Result<()> {
    let beside_field = |failure: Failure| {
        let cause = failure.cause.trim_start_matches(&format!("{key}: ")).replace("\"\" is", "that is");
        Failure { cause, ..failure }.in_field(key)
    };
    app.as_owner().perform(Configure { key: key.to_owned(), value }).map(drop).map_err(beside_field)
}
