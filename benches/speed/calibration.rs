//! Timings of the laws' steps and of calibration.

use std::fmt::Write;
use std::hint::black_box;
use std::path::Path;

use sma_cosim::calibrate::{LawKind, Options, TensileTest, calibrate};
use sma_cosim::input::{TestOptions, read_test};
use sma_cosim::law::{Conditions, Model, State};

use crate::common::{json, project, python, shared, stdout};
use crate::{seconds, show};

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    let real = shared("data/wire-tests/tamu/pseudoelastic_40C.xlsx");
    let test = [read_test(real.as_ref(), &TestOptions::default()).unwrap()];
    let peer = scipy_fits(&test[0], folder.path());
    for (law, as_published) in
        LawKind::ALL.map(|law| (law, false)).into_iter().chain([(LawKind::Ode, true), (LawKind::Gabp, true)])
    {
        let options = Options { law, as_published, ..Options::default() };
        let model = calibrate(&test, &options).unwrap().model;
        let name = model.law.name();
        let peer = peer[name].as_f64().map(|seconds| ("SciPy", seconds));
        show(
            &format!("{name}: fit a real test of 2,087 rows, library"),
            seconds(3, || calibrate(&test, &options)),
            peer,
        );
        let law = law.to_string();
        let arguments = ["calibrate", &real, "-o", "wire.toml", "--law", &law, "--as-published"];
        let command = || json(folder.path(), &arguments[..6 + usize::from(as_published)]);
        show(&format!("{name}: the same, command, from the workbook"), seconds(3, command), None);
        steps(&model);
    }

    let loops = std::fs::read_dir(project("examples/lab-frame/tests")).unwrap();
    let loops: Vec<_> = loops.map(|file| read_test(&file.unwrap().path(), &TestOptions::default()).unwrap()).collect();
    for law in LawKind::ALL {
        let options = Options { law, ..Options::default() };
        show(&format!("{law}: fit twelve loops at four rates"), seconds(3, || calibrate(&loops, &options)), None);
    }
    for (rows, cycles) in [(10_000, 1), (100_000, 1), (1_000_000, 1), (1_000_000, 5000)] {
        let test = [resampled(&loops[0], rows, cycles)];
        let case = format!("hysteron: fit {rows} rows in {cycles} cycle(s)");
        show(&case, seconds(3, || calibrate(&test, &Options::default()).unwrap()), None);
    }
}

/// A thousand steps along a decaying oscillation, and a thousand changes of temperature.
fn steps(model: &Model) {
    let strains: Vec<f64> =
        (0..1000).map(f64::from).map(|step| 0.015 + 0.03 * (0.07 * step).sin() / (1.0 + 0.002 * step)).collect();
    let conditions = model.conditions(None, None);
    let (mut kernel, mut states) = (model.law.kernel(conditions), [State::default(); 2]);
    let stepping = seconds(2001, || {
        let [even, odd] = &mut states;
        for &[first, second] in strains.as_chunks().0 {
            black_box(kernel.step(even, first, 0.002, odd));
            black_box(kernel.step(odd, second, 0.002, even));
        }
    });
    show(&format!("{}: 1,000 steps", model.law.name()), stepping, None);
    let warmed = |step: u32| Conditions { temperature: conditions.temperature + 1e-3 * f64::from(step), ..conditions };
    let retuning = seconds(21, || (0..1000).for_each(|step| model.law.retune(black_box(&mut kernel), warmed(step))));
    show(&format!("{}: 1,000 changes of temperature", model.law.name()), retuning, None);
}

/// `test` repeated `cycles` times, and interpolated to `rows` rows. It is slow enough that its heat does not build up.
fn resampled(test: &TensileTest, rows: usize, cycles: usize) -> TensileTest {
    let column = |column: &[f64]| {
        let at = |row: usize| {
            let position = (row * cycles % rows) as f64 / rows as f64 * (column.len() - 1) as f64;
            column[position as usize] + position.fract() * (column[position as usize + 1] - column[position as usize])
        };
        (0..=rows).map(at).collect()
    };
    let time = Some((0..=rows).map(|row| row as f64).collect());
    TensileTest { time, strain: column(&test.strain), stress: column(&test.stress), ..test.clone() }
}

/// The seconds that SciPy takes for each law that the peer script fits, without its start-up or reading.
fn scipy_fits(test: &TensileTest, folder: &Path) -> serde_json::Value {
    let (mut rows, path) = (String::new(), folder.join("test.csv"));
    test.strain.iter().zip(&test.stress).for_each(|(strain, stress)| writeln!(rows, "{strain},{stress}").unwrap());
    std::fs::write(&path, rows).unwrap();
    serde_json::from_str(&stdout(python().arg(project("benches/speed/scipy_fit.py")).arg(path))).unwrap()
}
