//! A braced structure as an FMU.

use super::Problem;
use crate::Result;
use crate::fmu::{self, Bracing, ExportError, ExportOptions, Structure};

impl Problem {
    /// The FMU of the structure with wires in `layout`: ground acceleration in; drifts, floor accelerations and wire
    /// forces out. It has the modes and the step that suit this problem's motions.
    pub fn export(&self, layout: &[usize], options: &ExportOptions) -> Result<Vec<u8>> {
        let wires = self.wires.as_ref().filter(|_| !layout.is_empty()).map(|wires| {
            let model = wires.model.model().ok_or(ExportError::ForeignWire)?.clone();
            let (rate, temperature, strain_limit) = (wires.rate, wires.temperature, wires.strain_limit);
            Ok::<_, ExportError>(Bracing { rate, temperature, strain_limit, model })
        });
        let wires = wires.transpose()?;
        let (plant, step) = self.plant(layout)?;
        fmu::export_structure(Structure { step, wires, plant }, options)
    }
}
