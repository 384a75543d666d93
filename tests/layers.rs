//! Each top-level module of the runtime and of the bundled driver imports only those below it, so they form no cycle.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// From the top down. `docs/architecture.md` draws the main layers.
const RUNTIME: &str = "
    api texture graph operation event stream module memory ipc
    device queue ze
    lifecycle thread host_pool hip5 config trace handle soname type_map sync abi error";

const DRIVER: &str = "
    exports api boundary call_state nvidia cpu submitter backend
    host_queue command event mark
    inject handle strict config like threads signal op memory pages spirv counters error";

/// What the files of one top-level module name.
#[derive(Default)]
struct Module {
    /// The top-level modules that it has a path into.
    imports: BTreeSet<String>,
    /// The structures and enumerations that it defines.
    types: BTreeSet<String>,
    /// The types to which it adds inherent methods.
    extended: BTreeSet<String>,
}

impl Module {
    /// Reads a file, or all files of a folder. `depth` counts the modules from the crate's root to it.
    fn read(&mut self, path: &Path, depth: usize) {
        if path.is_dir() {
            for entry in fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()) {
                self.read(&entry, depth + usize::from(!entry.ends_with("mod.rs")));
            }
        } else if path.extension().is_some_and(|extension| extension == "rs") && path.exists() {
            let source = fs::read_to_string(path).unwrap();
            self.scan(source.parse().unwrap(), depth);
            self.find_methods(syn::parse_file(&source).unwrap());
        }
    }

    /// Finds imports and types. It goes by tokens, and so also sees those in macros.
    fn scan(&mut self, tokens: TokenStream, depth: usize) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let is = |at: usize, word: &str| matches!(tokens.get(at), Some(TokenTree::Ident(found)) if found == word);
        let is_colon = |at: usize| matches!(tokens.get(at), Some(TokenTree::Punct(found)) if found.as_char() == ':');
        let is_segment = |at: usize, word: &str| is(at, word) && is_colon(at + 1) && is_colon(at + 2);
        for (at, token) in tokens.iter().enumerate() {
            if is_segment(at, "crate") {
                self.add_first_segments(&tokens[at + 3]);
            } else if (0..depth).all(|level| is_segment(at + 3 * level, "super")) {
                self.add_first_segments(&tokens[at + 3 * depth]);
            } else if is(at, "struct") || is(at, "enum") {
                self.types.insert(tokens[at + 1].to_string());
            } else if let TokenTree::Group(group) = token {
                let is_module = at >= 2 && is(at - 2, "mod") && group.delimiter() == Delimiter::Brace;
                self.scan(group.stream(), depth + usize::from(is_module));
            }
        }
    }

    /// `token` follows the crate's root in a path. It is a name, or a list such as `{a, b::c}`.
    fn add_first_segments(&mut self, token: &TokenTree) {
        let TokenTree::Group(list) = token else {
            self.imports.insert(token.to_string());
            return;
        };
        let tokens: Vec<_> = list.stream().into_iter().collect();
        for first in tokens.split(|token| token.to_string() == ",").filter_map(<[_]>::first) {
            self.add_first_segments(first);
        }
    }

    fn find_methods(&mut self, file: syn::File) {
        for item in file.items {
            if let syn::Item::Impl(syn::ItemImpl { trait_: None, self_ty, .. }) = item
                && let syn::Type::Path(syn::TypePath { path, .. }) = *self_ty
            {
                self.extended.extend(path.segments.last().map(|segment| segment.ident.to_string()));
            }
        }
    }
}

/// What is wrong with the crate whose sources are in `folder`, if its modules are to be in this order.
fn faults(folder: &Path, order: &str) -> Vec<String> {
    let order: Vec<_> = order.split_whitespace().collect();
    let root = syn::parse_file(&fs::read_to_string(folder.join("lib.rs")).unwrap()).unwrap();
    let mut faults = Vec::new();
    for item in root.items {
        let syn::Item::Mod(item) = item else { continue };
        let (name, mut module) = (item.ident.to_string(), Module::default());
        let Some(level) = order.iter().position(|listed| *listed == name) else {
            faults.push(format!("{name} has no place in the order"));
            continue;
        };
        module.read(&folder.join(&name), 1);
        module.read(&folder.join(format!("{name}.rs")), 1);
        let above = module.imports.iter().filter(|import| !order[level..].contains(&import.as_str()));
        faults.extend(above.map(|import| format!("{name} imports {import}, which is not below it")));
        // The type's own module could call such a method without an import.
        let foreign = module.extended.difference(&module.types);
        faults.extend(foreign.map(|foreign| format!("{name} adds methods to {foreign}, which is another module's")));
    }
    faults
}

#[track_caller]
fn check(folder: &str, order: &str) {
    let faults = faults(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder), order);
    assert!(faults.is_empty(), "in {folder}:\n{}", faults.join("\n"));
}

#[test]
fn the_runtime_imports_only_downwards() {
    check("src", RUNTIME);
}

#[test]
fn the_bundled_driver_imports_only_downwards() {
    check("crates/ze-driver/src", DRIVER);
}

#[test]
fn each_way_to_reach_upwards_is_found() {
    let faults_with = |file: &str, source: &str| {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("low")).unwrap();
        let sound = [
            ("lib.rs", "mod high; mod low;"),
            ("high.rs", "use crate::low::Low; pub struct High; impl High {}"),
            ("low/mod.rs", "mod part; pub struct Low; mod tests { use super::*; }"),
            ("low/part.rs", "/// Called by crate::high.\nuse super::Low; impl Low {}"),
        ];
        for (file, source) in sound.into_iter().chain([(file, source)]) {
            fs::write(folder.path().join(file), source).unwrap();
        }
        faults(folder.path(), "high low")
    };
    assert_eq!(faults_with("low/other.rs", ""), [""; 0]);
    for (file, source) in [
        ("low/other.rs", "use crate::high::High;"),
        ("low/other.rs", "use crate::{low::Low, high::{self, High}};"),
        ("low/other.rs", "fn call() { crate::high::call() }"),
        ("low/other.rs", "macro_rules! call { () => { $crate::high::call() } }"),
        ("low/other.rs", "use super::super::high;"),
        ("low/mod.rs", "pub struct Low; use super::high;"),
    ] {
        assert_eq!(faults_with(file, source), ["low imports high, which is not below it"], "{source}");
    }
    assert_eq!(faults_with("high.rs", "impl Low {}"), ["high adds methods to Low, which is another module's"]);
    assert_eq!(faults_with("lib.rs", "mod high; mod low; mod new;"), ["new has no place in the order"]);
}
