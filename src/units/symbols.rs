//! The symbols that units are built from, with their sizes in SI.

use super::{Dimension, GRAVITY};

// The international yard and pound of 1959.
pub(crate) const INCH: f64 = 0.0254;
const FOOT: f64 = 0.3048;
const POUND: f64 = 0.453_592_37;
const POUND_FORCE: f64 = POUND * GRAVITY;
const PSI: f64 = POUND_FORCE / (INCH * INCH);

/// The spellings of one unit, and its size.
type Symbol = (&'static [&'static str], f64);

/// `g`, `mg` and `lb` stand twice: the dimension that is wanted decides between their meanings.
const SYMBOLS: &[(Dimension, &[Symbol])] = &[
    (
        Dimension::LENGTH,
        &[
            (&["m", "metre", "metres", "meter", "meters", "м"], 1.0),
            (&["mm", "millimetre", "millimetres", "millimeter", "millimeters", "мм"], 1e-3),
            (&["cm", "см"], 1e-2),
            (&["um", "µm", "μm", "micron", "microns"], 1e-6),
            (&["in", "inch", "inches"], INCH),
            (&["ft", "foot", "feet"], FOOT),
            (&["mil", "mils", "thou"], 1e-3 * INCH),
        ],
    ),
    (
        Dimension::TIME,
        &[
            (&["s", "sec", "secs", "second", "seconds", "sek", "seg", "с", "сек", "秒"], 1.0),
            (&["ms", "msec"], 1e-3),
            (&["us", "µs", "μs"], 1e-6),
            (&["min", "mins", "minute", "minutes", "мин"], 60.0),
            (&["h", "hr", "hour", "hours"], 3600.0),
        ],
    ),
    (
        Dimension::STRESS,
        &[
            (&["Pa", "Па"], 1.0),
            (&["kPa"], 1e3),
            (&["MPa", "МПа"], 1e6),
            (&["GPa", "ГПа"], 1e9),
            (&["psi"], PSI),
            (&["ksi"], 1e3 * PSI),
            (&["Msi", "Mpsi"], 1e6 * PSI),
            (&["psf"], PSI / 144.0),
            (&["ksf"], 1e3 * PSI / 144.0),
        ],
    ),
    (
        Dimension::ACCELERATION,
        &[(&["g"], GRAVITY), (&["%g"], 1e-2 * GRAVITY), (&["mg"], 1e-3 * GRAVITY), (&["gal", "gals"], 0.01)],
    ),
    (
        Dimension::FORCE,
        &[
            (&["N", "newton", "newtons", "Н"], 1.0),
            (&["kN", "кН"], 1e3),
            (&["MN"], 1e6),
            (&["daN"], 10.0),
            (&["cN"], 1e-2),
            (&["mN"], 1e-3),
            (&["kgf", "kp"], GRAVITY),
            (&["gf"], 1e-3 * GRAVITY),
            (&["tf", "tonf"], 1e3 * GRAVITY),
            (&["lbf", "lb", "lbs"], POUND_FORCE),
            (&["kip", "kips"], 1e3 * POUND_FORCE),
        ],
    ),
    (
        Dimension::MASS,
        &[
            (&["kg"], 1.0),
            (&["g"], 1e-3),
            (&["mg"], 1e-6),
            (&["t", "Mg", "tonne", "tonnes"], 1e3),
            (&["lbm", "lb", "lbs"], POUND),
            (&["slug", "slugs"], POUND_FORCE / FOOT),
        ],
    ),
    (Dimension::DENSITY, &[(&["pcf"], POUND / (FOOT * FOOT * FOOT))]),
    (Dimension::MOMENT, &[(&["Nm", "J"], 1.0), (&["kNm", "kJ"], 1e3), (&["MJ"], 1e6), (&["Nmm"], 1e-3)]),
    (Dimension::POWER, &[(&["W"], 1.0), (&["kW"], 1e3)]),
    (Dimension::RATE, &[(&["Hz"], 1.0)]),
    (Dimension::TEMPERATURE, &[(&["K", "kelvin"], 1.0), (CELSIUS, 1.0), (FAHRENHEIT, 5.0 / 9.0)]),
    (
        Dimension::NONE,
        &[
            (&["1", "fraction", "ratio"], 1.0),
            (&["%", "percent", "pct"], 1e-2),
            (&["‰"], 1e-3),
            (&["microstrain", "ustrain", "µstrain", "μstrain", "µε", "με", "ue"], 1e-6),
        ],
    ),
];

pub(super) const CELSIUS: &[&str] = &["C", "°C", "ºC", "˚C", "℃", "°С", "degC", "celsius"];
pub(super) const FAHRENHEIT: &[&str] = &["F", "°F", "ºF", "˚F", "℉", "degF", "fahrenheit"];

/// The meanings of `symbol`: those of its exact spelling, or else those in another letter case.
pub(super) fn meanings(symbol: &str) -> Vec<(Dimension, f64)> {
    let spelt = |same: fn(&str, &str) -> bool| -> Vec<_> {
        let all = SYMBOLS.iter().flat_map(|(dimension, symbols)| symbols.iter().map(move |symbol| (dimension, symbol)));
        all.filter(|(_, (names, _))| names.iter().any(|name| same(name, symbol)))
            .map(|(&dimension, &(_, size))| (dimension, size))
            .collect()
    };
    let exact = spelt(|a, b| a == b);
    if !exact.is_empty() {
        return exact;
    }
    // `mn` could be `mN` or `MN`.
    let loose = spelt(str::eq_ignore_ascii_case);
    if loose.windows(2).any(|pair| pair[0].0 == pair[1].0) { Vec::new() } else { loose }
}
