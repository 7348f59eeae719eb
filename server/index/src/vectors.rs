//! Vectors as bytes, and the cache that keeps each by its text's digest so that nothing is embedded twice.

use std::{collections::HashMap, path::Path};

use rusqlite::OptionalExtension;
use tacit_model::{Digest, Result};

use crate::database::Database;

pub fn to_bytes(vector: &[f32]) -> Vec<u8> {
    vector.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn from_bytes(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|value| f32::from_le_bytes(*value)).collect()
}

/// One bit a dimension, for a sqlite-vec `bit` column: a thirty-second of the bytes to scan.
pub fn to_bits(vector: &[f32]) -> Vec<u8> {
    vector.chunks(8).map(|values| values.iter().fold(0, |byte, value| byte << 1 | u8::from(*value > 0.0))).collect()
}

/// Of two unit vectors, the second as `to_bytes` gives it.
pub fn cosine(vector: &[f32], bytes: &[u8]) -> f32 {
    vector.iter().zip(bytes.as_chunks().0).map(|(a, b)| a * f32::from_le_bytes(*b)).sum()
}

/// Shared by every project and work tree that uses one embedding identity.
pub struct VectorCache(Database);

impl VectorCache {
    pub fn open(path: &Path) -> Result<Self> {
        Database::open(path, "CREATE TABLE vectors(digest BLOB NOT NULL UNIQUE, vector BLOB NOT NULL)").map(Self)
    }

    /// Those that it has.
    pub fn get(&mut self, digests: &[Digest]) -> Result<HashMap<Digest, Vec<f32>>> {
        self.0.revive()?;
        self.0.read(|db| {
            let mut select = db.prepare_cached("SELECT vector FROM vectors WHERE digest = ?")?;
            let mut found = HashMap::new();
            for digest in digests {
                let vector =
                    select.query_row([digest.0], |row| Ok(from_bytes(row.get_ref(0)?.as_blob()?))).optional()?;
                found.extend(vector.map(|vector| (*digest, vector)));
            }
            Ok(found)
        })
    }

    pub fn put(&mut self, vectors: &[(Digest, Vec<f32>)]) -> Result<()> {
        self.0.write(|db| {
            let mut insert = db.prepare_cached("INSERT OR REPLACE INTO vectors VALUES (?, ?)")?;
            vectors.iter().try_for_each(|(digest, vector)| insert.execute((digest.0, to_bytes(vector))).map(drop))
        })
    }

    /// Removes them without a trace. False if another process kept the log from being emptied.
    pub fn purge(&mut self, digests: &[Digest]) -> Result<bool> {
        self.0.write(|db| {
            digests
                .iter()
                .try_for_each(|digest| db.execute("DELETE FROM vectors WHERE digest = ?", [digest.0]).map(drop))
        })?;
        Ok(self.0.scrub())
    }
}
