//! What a checker asks of the members and the feet.

use faer::Mat;
use serde::Serialize;

use super::{Response, Simulator};
use crate::structure::{MemberForces, MemberStress};

/// The yield stress of the weakest common structural steel, S235. An elastic member of unknown steel is held to it.
pub(super) const LOWEST_YIELD_STRESS: f64 = 235e6;

/// A member's peaks under any record, gravity included.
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
    /// Its use of its capacity for axial force and bending together, where its steel is known. A hinge takes it past one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub combined_use: Option<f64>,
    /// The largest plastic rotation at each of its ends.
    pub plastic_rotation_rad: [f64; 2],
}

/// The largest pull on a support under any record.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct FootCheck {
    /// The node.
    pub node: String,
    /// The upward pull of its column and braces, less the weight. Zero if the weight always holds it down.
    pub peak_uplift_n: f64,
}

/// A run's state at each storey's furthest drift each way, where the members' moments are read.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Snapshots {
    /// Each column has the modes' amplitudes, then the forces on `ports`, of which the hinges' are the last.
    pub states: Mat<f64>,
    pub ports: Vec<usize>,
}

impl MemberCheck {
    /// From the lowest and the highest tension.
    pub(super) fn new(member: &MemberForces, [low, high]: [f64; 2], plastic_rotation_rad: [f64; 2]) -> Self {
        Self {
            member: member.to_string(),
            peak_compression_n: 0.0 - low.min(0.0),
            peak_tension_n: high.max(0.0),
            squash_load_n: member.squash_load,
            buckling_load_n: member.buckling_load,
            axial_use: member.axial_use(low).max(member.axial_use(high)),
            combined_use: None,
            plastic_rotation_rad,
        }
    }

    /// The larger of its two plastic rotations.
    pub fn largest_rotation(&self) -> f64 {
        self.plastic_rotation_rad[0].max(self.plastic_rotation_rad[1])
    }

    /// How it fails, if it has passed its axial capacity.
    pub(super) fn failure(&self) -> String {
        let (verb, force, limit, capacity) = match self.peak_compression_n {
            force if force > self.squash_load_n => ("squashes", force, "squash", self.squash_load_n),
            force if force > self.buckling_load_n => ("buckles", force, "buckling", self.buckling_load_n),
            _ => ("yields in tension", self.peak_tension_n, "squash", self.squash_load_n),
        };
        let [force, capacity] = [force, capacity].map(|newtons| newtons / 1e3);
        format!("member {} {verb}: it carries {force:.1} kN, and its {limit} load is {capacity:.1} kN", self.member)
    }
}

impl MemberStress {
    /// The stress over the yield stress.
    pub(super) fn usage(&self) -> f64 {
        self.stress_pa / self.yield_stress_pa.unwrap_or(LOWEST_YIELD_STRESS)
    }
}

/// Each member under the worst of `records` for it. This also finds each record's member stress.
pub(super) fn check_members(simulator: &Simulator, records: &mut [Response]) -> Vec<MemberCheck> {
    let members = &simulator.problem.structure.members;
    let mut combined = vec![None; members.len()];
    let read = |run: usize| {
        let (snapshots, mut combined) =
            (records[run].snapshots.as_ref().filter(|_| !members.is_empty()), combined.clone());
        (snapshots.and_then(|snapshots| read_moments(simulator, snapshots, &mut combined)), combined)
    };
    for ((stress, own), record) in simulator.map_runs(read).into_iter().zip(records.iter_mut()) {
        (record.member_stress, record.snapshots) = (stress, None);
        combined.iter_mut().zip(own).filter(|(most, own)| *own > **most).for_each(|(most, own)| *most = own);
    }
    let check = |(index, (member, combined)): (usize, (&MemberForces, Option<f64>))| {
        let (mut forces, mut rotations) = ([0.0_f64; 2], [0.0_f64; 2]);
        for peaks in records.iter().map(|record| &record.members) {
            forces = [forces[0].min(peaks.axial_forces[index][0]), forces[1].max(peaks.axial_forces[index][1])];
            rotations = [0, 1].map(|end| rotations[end].max(peaks.plastic_rotations[index][end]));
        }
        let check = MemberCheck::new(member, forces, rotations);
        MemberCheck { combined_use: combined.map(|combined| combined.max(check.axial_use)), ..check }
    };
    members.iter().zip(combined).enumerate().map(check).collect()
}

/// Raises each member's `combined` use to that in any snapshot, and returns the elastic member nearest to yield.
fn read_moments(simulator: &Simulator, snapshots: &Snapshots, combined: &mut [Option<f64>]) -> Option<MemberStress> {
    let structure = &simulator.problem.structure;
    let mut nearest: Option<(f64, f64, &MemberForces, usize)> = None;
    let shapes = simulator.displacements(&snapshots.ports, &snapshots.states);
    for (index, shape) in shapes.col_iter().enumerate() {
        let state = snapshots.states.col_as_slice(index);
        let hinge_forces = &state[state.len() - structure.hinges.len()..];
        for (member, combined) in structure.members.iter().zip(&mut *combined) {
            let tension = member.axial.measure(shape);
            for end in 0..2 {
                let moments = member.end_moments(end, shape, &structure.hinges, hinge_forces);
                *combined = member.combined_use(tension, moments).map(|usage| usage.max(combined.unwrap_or(0.0)));
                let Some(stress) = member.stress(tension, moments) else { continue };
                let usage = stress / member.yield_stress.unwrap_or(LOWEST_YIELD_STRESS);
                if nearest.is_none_or(|(most, ..)| usage >= most) {
                    nearest = Some((usage, stress, member, end));
                }
            }
        }
    }
    // A member that is pinned at both ends may be the only elastic one, and carry nothing.
    let (_, stress_pa, member, end) = nearest.filter(|&(_, stress, ..)| stress > 0.0)?;
    let name = format!("{} to {}", member.ends[end], member.ends[1 - end]);
    Some(MemberStress { stress_pa, yield_stress_pa: member.yield_stress, member: name })
}

pub(super) fn check_feet(simulator: &Simulator, records: &[Response]) -> Vec<FootCheck> {
    let uplift =
        |foot: usize| records.iter().filter_map(|record| record.members.uplifts.get(foot)).fold(0.0, |a, &b| b.max(a));
    let feet = simulator.problem.structure.feet.iter().enumerate();
    feet.map(|(index, foot)| FootCheck { node: foot.node.clone(), peak_uplift_n: uplift(index) }).collect()
}
