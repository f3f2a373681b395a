//! The providers that are known by name, and where they are.

use matins_domain::{Failure, Result};
use matins_net::http;
use url::Url;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Provider {
    Anthropic,
    OpenAi,
    Gemini,
    OpenRouter,
    Ollama,
    LlamaCpp,
    Compatible,
}

const NAMED: [(Provider, &str, &str); 6] = [
    (Provider::Anthropic, "anthropic", "https://api.anthropic.com"),
    (Provider::OpenAi, "openai", "https://api.openai.com"),
    (Provider::Gemini, "gemini", "https://generativelanguage.googleapis.com"),
    (Provider::OpenRouter, "openrouter", "https://openrouter.ai"),
    (Provider::Ollama, "ollama", "http://127.0.0.1:11434"),
    (Provider::LlamaCpp, "llama.cpp", "http://127.0.0.1:8080"),
];
const OLLAMA_PORT: u16 = 11434;
const ADDRESS: &str = "the model server's address";

impl Provider {
    /// The provider that a name or URL stands for, and its address.
    pub fn locate(target: &str, api_url: Option<&str>) -> Result<(Self, Url)> {
        let target = target.trim();
        let url = target.contains("://").then(|| address(target)).transpose()?;
        let origin = url.as_ref().map(|url| url.origin().ascii_serialization());
        let named = NAMED.iter().find(|(provider, name, home)| {
            name.eq_ignore_ascii_case(target) || (provider.is_remote() && origin.as_deref() == Some(home))
        });
        let (provider, url) = match (named, url) {
            (Some((provider, _, home)), _) => (*provider, address(home)?),
            (None, Some(url)) if url.port() == Some(OLLAMA_PORT) => (Self::Ollama, url),
            (None, Some(url)) => (Self::Compatible, url),
            // The target is not repeated: it may be a key pasted in the wrong place.
            (None, None) => {
                let names = NAMED.map(|(_, name, _)| name).join(", ");
                return Err(Failure::rephrase("the target is neither a known provider nor a URL").with_fix(
                    format_args!(
                        "Name one of {names}, or an agent CLI (claude, codex, gemini-cli, opencode), \
                        or give a URL that starts with http."
                    ),
                ));
            }
        };
        Ok((provider, api_url.map_or(Ok(url), address).map_err(|failure| failure.in_field("api-url"))?))
    }

    pub fn name(self) -> Option<&'static str> {
        NAMED.iter().find(|(provider, ..)| *provider == self).map(|(_, name, _)| *name)
    }

    /// Whether its models run elsewhere, whatever address it is reached at.
    pub fn is_remote(self) -> bool {
        matches!(self, Self::Anthropic | Self::OpenAi | Self::Gemini | Self::OpenRouter)
    }

    /// The address, with this provider's usual path if it has none.
    pub fn api_root(self, mut address: Url) -> Url {
        if address.path() == "/" {
            address.set_path(match self {
                Self::Gemini => "v1beta/",
                Self::OpenRouter => "api/v1/",
                _ => "v1/",
            });
        }
        address
    }
}

/// Documentation often shows the whole endpoint, so that is what gets pasted.
fn address(text: &str) -> Result<Url> {
    http::base_url(text.trim().trim_end_matches('/').trim_end_matches("/chat/completions"), ADDRESS)
}

/// Ollama passes requests for such models on to ollama.com.
pub fn is_ollama_cloud(model: &str) -> bool {
    let model = model.to_ascii_lowercase();
    model.ends_with(":cloud") || model.trim_end_matches(":latest").ends_with("-cloud")
}
