//! Small sound inputs. They need clang, lld and `spirv-as`.

use std::process::Command;

use hipze_code_object::{
    bundle::{self, Entry},
    module,
    variant::Variant,
};
use hipze_compiler::split;
use hipze_compiler_client::image;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

const STORED: &[u8] = include_bytes!("../../../hip_tests/stored/convention_1.co");
const DRIVER_KERNELS: &str = include_str!("../../ze-driver/tests/driver/kernels.spvasm");
/// It has data, zeroed data, a pointer to relocate and a call.
const AMD_KERNELS: &str = "
    global int table[4] = {1, 2, 3, 4}, zeros[64];
    global int* global pointer = &table[2];
    __attribute__((noinline)) int twice(int value) { return 2 * value; }
    kernel void first(global int* out, int index) { *out = twice(table[index] + *pointer); }
    kernel void second(char small, long large) { zeros[small] = large; }";

/// What a program makes of a source, given their two paths last.
fn convert(program: &str, arguments: &str, source: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("input"), folder.path().join("output"));
    std::fs::write(&input, source).unwrap();
    let status = Command::new(program).args(arguments.split(' ')).arg(input).arg("-o").arg(&output).status();
    assert!(status.is_ok_and(|status| status.success()), "{program} failed");
    std::fs::read(output).unwrap()
}

pub fn code_objects() -> Vec<Vec<u8>> {
    let flags = "--target=amdgcn-amd-amdhsa -nogpulib -O1 -cl-std=CL2.0 -Wl,-z,max-page-size=256 -x cl";
    let build = |target| convert("clang-22", &format!("{flags} {target}"), AMD_KERNELS);
    ["-mcpu=gfx1030 -mcode-object-version=4", "-mcpu=gfx1100 -mcode-object-version=6"].map(build).into()
}

pub fn bundles() -> Vec<Vec<u8>> {
    const HEADER_ALONE: [u32; 5] = [0x0723_0203, 0x1_0400, 0, 1, 0];
    let module = module::seal(&HEADER_ALONE, image::open(STORED).unwrap().manifest());
    let plain = bundle::write(&[
        Entry { id: "host-x86_64-unknown-linux-gnu", bytes: &[] },
        Entry { id: "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-", bytes: b"other" },
        Entry { id: "hip-spirv64-unknown-unknown-unknown-generic", bytes: &module },
    ]);
    let streams =
        [miniz_oxide::deflate::compress_to_vec_zlib(&plain, 6), compress_to_vec(&plain[..], CompressionLevel::Fastest)];
    let mut seeds = Vec::new();
    for (method, stream) in (0..).zip(streams) {
        for (version, width) in [(1, 4), (2, 4), (3, 8)] {
            let field = |value: usize| value.to_le_bytes()[..width].to_vec();
            let total = if version == 1 { Vec::new() } else { field(16 + 2 * width + stream.len()) };
            let start = [bundle::COMPRESSED_MAGIC, &[version, 0, method, 0]].concat();
            seeds.push([start, total, field(plain.len()), vec![0; 8], stream.clone()].concat());
        }
    }
    [seeds, vec![plain, module]].concat()
}

pub fn spirv() -> Vec<Vec<u8>> {
    let stored = image::open(STORED).unwrap();
    let cut = |name: &str| split::kernel(stored.bytes(), name, Variant::GENERAL).unwrap();
    let kernels = stored.manifest().kernels.iter().map(|kernel| cut(&kernel.name));
    let kernels = kernels.map(|words| words.into_iter().flat_map(u32::to_le_bytes).collect());
    let sources = [DRIVER_KERNELS, include_str!("variety.spvasm")];
    sources.into_iter().map(|source| convert("spirv-as", "--target-env spv1.4", source)).chain(kernels).collect()
}
