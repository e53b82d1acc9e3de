//! Wire laws: pure functions from a strain history to stress.
//!
//! A [`Law`] holds parameters. Under given [`Conditions`] it becomes a [`Kernel`], which steps a [`State`].
//! That of [`Law::kernel`] is isothermal, and that of [`Model::kernel`] heats itself if its law has a slope.
//!
//! Each law is one file that implements the `Material` trait, and one line of the list in `kernel.rs`.
//!
//! ```
//! use sma_cosim::law::{Law, Model};
//!
//! let law: Law = toml::from_str(
//!     r#"kind = "flag"
//!        modulus = "45 GPa"
//!        plateau_modulus = "1.8 GPa"
//!        activation_stress = "450 MPa"
//!        beta = 0.6"#,
//! )?;
//! let model = Model::from(law);
//! let kernel = model.law.kernel(model.conditions(None, None));
//! let mut state = kernel.initial_state();
//! let response = kernel.advance(&mut state, 0.03, 1.0);
//! assert!((response.stress - 486e6).abs() < 1.0);
//! # Ok::<(), toml::de::Error>(())
//! ```

mod abreast;
mod branchless;
mod check;
mod excursion;
mod flag;
mod gabp;
mod heat;
mod hysteron;
mod kernel;
mod lagged;
mod lane;
mod martensite;
mod material;
mod migration;
mod model;
mod net;
mod ode;
mod state;
mod terms;
mod thermal;
mod viscous;
mod wire;

pub(crate) use abreast::{Abreast, States};
pub use excursion::{Beyond, Excursion};
pub use flag::Flag;
pub use gabp::Gabp;
pub use heat::{Assumption, Exposure, Heat, HeatSummary};
pub use hysteron::{Hysteron, Station};
#[cfg(feature = "tool")]
pub(crate) use kernel::UncheckedLaw;
pub use kernel::{Kernel, Law};
pub use lagged::Lagged;
pub(crate) use lane::{Lane, Real, Register, operation};
pub use martensite::Martensite;
pub use material::Hazard;
pub(crate) use model::STRAIN_MARGIN;
pub use model::{Fit, MeasuredLoop, Model, Specimen, Tested, UnsafeLaw};
#[cfg(feature = "tool")]
pub(crate) use net::logistic;
pub use net::{Domain, Net, Neuron};
pub use ode::Ode;
pub use state::{Conditions, Response, State};
pub use terms::{Term, Terms};
#[cfg(feature = "tool")]
pub(crate) use thermal::{Thermal, heat_left};
pub use viscous::Viscous;
pub(crate) use wire::WireGeometry;
pub use wire::{Reaction, Spring, Wire};
