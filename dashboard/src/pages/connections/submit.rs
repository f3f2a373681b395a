//! Takes any of the forms for connecting. They post to the page that they are on.

use std::collections::HashMap;

use axum::response::Redirect;
use axum::{Extension, Form};
use matins_actions::App;
use matins_domain::{Failure, Field, Place, Registration, Result, Secret, Setup};

use super::attempt::{Attempt, Attempts, Stage};
use crate::visit::Visit;

struct Sent(HashMap<String, String>);

pub async fn submit(
    visit: Visit,
    Extension(attempts): Extension<Attempts>,
    Form(fields): Form<HashMap<String, String>>,
) -> Redirect {
    let sent = Sent(fields);
    let begin = async {
        let attempt = match (sent.text("attempt"), sent.text("again")) {
            (Some(number), _) => sent.answer(attempts.get(number.parse().ok()))?,
            (_, Some(name)) => again(visit.app(), &name)?,
            _ => sent.first(visit.app())?,
        };
        attempts.begin(visit.app(), attempt).await
    };
    match begin.await {
        Ok(number) => Redirect::to(&format!("{}?attempt={number}", visit.path)),
        Err(failure) => visit.go_to(&visit.path, Err(failure)),
    }
}

impl Sent {
    fn text(&self, name: &str) -> Option<String> {
        self.0.get(name).map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
    }

    /// Not trimmed, since a password may end in a space.
    fn secret(&self) -> Option<Secret> {
        self.0.get(Field::SECRET).filter(|text| !text.is_empty()).map(Secret::new)
    }

    fn first(&self, app: &App) -> Result<Attempt> {
        let integration = app.wiring.integration(&self.text("kind").unwrap_or_default())?;
        let description = integration.describe();
        let options =
            description.options.iter().filter_map(|it| Some((it.name.to_owned(), self.text(it.name)?)));
        let typed =
            Setup { target: self.text(Field::TARGET).unwrap_or_default(), options: options.collect() };
        let is_missing = description.needs_target() && typed.target.is_empty();
        Ok(Attempt {
            name: self.text("name"),
            local_only: self.0.contains_key("local_only"),
            sphere: self.text("sphere"),
            offered: self.secret(),
            stage: if is_missing { Stage::Editing } else { Stage::Checking },
            failure: is_missing.then(|| Failure::rephrase("this is needed").in_field(Field::TARGET)),
            ..Attempt::new(integration, typed)
        })
    }

    fn answer(&self, earlier: Option<Attempt>) -> Result<Attempt> {
        let earlier = earlier.ok_or_else(|| {
            Failure::rephrase("that was a while ago, and what you typed is no longer kept")
                .with_fix("Start again.")
        })?;
        if self.0.contains_key("back") {
            return Ok(match (&earlier.stage, earlier.registration) {
                (Stage::SigningIn(_), Some(steps)) => Attempt { stage: Stage::Registering(steps), ..earlier },
                _ => earlier.at(Stage::Editing),
            });
        }
        if let Stage::Registering(registration) = earlier.stage {
            return Ok(self.register(registration, earlier));
        }
        let (secret, chosen) =
            (self.secret().or(earlier.secret), self.0.get("chosen").cloned().or(earlier.chosen));
        Ok(Attempt { secret, chosen, stage: Stage::Checking, failure: None, ..earlier })
    }

    fn register(&self, registration: &'static Registration, mut attempt: Attempt) -> Attempt {
        attempt.registration = Some(registration);
        for option in attempt.description().options.iter().filter(|it| registration.has_field(it.name)) {
            attempt.typed.options.remove(option.name);
            attempt.typed.options.extend(self.text(option.name).map(|text| (option.name.to_owned(), text)));
        }
        let offered = self.secret().or(attempt.offered);
        match registration.fields.first().filter(|field| self.text(field.name).is_none()) {
            Some(missing) => Attempt {
                offered,
                failure: Some(Failure::rephrase("this is needed").in_field(missing.name)),
                ..attempt
            },
            None => Attempt { offered, stage: Stage::Checking, failure: None, ..attempt },
        }
    }
}

/// Goes straight to the question for the secret, or to the vendor, where the settings hold all the rest.
fn again(app: &App, name: &str) -> Result<Attempt> {
    let config = app.config.current();
    let known = config.connection(name)?;
    let integration = app.wiring.integration(&known.connection.kind)?;
    let typed = integration.retype(&known.connection);
    let will_ask = known.connection.account().is_some()
        || integration.describe().secret.is_some_and(|secret| secret.place == Place::WhenAsked);
    Ok(Attempt {
        name: Some(name.to_owned()),
        local_only: known.local_only,
        sphere: super::spheres::chosen(integration.describe(), known.sphere, known.carries)
            .map(str::to_owned),
        is_target_plain: true,
        stage: if will_ask && !typed.target.is_empty() { Stage::Checking } else { Stage::Editing },
        ..Attempt::new(integration, typed)
    })
}
