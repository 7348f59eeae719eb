//! Each kind of knowledge.

mod chat_outcomes;
pub mod chats;
mod contexts;
mod distill;
mod guidance;
pub mod learning;
mod library;
mod options;
mod past_chats;
mod records;
mod review;
