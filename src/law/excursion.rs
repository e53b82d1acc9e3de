//! Where a result has left what its law was fitted on.

use crate::units::ZERO_CELSIUS;

/// A warning that a law was used outside its tests. Strains are fractions, rates in 1/s and temperatures in K.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say what each is")]
pub enum Excursion {
    #[error(
        "the wire reached {:.2} % strain, past the {:.2} % that its law was fitted on",
        100.0 * peak,
        100.0 * tested
    )]
    Strain { peak: f64, tested: f64 },
    #[error("the wire reached {:.2} % strain, past the 8 % that it can recover", 100.0 * peak)]
    Unrecoverable { peak: f64 },
    #[error(
        "the strain rate of {rate:.1e} /s is outside the {} /s that the law was fitted on{}",
        span(tested.map(|rate| format!("{rate:.1e}"))),
        beyond.words()
    )]
    Rate { rate: f64, tested: [f64; 2], beyond: Beyond },
    #[error(
        "the temperature of {} C is outside the {} C that the law was fitted on{}",
        celsius(*temperature),
        span(tested.map(celsius)),
        beyond.words()
    )]
    Temperature { temperature: f64, tested: [f64; 2], beyond: Beyond },
    #[error("the law knows nothing of temperature, so {} C has no effect", celsius(*temperature))]
    TemperatureIgnored { temperature: f64 },
    #[error(
        "at {} C the wire is too cold to re-centre: its lower plateau lies below zero stress, so it is superelastic \
         only above {} C",
        celsius(*temperature),
        celsius(*lowest)
    )]
    TooCold { temperature: f64, lowest: f64 },
    #[error(
        "at {} C the wire is hot enough to slip: its upper plateau lies at {:.0} MPa, so it lengthens for good above {} C",
        celsius(*temperature),
        plateau / 1e6,
        celsius(*highest)
    )]
    TooHot { temperature: f64, plateau: f64, highest: f64 },
}

/// What a law does outside its tests.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Beyond {
    /// It answers as at the nearest tested value.
    Held,
    /// It does that too, but for the shift of its plateaus with the wire's temperature.
    Shifted,
    /// It goes on by its own equations.
    Extrapolated,
}

impl Beyond {
    fn words(self) -> &'static str {
        match self {
            Self::Held => "; it answers as at the nearest tested one",
            Self::Shifted => "; there its plateaus follow only the wire's temperature, by its slope",
            Self::Extrapolated => "",
        }
    }
}

fn celsius(kelvin: f64) -> String {
    format!("{:.1}", kelvin - ZERO_CELSIUS)
}

fn span([low, high]: [String; 2]) -> String {
    if low == high { low } else { format!("{low} to {high}") }
}
