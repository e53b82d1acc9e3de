//! No damage to a sample file makes a reader panic. `fuzz/` searches further.

use std::fs;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use sma_cosim::input::{Purpose, RecordOptions, Source, TestOptions};

use crate::common::project;

fn samples() -> Vec<Vec<u8>> {
    let mut paths: Vec<_> =
        fs::read_dir(project("tests/files/samples")).unwrap().map(|file| file.unwrap().path()).collect();
    paths.sort();
    paths.iter().map(|path| fs::read(path).unwrap()).collect()
}

const PIECES: [&str; 20] = [
    "", "\n", "\r", ",", ";", "\t", " ", "\"", "(", ")", "-", ".", "0", "1e308", "-1e308", "1e-320", "NaN", "é", "%",
    "time",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_is_refused_or_read_as_finite_numbers(
        mut bytes in select(samples()),
        edits in prop::collection::vec((any::<Index>(), 0..40_usize, select(&PIECES[..])), 1..6),
    ) {
        for (at, length, piece) in edits {
            let start = at.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + length * length / 40), piece.bytes());
        }
        let source = Source::new("damaged", bytes);
        let _ = (source.kind(), source.matrix(), source.document().and_then(|document| document.model()));
        let record = source.record(&RecordOptions { scaled: true, ..RecordOptions::default() });
        let mut numbers = record.map(|file| file.record.acceleration).unwrap_or_default();
        for purpose in [Purpose::Test, Purpose::Drive, Purpose::Inspect] {
            let history = source.history(&TestOptions::default(), purpose).unwrap_or_default();
            numbers.extend([history.time, history.strain, history.stress, history.temperature].into_iter().flatten().flatten());
        }
        prop_assert!(numbers.iter().all(|number| number.is_finite()));
    }
}
