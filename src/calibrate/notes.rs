//! What a calibration tells its user. Strains are fractions, stresses in Pa, rates in 1/s and temperatures in K.
#![expect(missing_docs, reason = "the messages say what each is")]

use std::path::PathBuf;

use crate::law::Excursion;
use crate::units::ZERO_CELSIUS;

/// What was left out of a test or moved in it, or where it lies outside a model's ranges. Cycles count from 1.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
pub enum Note {
    #[error(
        "force and travel take both signs, so the test is fitted as two opposed wires, each pre-strained by {:.2} %",
        100.0 * prestrain
    )]
    OpposedPair { prestrain: f64 },
    #[error(
        "the temperature rises and falls with the transformation, so it is taken as the wire's, and its first reading as the air's"
    )]
    WireTemperature,
    #[error("the test has compression, and is taken as one cycle")]
    Compression,
    #[error("the wire is never fully unloaded, so the whole test is taken as one cycle")]
    NeverUnloaded,
    #[error("the load cell reads {:.1} MPa while the wire is slack, which is taken off", offset / 1e6)]
    LoadCellOffset { offset: f64 },
    #[error(
        "the load cell reads {:.1} MPa once the wire is slack, but about zero at the start, so its zero is kept",
        reading / 1e6
    )]
    DoubtfulZero { reading: f64 },
    #[error("the test starts under load, at {:.0} MPa", stress / 1e6)]
    Preload { stress: f64 },
    #[error("the first {rows} rows, before the wire takes load, are left out")]
    IdleRows { rows: usize },
    #[error("the wire becomes taut at {:.3} % strain, which is taken as its zero", 100.0 * strain)]
    ZeroMoved { strain: f64 },
    #[error(
        "cycle {cycle} is a final pull{}, whose loading is used from {:.2} to {:.2} % strain",
        if *broke { " until the wire breaks" } else { "" },
        100.0 * from,
        100.0 * to
    )]
    FinalPull { cycle: usize, broke: bool, from: f64, to: f64 },
    #[error("the wire breaks or slips in cycle {cycle}, which is left out")]
    Broken { cycle: usize },
    #[error("the test stops part-way through cycle {cycle}, which is left out")]
    CutOff { cycle: usize },
    #[error(transparent)]
    Excursion(Excursion),
}

/// What a calibration assumed, or a fit too poor to trust.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Warning {
    #[error("{file}: has no time, and is taken to be at {rate:.1e} /s")]
    AssumedRate { file: PathBuf, rate: f64 },
    #[error("{file}: has no temperature, and is taken to be at {:.1} C", temperature - ZERO_CELSIUS)]
    AssumedTemperature { file: PathBuf, temperature: f64 },
    #[error("the wires differ in diameter: one law is fitted to all, and the model keeps the first's")]
    DiametersDiffer,
    #[error("{file}: `{law}` fits poorly, to {:.0} % of the peak stress", 100.0 * relative_rmse)]
    PoorFit { file: PathBuf, law: &'static str, relative_rmse: f64 },
}
