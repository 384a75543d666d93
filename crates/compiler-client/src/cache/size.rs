//! Keeps the cache's folder within its limit, by removing the entries least recently used.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

const DEFAULT_LIMIT: u64 = 4 << 30;
/// Holds the limit in bytes, so that all programs that share the folder agree on it.
const LIMIT_FILE: &str = "limit";
/// A program may be about to load an entry that was used this recently.
const GRACE: Duration = Duration::from_secs(60);

pub struct Stored {
    pub path: PathBuf,
    pub bytes: u64,
    pub last_used: SystemTime,
}

pub fn limit(folder: &Path) -> u64 {
    fs::read_to_string(folder.join(LIMIT_FILE)).ok().and_then(|text| text.trim().parse().ok()).unwrap_or(DEFAULT_LIMIT)
}

pub fn set_limit(folder: &Path, bytes: u64) -> io::Result<()> {
    fs::write(folder.join(LIMIT_FILE), format!("{bytes}\n"))?;
    shrink(folder, bytes)
}

/// Only files named as entries count, since the user may have chosen a folder that holds others.
pub fn entries(folder: &Path) -> io::Result<Vec<Stored>> {
    let stored = |file: fs::DirEntry| {
        let (path, metadata) = (file.path(), file.metadata().ok()?);
        let (stem, _) = path.file_stem()?.to_str().zip(path.extension())?;
        let is_entry = metadata.is_file() && stem.len() == 40 && stem.bytes().all(|byte| byte.is_ascii_hexdigit());
        let last_used = metadata.accessed().ok().max(metadata.modified().ok())?;
        is_entry.then_some(Stored { path, bytes: metadata.len(), last_used })
    };
    Ok(fs::read_dir(folder)?.flatten().filter_map(stored).collect())
}

pub fn shrink(folder: &Path, bytes: u64) -> io::Result<()> {
    remove_oldest(folder, bytes, |_| true)
}

fn remove_oldest(folder: &Path, bytes: u64, may_go: impl Fn(&Stored) -> bool) -> io::Result<()> {
    let mut entries = entries(folder)?;
    entries.sort_by_key(|entry| entry.last_used);
    let mut total: u64 = entries.iter().map(|entry| entry.bytes).sum();
    for entry in entries.iter().take_while(|entry| may_go(entry)) {
        if total <= bytes && bytes != 0 {
            break;
        }
        match fs::remove_file(&entry.path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => total -= entry.bytes,
        }
    }
    Ok(())
}

/// Called after each store, with a random number, taken from the entry's key. Listing a large folder is slow, so that
/// is done about once for each 1% of the limit that is written.
pub(super) fn note_stored(folder: &Path, bytes: u64, random: u64) {
    let limit = limit(folder);
    if random % (limit / 100).max(1) < bytes {
        let is_old = |entry: &Stored| entry.last_used.elapsed().is_ok_and(|age| age > GRACE);
        if let Err(error) = remove_oldest(folder, limit, is_old) {
            log::warn!("cannot shrink {}: {error}", folder.display());
        }
    }
}

#[test]
fn the_oldest_entries_go_first_and_other_files_stay() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let create = |name: String, hours: u64| {
        fs::write(folder.join(&name), [0; 100]).unwrap();
        let time = SystemTime::now() - Duration::from_hours(hours);
        let times = fs::FileTimes::new().set_accessed(time).set_modified(time);
        fs::File::open(folder.join(&name)).unwrap().set_times(times).unwrap();
        folder.join(name)
    };
    let entry = |digit: &str, hours| create(format!("{}.so", digit.repeat(40)), hours);
    let files = [entry("a", 0), entry("b", 1), entry("c", 2), entry("d", 3), create("notes.txt".into(), 9)];
    let kept = || files.each_ref().map(|file| file.exists());

    set_limit(folder, 350).unwrap();
    assert_eq!((limit(folder), kept()), (350, [true, true, true, false, true]));
    fs::write(folder.join(LIMIT_FILE), "50").unwrap();
    note_stored(folder, 100, 12345);
    assert_eq!(kept(), [true, false, false, false, true]);
    shrink(folder, 0).unwrap();
    assert_eq!(kept(), [false, false, false, false, true]);
}
