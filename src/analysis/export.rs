//! A braced structure as an FMU.

use super::{Brace, Keep, Problem};
use crate::Result;
use crate::fmu::{self, Bracing, ExportError, ExportOptions, Structure};
use crate::solver::Plant;

impl Problem {
    /// The FMU of the structure with the braces of `layout`: ground acceleration in; drifts, floor accelerations and wire
    /// forces out. It has the modes and the step that suit this problem's motions.
    pub fn export(&self, layout: &[Brace], options: &ExportOptions) -> Result<Vec<u8>> {
        let wires = self.wires.as_ref().filter(|_| !layout.is_empty()).map(|wires| {
            let model = wires.model.model().ok_or(ExportError::ForeignWire)?.clone();
            let (rate, temperature, strain_limit) = (wires.rate, wires.temperature, wires.strain_limit);
            Ok::<_, ExportError>(Bracing { rate, temperature, strain_limit, model })
        });
        let wires = wires.transpose()?;
        let simulator = self.refine_for(layout, Keep::Peaks)?.0;
        let (step, braces) = (simulator.shortest_step(), simulator.install(layout)?);
        fmu::export_structure(Structure { step, wires, braces, plant: Plant::clone(&simulator.plant) }, options)
    }
}
