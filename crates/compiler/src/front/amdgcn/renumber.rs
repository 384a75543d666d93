//! Gives IR for AMD GPUs our numbers for address spaces, and our names for scopes and for the kernels' convention.
//!
//! LLVM cannot change the type of a value, so this rewrites the module's text:
//!
//! ```text
//! %1 = alloca ptr, addrspace(5)          %1 = alloca ptr addrspace(4), addrspace(0)
//! store ptr @f, ptr addrspace(5) %1      store ptr addrspace(4) addrspacecast (ptr @f to ptr addrspace(4)), ptr addrspace(0) %1
//! ```
//!
//! Functions stay in the address space 0, which is generic for AMD and private for us. So a function's address gets a
//! cast.

use std::{collections::HashSet, fmt::Write};

use anyhow::{Result, ensure};

use crate::{
    ir::{AddressSpace, SpirSpace, Type},
    passes::DATA_LAYOUT,
};

#[derive(Clone, Copy)]
struct AmdSpace(u32);

impl AmdSpace {
    const GENERIC: u32 = 0;
    const CONSTANT: u32 = 4;
    const PRIVATE: u32 = 5;
}

impl AddressSpace for AmdSpace {
    fn number(self) -> u32 {
        self.0
    }
}

/// The type that [`run`] turns into that of our function pointers.
pub fn future_function_pointer() -> Type {
    Type::pointer(AmdSpace(AmdSpace::PRIVATE))
}

fn our_space(amds: u32) -> u32 {
    match amds {
        AmdSpace::GENERIC => SpirSpace::GENERIC.number(),
        AmdSpace::CONSTANT => SpirSpace::GLOBAL.number(),
        AmdSpace::PRIVATE => SpirSpace::PRIVATE.number(),
        same => same,
    }
}

/// A scope that ends in `one-as` orders only one kind of memory, so the whole scope does at least as much.
fn our_scope(amds: &str) -> &str {
    match amds.trim_end_matches("one-as").trim_end_matches('-') {
        "agent" | "cluster" => "device",
        "wavefront" => "subgroup",
        same => same,
    }
}

pub fn run(module: &str) -> Result<String> {
    let functions = module.lines().filter_map(function_name).collect();
    let mut rewriter = Rewriter { functions, output: String::with_capacity(module.len() / 2 * 3) };
    for line in module.lines() {
        match line.split_once(' ').unwrap_or_default() {
            ("target", _) => {}
            // The parser declares each intrinsic for the types that it is called with.
            ("declare", _) if function_name(line).is_some_and(|name| name.starts_with("@llvm.")) => {}
            // LLVM wants function pointers in these.
            ("@llvm.global_ctors" | "@llvm.global_dtors", _) => rewriter.output.push_str(line),
            (name, rest) if rewriter.functions.contains(name) => {
                let (declaration, target) = rest.rsplit_once(", ").unwrap_or_default();
                write!(rewriter.output, "{name} ")?;
                rewriter.rewrite(declaration)?;
                write!(rewriter.output, ", {target}")?;
            }
            _ => {
                let is_narrow = |space| line.contains(space) && line.contains(" = type ");
                ensure!(
                    !(line.starts_with('%') && ["addrspace(3)", "addrspace(5)"].into_iter().any(is_narrow)),
                    "a member of a class cannot be a pointer of address space 3 or 5, which have 32 bits on AMD: {line}"
                );
                rewriter.rewrite(line)?;
            }
        }
        rewriter.output.push('\n');
    }
    Ok(format!("target datalayout = \"{DATA_LAYOUT}\"\ntarget triple = \"spirv64\"\n{}", rewriter.output))
}

/// The name of the function, or of the alias of one, that a line defines or declares.
fn function_name(line: &str) -> Option<&str> {
    let is_alias = || tokens(line).any(|token| token == "alias") && line.contains(", ptr @");
    let is_function =
        line.starts_with("define ") || line.starts_with("declare ") || line.starts_with('@') && is_alias();
    is_function.then(|| tokens(line).find(|token| token.starts_with('@')))?
}

/// Splits a line into words, quoted strings and single characters. A name includes its sigil.
fn tokens(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let bytes = line.as_bytes();
        let start = usize::from(b"@%!#".contains(bytes.first()?));
        let is_end = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b"$._-".contains(byte);
        let length = match &bytes[start..] {
            // A quotation mark inside a string is written as a number.
            [b'"', rest @ ..] => rest.iter().position(|&byte| byte == b'"').map(|length| length + 2),
            rest => rest.iter().position(is_end),
        };
        let (token, rest) = line.split_at(length.map_or(line.len(), |length| start + length).max(1));
        line = rest;
        Some(token)
    })
}

struct Rewriter<'a> {
    functions: HashSet<&'a str>,
    output: String,
}

impl Rewriter<'_> {
    fn rewrite(&mut self, line: &str) -> Result<()> {
        let (generic, output) = (SpirSpace::GENERIC.number(), &mut self.output);
        let tokens: Vec<_> = tokens(line).collect();
        let mut rest = &tokens[..];
        while let [token, after @ ..] = rest {
            rest = after;
            match (*token, after) {
                ("ptr", [":", ..] | [" ", "addrspace", ..]) => output.push_str(token),
                ("ptr", _) => write!(output, "ptr addrspace({generic})")?,
                ("addrspace", ["(", number, after @ ..]) => {
                    write!(output, "addrspace({}", our_space(number.parse()?))?;
                    rest = after;
                }
                ("syncscope", ["(", name, after @ ..]) => {
                    write!(output, "syncscope(\"{}\"", our_scope(name.trim_matches('"')))?;
                    rest = after;
                }
                ("amdgpu_kernel", [" ", ..]) => output.push_str("spir_kernel"),
                ("blockaddress", ["(", function, ",", " ", block, ")", after @ ..]) => {
                    write!(
                        output,
                        "addrspacecast (ptr blockaddress({function}, {block}) to ptr addrspace({generic}))"
                    )?;
                    rest = after;
                }
                (name, _) if name.starts_with('@') && !after.starts_with(&["("]) && self.functions.contains(name) => {
                    write!(output, "addrspacecast (ptr {name} to ptr addrspace({generic}))")?;
                }
                _ => output.push_str(token),
            }
        }
        Ok(())
    }
}
