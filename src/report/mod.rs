//! Results as tables, JSON, CSV, SVG and HTML.

pub mod fit;
mod histories;
mod inspection;
pub mod response;
pub mod search;
mod table;

pub use histories::histories_csv;
pub use inspection::Inspection;
pub use table::Table;
