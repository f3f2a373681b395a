//! The arithmetic of a transformer, over rten's vectorised kernels.

use std::ops::Range;

use rayon::prelude::*;
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::NdTensorView;
use rten_tensor::prelude::*;
use rten_vecmath::{Gelu, Softmax};

/// Row after row. In a sequence, a row is a moment or a token.
#[derive(Clone)]
pub struct Matrix {
    pub width: usize,
    pub numbers: Vec<f32>,
}

impl Matrix {
    pub fn of(height: usize, width: usize, number: impl Fn(usize, usize) -> f32) -> Self {
        Self {
            width,
            numbers: (0..height * width).map(|place| number(place / width, place % width)).collect(),
        }
    }

    pub fn height(&self) -> usize {
        self.numbers.len() / self.width
    }

    pub fn row(&self, index: usize) -> &[f32] {
        &self.numbers[index * self.width..][..self.width]
    }

    pub fn rows(&self, rows: Range<usize>) -> Self {
        Self {
            width: self.width,
            numbers: self.numbers[rows.start * self.width..rows.end * self.width].to_vec(),
        }
    }

    fn view(&self) -> NdTensorView<'_, f32, 2> {
        NdTensorView::from_data([self.height(), self.width], self.numbers.as_slice())
    }

    pub fn add(&mut self, numbers: &[f32]) {
        self.numbers.iter_mut().zip(numbers).for_each(|(number, other)| *number += other);
    }

    /// Each of its rows times each row of `weights`.
    pub fn project(&self, weights: &Self, bias: Option<&[f32]>) -> Self {
        let options = GemmOptions { bias: bias.map(BiasVector::Row), ..GemmOptions::default() };
        multiply(self.view(), weights.view().transposed(), options)
    }

    pub fn gelu(mut self) -> Self {
        self.numbers.par_chunks_mut(self.width).for_each(|row| Gelu {}.map_mut(row));
        self
    }

    pub fn normalised(&self, scale: &[f32], bias: &[f32], epsilon: f32) -> Self {
        let (mut result, count) = (self.clone(), self.width as f32);
        for row in result.numbers.chunks_mut(self.width) {
            let mean = row.iter().sum::<f32>() / count;
            let spread = (row.iter().map(|x| (x - mean).powi(2)).sum::<f32>() / count + epsilon).sqrt();
            for ((x, scale), bias) in row.iter_mut().zip(scale).zip(bias) {
                *x = (*x - mean) / spread * scale + bias;
            }
        }
        result
    }

    /// Every `stride`th row woven with its two neighbours, which makes a convolution a projection.
    pub fn neighbourhoods(&self, stride: usize) -> Self {
        Self::of(self.height() / stride, self.width * 3, |row, column| {
            let place = (row * stride + column % 3).checked_sub(1).map(|row| row * self.width + column / 3);
            place.and_then(|place| self.numbers.get(place)).copied().unwrap_or(0.0)
        })
    }

    /// Scaled dot-product attention, with its rows as the queries.
    pub fn attend(&self, keys: &Self, values: &Self, heads: usize) -> Self {
        let size = self.width / heads;
        let head = |head: usize| {
            let [queries, keys, values] =
                [self, keys, values].map(|all| all.view().slice((.., head * size..(head + 1) * size)));
            let scaled = GemmOptions { alpha: (size as f32).sqrt().recip(), ..GemmOptions::default() };
            let mut scores = multiply(queries, keys.transposed(), scaled);
            for row in scores.numbers.chunks_mut(scores.width) {
                Softmax::new_mut(row).dispatch();
            }
            multiply(scores.view(), values, GemmOptions::default())
        };
        let heads: Vec<Self> = (0..heads).into_par_iter().map(head).collect();
        let rows = (0..self.height()).flat_map(|row| heads.iter().flat_map(move |head| head.row(row)));
        Self { width: self.width, numbers: rows.copied().collect() }
    }
}

fn multiply(
    left: NdTensorView<f32, 2>,
    right: NdTensorView<f32, 2>,
    options: GemmOptions<f32, f32, f32>,
) -> Matrix {
    let width = right.size(1);
    let mut numbers = vec![0.0; left.size(0) * width];
    let outcome = GemmExecutor::new().gemm(
        &mut numbers,
        GemmInputA::Unpacked(left),
        GemmInputB::Unpacked(right),
        options,
    );
    assert!(outcome.is_ok(), "every shape was checked on loading");
    Matrix { width, numbers }
}
