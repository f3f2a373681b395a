//! From the bytes of a recording to its words, by a Whisper model as Hugging Face publishes it.
//! Of our crates it knows only `tensors`, since it is built optimised in every profile and should be built seldom.

mod audio;
mod decoding;
mod loudness;
mod network;
mod spectrogram;
mod tokens;

use std::io;
use std::path::Path;

pub use audio::{Unusable, decode};
use decoding::Listener;
use matins_tensors::{Weights, read_json};
use network::{Network, Shape};
use tokens::Tokens;

/// Samples in a second.
pub const RATE: usize = 16_000;

/// A model whose weights are not yet in memory. It opens no further file.
pub struct Model {
    shape: Shape,
    tokens: Tokens,
    weights: Weights,
    threads: usize,
}

impl Model {
    pub fn open(folder: &Path) -> io::Result<Self> {
        Ok(Self {
            shape: read_json(folder, "config.json")?,
            tokens: Tokens::new(
                read_json(folder, "generation_config.json")?,
                read_json(folder, "vocab.json")?,
            ),
            weights: Weights::open(folder, "model.")?,
            threads: matins_tensors::threads(),
        })
    }

    pub fn bytes_in_memory(&self) -> u64 {
        self.weights.bytes_in_memory()
    }

    /// Loads it, and nothing more.
    pub fn check(&self) -> io::Result<()> {
        Network::load(&self.weights, &self.shape).map(drop)
    }

    /// Empty if nothing was said. `language`, a tag such as "de", wins where the speech leaves doubt.
    pub fn transcribe(&self, samples: &[f32], language: &str) -> io::Result<String> {
        if !loudness::may_be_speech(samples) {
            return Ok(String::new());
        }
        let network = Network::load(&self.weights, &self.shape)?;
        let threads = rayon::ThreadPoolBuilder::new().num_threads(self.threads).build();
        let listen = || Listener::new(&network, &self.tokens, language).transcribe(samples);
        Ok(threads.map_err(io::Error::other)?.install(listen))
    }
}
