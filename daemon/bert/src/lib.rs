//! From a text to the vector of its meaning, by a BERT model as sentence-transformers publishes it.

mod network;
mod tokens;

use std::cell::OnceCell;
use std::io;
use std::path::Path;

use matins_tensors::{Weights, in_file, read_json};
use network::{Network, Shape};
use rayon::{ThreadPool, ThreadPoolBuilder};
use tokens::Vocabulary;

const VOCABULARY: &str = "vocab.txt";
/// Such models are trained on no more, and the cost grows with the square.
const MOST_TOKENS: usize = 256;

/// It opens no further file, and loads its weights when they are first needed.
pub struct Model {
    shape: Shape,
    vocabulary: Vocabulary,
    weights: Weights,
    threads: usize,
    loaded: OnceCell<(Network, ThreadPool)>,
}

impl Model {
    pub fn open(folder: &Path) -> io::Result<Self> {
        let vocabulary = std::fs::read_to_string(folder.join(VOCABULARY));
        let vocabulary = vocabulary.and_then(|lines| Vocabulary::new(&lines));
        Ok(Self {
            shape: read_json(folder, "config.json")?,
            vocabulary: vocabulary.map_err(|error| in_file(VOCABULARY, error))?,
            weights: Weights::open(folder, "")?,
            threads: matins_tensors::threads(),
            loaded: OnceCell::new(),
        })
    }

    pub fn bytes_in_memory(&self) -> u64 {
        self.weights.bytes_in_memory()
    }

    /// For each text, the mean over its tokens.
    pub fn embed(&self, texts: &[String]) -> io::Result<Vec<Vec<f32>>> {
        let (network, threads) = match self.loaded.get() {
            Some(loaded) => loaded,
            None => {
                let network = Network::load(&self.weights, &self.shape)?;
                let threads = ThreadPoolBuilder::new().num_threads(self.threads).build();
                let threads = threads.map_err(io::Error::other)?;
                self.loaded.get_or_init(|| (network, threads))
            }
        };
        let most = MOST_TOKENS.min(self.shape.max_position_embeddings);
        let texts: Vec<Vec<usize>> = texts.iter().map(|text| self.vocabulary.tokens(text, most)).collect();
        let input = network.look_up(&self.weights, &self.shape, &texts)?;
        Ok(threads.install(|| network.means(input, &texts)))
    }
}
