//! The C functions. Each trusts that the pointers that are not null are valid, as `hiprtc.h` describes them.

use std::{
    collections::BTreeMap,
    ffi::{CStr, CString, OsStr, c_char, c_int, c_uint, c_void},
    os::unix::ffi::OsStrExt,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, LazyLock, Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
};

use crate::{
    Error::{self, *},
    compile::{self, Compiled, Source},
    link,
};

type Result<T = ()> = std::result::Result<T, Error>;

/// Objects by their handles, which are never reused, so that a stale one gives an error.
struct Table<T>(Mutex<BTreeMap<usize, Arc<Mutex<T>>>>);

impl<T> Table<T> {
    fn insert(&self, object: T) -> usize {
        static NEXT: AtomicUsize = AtomicUsize::new(16);
        let handle = NEXT.fetch_add(16, Ordering::Relaxed);
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(handle, Arc::new(Mutex::new(object)));
        handle
    }

    fn remove(&self, handle: usize) -> Option<()> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).remove(&handle).map(drop)
    }

    fn with(&self, handle: usize, missing: Error, action: impl FnOnce(&mut T) -> Result) -> Result {
        let object = self.0.lock().unwrap_or_else(PoisonError::into_inner).get(&handle).cloned().ok_or(missing)?;
        action(&mut object.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

#[derive(Default)]
struct Program {
    source: Source,
    compiled: Option<Compiled>,
    /// With its terminator, unless it is empty.
    log: Vec<u8>,
    /// Callers keep pointers to these until the program is destroyed.
    lowered: Vec<CString>,
}

#[derive(Default)]
struct Link {
    inputs: Vec<Vec<u8>>,
    /// Callers keep pointers to these until the link is destroyed.
    modules: Vec<Vec<u8>>,
}

static PROGRAMS: Table<Program> = Table(Mutex::new(BTreeMap::new()));
static LINKS: Table<Link> = Table(Mutex::new(BTreeMap::new()));

/// `HIPRTC_JIT_INPUT_LLVM_BITCODE` and the two kinds that wrap it.
const BITCODE_INPUTS: std::ops::RangeInclusive<c_int> = 100..=102;

macro_rules! entry_points {
    ($(fn $name:ident($($argument:ident: $ty:ty),* $(,)?) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($($argument: $ty),*) -> c_int {
            let result: Result = catch_unwind(AssertUnwindSafe(|| $body)).unwrap_or(Err(Internal));
            result.map_or_else(|error| error as c_int, |()| 0)
        }
    )*};
}

fn text<'a>(pointer: *const c_char) -> Result<&'a [u8]> {
    // SAFETY: a string that is not null is terminated, and lives through the call.
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_bytes()).ok_or(InvalidInput)
}

fn string(pointer: *const c_char) -> Result<String> {
    String::from_utf8(text(pointer)?.to_vec()).map_err(|_| InvalidInput)
}

fn array<'a, T>(start: *const T, count: impl TryInto<usize>) -> Result<&'a [T]> {
    match count.try_into() {
        Ok(0) => Ok(&[]),
        // SAFETY: an array that is not null has as many elements as the caller says, and lives through the call.
        Ok(count) if !start.is_null() => Ok(unsafe { std::slice::from_raw_parts(start, count) }),
        _ => Err(InvalidInput),
    }
}

fn put<T>(place: Option<&mut T>, value: T) -> Result {
    *place.ok_or(InvalidInput)? = value;
    Ok(())
}

fn copy_out(buffer: *mut u8, bytes: &[u8]) -> Result {
    // SAFETY: a buffer that is not null has the size that the caller asked us for, which is that of `bytes`.
    (!buffer.is_null())
        .then(|| unsafe { buffer.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) })
        .ok_or(InvalidInput)
}

fn with_program(handle: usize, action: impl FnOnce(&mut Program) -> Result) -> Result {
    PROGRAMS.with(handle, InvalidProgram, action)
}

