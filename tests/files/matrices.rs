//! Matrix Market files.

use sma_cosim::InputError;
use sma_cosim::input::Source;
use sma_cosim::structure::Entries;

use crate::{assert_refused, resaved, sample};

fn read(bytes: impl Into<Vec<u8>>) -> Result<Entries, InputError> {
    Source::new("k.mtx", bytes).matrix()
}

#[test]
fn every_layout_gives_the_lower_triangle() {
    let chain = Entries { size: 3, entries: vec![(0, 0, 2.0), (1, 0, -1.0), (1, 1, 2.0), (2, 1, -1.0), (2, 2, 1.0)] };
    let layouts = [
        sample("coordinate.mtx"),
        sample("array.mtx"),
        sample("coordinate.mtx").replace("2 1 -1.0", "1 2 -1.0D0"),
        "%%MatrixMarket matrix array real symmetric\n3 3\n2\n-1\n0\n2\n-1\n1\n".into(),
        "%%MatrixMarket MATRIX Coordinate Real General\n3 3 8\n1 1 1\n1 1 1\n1 2 -1\n2 1 -1\n2 2 2\n2 3 -1\n3 2 -1\n3 3 1".into(),
    ];
    for bytes in layouts.iter().flat_map(|text| resaved(text)) {
        assert_eq!(read(bytes).as_ref(), Ok(&chain));
    }
}

#[test]
fn a_faulty_matrix_is_refused() {
    let mistakes: [(&str, &str, &[&str]); 9] = [
        ("symmetric", "general", &["not symmetric: (2, 1) is -1.0 and (1, 2) is 0.0"]),
        ("real", "complex", &["line 1", "real"]),
        ("3 3 5", "3 2 5", &["line 3", "square"]),
        ("3 3 5", "3 3 6", &["6 entries are stated, but 5"]),
        ("3 3 5", "3 3 4", &["line 8", "more than the 4"]),
        ("3 3 5", "3 3 999999999999", &["limit of 10 million entries"]),
        ("3 3 5", "99999999999 99999999999 5", &["limit of 1 million rows"]),
        ("2 1 -1.0", "0 1 -1.0", &["line 5", "from 1 to 3"]),
        ("2 1 -1.0", "2 1 NaN", &["line 5", "`NaN`"]),
    ];
    for (right, wrong, parts) in mistakes {
        assert_refused(read(sample("coordinate.mtx").replace(right, wrong)), parts);
    }
}
