//! Reads a command line written for AMD's `hipcc` or clang.

use std::{
    ffi::OsString,
    fs::File,
    io,
    os::unix::{
        ffi::{OsStrExt, OsStringExt},
        fs::FileTypeExt,
    },
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};
use hipze_code_object::Architecture;
use tempfile::NamedTempFile;

/// Clang's options whose value is the next word, which must not be taken for an input file.
const WITH_VALUE: &str = "-o -I -L -l -D -U -B -F -T -e -u -z -MF -MT -MQ -MJ -include -include-pch -imacros -isystem \
    -isystem-after -cxx-isystem -iquote -idirafter -iprefix -iwithprefix -iwithprefixbefore -isysroot -imultilib \
    -ivfsoverlay -target -arch -rpath -resource-dir -working-directory -dumpdir -mllvm -Xclang -Xlinker -Xassembler \
    -Xpreprocessor -Xanalyzer -Xopenmp-target -Xarch_host -Xarch_device -serialize-diagnostics \
    --serialize-diagnostics --param --sysroot --config --output --include --include-directory --define-macro \
    --library-directory --std";

/// Options whose value is a list of AMD's targets.
const TARGET_LISTS: [&str; 3] = ["--offload-arch", "--amdgpu-target", "--cuda-gpu-arch"];

/// Options that only tune AMD's targets and tools. A trailing `*` matches anything.
const AMD_ONLY: &str = "--rocm-path=* \
    --hip-path=* --hip-version=* --hip-device-lib* --rocm-device-lib-path=* --hipcc-* --hip-link -mcumode \
    -mno-cumode -munsafe-fp-atomics -mno-unsafe-fp-atomics -mamdgpu-* -mno-amdgpu-* -mxnack \
    -mno-xnack -msram-ecc -mno-sram-ecc -mtgsplit -mno-tgsplit -mcode-object-version=* -mprintf-kind=hostcall \
    -parallel-jobs=* --offload-new-driver -foffload-lto* -fgpu-sanitize -fno-gpu-sanitize -use-sharedlib -nogpulib \
    -nogpuinc -nocudalib -nocudainc";

/// Options of the clang in earlier releases of ROCm, which clang 22 does not know.
const OBSOLETE: &str = "-flegacy-pass-manager -fno-legacy-pass-manager -fexperimental-new-pass-manager \
    -fno-experimental-new-pass-manager -mcode-object-v3 -mno-code-object-v3 -hip-pch \
    -fallow-half-arguments-and-returns";

/// Options that turn the flushing of subnormal `float`s on or off.
const DENORMAL_MODES: &str = "-fgpu-flush-denormals-to-zero -fno-gpu-flush-denormals-to-zero \
    -fcuda-flush-denormals-to-zero -fno-cuda-flush-denormals-to-zero";

/// Options that name a folder with the headers behind `--hipstdpar`.
const STDPAR_PATHS: &str = "--hipstdpar-path --hipstdpar-thrust-path --hipstdpar-prim-path";

/// Options after which clang does not link.
const WITHOUT_LINKING: &str = "-c -S -E -M -MM -fsyntax-only --precompile --analyze --cuda-device-only \
    --offload-device-only --emit-static-lib -r";

const MAX_RESPONSE_FILES: usize = 1000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Personality {
    /// C++ sources are HIP, and the default is `-O3`.
    #[default]
    Hipcc,
    ClangCxx,
    Clang,
}

impl Personality {
    pub fn of(program: &Path) -> Self {
        match program.file_name().and_then(|name| name.to_str()) {
            Some("clang++" | "amdclang++") => Self::ClangCxx,
            Some("clang" | "amdclang") => Self::Clang,
            _ => Self::Hipcc,
        }
    }
}

#[derive(Debug, PartialEq, Hash)]
pub enum Item {
    Flag(OsString),
    Pair(&'static str, OsString),
    /// `language` is a value of `-x`; with "none", clang goes by the name.
    Input {
        path: OsString,
        language: String,
    },
}

#[derive(Debug, Default)]
pub struct Request {
    pub personality: Personality,
    pub items: Vec<Item>,
    pub flushes_denormals: bool,
    /// `--gpu-max-threads-per-block`.
    pub max_threads: Option<String>,
    /// `--hipstdpar` and `--hipstdpar-interpose-alloc`. Clang's driver would include their header for the host alone.
    pub stdpar_flags: Vec<String>,
    /// The names of `--offload-arch`.
    targets: Vec<String>,
    asks_for_wave64: bool,
    /// The last `-x`.
    language: Option<String>,
}

impl Request {
    pub fn parse(personality: Personality, words: Vec<OsString>) -> Result<Self> {
        let mut request = Self { personality, ..Self::default() };
        request.extend(words)?;
        Ok(request)
    }

