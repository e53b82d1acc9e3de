//! Results as tables, JSON, CSV, SVG and HTML.

mod assumptions;
mod comparison;
mod elevation;
pub mod fit;
mod histories;
mod inspection;
mod notebook;
mod number;
mod page;
mod plots;
pub(crate) mod response;
pub mod search;
mod sections;
pub mod sizing;
mod table;
pub mod text;
pub(crate) mod verdict;
mod words;

pub use histories::histories_csv;
pub use inspection::Inspection;
pub use page::{Report, ReportFile};
pub use table::Table;
