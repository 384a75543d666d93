//! HIP's error codes.

use std::ffi::CStr;
use std::fmt::Display;
use std::io::Write;

pub type Result<T = ()> = std::result::Result<T, Error>;

macro_rules! errors {
    ($($name:ident = $code:literal, $text:literal;)*) => {
        /// A `hipError_t` other than `hipSuccess`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(i32)]
        pub enum Error { $($name = $code),* }

        impl Error {
            pub fn from_code(code: i32) -> Option<Self> {
                match code { $($code => Some(Self::$name),)* _ => None }
            }

            pub fn name(self) -> &'static CStr {
                match self { $(Self::$name => const { terminated(concat!("hipError", stringify!($name), "\0")) }),* }
            }

            pub fn text(self) -> &'static CStr {
                match self { $(Self::$name => $text),* }
            }
        }
    };
}

const fn terminated(text: &str) -> &CStr {
    match CStr::from_bytes_with_nul(text.as_bytes()) {
        Ok(text) => text,
        Err(_) => panic!("the text must end with its only NUL"),
    }
}

errors! {
    InvalidValue = 1, c"invalid argument";
    OutOfMemory = 2, c"out of memory";
    NotInitialized = 3, c"initialization error";
    Deinitialized = 4, c"the runtime has shut down";
    ProfilerDisabled = 5, c"profiler disabled";
    ProfilerNotInitialized = 6, c"profiler not initialized";
    ProfilerAlreadyStarted = 7, c"profiler already started";
    ProfilerAlreadyStopped = 8, c"profiler already stopped";
    InvalidConfiguration = 9, c"invalid configuration argument";
    InvalidPitchValue = 12, c"invalid pitch argument";
    InvalidSymbol = 13, c"invalid device symbol";
    InvalidDevicePointer = 17, c"invalid device pointer";
    InvalidMemcpyDirection = 21, c"invalid copy direction";
    InsufficientDriver = 35, c"the driver is too old";
    MissingConfiguration = 52, c"the launch has no configuration";
    PriorLaunchFailure = 53, c"an earlier launch failed";
    InvalidDeviceFunction = 98, c"invalid device function";
    NoDevice = 100, c"no Level Zero device was found";
    InvalidDevice = 101, c"invalid device ordinal";
    InvalidImage = 200, c"invalid code object";
    InvalidContext = 201, c"invalid device context";
    ContextAlreadyCurrent = 202, c"context already current";
    MapFailed = 205, c"mapping failed";
    UnmapFailed = 206, c"unmapping failed";
    ArrayIsMapped = 207, c"array is mapped";
    AlreadyMapped = 208, c"resource already mapped";
    NoBinaryForGpu = 209, c"the binary holds no code that this device can run";
    AlreadyAcquired = 210, c"resource already acquired";
    NotMapped = 211, c"resource not mapped";
    NotMappedAsArray = 212, c"resource not mapped as array";
    NotMappedAsPointer = 213, c"resource not mapped as pointer";
    ECCNotCorrectable = 214, c"uncorrectable memory error";
    UnsupportedLimit = 215, c"unsupported limit";
    ContextAlreadyInUse = 216, c"another thread has the device to itself";
    PeerAccessUnsupported = 217, c"these devices cannot reach each other's memory";
    InvalidKernelFile = 218, c"invalid kernel file";
    InvalidGraphicsContext = 219, c"invalid graphics context";
    InvalidSource = 300, c"invalid kernel source";
    FileNotFound = 301, c"file not found";
    SharedObjectSymbolNotFound = 302, c"shared object symbol not found";
    SharedObjectInitFailed = 303, c"shared object initialization failed";
    OperatingSystem = 304, c"a system call failed";
    InvalidHandle = 400, c"invalid resource handle";
    IllegalState = 401, c"the object's state does not allow this";
    NotFound = 500, c"named symbol not found";
    NotReady = 600, c"device not ready";
    IllegalAddress = 700, c"illegal memory access in a kernel";
    LaunchOutOfResources = 701, c"the launch needs more than the device has";
    LaunchTimeOut = 702, c"a kernel ran for too long";
    PeerAccessAlreadyEnabled = 704, c"peer access already enabled";
    PeerAccessNotEnabled = 705, c"peer access not enabled";
    SetOnActiveProcess = 708, c"too late to set this: the device is in use";
    ContextIsDestroyed = 709, c"context is destroyed";
    Assert = 710, c"device-side assert triggered";
    HostMemoryAlreadyRegistered = 712, c"the range overlaps registered memory";
    HostMemoryNotRegistered = 713, c"the memory is not registered";
    LaunchFailure = 719, c"unspecified launch failure";
    CooperativeLaunchTooLarge = 720, c"the grid is too large for a cooperative launch";
    NotSupported = 801, c"operation not supported";
    StreamCaptureUnsupported = 900, c"not allowed during stream capture";
    StreamCaptureInvalidated = 901, c"an earlier error spoiled the capture";
    StreamCaptureMerge = 902, c"this would join two captures";
    StreamCaptureUnmatched = 903, c"a capture must end on the stream that began it";
    StreamCaptureUnjoined = 904, c"a forked stream has not rejoined the capture";
    StreamCaptureIsolation = 905, c"captured work cannot wait for work outside the capture";
    StreamCaptureImplicit = 906, c"the default stream would wait for a capturing stream";
    CapturedEvent = 907, c"the event was last recorded in a capture";
    StreamCaptureWrongThread = 908, c"a capture must end on the thread that began it";
    GraphExecUpdateFailure = 910, c"the executable graph cannot take this update";
    InvalidChannelDescriptor = 911, c"invalid channel descriptor";
    InvalidTexture = 912, c"invalid texture";
    Unknown = 999, c"unknown error";
    RuntimeMemory = 1052, c"a memory call failed in the driver";
    RuntimeOther = 1053, c"a call failed in the driver";
    Tbd = 1054, c"unknown error";
}

impl Error {
    /// Prints the cause on stderr, for errors that a person must act on and that the code alone does not explain.
    #[cold]
    pub fn because(self, cause: impl Display) -> Self {
        warn_user(cause);
        self
    }
}

impl From<hipze_code_object::Error> for Error {
    fn from(error: hipze_code_object::Error) -> Self {
        hipze_compiler_client::Error::from(error).into()
    }
}

impl From<hipze_compiler_client::Error> for Error {
    fn from(error: hipze_compiler_client::Error) -> Self {
        use hipze_compiler_client::Error::{Format, System};
        match error {
            Format(hipze_code_object::Error::NoUsableCode(_)) => Self::NoBinaryForGpu,
            System(_) => Self::OperatingSystem,
            _ => Self::InvalidImage,
        }
        .because(error)
    }
}

/// Writes one line on stderr, in one piece.
#[cold]
pub fn warn_user(message: impl Display) {
    let _ = std::io::stderr().write_all(format!("hipze: {message}\n").as_bytes());
}

/// The `hipError_t` of a result.
pub fn code(result: Result) -> i32 {
    result.map_or_else(|error| error as i32, |()| 0)
}

#[inline]
pub fn ensure(condition: bool, error: Error) -> Result {
    if condition { Ok(()) } else { Err(error) }
}

/// Checks an argument.
#[inline]
pub fn valid(condition: bool) -> Result {
    ensure(condition, Error::InvalidValue)
}
