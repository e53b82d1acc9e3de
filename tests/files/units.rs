//! Quantities with units.

use std::fmt::Debug;
use std::str::FromStr;

use approx::assert_relative_eq;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sma_cosim::units::*;

use crate::assert_refused;

#[track_caller]
fn assert_reads<T: FromStr<Err: Debug>>(in_si: fn(T) -> f64, expected: f64, spellings: &[&str]) {
    for text in spellings {
        assert_relative_eq!(in_si(text.parse().expect(text)), expected, max_relative = 1e-6);
    }
}

/// The US factors are those of NIST's Special Publication 811.
#[test]
fn the_usual_spellings_are_read() {
    assert_reads(
        |Length(x)| x,
        0.0254,
        &["25.4mm", " 2.54 cm ", "1 in", "1\u{a0}inch", "25400 µm", "+2.54e-2 m", "25.4 MM"],
    );
    assert_reads(|Area(x)| x, 6.4516e-4, &["1 in^2", "1 in2", "645.16 mm²", "645.16 mm**2"]);
    assert_reads(|Volume(x)| x, 1.638706e-5, &["1 in^3", "16.38706 cm³"]);
    assert_reads(|SecondMoment(x)| x, 4.162314e-7, &["1 in^4", "41.62314 cm4"]);
    assert_reads(
        |Stress(x)| x,
        6.894757e6,
        &["1 ksi", "1000 psi", "1 kip/in^2", "6.894757 N/mm2", "6.894757 mpa", "0.001 Msi"],
    );
    assert_reads(|Force(x)| x, 4448.222, &["1 kip", "1000 lb", "1000 lbf", "4.448222 KN", "453.5924 kgf"]);
    assert_reads(|Mass(x)| x, 0.4535924, &["1 lb", "453.5924 g", "4.535924e-4 t", "0.002590079 lbf*s^2/in"]);
    assert_reads(|Density(x)| x, 16.01846, &["1 lb/ft^3", "1 pcf", "0.01601846 g/cm3", "16.01846 kg m-3"]);
    assert_reads(|Moment(x)| x, 1355.818, &["1 kip-ft", "12 kip*in", "1.355818 kNm", "1355.818 N·m", "1355.818 N m"]);
    assert_reads(|Stiffness(x)| x, 175126.8, &["1 kip/in", "175.1268 N/mm"]);
    assert_reads(
        |Acceleration(x)| x,
        1.96133,
        &["0.2 g", "0.2G", "20 %*g", "196.133 Gal", "196.133 cm/sec/sec", "1.96133 m.s-2"],
    );
    assert_reads(|Temperature(x)| x, 233.15, &["-40 C", "−40°C", "-40 ° C", "-40 degC", "-40 °F", "-40 ℃", "233.15 K"]);
    assert_reads(|StressSlope(x)| x, 1.241056e7, &["1 ksi/°F", "12.41056 MPa/°C", "12.41056 MPa/K"]);
    assert_reads(|Rate(x)| x, 0.01, &["0.01 /s", "0.01 1/s", "0.01 s^-1", "0.01 s⁻¹", "1 %/s", "60 %/min"]);
    assert_reads(|Ratio(x)| x, 0.02, &["2 %", "2%", "0.02"]);
}

#[test]
fn a_mistake_is_named() {
    assert_refused("1".parse::<Length>(), &["has no unit", "\"1.5 mm\""]);
    assert_refused("1,5 mm".parse::<Length>(), &["decimal point"]);
    assert_refused("1 kg".parse::<Length>(), &["is a mass", "write a length"]);
    assert_refused("1 furlong".parse::<Length>(), &["unknown unit `furlong`"]);
    assert_refused("1 mn".parse::<Force>(), &["unknown unit"]);
    for text in ["", "mm", "NaN mm", "inf mm", "1e999 mm", "1e9999 mm", "1 000 mm", "1.2.3 mm", "1-2 mm", "1 1 mm"] {
        assert!(text.parse::<Length>().is_err(), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn what_is_written_reads_back_exactly(x in prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL | prop::num::f64::ZERO) {
        prop_assert_eq!(Stress(x).to_string().parse(), Ok(Stress(x)));
        prop_assert_eq!(Temperature(x).to_string().parse(), Ok(Temperature(x)));
        prop_assert_eq!(Rate(x).to_string().parse(), Ok(Rate(x)));
        prop_assert_eq!(Ratio(x).to_string().parse(), Ok(Ratio(x)));
    }
}
