//! Reading a page, and searching the web. An address or a query can carry anything out, so each
//! needs the owner unless it is their own words.

use matins_domain::text::head;
use matins_domain::{Connection, Failure, Label, Page, Port, Purpose, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use super::wait_for;
use crate::gate::{Cleared, Proposal, wording};
use crate::{Action, App, Effect, Mandate};

const MOST_TEXT: usize = 8000;
const RESULTS: usize = 6;

/// Read a web page. An address that the owner did not type needs their approval.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct WebFetch {
    pub url: String,
}

impl Action for WebFetch {
    const NAME: &str = "web_fetch";
    const EFFECT: Effect = Effect::Outward;
    type Output = Page;

    fn run(self, cleared: &Cleared) -> Result<Page> {
        // Even a failure may quote the server.
        cleared.quotes(&Label::OUTSIDE);
        let (app, url) = (cleared.app, self.parse()?);
        let allowed = app.config.current().settings.allowed_hosts.clone();
        let page = wait_for(async || app.wiring.fetcher.fetch(url.as_str(), &allowed).await)?;
        let text = cleared.mask(&page.title, head(&page.text, 2 * MOST_TEXT));
        Ok(Page { text: head(&text, MOST_TEXT).to_owned(), ..page })
    }

    fn effect(&self, mandate: &Mandate) -> Effect {
        let is_typed = self.parse().is_ok_and(|asked| wording::has_address(&mandate.terms.typed, &asked));
        if is_typed { Effect::Read } else { Self::EFFECT }
    }

    fn propose(&mut self, _: &Cleared) -> Result<Proposal> {
        let url = self.parse()?;
        let host = url.host_str().unwrap_or_default();
        let destinations = vec![url.port().map_or_else(|| host.to_owned(), |port| format!("{host}:{port}"))];
        Ok(Proposal { shown: format!("Fetch {url}"), destinations })
    }
}

impl WebFetch {
    pub(crate) fn parse(&self) -> Result<Url> {
        wording::address(&self.url)
            .filter(|url| ["http", "https"].contains(&url.scheme()))
            .ok_or_else(|| Failure::rephrase("only an http or https address can be fetched"))
    }
}

/// Search the web. Use the owner's own words, or it may need their approval.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct WebSearch {
    pub query: String,
}

impl Action for WebSearch {
    const NAME: &str = "search_web";
    const EFFECT: Effect = Effect::Outward;
    type Output = Vec<Page>;

    fn run(self, cleared: &Cleared) -> Result<Vec<Page>> {
        cleared.quotes(&Label::OUTSIDE);
        let (app, provider) = (cleared.app, provider(cleared.app)?);
        wait_for(async || match app.wiring.open(&provider)? {
            Port::Search(engine) => engine.search(&self.query, RESULTS).await,
            _ => Err(Failure::fix("it is not a search provider")),
        })
    }

    fn effect(&self, mandate: &Mandate) -> Effect {
        if mandate.is_owners_wording(&self.query) { Effect::Read } else { Self::EFFECT }
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        let name = provider(cleared.app)?.name;
        Ok(Proposal { shown: format!("Search {name} for {}", json!(self.query)), destinations: vec![name] })
    }
}

fn provider(app: &App) -> Result<Connection> {
    app.wiring.serving(&app.config.current(), Purpose::Search).next().cloned().ok_or_else(|| {
        Failure::fix("no search provider is connected")
            .with_fix("Run `matins connect searxng URL` or `matins connect brave`.")
    })
}
