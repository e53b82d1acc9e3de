//! FMUs: exporting wires and structures to FMI 2.0, and taking anyone's FMU as a wire.
//!
//! An exported FMU is one fixed library, built with this package, and a resource file that says what it computes.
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

pub mod abi;
mod content;
pub mod runtime;
mod variables;

pub use content::{Bracing, Structure};
pub use variables::Drive;

use crate::law::{Specimen, Wire};

#[cfg(feature = "tool")]
mod archive;
#[cfg(feature = "tool")]
mod binding;
#[cfg(feature = "tool")]
mod describe;
#[cfg(feature = "tool")]
mod export;
#[cfg(feature = "tool")]
mod import;
#[cfg(feature = "tool")]
mod loaded;
#[cfg(feature = "tool")]
mod loader;
#[cfg(feature = "tool")]
mod mapping;
#[cfg(feature = "tool")]
mod page;
#[cfg(feature = "tool")]
mod spring;
#[cfg(feature = "tool")]
mod xml;

#[cfg(feature = "tool")]
pub use {
    archive::UNPACKED_LIMIT,
    describe::{Description, VariableDescription, describe},
    export::{ExportError, ExportOptions, Library, export_structure, export_wire},
    import::WireFmu,
    loaded::ImportError,
    loader::{CallError, divert_stdout},
    mapping::{Mapping, Parameter, Target},
    spring::FmuWire,
};

/// FMI's name for the platform that this was built for, such as `linux64`.
pub const PLATFORM: &str = env!("FMI_PLATFORM");

/// Says, in an FMU's library, which release and platform it is for.
pub(crate) const LIBRARY_MARK: &str =
    concat!("sma-cosim FMU library ", env!("CARGO_PKG_VERSION"), " ", env!("FMI_PLATFORM"), "\n");

/// The wire that an FMU starts as: the specimen, and 1 mm by 100 mm where that is not known.
fn starting_wire(specimen: &Specimen) -> Wire {
    Wire {
        diameter: specimen.diameter.map_or(1e-3, |diameter| diameter.0),
        length: specimen.length.map_or(0.1, |length| length.0),
        count: 1.0,
        prestrain: 0.0,
    }
}
