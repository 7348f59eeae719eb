//! A module for each kind of knowledge.

pub mod contexts;
pub mod fields;
pub mod guidance;
pub mod learning;
pub mod library;
pub mod memory;
pub mod proposals;
pub mod purge;
pub mod quotations;
pub mod resources;
pub mod sessions;
#[cfg(test)]
mod tests;
