//! `libhiprtc`. The hipRTC functions that `libamdhip64` exports lead here too.

mod api;
mod compile;
mod empty_arrays;
mod link;
mod lookups;
mod tools;

/// The values of `hiprtcResult` that mean failure.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Error {
    ProgramCreationFailure = 2,
    InvalidInput = 3,
    InvalidProgram = 4,
    InvalidOption = 5,
    Compilation = 6,
    NoNameExpressionsAfterCompilation = 8,
    NoLoweredNamesBeforeCompilation = 9,
    NameExpressionNotValid = 10,
    Internal = 11,
    Linking = 100,
}
