//! The live list of a server's models. Asking for it spends no tokens.

use matins_domain::{Failure, Price, Remedy, Result};
use serde_json::Value;

use super::family::{self, undated};
use super::provider::{Provider, is_ollama_cloud};
use super::server::Server;

const NOT_FOR_CHAT: [&str; 5] = ["embed", "rerank", "whisper", "bge-", "minilm"];

pub struct Catalog<'a> {
    server: &'a Server,
    models: Vec<Listed>,
}

pub struct Listed {
    pub id: String,
    /// Only OpenRouter's list has prices.
    pub price: Option<Price>,
    /// A local server passes its requests on.
    pub is_relayed: bool,
}

/// Checks the address and the key. `None` for a server that keeps no list.
pub async fn fetch(server: &Server) -> Result<Option<Catalog<'_>>> {
    let path = match server.provider {
        Provider::Anthropic => "models?limit=1000",
        Provider::Gemini => "models?pageSize=1000",
        _ => "models",
    };
    let body = match server.get(path).await? {
        None if server.provider == Provider::Compatible => return Ok(None),
        body => body.unwrap_or_default(),
    };
    // Ollama's list is null while it is empty.
    let entries = body.get("data").or_else(|| body.get("models")).or(body.is_array().then_some(&body));
    let entries = entries.ok_or_else(|| {
        Failure::fix(format_args!("{} does not answer as a model API does", server.root))
            .with_fix("Check the address; it usually ends in /v1.")
    })?;
    check_key(server, entries).await?;
    let relayed = relayed_by_ollama(server).await;
    let listed = |entry: &Value| {
        let id = entry["id"].as_str().or_else(|| entry["name"].as_str()?.strip_prefix("models/"))?.to_owned();
        let price = listed_price(&entry["pricing"]).filter(|_| server.provider == Provider::OpenRouter);
        Some(Listed { is_relayed: is_ollama_cloud(&id) || relayed.contains(&id), id, price })
    };
    let current = array(entries).filter(|entry| entry["lifecycle"] != "retired");
    Ok(Some(Catalog { server, models: current.filter_map(listed).collect() }))
}

/// OpenRouter and llama.cpp show their lists to anyone, so a guarded path has to try the key.
async fn check_key(server: &Server, entries: &Value) -> Result<()> {
    let path = match server.provider {
        Provider::OpenRouter => "key",
        _ if entries[0]["owned_by"] == "llamacpp" => "../props",
        _ => return Ok(()),
    };
    server.get(path).await.err().filter(|failure| failure.remedy == Remedy::SignIn).map_or(Ok(()), Err)
}

/// A cloud model can be copied to any name; only Ollama's own list gives it away.
async fn relayed_by_ollama(server: &Server) -> Vec<String> {
    if server.provider != Provider::Ollama {
        return Vec::new();
    }
    let tags = server.get("../api/tags").await.ok().flatten().unwrap_or_default();
    let relayed = array(&tags["models"]).filter(|model| model["remote_host"].is_string());
    relayed.filter_map(|model| model["name"].as_str().map(Into::into)).collect()
}

/// OpenRouter gives dollars per token as strings, and -1 where the price depends on the route.
fn listed_price(pricing: &Value) -> Option<Price> {
    let rate = |name: &str| {
        let per_token = pricing[name].as_str()?.parse().ok().filter(|rate| (0.0..1.0).contains(rate));
        per_token.map(|rate: f64| (rate * 1e12).round() / 1e6)
    };
    let input = rate("prompt")?;
    // Both cache rates are filled in because config.toml has no null.
    let cache = |name| rate(name).or(Some(input));
    let (cache_read, cache_write) = (cache("input_cache_read"), cache("input_cache_write"));
    Some(Price { input, output: rate("completion")?, cache_read, cache_write })
}

fn array(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

impl Catalog<'_> {
    /// Anthropic lists only the dated name of some models, and Ollama only the tagged one.
    pub fn require(&self, id: &str) -> Result<&Listed> {
        let exact = self.models.iter().find(|model| model.id == id);
        let is_alias = |model: &&Listed| match self.server.provider {
            Provider::Anthropic => undated(&model.id) == id,
            _ => model.id.strip_suffix(":latest") == Some(id),
        };
        exact.or_else(|| self.models.iter().find(is_alias)).ok_or_else(|| {
            let mut nearest: Vec<_> = self.models.iter().collect();
            let likeness = |model: &Listed| strsim::sorensen_dice(&model.id, id);
            nearest.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
            self.offer(&format!("has no model {id:?}"), &nearest)
        })
    }

    pub fn usable(&self) -> Vec<&Listed> {
        let is_for_chat =
            |model: &&Listed| !NOT_FOR_CHAT.iter().any(|word| model.id.to_lowercase().contains(word));
        self.models.iter().filter(is_for_chat).collect()
    }

    /// The models for lite, medium and high.
    pub fn choose(&self) -> Result<[&Listed; 3]> {
        let usable = self.usable();
        let chosen = if self.server.provider.is_remote() {
            family::by_tier(self.server.provider, &usable)
        } else if usable.len() == 1 || matins_net::http::is_private(&self.server.root) {
            // One model for all tiers, since a local server takes long to swap them.
            usable.iter().find(|model| !model.is_relayed).map(|model| [*model; 3])
        } else {
            None
        };
        chosen.ok_or_else(|| self.offer("has no model that is an obvious choice", &usable))
    }

    fn offer(&self, problem: &str, models: &[&Listed]) -> Failure {
        let failure = Failure::fix(format_args!("{} {problem}", self.server.name()));
        let ids: Vec<_> = models.iter().take(3).map(|model| self.server.quote(&model.id)).collect();
        if ids.is_empty() {
            return failure.with_fix("It lists no chat model: install or load one first.");
        }
        failure
            .with_fix(format_args!("Name one with `--model`, such as {}.", ids.join(", ")))
            .in_field("model")
    }
}
