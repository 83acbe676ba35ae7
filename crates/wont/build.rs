//! Link settings that shorten start-up, which every tool call pays for.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = env::var("TARGET").unwrap_or_default();
    let features = env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default();
    if target.ends_with("-linux-gnu") && !features.contains("crt-static") {
        // With the unwinder linked in, there is one shared library fewer to load.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}
