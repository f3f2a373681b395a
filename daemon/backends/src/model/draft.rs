//! An answer while it arrives, and the reply that it becomes.

use std::collections::BTreeMap;

use matins_domain::{Said, ToolCall, Usage};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Starts the id of a call that came without one of its own.
pub const MADE_UP_ID: &str = "matins_";
const THINK: (&str, &str) = ("<think>", "</think>");

#[derive(Default)]
pub struct Draft {
    pub text: String,
    pub calls: Vec<Call>,
    /// In the provider's own form.
    pub reasoning: Vec<Value>,
    pub usage: Value,
    pub progress: Progress,
    is_cut: bool,
    /// Bytes of the visible text that were handed over.
    shown: usize,
}

#[derive(Default, PartialEq, Eq)]
pub enum Progress {
    #[default]
    Open,
    /// The model has stopped; its usage may still follow.
    Stopped,
    /// The answer is whole.
    Closed,
}

#[derive(Default)]
pub struct Call {
    /// What a stream's later fragments refer to it by.
    pub index: Option<u64>,
    pub id: String,
    pub name: String,
    pub signature: Option<Value>,
    arguments: String,
}

/// The content of `Said::opaque`.
#[derive(Default, Serialize, Deserialize)]
pub struct Reasoning {
    signer: String,
    pub parts: Vec<Value>,
    /// By call id.
    pub signatures: BTreeMap<String, Value>,
}

/// Counts as vendors give them: the prompt includes what was read from and written to the cache.
pub struct Tokens {
    pub prompt: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub output: u64,
    pub total: u64,
}

impl Draft {
    pub fn start_call(&mut self, index: Option<u64>, id: &str, name: &str) -> &mut Call {
        self.calls.push_mut(Call { index, id: id.into(), name: name.into(), ..Call::default() })
    }

    /// A stream's counts are running totals, and a later event may leave some out.
    pub fn count(&mut self, usage: &Value) {
        for (name, tokens) in usage.as_object().into_iter().flatten().filter(|(_, tokens)| !tokens.is_null())
        {
            self.usage[name] = tokens.clone();
        }
    }

    pub fn stop_for(&mut self, reason: &Value) {
        if reason.as_str().is_some_and(|reason| !reason.is_empty()) {
            self.progress = Progress::Stopped;
        }
        let limits =
            ["length", "max_tokens", "MAX_TOKENS", "max_output_tokens", "model_context_window_exceeded"];
        self.is_cut |= limits.iter().any(|limit| reason == limit);
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.calls.is_empty()
    }

    /// The visible text since the last time. Put together, these pieces are the reply's text.
    pub fn take_piece(&mut self) -> Option<&str> {
        if self.progress == Progress::Open && THINK.0.starts_with(self.text.trim_start()) {
            return None;
        }
        let piece = visible(&self.text).get(self.shown..).filter(|piece| !piece.is_empty())?;
        self.shown += piece.len();
        Some(piece)
    }

    /// `None` if a call is malformed. `turn` keeps made-up ids apart from those of earlier turns.
    pub fn into_said(mut self, signer: String, turn: usize) -> Option<Said> {
        // Even if it parses, it may lack arguments.
        if self.is_cut {
            self.calls.pop();
        }
        let mut said = Said { text: visible(&self.text).into(), is_cut: self.is_cut, ..Said::default() };
        let mut reasoning = Reasoning { signer, parts: self.reasoning, signatures: BTreeMap::new() };
        for (place, call) in self.calls.into_iter().enumerate() {
            let arguments = call.parse_arguments().filter(|_| !call.name.is_empty())?;
            let is_usable = !call.id.is_empty() && said.calls.iter().all(|earlier| earlier.id != call.id);
            let id = if is_usable { call.id } else { format!("{MADE_UP_ID}{turn}_{place}") };
            reasoning.signatures.extend(call.signature.map(|signature| (id.clone(), signature)));
            said.calls.push(ToolCall { id, name: call.name, arguments });
        }
        if !(reasoning.parts.is_empty() && reasoning.signatures.is_empty()) {
            said.opaque = serde_json::to_value(reasoning).ok();
        }
        Some(said)
    }
}

/// Local models that reason open their answer with their thoughts.
fn visible(text: &str) -> &str {
    match text.trim_start().strip_prefix(THINK.0) {
        Some(thoughts) => thoughts.split_once(THINK.1).map_or("", |(_, answer)| answer.trim()),
        None => text.trim(),
    }
}

impl Call {
    /// Takes JSON text, a fragment of it, or the arguments themselves.
    pub fn extend(&mut self, arguments: &Value) {
        match arguments {
            Value::Null => {}
            Value::String(fragment) => self.arguments.push_str(fragment),
            whole => self.arguments = whole.to_string(),
        }
    }

    pub fn has_whole_arguments(&self) -> bool {
        self.arguments.trim_end().ends_with('}') && self.parse_arguments().is_some()
    }

    fn parse_arguments(&self) -> Option<Value> {
        match self.arguments.trim() {
            "" | "null" => Some(json!({})),
            arguments => serde_json::from_str(arguments).ok(),
        }
    }
}

impl Reasoning {
    /// Empty unless `signer` made it.
    pub fn of(said: &Said, signer: &str) -> Self {
        let kept = said.opaque.as_ref().and_then(|opaque| Self::deserialize(opaque).ok());
        kept.filter(|reasoning| reasoning.signer == signer).unwrap_or_default()
    }
}

impl Tokens {
    pub fn usage(self) -> Option<Usage> {
        let Self { prompt, cache_read, cache_write, output, total } = self;
        // No request is free, so zero means that the server does not count.
        (prompt > 0).then(|| Usage {
            input: prompt.saturating_sub(cache_read + cache_write),
            cache_read,
            cache_write,
            // Some servers leave reasoning out of the output's count, but never out of the total.
            output: output.max(total.saturating_sub(prompt)),
        })
    }
}
