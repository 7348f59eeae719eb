//! The code index.

mod code_index;
mod code_search;
mod code_tree;
