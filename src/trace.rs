//! Writes this process's records for `hipze run --trace`. The file is mapped, so a crash loses none.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use hipze_trace::now;
use hipze_trace::{FOLDER_VARIABLE, Record};
use memmap2::{MmapMut, MmapOptions};

use crate::error::{Error, warn_user};
use crate::sync::Mutex;

const WINDOW_BYTES: usize = 1 << 20;

static IS_ON: AtomicBool = AtomicBool::new(false);
static SINK: Mutex<Option<Sink>> = Mutex::leaf(None);

struct Sink {
    file: File,
    window: Option<MmapMut>,
    written: usize,
}

/// Called once, before the first call does anything.
pub fn start() {
    extern "C" fn in_child() {
        IS_ON.store(false, Relaxed);
    }
    let Some(folder) = std::env::var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty()) else { return };
    // A process that has replaced itself keeps its ID.
    let path = Path::new(&folder).join(format!("{:020}-{}", now(), std::process::id()));
    match File::create_new(&path) {
        Ok(file) => *SINK.lock() = Some(Sink { file, window: None, written: 0 }),
        Err(error) => return warn_user(format_args!("this process is not traced: {}: {error}", path.display())),
    }
    // SAFETY: the handler only stores a flag, and the library is never unmapped.
    unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
    IS_ON.store(true, Relaxed);
    let name = std::fs::read_to_string("/proc/self/comm").unwrap_or_default().trim_end().into();
    write(&Record::Process { id: std::process::id(), name });
}

#[inline]
pub fn is_on() -> bool {
    IS_ON.load(Relaxed)
}

pub fn write(record: &Record) {
    if !is_on() {
        return;
    }
    let (bytes, mut sink) = (record.encode(), SINK.lock());
    if let Some(Err(error)) = sink.as_mut().map(|sink| sink.append(&bytes)) {
        *sink = None;
        warn_user(format_args!("the trace ends here: {error}"));
    }
}

impl Sink {
    fn append(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            let at = self.written % WINDOW_BYTES;
            let window = match &mut self.window {
                Some(window) if at != 0 => window,
                window => window.insert(map_window(&self.file, self.written)?),
            };
            let (piece, rest) = bytes.split_at(bytes.len().min(WINDOW_BYTES - at));
            window[at..][..piece.len()].copy_from_slice(piece);
            (self.written, bytes) = (self.written + piece.len(), rest);
        }
        Ok(())
    }
}

fn map_window(file: &File, offset: usize) -> io::Result<MmapMut> {
    // SAFETY: the file is open, and only this process writes it. With its blocks reserved, a full disk is an error
    // here and no signal later.
    unsafe {
        match libc::posix_fallocate(file.as_raw_fd(), offset as i64, WINDOW_BYTES as i64) {
            0 => MmapOptions::new().offset(offset as u64).len(WINDOW_BYTES).map_mut(file),
            code => Err(io::Error::from_raw_os_error(code)),
        }
    }
}

pub fn thread_id() -> u32 {
    fn ask() -> u32 {
        // SAFETY: the call has no preconditions.
        unsafe { libc::gettid() as u32 }
    }
    thread_local!(static ID: u32 = ask());
    ID.with(|id| *id)
}

/// What the calling thread does until this is dropped.
pub struct Span {
    pub error: Option<Error>,
}

impl Span {
    /// `None` if no trace is written.
    #[inline]
    pub fn begin(name: &str, arguments: &str) -> Option<Self> {
        is_on().then(|| {
            write(&Record::Begin { thread: thread_id(), name: name.into(), arguments: arguments.into(), time: now() });
            Self { error: None }
        })
    }
}

impl Drop for Span {
    fn drop(&mut self) {
        let error = self.error.map(|error| error.name().to_string_lossy().into_owned());
        write(&Record::End { thread: thread_id(), time: now(), error });
    }
}
