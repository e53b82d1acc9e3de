//! The boundary: raw pointers to references, and faults and panics to a status and a line in the log.

use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::log::Log;
use crate::fmu::abi::Status;
use crate::fmu::runtime::{Category, Fault, Instance};

/// What an `fmi2Component` points to.
pub struct Component {
    pub instance: Instance,
    pub log: Log,
}

/// An `fmi2Component`, which may be null.
pub type Pointer<'a> = Option<&'a mut Component>;

impl Component {
    /// Logs what the instance has to say of the state that it has just kept.
    #[inline(always)]
    pub fn warn(&mut self) {
        if let Some(warning) = self.instance.warning() {
            self.log.write(Category::Warnings, warning);
        }
    }

    /// Makes a change of mode, and logs it.
    pub fn change(&mut self, change: fn(&mut Instance) -> Result<(), Fault>) -> Result<(), Fault> {
        change(&mut self.instance)?;
        self.log.write(Category::Events, format_args!("now {}", self.instance.mode()));
        Ok(())
    }

    #[cold]
    fn refuse(&mut self, function: &str, fault: Fault) -> Status {
        self.instance.fail();
        self.log.write(Category::Errors, format_args!("{function}: {fault}"));
        Status::ERROR
    }
}

/// Runs the body of the entry point `function`.
#[inline(always)]
pub fn call(component: Pointer, function: &str, body: impl FnOnce(&mut Component) -> Result<(), Fault>) -> Status {
    // Without an instance there is no logger to tell.
    let Some(component) = component else { return Status::ERROR };
    component.log.write(Category::All, function);
    match guarded(|| body(component)) {
        Ok(()) => Status::OK,
        Err(fault) => component.refuse(function, fault),
    }
}

/// Turns a panic into a fault.
#[inline(always)]
pub fn guarded<T>(body: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|_| Err(Fault::Panic))
}

/// The place for a result.
#[inline(always)]
pub fn place<'a, T>(name: &'static str, pointer: Option<&'a mut T>) -> Result<&'a mut T, Fault> {
    pointer.ok_or(Fault::Null(name))
}

/// The importer's array. An empty one may be null.
#[inline(always)]
pub unsafe fn array<'a, T>(name: &'static str, first: *const T, count: usize) -> Result<&'a [T], Fault> {
    match (count, first.is_null()) {
        (0, _) => Ok(&[]),
        (_, true) => Err(Fault::Null(name)),
        _ => Ok(unsafe { std::slice::from_raw_parts(first, count) }),
    }
}

/// The importer's array for results. An empty one may be null.
#[inline(always)]
pub unsafe fn array_mut<'a, T>(name: &'static str, first: *mut T, count: usize) -> Result<&'a mut [T], Fault> {
    match (count, first.is_null()) {
        (0, _) => Ok(&mut []),
        (_, true) => Err(Fault::Null(name)),
        _ => Ok(unsafe { std::slice::from_raw_parts_mut(first, count) }),
    }
}

/// The importer's string.
pub unsafe fn string<'a>(name: &'static str, first: *const c_char) -> Result<&'a CStr, Fault> {
    if first.is_null() { Err(Fault::Null(name)) } else { Ok(unsafe { CStr::from_ptr(first) }) }
}

/// Defines entry points whose first argument is the component, and whose bodies return `Result<(), Fault>`.
macro_rules! entry_points {
    ($(fn $name:ident($component:ident $(, $argument:ident: $kind:ty)* $(,)?) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(
            $component: $crate::fmu_template::component::Pointer,
            $($argument: $kind),*
        ) -> $crate::fmu::abi::Status {
            $crate::fmu_template::component::call($component, stringify!($name), |$component| $body)
        }
    )*};
}

pub(super) use entry_points;
