//! Time stepping, the coupling to wires, and response figures.

mod record;

pub use record::Record;
