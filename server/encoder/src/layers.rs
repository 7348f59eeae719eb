//! The steps of a BERT layer, on states with a row for each feature and a column for each token.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{Isa, SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Gelu, MinMax, Softmax};

use crate::{
    DIMENSIONS, HEAD_DIMENSIONS,
    product::{self, Packed},
    weights::{Linear, Norm, WEIGHT_ZERO},
};

const EPSILON: f32 = 1e-12;

pub(crate) struct Kernels {
    tokens: usize,
    floats: GemmExecutor<f32, f32, f32>,
}

impl Kernels {
    pub fn new(tokens: usize) -> Option<Self> {
        (tokens > 0).then(|| Self { tokens, floats: GemmExecutor::default() })
    }

    /// The states are rounded to bytes first, as ONNX's `DynamicQuantizeLinear` does it.
    pub fn project(&self, states: &[f32], linear: &Linear<'_>, packed: Option<&Packed>) -> Option<Vec<f32>> {
        let (least, most) = MinMax::new(states).dispatch();
        let step = (most.max(0.0) - least.min(0.0)) / 255.0;
        let (steps, zero) = (1.0 / step, i32::from((-least.min(0.0) / step).round_ties_even() as u8) - 128);
        // The spare columns stand for zero, so the first one's sum is what the shift of the states adds to every other.
        let (tokens, width) = (self.tokens, (self.tokens + 1).next_multiple_of(product::COLUMNS));
        let mut rounded = vec![zero as i8; states.len() / tokens * width];
        // What the shift of the weights adds to each of a token's sums.
        let mut excess = vec![0; tokens];
        widely(
            #[inline(always)]
            || {
                for (row, states) in rounded.chunks_exact_mut(width).zip(states.chunks_exact(tokens)) {
                    for ((byte, sum), state) in row.iter_mut().zip(&mut excess).zip(states) {
                        let shifted = (nearest(state * steps) + zero).clamp(-128, 127);
                        (*byte, *sum) = (shifted as i8, *sum + shifted - zero);
                    }
                }
            },
        );
        excess.iter_mut().for_each(|sum| *sum *= i32::from(WEIGHT_ZERO));
        let sums = product::multiply(linear.weights, &rounded, width, packed)?;
        let mut projected = vec![0.0; linear.scales.len() * tokens];
        widely(
            #[inline(always)]
            || {
                for (output, (row, sums)) in
                    projected.chunks_exact_mut(tokens).zip(sums.chunks_exact(width)).enumerate()
                {
                    let (shift, scale, bias) = (sums[tokens], step * linear.scales[output], linear.biases[output]);
                    for ((state, sum), excess) in row.iter_mut().zip(sums).zip(&excess) {
                        *state = (sum - shift - excess) as f32 * scale + bias;
                    }
                }
            },
        );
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

/// Ties go to the even number. Adding this much leaves a float no bits for a fraction, which any processor does in bulk.
fn nearest(small: f32) -> i32 {
    const LARGE: f32 = (3 << 22) as f32;
    (small + LARGE).to_bits().wrapping_sub(LARGE.to_bits()).cast_signed()
}

/// Compiles plain loops for each width of instructions, and runs them with the widest at hand.
fn widely(work: impl FnOnce()) {
    struct Loops<F>(F);
    impl<F: FnOnce()> SimdOp for Loops<F> {
        type Output = ();

        #[inline(always)]
        fn eval<I: Isa>(self, _: I) {
            self.0();
        }
    }
    Loops(work).dispatch();
}
