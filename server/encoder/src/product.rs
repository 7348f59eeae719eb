//! Multiplies a matrix of weights by rounded states, in whole numbers, so that every processor gives the same sums.

#[cfg(target_arch = "x86_64")]
mod x86;

use std::sync::OnceLock;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedAMatrix};
use rten_tensor::Matrix;

/// The states have a multiple of this many columns.
pub(crate) const COLUMNS: usize = 16;

pub(crate) type Packed = OnceLock<PackedAMatrix<u8>>;

/// `weights` has a row for each output, and `states` a row of `width` columns for each input.
pub(crate) fn multiply(weights: &[u8], states: &[i8], width: usize, packed: Option<&Packed>) -> Option<Vec<i32>> {
    #[cfg(target_arch = "x86_64")]
    if let Some(kernel) = x86::Kernel::all().next() {
        return Some(kernel.multiply(weights, states, width));
    }
    by_rten(weights, states, width, packed)
}

/// rten rearranges the weights first, which takes three times as long as a short text's product.
fn by_rten(weights: &[u8], states: &[i8], width: usize, packed: Option<&Packed>) -> Option<Vec<i32>> {
    let (gemm, inputs) = (GemmExecutor::<u8, i8, i32>::default(), states.len() / width);
    let mut sums = vec![0; weights.len() / inputs * width];
    let weights = Matrix::from_data([weights.len() / inputs, inputs], weights);
    let packed = packed.map(|packed| packed.get_or_init(|| gemm.prepack_a(weights)));
    let left = packed.map_or(GemmInputA::Unpacked(weights), GemmInputA::Packed);
    let right = GemmInputB::Unpacked(Matrix::from_data([inputs, width], states));
    gemm.gemm(&mut sums, left, right, GemmOptions::default()).ok().map(|()| sums)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_gives_the_plain_sums_also_at_the_ends_of_the_range() {
        let mixed = |n: usize| (n.wrapping_mul(2_654_435_761) >> 11) as u8;
        for (outputs, inputs, width, is_extreme) in [(24, 384, 16, false), (8, 1536, 48, true), (384, 384, 272, false)]
        {
            let weights: Vec<u8> =
                (0..outputs * inputs).map(|n| if is_extreme { 128 } else { mixed(n) % 129 }).collect();
            let extreme = |n: usize| [i8::MIN, i8::MAX][n % 2];
            let states: Vec<i8> =
                (0..inputs * width).map(|n| if is_extreme { extreme(n) } else { mixed(n + 7).cast_signed() }).collect();
            let term =
                |n: usize, k| i32::from(weights[n / width * inputs + k]) * i32::from(states[k * width + n % width]);
            let plain: Vec<i32> = (0..outputs * width).map(|n| (0..inputs).map(|k| term(n, k)).sum()).collect();

            assert!(multiply(&weights, &states, width, None).unwrap() == plain);
            for packed in [None, Some(&Packed::new())] {
                assert!(by_rten(&weights, &states, width, packed).unwrap() == plain);
            }
            #[cfg(target_arch = "x86_64")]
            x86::Kernel::all().for_each(|kernel| assert!(kernel.multiply(&weights, &states, width) == plain));
        }
    }
}
