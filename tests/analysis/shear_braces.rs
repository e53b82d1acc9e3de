//! Agreement with an independent solver of yielding shear buildings: the link, heat, and the drift at rest.

use serde_json::Value;

use crate::common::{numbers, project, python, shared, sma, stdout};
use crate::models::{FLAG, assert_close, folder};

fn study(record: &str, model: &str, wires: &str) -> String {
    format!(
        r#"[structure]
kind = "shear"
bays_x = ["5 m"]
bays_z = []
storeys = ["3.5 m", "3.5 m", "3.5 m", "3.5 m"]
floor_masses = "35 t"
storey_stiffnesses = ["36000 kN/m", "32000 kN/m", "25000 kN/m", "16000 kN/m"]
storey_yield_shears = ["480 kN", "430 kN", "340 kN", "200 kN"]
hardening = 0.02
gravity = "0 g"
damping = {{ ratio = 0.02, periods = ["0.65 s", "0.25 s"] }}

[wires]
model = {model}
diameter = "2 mm"
positions = [1, 2, 3, 4, 5, 6, 7, 8]
{wires}

[[records]]
{record}
"#
    )
}

fn check(record: &str, model: &str, wires: &str) {
    let folder = folder(&study(record, model, wires));
    let ours: Value = serde_json::from_slice(&sma(folder.path(), &["run", "study.toml", "--json"]).stdout).unwrap();
    let mut peer = python();
    peer.arg(project("tests/analysis/run_shear_braces.py")).arg(folder.path().join("study.toml"));
    let theirs: Value = serde_json::from_str(&stdout(peer.env("PYTHONPATH", shared("peers")))).unwrap();
    for (ours, theirs) in ours["records"].as_array().unwrap().iter().zip(theirs.as_array().unwrap()) {
        assert_close(&numbers(&ours["peak_drift_m"]), &numbers(&theirs["peak_drift_m"]), 0.01);
        for key in ["wire_peak_strain", "wire_peak_force_n"] {
            let by_storey: Vec<_> = numbers(&ours[key]).chunks(2).map(|pair| pair[0].max(pair[1])).collect();
            assert_close(&by_storey, &numbers(&theirs[key]), 0.01);
        }
        let [found, expected] = [ours, theirs].map(|results| numbers(&results["residual_drift_m"]));
        let close = found.iter().zip(&expected).all(|(found, expected)| (found - expected).abs() < 5e-4);
        assert!(close, "{}: {found:?} should be {expected:?}", ours["name"]);
    }
}

fn suite(duration: &str) -> String {
    format!("file = '{}/120*.txt'\nscale_to_pga = '0.6 g'\n{duration}", shared("data/motions/p695"))
}

#[test]
#[ignore = "needs ../shared and Numba"]
fn steel_links_under_whole_records() {
    check(&suite(""), FLAG, "count = 60\nlength = '1.2 m'");
}

#[test]
#[ignore = "needs ../shared and Numba"]
fn soft_links_under_records_that_are_cut_while_the_ground_shakes() {
    check(&suite("duration = '10 s'"), FLAG, "count = 25\nlength = '0.8 m'\nlink = { stiffness = '8 kN/mm' }");
}

#[test]
#[ignore = "needs ../shared and Numba"]
fn wires_that_heat_themselves() {
    let heated = FLAG.replace(" }", ", stress_temperature_slope = '6.5 MPa/K', reference_temperature = '20 C' }");
    check(&suite(""), &heated, "count = 60\nlength = '1.2 m'\nconvection = '50 W/(m^2*K)'");
}
