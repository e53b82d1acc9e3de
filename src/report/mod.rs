//! Results as tables, JSON, CSV, SVG and HTML.

pub mod fit;
mod histories;
pub mod response;
mod table;

pub use histories::histories_csv;
pub use table::Table;
