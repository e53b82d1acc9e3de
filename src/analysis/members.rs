//! The members' axial forces, against their capacity.

use serde::Serialize;

use super::{Response, Simulator};
use crate::solver::{Envelope, Extremes, Rows, Stepper};
use crate::structure::MemberForces;

/// Peak axial forces are found to within this share of the squash load.
const RESOLUTION: f64 = 1e-3;

/// A member's peak axial forces under any record, gravity included.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct MemberCheck {
    /// The member, by its nodes.
    pub member: String,
    /// Its largest compression.
    pub peak_compression_n: f64,
    /// Its largest tension.
    pub peak_tension_n: f64,
    /// The axial force that yields its whole section.
    pub squash_load_n: f64,
    /// The largest compression that it can bear.
    pub buckling_load_n: f64,
    /// The larger of compression over buckling load and tension over squash load. Past one it has failed.
    pub axial_use: f64,
}

impl MemberCheck {
    /// From the lowest and the highest tension.
    pub(super) fn new(member: &MemberForces, forces @ [low, high]: [f64; 2]) -> Self {
        Self {
            member: member.to_string(),
            peak_compression_n: 0.0 - low.min(0.0),
            peak_tension_n: high.max(0.0),
            squash_load_n: member.squash_load,
            buckling_load_n: member.buckling_load,
            axial_use: axial_use(member, forces),
        }
    }

    /// How it fails, if it does.
    pub(super) fn failure(&self) -> String {
        let (verb, force, limit, capacity) = match self.peak_compression_n {
            force if force > self.squash_load_n => ("squashes", force, "squash", self.squash_load_n),
            force if force > self.buckling_load_n => ("buckles", force, "buckling", self.buckling_load_n),
            _ => ("yields in tension", self.peak_tension_n, "squash", self.squash_load_n),
        };
        let [force, capacity] = [force, capacity].map(|newtons| newtons / 1e3);
        format!("member {} {verb}: it carries {force:.1} kN, and its {limit} load is {capacity:.1} kN", self.member)
    }

    /// Each member under the worst of `records` for it.
    pub(super) fn over(records: &[Response], members: &[MemberForces]) -> Vec<Self> {
        let widest =
            |[low, high]: [f64; 2], [other_low, other_high]: [f64; 2]| [low.min(other_low), high.max(other_high)];
        let forces = |index: usize| records.iter().map(|record| record.axial_forces[index]).fold([0.0; 2], widest);
        members.iter().enumerate().map(|(index, member)| Self::new(member, forces(index))).collect()
    }
}

fn axial_use(member: &MemberForces, [low, high]: [f64; 2]) -> f64 {
    (-low / member.buckling_load).max(high / member.squash_load).max(0.0)
}

/// Follows every member's axial force through a run.
pub(super) struct MemberWatch<'a> {
    members: &'a [MemberForces],
    /// The indices of those whose force can change. A beam in a rigid floor has none.
    followed: Vec<usize>,
    envelope: Envelope,
}

impl<'a> MemberWatch<'a> {
    /// Unless `exact`, a force is followed only past the member's capacity.
    pub fn new(simulator: &Simulator<'a>, stepper: &Stepper, exact: bool) -> Self {
        let (members, forces) = (&simulator.problem.structure.members, &simulator.reduced.axial_forces);
        let followed: Vec<_> = (0..members.len()).filter(|&index| !members[index].axial.0.is_empty()).collect();
        let (modes, has_residual) = (stepper.plant().stiffness.len(), stepper.plant().residual.is_some());
        let ports = stepper.loaded_ports().filter(|_| has_residual);
        let columns: Vec<_> = (0..modes).chain(ports.map(|port| modes + port)).collect();
        let weight = |row: usize, column: usize| forces[(followed[row], columns[column])];
        let start = |&index: &usize| {
            let MemberForces { gravity, squash_load, buckling_load, .. } = members[index];
            let resolution = RESOLUTION * squash_load;
            let (low, high) = (resolution - buckling_load - gravity, squash_load - resolution - gravity);
            if exact { Extremes { resolution, ..Extremes::default() } } else { Extremes { low, high, resolution } }
        };
        let weights = Rows::from_fn(followed.len(), columns.len(), weight);
        Self { members, envelope: Envelope::new(weights, followed.iter().map(start).collect()), followed }
    }

    #[inline]
    pub fn watch(&mut self, stepper: &Stepper) {
        // The ports' forces act on the members directly only through what the modes leave out.
        self.envelope.push(&stepper.shape()[..if stepper.plant().residual.is_some() { 3 } else { 1 }]);
    }

    /// Each member's lowest and highest tension, and whether any has passed its capacity.
    pub fn finish(&mut self) -> (Vec<[f64; 2]>, bool) {
        let mut forces: Vec<_> = self.members.iter().map(|member| [member.gravity; 2]).collect();
        for (&index, extremes) in self.followed.iter().zip(self.envelope.extremes()) {
            forces[index] =
                [extremes.low.min(0.0), extremes.high.max(0.0)].map(|change| self.members[index].gravity + change);
        }
        let overloaded = self.members.iter().zip(&forces).any(|(member, &forces)| axial_use(member, forces) > 1.0);
        (forces, overloaded)
    }
}
