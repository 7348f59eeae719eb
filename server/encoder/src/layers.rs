//! The steps of a BERT layer, on states with a row for each feature and a column for each token.

use std::sync::OnceLock;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedAMatrix, QuantParams};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Gelu, MinMax, Quantize, Softmax};

use crate::{
    DIMENSIONS, HEAD_DIMENSIONS,
    weights::{Linear, Norm, WEIGHT_ZERO},
};

const EPSILON: f32 = 1e-12;

pub(crate) type Packed = OnceLock<PackedAMatrix<u8>>;

pub(crate) struct Kernels {
    tokens: usize,
    bytes: GemmExecutor<u8, i8, i32>,
    floats: GemmExecutor<f32, f32, f32>,
}

impl Kernels {
    pub fn new(tokens: usize) -> Option<Self> {
        (tokens > 0).then(|| Self { tokens, bytes: GemmExecutor::default(), floats: GemmExecutor::default() })
    }

    /// The states are rounded to bytes first, as ONNX's `DynamicQuantizeLinear` does it.
    pub fn project(&self, states: &[f32], linear: &Linear<'_>, packed: Option<&Packed>) -> Option<Vec<f32>> {
        let (least, most) = MinMax::new(states).dispatch();
        let step = (most.max(0.0) - least.min(0.0)) / 255.0;
        let zero = (-least.min(0.0) / step).round_ties_even() as u8;
        let mut room = Vec::with_capacity(states.len());
        let rounded =
            Quantize::new(states, &mut room.spare_capacity_mut()[..states.len()], 1.0 / step, zero).dispatch();
        let signed = |byte: u8| byte.wrapping_sub(128).cast_signed();
        let rounded: Vec<i8> = rounded.iter().copied().map(signed).collect();

        let (outputs, inputs) = (linear.scales.len(), states.len() / self.tokens);
        // What the shift of the weights adds to each of a token's sums.
        let mut excess = vec![0; self.tokens];
        for row in rounded.chunks_exact(self.tokens) {
            excess.iter_mut().zip(row).for_each(|(sum, byte)| *sum += i32::from(*byte) - i32::from(signed(zero)));
        }
        excess.iter_mut().for_each(|sum| *sum *= i32::from(WEIGHT_ZERO));
        let zeros = vec![signed(zero); self.tokens];
        let options = GemmOptions { b_quant: Some(QuantParams { zero_point: &zeros }), ..GemmOptions::default() };
        let weights = Matrix::from_data([outputs, inputs], linear.weights);
        let packed = packed.map(|packed| packed.get_or_init(|| self.bytes.prepack_a(weights)));
        let left = packed.map_or(GemmInputA::Unpacked(weights), GemmInputA::Packed);
        let right = GemmInputB::Unpacked(Matrix::from_data([inputs, self.tokens], &rounded[..]));
        let mut sums = vec![0; outputs * self.tokens];
        self.bytes.gemm(&mut sums, left, right, options).ok()?;
        let mut projected = Vec::with_capacity(sums.len());
        for ((row, scale), bias) in sums.chunks_exact(self.tokens).zip(&linear.scales).zip(&linear.biases) {
            projected
                .extend(row.iter().zip(&excess).map(|(sum, excess)| (sum - excess) as f32 * (step * scale) + bias));
        }
        Some(projected)
    }

    /// `all` has the queries, then the keys, then the values.
    pub fn attend(&self, all: &[f32]) -> Option<Vec<f32>> {
        let (tokens, size) = (self.tokens, HEAD_DIMENSIONS * self.tokens);
        let (mut attended, mut scores) = (vec![0.0; DIMENSIONS * tokens], vec![0.0; tokens * tokens]);
        for (head, out) in attended.chunks_exact_mut(size).enumerate() {
            let [query, key, value] = [0, 1, 2].map(|part| {
                Matrix::from_data([HEAD_DIMENSIONS, tokens], &all[part * DIMENSIONS * tokens + head * size..][..size])
            });
            self.multiply(&mut scores, query.transposed(), key, (HEAD_DIMENSIONS as f32).sqrt().recip())?;
            for row in scores.chunks_exact_mut(tokens) {
                Softmax::new_mut(row).dispatch();
            }
            self.multiply(out, value, Matrix::from_data([tokens, tokens], &scores[..]).transposed(), 1.0)?;
        }
        Some(attended)
    }

    fn multiply(&self, out: &mut [f32], left: Matrix<'_>, right: Matrix<'_>, alpha: f32) -> Option<()> {
        let options = GemmOptions { alpha, ..GemmOptions::default() };
        self.floats.gemm(out, GemmInputA::Unpacked(left), GemmInputB::Unpacked(right), options).ok()
    }

    pub fn add_and_normalise(&self, states: &mut [f32], change: &[f32], norm: &Norm) {
        states.iter_mut().zip(change).for_each(|(state, change)| *state += change);
        self.normalise(states, norm);
    }

    pub fn normalise(&self, states: &mut [f32], norm: &Norm) {
        let (mut means, mut spreads) = (vec![0.0; self.tokens], vec![0.0; self.tokens]);
        for row in states.chunks_exact(self.tokens) {
            means.iter_mut().zip(row).for_each(|(sum, state)| *sum += state);
        }
        means.iter_mut().for_each(|sum| *sum /= DIMENSIONS as f32);
        for row in states.chunks_exact_mut(self.tokens) {
            for ((state, mean), sum) in row.iter_mut().zip(&means).zip(&mut spreads) {
                *state -= mean;
                *sum += *state * *state;
            }
        }
        spreads.iter_mut().for_each(|sum: &mut f32| *sum = (*sum / DIMENSIONS as f32 + EPSILON).sqrt().recip());
        for ((row, scale), bias) in states.chunks_exact_mut(self.tokens).zip(&norm.scales).zip(&norm.biases) {
            row.iter_mut().zip(&spreads).for_each(|(state, narrowing)| *state = *state * narrowing * scale + bias);
        }
    }
}

pub(crate) fn gelu(mut states: Vec<f32>) -> Vec<f32> {
    Gelu {}.map_mut(&mut states);
    states
}
