//! An exported wire through its C interface, as a co-simulation.

use std::ffi::{CStr, c_char};
use std::ptr::{null, null_mut};

use approx::assert_relative_eq;
use sma_cosim::fmu::Drive;

use crate::raw::*;
use crate::support::*;

#[test]
fn the_library_exports_all_44_functions() {
    let names = "GetTypesPlatform GetVersion SetDebugLogging Instantiate FreeInstance SetupExperiment \
        EnterInitializationMode ExitInitializationMode Terminate Reset GetReal GetInteger GetBoolean GetString SetReal \
        SetInteger SetBoolean SetString GetFMUstate SetFMUstate FreeFMUstate SerializedFMUstateSize SerializeFMUstate \
        DeSerializeFMUstate GetDirectionalDerivative EnterEventMode NewDiscreteStates EnterContinuousTimeMode \
        CompletedIntegratorStep SetTime SetContinuousStates GetDerivatives GetEventIndicators GetContinuousStates \
        GetNominalsOfContinuousStates SetRealInputDerivatives GetRealOutputDerivatives DoStep CancelStep GetStatus \
        GetRealStatus GetIntegerStatus GetBooleanStatus GetStringStatus";
    let fmu = Fmu::of("flag");
    let found: Vec<Pointer> = names.split_whitespace().map(|name| fmu.function(&format!("fmi2{name}"))).collect();
    assert_eq!(found.len(), 44);
    let text = |name| unsafe { CStr::from_ptr(fmu.function::<extern "C" fn() -> *const c_char>(name)()) };
    assert_eq!([text("fmi2GetVersion"), text("fmi2GetTypesPlatform")], [c"2.0", c"default"]);
}

#[test]
fn every_law_gives_its_native_forces_at_uneven_steps() {
    let time: Vec<_> = (0..=200).map(|step| (f64::from(step) / 200.0).powf(1.5)).collect();
    let elongations: Vec<_> = time.iter().map(|&time| elongation(time)).collect();
    for law in LAWS {
        let fmu = Fmu::of(law);
        let mut wire = fmu.wire(CO_SIMULATION);
        let mut forces = vec![wire.get("force")];
        forces.extend((1..time.len()).map(|row| wire.pull(elongations[row], time[row] - time[row - 1])));
        assert!(error(&forces, &native(&model(law), &time, &elongations, None)) < 1e-12, "{law}");
    }
}

#[test]
fn the_outputs_match_the_closed_form_of_a_flag() {
    let fmu = Fmu::of("flag");
    let mut wire = fmu.wire(CO_SIMULATION);
    let (area, volume) = (WIRE.area(), WIRE.area() * WIRE.length);
    let (activation, plateau) = (425e6 / 45e9, 0.04 - 425e6 / 45e9);
    // Each unit of strain on the plateau loses the loop's height.
    let lost = plateau * 0.6 * activation * (45e9 - 1.8e9) * volume;
    wire.pull(0.035 * WIRE.length, 1.0);
    assert_relative_eq!(wire.get("strain"), 0.04, max_relative = 1e-12);
    assert_relative_eq!(wire.get("stress"), 425e6 + 1.8e9 * plateau, max_relative = 1e-12);
    assert_relative_eq!(wire.get("force"), wire.get("stress") * area, max_relative = 1e-12);
    assert_relative_eq!(wire.get("stiffness"), 1.8e9 * area / WIRE.length, max_relative = 1e-12);
    assert_relative_eq!(wire.get("dissipated_energy"), lost, max_relative = 0.005);
    assert_eq!(wire.pull(-0.1, 1.0), 0.0);
    assert_relative_eq!(wire.get("dissipated_energy"), lost, max_relative = 0.005);
}

