//! Bills a customer.

use crate::tax::{Rate, apply};

pub const LIMIT: i64 = 100;
pub type Cents = i64;

/// What a customer owes.
#[derive(Debug)]
pub struct Invoice<T> {
    pub lines: Vec<T>,
}

pub enum State {
    Open,
    Paid { on: u32 },
}

pub trait Priced {
    type Unit;
    fn price(&self) -> Cents;
}

impl Invoice<Cents> {
    /// The sum with tax.
    pub fn total(
        &self,
        rate: Rate,
    ) -> Cents {
        fn floor(amount: Cents) -> Cents {
            amount.max(0)
        }
        apply(floor(self.lines.iter().sum()), rate)
    }
}

impl<T> Priced for &crate::Invoice<T> {
    type Unit = T;
    fn price(&self) -> Cents {
        LIMIT
    }
}

macro_rules! cents {
    ($amount:expr) => { $amount * 100 };
}

mod ledger {
    pub fn post() {}
}
