//! Gives freed memory back to the system.

/// For a process that lives on. After one large block, the GNU allocator would let each thread keep twice its size, where
/// `return_memory` cannot reach it.
pub fn keep_little_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "std cannot reach the allocator")]
    // SAFETY: the calls only set two numbers.
    unsafe {
        /// More than the model's largest buffer, which it asks for in every run.
        const MAPPED_FROM: i32 = 4 << 20;
        const MOST_SPARE: i32 = 2 << 20;
        libc::mallopt(libc::M_MMAP_THRESHOLD, MAPPED_FROM);
        libc::mallopt(libc::M_TRIM_THRESHOLD, MOST_SPARE);
    }
}

/// The GNU allocator keeps all that a burst of work has freed, unless it is told. Others return it by themselves.
pub fn return_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "std cannot reach the allocator")]
    // SAFETY: the call only releases pages that nothing points to.
    unsafe {
        libc::malloc_trim(0);
    }
}
