//! An exported FMU's behaviour, in safe Rust. The C entry points only check pointers and call this.
//!
//! An [`Instance`] is FMI's state machine around a device, which is a wire, a structure or a record. Its methods follow the
//! standard's chapters: the common calls, model exchange and co-simulation.

mod category;
mod cosimulation;
mod device;
mod fault;
mod ground;
mod instance;
mod location;
mod mode;
mod model_exchange;
mod state;
mod structure;
mod wire;

pub use category::Category;
pub use fault::Fault;
pub use instance::Instance;
pub use location::read_resources;
pub use mode::{Interface, Mode};
pub use state::Handle;
#[cfg(feature = "tool")]
pub(super) use {
    device::{Device, Events},
    instance::device_for,
};