#[test]
fn the_temperature_moves_the_plateau_within_a_run() {
    let fmu = Fmu::of("heated-flag");
    let mut wire = fmu.wire(CO_SIMULATION);
    assert_eq!(wire.set("self_heating", 0.0), OK);
    let cool = wire.pull(0.01, 1.0);
    wire.set("temperature", 303.15);
    wire.pull(0.0, 1.0);
    assert_relative_eq!(wire.pull(0.01, 1.0) - cool, 60e6 * (1.0 - 1.8 / 45.0) * WIRE.area(), max_relative = 1e-9);
}

#[test]
fn the_force_follows_the_rate_and_a_slack_wire_cools() {
    let fmu = Fmu::of("heated-flag");
    let [mut slow, mut fast] = [(); 2].map(|()| fmu.wire(CO_SIMULATION));
    assert_eq!([fast.set("convection", 40.0), fast.set("temperature", 293.15)], [OK; 2]);
    assert!(fast.pull(0.02, 0.25) > 1.2 * slow.pull(0.02, 1e5));
    assert!(fast.get("wire_temperature") > 310.0 && slow.get("wire_temperature") < 293.2);
    fast.pull(-0.01, 0.25);
    let warming = fast.get("wire_temperature") - 293.15;
    // The time constant is capacity * diameter / (4 * convection).
    fast.pull(-0.01, 40.0);
    assert_relative_eq!(fast.get("wire_temperature") - 293.15, warming / std::f64::consts::E, max_relative = 1e-9);
    assert!(warming > 1.0);
}

#[test]
fn a_wire_driven_by_force_retraces_the_one_driven_by_elongation() {
    for law in SAFE_LAWS {
        // A force cannot say for how much of a step the wire was slack, and cooling.
        let (time, mut elongations) = history(100);
        elongations.iter_mut().for_each(|elongation| *elongation = elongation.max(-WIRE.prestrain * WIRE.length));
        let forces = native(&model(law), &time, &elongations, None);
        let fmu = Fmu::load(&fmu_bytes(law, Drive::Force));
        let mut wire = fmu.wire(CO_SIMULATION);
        // The pre-strain is there before time starts.
        assert_eq!([wire.set("force", forces[0]), wire.step(0.0)], [OK; 2]);
        for (force, elongation) in forces.into_iter().zip(elongations).skip(1) {
            assert_eq!([wire.set("force", force), wire.step(0.01)], [OK; 2]);
            assert!((wire.get("elongation") - elongation).abs() < 1e-8, "{law}");
        }
        assert_eq!([wire.set("force", 1e12), wire.step(0.01)], [OK, ERROR]);
        assert!(wire.log().contains("force must be one that the wire can carry"));
    }
}

#[test]
fn parameters_may_be_set_until_time_passes() {
    let fmu = Fmu::of("flag");
    let expected = fmu.wire(CO_SIMULATION).pull(0.001, 1.0);
    for calls_before in 0..=2 {
        let mut wire = fmu.instance(CO_SIMULATION);
        let calls = [
            |wire: &Instance| call!(wire, EnterInitializationMode),
            |wire: &Instance| call!(wire, ExitInitializationMode),
        ];
        // A large prestrain that is taken back must leave no memory.
        assert_eq!(wire.set("prestrain", 0.04), OK);
        calls[..calls_before].iter().for_each(|call| assert_eq!(call(&wire), OK));
        parameters().into_iter().for_each(|(name, value)| assert_eq!(wire.set(name, value), OK));
        calls[calls_before..].iter().for_each(|call| assert_eq!(call(&wire), OK));
        assert_eq!(wire.pull(0.001, 1.0), expected);
        assert_eq!([wire.set("length", WIRE.length), wire.set("length", 1.0)], [OK, ERROR]);
        assert!(wire.log().contains("the parameter length cannot change"));
    }
}

#[test]
fn reading_an_output_leaves_no_memory() {
    let fmu = Fmu::of("hysteron");
    let (mut probed, mut plain) = (fmu.wire(CO_SIMULATION), fmu.wire(CO_SIMULATION));
    probed.set("elongation", 0.03);
    assert!(probed.get("force") > plain.get("force"));
    assert_eq!(probed.pull(0.01, 1.0), plain.pull(0.01, 1.0));
}

