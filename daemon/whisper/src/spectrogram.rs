//! What Whisper was trained on: 30 seconds as a log-mel spectrogram, in frames of 25 ms every 10 ms.

use std::f32::consts::TAU;

use crate::RATE;
use matins_tensors::Matrix;

pub const WINDOW: usize = 30 * RATE;
pub const FRAMES: usize = WINDOW / HOP;
const HOP: usize = 160;
const FRAME: usize = 400;
const BINS: usize = FRAME / 2 + 1;
/// In powers of ten, below the loudest.
const DEPTH: f32 = 8.0;

/// A row for each frame. Silence fills up the window.
pub fn of(samples: &[f32], bands: usize) -> Matrix {
    // Frames are centred, and the sound is mirrored at its start.
    let frames = Matrix::of(FRAMES, FRAME, |frame, place| {
        samples.get((frame * HOP + place).abs_diff(FRAME / 2)).copied().unwrap_or(0.0)
    });
    let spectrum = frames.project(&fourier_basis(), None).numbers;
    let power = spectrum.as_chunks().0.iter().map(|[real, imaginary]| real * real + imaginary * imaginary);
    let mut mel = Matrix { width: BINS, numbers: power.collect() }.project(&filters(bands), None);
    mel.numbers.iter_mut().for_each(|power| *power = power.max(1e-10).log10());
    let floor = mel.numbers.iter().copied().fold(f32::MIN, f32::max) - DEPTH;
    mel.numbers.iter_mut().for_each(|level| *level = (level.max(floor) + 4.0) / 4.0);
    mel
}

/// A cosine and a sine for each bin, under a Hann window. Beside the encoder, this product costs nothing.
fn fourier_basis() -> Matrix {
    let angle = |steps: usize| TAU * (steps % FRAME) as f32 / FRAME as f32;
    Matrix::of(2 * BINS, FRAME, |row, place| {
        let phase = angle(row / 2 * place);
        (0.5 - 0.5 * angle(place).cos()) * if row % 2 == 0 { phase.cos() } else { phase.sin() }
    })
}

/// Triangles of equal area on Slaney's scale, which is linear up to 1 kHz, or 15 mel.
fn filters(bands: usize) -> Matrix {
    let step = 6.4_f32.ln() / 27.0;
    let highest = 15.0 + (RATE as f32 / 2000.0).ln() / step;
    let hertz = |edge: usize| match highest * edge as f32 / (bands + 1) as f32 {
        mel @ ..15.0 => mel * 1000.0 / 15.0,
        mel => 1000.0 * ((mel - 15.0) * step).exp(),
    };
    Matrix::of(bands, BINS, |band, bin| {
        let ([low, peak, high], at) = ([band, band + 1, band + 2].map(hertz), (bin * RATE / FRAME) as f32);
        ((at - low) / (peak - low)).min((high - at) / (high - peak)).max(0.0) * 2.0 / (high - low)
    })
}
