//! Files to checked values in SI.
//!
//! Each `read_` function takes a path. [`Source`] does the same for content that is already in memory.

mod arrays;
mod choice;
mod document;
mod identify;
pub mod limits;
mod matrix;
mod model;
mod record;
mod replacement;
mod source;
pub mod study;
mod table;
mod tensile;
mod wording;

pub use choice::Choice;
pub use document::Document;
pub use identify::{Kind, identify};
pub use matrix::read_matrix;
pub use model::read_model;
pub use record::{RecordFile, RecordNote, RecordOptions, read_record};
pub use replacement::Replacement;
pub use source::Source;
pub use table::RowsLeftOut;
pub use tensile::{ColumnRead, Columns, History, Purpose, TestOptions, read_history, read_test};
pub(crate) use wording::counted;
pub use wording::in_plain_words;
