//! Mass, stiffness, modes and wire positions.
