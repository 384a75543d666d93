//! Installs the headers, with the names that `hip/detail/hide_macros.h` keeps a program's macros away from.

use std::{collections::BTreeSet, fs};

use anyhow::{Context, Result};
use regex::Regex;
use xshell::cmd;

use crate::{dist, project::Project};

/// Keywords, and the names of C and of HIP that are macros or may be.
const SHARED: &str = "INT64_C NDEBUG NULL OCML_BASIC_ROUNDED_OPERATIONS UINT64_C abort alignas assert auto bool case ceil char \
    char4 class clock clock64 const constexpr cooperative_groups cos decltype default define defined dim3 do \
    double double2 double4 elif else endif enum error exp exp10 exp2 explicit extern false float float2 \
    float3 float4 floor for free friend h2rcp h2rsqrt half half2 hrcp hrsqrt if ifdef ifndef index inline \
    int isinf isnan iszero lane_mask log log10 log2 long longlong major make_ make_double2 make_float2 \
    memcpy memset minor namespace nullptr operator pragma printf private protected public reinterpret_cast \
    return rint short short2 signed sin sizeof sqrt static static_assert static_cast std struct switch \
    template texture this true trunc typedef typename uchar uchar4 uint uint3 ullong ulong ulonglong undef \
    union unsigned ushort ushort2 using void volatile wall_clock64 while";
const MARK: &str = "// For each name\n";

pub fn install(project: &Project) -> Result<()> {
    let (stage, names) = (project.target.join("include"), own_names(project)?);
    dist::mirror(&project.root.join("include"), &stage)?;
    for (file, lines) in
        [("hide_macros.h", "#pragma push_macro(\"@\")\n#undef @\n"), ("restore_macros.h", "#pragma pop_macro(\"@\")\n")]
    {
        let (path, lines) = (stage.join("hip/detail").join(file), names.iter().map(|name| lines.replace('@', name)));
        let text = fs::read_to_string(&path)?;
        let (before, after) = text.split_once(MARK).with_context(|| format!("{file} has no place for the names"))?;
        fs::write(&path, [before, &lines.collect::<String>(), after].concat())?;
    }
    dist::mirror(&stage, &project.dist.join("include"))
}

/// All words of the headers' code, but for reserved ones and those in the styles of HIP's API.
fn own_names(project: &Project) -> Result<BTreeSet<String>> {
    let code = cmd!(project.sh, "find include/hip -name '*.h' -exec cat '{}' +").quiet().read()?;
    let words = Regex::new(r#""[^"\n]*"|//.*|/\*.*?\*/|#include.*|__has_include\([^)]*\)|\b([A-Za-z]\w*)"#)?;
    let api = Regex::new("^(i?hip|HIP|amd_|[a-z].*[A-Z])|_t$")?;
    let is_own = |word: &&str| !api.is_match(word) && !SHARED.split(' ').any(|shared| shared == *word);
    Ok(words.captures_iter(&code).filter_map(|it| Some(it.get(1)?.as_str())).filter(is_own).map(String::from).collect())
}
