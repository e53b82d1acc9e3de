//! Results as tables, JSON, CSV, SVG and HTML.

mod elevation;
pub mod fit;
mod histories;
mod inspection;
mod number;
mod page;
pub mod plots;
pub mod response;
pub mod search;
mod sections;
mod table;

pub use histories::histories_csv;
pub use inspection::Inspection;
pub use page::{Report, ReportFile};
pub use sections::fit_verdict;
pub use table::Table;
