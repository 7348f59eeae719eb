//! What the facade plugs in, so that this floor can set off work that only a higher one knows.

use std::sync::Arc;

use tacit_project::{Call, locked};

use super::{Catalog, reader::Readers, store::Store};

pub struct Wiring {
    pub readers: Readers,
    /// Rewrites whatever was generated from a store, after text in it was changed or removed.
    pub after_withdrawal: fn(&Catalog, &Store),
}

/// During a batch of writes: the stores that were changed.
#[derive(Default)]
struct Batch(std::sync::Mutex<Option<Vec<Arc<Store>>>>);

/// Runs several writes, and rewrites what quotes them once afterwards, also if they failed halfway.
pub fn in_a_batch<T>(catalog: &Catalog, call: &Call, writes: impl FnOnce() -> T) -> T {
    let batch = call.slots.get(Batch::default);
    let outer = locked(&batch.0).replace(Vec::new());
    let outcome = writes();
    let changed = std::mem::replace(&mut *locked(&batch.0), outer);
    changed.iter().flatten().for_each(|store| note_withdrawal(catalog, call, store));
    outcome
}

/// After a change in `store`, so that no generated file quotes what is gone.
pub fn note_withdrawal(catalog: &Catalog, call: &Call, store: &Arc<Store>) {
    if let Some(changed) = locked(&call.slots.get(Batch::default).0).as_mut() {
        changed.retain(|other| !Arc::ptr_eq(other, store));
        return changed.push(store.clone());
    }
    (catalog.wiring.after_withdrawal)(catalog, store);
}
