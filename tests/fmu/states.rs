//! Saving, restoring and serialising an exported FMU's state.

use std::process::Command;
use std::ptr::null_mut;

use crate::common::stdout;
use crate::raw::*;
use crate::support::*;

#[test]
fn a_restored_state_repeats_the_run() {
    for law in LAWS {
        let fmu = Fmu::of(law);
        let mut wire = fmu.wire(CO_SIMULATION);
        let (force, state) = (wire.pull(0.02, 1.0), wire.save());
        let first = [wire.pull(0.015, 1.0), wire.pull(0.03, 1.0), wire.get("dissipated_energy")];
        assert_eq!([wire.set("elongation", f64::NAN), call!(wire, SetFMUstate, state)], [ERROR, OK]);
        wire.time = 1.0;
        assert_eq!(wire.get("force"), force);
        assert_eq!([wire.pull(0.015, 1.0), wire.pull(0.03, 1.0), wire.get("dissipated_energy")], first, "{law}");
    }
}

#[test]
fn a_state_that_is_null_freed_foreign_or_made_up_is_refused() {
    let fmu = Fmu::of("flag");
    let (wire, other) = (fmu.wire(CO_SIMULATION), fmu.wire(CO_SIMULATION));
    let freed = wire.save();
    let mut handle = freed;
    assert_eq!([call!(wire, FreeFMUstate, &mut handle), call!(wire, FreeFMUstate, &mut handle)], [OK; 2]);
    assert!(handle.is_null());
    // This takes the freed one's place.
    let sound = wire.save();
    for wrong in [null_mut(), freed, other.save(), 0xdead_beef as Pointer] {
        assert_eq!(call!(wire, SetFMUstate, wrong), ERROR);
        assert!(wire.log().contains("the state is null, was freed"));
    }
    assert_eq!([call!(wire, FreeFMUstate, &mut { freed }), call!(wire, SetFMUstate, sound)], [ERROR, OK]);
}

#[test]
fn a_damaged_or_foreign_serialised_state_is_refused() {
    let fmu = Fmu::of("flag");
    let mut wire = fmu.wire(CO_SIMULATION);
    wire.pull(0.02, 1.0);
    let bytes = wire.serialised();
    for index in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[index] ^= 1 << (index % 8);
        assert_eq!([wire.resume(&flipped), wire.resume(&bytes[..index])], [ERROR; 2]);
    }
    assert_eq!(wire.resume(&Fmu::of("ode").wire(CO_SIMULATION).serialised()), ERROR);
    assert!(wire.log().ends_with("the state belongs to another model"));
    assert_eq!(wire.resume(&fmu.wire(MODEL_EXCHANGE).serialised()), ERROR);
    assert_eq!(wire.resume(&bytes), OK);
}

#[test]
fn a_serialised_state_resumes_in_another_process() {
    const FILE: &str = "SMA_TEST_STATE";
    let fmu = Fmu::of("hysteron");
    if let Some(file) = std::env::var_os(FILE) {
        let mut wire = fmu.instance(CO_SIMULATION);
        assert_eq!(wire.resume(&std::fs::read(file).unwrap()), OK);
        wire.time = 1.0;
        println!("force {}", wire.pull(0.018, 1.0));
        return assert_eq!(wire.log(), "");
    }
    let (mut wire, file) = (fmu.wire(CO_SIMULATION), fmu.folder.path().join("state"));
    wire.pull(0.02, 1.0);
    std::fs::write(&file, wire.serialised()).unwrap();
    let mut this_test = Command::new(std::env::current_exe().unwrap());
    let said = stdout(this_test.args(["resumes_in_another_process", "--nocapture"]).env(FILE, file));
    assert!(said.contains(&format!("force {}\n", wire.pull(0.018, 1.0))), "{said}");
}

/// An FMU's library allocates through the C library, whose functions this program takes the place of.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod allocation {
    use std::cell::Cell;

    use super::*;

    thread_local!(static COUNT: Cell<usize> = const { Cell::new(0) });

    macro_rules! counted {
        ($($name:ident = $real:ident($($argument:ident: $kind:ty),*);)*) => {$(
            #[unsafe(no_mangle)]
            unsafe extern "C" fn $name($($argument: $kind),*) -> Pointer {
                unsafe extern "C" {
                    fn $real($($argument: $kind),*) -> Pointer;
                }
                COUNT.set(COUNT.get() + 1);
                unsafe { $real($($argument),*) }
            }
        )*};
    }

    counted! {
        malloc = __libc_malloc(size: usize);
        calloc = __libc_calloc(count: usize, size: usize);
        realloc = __libc_realloc(memory: Pointer, size: usize);
    }

    #[test]
    fn neither_a_step_nor_a_rollback_allocates() {
        for law in LAWS {
            let fmu = Fmu::of(law);
            let wire = fmu.wire(CO_SIMULATION);
            let [save, free]: [extern "C" fn(Pointer, &mut Pointer) -> i32; 2] =
                ["fmi2GetFMUstate", "fmi2FreeFMUstate"].map(|name| fmu.function(name));
            let restore: extern "C" fn(Pointer, Pointer) -> i32 = fmu.function("fmi2SetFMUstate");
            let set: extern "C" fn(Pointer, &u32, usize, &f64) -> i32 = fmu.function("fmi2SetReal");
            let (step, temperature, mut state) =
                (wire.stepper("elongation", "force"), fmu.reference("temperature"), null_mut());

            let before = COUNT.get();
            assert_eq!(save(wire.pointer, &mut state), OK);
            let after_first_save = COUNT.get();
            assert!(after_first_save > before, "the count does not see into the library");
            for time in (0..100).map(|step| f64::from(step) / 100.0) {
                assert_eq!(save(wire.pointer, &mut state), OK);
                step(time, 0.01, 0.02);
                assert_eq!(restore(wire.pointer, state) | set(wire.pointer, &temperature, 1, &(293.15 + time)), OK);
                step(time, 0.01, elongation(time));
                assert_eq!(free(wire.pointer, &mut state), OK);
            }
            assert_eq!(COUNT.get(), after_first_save, "{law}");
        }
    }
}
