//! Lets a higher floor keep its own state on a call or a checkout, without this floor knowing its type.

use std::{
    any::{Any, TypeId},
    collections::HashMap,
    sync::{Arc, Mutex},
};

use crate::locked;

/// At most one value of each type.
#[derive(Default)]
pub struct Slots(Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>);

impl Slots {
    /// `make` runs under the lock, so it only builds an empty value.
    pub fn get<T: Any + Send + Sync>(&self, make: impl FnOnce() -> T) -> Arc<T> {
        let slot = locked(&self.0).entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(make())).clone();
        slot.downcast().unwrap_or_else(|_| unreachable!("each slot is filed under its own type"))
    }
}
