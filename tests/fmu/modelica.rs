//! Wires written in Modelica and exported by OpenModelica.

use sma_cosim::fmu::{Mapping, WireFmu};

use crate::support::*;
use crate::wires::error_of;

#[test]
#[ignore = "needs OpenModelica"]
fn the_peer_of_the_speed_benchmark_is_the_same_law() {
    let folder = tempfile::tempdir().unwrap();
    let fmu = WireFmu::open(modelica_fmu("Ode", "", folder.path()), &Mapping::default()).unwrap();
    // The second run is on an instance that has been reset.
    for _ in 0..2 {
        let error = error_of(&fmu, "ode", 1.0, 10_000);
        assert!(!fmu.rolls_back() && error < 0.005, "{error}");
    }
}
