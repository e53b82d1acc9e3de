//! Results as tables, JSON, CSV, SVG and HTML.

pub mod fit;
mod table;

pub use table::Table;