    pub fn extend(&mut self, words: Vec<OsString>) -> Result<()> {
        let mut words = expand_response_files(words)?.into_iter();
        while let Some(word) = words.next() {
            let text = word.to_string_lossy().into_owned();
            if text == "-Xarch_device" && words.as_slice().first().is_some_and(is_for_device_only) {
                continue;
            }
            let mut value = || words.next().with_context(|| format!("{text} needs a value"));
            match text.as_str() {
                "" => {}
                "-x" => self.set_language(&value()?.to_string_lossy()),
                option if TARGET_LISTS.contains(&option) => self.add_targets(&value()?.to_string_lossy()),
                "--rocm-path" | "--hip-path" => drop(value()?),
                "--genco" => self.flags(&["--cuda-device-only", "-c"]),
                "-use_fast_math" | "--use_fast_math" => self.flags(&["-fgpu-approx-transcendentals"]),
                "-mprintf-kind=buffered" => self.flags(&["-DHIPZE_BUFFERED_PRINTF"]),
                "-mwavefrontsize64" | "-mno-wavefrontsize64" => self.asks_for_wave64 = text == "-mwavefrontsize64",
                "--hipstdpar" | "--hipstdpar-interpose-alloc" => self.stdpar_flags.push(text),
                _ if let Some((_, folder)) = text.split_once('=').filter(|pair| matches(STDPAR_PATHS, pair.0)) => {
                    self.pair("-idirafter", folder.into());
                }
                "-use-staticlib" => bail!("-use-staticlib: libamdhip64 is only a shared library"),
                _ if let Some(threads) = text.strip_prefix("--gpu-max-threads-per-block=") => {
                    self.max_threads = Some(threads.into());
                }
                _ if let Some((_, list)) = text.split_once('=').filter(|pair| TARGET_LISTS.contains(&pair.0)) => {
                    self.add_targets(list);
                }
                _ if let Some(name) = text.strip_prefix("--no-offload-arch=") => {
                    self.targets.retain(|target| target != name && name != "all");
                }
                _ if matches(DENORMAL_MODES, &text) => self.set_denormal_mode(&text),
                _ if matches(AMD_ONLY, &text) || matches(OBSOLETE, &text) => {}
                _ if let Some(option) = WITH_VALUE.split(' ').find(|option| *option == text) => {
                    self.pair(option, value()?);
                }
                _ if text.starts_with("-Xarch_") || text.starts_with("-Xoffload-") => drop(value()?),
                _ if let Some(language) = text.strip_prefix("-x") => self.set_language(language),
                _ if let Some(option) = ["-l", "-L"].into_iter().find(|option| text.starts_with(option)) => {
                    self.pair(option, OsString::from_vec(word.as_bytes()[2..].to_vec()));
                }
                _ if text.starts_with('-') && text != "-" => self.items.push(Item::Flag(word)),
                _ => self.items.push(Item::Input { language: self.language_of(Path::new(&word)), path: word }),
            }
        }
        Ok(())
    }

    fn flags(&mut self, flags: &[&str]) {
        self.items.extend(flags.iter().map(|flag| Item::Flag(flag.into())));
    }

    fn pair(&mut self, option: &'static str, value: OsString) {
        let is_ignored = match option {
            "-mllvm" => value.to_string_lossy().trim_start_matches('-').starts_with("amdgpu-"),
            "-Xclang" => matches(OBSOLETE, &value.to_string_lossy()),
            _ => false,
        };
        if !is_ignored {
            self.items.push(Item::Pair(option, value));
        }
    }

    fn add_targets(&mut self, list: &str) {
        self.targets.extend(list.split([',', ';']).map(String::from));
    }

    /// What device code is compiled as: the least of the targets that we can be, or else one with their size of warps.
    pub fn architecture(&self) -> Architecture {
        let usable = |target: &String| match target.as_str() {
            "native" => Architecture::requested().or(Some(Architecture::DEFAULT)),
            name => Architecture::of(name),
        };
        let stand_in = |target: &String| match target.strip_prefix("gfx").unwrap_or_default().as_bytes() {
            [b'9', b'4' | b'5', ..] => Architecture::of("gfx942"),
            [b'6'..=b'9', ..] => Architecture::of("gfx900"),
            _ => Some(Architecture::DEFAULT),
        };
        let least = |read: &dyn Fn(&String) -> _| self.targets.iter().filter_map(read).min();
        let chosen = least(&usable).or_else(|| least(&stand_in)).unwrap_or(Architecture::DEFAULT);
        if self.asks_for_wave64 { Architecture { warp_size: 64, ..chosen } } else { chosen }
    }

    fn set_denormal_mode(&mut self, flag: &str) {
        self.flushes_denormals = !flag.starts_with("-fno-");
    }

    fn set_language(&mut self, language: &str) {
        self.language = match language {
            "none" => None,
            "cu" | "cuda" => Some("hip".into()),
            other => Some(other.into()),
        };
    }

    fn language_of(&self, path: &Path) -> String {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        let is_hipcc = self.personality == Personality::Hipcc;
        match (extension, &self.language) {
            ("o" | "obj" | "lo" | "a" | "so", _) => "none",
            _ if name.contains(".so.") && extension.bytes().all(|byte| byte.is_ascii_digit()) => "none",
            (_, Some(language)) => language,
            ("hip" | "cu", _) => "hip",
            ("hipi", _) => "hip-cpp-output",
            ("cpp" | "cxx" | "cc" | "C" | "c++" | "cuh", _) if is_hipcc => "hip",
            ("c", _) if is_hipcc => "c",
            _ => "none",
        }
        .into()
    }

