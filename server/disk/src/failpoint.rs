//! Lets tests of a debug build fail or kill the process at a step of a write. A release build has none of it.

use std::{io, path::Path};

/// Stands before a step that changes `path`, and may fail as a full disk would, or end the process.
#[inline]
pub fn failpoint(step: &str, path: &Path) -> io::Result<()> {
    #[cfg(debug_assertions)]
    return planned::reach(step, path);
    #[cfg(not(debug_assertions))]
    {
        let _ = (step, path);
        Ok(())
    }
}

#[cfg(debug_assertions)]
mod planned {
    use std::{
        io::{self, Write},
        path::Path,
        sync::{
            LazyLock,
            atomic::{AtomicUsize, Ordering},
        },
    };

    /// What a shell reports of a process that was killed.
    const KILLED: i32 = 137;

    enum Fault {
        /// That step alone fails.
        Fail,
        /// That step and every later one fail.
        Full,
        Die,
        /// The process stops, with every lock that it holds.
        #[cfg(unix)]
        Freeze,
    }

    /// `TACIT_FAILPOINT=FAULT:N:PREFIX` strikes at the Nth step whose name starts with the prefix.
    struct Plan {
        fault: Fault,
        at: usize,
        prefix: String,
    }

    static PLAN: LazyLock<Option<Plan>> = LazyLock::new(|| {
        let text = std::env::var("TACIT_FAILPOINT").ok()?;
        let mut parts = text.splitn(3, ':');
        let fault = match parts.next()? {
            "fail" => Fault::Fail,
            "full" => Fault::Full,
            "die" => Fault::Die,
            #[cfg(unix)]
            "freeze" => Fault::Freeze,
            _ => return None,
        };
        Some(Plan { fault, at: parts.next()?.parse().ok()?, prefix: parts.next().unwrap_or_default().to_owned() })
    });
    static PASSED: AtomicUsize = AtomicUsize::new(0);

    pub fn reach(step: &str, path: &Path) -> io::Result<()> {
        let Some(plan) = PLAN.as_ref().filter(|plan| step.starts_with(&plan.prefix)) else { return Ok(()) };
        let number = PASSED.fetch_add(1, Ordering::SeqCst) + 1;
        if number == plan.at {
            let _ = writeln!(io::stderr(), "failpoint {step} {}", path.display());
        }
        match plan.fault {
            // No destructor runs, so nothing is tidied up.
            Fault::Die if number == plan.at => std::process::exit(KILLED),
            #[cfg(unix)]
            #[expect(unsafe_code, reason = "std cannot raise a signal")]
            Fault::Freeze if number == plan.at => {
                // SAFETY: the call touches no memory.
                unsafe { libc::raise(libc::SIGSTOP) };
                Ok(())
            }
            Fault::Fail if number == plan.at => Err(io::ErrorKind::StorageFull.into()),
            Fault::Full if number >= plan.at => Err(io::ErrorKind::StorageFull.into()),
            _ => Ok(()),
        }
    }
}