/// A program has a module or bitcode, never both.
fn with_code(handle: usize, relocatable: bool, has_output: bool, action: impl FnOnce(&[u8]) -> Result) -> Result {
    has_output.then_some(()).ok_or(InvalidInput)?;
    with_program(handle, |program| {
        action(
            &program
                .compiled
                .as_ref()
                .filter(|compiled| compiled.relocatable == relocatable)
                .ok_or(InvalidProgram)?
                .code,
        )
    })
}

fn add_input(handle: usize, kind: c_int, read: impl FnOnce() -> Result<Vec<u8>>) -> Result {
    BITCODE_INPUTS.contains(&kind).then_some(()).ok_or(InvalidInput)?;
    LINKS.with(handle, InvalidInput, |link| {
        link.inputs.extend(link::bitcode_in(&read()?).ok_or(InvalidInput)?);
        Ok(())
    })
}

entry_points! {
    fn hiprtcVersion(major: Option<&mut c_int>, minor: Option<&mut c_int>) {
        // The version of NVRTC that AMD says hipRTC follows.
        put(major, 9).and(put(minor, 0))
    }

    fn hiprtcCreateProgram(
        handle: Option<&mut usize>, source: *const c_char, name: *const c_char, count: c_int,
        headers: *const *const c_char, header_names: *const *const c_char,
    ) {
        let handle = handle.ok_or(InvalidProgram)?;
        let name = if text(name).unwrap_or_default().is_empty() { "CompileSource".into() } else { string(name)? };
        let mut source = Source { name, text: text(source)?.to_vec(), ..Source::default() };
        for (&contents, &name) in array(headers, count)?.iter().zip(array(header_names, count)?) {
            let name = Some(string(name)?).filter(|name| !name.is_empty()).ok_or(InvalidInput)?;
            source.headers.push((name, text(contents)?.to_vec()));
        }
        *handle = PROGRAMS.insert(Program { source, ..Program::default() });
        Ok(())
    }

    fn hiprtcDestroyProgram(handle: Option<&mut usize>) {
        PROGRAMS.remove(std::mem::take(handle.ok_or(InvalidInput)?)).ok_or(InvalidProgram)
    }

    fn hiprtcAddNameExpression(handle: usize, expression: *const c_char) {
        let expression = Some(string(expression)?).filter(|expression| !expression.trim().is_empty()).ok_or(InvalidInput)?;
        with_program(handle, |program| match program.compiled {
            Some(_) => Err(NoNameExpressionsAfterCompilation),
            None => {
                program.source.expressions.push(expression);
                Ok(())
            }
        })
    }

    fn hiprtcCompileProgram(handle: usize, count: c_int, options: *const *const c_char) {
        let options: Result<Vec<_>> = array(options, count)?.iter().map(|&option| string(option)).collect();
        let options = options.map_err(|_| InvalidOption)?;
        with_program(handle, |program| {
            let result = compile::compile(&program.source, &options);
            let log = result.as_ref().map_or_else(ToString::to_string, |compiled| compiled.log.clone());
            program.log = if log.is_empty() { Vec::new() } else { [log.as_bytes(), &[0]].concat() };
            program.compiled = result.ok();
            program.compiled.as_ref().map(drop).ok_or(Compilation)
        })
    }

    fn hiprtcGetLoweredName(handle: usize, expression: *const c_char, name: Option<&mut *const c_char>) {
        let squeeze = |expression: &str| expression.split_whitespace().collect::<String>();
        let wanted = squeeze(&string(expression)?);
        with_program(handle, |program| {
            let compiled = program.compiled.as_ref().ok_or(NoLoweredNamesBeforeCompilation)?;
            let mut known = program.source.expressions.iter().zip(&compiled.names);
            let (_, symbol) = known.find(|(expression, _)| squeeze(expression) == wanted).ok_or(NameExpressionNotValid)?;
            let symbol = CString::new(symbol.as_str()).map_err(|_| Internal)?;
            let index = program.lowered.iter().position(|given| *given == symbol).unwrap_or_else(|| {
                program.lowered.push(symbol);
                program.lowered.len() - 1
            });
            put(name, program.lowered[index].as_ptr())
        })
    }

    fn hiprtcGetProgramLogSize(handle: usize, size: Option<&mut usize>) {
        with_program(handle, |program| put(size, program.log.len()))
    }

    fn hiprtcGetProgramLog(handle: usize, log: *mut u8) {
        with_program(handle, |program| copy_out(log, &program.log))
    }

    fn hiprtcGetCodeSize(handle: usize, size: Option<&mut usize>) {
        with_code(handle, false, size.is_some(), |code| put(size, code.len()))
    }

    fn hiprtcGetCode(handle: usize, buffer: *mut u8) {
        with_code(handle, false, !buffer.is_null(), |code| copy_out(buffer, code))
    }

    fn hiprtcGetBitcodeSize(handle: usize, size: Option<&mut usize>) {
        with_code(handle, true, size.is_some(), |code| put(size, code.len()))
    }

    fn hiprtcGetBitcode(handle: usize, buffer: *mut u8) {
        with_code(handle, true, !buffer.is_null(), |code| copy_out(buffer, code))
    }

    // The options tune AMD's or NVIDIA's code generator, so they are only checked.
    fn hiprtcLinkCreate(count: c_uint, options: *const c_int, values: *const *mut c_void, handle: Option<&mut usize>) {
        array(options, count).and(array(values, count))?;
        *handle.ok_or(InvalidInput)? = LINKS.insert(Link::default());
        Ok(())
    }

    fn hiprtcLinkAddFile(
        handle: usize, kind: c_int, path: *const c_char, _count: c_uint, _options: *const c_int,
        _values: *const *mut c_void,
    ) {
        let path = OsStr::from_bytes(text(path)?);
        add_input(handle, kind, || std::fs::read(path).map_err(|_| ProgramCreationFailure))
    }

    fn hiprtcLinkAddData(
        handle: usize, kind: c_int, data: *const u8, size: usize, _name: *const c_char, _count: c_uint,
        _options: *const c_int, _values: *const *mut c_void,
    ) {
        add_input(handle, kind, || array(data, size).map(<[u8]>::to_vec))
    }

    fn hiprtcLinkComplete(handle: usize, code: Option<&mut *const u8>, size: Option<&mut usize>) {
        LINKS.with(handle, InvalidInput, |link| {
            // A link has no log, so this is the only way to say why it failed.
            let module = link::link(&link.inputs).inspect_err(|error| eprintln!("hipze: hiprtcLinkComplete: {error}"));
            let module = link.modules.push_mut(module.map_err(|_| Linking)?);
            put(code, module.as_ptr()).and(put(size, module.len()))
        })
    }

    fn hiprtcLinkDestroy(handle: usize) {
        LINKS.remove(handle).ok_or(InvalidInput)
    }
}

