//! Projects, workspaces, and moving data between them.

mod identity;
mod moving;
mod visibility;
mod workspaces;
