//! Any bytes as a Matrix Market file: an error, or a finite lower triangle.

#![no_main]

use sma_cosim::input::Source;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(matrix) = Source::new("fuzz", bytes).matrix() {
        assert!(
            matrix.entries.iter().all(|&(row, column, value)| column <= row && row < matrix.size && value.is_finite())
        );
    }
});
