//! End-to-end tests of the real binary.

mod faults;
mod harness;
mod projects;
mod recall;
mod records;
