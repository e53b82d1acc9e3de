//! Real buildings: irregular frames, the SAC frames, and suites scaled to a code.

use serde_json::Value;
use sma_cosim::analysis::{Keep, Problem, Wires};
use sma_cosim::structure::{Frame, Gravity, Hinges, MemberChange, Region, Section};

use crate::common::{failure, json, numbers, project, python, shared, stdout};
use crate::models::{assert_close, edited, el_centro, flag_wires, folder, frame, problem};

const IRREGULAR: &str = include_str!("irregular.toml");

fn run(study: &str) -> Value {
    json(folder(study).path(), &["run", "study.toml"])
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
#[ignore = "needs OpenSees"]
fn an_irregular_frame_agrees_with_the_same_hinges_in_opensees() {
    let folder = folder(IRREGULAR);
    let ours = json(folder.path(), &["run", "study.toml"]);
    let theirs = stdout(python().current_dir(folder.path()).arg(project("tests/analysis/irregular.py")));
    let theirs: Value = serde_json::from_str(&theirs).unwrap();
    assert_close(&numbers(&ours["peak_drift_m"]), &numbers(&theirs["peak_drift_m"]), 0.01);
    let members = ours["members"].as_array().unwrap();
    assert_eq!(members.len(), theirs["members"].as_object().unwrap().len());
    let largest = members.iter().flat_map(|member| numbers(&member["plastic_rotation_rad"])).fold(0.0, f64::max);
    for member in members {
        let expected = numbers(&theirs["members"][member["member"].as_str().unwrap()]);
        let rotation = numbers(&member["plastic_rotation_rad"]).into_iter().fold(0.0, f64::max);
        assert!((rotation - expected[2]).abs() < 0.03 * largest, "{member}: {expected:?}");
        if number(&member["peak_compression_n"]) > 0.0 {
            assert_close(&[number(&member["peak_compression_n"])], &expected[..1], 0.01);
        }
    }
}

#[test]
fn each_irregularity_changes_the_answer() {
    let rotations = |results: &Value| -> f64 {
        results["members"].as_array().unwrap().iter().flat_map(|member| numbers(&member["plastic_rotation_rad"])).sum()
    };
    let whole = rotations(&run(IRREGULAR));
    for change in [
        ("hardening", "axial_interaction = false\nhardening"),
        ("\"30 kN/m\"", "\"0 kN/m\""),
        ("turned = true", "turned = false"),
        ("\"pinned\"", "\"fixed\""),
        ("pinned_at = \"D\"", "pinned_at = []"),
        ("0.4", "0.6"),
    ] {
        assert!((rotations(&run(&edited(IRREGULAR, &[change]))) / whole - 1.0).abs() > 0.01, "{change:?}");
    }
}

#[test]
fn mistakes_in_the_members_are_named() {
    for (old, new, cause) in [
        ("at = \"B\"", "at = \"G\"", "chooses no member"),
        ("at = \"B\"", "at = \"B-2\"", "names no lines"),
        ("storeys = [3]", "storeys = [4]", "from 0 to 3"),
        ("turned = true", "section = \"W14x91\"", "no rolled shape"),
        ("turned = true", "section = [\"W14x90\"]", "1 values for 3 storeys"),
        ("turned = true", "load = \"1 kN/m\"", "are for beams"),
        ("leaning_share = 0.4", "leaning_share = 0.9", "the frame bears only"),
        ("13, 14]", "13, 17]", "position 17 ends at a node"),
    ] {
        let message = failure(folder(&edited(IRREGULAR, &[(old, new)])).path(), &["run", "study.toml"], 2);
        assert!(message.contains("study.toml, line") && message.contains(cause), "{message}");
    }
}

#[test]
fn a_search_tells_a_weak_plane_from_its_mirror_image() {
    let best = |line: &str| {
        let study = format!(
            r#"[structure]
kind = "frame"
bays_x = ["6 m"]
bays_z = ["6 m"]
storeys = ["3.5 m"]
floor_masses = "80 t"
column = "HEB240"
columns = [{{ at = "{line}", yield_stress = "120 MPa" }}]
beam = "IPE450"
steel = {{ modulus = "200 GPa", poisson = 0.3, density = "0 kg/m^3", yield_stress = "355 MPa" }}
hinges = "columns"
hardening = 0.03
damping = {{ ratio = 0.02 }}
{}"#,
            IRREGULAR[IRREGULAR.find("[wires]").unwrap()..].replace("1, 2, 7, 8, 13, 14", "")
        );
        json(folder(&study).path(), &["place", "study.toml", "--wires", "2", "--pairs"])["results"][0].take()
    };
    let [near, far] = ["1", "2"].map(best);
    assert_close(&[number(&near["objective_m"])], &[number(&far["objective_m"])], 1e-5);
    assert_ne!(near["positions"], far["positions"]);
}

#[test]
fn a_hinge_past_its_limit_fails_the_run() {
    let strict = format!("{IRREGULAR}rotation_limit = 0.002");
    assert!(failure(folder(&strict).path(), &["run", "study.toml"], 1).contains("past the limit of 0.002 rad"));
}

/// On pins, with a pinned beam, the braces carry all of the shear and statics gives the rest.
#[test]
fn the_uplift_of_a_braced_bay_balances_its_overturning() {
    let mut bay =
        Frame { gravity: Gravity { acceleration: 1.0, ..Gravity::default() }, rigid_floors: true, ..frame(1, 1, 0) };
    (bay.steel.density, bay.storeys[0].column) = (0.0, Section::pipe(0.3, 0.01));
    bay.columns = vec![MemberChange { pinned: Some(vec![Region::ALL]), ..MemberChange::default() }];
    bay.storeys[0].beam = Section::pipe(0.03, 0.002);
    let bare = problem(bay.structure(&[]).unwrap(), 0.0, el_centro(3.0, 6.0), 0.001);
    let braced = Problem { wires: Some(Wires { count: 200.0, ..flag_wires(0.002) }), ..bare };
    let analysis = braced.analyse(&[1, 2], Keep::Peaks).unwrap();
    let uplift = analysis.feet.iter().map(|foot| foot.peak_uplift_n).fold(0.0, f64::max);
    assert_close(&[uplift], &[analysis.mean.peak_base_shear_n * 3.5 / 6.0 - 1e4], 0.01);
}

#[test]
fn a_columns_hinge_is_weaker_under_its_load() {
    let section = Section::i_beam(0.3, 0.2, 0.015, 0.01);
    let mut column = Frame { hinges: Hinges::All, ..frame(0, 1, 0) };
    (column.storeys[0].column, column.steel.density) = (section, 0.0);
    // A quarter of the squash load fills this much of the web's depth.
    let (load, band) = (0.25 * 250e6 * section.area, 0.25 * section.area / 0.01);
    column.gravity = Gravity { acceleration: load / 1e4, ..Gravity::default() };
    let analysis =
        problem(column.structure(&[]).unwrap(), 0.0, el_centro(6.0, 6.0), 1e-3).analyse(&[], Keep::Peaks).unwrap();
    let moment = 250e6 * (section.strong.plastic_modulus.unwrap() - 0.01 * band * band / 4.0);
    assert_close(&[analysis.mean.peak_base_shear_n], &[moment / 3.5], 1e-6);
    let member = &analysis.members[0];
    let combined =
        load / member.buckling_load_n + 8.0 / 9.0 * moment / (250e6 * section.strong.plastic_modulus.unwrap());
    assert_close(&[member.peak_compression_n, member.combined_use.unwrap()], &[load, combined], 1e-3);
}

#[test]
fn a_suite_is_scaled_until_its_mean_reaches_the_code() {
    for code in [r#"code = "ASCE 7", sds = "0.5 g", sd1 = "0.3 g""#, r#"code = "EC8", ag = "0.15 g", ground = "B""#] {
        let rule = format!("scale_to_spectrum = {{ {code} }}");
        let folder = folder(&edited(IRREGULAR, &[("scale_to_pga = \"0.7 g\"", &rule)]));
        let results = json(folder.path(), &["run", "study.toml"]);
        let (fit, first) = (&results["targets"][0], number(&results["periods_s"][0]));
        assert_close(&numbers(&fit["range_s"]), &[0.2 * first, 2.0 * first], 1e-6);
        let spectrum = &json(
            folder.path(),
            &["spectrum", "study.toml", "--periods", &format!("{} s", fit["period_s"])],
        )["spectra"][0];
        assert_close(
            &[number(&spectrum["ordinates"][0]["acceleration_m_s2"]) / number(&spectrum["target_m_s2"][0])],
            &[0.9],
            1e-9,
        );
    }
}

#[test]
fn a_scale_factor_is_true_where_the_file_gives_no_unit() {
    let folder = folder(IRREGULAR);
    let record = std::fs::read_to_string(folder.path().join("elcentro.csv")).unwrap();
    std::fs::write(folder.path().join("elcentro.csv"), record.split_once('\n').unwrap().1).unwrap();
    assert_close(
        &[number(&json(folder.path(), &["run", "study.toml"])["records"][0]["scale"])],
        &[0.7 / 0.31882],
        1e-4,
    );
}

#[test]
fn the_sac_examples_run() {
    for name in ["three", "nine"] {
        assert_eq!(json(&project("examples/sac"), &["run", &format!("{name}.toml")])["warnings"].to_string(), "[]");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_sac_frames_agree_with_their_fibre_models() {
    let answers: Value =
        serde_json::from_str(&std::fs::read_to_string(shared("studies/sac-results.json")).unwrap()).unwrap();
    for (name, theirs) in [("three", &answers["3"]), ("nine", &answers["9"])] {
        let files: Vec<_> = theirs["bare"]
            .as_object()
            .unwrap()
            .keys()
            .map(|record| shared(&format!("data/motions/p695/{record}.txt")))
            .collect();
        let study = std::fs::read_to_string(project(&format!("examples/sac/{name}.toml"))).unwrap();
        let folder = folder(&edited(&study, &[("\"../lab-frame/elcentro.csv\"", &format!("{files:?}"))]));
        for (case, flags) in [("bare", &["--bare"][..]), ("braced", &[])] {
            let ours = json(folder.path(), &[&["run", "study.toml"], flags].concat());
            let frequencies: Vec<_> = numbers(&ours["periods_s"]).into_iter().map(f64::recip).collect();
            assert_close(&frequencies, &numbers(&theirs["frequencies_hz"]), 0.02);
            let mean = |key: &str| -> Vec<f64> {
                let records: Vec<_> =
                    theirs[case].as_object().unwrap().values().map(|record| numbers(&record[key])).collect();
                (0..records[0].len())
                    .map(|storey| records.iter().map(|drifts| drifts[storey].abs()).sum::<f64>() / 7.0)
                    .collect()
            };
            assert_close(&numbers(&ours["peak_drift_m"]), &mean("peak_drift_m"), 0.05);
            let largest = |drifts: Vec<f64>| [drifts.into_iter().fold(0.0, f64::max)];
            assert_close(&largest(numbers(&ours["residual_drift_m"])), &largest(mean("residual_drift_m")), 0.3);
        }
    }
}
