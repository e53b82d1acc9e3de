//! The functions that model exchange and co-simulation share (FMI 2.0, section 2.1).

use std::ffi::{c_char, c_int, c_void};

use super::component::{Component, array, array_mut, entry_points, guarded, place, string};
use super::log::Log;
use crate::fmu::abi::{self, Boolean, Callbacks, Reference};
use crate::fmu::runtime::{Category, Fault, Handle, Instance, Interface, read_resources};

#[unsafe(no_mangle)]
extern "C" fn fmi2GetTypesPlatform() -> *const c_char {
    c"default".as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn fmi2GetVersion() -> *const c_char {
    c"2.0".as_ptr()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn fmi2Instantiate(
    name: *const c_char,
    kind: c_int,
    guid: *const c_char,
    location: *const c_char,
    callbacks: Option<&Callbacks>,
    _visible: Boolean,
    logging: Boolean,
) -> Option<Box<Component>> {
    let name = unsafe { string("instanceName", name) };
    let log = Log::new(callbacks, name.as_ref().unwrap_or(&c"unnamed"), logging != 0);
    // `sma export` looks for this mark in a library that it is asked to pack, so it must be there in one piece.
    log.write(Category::All, std::hint::black_box(crate::fmu::LIBRARY_MARK).trim_end());
    let instance = guarded(|| {
        name?;
        callbacks.ok_or(Fault::Null("functions"))?;
        let interface = match kind {
            abi::MODEL_EXCHANGE => Interface::ModelExchange,
            abi::CO_SIMULATION => Interface::CoSimulation,
            _ => return Err(Fault::Unsupported("fmuType is neither model exchange nor co-simulation")),
        };
        let (guid, location) = unsafe { (string("fmuGUID", guid)?, string("fmuResourceLocation", location)?) };
        Instance::new(&read_resources(location.to_bytes())?, &guid.to_string_lossy(), interface)
    });
    let instance = instance.inspect_err(|fault| log.write(Category::Errors, format_args!("fmi2Instantiate: {fault}")));
    Some(Box::new(Component { instance: instance.ok()?, log }))
}

#[unsafe(no_mangle)]
extern "C" fn fmi2FreeInstance(component: Option<Box<Component>>) {
    drop(component);
}

/// Every variable is a real, so only an empty list of any other kind is sound.
unsafe fn none_of(kind: &'static str, references: *const Reference, count: usize) -> Result<(), Fault> {
    let references = unsafe { array("vr", references, count)? };
    references.first().map_or(Ok(()), |&reference| Err(Fault::Reference { kind, reference }))
}

macro_rules! absent_kinds {
    ($($kind:literal: $($name:ident),*;)*) => {$($(
        entry_points! {
            fn $name(_c, references: *const Reference, count: usize, _values: *mut c_void) {
                unsafe { none_of($kind, references, count) }
            }
        }
    )*)*};
}

absent_kinds! {
    "integer": fmi2GetInteger, fmi2SetInteger;
    "boolean": fmi2GetBoolean, fmi2SetBoolean;
    "string": fmi2GetString, fmi2SetString;
}

entry_points! {
    fn fmi2SetDebugLogging(c, on: Boolean, count: usize, categories: *const *const c_char) {
        let names = unsafe { array("categories", categories, count)? };
        let names: Result<Vec<_>, _> = names.iter().map(|&name| unsafe { string("a category", name) }).collect();
        c.log.switch(on != 0, &names?)
    }

    fn fmi2SetupExperiment(c, _has_tolerance: Boolean, _tolerance: f64, start: f64, has_stop: Boolean, stop: f64) {
        c.instance.set_up(start, (has_stop != 0).then_some(stop))
    }

    fn fmi2EnterInitializationMode(c) {
        c.change(Instance::enter_initialisation)
    }

    fn fmi2ExitInitializationMode(c) {
        c.change(Instance::exit_initialisation)
    }

    fn fmi2Terminate(c) {
        c.change(Instance::terminate)
    }

    fn fmi2Reset(c) {
        c.instance.reset();
        Ok(())
    }

    fn fmi2GetReal(c, references: *const Reference, count: usize, values: *mut f64) {
        let (references, values) = unsafe { (array("vr", references, count)?, array_mut("value", values, count)?) };
        for (&reference, value) in references.iter().zip(values) {
            *value = c.instance.get(reference)?;
        }
        Ok(())
    }

    fn fmi2SetReal(c, references: *const Reference, count: usize, values: *const f64) {
        let (references, values) = unsafe { (array("vr", references, count)?, array("value", values, count)?) };
        references.iter().zip(values).try_for_each(|(&reference, &value)| c.instance.set(reference, value))
    }

    fn fmi2GetFMUstate(c, state: Option<&mut Handle>) {
        c.instance.save(place("FMUstate", state)?)
    }

    fn fmi2SetFMUstate(c, state: Handle) {
        c.instance.restore(state)
    }

    fn fmi2FreeFMUstate(c, state: Option<&mut Handle>) {
        state.map_or(Ok(()), |state| c.instance.forget(state))
    }

    fn fmi2SerializedFMUstateSize(c, state: Handle, size: Option<&mut usize>) {
        *place("size", size)? = c.instance.serialise(state)?.len();
        Ok(())
    }

    fn fmi2SerializeFMUstate(c, state: Handle, buffer: *mut u8, size: usize) {
        let (bytes, buffer) = (c.instance.serialise(state)?, unsafe { array_mut("serializedState", buffer, size)? });
        let too_short = Fault::Length { given: size, wanted: bytes.len() };
        buffer.get_mut(..bytes.len()).ok_or(too_short)?.copy_from_slice(&bytes);
        Ok(())
    }

    fn fmi2DeSerializeFMUstate(c, bytes: *const u8, size: usize, state: Option<&mut Handle>) {
        let state = place("FMUstate", state)?;
        *state = c.instance.deserialise(unsafe { array("serializedState", bytes, size)? })?;
        Ok(())
    }

    fn fmi2GetDirectionalDerivative(
        c,
        unknowns: *const Reference,
        rows: usize,
        knowns: *const Reference,
        columns: usize,
        seeds: *const f64,
        results: *mut f64,
    ) {
        let (knowns, seeds) = unsafe { (array("vKnown_ref", knowns, columns)?, array("dvKnown", seeds, columns)?) };
        let unknowns = unsafe { array("vUnknown_ref", unknowns, rows)? };
        let results = unsafe { array_mut("dvUnknown", results, rows)? };
        for (&unknown, result) in unknowns.iter().zip(results) {
            *result = c.instance.directional_derivative(unknown, knowns, seeds)?;
        }
        Ok(())
    }
}
