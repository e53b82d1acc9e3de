//! Mistakes in a model file are named by their key.

use sma_cosim::calibrate::LawKind;
use sma_cosim::input::read_model;
use sma_cosim::law::{Hysteron, Model, Station, Term, Wire};

use crate::flag::PLAIN;
use crate::wires::{fit, rebuilt};

fn assert_refused_at(text: &str, key: &str) {
    assert!(!toml::from_str::<Model>(text).is_ok_and(|model| model.check().is_ok()), "{key}");
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let message = read_model(file.path()).unwrap_err().to_string();
    assert!(message.contains(&format!("`{key}`")), "{key}: {message}");
}

#[test]
fn a_flag_that_is_no_wire_is_refused() {
    for (sound, mistaken, key) in [
        ("beta = 0.6", "beta = 1.2", "law.beta"),
        ("beta = 0.6", "beta = -0.1", "law.beta"),
        ("beta = 0.6", "beta = nan", "law.beta"),
        ("1.8 GPa", "50 GPa", "law.plateau_modulus"),
        ("1.8 GPa", "-1 GPa", "law.plateau_modulus"),
        ("450 MPa", "450 GPa", "law.activation_stress"),
        ("45 GPa", "45000 GPa", "law.modulus"),
        ("0.6", "0.6\nstress_temperature_slope = \"6 MPa/K\"", "law.stress_temperature_slope"),
        ("0.6", "0.6\nhardening_strain = \"6 %\"", "law.hardening_strain"),
        ("0.6", "0.6\nhardening_strain = \"0.5 %\"\nmartensite_modulus = \"20 GPa\"", "law.hardening_strain"),
        ("format = 1", "format = 3", "format"),
        ("0.6", "0.6\nheat_capacity = \"3.2 MJ/(m^3 K)\"", "law.heat_capacity"),
    ] {
        assert_refused_at(&format!("format = 1\n[law]\n{PLAIN}").replace(sound, mistaken), key);
    }
}

#[test]
fn hysterons_that_are_no_wire_are_refused() {
    let station = |celsius: u32| {
        format!(
            "[[law.stations]]\ntemperature = \"{celsius} C\"\nbackbone = [{{ onset = 0, modulus_pa = 2e9 }}]\n\
             loops = [{{ onset = 0.004, width = 0.00{celsius}, modulus_pa = {celsius}e9 }}]\n"
        )
    };
    let text = format!("format = 1\n[law]\nkind = \"hysteron\"\n{}{}", station(20), station(40));
    toml::from_str::<Model>(&text).unwrap().check().unwrap();
    for (sound, mistaken, key) in [
        ("40e9", "-40e9", "law.stations.1.loops.0.modulus_pa"),
        ("0.0020", "0", "law.stations.0.loops.0.width"),
        ("0.0040,", "0.0040, finish = 0.05,", "law.stations.1.loops"),
        ("40 C", "10 C", "law.stations"),
        ("temperature = \"40 C\"", "", "law.stations.1.temperature"),
        ("= 2e9", "= 0", "law.stations.0.backbone"),
    ] {
        assert_refused_at(&text.replace(sound, mistaken), key);
    }
}

#[test]
fn a_net_that_could_create_energy_is_refused() {
    let mut model = toml::Value::try_from(fit(&rebuilt(&[3])[..1], LawKind::Gabp).model).unwrap();
    model["law"]["net"]["units"][7]["weights"][2] = (-1e-9).into();
    assert_refused_at(&toml::to_string(&model).unwrap(), "law.net.units.7.weights");
}

#[test]
fn constructors_check_what_is_built_by_hand() {
    let backbone = vec![Term::new(0.0, f64::INFINITY, 2e9)];
    let with = |loops| {
        let loops = vec![Term::new(0.004, 0.006, 3e9); loops];
        Hysteron::new(vec![Station { temperature: None, rate: None, backbone: backbone.clone(), loops }])
    };
    assert!(with(12).is_ok());
    assert_eq!(with(13).unwrap_err().key, "stations.0.loops");
    assert_eq!(Hysteron::new(Vec::new()).unwrap_err().key, "stations");
    let wire = Wire { diameter: -1e-3, length: 1.0, count: 1.0, prestrain: 0.0 };
    assert_eq!(wire.checked().unwrap_err().key, "diameter");
}
