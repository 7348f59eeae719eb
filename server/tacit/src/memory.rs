//! The process's allocator, and giving freed memory back to the system.

use tacit_engine::{Engine, places};

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "the crate does not wrap this function of mimalloc")]
unsafe extern "C" {
    /// Unasked, it returns what a burst of work has freed only during later work.
    safe fn mi_collect(force: bool);
}

/// Frees what only the last piece of work needed: for a server that is about to be idle.
pub fn shrink(engine: &Engine) {
    places::forget_sources(engine);
    #[cfg(target_os = "linux")]
    mi_collect(true);
}
