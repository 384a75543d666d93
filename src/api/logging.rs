//! Shows calls in the log and in the trace.

use std::any::Any;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering::Acquire, Ordering::Release};

use super::boundary::Text;
use crate::abi::dim3;
use crate::error::{Error, Result};
use crate::{config, lifecycle, trace, ze};

/// Set until the first call has read the environment.
static MAY_BE_ENABLED: AtomicBool = AtomicBool::new(true);

/// Starts the log and the trace if need be, and returns whether either shows calls.
#[inline]
pub fn is_enabled() -> bool {
    #[cold]
    fn decide() -> bool {
        static START: Once = Once::new();
        START.call_once(|| {
            config::start_log();
            trace::start();
            MAY_BE_ENABLED.store(trace::is_on() || log::max_level() >= log::Level::Warn, Release);
        });
        MAY_BE_ENABLED.load(Acquire)
    }
    MAY_BE_ENABLED.load(Acquire) && decide()
}

pub struct LoggedCall {
    name: &'static str,
    arguments: String,
    span: Option<trace::Span>,
}

impl LoggedCall {
    #[cold]
    pub fn new(name: &'static str, arguments: &[(&str, &dyn Any)]) -> Box<Self> {
        let shown = arguments.iter().filter_map(|(name, value)| Some(format!("{name}={}", show(*value)?)));
        let arguments = shown.collect::<Vec<_>>().join(", ");
        // The two calls behind `<<<>>>` would only double the launch.
        if name.starts_with("__") {
            return Box::new(Self { name, arguments, span: None });
        }
        log::trace!("{name}({arguments})");
        Box::new(Self { name, span: trace::Span::begin(name, &arguments), arguments })
    }

    pub fn end(self, result: Result) {
        let Self { name, arguments, span } = self;
        if let Some(mut span) = span {
            span.error = result.err();
            drop(span);
            if lifecycle::is_running() {
                ze::collect_times();
            }
        }
        match result {
            Ok(()) => {}
            Err(Error::NotReady) => log::trace!("{name} gave hipErrorNotReady"),
            Err(error) => log::warn!("{name}({arguments}) gave hipError{error:?}"),
        }
    }
}

/// `None` for structures, and for pointers to inputs and results.
fn show(value: &dyn Any) -> Option<String> {
    fn plain<T: Any + ToString>(value: &dyn Any) -> Option<String> {
        value.downcast_ref().map(T::to_string)
    }
    // Sizes, handles and addresses have one type.
    let word = |&word: &usize| if word < 1 << 36 { word.to_string() } else { format!("{word:#x}") };
    (value.downcast_ref().map(word))
        .or_else(|| [plain::<u32>, plain::<i32>, plain::<u64>, plain::<f32>].iter().find_map(|plain| plain(value)))
        .or_else(|| value.downcast_ref().map(|&size: &dim3| format!("{:?}", <[u32; 3]>::from(size))))
        .or_else(|| Some(format!("{:?}", value.downcast_ref::<Text>()?.get().ok()?)))
}
