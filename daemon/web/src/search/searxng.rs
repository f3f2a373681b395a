//! A SearXNG instance, through `GET /search?format=json`.

use async_trait::async_trait;
use matins_domain::text::one_line;
use matins_domain::{
    Connection, Description, Dialog, Failure, Field, Input, Integration, Page, Place, Port, Purpose, Result,
    SearchEngine, Secret, Setup, Topic,
};
use matins_net::http;
use reqwest::{Response, StatusCode};
use serde::Deserialize;
use url::Url;

use super::{Hit, Settings};

static DESCRIPTION: Description = Description {
    kind: "searxng",
    purpose: Purpose::Search,
    topic: Topic::Web,
    title: "SearXNG",
    about: "Search the web through a SearXNG instance",
    target: Some(
        Field::new(
            "url",
            "Address",
            Input::Address,
            "The instance's front page; a secret given on stdin is its USER:PASSWORD",
        )
        .hint("The instance's front page. It must have JSON output turned on")
        .example("https://search.example.org"),
    ),
    options: &[],
    secret: Some(Field::secret("Login", Place::Advanced, "As USER:PASSWORD, if it is behind one")),
    keys: &["target"],
};

pub struct SearxngIntegration;

#[async_trait(?Send)]
impl Integration for SearxngIntegration {
    fn describe(&self) -> &'static Description {
        &DESCRIPTION
    }

    async fn connect(&self, request: &Setup, dialog: &mut dyn Dialog) -> Result<Connection> {
        let secret = dialog.offered_secret();
        let searxng = Searxng::new(&request.target, secret.as_ref())?;
        super::probe(&searxng).await?;
        Connection::new("searxng", DESCRIPTION.kind, &Settings { target: searxng.base.into() }, secret)
    }

    async fn check(&self, connection: &Connection) -> Result<()> {
        super::probe(&Searxng::of(connection)?).await
    }

    fn open(&self, connection: &Connection) -> Result<Port> {
        Ok(Port::Search(Box::new(Searxng::of(connection)?)))
    }
}

struct Searxng {
    base: Url,
    /// For a reverse proxy in front of it; SearXNG itself has no accounts.
    login: Option<(String, Secret)>,
}

impl Searxng {
    fn new(base: &str, secret: Option<&Secret>) -> Result<Self> {
        let login = secret.map(|secret| {
            let pair = secret.expose().trim_start_matches('\u{feff}').trim().split_once(':');
            pair.map(|(user, password)| (user.to_owned(), Secret::new(password)))
                .ok_or_else(|| Failure::sign_in("the secret for SearXNG is not of the form USER:PASSWORD"))
        });
        Ok(Self { base: http::base_url(base, "SearXNG's address")?, login: login.transpose()? })
    }

    fn of(connection: &Connection) -> Result<Self> {
        Self::new(&connection.parse_settings::<Settings>()?.target, connection.secret.as_ref())
    }
}

#[derive(Deserialize)]
struct Answer {
    results: Vec<Hit>,
    /// Each is a name and a reason.
    #[serde(default)]
    unresponsive_engines: Vec<Vec<String>>,
}

#[async_trait(?Send)]
impl SearchEngine for Searxng {
    async fn search(&self, query: &str, limit: usize) -> Result<Vec<Page>> {
        let query = without_commands(&super::tidy_query(query)?);
        let mut request = super::get(&self.base, "search", &[("q", &query), ("format", "json")])?;
        if let Some((user, password)) = &self.login {
            request = request.basic_auth(user, Some(password.expose()));
        }
        let answer: Answer = super::json(accept(super::send(request).await?)?, "SearXNG").await?;
        // It answers 200 even when every engine behind it has failed.
        if answer.results.is_empty() && !answer.unresponsive_engines.is_empty() {
            let engines: Vec<_> = answer.unresponsive_engines.iter().map(|it| it.join(": ")).collect();
            let engines = one_line(&engines.join(", "), 200);
            return Err(Failure::wait(format_args!("SearXNG found nothing, and engines failed ({engines})")));
        }
        Ok(super::pages(answer.results, limit))
    }
}

/// SearXNG takes a word as a command by its first character: `!` picks an engine, `!!` redirects to
/// another site, `:` sets the language and `<` a timeout. In quotes the word is searched for.
fn without_commands(query: &str) -> String {
    let word =
        |word: &str| if word.starts_with(['!', ':', '<']) { format!("\"{word}\"") } else { word.into() };
    query.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

fn accept(response: Response) -> Result<Response> {
    let status = response.status();
    http::accept(response).map_err(|failure| match status {
        StatusCode::FORBIDDEN => {
            Failure::fix(format_args!("{failure}, as SearXNG does when JSON output is off"))
                .with_fix("Add `json` to `search.formats` in its settings.yml, and restart it.")
        }
        StatusCode::UNAUTHORIZED => {
            failure.with_fix("Connect again, with USER:PASSWORD on `--secret-stdin`.")
        }
        StatusCode::NOT_FOUND => {
            failure.with_fix("Connect the address of its front page, without `/search`.")
        }
        StatusCode::TOO_MANY_REQUESTS => failure.with_fix(
            "If it lasts, add this machine to `botdetection.ip_lists.pass_ip` in its limiter.toml.",
        ),
        _ => failure,
    })
}
