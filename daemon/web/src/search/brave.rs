//! The Brave Search API, through `GET /res/v1/web/search`.

use std::time::Duration;

use async_trait::async_trait;
use matins_domain::{
    Connection, Description, Dialog, Failure, Field, Input, Integration, Page, Place, Port, Purpose, Result,
    SearchEngine, Secret, Setup, Topic,
};
use matins_net::http;
use reqwest::Response;
use reqwest::header::HeaderMap;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::{Hit, MAX_RESULTS, Settings};

const API_URL: &str = "https://api.search.brave.com";
const PROVIDER: &str = "Brave Search";
const KEY: &str = "the Brave Search API key";
const NEW_KEY: &str = "Run `matins connect brave` with a key from api-dashboard.search.brave.com.";

static DESCRIPTION: Description = Description {
    kind: "brave",
    purpose: Purpose::Search,
    topic: Topic::Web,
    title: "Brave Search",
    about: "Search the web through the Brave Search API",
    target: None,
    options: &[Field::new(
        "api-url",
        "API address",
        Input::Address,
        "In place of https://api.search.brave.com",
    )
    .advanced()],
    secret: Some(Field::secret(
        "API key",
        Place::Main,
        "Make one at https://api-dashboard.search.brave.com.",
    )),
    keys: &["target"],
};

pub struct BraveIntegration;

#[async_trait(?Send)]
impl Integration for BraveIntegration {
    fn describe(&self) -> &'static Description {
        &DESCRIPTION
    }

    async fn connect(&self, request: &Setup, dialog: &mut dyn Dialog) -> Result<Connection> {
        let brave = Brave::new(request.option("api-url").unwrap_or(API_URL), &dialog.secret(KEY)?)?;
        super::probe(&brave).await?;
        Connection::new("brave", DESCRIPTION.kind, &Settings { target: brave.base.into() }, Some(brave.key))
    }

    async fn check(&self, connection: &Connection) -> Result<()> {
        super::probe(&Brave::of(connection)?).await
    }

    fn open(&self, connection: &Connection) -> Result<Port> {
        Ok(Port::Search(Box::new(Brave::of(connection)?)))
    }

    fn retype(&self, connection: &Connection) -> Setup {
        let address = connection.setting("target").map(|address| ("api-url".to_owned(), address.to_owned()));
        Setup { options: address.into_iter().collect(), ..Setup::default() }
    }
}

struct Brave {
    base: Url,
    key: Secret,
}

impl Brave {
    fn new(base: &str, key: &Secret) -> Result<Self> {
        Ok(Self { base: http::base_url(base, "the API's address")?, key: http::token(key, KEY)? })
    }

    fn of(connection: &Connection) -> Result<Self> {
        let missing = || Failure::sign_in(format_args!("{KEY} is not among the secrets")).with_fix(NEW_KEY);
        let key = connection.secret.as_ref().ok_or_else(missing)?;
        Self::new(&connection.parse_settings::<Settings>()?.target, key)
    }
}

#[derive(Deserialize)]
struct Answer {
    /// Left out when nothing was found.
    web: Option<Web>,
}

#[derive(Deserialize)]
struct Web {
    results: Vec<Hit>,
}

#[async_trait(?Send)]
impl SearchEngine for Brave {
    async fn search(&self, query: &str, limit: usize) -> Result<Vec<Page>> {
        let (query, count) = (super::tidy_query(query)?, limit.clamp(1, MAX_RESULTS).to_string());
        let parameters =
            [("q", &*query), ("count", &count), ("result_filter", "web"), ("text_decorations", "false")];
        let request = super::get(&self.base, "res/v1/web/search", &parameters)?;
        let response = super::send(request.header("X-Subscription-Token", self.key.expose())).await?;
        if !response.status().is_success() {
            return Err(refusal(response).await);
        }
        let answer: Answer = super::json(response, PROVIDER).await?;
        Ok(super::pages(answer.web.map(|web| web.results).unwrap_or_default(), limit))
    }
}

async fn refusal(response: Response) -> Failure {
    let status = response.status();
    let retry_after = http::retry_after(response.headers()).or_else(|| limit_reset(response.headers()));
    let body: Value = super::json(response, PROVIDER).await.unwrap_or_default();
    // The error's own text is left out, since it may quote the request.
    let cause = format!("{PROVIDER} answered {status}");
    match (status.as_u16(), body["error"]["code"].as_str()) {
        // A wrong key gets 422, like a wrong parameter.
        (401 | 403, _) | (_, Some("SUBSCRIPTION_TOKEN_INVALID")) => {
            Failure::sign_in(format_args!("{cause}: the key was refused")).with_fix(NEW_KEY)
        }
        (402, _) | (_, Some("OPTION_NOT_IN_PLAN")) => {
            Failure::fix(format_args!("{cause}: the key's plan does not cover this search"))
                .with_fix("Check the plan and its credit at api-dashboard.search.brave.com.")
        }
        (429, _) => {
            Failure { retry_after, ..Failure::wait(format_args!("{cause}: the plan's limit is reached")) }
        }
        _ => http::status_failure(status, &cause),
    }
}

/// Brave lists a figure for each window, a second and a month. The wait is for the last spent one.
fn limit_reset(headers: &HeaderMap) -> Option<Duration> {
    let figures = |name: &str| {
        let list = headers.get(format!("x-ratelimit-{name}")).and_then(|list| list.to_str().ok());
        list.unwrap_or_default().split(',').map_while(|figure| figure.trim().parse::<u64>().ok())
    };
    let windows = figures("limit").zip(figures("remaining")).zip(figures("reset"));
    // A plan with no monthly cap has a limit of 0.
    let spent = windows.filter(|((limit, remaining), _)| *limit > 0 && *remaining == 0);
    spent.map(|(_, reset)| Duration::from_secs(reset)).max()
}
