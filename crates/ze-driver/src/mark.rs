//! Marks: a backend's own events, which tell when a device has got to a command.

use std::any::Any;

use crate::error::Result;
use crate::signal::Deadline;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edge {
    /// Recorded only for timed marks of commands that do work.
    Start,
    End,
}

/// The position of one command in a device's work. Its methods are called once its end is recorded.
pub trait Mark: Any + Send + Sync {
    fn wait(&self, deadline: Deadline) -> Result<bool>;
    /// The timer at the command's start and end, once it is done.
    fn ticks(&self) -> Result<[u64; 2]>;
}
