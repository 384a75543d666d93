fn main() {
    // The driver's threads and its signal handler outlive a loader's `dlclose`.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
}
