//! What a traced process tells `hipze run`: a file of records, in the order in which they happened.
//!
//! This is private to one release. Times are nanoseconds of the host's monotonic clock.

use serde::{Deserialize, Serialize};

/// The variable that names the folder in which each process makes its file.
pub const FOLDER_VARIABLE: &str = "HIPZE_TRACE_DIR";

/// A track is a command list, and a marker is known by its event, which is used again only after its last wait.
#[derive(Debug, Serialize, Deserialize)]
pub enum Record {
    /// Comes first.
    Process {
        id: u32,
        name: String,
    },
    /// A call or a host function begins. Those of one thread nest.
    Begin {
        thread: u32,
        time: u64,
        name: String,
        arguments: String,
    },
    End {
        thread: u32,
        time: u64,
        error: Option<String>,
    },
    /// A range that the program has named begins.
    Open {
        thread: u32,
        time: u64,
        range: u64,
        name: String,
        is_nested: bool,
    },
    Close {
        time: u64,
        range: u64,
    },
    Mark {
        thread: u32,
        time: u64,
        name: String,
    },
    /// Tracks that are no stream's are the runtime's own.
    Stream {
        track: u32,
        device: i32,
        is_default: bool,
    },
    Append {
        thread: u32,
        track: u32,
        command: Command,
    },
    /// The times of the track's oldest command that had none yet, unless they are lost.
    Ran {
        track: u32,
        times: Option<[u64; 2]>,
    },
    Signal {
        track: u32,
        marker: usize,
    },
    Wait {
        track: u32,
        marker: usize,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Command {
    Kernel { name: String, grid: [u32; 3], group: [u32; 3] },
    Copy { to_device: bool, from_device: bool, bytes: usize },
    Fill { bytes: usize },
}

pub fn now() -> u64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call fills `now`.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut now) };
    now.tv_sec as u64 * 1_000_000_000 + now.tv_nsec as u64
}

impl Record {
    pub fn encode(&self) -> Vec<u8> {
        rmp_serde::to_vec(self).expect("a record is plain data")
    }

    /// The records of a file, up to the zeros that follow them, or the one that a crash has cut.
    pub fn decode_all(file: &[u8]) -> impl Iterator<Item = Self> {
        let mut reader = rmp_serde::Deserializer::from_read_ref(file);
        std::iter::from_fn(move || Self::deserialize(&mut reader).ok())
    }
}