#[test]
fn a_reset_gives_a_new_instance() {
    let fmu = Fmu::of("hysteron");
    let (mut used, mut new) = (fmu.wire(CO_SIMULATION), fmu.instance(CO_SIMULATION));
    used.pull(0.03, 1.0);
    assert_eq!([used.set("elongation", f64::NAN), call!(used, Reset)], [ERROR, OK]);
    used.time = 0.0;
    for wire in [&mut used, &mut new] {
        wire.initialise();
        wire.pull(0.004, 1.0);
    }
    assert_eq!(used.serialised(), new.serialised());
}

#[test]
fn an_input_derivative_carries_the_input_through_one_step() {
    let fmu = Fmu::of("flag");
    let (mut sloped, mut plain) = (fmu.wire(CO_SIMULATION), fmu.wire(CO_SIMULATION));
    assert_eq!(call!(sloped, SetRealInputDerivatives, &fmu.reference("elongation"), 1_usize, &1, &0.004), OK);
    assert_eq!(sloped.pull(0.001, 0.5), plain.pull(0.003, 0.5));
    assert_eq!(sloped.pull(0.001, 0.5), plain.pull(0.001, 0.5));
}

#[test]
fn directional_derivatives_match_differences() {
    for law in SAFE_LAWS {
        let fmu = Fmu::of(law);
        let outputs = ["force", "stress", "strain", "dissipated_energy"];
        let after = |along: f64| {
            let wire = fmu.wire(CO_SIMULATION);
            wire.set("temperature", 300.0 + 2.0 * along);
            wire.set("elongation", 0.0131 + 1e-3 * along);
            wire
        };
        let (wire, moved) = (after(0.0), after(1e-4));
        let knowns = ["elongation", "temperature"].map(|name| fmu.reference(name));
        let (unknowns, mut slopes) = (outputs.map(|name| fmu.reference(name)), [0.0; 4]);
        let before = wire.serialised();
        assert_eq!(
            call!(wire, GetDirectionalDerivative, &unknowns, 4_usize, &knowns, 2_usize, &[1e-3, 2.0], &mut slopes),
            OK
        );
        assert_eq!(wire.serialised(), before);
        for (name, slope) in outputs.into_iter().zip(slopes) {
            assert_relative_eq!(slope, (moved.get(name) - wire.get(name)) / 1e-4, max_relative = 1e-3);
        }
    }
}

#[test]
fn the_status_is_given_where_there_is_one() {
    let fmu = Fmu::of("flag");
    let mut wire = fmu.wire(CO_SIMULATION);
    wire.pull(0.0, 0.25);
    let (mut time, mut number, mut text) = (0.0, 1, null::<c_char>());
    assert_eq!([call!(wire, GetRealStatus, 2, &mut time), call!(wire, GetBooleanStatus, 3, &mut number)], [OK; 2]);
    assert_eq!((time, number), (0.25, 0));
    assert_eq!([call!(wire, GetStatus, 0, &mut number), call!(wire, GetStringStatus, 1, &mut text)], [DISCARD; 2]);
    assert_eq!([call!(wire, GetIntegerStatus, 0, &mut number), call!(wire, Terminate)], [DISCARD, OK]);
    assert!(wire.get("force") > 0.0);
}