#[unsafe(export_name = "__hipGetPCH")]
extern "C" fn precompiled_header(header: Option<&mut *const u8>, size: Option<&mut c_uint>) {
    static HEADER: LazyLock<Vec<u8>> = LazyLock::new(|| {
        compile::precompile_header().inspect_err(|error| eprintln!("hipze: __hipGetPCH: {error}")).unwrap_or_default()
    });
    let _ = put(header, HEADER.as_ptr()).and(put(size, HEADER.len() as c_uint));
}

#[unsafe(export_name = "hiprtcGetErrorString")]
extern "C" fn error_name(result: c_int) -> *const c_char {
    let name = match result {
        0 => c"HIPRTC_SUCCESS",
        1 => c"HIPRTC_ERROR_OUT_OF_MEMORY",
        2 => c"HIPRTC_ERROR_PROGRAM_CREATION_FAILURE",
        3 => c"HIPRTC_ERROR_INVALID_INPUT",
        4 => c"HIPRTC_ERROR_INVALID_PROGRAM",
        5 => c"HIPRTC_ERROR_INVALID_OPTION",
        6 => c"HIPRTC_ERROR_COMPILATION",
        7 => c"HIPRTC_ERROR_BUILTIN_OPERATION_FAILURE",
        8 => c"HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION",
        9 => c"HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION",
        10 => c"HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID",
        11 => c"HIPRTC_ERROR_INTERNAL_ERROR",
        100 => c"HIPRTC_ERROR_LINKING",
        _ => c"Invalid HIPRTC error code",
    };
    name.as_ptr()
}
