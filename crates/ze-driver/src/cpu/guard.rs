//! Turns a kernel's bad access into a device fault, where it would otherwise end the process.
//!
//! Signals that do not come from a guarded call go to the handler that the program had installed before.

use std::arch::{asm, naked_asm};
use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::OnceLock;

use hipze_code_object::cpu_abi::MISSED_BARRIER_ADDRESS;
use level_zero_sys::*;

use crate::config::config;
use crate::error::Fault;

const SIGNALS: [c_int; 4] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE];

static PREVIOUS: OnceLock<[libc::sigaction; SIGNALS.len()]> = OnceLock::new();
/// Holds a worker's [`Frame`]. Unlike a library's thread-local variable, a key can be read in a signal handler on any
/// thread without allocating.
static KEY: OnceLock<libc::pthread_key_t> = OnceLock::new();

thread_local! {
    static FRAME: Frame = const { Frame { stack: Cell::new(0), trap: Cell::new(None) } };
}

#[repr(C)]
struct Frame {
    /// The stack pointer inside [`enter`], or 0 outside.
    stack: Cell<usize>,
    trap: Cell<Option<Trap>>,
}

#[derive(Clone, Copy)]
pub struct Trap {
    signal: c_int,
    address: usize,
}

impl Trap {
    pub fn fault(self, command: &str) -> Fault {
        let (cause, address, what_happened) = match self.signal {
            _ if super::check::take_refusal() => (ZEX_HIPZE_FAULT_ILLEGAL_ADDRESS, 0, "failed a check".into()),
            libc::SIGSEGV if self.address == MISSED_BARRIER_ADDRESS && !config().like.is_empty() => (
                ZEX_HIPZE_FAULT_TIMEOUT,
                0,
                "would hang the GPU: a barrier waits for a sub-group that has returned".into(),
            ),
            libc::SIGILL => (ZEX_HIPZE_FAULT_ILLEGAL_INSTRUCTION, 0, "ran an illegal instruction".into()),
            libc::SIGFPE => (ZEX_HIPZE_FAULT_OTHER, 0, "raised an arithmetic exception".into()),
            _ => (
                ZEX_HIPZE_FAULT_ILLEGAL_ADDRESS,
                self.address,
                format!("made an illegal access at {:#x}", self.address),
            ),
        };
        Fault { cause, address: address as u64, description: format!("{command} {what_happened}") }
    }
}

/// Called by each worker as it starts.
pub fn prepare_thread() {
    // A thread inherits its creator's rounding mode and flush-to-zero flags, which `-ffast-math` changes.
    const DEFAULT_MXCSR: u32 = 0x1f80;
    // SAFETY: the floating-point state is the one that Rust assumes. The frame lasts as long as its thread, and the
    // handler is ready for any thread's signals.
    unsafe {
        asm!("ldmxcsr [{}]", in(reg) &DEFAULT_MXCSR, options(nostack, readonly));
        let key = *KEY.get_or_init(|| {
            let mut key = 0;
            libc::pthread_key_create(&mut key, None);
            key
        });
        FRAME.with(|frame| libc::pthread_setspecific(key, std::ptr::from_ref(frame).cast()));
        PREVIOUS.get_or_init(|| {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = handle as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            SIGNALS.map(|signal| {
                let mut previous = std::mem::zeroed();
                libc::sigaction(signal, &action, &mut previous);
                previous
            })
        });
    }
}

/// Makes guarded calls on one thread, without looking up that thread's frame for each.
pub struct Guard(*const Frame);

impl Guard {
    #[inline]
    pub fn here() -> Self {
        Self(FRAME.with(std::ptr::from_ref))
    }

    /// Calls a C function of up to four integer arguments. On a worker, a fault abandons the call.
    ///
    /// # Safety
    /// The function must take these arguments, and hold no lock or other resource.
    #[inline(always)]
    pub unsafe fn call(&self, function: usize, [a, b, c, d]: [usize; 4]) -> Result<usize, Trap> {
        // SAFETY: the caller's contract. The frame lasts as long as its thread, which a guard cannot leave.
        let (result, frame) = unsafe { (enter(a, b, c, d, function, (*self.0).stack.as_ptr()), &*self.0) };
        frame.stack.set(0);
        frame.trap.take().map_or(Ok(result), Err)
    }
}

/// Saves all registers that a callee must keep, so that [`leave`] can return for it.
#[unsafe(naked)]
unsafe extern "C" fn enter(a: usize, b: usize, c: usize, d: usize, function: usize, stack: *mut usize) -> usize {
    naked_asm!(
        ".cfi_startproc",
        ".irp register, rbp, rbx, r12, r13, r14, r15, rax",
        "push \\register",
        ".cfi_adjust_cfa_offset 8",
        ".endr",
        "mov [r9], rsp",
        "call r8",
        "jmp {leave}",
        ".cfi_endproc",
        leave = sym leave,
    )
}

#[unsafe(naked)]
unsafe extern "C" fn leave() {
    naked_asm!(".irp register, rcx, r15, r14, r13, r12, rbx, rbp", "pop \\register", ".endr", "ret")
}

unsafe extern "C" fn handle(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes valid details and context, and the key holds null or this thread's frame.
    unsafe {
        let frame = KEY.get().and_then(|&key| libc::pthread_getspecific(key).cast::<Frame>().as_ref());
        let is_from_hardware = (*info).si_code > 0;
        let Some(frame) = frame.filter(|frame| frame.stack.get() != 0 && is_from_hardware) else {
            return pass_on(signal, info, context);
        };
        frame.trap.set(Some(Trap { signal, address: (*info).si_addr() as usize }));
        let registers = &mut (*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs;
        registers[libc::REG_RSP as usize] = frame.stack.get() as i64;
        registers[libc::REG_RIP as usize] = leave as *const () as i64;
    }
}

/// Does what the signal would have done without this driver.
unsafe fn pass_on(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    let index = SIGNALS.iter().position(|&known| known == signal);
    // While the handlers are being installed, the instruction just faults again.
    let Some(previous) = PREVIOUS.get().zip(index).map(|(all, index)| &all[index]) else { return };
    // SAFETY: the program installed this handler, with flags that tell its type.
    unsafe {
        let is_default = matches!(previous.sa_sigaction, libc::SIG_DFL | libc::SIG_IGN);
        if previous.sa_sigaction == libc::SIG_IGN && (*info).si_code <= 0 {
            return;
        }
        if is_default || previous.sa_flags & libc::SA_RESETHAND != 0 {
            libc::signal(signal, libc::SIG_DFL);
        }
        if is_default {
            // A faulting instruction runs again on return, so that the core dump shows it.
            if (*info).si_code <= 0 {
                libc::raise(signal);
            }
            return;
        }
        let mut mask = (*context.cast::<libc::ucontext_t>()).uc_sigmask;
        if previous.sa_flags & libc::SA_NODEFER == 0 {
            libc::sigaddset(&mut mask, signal);
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, &mask, std::ptr::null_mut());
        libc::pthread_sigmask(libc::SIG_BLOCK, &previous.sa_mask, std::ptr::null_mut());
        // A handler of one parameter ignores the registers of the other two.
        type Handler = unsafe extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);
        std::mem::transmute::<usize, Handler>(previous.sa_sigaction)(signal, info, context);
    }
}
