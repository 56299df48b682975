//! Has the linker put the functions in `hot-code.txt` side by side. Linux maps code 64 KiB or more at a
//! time, so scattered through the binary, they would double an idle server's memory.
//!
//! `benchmarks/hot_code.py` writes the list. A stale one costs memory, and nothing else.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    // Of the linkers that a user may choose, mold and gold cannot read this script.
    let has_own_linker =
        env::var("RUSTC_LINKER").is_ok() || env::var("CARGO_ENCODED_RUSTFLAGS")?.contains("link");
    if env::var("PROFILE")? != "release" || env::var("CARGO_CFG_TARGET_OS")? != "linux" || has_own_linker {
        return Ok(());
    }
    let sections: String = include_str!("hot-code.txt")
        .lines()
        .map(|prefix| format!("*(.text.{prefix}* .text.unlikely.{prefix}*)\n"))
        .collect();
    let script = Path::new(&env::var("OUT_DIR")?).join("hot-code.ld");
    fs::write(&script, format!("SECTIONS {{ .text.hot : {{\n{sections}}} }} INSERT BEFORE .text;\n"))?;
    println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    Ok(())
}
