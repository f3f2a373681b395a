//! Builds the manual in, and orders the code.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

/// They are for developers, or repeat `--help`.
const NOT_IN_THE_MANUAL: [&str; 4] = ["architecture.md", "cli-reference.md", "faults.md", "performance.md"];

fn main() -> io::Result<()> {
    list_the_manual().and_then(|()| gather_resident_code())
}

fn output(name: &str) -> PathBuf {
    PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join(name)
}

fn list_the_manual() -> io::Result<()> {
    println!("cargo::rerun-if-changed=../../docs");
    let names = fs::read_dir("../../docs")?.flatten().filter_map(|page| page.file_name().into_string().ok());
    let mut pages: Vec<_> =
        names.filter(|name| name.ends_with(".md") && !NOT_IN_THE_MANUAL.contains(&&**name)).collect();
    pages.sort();
    let entry = |name| {
        format!(
            "({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/../../docs/\", {name:?}))),"
        )
    };
    fs::write(output("manual.rs"), format!("&[{}]", pages.iter().map(entry).collect::<String>()))
}

/// On Linux, has the linker put together the code that every daemon runs. The kernel maps a program
/// in pieces of 64 KiB or more, so that code would otherwise keep most of the rest in memory too.
fn gather_resident_code() -> io::Result<()> {
    println!("cargo::rerun-if-changed=resident.txt");
    let is = |name, value| env::var(name).is_ok_and(|given| given == value);
    if !is("PROFILE", "release") || !is("CARGO_CFG_TARGET_OS", "linux") || !reads_linker_scripts() {
        return Ok(());
    }
    let names = include_str!("resident.txt").lines().filter(|line| !line.starts_with('#'));
    let sections: String = names.map(|name| format!("\".text.{name}\"\n")).collect();
    // Assembly, the standard library and functions marked as cold are small, and go in whole.
    let whole = ".text .text._R* .text.unlikely.*";
    let script = output("resident.ld");
    fs::write(
        &script,
        format!("SECTIONS {{ .text.resident : {{ *({whole})\n*({sections}) }} }} INSERT BEFORE .text;\n"),
    )?;
    println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    if is("CARGO_CFG_TARGET_ENV", "gnu") && env::var("HOST") == env::var("TARGET") && glibc() >= vec![2, 36] {
        // The loader reads all relocations at each start. Packed, they take a few pages and not 1.3 MB.
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
    Ok(())
}

/// This machine's version, or nothing.
fn glibc() -> Vec<u32> {
    let printed = Command::new("getconf").arg("GNU_LIBC_VERSION").output().map(|output| output.stdout);
    String::from_utf8_lossy(&printed.unwrap_or_default())
        .split([' ', '.', '\n'])
        .flat_map(str::parse)
        .collect()
}

/// GNU ld and lld do. Of a linker that the user has chosen, such as mold, it is not known.
fn reads_linker_scripts() -> bool {
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    env::var_os("RUSTC_LINKER").is_none() && !flags.contains("fuse-ld") && !flags.contains("ld-path")
}
