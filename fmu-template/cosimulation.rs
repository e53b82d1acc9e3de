//! The functions of co-simulation (FMI 2.0, section 4.2).

use std::ffi::{c_int, c_void};

use super::component::{Pointer, array, call, entry_points, place};
use crate::fmu::abi::{Boolean, Reference, Status};
use crate::fmu::runtime::Fault;

// Of `fmi2StatusKind`. The other two concern asynchronous steps.
const LAST_SUCCESSFUL_TIME: c_int = 2;
const TERMINATED: c_int = 3;

entry_points! {
    fn fmi2SetRealInputDerivatives(
        c,
        references: *const Reference,
        count: usize,
        orders: *const c_int,
        values: *const f64,
    ) {
        let references = unsafe { array("vr", references, count)? };
        let (orders, values) = unsafe { (array("order", orders, count)?, array("value", values, count)?) };
        (0..count).try_for_each(|n| c.instance.set_input_derivative(references[n], orders[n], values[n]))
    }

    fn fmi2GetRealOutputDerivatives(_c, _vr: *const Reference, count: usize, _orders: *const c_int, _to: *mut f64) {
        if count == 0 { Ok(()) } else { Err(Fault::Unsupported("maxOutputDerivativeOrder is 0")) }
    }

    fn fmi2DoStep(c, time: f64, step: f64, _final: Boolean) {
        c.instance.do_step(time, step).map(|()| c.warn())
    }

    fn fmi2CancelStep(_c) {
        Err(Fault::Unsupported("no step is ever pending"))
    }
}

/// Answers a question about the status, given the time. One that is not `available` is discarded.
fn status<T>(c: Pointer, function: &str, available: bool, to: Option<&mut T>, answer: fn(f64, &mut T)) -> Status {
    let status = call(c, function, |c| {
        let (time, to) = (c.instance.last_successful_time()?, place("value", to)?);
        if available {
            answer(time, to);
        }
        Ok(())
    });
    if status == Status::OK && !available { Status::DISCARD } else { status }
}

#[unsafe(no_mangle)]
extern "C" fn fmi2GetRealStatus(c: Pointer, kind: c_int, value: Option<&mut f64>) -> Status {
    status(c, "fmi2GetRealStatus", kind == LAST_SUCCESSFUL_TIME, value, |time, value| *value = time)
}

#[unsafe(no_mangle)]
extern "C" fn fmi2GetBooleanStatus(c: Pointer, kind: c_int, value: Option<&mut Boolean>) -> Status {
    status(c, "fmi2GetBooleanStatus", kind == TERMINATED, value, |_, value| *value = 0)
}

macro_rules! never_available {
    ($($name:ident),*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(c: Pointer, _kind: c_int, value: Option<&mut c_void>) -> Status {
            status(c, stringify!($name), false, value, |_, _| ())
        }
    )*};
}

never_available!(fmi2GetStatus, fmi2GetIntegerStatus, fmi2GetStringStatus);
