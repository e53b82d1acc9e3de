//! A braced structure as an FMU.

use super::refine::refine_for;
use super::{Brace, Keep, Problem};
use crate::Result;
use crate::fmu::{self, Bracing, ExportError, ExportOptions, Structure};
use crate::solver::Plant;

/// The FMU of the structure with the braces of `layout`: ground acceleration in; drifts, floor accelerations and wire
/// forces out. It has the modes and the step that suit the problem's motions.
pub fn export_structure(problem: &Problem, layout: &[Brace], options: &ExportOptions) -> Result<Vec<u8>> {
    let wires = problem.wires.as_ref().filter(|_| !layout.is_empty()).map(|wires| {
        let Ok([case]) = <[_; 1]>::try_from(wires.cases()) else { return Err(ExportError::Envelope) };
        let model = case.model.model().ok_or(ExportError::ForeignWire)?.clone();
        Ok(Bracing { exposure: case.exposure, strain_limit: wires.strain_limit, model })
    });
    let wires = wires.transpose()?;
    let simulator = refine_for(problem, layout, Keep::Peaks)?.0;
    let (step, braces) = (simulator.steps.iter().copied().fold(f64::INFINITY, f64::min), simulator.install(layout)?);
    fmu::export_structure(Structure { step, wires, braces, plant: Plant::clone(&simulator.plant) }, options)
}
