//! End-to-end tests of the real binary.

mod acp;
mod brief;
mod chats;
mod code_editor;
mod code_index;
mod code_search;
mod code_tree;
mod contexts;
mod faults;
mod harness;
mod hooks;
mod library;
mod loopback;
mod lsp;
mod lsp_client;
mod models;
mod projects;
mod recall;
mod recall_folder;
mod records;
mod review;
mod scripted_model;
mod setup;
mod sync;
mod workspaces;
