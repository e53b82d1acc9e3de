//! The functions of model exchange (FMI 2.0, section 3.2).

use super::component::{array_mut, entry_points, place};
use crate::fmu::abi::{Boolean, EventInfo};
use crate::fmu::runtime::Instance;

entry_points! {
    fn fmi2EnterEventMode(c) {
        c.change(Instance::enter_event)
    }

    fn fmi2NewDiscreteStates(c, info: Option<&mut EventInfo>) {
        let info = place("eventInfo", info)?;
        let next = c.instance.new_discrete_states()?;
        *info = EventInfo::default();
        (info.next_event_time_defined, info.next_event_time) = (next.is_some().into(), next.unwrap_or_default());
        Ok(())
    }

    fn fmi2EnterContinuousTimeMode(c) {
        c.change(Instance::enter_continuous_time).map(|()| c.warn())
    }

    fn fmi2CompletedIntegratorStep(c, _final: Boolean, event: Option<&mut Boolean>, stop: Option<&mut Boolean>) {
        *place("terminateSimulation", stop)? = 0;
        *place("enterEventMode", event)? = c.instance.complete_step()?.into();
        c.warn();
        Ok(())
    }

    fn fmi2SetTime(c, time: f64) {
        c.instance.set_time(time)
    }

    fn fmi2SetContinuousStates(c, _states: *const f64, count: usize) {
        c.instance.continuous_states(count)
    }

    fn fmi2GetDerivatives(c, _derivatives: *mut f64, count: usize) {
        c.instance.continuous_states(count)
    }

    fn fmi2GetEventIndicators(c, indicators: *mut f64, count: usize) {
        c.instance.event_indicators(unsafe { array_mut("eventIndicators", indicators, count)? })
    }

    fn fmi2GetContinuousStates(c, _states: *mut f64, count: usize) {
        c.instance.continuous_states(count)
    }

    fn fmi2GetNominalsOfContinuousStates(c, _nominals: *mut f64, count: usize) {
        c.instance.nominals(count)
    }
}
