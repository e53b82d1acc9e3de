//! The wire as a Modelica component, in OpenModelica.

use std::fs;

use itertools::Itertools;

use crate::common::{failure, json};
use crate::support::*;

/// The count that OpenModelica's statistics give before these `words`.
fn count(said: &str, words: &str) -> u32 {
    said.split(words).next().unwrap().split_whitespace().last().unwrap().parse().unwrap()
}

#[test]
fn a_component_is_named_as_its_file_and_has_no_field_left_open() {
    let (folder, model) = (tempfile::tempdir().unwrap(), model_path("hysteron"));
    json(folder.path(), &["export", &model, "-o", "Tendon.mo"]);
    let source = fs::read_to_string(folder.path().join("Tendon.mo")).unwrap();
    assert!(source.starts_with("model Tendon ") && !source.contains('@'));
    assert!(folder.path().join("Resources/Include/sma_wire.h").exists());
    assert!(failure(folder.path(), &["export", &model, "-o", "my wire.mo"], 2).contains("cannot name"));
    for file in ["model.mo", "Real.mo"] {
        assert!(failure(folder.path(), &["export", &model, "-o", file], 2).contains("keyword"));
    }
}

#[test]
#[ignore = "needs OpenModelica"]
fn two_opposed_wires_are_the_native_model_at_a_like_cost() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let [exported, native] = simulate_opposed_wires(folder);
    for name in ["mass.flange.s", "left.force"] {
        let [found, expected] =
            ["Exported", "Native"].map(|model| column(&folder.join(format!("Opposed.{model}_res.csv")), name));
        println!("{name}: within {:.4} % of peak", 100.0 * error(&found, &expected));
        assert!(error(&found, &expected) < 0.01);
    }
    let [steps, events] = ["steps taken", "state events"].map(|words| [count(&exported, words), count(&native, words)]);
    println!("steps {steps:?}, events {events:?}");
    assert!(steps[0] < 4 * steps[1]);
}

#[test]
#[ignore = "needs OpenModelica"]
fn a_wire_without_a_velocity_hangs_on_a_spring_in_warming_air() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    json(folder, &["export", &model_path("heated-flag"), "-o", "Wire.mo"]);
    let script = r#"loadFile("Wire.mo"); loadString("model Test
        model Wall Wire.Flange flange; equation flange.s = 0; end Wall;
        model Spring Wire.Flange flange; equation flange.f = 2e4 * (flange.s - 0.08 * min(time, 0.5)); end Spring;
        Wire wire(length = 0.5, self_heating = false, temperature = 293.15 + 20 * time, find_reversals = false, resolution = 5e-5);
        Wall wall;
        Spring spring;
      equation
        connect(wall.flange, wire.flange_a);
        connect(wire.flange_b, spring.flange);
      end Test;");"#;
    simulate(folder, script, "Test", "stopTime = 0.5, numberOfIntervals = 50");
    let last = |name| column(&folder.join("Test_res.csv"), name).pop().unwrap();
    // It ends on its upper plateau, which 10 K have raised by 6 MPa/K on the transformation strain.
    let transformed = last("wire.strain") - last("wire.stress") / 45e9;
    let expected = 485e6 + transformed * 1.8e9 / (1.0 - 1.8 / 45.0);
    assert!(transformed > 0.02 && error(&[last("wire.stress")], &[expected]) < 0.005, "{}", last("wire.stress"));
}

#[test]
#[ignore = "needs OpenModelica"]
fn several_laws_in_one_model_follow_a_history_between_far_outputs() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, laws) = (folder.path(), SAFE_LAWS.iter().enumerate());
    let mut script = String::new();
    for (index, law) in laws.clone() {
        json(folder, &["export", &model_path(law), "-o", &format!("Wire{index}.mo")]);
        script += &format!("loadFile(\"Wire{index}.mo\");");
    }
    let sizes = parameters().map(|(name, value)| format!("{name} = {value}")).join(", ");
    let wires = laws.clone().cartesian_product(["turns", "travels"]).map(|((index, _), kind)| {
        let events = if kind == "turns" { "" } else { ", find_reversals = false, resolution = 5e-5" };
        let name = format!("{kind}{index}");
        (
            format!("Wire{index} {name}({sizes}, temperature = 294.65{events});"),
            format!("connect(wall.flange, {name}.flange_a); connect(ram.flange, {name}.flange_b);"),
        )
    });
    let (wires, connections): (String, String) = wires.unzip();
    script += &format!(
        r#"loadString("model Test
          model Ram Wire0.Flange flange; input Real s; equation flange.s = s; end Ram;
          constant Real pi = 3.141592653589793;
          Ram wall(s = 0), ram(s = 0.5 * (0.05 * sin(pi * time) ^ 2 + 0.012 * sin(6 * pi * time) - 0.008 * time));
          {wires} equation {connections} end Test;");"#
    );
    simulate(folder, &script, "Test", "numberOfIntervals = 50");
    let ((time, elongations), result) = (history(10_000), folder.join("Test_res.csv"));
    for ((index, law), kind) in laws.cartesian_product(["turns", "travels"]) {
        let native = native(&model(law), &time, &elongations, Some(294.65));
        let expected = column(&result, "time").iter().map(|time| native[(1e4 * time).round() as usize]).collect_vec();
        let error = error(&column(&result, &format!("{kind}{index}.force")), &expected);
        println!("{law}, with events where it {kind}: {:.4} % of peak", 100.0 * error);
        assert!(error < 0.01);
    }
}
