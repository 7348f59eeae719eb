//! Kernels that read the weights as they lie in the mapped file.

use std::{arch::x86_64::*, array};

use bytemuck::{cast, must_cast};
use rayon::prelude::*;

use super::COLUMNS;

/// Enough sums to keep the multipliers busy. It divides the outputs of each of the model's matrices.
const ROWS: usize = 8;
/// Fewer multiplications than these are done before another thread has woken.
const WORTH_A_THREAD: usize = 8 << 20;

/// For each column, its bytes of four inputs in a row.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Quads([u32; COLUMNS]);

type Rows<'a> = [&'a [[u8; 4]]; ROWS];
type Tile<const PANELS: usize> = [[[i32; COLUMNS]; PANELS]; ROWS];
type Tiler<const PANELS: usize> = unsafe fn(Rows<'_>, [&[Quads]; PANELS]) -> Tile<PANELS>;

/// For two panels, and for a last one. Only made for a processor that has its instructions.
#[derive(Clone, Copy)]
pub(super) struct Kernel(Tiler<2>, Tiler<1>);

impl Kernel {
    /// The fastest first.
    pub fn all() -> impl Iterator<Item = Self> {
        let wide = is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni");
        let narrow = is_x86_feature_detected!("avx2");
        [wide.then_some(Self(avx512, avx512)), narrow.then_some(Self(avx2, avx2))].into_iter().flatten()
    }

    #[expect(unsafe_code, reason = "instructions that not every processor has")]
    pub fn multiply(self, weights: &[u8], states: &[i8], width: usize) -> Vec<i32> {
        let (inputs, quads) = (states.len() / width, panels(states, width));
        let panels = Vec::from_iter(quads.chunks_exact(inputs / 4));
        let (pairs, last) = panels.as_chunks();
        let mut sums = vec![0; weights.len() / inputs * width];
        let bands = sums.par_chunks_exact_mut(ROWS * width).zip(weights.par_chunks_exact(ROWS * inputs));
        bands.with_min_len(WORTH_A_THREAD / (ROWS * states.len())).for_each(|(sums, weights)| {
            let rows = array::from_fn(|row| weights[row * inputs..][..inputs].as_chunks().0);
            for (number, pair) in pairs.iter().enumerate() {
                // SAFETY: `all` saw that the processor has the instructions.
                put(unsafe { self.0(rows, *pair) }, sums, 2 * number);
            }
            if let [panel] = *last {
                // SAFETY: as above.
                put(unsafe { self.1(rows, [panel]) }, sums, 2 * pairs.len());
            }
        });
        sums
    }
}

fn put<const PANELS: usize>(tile: Tile<PANELS>, band: &mut [i32], first_panel: usize) {
    for (sums, row) in band.chunks_exact_mut(band.len() / ROWS).zip(&tile) {
        sums.as_chunks_mut().0[first_panel..][..PANELS].copy_from_slice(row);
    }
}

/// All inputs of the first `COLUMNS` columns, then those of the next.
fn panels(states: &[i8], width: usize) -> Vec<Quads> {
    let quads = |(place, rows): (usize, &[i8])| {
        let rows: [[i8; COLUMNS]; 4] = array::from_fn(|row| rows[row * width..].as_chunks().0[place]);
        let byte = |row: usize, column: usize| u32::from(rows[row][column].cast_unsigned()) << (8 * row);
        Quads(array::from_fn(|column| byte(0, column) | byte(1, column) | byte(2, column) | byte(3, column)))
    };
    let mut panels = Vec::with_capacity(states.len() / (4 * COLUMNS));
    for place in 0..width / COLUMNS {
        panels.extend(states.chunks_exact(4 * width).map(|rows| quads((place, rows))));
    }
    panels
}

/// A hook reads each weight once, and the processor does not foresee short rows.
#[target_feature(enable = "sse")]
fn fetch_next_band(rows: &Rows<'_>, input: usize) {
    _mm_prefetch::<_MM_HINT_T1>(rows[0].as_ptr().wrapping_add(ROWS * (rows[0].len() + input)).cast());
}

#[target_feature(enable = "avx512f,avx512vnni")]
fn avx512<const PANELS: usize>(rows: Rows<'_>, panels: [&[Quads]; PANELS]) -> Tile<PANELS> {
    let (inputs, mut sums) = (rows[0].len(), [[_mm512_setzero_si512(); PANELS]; ROWS]);
    assert!(rows.iter().all(|row| row.len() == inputs) && panels.iter().all(|panel| panel.len() == inputs));
    for input in 0..inputs {
        fetch_next_band(&rows, input);
        for (sums, row) in sums.iter_mut().zip(&rows) {
            for (sum, panel) in sums.iter_mut().zip(&panels) {
                *sum = _mm512_dpbusd_epi32(*sum, _mm512_set1_epi32(cast(row[input])), must_cast(panel[input].0));
            }
        }
    }
    must_cast(sums)
}

#[target_feature(enable = "avx2")]
fn avx2<const PANELS: usize>(rows: Rows<'_>, panels: [&[Quads]; PANELS]) -> Tile<PANELS> {
    /// There are half as many registers, of half the width.
    const AT_ONCE: usize = 4;
    let (inputs, mut tile) = (rows[0].len(), [[[0; COLUMNS]; PANELS]; ROWS]);
    for (part, some) in tile.as_chunks_mut::<AT_ONCE>().0.iter_mut().zip(rows.as_chunks::<AT_ONCE>().0) {
        for (place, panel) in panels.iter().enumerate() {
            let mut sums = [[_mm256_setzero_si256(); 2]; AT_ONCE];
            assert!(some.iter().all(|row| row.len() == inputs));
            for (input, quads) in panel[..inputs].iter().enumerate() {
                fetch_next_band(&rows, input);
                for (sums, row) in sums.iter_mut().zip(some) {
                    for (sum, half) in sums.iter_mut().zip(must_cast::<_, [__m256i; 2]>(quads.0)) {
                        let pairs = _mm256_maddubs_epi16(_mm256_set1_epi32(cast(row[input])), half);
                        *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
                    }
                }
            }
            part.iter_mut().zip(sums).for_each(|(row, sums)| row[place] = must_cast(sums));
        }
    }
    tile
}
