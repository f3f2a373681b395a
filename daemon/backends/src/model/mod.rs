//! Models behind an HTTP API: Anthropic, OpenAI, Gemini, OpenRouter and OpenAI-compatible servers.

mod backend;
mod catalog;
mod connect;
mod dialect;
mod draft;
mod events;
mod family;
mod prices;
mod provider;
mod server;
mod sight;
mod suggest;
mod tuning;

use std::collections::BTreeMap;

use async_trait::async_trait;
use matins_domain::{
    Connection, Description, Dialog, Field, Input, Integration, Place, Port, Price, Purpose, Result, Setup,
    Suggestion, Topic,
};
use serde::{Deserialize, Serialize};

use backend::ModelApi;
pub(crate) use prices::{TYPICAL_DAY_IN_WORDS, daily_cost, list_price, require_valid};

pub(crate) const KIND: &str = "model";

static DESCRIPTION: Description = Description {
    kind: KIND,
    purpose: Purpose::Backend,
    topic: Topic::Model,
    title: "Model",
    about: "Use a language model",
    // Keys get pasted here by mistake.
    target: Some(
        Field::new(
            "target",
            "Server address",
            Input::PrivateAddress,
            "anthropic, openai, gemini, openrouter, ollama, llama.cpp, or an OpenAI-compatible server's URL; \
            or an agent CLI: claude, codex, gemini-cli, opencode",
        )
        .hint("Any server that speaks OpenAI's API")
        .example("http://192.168.1.5:11434"),
    ),
    options: &[
        Field::new(
            "model",
            "Model name",
            Input::Text,
            "One model for all tiers, instead of those chosen from the list",
        )
        .hint("Needed only if the server does not list its models")
        .advanced(),
        Field::new("api-url", "Provider's address", Input::Address, "Another address for the provider")
            .hint(
                "To reach a provider through a gateway: type its name above, and the gateway's address here",
            )
            .advanced(),
    ],
    secret: Some(Field::secret(
        "API key",
        Place::WhenAsked,
        "Make one in the provider's console. A chat subscription does not include one",
    )),
    keys: &[
        "target",
        "api_url",
        "lite",
        "medium",
        "high",
        "local",
        "prices",
        "program",
        "program_home",
        "metered",
    ],
};

#[derive(Serialize, Deserialize)]
struct Settings {
    target: String,
    api_url: Option<String>,
    lite: String,
    medium: String,
    high: String,
    local: Option<bool>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    prices: BTreeMap<String, Price>,
}

pub struct ModelIntegration;

#[async_trait(?Send)]
impl Integration for ModelIntegration {
    fn describe(&self) -> &'static Description {
        &DESCRIPTION
    }

    async fn connect(&self, request: &Setup, dialog: &mut dyn Dialog) -> Result<Connection> {
        connect::connect(request, dialog).await
    }

    async fn check(&self, connection: &Connection) -> Result<()> {
        let ModelApi { server, settings } = ModelApi::of(connection)?;
        let Some(catalog) = catalog::fetch(&server).await? else { return Ok(()) };
        [settings.lite, settings.medium, settings.high]
            .iter()
            .try_for_each(|id| catalog.require(id).map(drop))
    }

    fn open(&self, connection: &Connection) -> Result<Port> {
        Ok(Port::Backend(Box::new(ModelApi::of(connection)?)))
    }

    async fn suggest(&self) -> Vec<Suggestion> {
        suggest::suggestions().await
    }
}
