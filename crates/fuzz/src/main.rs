//! `hipze-fuzz READER CORPUS [OPTIONS]`: adds the reader's seeds to the corpus, and runs libFuzzer with its options.

use std::{
    ffi::{CString, c_char, c_int},
    path::Path,
    sync::OnceLock,
};

use hipze_fuzz::{BUNDLES, CODE_OBJECTS, Reader, SPIRV};

type Callback = unsafe extern "C" fn(*const u8, usize) -> c_int;

unsafe extern "C" {
    fn LLVMFuzzerRunDriver(count: *mut c_int, words: *mut *mut *mut c_char, callback: Callback) -> c_int;
}

static READER: OnceLock<Reader> = OnceLock::new();

/// A panic cannot leave this function, so it aborts, which libFuzzer reports.
unsafe extern "C" fn read(start: *const u8, length: usize) -> c_int {
    // SAFETY: libFuzzer passes a buffer of this length.
    READER.get().map(|reader| (reader.read)(unsafe { std::slice::from_raw_parts(start, length) }));
    0
}

fn main() {
    let mut words: Vec<_> = std::env::args().collect();
    let name = words.remove(1);
    let reader = [BUNDLES, CODE_OBJECTS, SPIRV].into_iter().find(|reader| reader.name == name);
    let reader = READER.get_or_init(|| reader.expect("the first argument names a reader"));
    // A file in place of the corpus is an input to try again.
    if Path::new(&words[1]).is_dir() {
        for (index, seed) in (reader.seeds)().into_iter().enumerate() {
            std::fs::write(format!("{}/seed-{index}", words[1]), seed).expect("the corpus can be written");
        }
    }
    let mut words: Vec<_> = words.into_iter().map(|word| CString::new(word).unwrap_or_default().into_raw()).collect();
    let mut count = words.len() as c_int;
    words.push(std::ptr::null_mut());
    // SAFETY: these are `count` terminated strings that are never freed.
    std::process::exit(unsafe { LLVMFuzzerRunDriver(&mut count, &mut words.as_mut_ptr(), read) });
}
