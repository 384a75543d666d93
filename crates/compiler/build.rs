fn main() {
    // The kernel cache tells compilers apart by their first page, which holds this note.
    println!("cargo::rustc-link-arg-bins=-Wl,--build-id=sha1");
}
