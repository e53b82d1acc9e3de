//! Any bytes as a tensile test or a history: an error, or finite columns of one length.

#![no_main]

use sma_cosim::input::{Purpose, Source, TestOptions};
use sma_cosim::units::Length;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let size = (bytes.len() % 3 > 0).then_some(Length(0.01));
    let purpose = if bytes.len() % 2 == 0 { Purpose::Test } else { Purpose::Drive };
    let options = TestOptions { diameter: size, length: size, ..TestOptions::default() };
    let Ok(history) = Source::new("fuzz", bytes).history(&options, purpose) else { return };
    let rows = history.strain.as_ref().or(history.stress.as_ref()).unwrap().len();
    for column in [&history.time, &history.strain, &history.stress, &history.temperature].into_iter().flatten() {
        assert!(column.len() == rows && column.iter().all(|value| value.is_finite()));
    }
    match purpose {
        Purpose::Test => assert!(history.time.is_none_or(|time| time.is_sorted_by(|a, b| a < b))),
        _ => assert!(rows == history.rows && history.time.is_none_or(|time| time.is_sorted())),
    }
});
