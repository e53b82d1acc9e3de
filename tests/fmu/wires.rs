//! FMUs as the master's wires. A foreign FMU is one of ours under another description.

use approx::assert_relative_eq;
use sma_cosim::fmu::{Drive, Mapping, WireFmu};
use sma_cosim::law::Spring;

use crate::support::*;

fn open(changes: &[(&str, &str)], mapping: &str) -> sma_cosim::Result<WireFmu> {
    let foreign = [changes, &[("generationTool=\"sma-cosim", "generationTool=\"other")]].concat();
    let (_folder, path) = folder_with(&redescribed(&fmu_bytes("flag", Drive::Elongation), &foreign));
    WireFmu::open(path, &toml::from_str(mapping).unwrap())
}

/// The error of an FMU's forces against `scale` times the law's own, with a wrong trial first if it can roll back.
pub fn error_of(fmu: &WireFmu, law: &str, scale: f64, steps: u32) -> f64 {
    let (time, elongations) = history(steps);
    let mut wire = fmu.instantiate(&WIRE, None, None).unwrap();
    let forces = elongations.iter().map(|&elongation| {
        if fmu.rolls_back() {
            wire.trial(0.03, time[1]).unwrap();
        }
        let force = wire.trial(elongation, time[1]).unwrap().force;
        wire.commit().unwrap();
        force / scale
    });
    error(&forces.collect::<Vec<_>>(), &native(&model(law), &time, &elongations, None))
}

#[test]
fn an_exported_wire_gives_the_native_forces_when_new_and_when_reused() {
    for law in SAFE_LAWS {
        let (_folder, path) = folder_with(&fmu_bytes(law, Drive::Elongation));
        let fmu = WireFmu::open(path, &Mapping::default()).unwrap();
        assert_eq!((fmu.rolls_back(), fmu.model()), (true, Some(&model(law))));
        std::thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| (0..3).for_each(|_| assert!(error_of(&fmu, law, 1.0, 100) < 1e-12, "{law}")));
            }
        });
    }
}

#[test]
fn names_are_mapped_and_units_converted() {
    // The FMU now takes all its lengths 1000 times larger, so its force is 1e6 times larger, and is read as kN.
    let mapping = "elongation = 'x'\nforce = 'F'\ndiameter = 'd'";
    let renamed = [("\"elongation\"", "\"x\""), ("\"force\"", "\"F\""), ("\"diameter\"", "\"d\"")];
    let by_name = [("unit=\"m\"", "unit=\"mm\""), ("unit=\"N\"", "unit=\"kN\"")];
    let by_definition = [
        ("\"m\">\n      <BaseUnit", "\"thin\">\n      <BaseUnit factor=\"0.001\""),
        ("unit=\"m\"", "unit=\"thin\""),
        ("unit=\"N\"", "declaredType=\"Load\""),
        (
            "<LogCategories>",
            "<TypeDefinitions><SimpleType name=\"Load\"><Real unit=\"kN\"/></SimpleType></TypeDefinitions><LogCategories>",
        ),
    ];
    for units in [&by_name[..], &by_definition] {
        assert!(error_of(&open(&[&renamed, units].concat(), mapping).unwrap(), "flag", 1e9, 100) < 1e-12);
    }
    let undeclared = open(&[("unit=\"N\"", "")], "force = { name = 'force', unit = 'kN' }").unwrap();
    assert!(error_of(&undeclared, "flag", 1e3, 100) < 1e-12);
}

#[test]
fn what_the_fmu_has_no_parameter_for_is_applied_outside_it() {
    let hidden = [("\"count\"", "\"n\""), ("\"prestrain\"", "\"e0\"")];
    assert!(error_of(&open(&hidden, "").unwrap(), "flag", 1.0, 100) < 1e-12);

    // With a length of 1 m, the elongation is a strain.
    let material = [&hidden[..], &[("\"length\"", "\"L\""), ("\"diameter\"", "\"d\""), ("unit=\"m\"", "")]].concat();
    let fmu = open(&material, "strain = 'elongation'\nstress = 'stress'\nparameters = { L = 1 }").unwrap();
    assert!(error_of(&fmu, "flag", 1.0, 100) < 1e-12);
    let stiffness = fmu.instantiate(&WIRE, None, None).unwrap().trial(1e-3, 0.01).unwrap().stiffness;
    assert_relative_eq!(stiffness, 45e9 * WIRE.area() / WIRE.length, max_relative = 1e-9);
}

