//! The search for the best wire layout.
