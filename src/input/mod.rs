//! Files to checked values in SI.

mod document;
pub mod study;

pub use document::Document;
