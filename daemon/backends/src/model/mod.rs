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
mod tuning;

use std::collections::BTreeMap;

use async_trait::async_trait;
use matins_domain::{
    Connection, Description, Dialog, Field, Integration, Port, Price, Purpose, Result, Setup,
};
use serde::{Deserialize, Serialize};

use backend::ModelApi;

static DESCRIPTION: Description = Description {
    kind: "model",
    purpose: Purpose::Backend,
    about: "Use a language model",
    target: Some(Field {
        name: "target",
        help: "anthropic, openai, gemini, openrouter, ollama, llama.cpp, or an OpenAI-compatible server's URL",
    }),
    options: &[
        Field { name: "model", help: "One model for all tiers, instead of those chosen from the list" },
        Field { name: "api-url", help: "Another address for the provider" },
    ],
    keys: &["target", "api_url", "lite", "medium", "high", "local", "prices"],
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
}
