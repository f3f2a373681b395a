//! The models that are at hand: servers on this machine, and the providers that are known by name.

use std::time::Duration;

use futures_util::future::join_all;
use matins_domain::Suggestion;

use super::catalog;
use super::provider::Provider;
use super::server::Server;

const USUAL_SERVERS: [(&str, &str); 8] = [
    ("Ollama", "ollama"),
    ("llama.cpp", "http://127.0.0.1:8080"),
    ("LM Studio", "http://127.0.0.1:1234"),
    ("vLLM", "http://127.0.0.1:8000"),
    ("Jan", "http://127.0.0.1:1337"),
    ("GPT4All", "http://127.0.0.1:4891"),
    ("KoboldCpp", "http://127.0.0.1:5001"),
    ("SGLang", "http://127.0.0.1:30000"),
];
const PROVIDERS: [(&str, &str, &str); 4] = [
    ("Anthropic", "anthropic", "Claude"),
    ("OpenAI", "openai", "GPT"),
    ("Google", "gemini", "Gemini"),
    ("OpenRouter", "openrouter", "Many makers, one account"),
];
/// A page is waiting.
const PATIENCE: Duration = Duration::from_millis(700);

pub async fn suggestions() -> Vec<Suggestion> {
    let named = std::env::var("MATINS_MODEL_SERVERS");
    let addresses: Vec<(&str, &str)> = match &named {
        Ok(named) => named.split(',').map(|address| ("Model server", address)).collect(),
        Err(_) => USUAL_SERVERS.to_vec(),
    };
    let servers = join_all(addresses.into_iter().map(|(title, address)| server(title, address))).await;
    let providers = PROVIDERS.map(|(title, name, models)| Suggestion {
        group: "With an API key",
        title: title.to_owned(),
        detail: models.to_owned(),
        target: Some(name.to_owned()),
    });
    servers.into_iter().flatten().chain(providers).collect()
}

async fn server(title: &str, address: &str) -> Option<Suggestion> {
    let (provider, url) = Provider::locate(address, None).ok()?;
    let server = Server { provider, root: provider.api_root(url), key: None };
    let catalog = tokio::time::timeout(PATIENCE, catalog::fetch(&server)).await.ok()?.ok()??;
    let models = match catalog.usable()[..] {
        [] => "no chat model yet".to_owned(),
        [only] => server.quote(&only.id),
        [first, ref rest @ ..] => format!("{} and {} more", server.quote(&first.id), rest.len()),
    };
    Some(Suggestion {
        group: Suggestion::FOUND,
        title: title.to_owned(),
        detail: format!("At {}, with {models}", server.root.authority()),
        target: Some(address.trim().to_owned()),
    })
}
