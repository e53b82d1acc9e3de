//! The wheel, installed outside the checkout.

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::common::{project, python, stdout};

/// A working folder with the package in `site`, and a copy of the examples.
pub struct Installed(TempDir);

impl Installed {
    pub fn new() -> Self {
        let wheels = std::fs::read_dir(project("target/wheel")).expect("run .ci/install-wheel");
        let wheel = wheels.map(|entry| entry.unwrap().path()).next().unwrap();
        assert!(wheel.to_string_lossy().contains("-abi3-"), "{}", wheel.display());
        let installed = Self(TempDir::new().unwrap());
        let install = ["-m", "pip", "install", "--quiet", "--no-index", "--no-deps", "--target"];
        stdout(python().args(install).arg(installed.path("site")).arg(wheel));
        stdout(Command::new("cp").arg("-R").arg(project("examples")).arg(installed.path("")));
        installed
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// `command`, to be run in the folder.
    pub fn within(&self, mut command: Command) -> Command {
        command.current_dir(self.0.path()).env("PYTHONPATH", self.path("site"));
        command
    }

    pub fn python(&self) -> Command {
        self.within(python())
    }
}
