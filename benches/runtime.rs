//! What a launch costs the submitting thread, beside hand-written Level Zero on the same CPU device.
//!
//! Run `cargo xtask dist`, then `cargo bench --bench runtime`. The launches pile up behind a gate, so that running
//! them is no part of the time. After criterion's figures come the ratios, from rounds in which the cases take turns.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ffi::{c_char, c_void};
use std::process::Command;
use std::ptr::{null, null_mut};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use criterion::Criterion;
use hipze_code_object::variant::Variant;
use hipze_compiler_client::{compiler, image};
use hipze_runtime as _;
use hipze_system::install;
use level_zero_sys::*;

const BATCH: u32 = 500;
const KERNEL: &str =
    "#include <hip/hip_runtime.h>\nextern \"C\" __global__ void store(int* to, int value) { if (to) *to = value; }";

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

/// Counts this program's allocations, and so the runtime's. The driver is a library with an allocator of its own.
struct Counting;

// SAFETY: it passes each call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

unsafe extern "C" {
    fn hipze_hipModuleLoadData(module: *mut usize, image: *const u8) -> u32;
    fn hipze_hipModuleGetFunction(function: *mut usize, module: usize, name: *const c_char) -> u32;
    fn hipze_hipLaunchKernel(
        function: usize,
        grid: Dim3,
        block: Dim3,
        arguments: *const *const c_void,
        shared: usize,
        stream: usize,
    ) -> u32;
    fn hipze_hipStreamCreateWithFlags(stream: *mut usize, flags: u32) -> u32;
    fn hipze_hipStreamDestroy(stream: usize) -> u32;
    fn hipze_hipStreamSynchronize(stream: usize) -> u32;
    fn hipze_hipLaunchHostFunc(stream: usize, function: unsafe extern "C" fn(*mut c_void), data: *mut c_void) -> u32;
}

#[repr(C)]
struct Dim3(u32, u32, u32);

/// Makes a call of either API, which must succeed.
macro_rules! ok {
    ($call:expr) => {
        // SAFETY: each call in this file passes live handles, and pointers to values that outlive it.
        assert_eq!(unsafe { $call }, 0, stringify!($call))
    };
}

fn new_stream(flags: u32) -> usize {
    let mut stream = 0;
    ok!(hipze_hipStreamCreateWithFlags(&mut stream, flags));
    stream
}

/// Holds the stream until the sender is dropped.
fn hold(stream: usize) -> Sender<()> {
    unsafe extern "C" fn wait(receiver: *mut c_void) {
        // SAFETY: the box was made for this one call.
        let _ = unsafe { Box::from_raw(receiver.cast::<Receiver<()>>()) }.recv();
    }
    let (sender, receiver) = channel::<()>();
    ok!(hipze_hipLaunchHostFunc(stream, wait, Box::into_raw(Box::new(receiver)).cast()));
    sender
}

/// The time of a batch of launches whose argument changes each time.
#[inline(never)]
fn timed(mut launch: impl FnMut(u32)) -> Duration {
    // The gate's own threads settle first.
    std::thread::sleep(Duration::from_micros(300));
    let start = Instant::now();
    (1..=BATCH).for_each(&mut launch);
    start.elapsed()
}

#[derive(Clone, Copy)]
struct Hip(usize);

impl Hip {
    fn new(image: &[u8]) -> Self {
        let (mut module, mut function) = (0, 0);
        ok!(hipze_hipModuleLoadData(&mut module, image.as_ptr()));
        ok!(hipze_hipModuleGetFunction(&mut function, module, c"store".as_ptr()));
        Self(function)
    }

    fn launch(self, stream: usize, value: u32) {
        let arguments = [std::ptr::from_ref(&0usize).cast(), (&raw const value).cast()];
        ok!(hipze_hipLaunchKernel(self.0, Dim3(1, 1, 1), Dim3(32, 1, 1), arguments.as_ptr(), 0, stream));
    }

    fn batch(self, stream: usize) -> Duration {
        let gate = hold(stream);
        self.launch(stream, 0);
        let allocations = ALLOCATIONS.get();
        let time = timed(|value| self.launch(stream, value));
        assert_eq!(ALLOCATIONS.get(), allocations, "a warm launch allocated");
        drop(gate);
        ok!(hipze_hipStreamSynchronize(stream));
        time
    }

    fn batch_among_idle_streams(self, count: usize) -> Duration {
        let idle: Vec<_> = (0..512).map(|_| new_stream(0)).inspect(|&stream| self.launch(stream, 0)).collect();
        ok!(hipze_hipStreamSynchronize(0));
        // Both cases make all of the streams, so that they start with the same caches.
        idle[count..].iter().for_each(|&stream| ok!(hipze_hipStreamDestroy(stream)));
        self.batch(0);
        let time = self.batch(0);
        idle[..count].iter().for_each(|&stream| ok!(hipze_hipStreamDestroy(stream)));
        time
    }

    /// Another thread waits all the while: for a stream of the same device, or for a channel.
    fn batch_beside_a_waiter(self, stream: usize, awaited: usize, is_in_runtime: bool) -> Duration {
        let (gate, (sender, receiver)) = (hold(awaited), channel::<()>());
        let waiter = std::thread::spawn(move || {
            if !is_in_runtime {
                let _ = receiver.recv();
            }
            ok!(hipze_hipStreamSynchronize(awaited));
        });
        let time = self.batch(stream);
        drop((gate, sender));
        waiter.join().unwrap();
        time
    }
}

struct LevelZero {
    api: Api,
    list: ze_command_list_handle_t,
    kernel: ze_kernel_handle_t,
    gate: ze_event_handle_t,
}

