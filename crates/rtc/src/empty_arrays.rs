//! Lets a program declare arrays of length 0 in device functions, as it could up to ROCm 6.3.
//!
//! Clang 22 has no option for that, but looks only at the outermost length. So where it has refused one, the array becomes
//! the only element of another, and keeps its name and its type:
//!
//! ```text
//! __shared__ float cache[N];    =>    __shared__ float __hipze_cache[1][N]; auto& cache = __hipze_cache[0];
//! ```

use std::collections::BTreeSet;

const ERROR: &str = ": error: zero-length arrays are not permitted in HIP device code";

/// The source with the arrays that the log refuses nested, or `None` if there is none of that form.
pub fn nest(text: &[u8], file: &str, log: &str) -> Option<Vec<u8>> {
    let offset = |message: &str| {
        let (line, column) = message.strip_prefix(file)?.strip_prefix(':')?.strip_suffix(ERROR)?.split_once(':')?;
        let lines_before =
            text.split_inclusive(|&byte| byte == b'\n').take(line.parse::<usize>().ok()?.checked_sub(1)?);
        Some(lines_before.map(<[u8]>::len).sum::<usize>() + column.parse::<usize>().ok()?.checked_sub(1)?)
    };
    let mut nested = text.to_vec();
    for start in log.lines().filter_map(offset).collect::<BTreeSet<_>>().into_iter().rev() {
        if let Some((length, replacement)) = nested.get(start..).and_then(nest_declarator) {
            nested.splice(start..start + length, replacement.into_bytes());
        }
    }
    (nested != text).then_some(nested)
}

/// If the text starts with `name[length];`, the number of those bytes and what replaces them.
fn nest_declarator(text: &[u8]) -> Option<(usize, String)> {
    let end = text.iter().position(|&byte| byte == b';')?;
    let (name, length) = str::from_utf8(&text[..end]).ok()?.trim_end().strip_suffix(']')?.split_once('[')?;
    let name = name.trim_end();
    let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || letter == '_') && !length.contains('[');
    is_plain.then(|| (end + 1, format!("__hipze_{name}[1][{length}]; auto& {name} = __hipze_{name}[0];")))
}
