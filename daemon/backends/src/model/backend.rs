//! One request to a model, whether or not its answer is streamed.

use std::time::Duration;

use async_trait::async_trait;
use matins_domain::{
    Backend, Completion, Connection, Explain, Failure, ListedModel, OnText, Price, Reply, Result, Tier, Turn,
};
use matins_net::http;
use reqwest::Response;
use reqwest::redirect::Policy;
use serde_json::Value;

use super::catalog::Listed;
use super::dialect::{self, Ask};
use super::draft::{Draft, Progress};
use super::events::{ANSWER_LIMIT, Event, Events};
use super::provider::{Provider, is_ollama_cloud};
use super::server::Server;
use super::{Settings, catalog, prices, sight, tuning};

/// A model on a laptop's CPU can take minutes. Callers have their own deadlines.
const TIMEOUT: Duration = Duration::from_mins(30);

pub struct ModelApi {
    pub server: Server,
    pub settings: Settings,
}

impl ModelApi {
    pub fn of(connection: &Connection) -> Result<Self> {
        let settings: Settings = connection.parse_settings()?;
        let (provider, address) = Provider::locate(&settings.target, settings.api_url.as_deref())?;
        // For a compatible server, `connect` has settled whether /v1 belongs to the address.
        let root = if provider == Provider::Compatible { address } else { provider.api_root(address) };
        let key = connection.secret.as_ref().map(|key| http::token(key, "the API key")).transpose()?;
        if provider.is_remote() && key.is_none() {
            return Err(Failure::sign_in(format_args!("the API key of {} is missing", connection.name))
                .with_fix("Run `matins connect model` again."));
        }
        prices::require_valid(&settings.prices)?;
        Ok(Self { server: Server { provider, root, key }, settings })
    }

    async fn exchange(&self, completion: &Completion, on_text: Option<&OnText<'_>>) -> Result<Reply> {
        if matches!(completion.turns.last(), None | Some(Turn::Assistant(_))) {
            return Err(Failure::rephrase(
                "a request to a model must end with a question or a tool's result",
            ));
        }
        let ask = Ask { provider: self.server.provider, completion, streams: on_text.is_some() };
        let draft = self.read(self.post(&ask).await?, on_text.unwrap_or(&|_| {})).await?;
        let usage = dialect::of(ask.provider).tokens(&draft.usage).usage();
        let said = draft.into_said(ask.signer(), completion.turns.len());
        Ok(Reply { said: said.ok_or_else(|| self.unusable("one of its tool calls is malformed"))?, usage })
    }

    async fn post(&self, ask: &Ask<'_>) -> Result<Response> {
        let (path, mut body) = dialect::of(ask.provider).request(ask);
        tuning::tune(&mut body, ask.provider, &ask.completion.model);
        let builder = http::builder()?.redirect(Policy::none()).timeout(TIMEOUT);
        // What may go only to a local model must not pass a proxy on its way across the LAN.
        let builder = if self.is_local(&ask.completion.model) { builder.no_proxy() } else { builder };
        let client = builder.build().or_fix("cannot set up HTTP")?;
        let response =
            self.server.send(client.post(format!("{}{path}", self.server.root)).json(&body)).await?;
        if response.status().is_success() {
            return Ok(response);
        }
        let (status, headers) = (response.status(), response.headers().clone());
        let body = http::body(response, ANSWER_LIMIT).await.unwrap_or_default();
        Err(self.server.refusal(status, &headers, &serde_json::from_slice(&body).unwrap_or_default()))
    }

    async fn read(&self, response: Response, on_text: &OnText<'_>) -> Result<Draft> {
        let (mut events, mut draft) = (Events::new(response), Draft::default());
        while draft.progress != Progress::Closed
            && let Some(event) = events.next().await?
        {
            self.absorb(&mut draft, &event)?;
            if let Some(piece) = draft.take_piece() {
                on_text(piece);
            }
        }
        if draft.progress == Progress::Open {
            return Err(self.unusable("it broke off before its end"));
        }
        Ok(draft)
    }

    fn absorb(&self, draft: &mut Draft, event: &Event) -> Result<()> {
        let is_end_mark = event.data == b"[DONE]";
        let json = serde_json::from_slice::<Value>(&event.data);
        if let Some(failure) =
            self.server.failure_within(json.as_ref().unwrap_or(&Value::Null), event.is_error)
        {
            return Err(failure);
        }
        if !is_end_mark {
            let json = json.map_err(|_| self.unusable("it is not JSON"))?;
            dialect::of(self.server.provider).absorb(draft, &json);
        }
        if is_end_mark || event.is_whole_body {
            if draft.progress == Progress::Open && draft.is_empty() {
                return Err(self.unusable("it holds no message"));
            }
            draft.progress = Progress::Closed;
        }
        Ok(())
    }

    /// With its origin.
    fn known_price(&self, model: &str) -> Option<(Price, String)> {
        // A reseller may charge anything for a vendor's model.
        let is_vendor =
            matches!(self.server.provider, Provider::Anthropic | Provider::OpenAi | Provider::Gemini);
        match self.settings.prices.get(model) {
            Some(price) => Some((*price, "config.toml".to_owned())),
            None if self.is_local(model) => Some((Price::default(), "on this machine".to_owned())),
            None => prices::list_price(model).filter(|_| is_vendor),
        }
    }

    fn unusable(&self, reason: &str) -> Failure {
        Failure::wait(format_args!("the answer from {} is unusable: {reason}", self.server.name()))
    }
}

#[async_trait]
impl Backend for ModelApi {
    async fn complete(&self, request: &Completion) -> Result<Reply> {
        self.exchange(request, None).await
    }

    async fn stream(&self, request: &Completion, on_text: &OnText<'_>) -> Result<Reply> {
        self.exchange(request, Some(on_text)).await
    }

    async fn sees(&self, model: &str) -> Option<bool> {
        sight::ask(&self.server, model).await
    }

    fn model_for(&self, tier: Tier) -> String {
        match tier {
            Tier::Lite => self.settings.lite.clone(),
            Tier::Medium => self.settings.medium.clone(),
            Tier::High => self.settings.high.clone(),
        }
    }

    async fn models(&self) -> Result<Option<Vec<ListedModel>>> {
        let describe = |listed: &Listed| {
            let offered =
                || Some((listed.price?, "the provider's list; it counts once it is in `prices`".to_owned()));
            let (price, price_from) = self.known_price(&listed.id).or_else(offered).unzip();
            ListedModel { id: listed.id.clone(), price, price_from }
        };
        Ok(catalog::fetch(&self.server)
            .await?
            .map(|catalog| catalog.usable().into_iter().map(describe).collect()))
    }

    fn price(&self, model: &str) -> Option<Price> {
        self.known_price(model).map(|(price, _)| price)
    }

    fn is_local(&self, model: &str) -> bool {
        !self.server.provider.is_remote()
            && !is_ollama_cloud(model)
            && self.settings.local.unwrap_or_else(|| http::is_loopback(&self.server.root))
    }
}
