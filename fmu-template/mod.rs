//! The FMI 2.0 entry points.
