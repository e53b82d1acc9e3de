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
        outcome(*held)
    )]
    Rate { rate: f64, tested: [f64; 2], held: bool },
    #[error(
        "the temperature of {} C is outside the {} C that the law was fitted on{}",
        celsius(*temperature),
        span(tested.map(celsius)),
        outcome(*held)
    )]
    Temperature { temperature: f64, tested: [f64; 2], held: bool },
    #[error("the law knows nothing of temperature, so {} C has no effect", celsius(*temperature))]
    TemperatureIgnored { temperature: f64 },
    #[error(
        "at {} C the lower plateau would lie below zero stress: the wire is not superelastic there, and the law holds \
         that plateau at zero",
        celsius(*temperature)
    )]
    TooCold { temperature: f64 },
}

fn celsius(kelvin: f64) -> String {
    format!("{:.1}", kelvin - ZERO_CELSIUS)
}

fn span([low, high]: [String; 2]) -> String {
    if low == high { low } else { format!("{low} to {high}") }
}

fn outcome(held: bool) -> &'static str {
    if held { "; it answers as at the nearest tested one" } else { "" }
}
