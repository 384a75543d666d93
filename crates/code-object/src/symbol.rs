//! Symbols as people read them.

/// The name as the source spells it. One that is not mangled, or cannot be read, stays as it is.
pub fn demangle(name: &str) -> String {
    let symbol = cpp_demangle::Symbol::new(name).ok().filter(|_| name.starts_with("_Z"));
    symbol.and_then(|symbol| symbol.demangle(&Default::default()).ok()).unwrap_or_else(|| name.into())
}
