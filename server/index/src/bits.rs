//! The sqlite-vec table `bits`, which has one bit for each dimension of a vector: a thirty-second of the bytes to scan.

use rusqlite::{Connection, params};

use crate::vectors::to_bits;

/// The share of differing bits within which the first scan looks. It stands for a cosine of about 0.4.
const FIRST_RADIUS: f32 = 0.36;
/// This much more radius takes in about twice as many vectors.
const DOUBLING: f32 = 0.011;
/// The next scan aims this far over the count, so that there is seldom a third.
const SURPLUS: f32 = 1.3;

/// Which rows may be found.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Among<'a> {
    All,
    /// SQL for a list of values of the `class` column.
    Classes(&'a str),
    /// SQL for a list of rows.
    Rows(&'a str),
}

/// The rows of the `count` nearest, the nearest first.
///
/// sqlite-vec sorts by selection, at a cost of `count` for every row within reach. Scans are far cheaper, so the reach
/// starts small and grows until it holds enough.
pub(crate) fn nearest(db: &Connection, vector: &[f32], count: usize, among: Among<'_>) -> rusqlite::Result<Vec<i64>> {
    let (condition, mut radius) = match among {
        Among::All => (String::new(), FIRST_RADIUS),
        Among::Classes(classes) => (format!("AND class IN ({classes})"), FIRST_RADIUS),
        // The list is made again for each scan, and leaves few rows to sort.
        Among::Rows(rows) => (format!("AND rowid IN ({rows})"), 1.0),
    };
    let sql = format!("SELECT rowid FROM bits WHERE vector MATCH vec_bit(?) AND k = ? AND distance <= ? {condition}");
    let (mut select, bits) = (db.prepare_cached(&sql)?, to_bits(vector));
    loop {
        let values = params![bits, count as i64, radius * (8 * bits.len()) as f32];
        let rows: Vec<i64> = select.query_map(values, |row| row.get(0))?.collect::<Result<_, _>>()?;
        if rows.len() == count || radius >= 1.0 {
            return Ok(rows);
        }
        radius += DOUBLING * (SURPLUS * count as f32 / rows.len().max(1) as f32).log2();
        // Unrelated vectors differ in half of their bits, so beyond that nearly all are within reach.
        if radius > 0.5 {
            radius = 1.0;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::database::Database;

    #[test]
    fn the_growing_reach_finds_what_a_full_sort_does() {
        let scratch = tempfile::tempdir().unwrap();
        let schema = "CREATE VIRTUAL TABLE bits USING vec0(vector bit[384], class integer)";
        let mut database = Database::open(&scratch.path().join("bits.sqlite"), schema).unwrap();
        let mut seed = 11u64;
        let mut random = || {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (seed >> 40) as f32 / (1 << 24) as f32
        };
        // Each has a share of its own of differing bits, so the distances spread over the whole range.
        let vectors: Vec<Vec<f32>> =
            (0..1500).map(|n| (0..384).map(|_| random() - 0.25 - 0.5 * (n as f32 / 1500.0).sqrt()).collect()).collect();
        let distance = |row: &i64| vectors[*row as usize].iter().filter(|value| **value <= 0.0).count();
        let add = |db: &Connection| {
            let mut insert = db.prepare("INSERT INTO bits(rowid, vector, class) VALUES (?1, vec_bit(?2), ?1 % 2)")?;
            (0i64..).zip(&vectors).try_for_each(|(row, vector)| insert.execute((row, to_bits(vector))).map(drop))
        };
        database.write(add).unwrap();
        let among_all = [1, 200, 900, 2000].map(|count| (count, Among::All, 1));
        for (count, among, step) in among_all.into_iter().chain([(200, Among::Classes("0"), 2)]) {
            let found = database.read(|db| nearest(db, &[1.0; 384], count, among)).unwrap();
            let mut wanted: Vec<usize> = (0..1500).step_by(step).map(|row| distance(&row)).collect();
            wanted.sort_unstable();
            wanted.truncate(count);
            assert_eq!(found.iter().map(distance).collect::<Vec<_>>(), wanted, "{count} {among:?}");
        }
    }
}
