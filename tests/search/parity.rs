//! The batch against the scalar stepper, on the same plant and braces.

use approx::assert_relative_eq;
use itertools::Itertools;
use sma_cosim::Study;
use sma_cosim::analysis::{Brace, Ground, Measure, Run, Settle, prepare};
use sma_cosim::solver::batch::{Batch, BatchLaw, Shaking};

const SHEAR: &str = "kind = 'shear'\nbays_x = ['5 m']\nbays_z = []\nstoreys = ['4 m', '3.5 m']\nfloor_masses = '40 t'\n\
    storey_stiffnesses = '25000 kN/m'\nstorey_yield_shears = '300 kN'\nhardening = 0.05";
const FRAME: &str = "kind = 'frame'\nbays_x = ['5 m']\nbays_z = []\nstoreys = ['4 m', '3.5 m']\nnode_mass = '15 t'\n\
    column = { shape = 'pipe', diameter = '300 mm', wall = '12 mm' }\n\
    beam = { shape = 'pipe', diameter = '300 mm', wall = '12 mm' }\n\
    steel = { modulus = '206 GPa', poisson = 0.3, density = '7850 kg/m^3' }";

const FLAG: &str =
    "kind = 'flag', modulus = '45 GPa', plateau_modulus = '2 GPa', activation_stress = '400 MPa', beta = 0.6";
const HEATED_FLAG: &str = "stress_temperature_slope = '6 MPa/K', reference_temperature = '20 C'";

/// Its loops finish within the strains that are reached, and its elastic line is not straight.
const HEATED_TERMS: &str = "kind = 'hysteron', stress_temperature_slope = '6 MPa/K', stations = [{ \
    backbone = [{ onset = 0, width = 0.005, modulus_pa = 35e9 }, { onset = 0, modulus_pa = 2e9 }, \
    { onset = 0.011, modulus_pa = 8e9 }], loops = [{ onset = 0, width = 0.002, finish = 0.005, modulus_pa = 10e9 }, \
    { onset = 0.004, width = 0.005, finish = 0.011, modulus_pa = 30e9 }] }]";

/// The batch's extrapolation errs with the square of the step, which is short enough here for this.
const TOLERANCE: f64 = 2e-3;

fn assert_parity(structure: &str, wires: &str, law: &str) {
    let folder = tempfile::tempdir().unwrap();
    let (file, record) =
        (folder.path().join("study.toml"), env!("CARGO_MANIFEST_DIR").to_owned() + "/examples/lab-frame/elcentro.csv");
    let text = format!(
        "[structure]\n{structure}\ndamping = {{ ratio = 0.03 }}\n[wires]\ndiameter = '2 mm'\n{wires}\n\
         model = {{ {law} }}\n\
         [[records]]\nfile = '{record}'\nscale_to_pga = '0.6 g'\nduration = '4 s'\n[analysis]\nstep = '0.0002 s'\n"
    );
    std::fs::write(&file, text).unwrap();
    let problem = Study::open(&file, None).unwrap().problem;
    let simulator = prepare(&problem, &[1, 2, 3, 4], &[], Settle::All).unwrap();
    let (step, case) = (simulator.steps[0], &simulator.cases[0]);

    // Fifteen layouts of unequal numbers and sizes of braces fill more than one register.
    let sized =
        |position: usize| Brace { position, count: 40.0 * position as f64, length: Some(0.4 + 0.2 * position as f64) };
    let layouts = (1..=4).map(sized).powerset().skip(1).collect_vec();
    let installed = layouts.iter().map(|layout| simulator.install(layout).unwrap()).collect_vec();
    let (law, modes) =
        (BatchLaw::new(case.model.model().unwrap(), &case.exposure).unwrap(), simulator.plant.stiffness.len());
    let batch = Batch::new(simulator.plant.clone(), &installed[14], law, modes, step);
    let ground = Ground::new(&simulator, 0, step).table();
    let (batched, _) =
        batch.shake(&installed, Shaking { step, ground: &ground, needs_accelerations: true }, &|_, _| false);

    assert_eq!(batched.len(), 15);
    assert!(batched.iter().any(|peaks| largest(&peaks.strains) > 0.012), "no wire reaches its plateau");
    for (layout, batched) in layouts.iter().zip(batched) {
        let mut run =
            Run::start(&simulator, layout, 0, step, Measure { accelerations: true, ..Measure::default() }).unwrap();
        while run.advance().unwrap() {}
        let largest = |values: &[f64]| values.iter().copied().fold(0.0, f64::max);
        let strains = run.stepper().wires().map(|wire| wire.peak_strain).collect_vec();
        assert_relative_eq!(batched.drifts[..], run.peaks().drifts[..], max_relative = TOLERANCE);
        assert_relative_eq!(largest(&batched.strains), largest(&strains), max_relative = TOLERANCE);
        assert_relative_eq!(
            largest(&batched.accelerations),
            largest(&run.peaks().floor_accelerations),
            max_relative = 5.0 * TOLERANCE
        );
    }
}

#[test]
fn the_batch_follows_the_stepper() {
    for structure in [SHEAR, FRAME] {
        for wires in
            ["link = 'rigid'", "", "link = { stiffness = '10 kN/mm' }", "slack = '2 mm'", "prestrain = '1.5 %'"]
        {
            assert_parity(structure, wires, FLAG);
        }
    }
}

#[test]
fn the_batch_heats_as_the_stepper_does() {
    for law in [&format!("{FLAG}, {HEATED_FLAG}"), HEATED_TERMS] {
        for wires in ["", "temperature = '5 C'", "temperature = '35 C'\nself_heating = false", "prestrain = '1.5 %'"] {
            assert_parity(SHEAR, wires, law);
        }
    }
}

fn largest(peaks: &[f64]) -> f64 {
    peaks.iter().copied().fold(0.0, f64::max)
}