impl LevelZero {
    fn new(image: &[u8]) -> Self {
        // SAFETY: the file is the bundled driver.
        let api = unsafe { Api::from_driver(install::private_dir().unwrap().join("libze_hipze.so")) }.unwrap();
        let (mut drivers, mut count, mut device, mut context) = ([null_mut(); 2], 2, null_mut(), null_mut());
        ok!(api.zeInit(ze_init_flags_t::empty()));
        ok!(api.zeDriverGet(&mut count, drivers.as_mut_ptr()));
        let cpu = drivers[count as usize - 1];
        ok!(api.zeDeviceGet(cpu, &mut 1, &mut device));
        ok!(api.zeContextCreate(cpu, &Default::default(), &mut context));

        let spirv = compiler::lower(&image::open(image).unwrap(), "store", Variant::GENERAL).unwrap();
        let input = ze_module_desc_t {
            inputSize: spirv.len(),
            pInputModule: spirv.as_ptr(),
            pBuildFlags: null(),
            ..Default::default()
        };
        let name = ze_kernel_desc_t { pKernelName: c"store".as_ptr(), ..Default::default() };
        let (flags, mode) = (ZE_COMMAND_QUEUE_FLAG_IN_ORDER, ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
        let queue = ze_command_queue_desc_t { flags, mode, ..Default::default() };
        let events = ze_event_pool_desc_t { flags: ZE_EVENT_POOL_FLAG_HOST_VISIBLE, count: 1, ..Default::default() };
        let (mut module, mut kernel, mut list, mut pool, mut gate) =
            (null_mut(), null_mut(), null_mut(), null_mut(), null_mut());
        ok!(api.zeModuleCreate(context, device, &input, &mut module, null_mut()));
        ok!(api.zeKernelCreate(module, &name, &mut kernel));
        ok!(api.zeKernelSetGroupSize(kernel, 32, 1, 1));
        ok!(api.zeCommandListCreateImmediate(context, device, &queue, &mut list));
        ok!(api.zeEventPoolCreate(context, &events, 0, null_mut(), &mut pool));
        ok!(api.zeEventCreate(pool, &Default::default(), &mut gate));
        Self { api, list, kernel, gate }
    }

    fn batch(&self) -> Duration {
        let Self { ref api, list, kernel, mut gate } = *self;
        let grid = ze_group_count_t { groupCountX: 1, groupCountY: 1, groupCountZ: 1 };
        ok!(api.zeCommandListAppendWaitOnEvents(list, 1, &mut gate));
        let time = timed(|value| {
            ok!(api.zeKernelSetArgumentValue(kernel, 0, 16, [0, u64::from(value)].as_ptr().cast()));
            ok!(api.zeCommandListAppendLaunchKernel(list, kernel, &grid, null_mut(), 0, null_mut()));
        });
        ok!(api.zeEventHostSignal(gate));
        ok!(api.zeCommandListHostSynchronize(list, u64::MAX));
        ok!(api.zeEventHostReset(gate));
        time
    }
}

fn compile() -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let (source, object) = (folder.path().join("store.hip"), folder.path().join("store.co"));
    std::fs::write(&source, KERNEL).unwrap();
    let hipcc = install::private_dir().unwrap().with_file_name("dist").join("bin/hipcc");
    let status = Command::new(hipcc).args(["--genco", "-O2", "-o"]).args([&object, &source]).status();
    assert!(status.expect("run `cargo xtask dist` first").success());
    std::fs::read(object).unwrap()
}

fn main() {
    // SAFETY: there is no other thread yet.
    unsafe { std::env::set_var("HIPZE_DEVICE", "cpu") };
    let image = compile();
    let (hip, level_zero) = (Hip::new(&image), LevelZero::new(&image));
    let (stream, awaited) = (new_stream(0), new_stream(0));
    // `cargo xtask bench` counts the instructions inside `timed`.
    if let Ok(side) = std::env::var("ONE_BATCH") {
        _ = if side == "hip" { hip.batch(stream) } else { level_zero.batch() };
        return println!("{BATCH}");
    }
    type Case<'a> = (&'a str, &'a dyn Fn() -> Duration);
    let pairs: [[Case; 2]; 3] = [
        [("hipLaunchKernel", &|| hip.batch(stream)), ("Level Zero by hand", &|| level_zero.batch())],
        [
            ("default stream, 512 idle streams", &|| hip.batch_among_idle_streams(512)),
            ("default stream, no idle stream", &|| hip.batch_among_idle_streams(0)),
        ],
        [
            ("beside a thread that waits for a stream", &|| hip.batch_beside_a_waiter(stream, awaited, true)),
            ("beside a thread that waits elsewhere", &|| hip.batch_beside_a_waiter(stream, awaited, false)),
        ],
    ];
    let second = Duration::from_secs(1);
    let mut criterion =
        Criterion::default().sample_size(20).warm_up_time(second).measurement_time(second).configure_from_args();
    for (name, batch) in pairs.as_flattened() {
        criterion.bench_function(&format!("{BATCH} launches/{name}"), |bencher| {
            bencher.iter_custom(|batches| (0..batches).map(|_| batch()).sum());
        });
    }
    for [(name, case), (peer_name, peer)] in pairs {
        let mut ratios: Vec<_> = (0..101).map(|_| case().div_duration_f64(peer())).collect();
        ratios.sort_by(f64::total_cmp);
        println!("{name} / {peer_name}: {:.2} (quartiles {:.2} and {:.2})", ratios[50], ratios[25], ratios[75]);
    }
    println!("No warm launch allocated.");
}
