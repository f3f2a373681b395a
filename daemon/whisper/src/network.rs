//! Whisper's encoder and decoder (Radford et al. 2022, §2.2), under the names that Transformers gives their weights.

use std::io::Result;

use matins_tensors::{Matrix, Weights};
use serde::Deserialize;

use crate::spectrogram::FRAMES;

/// PyTorch's default for `LayerNorm`.
const EPSILON: f32 = 1e-5;

/// From `config.json`.
#[derive(Deserialize)]
pub struct Shape {
    num_mel_bins: usize,
    d_model: usize,
    vocab_size: usize,
    max_target_positions: usize,
    encoder_layers: usize,
    encoder_attention_heads: usize,
    encoder_ffn_dim: usize,
    decoder_layers: usize,
    decoder_attention_heads: usize,
    decoder_ffn_dim: usize,
}

pub struct Network {
    pub bands: usize,
    convolutions: [Linear; 2],
    encoder: Stack,
    embeddings: Matrix,
    decoder: Stack,
    /// For each block of the decoder, that with which it attends to the sound.
    listening: Vec<Attention>,
}

struct Stack {
    positions: Matrix,
    blocks: Vec<Block>,
    norm: Norm,
}

struct Block {
    attention: Attention,
    norm: Norm,
    up: Linear,
    down: Linear,
}

struct Attention {
    heads: usize,
    norm: Norm,
    query: Linear,
    key: Matrix,
    value: Linear,
    out: Linear,
}

struct Linear(Matrix, Vec<f32>);
struct Norm(Vec<f32>, Vec<f32>);

/// The keys and the values of what can be attended to.
struct Memory(Matrix, Matrix);

/// The decoder, at work on one window of sound.
pub struct Decoder<'a> {
    network: &'a Network,
    /// For each block: the tokens so far, and the sound.
    memories: Vec<(Memory, Memory)>,
    position: usize,
}

impl Network {
    pub fn load(weights: &Weights, shape: &Shape) -> Result<Self> {
        let width = shape.d_model;
        let matrix = |name: &str, shape: &[usize]| -> Result<Matrix> {
            let numbers = weights.read(&format!("{name}.weight"), shape)?;
            Ok(Matrix { width: shape[1..].iter().product(), numbers })
        };
        let vector = |name: &str, part: &str, length| weights.read(&format!("{name}.{part}"), &[length]);
        let linear = |name: &str, shape: &[usize]| -> Result<Linear> {
            Ok(Linear(matrix(name, shape)?, vector(name, "bias", shape[0])?))
        };
        let norm = |name: &str| -> Result<Norm> {
            Ok(Norm(vector(name, "weight", width)?, vector(name, "bias", width)?))
        };
        let attention = |name: &str, heads| -> Result<Attention> {
            let square = |part| linear(&format!("{name}.{part}_proj"), &[width, width]);
            let key = matrix(&format!("{name}.k_proj"), &[width, width])?;
            let (query, value, out) = (square("q")?, square("v")?, square("out")?);
            Ok(Attention { heads, norm: norm(&format!("{name}_layer_norm"))?, query, key, value, out })
        };
        let stack = |name: &str, length, layers, heads, inner| -> Result<Stack> {
            let block = |layer| {
                let part = |part| format!("{name}.layers.{layer}.{part}");
                Ok(Block {
                    attention: attention(&part("self_attn"), heads)?,
                    norm: norm(&part("final_layer_norm"))?,
                    up: linear(&part("fc1"), &[inner, width])?,
                    down: linear(&part("fc2"), &[width, inner])?,
                })
            };
            Ok(Stack {
                positions: matrix(&format!("{name}.embed_positions"), &[length, width])?,
                blocks: (0..layers).map(block).collect::<Result<_>>()?,
                norm: norm(&format!("{name}.layer_norm"))?,
            })
        };
        let Shape { encoder_layers, encoder_attention_heads, encoder_ffn_dim, .. } = *shape;
        let Shape { decoder_layers, decoder_attention_heads: heads, decoder_ffn_dim, .. } = *shape;
        let listening = |layer| attention(&format!("decoder.layers.{layer}.encoder_attn"), heads);
        Ok(Self {
            bands: shape.num_mel_bins,
            convolutions: [
                linear("encoder.conv1", &[width, shape.num_mel_bins, 3])?,
                linear("encoder.conv2", &[width, width, 3])?,
            ],
            encoder: stack("encoder", FRAMES / 2, encoder_layers, encoder_attention_heads, encoder_ffn_dim)?,
            embeddings: matrix("decoder.embed_tokens", &[shape.vocab_size, width])?,
            decoder: stack("decoder", shape.max_target_positions, decoder_layers, heads, decoder_ffn_dim)?,
            listening: (0..decoder_layers).map(listening).collect::<Result<_>>()?,
        })
    }

