//! Wires that heat themselves, envelopes of temperatures and models, and the laws as published.

use serde_json::Value;

use crate::common::{failure, json, numbers, project, sma};
use crate::models::{FLAG, folder};

fn heated() -> String {
    FLAG.replace(" }", ", stress_temperature_slope = '6 MPa/K', reference_temperature = '20 C' }")
}

fn study(wires: &str) -> tempfile::TempDir {
    let record = project("examples/lab-frame/elcentro.csv");
    let record =
        |peak| format!("[[records]]\nfile = '{}'\nscale_to_pga = '{peak} g'\nduration = '5 s'\n", record.display());
    folder(&format!(
        "[structure]\nkind = 'shear'\nbays_x = ['5 m']\nbays_z = []\nstoreys = ['4 m', '3.5 m', '3.5 m']\n\
         floor_masses = '40 t'\nstorey_stiffnesses = '25000 kN/m'\ndamping = {{ ratio = 0.03 }}\n\
         [wires]\ndiameter = '2 mm'\ncount = 80\nlength = '1.5 m'\npositions = [1, 2]\n{wires}\n\
         [analysis]\nstep = '0.002 s'\n{}{}",
        record(0.3),
        record(0.5)
    ))
}

fn run(wires: &str) -> Value {
    json(study(wires).path(), &["run", "study.toml"])
}

#[test]
fn heat_raises_the_force_unless_it_is_turned_off_or_carried_away() {
    let [plain, hot, off, cooled] = [
        format!("model = {FLAG}"),
        format!("model = {}", heated()),
        format!("model = {}\nself_heating = false", heated()),
        format!("model = {}\nconvection = '1e9 W/(m^2*K)'", heated()),
    ]
    .map(|wires| run(&wires));
    let peak = |run: &Value, key: &str| numbers(&run["worst"][key])[0];
    assert_eq!(off["peak_drift_m"], plain["peak_drift_m"]);
    approx::assert_relative_eq!(
        peak(&cooled, "wire_peak_force_n"),
        peak(&plain, "wire_peak_force_n"),
        max_relative = 1e-3
    );
    assert!(peak(&hot, "wire_peak_force_n") > 1.05 * peak(&plain, "wire_peak_force_n"));
    assert!(peak(&hot, "wire_peak_temperature_k") > 300.0 && peak(&off, "wire_peak_temperature_k") == 293.15);
    assert_eq!(hot["heat"]["assumed"], serde_json::json!(["heat_capacity", "convection"]));
}

#[test]
fn an_envelope_gives_the_worst_of_its_cases_and_names_it() {
    let softer = heated().replace("425", "350");
    let envelope = study(&format!("model = [{}, {softer}]\ntemperature = ['5 C', '40 C']", heated()));
    let result = json(envelope.path(), &["run", "study.toml", "--histories", "run.csv", "--report", "run.html"]);
    let singles = itertools::iproduct!([heated(), softer], [5, 40]);
    let singles: Vec<_> =
        singles.map(|(model, celsius)| study(&format!("model = {model}\ntemperature = '{celsius} C'"))).collect();
    let objectives = |arguments: &[&str], at: &str| -> Vec<f64> {
        singles.iter().map(|single| json(single.path(), arguments).pointer(at).unwrap().as_f64().unwrap()).collect()
    };
    let largest = |values: Vec<f64>| values.into_iter().fold(0.0, f64::max);
    let each = objectives(&["run", "study.toml"], "/objective_m");
    let cases = result["cases"].as_array().unwrap();
    assert_eq!(cases.iter().map(|case| case["objective_m"].as_f64().unwrap()).collect::<Vec<_>>(), each);
    assert_eq!(result["objective_m"], largest(each));
    assert_eq!(cases[2]["name"], "model 2 at 5 C");
    let governing = cases.iter().find(|case| case["name"] == result["governing_case"]).unwrap();
    assert_eq!(governing["objective_m"], result["objective_m"]);
    assert!(std::fs::read_to_string(envelope.path().join("run.csv")).unwrap().contains("temperature_2_k"));

    let design = json(envelope.path(), &["design", "study.toml", "--wires", "1", "-o", "out"]);
    let worst_of = |position: usize| {
        largest(objectives(&["run", "study.toml", "--positions", &position.to_string()], "/objective_m"))
    };
    let best = (1..=6).map(worst_of).fold(f64::INFINITY, f64::min);
    approx::assert_relative_eq!(design["objective_m"].as_f64().unwrap(), best, max_relative = 1e-5);
    assert_eq!(design["placement"]["results"][0]["governing_case"], design["braced"]["governing_case"]);
    assert!(envelope.path().join("out/wire-2.fmu").exists());
    assert_eq!(json(envelope.path(), &["export", "study.toml", "-o", "frame.fmu"])["case"], result["governing_case"]);
}

#[test]
fn a_wire_too_cold_or_too_hot_is_a_named_failure() {
    for (celsius, status, cause) in [(-30, "too_cold", "too cold to re-centre"), (150, "too_hot", "hot enough to slip")]
    {
        let folder = study(&format!("model = {}\ntemperature = ['20 C', '{celsius} C']", heated()));
        let result: Value =
            serde_json::from_slice(&sma(folder.path(), &["run", "study.toml", "--json"]).stdout).unwrap();
        assert_eq!((&result["status"], &result["governing_case"]), (&status.into(), &format!("{celsius} C").into()));
        for command in [&["run", "study.toml"][..], &["place", "study.toml", "--wires", "2"]] {
            assert!(failure(folder.path(), command, 1).contains(cause));
        }
    }
}

#[test]
fn a_law_as_published_is_shaken_on_request_and_says_how_far_it_is_from_its_tests() {
    for (law, said) in [("ode", "times the tested"), ("gabp", "against a tested spacing")] {
        let folder =
            study(&format!("model = '{}'", project(&format!("tests/fmu/laws/{law}-published.toml")).display()));
        assert!(failure(folder.path(), &["run", "study.toml"], 2).contains("sma run --as-published"));
        let output = sma(folder.path(), &["run", "study.toml", "--as-published"]);
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(
            stderr.contains(said) && String::from_utf8_lossy(&output.stdout).contains("drift sum (mm)"),
            "{stderr}"
        );
    }
}
