//! The port to a model, and the provider-neutral transcript.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Id, Result};

pub type OnText<'a> = dyn Fn(&str) + Send + Sync + 'a;

#[async_trait]
pub trait Backend: Send + Sync {
    /// One request with no retry, since the ledger has reserved the cost of exactly one.
    async fn complete(&self, request: &Completion) -> Result<Reply>;

    /// The same, handing over each piece of the answer's text as it comes.
    async fn stream(&self, request: &Completion, on_text: &OnText<'_>) -> Result<Reply>;

    /// The model that serves a tier, unless the settings name another.
    fn model_for(&self, tier: Tier) -> String;

    /// The list price, where it is known.
    fn price(&self, model: &str) -> Option<Price>;

    /// True when requests stay on this machine.
    fn is_local(&self, model: &str) -> bool;

    /// Whether tool calls that a model would make in one reply may come in a reply each.
    fn calls_piecemeal(&self) -> bool {
        false
    }

    /// Whether it takes images, where the server tells. Asking spends no tokens.
    async fn sees(&self, _model: &str) -> Option<bool> {
        None
    }

    /// The models that can be had now, where there is a list. Asking spends no tokens.
    async fn models(&self) -> Result<Option<Vec<ListedModel>>> {
        Ok(None)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct ListedModel {
    pub id: String,
    pub price: Option<Price>,
    /// Where the price comes from, with its date if it has one.
    pub price_from: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Tier {
    #[default]
    Lite,
    Medium,
    High,
}

impl Tier {
    pub const ALL: [Self; 3] = [Self::Lite, Self::Medium, Self::High];

    pub fn name(self) -> &'static str {
        match self {
            Self::Lite => "lite",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Completion {
    pub model: String,
    /// With the tools, the stable prefix that providers cache.
    pub system: String,
    pub tools: Vec<ToolSpec>,
    pub turns: Vec<Turn>,
    pub max_output_tokens: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: Value,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Turn {
    User(String),
    /// A user's turn with images, which come before its text.
    Illustrated(Vec<Image>, String),
    Assistant(Said),
    ToolResults(Vec<ToolResult>),
}

/// A transcript names it, and leaves its bytes out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Image {
    pub id: Id,
    pub media_type: String,
    #[serde(skip)]
    pub bytes: Vec<u8>,
}

impl Image {
    /// Anthropic takes 5 MB for one, counted in Base64.
    pub const LARGEST: usize = 3_750_000;
    /// Gemini takes 20 MB for a whole request, counted likewise.
    pub const LARGEST_SET: usize = 12_000_000;

    /// Of the three that every vendor takes. They refuse a type that is not that of the content.
    pub fn type_of(bytes: &[u8]) -> Option<&'static str> {
        match bytes {
            [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
            [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Said {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// What the provider wants back unchanged, such as signed reasoning.
    pub opaque: Option<Value>,
    /// It ended at the limit of its tokens.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_cut: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    pub arguments: Value,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ToolResult {
    pub call_id: String,
    pub name: String,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Reply {
    pub said: Said,
    /// `None` when the server reported none.
    pub usage: Option<Usage>,
}

/// Token counts that do not overlap.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Usage {
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub output: u64,
}

/// US dollars per million tokens.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    /// The input price when absent.
    pub cache_read: Option<f64>,
    pub cache_write: Option<f64>,
}

impl Price {
    pub fn usd(&self, usage: Usage) -> f64 {
        let parts = [
            (usage.input, self.input),
            (usage.cache_read, self.cache_read.unwrap_or(self.input)),
            (usage.cache_write, self.cache_write.unwrap_or(self.input)),
            (usage.output, self.output),
        ];
        parts.iter().map(|(tokens, rate)| *tokens as f64 * rate).sum::<f64>() / 1e6
    }
}
