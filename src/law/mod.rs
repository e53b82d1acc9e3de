//! Wire laws: pure functions from a strain history to stress.
//!
//! A [`Law`] holds parameters. Under given [`Conditions`] it becomes a [`Kernel`], which steps a [`State`].
//!
//! ```
//! use sma_cosim::law::{Law, Model, State};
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
//! let mut stretched = State::default();
//! let response = kernel.step(&State::default(), 0.03, 1.0, &mut stretched);
//! assert!((response.stress - 486e6).abs() < 1.0);
//! # Ok::<(), toml::de::Error>(())
//! ```

mod check;
mod flag;
mod gabp;
mod hysteron;
mod kernel;
mod lagged;
mod martensite;
mod model;
mod net;
mod ode;
mod terms;
mod viscous;
mod wire;

use serde::{Deserialize, Serialize};

pub use check::LawError;
pub use flag::Flag;
pub use gabp::Gabp;
pub use hysteron::{Hysteron, Station};
pub use kernel::{Conditions, Kernel, Response, State};
pub use lagged::Lagged;
pub use martensite::Martensite;
pub use model::{Fit, MeasuredLoop, Model, Specimen, Tested, UnfitError};
pub(crate) use net::logistic;
pub use net::{Domain, Net, Unit};
pub use ode::Ode;
pub use terms::{Term, Terms};
pub use viscous::Viscous;
pub(crate) use wire::Gearing;
pub use wire::{Reaction, Spring, Wire};

/// A law's parameters, as stored.
///
/// The first four are *safe*: under fixed [`Conditions`] the stress is continuous, never negative and never falls
/// as the strain grows, no closed cycle creates energy, and neither sampling nor time changes the answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Law {
    /// One flag-shaped loop.
    Flag(Flag),
    /// A sum of hysterons on a rising backbone.
    Hysteron(Hysteron),
    /// The viscous neural law, in its safe form.
    Ode(Ode),
    /// The genetically started net, in its safe form.
    Gabp(Gabp),
    /// The viscous neural law as published.
    #[serde(rename = "ode-published")]
    Viscous(Viscous),
    /// The genetically started net as published.
    #[serde(rename = "gabp-published")]
    Lagged(Lagged),
}

impl Law {
    /// The law's `kind` in a file.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Flag(_) => "flag",
            Self::Hysteron(_) => "hysteron",
            Self::Ode(_) => "ode",
            Self::Gabp(_) => "gabp",
            Self::Viscous(_) => "ode-published",
            Self::Lagged(_) => "gabp-published",
        }
    }

    /// Whether the law is safe on any history, as those as published are not.
    pub fn is_safe(&self) -> bool {
        !matches!(self, Self::Viscous(_) | Self::Lagged(_))
    }

    /// Whether [`Kernel::step_to_stress`] has an answer for any tension.
    pub fn allows_stress_drive(&self) -> bool {
        match self {
            Self::Flag(flag) => flag.plateau_modulus.0 > 0.0,
            Self::Lagged(_) => false,
            _ => true,
        }
    }

    /// Checks that the parameters describe a wire. The error's key starts inside the law's table.
    pub fn check(&self) -> Result<(), LawError> {
        match self {
            Self::Flag(law) => law.check(),
            Self::Hysteron(law) => law.check(),
            Self::Ode(law) => law.check(),
            Self::Gabp(law) => law.check(),
            Self::Viscous(law) => law.check(),
            Self::Lagged(law) => law.check(),
        }
    }

    /// A `flag` or `hysteron` law under `conditions`, as a plain sum of terms for other programs.
    pub fn terms(&self, conditions: Conditions) -> Option<Terms> {
        match self {
            Self::Flag(law) => Some(law.kernel(conditions).terms()),
            Self::Hysteron(law) => Some(law.kernel(conditions).terms()),
            _ => None,
        }
    }
}
