//! What a compilation looked up on disk, so that its result is used again only while all of that is as it was.
//!
//! The files that were read are not enough: a new header may hide one of them, or change what `__has_include` says. So
//! `lookups.c` logs the paths that were not found too, and the response and configuration files.

use std::{
    collections::BTreeMap,
    fs::{self, File, Metadata},
    io,
    os::unix::fs::{MetadataExt, symlink},
    path::{Path, PathBuf},
    process::Command,
};

use hipze_system::install;
use serde::{Deserialize, Serialize};

/// Their files describe the process, and change from run to run.
const PSEUDO_FILE_SYSTEMS: [&str; 2] = ["/proc", "/sys"];

#[derive(Serialize, Deserialize)]
pub struct Lookups(BTreeMap<String, Lookup>);

#[derive(Serialize, Deserialize)]
struct Lookup {
    /// It is a folder whose entries were read.
    is_listed: bool,
    /// `None` if it changed during the compilation, so that it is not known what was read.
    state: Option<State>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum State {
    Missing,
    /// One that was only passed through.
    Folder,
    /// The size, the inode, and the time of the last change.
    Contents(u64, u64, (i64, i64)),
}

fn changed(file: &Metadata) -> (i64, i64) {
    (file.ctime(), file.ctime_nsec())
}

impl State {
    fn of(file: Option<&Metadata>, is_listed: bool) -> Self {
        match file {
            None => Self::Missing,
            Some(file) if file.is_dir() && !is_listed => Self::Folder,
            Some(file) => Self::Contents(file.len(), file.ino(), changed(file)),
        }
    }
}

impl Lookups {
    /// `None` if all is as it was, and otherwise a description of how it is now.
    pub fn change(&self) -> Option<String> {
        let differences = self.0.iter().filter_map(|(path, lookup)| {
            let now = State::of(fs::metadata(path).ok().as_ref(), lookup.is_listed);
            (lookup.state.as_ref() != Some(&now)).then_some((path, now))
        });
        let differences: Vec<_> = differences.collect();
        (!differences.is_empty()).then(|| format!("{differences:?}"))
    }
}

/// The log of the runs of the compiler for one program.
pub struct Log {
    work: PathBuf,
    file: PathBuf,
    library: PathBuf,
    start: (i64, i64),
}

impl Log {
    /// `work` is the compilation's own folder, whose files do not count.
    pub fn new(work: &Path) -> io::Result<Self> {
        let (file, library) = (work.join("lookups"), work.join("lookups.so"));
        let start = changed(&File::create(&file)?.metadata()?);
        // `LD_PRELOAD` splits its value at spaces and colons, and the prefix may have one.
        symlink(install::private_dir().map_err(io::Error::other)?.join("libhipze_lookups.so"), &library)?;
        Ok(Self { work: work.into(), file, library, start })
    }

    pub fn attach(&self, compiler: &mut Command) {
        if !self.library.to_string_lossy().contains([' ', ':']) {
            compiler.env("LD_PRELOAD", &self.library).env("HIPZE_LOOKUP_LOG", &self.file);
        }
    }

    /// `None` if the result must not be used again: it holds the time, or the log lacks even `source`, as it does with
    /// a statically linked clang.
    pub fn read(self, source: &Path) -> Option<Lookups> {
        let text = fs::read_to_string(&self.file).ok()?;
        let (mut lookups, mut has_source) = (BTreeMap::<String, Lookup>::new(), false);
        for entry in text.split_terminator('\0') {
            let (kind, name) = entry.split_at_checked(1).filter(|&(kind, _)| kind != "c")?;
            let path = Path::new(name);
            has_source |= path == source;
            if path.starts_with(&self.work) || PSEUDO_FILE_SYSTEMS.iter().any(|root| path.starts_with(root)) {
                continue;
            }
            let earlier = lookups.get(name);
            let is_listed = kind == "l" || earlier.is_some_and(|lookup| lookup.is_listed);
            let (file, was_found) = (fs::metadata(path).ok(), kind != "-");
            let state = State::of(file.as_ref(), is_listed);
            let is_known = match file {
                None => !was_found,
                Some(file) => changed(&file) <= self.start || (was_found && state == State::Folder),
            };
            let is_known = is_known && earlier.is_none_or(|lookup| lookup.state.is_some());
            lookups.insert(name.into(), Lookup { is_listed, state: is_known.then_some(state) });
        }
        has_source.then_some(Lookups(lookups))
    }
}