#[test]
fn a_wrong_call_is_an_error_with_a_log_line_and_ends_the_run() {
    type Case = (fn(&mut Instance) -> i32, &'static str);
    let cases: &[Case] = &[
        (|w| w.set("elongation", f64::NAN), "fmi2SetReal: elongation must be finite, and is NaN"),
        (|w| w.set("temperature", -5.0), "temperature must be finite and above zero"),
        (|w| w.set("elongation", 1e300) | w.step(1.0), "strain must be within reason"),
        (|w| w.set("force", 1.0), "no input or parameter with the value reference 10"),
        (|w| call!(w, GetReal, &99_u32, 1_usize, &mut 0.0), "no output with the value reference 99"),
        (|w| call!(w, GetReal, null::<u32>(), 1_usize, &mut 0.0), "vr is a null pointer"),
        (|w| call!(w, SetReal, &0_u32, 1_usize, null::<f64>()), "value is a null pointer"),
        (|w| call!(w, GetInteger, &0_u32, 1_usize, &mut 0), "no integer"),
        (|w| call!(w, SetBoolean, &0_u32, 1_usize, &0), "no boolean"),
        (|w| call!(w, GetString, &0_u32, 1_usize, &mut null::<c_char>()), "no string"),
        (|w| w.step(-1.0), "the step must be finite and not negative"),
        (|w| w.step(f64::NAN), "the step must be finite"),
        (|w| call!(w, DoStep, 5.0, 1.0, 1), "starts at 5 s, and the instance is at 0 s"),
        (|w| call!(w, CancelStep), "no step is ever pending"),
        (|w| call!(w, EnterInitializationMode), "not allowed between the steps"),
        (|w| call!(w, SetTime, 1.0), "fmi2SetTime: not allowed"),
        (|w| call!(w, Terminate) | w.step(1.0), "not allowed after fmi2Terminate"),
        (|w| call!(w, Reset) | w.step(1.0), "not allowed before initialisation"),
        (|w| call!(w, Reset) | call!(w, GetReal, &10_u32, 1_usize, &mut 0.0), "not allowed before initialisation"),
        (|w| call!(w, Reset) | call!(w, SetupExperiment, 0, 0.0, f64::NAN, 0, 0.0), "the start time must be finite"),
        (|w| call!(w, SetRealInputDerivatives, &2_u32, 1_usize, &1, &0.0), "no input with"),
        (|w| call!(w, SetRealInputDerivatives, &0_u32, 1_usize, &0, &0.0), "order"),
        (|w| call!(w, GetRealOutputDerivatives, &10_u32, 1_usize, &1, &mut 0.0), "maxOutputDerivativeOrder"),
        (|w| call!(w, GetDirectionalDerivative, &0_u32, 1_usize, &0_u32, 1_usize, &1.0, &mut 0.0), "no output"),
        (|w| call!(w, GetRealStatus, 2, null_mut::<f64>()), "null pointer"),
        (|w| call!(w, GetFMUstate, null_mut::<Pointer>()), "null pointer"),
        (|w| call!(w, SerializeFMUstate, w.save(), &mut [0_u8; 4], 4_usize), "the array holds 4 values"),
        (|w| call!(w, SetDebugLogging, 1, 1_usize, &c"100%s#".as_ptr()), "no logging category `100%%s##`"),
    ];
    let fmu = Fmu::of("flag");
    for (wrong, expected) in cases {
        let mut wire = fmu.wire(CO_SIMULATION);
        assert_eq!(wrong(&mut wire), ERROR, "{expected}");
        let log = wire.log();
        assert!(log.starts_with("3 logStatusError fmi2") && log.contains(expected), "{log}");
        assert_eq!(wire.step(1.0), ERROR);
    }
}

#[test]
fn no_step_passes_the_stop_time() {
    let fmu = Fmu::of("flag");
    let mut wire = fmu.instance(CO_SIMULATION);
    assert_eq!(call!(wire, SetupExperiment, 0, 0.0, 10.0, 1, 10.3), OK);
    assert_eq!([call!(wire, EnterInitializationMode), call!(wire, ExitInitializationMode)], [OK; 2]);
    wire.time = 10.0;
    assert_eq!([0.1; 4].map(|dt| wire.step(dt)), [OK, OK, OK, ERROR]);
}

#[test]
fn instantiation_refuses_what_it_cannot_use() {
    let fmu = Fmu::of("flag");
    let uri = fmu.uri();
    for (kind, guid, uri, expected) in [
        (CO_SIMULATION, Some("{0}"), Some(&*uri), "the GUID is {0}"),
        (CO_SIMULATION, None, Some(&*uri), "fmuGUID is a null pointer"),
        (CO_SIMULATION, Some(fmu.guid()), None, "fmuResourceLocation is a null pointer"),
        (CO_SIMULATION, Some(fmu.guid()), Some("file:///nowhere"), "no content.toml at"),
        (7, Some(fmu.guid()), Some(&*uri), "fmuType"),
    ] {
        let mut refused = fmu.instantiate(kind, guid, uri);
        assert!(refused.pointer.is_null() && refused.log().contains(expected), "{expected}");
        assert_eq!([refused.step(1.0), refused.set("elongation", 0.0), call!(refused, Reset)], [ERROR; 3]);
    }
}

#[test]
fn the_resource_uri_works_in_every_spelling() {
    let fmu = Fmu::of("flag");
    let root = fmu.folder.path().display().to_string().replace('\\', "/");
    let root = root.trim_start_matches('/');
    let mut at = fmu.folder.path().join("resources");
    for (name, escaped) in [("a b", "a%20b"), ("100%", "100%25"), ("a%20b", "a%2520b"), ("é #1", "%C3%A9%20%231")] {
        std::fs::rename(&at, fmu.folder.path().join(name)).unwrap();
        at = fmu.folder.path().join(name);
        for start in ["file:///", "file:/", "file:////", "file://localhost/", "FILE:///", "/"] {
            for uri in
                [name, escaped].into_iter().flat_map(|end| ["", "/"].map(|slash| format!("{start}{root}/{end}{slash}")))
            {
                assert!(!fmu.instantiate(CO_SIMULATION, Some(fmu.guid()), Some(&uri)).pointer.is_null(), "{uri}");
            }
        }
    }
}

#[test]
fn logging_follows_its_categories() {
    let fmu = Fmu::of("hysteron");
    let mut wire = fmu.instance(CO_SIMULATION);
    assert_eq!(call!(wire, SetDebugLogging, 1, 1_usize, &c"logEvents".as_ptr()), OK);
    wire.initialise();
    assert_eq!(
        wire.log(),
        "0 logEvents now during initialisation\n0 logEvents now between the steps of a co-simulation"
    );
    assert_eq!([call!(wire, SetDebugLogging, 1, 0_usize, null::<Pointer>()), wire.step(1.0)], [OK; 2]);
    assert_eq!(wire.log(), "0 logAll fmi2DoStep");
    call!(wire, SetDebugLogging, 0, 0_usize, null::<Pointer>());
    wire.log();

    wire.pull(0.01, 1.0);
    assert_eq!(wire.log(), "");
    wire.pull(0.02, 1.0);
    assert_eq!(wire.log(), "1 logStatusWarning the strain has passed the largest that the law was fitted on");
    wire.set("temperature", 350.0);
    wire.pull(0.03, 1.0);
    assert!(wire.log().contains("outside the 20.0 to 40.0 C"));
    wire.set("temperature", 360.0);
    wire.pull(0.04, 1.0);
    assert_eq!(wire.log(), "");
}

#[test]
fn instances_on_several_threads_are_independent() {
    let fmu = Fmu::of("hysteron");
    let run = |scale: u8| {
        let mut wire = fmu.wire(CO_SIMULATION);
        history(500).1.into_iter().map(|to| wire.pull(to / f64::from(scale), 0.002)).collect::<Vec<_>>()
    };
    let together =
        std::thread::scope(|scope| [1, 2, 3, 4].map(|n| scope.spawn(move || run(n))).map(|job| job.join().unwrap()));
    assert_eq!(together, [1, 2, 3, 4].map(run));
}
