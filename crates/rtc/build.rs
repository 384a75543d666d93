fn main() {
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libhiprtc.so.6");
}
