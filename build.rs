fn main() {
    // Pool threads, thread destructors and exit handlers point into the library, so `dlclose` must not unmap it.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libhipze_runtime.so");
    println!("cargo::rerun-if-changed=build.rs");
}
