//! A scripted stand-in for the model APIs of OpenAI, Anthropic and Gemini, after their published
//! types. It refuses what they refuse, thinks in signed blocks, streams word by word when asked to,
//! and bills a token per four bytes.

mod anthropic;
mod gemini;
mod images;
mod openai;
mod responses;
mod server;
mod stream;

use std::sync::Arc;

use matins_domain::Usage;
use serde_json::Value;

use crate::loopback::Loopback;
use server::Provider;
pub use server::SIGNATURE;
pub use stream::Mishap;

/// A request as any provider would understand it.
#[derive(Debug, Clone, Default)]
pub struct Asked {
    pub model: String,
    pub system: String,
    pub tools: Vec<String>,
    /// Every user turn, joined by line ends.
    pub user: String,
    /// The text of every tool result so far, oldest first.
    pub results: Vec<String>,
    /// The last user turn alone.
    pub last_user: String,
    /// The tool results since that turn.
    pub new_results: Vec<String>,
    /// The bytes of each image, oldest first.
    pub images: Vec<Vec<u8>>,
    pub streams: bool,
    pub max_output_tokens: Option<u64>,
    /// The request's body as it was sent.
    pub body: String,
}

impl Asked {
    /// From each message's user text and tool results, in order.
    fn of_turns(turns: impl Iterator<Item = (String, Vec<String>)>) -> Self {
        let (mut asked, mut texts) = (Self::default(), Vec::new());
        for (text, results) in turns {
            asked.results.extend(results.clone());
            asked.new_results.extend(results);
            if !text.is_empty() {
                asked.new_results.clear();
                texts.push(text);
            }
        }
        Self { user: texts.join("\n"), last_user: texts.pop().unwrap_or_default(), ..asked }
    }
}

#[derive(Debug, Clone)]
pub enum Answer {
    Text(String),
    /// Names and arguments.
    Calls(Vec<(String, Value)>),
    Error {
        status: u16,
        message: String,
        retry_after: Option<u64>,
    },
    /// This body with status 200, for answers that no healthy server gives.
    Raw(Value),
    Hang,
    /// Streams this text and then goes wrong. A request for a whole answer hangs or fails.
    Unfinished(String, Mishap),
    /// This text, or these calls, end at the token limit. The last call is cut in half.
    AtLimit(Box<Answer>),
}

impl Answer {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn call(name: &str, arguments: Value) -> Self {
        Self::Calls(vec![(name.to_owned(), arguments)])
    }

    /// Streams the text and then hangs.
    pub fn stall(text: impl Into<String>) -> Self {
        Self::Unfinished(text.into(), Mishap::Hang)
    }

    #[must_use]
    pub fn at_limit(self) -> Self {
        Self::AtLimit(Box::new(self))
    }

    pub fn error(status: u16) -> Self {
        Self::Error { status, message: "The request failed.".to_owned(), retry_after: None }
    }
}

pub struct Options {
    /// The key that requests must carry, if any.
    pub key: Option<&'static str>,
    /// `None` for a server that lists nothing and serves any model.
    pub models: Option<Vec<&'static str>>,
}

impl Default for Options {
    /// A compatible client settles on `stand-in`; each vendor's client finds three tiers.
    fn default() -> Self {
        let models = [
            &["stand-in"][..],
            &["claude-haiku-4-5-20251001", "claude-sonnet-5-5", "claude-opus-5-5"],
            &["gpt-6-luna", "gpt-6.1-terra", "gpt-6.2-sol"],
            &["gemini-3.5-flash-lite", "gemini-3.8-flash", "gemini-3.1-pro-preview"],
        ];
        Self { key: None, models: Some(models.concat()) }
    }
}

pub struct StandInModel {
    server: Loopback,
    provider: Arc<Provider>,
}

impl StandInModel {
    /// The script may block.
    pub fn start(script: impl Fn(&Asked) -> Answer + Send + Sync + 'static) -> Self {
        Self::with(Options::default(), script)
    }

    pub fn with(options: Options, script: impl Fn(&Asked) -> Answer + Send + Sync + 'static) -> Self {
        let provider = Arc::new(Provider { options, script: Box::new(script), log: Default::default() });
        let served = provider.clone();
        Self { server: Loopback::start(move |request| served.handle(&request)), provider }
    }

    /// A compatible server's target, or any provider's `--api-url`.
    pub fn url(&self) -> String {
        self.server.url()
    }

    /// The requests that reached the script.
    pub fn asked(&self) -> Vec<Asked> {
        self.provider.log.lock().unwrap().asked.clone()
    }

    /// The body of every POST, refused ones included.
    pub fn bodies(&self) -> Vec<String> {
        self.provider.log.lock().unwrap().bodies.clone()
    }

    /// What each answer cost.
    pub fn billed(&self) -> Vec<Usage> {
        self.provider.log.lock().unwrap().billed.clone()
    }
}