    /// Clang reads a HIP source twice, for the host and for the device, and a pipe would be empty the second time. So
    /// such sources are replaced by copies, which this returns.
    pub fn copy_streams(&mut self) -> Result<Vec<NamedTempFile>> {
        let mut copies = Vec::new();
        for item in &mut self.items {
            let Item::Input { path, language } = item else { continue };
            let is_pipe = Path::new(path).metadata().is_ok_and(|it| it.file_type().is_fifo());
            if language.starts_with("hip") && (path == "-" || is_pipe) {
                let mut copy = NamedTempFile::new().context("cannot make a temporary file")?;
                match is_pipe {
                    true => File::open(&path).and_then(|mut pipe| io::copy(&mut pipe, &mut copy)),
                    false => io::copy(&mut io::stdin(), &mut copy),
                }
                .with_context(|| format!("cannot read {}", path.display()))?;
                *path = copy.path().into();
                copies.push(copy);
            }
        }
        // Such a source finds its headers in the current folder.
        self.items.extend(copies.first().map(|_| Item::Pair("-iquote", ".".into())));
        Ok(copies)
    }

    /// Whether there is a flag that matches one of these patterns.
    pub fn has(&self, patterns: &str) -> bool {
        self.last(patterns).is_some()
    }

    pub fn last(&self, patterns: &str) -> Option<&str> {
        self.items.iter().rev().find_map(|item| match item {
            Item::Flag(flag) => flag.to_str().filter(|flag| matches(patterns, flag)),
            _ => None,
        })
    }

    pub fn languages(&self) -> impl Iterator<Item = &str> {
        self.items.iter().filter_map(|item| match item {
            Item::Input { language, .. } => Some(language.as_str()),
            _ => None,
        })
    }

    pub fn compiles(&self) -> bool {
        self.languages().any(|language| language != "none")
    }

    pub fn compiles_hip(&self) -> bool {
        self.hip_sources() != 0
    }

    pub fn hip_sources(&self) -> usize {
        self.languages().filter(|language| language.starts_with("hip")).count()
    }

    pub fn links(&self) -> bool {
        let has_only_libraries =
            self.languages().next().is_none() && self.items.iter().any(|item| matches!(item, Item::Pair("-l", _)));
        let has_input = has_only_libraries || self.languages().any(|language| !language.ends_with("-header"));
        has_input && !self.has(WITHOUT_LINKING)
    }

    /// Whether this run joins the device code of objects built with `-fgpu-rdc`.
    pub fn links_device_code(&self) -> bool {
        let relocatable = self.last("-fgpu-rdc -fcuda-rdc -fno-gpu-rdc").is_some_and(|flag| flag != "-fno-gpu-rdc");
        relocatable && (self.links() || self.has("--emit-static-lib -r"))
    }
}

/// Whether an option means the same with `-Xarch_device` in front, and is one that we read ourselves.
fn is_for_device_only(word: &OsString) -> bool {
    let text = word.to_string_lossy();
    let is_target = text.split_once('=').is_some_and(|(option, _)| TARGET_LISTS.contains(&option));
    is_target
        || [AMD_ONLY, DENORMAL_MODES, "-mwavefrontsize64 -mno-wavefrontsize64"].iter().any(|it| matches(it, &text))
}

fn matches(patterns: &str, word: &str) -> bool {
    patterns.split(' ').any(|pattern| pattern.strip_suffix('*').map_or(pattern == word, |stem| word.starts_with(stem)))
}

/// Splits text into words as GNU tools split a response file: no comments, and a backslash escapes anything.
pub fn split(text: &[u8]) -> Result<Vec<OsString>> {
    let mut bytes = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).iter().copied();
    let (mut words, mut word, mut quote) = (Vec::new(), None::<Vec<u8>>, None);
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => word.get_or_insert_default().extend(bytes.next()),
            _ if quote == Some(byte) => quote = None,
            b'"' | b'\'' if quote.is_none() => quote = Some(byte),
            _ if quote.is_none() && byte.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    ensure!(quote.is_none(), "a quotation is not closed");
    Ok(words.into_iter().chain(word).map(OsString::from_vec).collect())
}

fn expand_response_files(mut pending: Vec<OsString>) -> Result<Vec<OsString>> {
    let (mut words, mut files) = (Vec::new(), 0);
    pending.reverse();
    while let Some(word) = pending.pop() {
        let path = word.as_bytes().strip_prefix(b"@").map(|name| Path::new(std::ffi::OsStr::from_bytes(name)));
        // Like clang, take the word literally if it names no file.
        let Some(path) = path.filter(|path| path.exists()) else {
            words.push(word);
            continue;
        };
        files += 1;
        ensure!(files <= MAX_RESPONSE_FILES, "the response file {} includes itself", path.display());
        let contents = std::fs::read(path).map_err(Into::into).and_then(|text| split(&text));
        pending.extend(contents.with_context(|| format!("in the response file {}", path.display()))?.into_iter().rev());
    }
    Ok(words)
}
