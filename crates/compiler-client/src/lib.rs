//! How the runtime, the bundled driver and hipRTC get compiled code: from the disk cache, or else from `hipze-compile`.

pub mod cache;
pub mod compiler;
mod error;
pub mod image;
pub mod progress;

pub use error::{Error, Result};
