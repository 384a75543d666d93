//! The synchronisation scopes in the reader's output, which are NVPTX's.

pub const THREAD: &str = "singlethread";
pub const GROUP: &str = "block";
pub const DEVICE: &str = "device";
pub const SYSTEM: &str = "";
