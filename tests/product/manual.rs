//! The manual's commands and links, and each command's help.

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::common::{project, sma, stdout};

fn pages() -> Vec<PathBuf> {
    let docs = std::fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension().unwrap() == "md").chain([project("README.md")]).collect()
}

/// A page's `sh` blocks as one script. `bash` blocks need other tools, and the outside suites run those examples.
/// Of Cargo's commands, only that which runs `sma` is kept.
fn script(page: &str) -> String {
    let lines = page.split("```sh\n").skip(1).flat_map(|block| block.split("```").next().unwrap().lines());
    let lines = lines.map(|line| line.replace("cargo run --release -- ", "sma "));
    lines.filter(|line| !line.starts_with("cargo ")).map(|line| line + "\n").collect()
}

#[test]
fn every_shell_block_runs() {
    let bin = Path::new(env!("CARGO_BIN_EXE_sma")).parent().unwrap();
    let path = format!("{}:{}", bin.display(), std::env::var("PATH").unwrap());
    let scripts: Vec<_> = pages().iter().map(|page| script(&std::fs::read_to_string(page).unwrap())).collect();
    assert!(scripts.concat().matches("sma ").count() > 20);
    for script in scripts {
        let folder = TempDir::new().unwrap();
        std::os::unix::fs::symlink(project("examples"), folder.path().join("examples")).unwrap();
        stdout(Command::new("sh").current_dir(folder.path()).env("PATH", &path).args(["-ec", &script]));
    }
}

#[test]
fn every_link_leads_somewhere() {
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        for target in text.split("](").skip(1).map(|link| link.split([')', '#']).next().unwrap()) {
            assert!(target.contains("://") || page.with_file_name(target).exists(), "{}: {target}", page.display());
        }
    }
}

#[test]
fn every_command_has_a_summary_an_example_and_completions() {
    let printed = |arguments: &[&str]| String::from_utf8(sma(Path::new("."), arguments).stdout).unwrap();
    let help = printed(&["--help"]);
    let listed = help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.starts_with("  help"));
    let listed: Vec<_> =
        listed.filter(|line| !line.starts_with("   ")).map(|line| line.trim().split_once(' ')).collect();
    assert_eq!(listed.len(), 15);
    for (command, _) in listed.into_iter().map(Option::unwrap) {
        assert!(printed(&[command, "--help"]).contains(&format!("Example:\n  sma {command} ")), "{command}");
    }
    assert!(printed(&["completions", "bash"]).contains("--histories"));
}
