//! The compiler behind `hipze-compile`. Front ends make LLVM IR, passes reduce it, and back ends write code.

pub mod adapt;
pub mod back;
mod byte_dot;
pub mod divergence;
pub mod dump;
pub mod front;
pub mod ir;
pub mod job;
mod pair_atomic;
pub mod passes;
pub mod primitive;
pub mod split;
pub mod tile;
