//! Results as tables, JSON, CSV, SVG and HTML.

mod table;

pub use table::Table;
