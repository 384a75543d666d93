//! Tells a terminal which kernel is being compiled, so that a long first launch does not look like a hang.

use std::{
    io::{IsTerminal, Write, stderr},
    sync::{
        atomic::{AtomicU64, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use hipze_code_object::symbol::demangle;

static SILENCE: Silence = Silence::new(Duration::from_secs(2));

/// Runs `compile`. A line names the kernel once compiling has taken two seconds since the last such line, whether for
/// this kernel alone or for many small ones.
pub fn announce<T>(kernel: &str, compile: impl FnOnce() -> T) -> T {
    if !stderr().is_terminal() {
        return compile();
    }
    let line = || format!("hipze: compiling kernel {:.200}\n", demangle(kernel));
    SILENCE.watch(|| _ = stderr().write_all(line().as_bytes()), compile)
}

struct Silence {
    limit: Duration,
    /// How long the work since the last announcement has taken.
    microseconds: AtomicU64,
}

impl Silence {
    const fn new(limit: Duration) -> Self {
        Self { limit, microseconds: AtomicU64::new(0) }
    }

    fn watch<T>(&self, announce: impl FnOnce() + Send, work: impl FnOnce() -> T) -> T {
        let (running, ended) = mpsc::channel::<()>();
        let start = Instant::now();
        let left = self.limit.saturating_sub(Duration::from_micros(self.microseconds.load(Relaxed)));
        let watch = move || {
            if ended.recv_timeout(left) == Err(RecvTimeoutError::Timeout) {
                self.microseconds.store(0, Relaxed);
                announce();
            } else {
                self.microseconds.fetch_add(start.elapsed().as_micros() as u64, Relaxed);
            }
        };
        thread::scope(|scope| {
            // Without a thread, only the line is lost.
            let _ = thread::Builder::new().name("hipze-progress".into()).spawn_scoped(scope, watch);
            let _running = running;
            work()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    #[test]
    fn short_work_is_not_announced_but_counts() {
        let silence = Silence::new(HOUR);
        silence.watch(|| panic!("announced"), || thread::sleep(Duration::from_millis(2)));
        assert!(silence.microseconds.load(Relaxed) >= 2000);
    }

    #[test]
    fn work_is_announced_while_it_runs_once_the_sum_is_long() {
        let silence = Silence { limit: HOUR, microseconds: AtomicU64::new(HOUR.as_micros() as u64 - 1000) };
        let (announce, announced) = mpsc::channel();
        assert_eq!(silence.watch(move || announce.send("line").unwrap(), || announced.recv()), Ok("line"));
        assert_eq!(silence.microseconds.load(Relaxed), 0);
    }
}
