//! Any bytes as a model and as quantities: an error, or values that survive being written and read again.

#![no_main]

use sma_cosim::input::Source;
use sma_cosim::units::{Stress, Temperature};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for text in String::from_utf8_lossy(bytes).split('"') {
        if let Ok(stress) = text.parse::<Stress>() {
            assert_eq!(stress.to_string().parse(), Ok(stress));
        }
        if let Ok(temperature) = text.parse::<Temperature>() {
            assert_eq!(temperature.to_string().parse(), Ok(temperature));
        }
    }
    let Ok(document) = Source::new("fuzz.toml", bytes).document() else { return };
    if let Ok(model) = document.model() {
        assert_eq!(Source::new("again.toml", model.to_toml()).document().and_then(|again| again.model()), Ok(model));
    }
});
