//! FMUs: exporting wires, structures and whole systems to FMI 2.0, and taking anyone's FMU as a wire.
//!
//! | Group | Job |
//! |---|---|
//! | `export` | packs one fixed library, built with this package, with a resource file that says what it computes: as an FMU, an SSP or a Modelica component |
//! | `import` | loads any co-simulation FMU, and steps it as a wire |
//! | [`runtime`] | runs inside an exported FMU |
//!
//! ```
//! use sma_cosim::fmu::{ExportOptions, Mapping, WireFmu, export_wire};
//! use sma_cosim::law::{Flag, Law, Model, Spring, Wire};
//! use sma_cosim::units::Stress;
//!
//! let flag = Flag { modulus: Stress(45e9), activation_stress: Stress(425e6), beta: 0.6, ..Flag::default() };
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("wire.fmu");
//! std::fs::write(&path, export_wire(&Model::from(Law::Flag(flag)), &ExportOptions::default())?)?;
//!
//! let wire = Wire { diameter: 1e-3, length: 0.5, count: 1.0, prestrain: 0.0 };
//! let mut spring = WireFmu::open(&path, &Mapping::default())?.instantiate(&wire, None, None)?;
//! let force = spring.trial(1e-3, 0.01)?.force;
//! assert!((force - 45e9 * 0.002 * wire.area()).abs() < 1e-9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[doc(hidden)]
pub mod abi;
mod content;
#[cfg(feature = "tool")]
mod export;
#[cfg(feature = "tool")]
mod import;
pub mod runtime;
mod variables;
#[cfg(feature = "tool")]
mod xml;

pub use content::{Bracing, GroundMotion, Port, Samples, Structure};
pub use variables::Drive;
#[cfg(feature = "tool")]
pub use {export::*, import::*};

use crate::law::{Specimen, Wire};

/// FMI's name for the platform that this was built for, such as `linux64` or `aarch64-darwin`.
pub const PLATFORM: &str = env!("FMI_PLATFORM");

/// Says, in an FMU's library, which release and platform it is for.
pub(crate) const LIBRARY_MARK: &str =
    concat!("sma-cosim FMU library ", env!("CARGO_PKG_VERSION"), " ", env!("FMI_PLATFORM"), "\n");

/// Where in an archive the library of the model `identifier` lies, for `platform`.
fn library_path(platform: &str, identifier: &str) -> String {
    let extension = match platform.trim_end_matches(char::is_numeric).rsplit('-').next() {
        Some("win" | "windows") => "dll",
        Some("darwin") => "dylib",
        _ => "so",
    };
    format!("binaries/{platform}/{identifier}.{extension}")
}

/// Whether `name` is a C identifier, as a model's must be.
fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The wire that an FMU starts as: the specimen, and 1 mm by 100 mm where that is not known.
fn starting_wire(specimen: &Specimen) -> Wire {
    Wire {
        diameter: specimen.diameter_or_usual(),
        length: specimen.length.map_or(0.1, |length| length.0),
        count: 1.0,
        prestrain: 0.0,
    }
}
