//! Any bytes as an FMU's serialised state: an error, or a state that can be stepped from.

#![no_main]

use std::io::{Cursor, read_to_string};
use std::sync::LazyLock;

use sha2::{Digest, Sha256};
use sma_cosim::calibrate::{LawKind, Options, calibrate};
use sma_cosim::fmu::runtime::{Handle, Instance, Interface};
use sma_cosim::fmu::{ExportOptions, export_wire};
use sma_cosim::input::{TestOptions, read_test};

/// The length of the checksum that ends a state.
const CHECKSUM: usize = 16;

/// The resource file and the GUID of an FMU of each law with a kernel of its own.
static FMUS: LazyLock<[(String, String); 3]> = LazyLock::new(|| {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/lab-frame/tests/loop_3pct_10mmmin.csv");
    let tests = [read_test(path.as_ref(), &TestOptions::default()).unwrap()];
    [LawKind::Hysteron, LawKind::Ode, LawKind::Gabp].map(|law| {
        let model = calibrate(&tests, &Options { law, ..Options::default() }).unwrap().model;
        let fmu = export_wire(&model, &ExportOptions::default()).unwrap();
        let mut archive = zip::ZipArchive::new(Cursor::new(fmu)).unwrap();
        let mut text = |name: &str| read_to_string(archive.by_name(name).unwrap()).unwrap();
        let guid = text("modelDescription.xml").split("guid=\"").nth(1).unwrap().split('"').next().unwrap().into();
        (text("resources/content.toml"), guid)
    })
});

libfuzzer_sys::fuzz_target!(init: { LazyLock::force(&FMUS); }, |bytes: &[u8]| {
    let (resources, guid) = &FMUS[bytes.len() % FMUS.len()];
    let interface = if bytes.len() % 2 == 0 { Interface::CoSimulation } else { Interface::ModelExchange };
    let mut instance = Instance::new(resources, guid, interface).unwrap();
    let _ = instance.deserialise(bytes);

    // The checksum stops random bytes, so they are also laid over the end of a sound state, which is sealed again.
    instance.enter_initialisation().and_then(|()| instance.exit_initialisation()).unwrap();
    let mut handle = Handle::default();
    let mut state = instance.save(&mut handle).and_then(|()| instance.serialise(handle)).unwrap();
    state.truncate(state.len() - CHECKSUM);
    state.iter_mut().rev().zip(bytes).for_each(|(byte, change)| *byte ^= change);
    state.extend_from_slice(&Sha256::digest(&state)[..CHECKSUM]);
    let Ok(handle) = instance.deserialise(&state) else { return };
    instance.restore(handle).unwrap();
    let now = instance.last_successful_time().unwrap_or(0.0);
    let _ = (instance.set(0, 1e-3), instance.do_step(now, 0.01), instance.set_time(0.01), instance.complete_step());
    (0..16).for_each(|reference| drop(instance.get(reference)));
});