#[test]
fn a_secant_stands_in_for_a_stiffness() {
    let mut wire = open(&[("\"stiffness\"", "\"k\"")], "").unwrap().instantiate(&WIRE, None, None).unwrap();
    let per_modulus = WIRE.area() / WIRE.length;
    assert_relative_eq!(wire.trial(1e-3, 0.01).unwrap().stiffness, 45e9 * per_modulus, max_relative = 1e-9);
    wire.trial(0.010, 0.01).unwrap();
    for _ in 0..2 {
        assert_relative_eq!(wire.trial(0.011, 0.01).unwrap().stiffness, 1.8e9 * per_modulus, max_relative = 1e-9);
    }
}

#[test]
fn what_an_fmu_cannot_do_is_not_asked_of_it() {
    let limits = [("canGetAndSetFMUstate", "canBeInstantiatedOnlyOncePerProcess"), ("canHandleVariable", "no")];
    assert_eq!(open(&limits, "").unwrap().fixed_step(), Some(0.001));
    let fmu = open(&limits, "step = '10 ms'").unwrap();
    let [mut first, mut second] = [(); 2].map(|()| fmu.instantiate(&WIRE, None, None).unwrap());
    assert!(!fmu.rolls_back() && error_of(&fmu, "flag", 1.0, 100) < 1e-12);
    first.trial(0.0, 0.01).unwrap();
    assert!(first.trial(0.0, 0.01).unwrap_err().to_string().contains("fmi2SetFMUstate is not offered"));
    second.trial(0.0, 0.01).and_then(|_| second.commit()).unwrap();
    assert!(second.trial(0.0, 0.02).unwrap_err().to_string().contains("steps of one length only"));
    #[cfg(target_os = "linux")]
    assert!(std::fs::read_to_string("/proc/self/maps").unwrap().contains("copy-2.so"));
}

#[test]
fn a_failing_step_reports_the_fmus_own_words() {
    let error = open(&[], "").unwrap().instantiate(&WIRE, None, None).unwrap().trial(1e9, 0.5).unwrap_err();
    assert!(!error.is_bad_input());
    assert!(error.to_string().contains("at 0.500000 s: fmi2DoStep failed: strain must be within reason"), "{error}");
}

#[test]
fn a_wrong_mapping_is_explained() {
    for (changes, mapping, expected) in [
        (&[("\"elongation\"", "\"x\""), ("\"strain\"", "\"e\"")][..], "", "Its inputs are `x`, `temperature`"),
        (&[("\"elongation\"", "\"x\"")], "", "Its inputs are `x`, `temperature`"),
        (&[], "elongation = 'u'", "`elongation`: it has no input or output `u`"),
        (&[], "elongation = 'temperature'", "is in `K`, which does not convert to m"),
        (&[], "force = { name = 'force', unit = 'kN' }", "declares `force` in `N`, and the mapping says `kN`"),
        (&[], "force = 'force'\nstress = 'stress'", "not both"),
        (&[], "parameters = { force = 1 }", "no parameter or input `force`"),
        (&[], "parameters = { count = true }", "takes a value of type real"),
    ] {
        let error = open(changes, mapping).unwrap_err();
        assert!(error.is_bad_input() && error.to_string().contains(expected), "{error}");
    }
    assert!(toml::from_str::<Mapping>("elongaton = 'x'").is_err());
    assert!(toml::from_str::<Mapping>("force = { name = 'F', units = 'kN' }").is_err());

    let (_folder, path) = folder_with(&fmu_bytes("flag", Drive::Force));
    let refusal = WireFmu::open(path, &Mapping::default()).unwrap().instantiate(&WIRE, None, None).err().unwrap();
    assert!(refusal.to_string().contains("it takes a force"));
}
