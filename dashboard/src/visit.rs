//! One request from the owner's browser, and how a form's outcome reaches the next page.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::{Arc, Mutex, PoisonError};

use axum::extract::FromRequestParts;
use axum::http::Uri;
use axum::http::header::REFERER;
use axum::http::request::Parts;
use axum::response::Redirect;
use matins_actions::App;
use matins_domain::{Explain, Failure, Id, Result};

use crate::Host;

/// In an address, the number of the flash that its page is to show.
const FLASH: &str = "said=";
const FLASHES_KEPT: usize = 8;

pub struct Site {
    pub app: Arc<App>,
    pub host: Arc<dyn Host>,
    pub flashes: Flashes,
}

/// Each is shown once. They are kept here and not in the address, so no link can put words on a page.
#[derive(Default)]
pub struct Flashes(Mutex<(u64, VecDeque<(u64, Flash)>)>);

#[derive(Clone, Default)]
pub struct Flash {
    /// The daemon's confirmation, or nothing.
    pub text: String,
    pub undo: Option<Id>,
    pub failure: Option<Failure>,
    /// The id of a form that shows its own failure, and what was typed into it.
    pub form: Option<String>,
    pub typed: Vec<(String, String)>,
}

impl From<Result<String>> for Flash {
    fn from(outcome: Result<String>) -> Self {
        Self {
            failure: outcome.as_ref().err().cloned(),
            text: outcome.unwrap_or_default(),
            ..Self::default()
        }
    }
}

#[derive(Clone)]
pub struct Visit {
    site: Arc<Site>,
    pub path: String,
    pub flash: Flash,
    /// The page that the form was on.
    referrer: String,
}

impl FromRequestParts<Arc<Site>> for Visit {
    type Rejection = Infallible;

    async fn from_request_parts(request: &mut Parts, site: &Arc<Site>) -> Result<Self, Infallible> {
        let number = request
            .uri
            .query()
            .unwrap_or_default()
            .split('&')
            .find_map(|pair| pair.strip_prefix(FLASH)?.parse().ok());
        let (_, flashes) = &mut *site.flashes.0.lock().unwrap_or_else(PoisonError::into_inner);
        let flash = flashes
            .iter()
            .position(|(known, _)| Some(*known) == number)
            .and_then(|place| flashes.remove(place));
        let referrer = request.headers.get(REFERER).and_then(|value| Uri::try_from(value.as_bytes()).ok());
        Ok(Self {
            site: site.clone(),
            path: request.uri.path().to_owned(),
            flash: flash.map(|(_, flash)| flash).unwrap_or_default(),
            referrer: referrer.as_ref().map_or_else(|| "/".to_owned(), without_flash),
        })
    }
}

/// Only ever a path of this site.
fn without_flash(uri: &Uri) -> String {
    let path = format!("/{}", uri.path().trim_start_matches(['/', '\\']));
    let pairs: Vec<&str> = uri
        .query()
        .unwrap_or_default()
        .split_terminator('&')
        .filter(|pair| !pair.starts_with(FLASH))
        .collect();
    if pairs.is_empty() { path } else { format!("{path}?{}", pairs.join("&")) }
}

impl Visit {
    pub fn app(&self) -> &Arc<App> {
        &self.site.app
    }

    /// Actions block, so they run off the server's thread.
    pub async fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&App) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.ask_host(|app, _| work(app)).await
    }

    pub async fn ask_host<T: Send + 'static>(
        &self,
        work: impl FnOnce(&App, &dyn Host) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let site = self.site.clone();
        tokio::task::spawn_blocking(move || work(&site.app, &*site.host))
            .await
            .or_wait("the request was cut short")?
    }

    /// After a form: back to its page. A redirect keeps the fragment of the form's address (RFC 9110, 10.2.2).
    pub fn back(&self, flash: impl Into<Flash>) -> Redirect {
        self.go_to(&self.referrer, flash)
    }

    pub fn go_to(&self, address: &str, flash: impl Into<Flash>) -> Redirect {
        let (count, flashes) = &mut *self.site.flashes.0.lock().unwrap_or_else(PoisonError::into_inner);
        *count += 1;
        flashes.push_front((*count, flash.into()));
        flashes.truncate(FLASHES_KEPT);
        Redirect::to(&format!("{address}{}{FLASH}{count}", if address.contains('?') { '&' } else { '?' }))
    }

    /// Why the form with this id was just refused.
    pub fn refusal(&self, form: &str) -> Option<&Failure> {
        self.flash.failure.as_ref().filter(|_| self.flash.form.as_deref() == Some(form))
    }

    /// What was typed into a field of that form.
    pub fn typed(&self, form: &str, field: &str) -> Option<String> {
        self.refusal(form)?;
        self.flash.typed.iter().find(|(name, _)| name == field).map(|(_, value)| value.clone())
    }
}
