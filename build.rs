//! Builds the library that goes inside every FMU, so that exporting one needs no compiler.
//!
//! That library is this same package without the `tool` feature. A nested package would be left out by
//! `cargo package`.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let (system, file) = match env::var("CARGO_CFG_TARGET_OS")?.as_str() {
        "windows" => ("win".to_owned(), "sma_cosim.dll"),
        "macos" => ("darwin".to_owned(), "libsma_cosim.dylib"),
        other => (other.to_owned(), "libsma_cosim.so"),
    };
    // The names of FMI 2.0, such as `linux64`, mean x86. Any other processor is named as in FMI 3.0.
    let by_width = format!("{system}{}", env::var("CARGO_CFG_TARGET_POINTER_WIDTH")?);
    let platform = match env::var("CARGO_CFG_TARGET_ARCH")?.as_str() {
        "x86" | "x86_64" => by_width.clone(),
        "arm" => format!("aarch32-{system}"),
        other => format!("{other}-{}", if system == "win" { "windows" } else { &system }),
    };
    println!("cargo::rustc-env=FMI_PLATFORM={platform}");
    println!("cargo::rustc-env=FMI_PLATFORM_BY_WIDTH={by_width}");
    println!("cargo::rerun-if-changed=build.rs");
    if !cfg!(feature = "tool") {
        return Ok(());
    }

    // Relocating the command's tables at each start takes a twelfth of a small run.
    if env::var("TARGET")?.ends_with("-linux-gnu") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    let embedded = out.join("library");
    // Clippy and docs.rs make no program, so nothing will read the library.
    let readers = ["CLIPPY_ARGS", "DOCS_RS"];
    readers.iter().for_each(|name| println!("cargo::rerun-if-env-changed={name}"));
    if readers.iter().any(|name| env::var_os(name).is_some()) {
        return Ok(fs::write(embedded, [])?);
    }

    let library = build(&out.join("fmu"))?.join(file);
    watch_sources(&library.with_extension("d"))?;
    fs::copy(library, embedded)?;
    Ok(())
}

/// Compiles the library under `target_dir`, and returns the folder that holds it.
fn build(target_dir: &Path) -> Result<PathBuf> {
    let target = env::var("TARGET")?;
    let profile = if env::var("PROFILE")? == "release" { "fmu" } else { "fmu-dev" };
    let mut cargo = Command::new(env::var_os("CARGO").ok_or("CARGO is not set")?);
    cargo.args(["rustc", "--lib", "--crate-type", "cdylib", "--no-default-features"]);
    cargo.args(["--profile", profile, "--target", &target, "--target-dir"]).arg(target_dir);
    // The outer build holds a lock on a build folder that the user has configured.
    cargo.env("CARGO_BUILD_BUILD_DIR", target_dir);
    // An FMU travels, so it takes none of the builder's flags, such as `target-cpu=native`.
    cargo.env("CARGO_ENCODED_RUSTFLAGS", c_runtime_flag()?);
    if !cargo.stdout(std::io::stderr()).status()?.success() {
        return Err("the FMU library does not compile: see the messages above".into());
    }
    Ok(target_dir.join(target).join(profile))
}

/// A DLL must not need Microsoft's redistributable, and musl makes shared libraries only if linked dynamically.
fn c_runtime_flag() -> Result<&'static str> {
    Ok(match env::var("CARGO_CFG_TARGET_ENV")?.as_str() {
        "msvc" => "-Ctarget-feature=+crt-static",
        "musl" => "-Ctarget-feature=-crt-static",
        _ => "",
    })
}

/// Asks for a rerun only when a file changes that went into the library, as its Makefile rule lists them.
fn watch_sources(rule: &Path) -> Result<()> {
    let rule = fs::read_to_string(rule)?.replace("\\ ", "\0");
    let (_, sources) = rule.split_once(": ").ok_or("the library's list of sources is empty")?;
    // Relative paths stay true where the package is moved, or shares a target folder with its packaged copy.
    let package = env::var("CARGO_MANIFEST_DIR")?;
    for source in sources.split_whitespace().chain(["Cargo.toml", "Cargo.lock"]) {
        let source = PathBuf::from(source.replace('\0', " "));
        println!("cargo::rerun-if-changed={}", source.strip_prefix(&package).unwrap_or(&source).display());
    }
    Ok(())
}
