//! BERT's encoder, under the names that Transformers gives its weights.

use std::io::{Error, Result};
use std::ops::Range;

use matins_tensors::{Matrix, Weights};
use serde::Deserialize;

/// From `config.json`.
#[derive(Deserialize)]
pub struct Shape {
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    vocab_size: usize,
    type_vocab_size: usize,
    layer_norm_eps: f32,
    pub max_position_embeddings: usize,
}

/// Without the table of words, which is a third of the file, and of which a text needs a few rows.
pub struct Network {
    heads: usize,
    epsilon: f32,
    positions: Matrix,
    /// What marks a token as one of the first sentence.
    segment: Vec<f32>,
    norm: Part,
    layers: Vec<Layer>,
}

struct Layer {
    /// For the queries, the keys and the values.
    attention: [Part; 3],
    /// Each of these is a projection, and the norm that follows it.
    out: [Part; 2],
    up: Part,
    down: [Part; 2],
}

/// Weights, and a bias.
struct Part(Matrix, Vec<f32>);

impl Network {
    pub fn load(weights: &Weights, shape: &Shape) -> Result<Self> {
        let Shape { hidden_size: width, intermediate_size: inner, num_attention_heads: heads, .. } = *shape;
        if width == 0 || heads == 0 || !width.is_multiple_of(heads) || shape.max_position_embeddings < 2 {
            return Err(Error::other("config.json: its sizes do not fit together"));
        }
        let part = |name: &str, shape: &[usize]| -> Result<Part> {
            let numbers = weights.read(&format!("{name}.weight"), shape)?;
            let bias = weights.read(&format!("{name}.bias"), &shape[..1])?;
            Ok(Part(Matrix { width: shape[shape.len() - 1], numbers }, bias))
        };
        let layer = |layer: usize| {
            let part = |name: &str, shape: &[usize]| part(&format!("encoder.layer.{layer}.{name}"), shape);
            let square = |name: &str| part(&format!("attention.{name}"), &[width, width]);
            Ok(Layer {
                attention: [square("self.query")?, square("self.key")?, square("self.value")?],
                out: [square("output.dense")?, part("attention.output.LayerNorm", &[width])?],
                up: part("intermediate.dense", &[inner, width])?,
                down: [part("output.dense", &[width, inner])?, part("output.LayerNorm", &[width])?],
            })
        };
        let positions = [shape.max_position_embeddings, width];
        let segments = [shape.type_vocab_size, width];
        Ok(Self {
            heads,
            epsilon: shape.layer_norm_eps,
            positions: Matrix {
                width,
                numbers: weights.read("embeddings.position_embeddings.weight", &positions)?,
            },
            segment: weights.read_rows("embeddings.token_type_embeddings.weight", &segments, 0..1)?,
            norm: part("embeddings.LayerNorm", &[width])?,
            layers: (0..shape.num_hidden_layers).map(layer).collect::<Result<_>>()?,
        })
    }

    /// A row for each token of each text.
    pub fn look_up(&self, weights: &Weights, shape: &Shape, texts: &[Vec<usize>]) -> Result<Matrix> {
        let (table, mut numbers) = ([shape.vocab_size, shape.hidden_size], Vec::new());
        for (place, token) in texts.iter().flat_map(|tokens| tokens.iter().enumerate()) {
            let word = weights.read_rows("embeddings.word_embeddings.weight", &table, *token..token + 1)?;
            let parts = word.iter().zip(self.positions.row(place)).zip(&self.segment);
            numbers.extend(parts.map(|((word, position), segment)| word + position + segment));
        }
        Ok(Matrix { width: shape.hidden_size, numbers })
    }

    /// The texts go through the projections together, which is faster, and each attends only to itself.
    pub fn means(&self, input: Matrix, texts: &[Vec<usize>]) -> Vec<Vec<f32>> {
        let next = |start: &mut usize, tokens: &Vec<usize>| {
            *start += tokens.len();
            Some(*start - tokens.len()..*start)
        };
        let spans: Vec<Range<usize>> = texts.iter().scan(0, next).collect();
        let mut state = self.normalise(&input, &self.norm);
        for Layer { attention, out, up, down } in &self.layers {
            let all = attention.each_ref().map(|part| part.project(&state));
            let attend = |span: &Range<usize>| {
                let [queries, keys, values] = all.each_ref().map(|all| all.rows(span.clone()));
                queries.attend(&keys, &values, self.heads).numbers
            };
            let attended = Matrix { width: state.width, numbers: spans.iter().flat_map(attend).collect() };
            state = self.add_to(state, &attended, out);
            let widened = up.project(&state).gelu();
            state = self.add_to(state, &widened, down);
        }
        let mean = |span: &Range<usize>| {
            let mut sum = Matrix::of(1, state.width, |_, _| 0.0);
            span.clone().for_each(|row| sum.add(state.row(row)));
            sum.numbers.into_iter().map(|sum| sum / span.len() as f32).collect()
        };
        spans.iter().map(mean).collect()
    }

    fn add_to(&self, mut state: Matrix, change: &Matrix, [projection, norm]: &[Part; 2]) -> Matrix {
        state.add(&projection.project(change).numbers);
        self.normalise(&state, norm)
    }

    fn normalise(&self, state: &Matrix, Part(scale, bias): &Part) -> Matrix {
        state.normalised(&scale.numbers, bias, self.epsilon)
    }
}

impl Part {
    fn project(&self, input: &Matrix) -> Matrix {
        input.project(&self.0, Some(&self.1))
    }
}
