//! Setting and getting variables, and their partial derivatives.

use super::{Call, Fault, Instance, Mode, Outputs};
use crate::fmu::variables::Role;

/// The relative step of a forward difference: near the root of the machine's precision.
const DIFFERENCE_STEP: f64 = 1e-7;

impl Instance {
    /// `fmi2SetReal`, for one variable.
    #[inline]
    pub fn set(&mut self, reference: u32, value: f64) -> Result<(), Fault> {
        self.allow(Call::Set)?;
        let index = self.known(reference)?;
        let variable = &self.variables[index];
        let wanted = if variable.positive { "finite and above zero" } else { "finite" };
        Fault::check(&variable.name, value, value > 0.0 || !variable.positive, wanted)?;
        if self.state.numbers[index] == value {
            return Ok(());
        }
        let initialised = !matches!(self.state.mode, Mode::Instantiated | Mode::Initialising);
        if initialised && matches!(variable.role, Role::Parameter(_)) {
            return self.set_late(index, value);
        }
        self.state.numbers[index] = value;
        self.state.outputs = Outputs::Stale;
        Ok(())
    }

    /// OpenModelica's importer sets parameters after initialisation. Until time passes, starting again is harmless.
    #[cold]
    fn set_late(&mut self, index: usize, value: f64) -> Result<(), Fault> {
        if self.state.clock.now != self.state.clock.start {
            return Err(Fault::Fixed(self.variables[index].name.to_string()));
        }
        self.state.numbers[index] = value;
        self.begin()
    }

    /// `fmi2GetReal`, for one variable. An output follows the inputs at once, and nothing is remembered of that.
    #[inline]
    pub fn get(&mut self, reference: u32) -> Result<f64, Fault> {
        if (reference as usize) < self.knowns {
            return Ok(self.state.numbers[reference as usize]);
        }
        let index = self.output(reference)?;
        self.read(index)
    }

    /// `fmi2GetDirectionalDerivative`, for one output, along `seeds` of the inputs or parameters `by`.
    pub fn directional_derivative(&mut self, of: u32, by: &[u32], seeds: &[f64]) -> Result<f64, Fault> {
        let output = self.output(of)?;
        by.iter().zip(seeds).try_fold(0.0, |sum, (&by, &seed)| {
            Fault::finite("a seed", seed)?;
            Ok(sum + seed * self.partial_derivative(output, self.known(by)?)?)
        })
    }

    fn partial_derivative(&mut self, output: usize, by: usize) -> Result<f64, Fault> {
        self.refresh()?;
        let (known, memory) = self.present();
        match self.device.slope(output, by, known, memory) {
            Some(slope) => Ok(slope),
            None => self.difference(output, by),
        }
    }

    fn difference(&mut self, output: usize, by: usize) -> Result<f64, Fault> {
        let (value, outputs) = (self.state.numbers[by], self.state.outputs);
        let moved = value + DIFFERENCE_STEP * value.abs().max(self.variables[by].unit.nominal);
        let [above, here] = [moved, value].map(|value| {
            self.state.numbers[by] = value;
            self.retry().and_then(|()| self.read(output))
        });
        if outputs == Outputs::Kept {
            self.state.outputs = outputs;
        }
        Ok((above? - here?) / (moved - value))
    }

    #[inline(always)]
    pub(super) fn read(&mut self, output: usize) -> Result<f64, Fault> {
        self.refresh()?;
        let (known, memory) = self.present();
        let value = self.device.output(output, known, memory);
        Fault::finite(&self.variables[output].name, value).map(|()| value)
    }

    #[inline(always)]
    fn known(&self, reference: u32) -> Result<usize, Fault> {
        match reference as usize {
            index if index < self.knowns => Ok(index),
            _ => Err(Fault::Reference { kind: "input or parameter", reference }),
        }
    }

    #[inline(always)]
    fn output(&self, reference: u32) -> Result<usize, Fault> {
        match reference as usize {
            index if (self.knowns..self.variables.len()).contains(&index) => {
                self.allow(Call::GetOutput).map(|()| index)
            }
            _ => Err(Fault::Reference { kind: "output", reference }),
        }
    }
}
