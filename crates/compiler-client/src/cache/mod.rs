//! The disk cache of compiled kernels.
//!
//! An entry is a file named after its key. It holds the contents and then their digest, so a cut or damaged entry is
//! a miss. Entries are executable code, so the folder must be the user's alone.

pub mod size;

use std::{
    fs::{self, DirBuilder, File},
    io::{self, Write},
    os::{
        fd::AsRawFd,
        unix::fs::{DirBuilderExt, MetadataExt},
    },
    path::{Path, PathBuf},
    sync::LazyLock,
};

/// Names an entry by all that its contents depend on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Key {
    hash: blake3::Hash,
    extension: &'static str,
}

impl Key {
    pub fn new(parts: &[&[u8]], extension: &'static str) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in parts {
            hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
        }
        Self { hash: hasher.finalize(), extension }
    }
}

/// The contents of an entry, and its file if it could be stored.
#[derive(Debug)]
pub struct Entry {
    pub contents: Vec<u8>,
    pub path: Option<PathBuf>,
}

#[derive(Debug)]
pub struct Cache {
    folder: Option<PathBuf>,
}

impl Cache {
    /// The user's cache: `HIPZE_CACHE_DIR`, else `hipze` in the user's cache folder, else a folder in `/tmp`.
    pub fn user() -> &'static Self {
        static CACHE: LazyLock<Cache> = LazyLock::new(|| {
            let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
            let chosen = variable("HIPZE_CACHE_DIR");
            let home = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
            let fallback = std::env::temp_dir().join(format!("hipze-{}", user_id()));
            let is_chosen = chosen.is_some();
            let first = chosen.or_else(|| Some(home?.join("hipze")));
            let usable = first.into_iter().chain([fallback]).find_map(|folder| {
                let refusal = |error: &io::Error| {
                    // A missing or read-only home is common on clusters, and nothing to act on.
                    if is_chosen || error.kind() == io::ErrorKind::Other {
                        let _ = writeln!(
                            io::stderr(),
                            "hipze: not using {} as the kernel cache: {error}",
                            folder.display()
                        );
                    }
                };
                Cache::at(&folder).inspect_err(refusal).ok()
            });
            usable.unwrap_or(Cache { folder: None })
        });
        &CACHE
    }

    /// Makes the folder if need be. Refuses one that another user owns or can write.
    pub fn at(folder: &Path) -> io::Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let folder = folder.canonicalize()?;
        let metadata = folder.metadata()?;
        if metadata.uid() != user_id() {
            return Err(io::Error::other("it belongs to another user"));
        }
        if metadata.mode() & 0o022 != 0 {
            return Err(io::Error::other("other users can write to it; run chmod go-w on it"));
        }
        Ok(Self { folder: Some(folder) })
    }

    /// `None` if no folder is usable, so that nothing is kept.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// Reads an entry, or makes and stores it. Of all threads and processes that miss at once, one makes it.
    pub fn get_or_make<E>(&self, key: &Key, make: impl FnOnce() -> Result<Vec<u8>, E>) -> Result<Entry, E> {
        let Some(folder) = &self.folder else { return Ok(Entry { contents: make()?, path: None }) };
        let path = folder.join(&key.hash.to_hex()[..40]).with_extension(key.extension);
        let read = || Some(Entry { contents: unframe(fs::read(&path).ok()?)?, path: Some(path.clone()) });
        if let Some(entry) = read() {
            return Ok(entry);
        }
        let _lock = KeyLock::take(folder, key);
        if let Some(entry) = read() {
            return Ok(entry);
        }
        let contents = make()?;
        let stored =
            store(folder, &path, &contents).inspect_err(|error| log::warn!("cannot write {}: {error}", path.display()));
        let random = key.hash.as_bytes().last_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes));
        size::note_stored(folder, contents.len() as u64, random);
        Ok(Entry { contents, path: stored.is_ok().then_some(path) })
    }
}

/// Writes contents and then their digest.
pub fn frame(contents: &[u8], output: &mut impl Write) -> io::Result<()> {
    output.write_all(contents)?;
    output.write_all(blake3::hash(contents).as_bytes())
}

/// The contents that [`frame`] wrote, if they are whole.
pub fn unframe(mut framed: Vec<u8>) -> Option<Vec<u8>> {
    let digest = framed.split_off(framed.len().checked_sub(blake3::OUT_LEN)?);
    (blake3::hash(&framed) == *digest).then_some(framed)
}

/// The draft's name starts with the entry's, so that one left by a killed writer is evicted as an entry would be.
fn store(folder: &Path, path: &Path, contents: &[u8]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::with_prefix_in(path.file_name().unwrap_or_default(), folder)?;
    frame(contents, &mut file)?;
    file.persist(path)?;
    Ok(())
}

fn user_id() -> u32 {
    // SAFETY: the call has no preconditions.
    unsafe { libc::geteuid() }
}

/// A lock on the one byte of the cache's lock file that a key picks. It ends with its process, however that dies.
struct KeyLock {
    file: File,
    byte: i64,
}

impl KeyLock {
    /// `None` where the file system has no locks, which costs only repeated work.
    fn take(folder: &Path, key: &Key) -> Option<Self> {
        let file = File::options().create(true).append(true).open(folder.join("lock")).ok()?;
        let byte = (u32::from_le_bytes(*key.hash.as_bytes().first_chunk()?) >> 1).into();
        let lock = Self { file, byte };
        loop {
            match lock.set(libc::F_WRLCK) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result.ok().map(|()| lock),
            }
        }
    }

    fn set(&self, kind: i32) -> io::Result<()> {
        let range = libc::flock {
            l_type: kind as i16,
            l_whence: libc::SEEK_SET as i16,
            l_start: self.byte,
            l_len: 1,
            l_pid: 0,
        };
        // SAFETY: the descriptor is open, and this command takes a `flock`.
        let status = unsafe { libc::fcntl(self.file.as_raw_fd(), libc::F_OFD_SETLKW, &range) };
        if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }
}

impl Drop for KeyLock {
    fn drop(&mut self) {
        // Closing is not enough: a child that was forked meanwhile shares the open file.
        let _ = self.set(libc::F_UNLCK);
    }
}
