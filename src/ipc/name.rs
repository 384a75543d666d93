//! How one process finds a file that another has open.

use std::fs::{File, Metadata};
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;

use crate::error::Result;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct FileName {
    pub process: u32,
    descriptor: i32,
    inode: u64,
}

impl FileName {
    /// It holds while `file` stays open.
    pub fn of(file: &File) -> Result<Self> {
        let inode = file.metadata().map_err(super::system_error)?.ino();
        Ok(Self { process: std::process::id(), descriptor: file.as_raw_fd(), inode })
    }

    /// `None` if the file is gone or too short, or its process is not open to this one.
    pub fn open(self, least_bytes: u64) -> Option<File> {
        let path = format!("/proc/{}/fd/{}", self.process, self.descriptor);
        // The descriptor's number may have been reused, so look before opening too.
        let is_it = |found: Metadata| found.ino() == self.inode && found.len() >= least_bytes;
        let open = || File::options().read(true).write(true).open(&path).ok();
        std::fs::metadata(&path).is_ok_and(is_it).then(open).flatten().filter(|file| file.metadata().is_ok_and(is_it))
    }
}
