//! Gives freed memory back to the system.

/// The GNU allocator keeps all that a burst of work has freed, unless it is told. Others return it by themselves.
pub fn return_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "std cannot reach the allocator")]
    // SAFETY: the call only releases pages that nothing points to.
    unsafe {
        libc::malloc_trim(0);
    }
}
