//! The types of the `tacit/ui/*` protocol. Every string in them is plain text unless its field says otherwise.

mod card;
mod form;
mod method;
mod node;

pub use card::*;
pub use form::*;
pub use method::*;
pub use node::*;
