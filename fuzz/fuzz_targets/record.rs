//! Any bytes as a ground motion: an error, or a sound record.

#![no_main]

use sma_cosim::input::{RecordOptions, Source};
use sma_cosim::units::Time;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let source = Source::new("fuzz", bytes);
    let _ = source.kind();
    let step = (bytes.len() % 2 == 0).then_some(Time(0.01));
    let channel = ["2", "rows"].get(bytes.len() % 7).and_then(|channel| channel.parse().ok());
    if let Ok(file) = source.record(&RecordOptions { unit: None, step, channel, scaled: true, horizontal: false }) {
        assert!(file.record.step > 0.0 && file.record.acceleration.len() > 1);
        assert!(file.record.acceleration.iter().all(|value| value.is_finite()));
    }
});
