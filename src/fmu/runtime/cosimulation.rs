//! Co-simulation (FMI 2.0, section 4).

use super::mode::Call;
use super::state::Parts;
use super::{Fault, Instance};
use crate::fmu::variables::Role;

impl Instance {
    /// `fmi2SetRealInputDerivatives`, for one input. A first derivative carries the input on through the next step,
    /// and higher ones are not used, since a step is linear.
    pub fn set_input_derivative(&mut self, reference: u32, order: i32, value: f64) -> Result<(), Fault> {
        self.allow(Call::SetInputDerivatives)?;
        if !matches!(self.variables.get(reference as usize).map(|variable| variable.role), Some(Role::Input(_))) {
            return Err(Fault::Reference { kind: "input", reference });
        }
        Fault::check("the order of a derivative", order.into(), order >= 1, "1 or more")?;
        Fault::finite("the derivative of an input", value)?;
        if order == 1 {
            self.parts().slopes[reference as usize] = value;
        }
        Ok(())
    }

    /// `fmi2DoStep`: moves linearly to the inputs, from `time` to `time + step`.
    #[inline]
    pub fn do_step(&mut self, time: f64, step: f64) -> Result<(), Fault> {
        self.allow(Call::DoStep)?;
        Fault::check("the step", step, step >= 0.0, "finite and not negative")?;
        let (now, stop, end) = (self.state.clock.now, self.state.clock.stop, time + step);
        Fault::finite("the time", end)?;
        // Importers sum or round their time in their own ways. Half a step tells that from a step left out or repeated.
        let slack = 0.5 * step + 1e-9 * (1.0 + now.abs());
        if (time - now).abs() > slack {
            return Err(Fault::Time { given: time, now });
        }
        if end - slack > stop {
            return Err(Fault::Stop { end, stop });
        }
        if self.parts().slopes.iter().any(|&slope| slope != 0.0) {
            self.extrapolate(step)?;
        }
        self.try_inputs(step)?;
        self.state.clock.now = end;
        self.keep_trial();
        Ok(())
    }

    #[cold]
    fn extrapolate(&mut self, step: f64) -> Result<(), Fault> {
        for index in 0..self.knowns {
            let Parts { known, slopes, .. } = self.parts();
            let value = known[index] + std::mem::take(&mut slopes[index]) * step;
            self.set(index as u32, value)?;
        }
        Ok(())
    }

    /// The `fmi2LastSuccessfulTime`, wherever a status may be asked for.
    pub fn last_successful_time(&self) -> Result<f64, Fault> {
        self.allow(Call::GetStatus).map(|()| self.state.clock.now)
    }
}
