//! Bad input, limits and secrets.

mod escapes;
mod limits;
mod portable;
mod secrets;