    pub fn encode(&self, spectrogram: &Matrix) -> Decoder<'_> {
        let [first, second] = &self.convolutions;
        let mut sound = second.of(&first.of(&spectrogram.neighbourhoods(1)).gelu().neighbourhoods(2)).gelu();
        sound.add(&self.encoder.positions.numbers);
        for block in &self.encoder.blocks {
            block.attention.look_back(&mut sound, &mut self.no_memory());
            block.feed_forward(&mut sound);
        }
        let sound = self.encoder.norm.of(&sound);
        let memories = self.listening.iter().map(|attention| (self.no_memory(), attention.remember(&sound)));
        Decoder { network: self, memories: memories.collect(), position: 0 }
    }

    fn no_memory(&self) -> Memory {
        let nothing = Matrix { width: self.embeddings.width, numbers: Vec::new() };
        Memory(nothing.clone(), nothing)
    }
}

impl Decoder<'_> {
    pub fn is_full(&self) -> bool {
        self.position == self.network.decoder.positions.height()
    }

    /// Takes a token, and gives a score for each that could follow.
    pub fn read(&mut self, token: usize) -> Vec<f32> {
        let Network { embeddings, decoder, listening, .. } = self.network;
        let mut state = Matrix { width: embeddings.width, numbers: embeddings.row(token).to_vec() };
        state.add(decoder.positions.row(self.position));
        self.position += 1;
        for ((block, listening), (text, sound)) in
            decoder.blocks.iter().zip(listening).zip(&mut self.memories)
        {
            block.attention.look_back(&mut state, text);
            state.add(&listening.recall(&listening.norm.of(&state), sound).numbers);
            block.feed_forward(&mut state);
        }
        decoder.norm.of(&state).project(embeddings, None).numbers
    }
}

impl Block {
    fn feed_forward(&self, state: &mut Matrix) {
        state.add(&self.down.of(&self.up.of(&self.norm.of(state)).gelu()).numbers);
    }
}

impl Attention {
    fn remember(&self, input: &Matrix) -> Memory {
        Memory(input.project(&self.key, None), self.value.of(input))
    }

    fn recall(&self, input: &Matrix, Memory(keys, values): &Memory) -> Matrix {
        self.out.of(&self.query.of(input).attend(keys, values, self.heads))
    }

    /// Self-attention. The decoder is given one token at a time, and so needs no mask.
    fn look_back(&self, state: &mut Matrix, memory: &mut Memory) {
        let input = self.norm.of(state);
        let Memory(keys, values) = self.remember(&input);
        memory.0.numbers.extend(keys.numbers);
        memory.1.numbers.extend(values.numbers);
        state.add(&self.recall(&input, memory).numbers);
    }
}

impl Linear {
    fn of(&self, input: &Matrix) -> Matrix {
        input.project(&self.0, Some(&self.1))
    }
}

impl Norm {
    fn of(&self, input: &Matrix) -> Matrix {
        input.normalised(&self.0, &self.1, EPSILON)
    }
}
