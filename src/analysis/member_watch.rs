//! Following the members' axial forces, and the uplift at the feet, through a run.

use faer::Mat;

use super::Simulator;
use crate::series::largest;
use crate::solver::{Envelope, Extremes, Stepper};
use crate::structure::Structure;

/// Peak axial forces are found to within this share of the squash load.
const RESOLUTION: f64 = 1e-3;

/// Hinges that have stopped are dropped from the envelope once it has this many for each that is active.
const STALE_HINGES: usize = 4;

/// What a run did to the members. Lists by member are in the structure's order.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct MemberPeaks {
    /// Each member's lowest and highest tension, as far as that was measured.
    pub axial_forces: Vec<[f64; 2]>,
    /// The largest plastic rotation at each end of each member.
    pub plastic_rotations: Vec<[f64; 2]>,
    /// The largest upward pull on each foot, if axial forces were measured. It is negative if there never was any.
    pub uplifts: Vec<f64>,
}

impl MemberPeaks {
    /// Each member's use of its axial capacity, and last the hinges' use of the `rotation_limit`. Past one is a failure.
    pub(crate) fn usages(&self, structure: &Structure, rotation_limit: f64) -> impl Iterator<Item = f64> {
        let forces = structure.members.iter().zip(&self.axial_forces);
        let axial = forces.map(|(member, &[low, high])| member.axial_use(low).max(member.axial_use(high)));
        axial.chain([largest(self.plastic_rotations.as_flattened()) / rotation_limit])
    }

    pub(super) fn is_overloaded(&self, structure: &Structure, rotation_limit: f64) -> bool {
        self.usages(structure, rotation_limit).any(|usage| usage > 1.0)
    }
}

pub(super) struct MemberWatch<'a> {
    structure: &'a Structure,
    /// Each member's tension for a unit of each mode, and then of each port's force.
    influences: &'a Mat<f64>,
    /// The member behind each function of the envelope: those whose force can change, then the feet's columns.
    followed: Vec<usize>,
    first_foot: usize,
    envelope: Envelope,
    /// The hinges that are components of the envelope's state, and how far the force of each has moved since it joined.
    moving: Vec<usize>,
    moves: Vec<f64>,
    /// By hinge: its force when it last joined, which the envelope's offsets hold.
    frozen: Vec<f64>,
    is_moving: Vec<bool>,
    /// The energy that yielding had taken at the last step.
    yielded: f64,
}

impl<'a> MemberWatch<'a> {
    /// Unless `exact`, a force is followed only past the member's capacity.
    pub fn new(simulator: &'a Simulator, stepper: &Stepper, exact: bool) -> Self {
        let (structure, influences) = (&simulator.problem.structure, &simulator.reduced.axial_forces);
        let (members, feet) = (&structure.members, if exact { &structure.feet[..] } else { &[] });
        let mut followed: Vec<_> = (0..members.len()).filter(|&index| !members[index].axial.0.is_empty()).collect();
        let first_foot = followed.len();
        followed.extend(feet.iter().map(|foot| foot.column));

        let [modes, braces, hinges] = stepper.shape().map(<[f64]>::len);
        let columns: Vec<_> = (0..modes).chain(stepper.loaded_ports().take(braces).map(|port| modes + port)).collect();
        let positions: Vec<_> = stepper.braces().map(|brace| brace.position).collect();
        let pull = |row: usize, column: usize| {
            let (foot, position) = (&feet[row.checked_sub(first_foot)?], positions.get(column.checked_sub(modes)?)?);
            foot.braces.iter().find(|(at_foot, _)| at_foot == position).map(|&(_, upward)| upward)
        };
        // With nothing left out of the modes, the ports' forces act on the members only through them.
        let weight = |row: usize, column: usize| {
            let direct =
                if columns[column] < influences.ncols() { influences[(followed[row], columns[column])] } else { 0.0 };
            direct + pull(row, column).unwrap_or(0.0)
        };
        let gravity: Vec<_> =
            followed.iter().map(|&index| members[index].axial.measure(simulator.reduced.gravity.col(0))).collect();
        let start = |(&index, &force): (&usize, &f64)| {
            let (member, resolution) = (&members[index], RESOLUTION * members[index].squash_load);
            let [low, high] =
                if exact { [force; 2] } else { [resolution - member.buckling_load, member.squash_load - resolution] };
            Extremes { low, high, resolution }
        };
        let extremes: Vec<_> = followed.iter().zip(&gravity).map(start).collect();
        let envelope = Envelope::new(columns.len(), weight, &gravity, &extremes);
        let (moving, moves, frozen, is_moving) = (Vec::new(), Vec::new(), vec![0.0; hinges], vec![false; hinges]);
        Self { structure, influences, followed, first_foot, envelope, moving, moves, frozen, is_moving, yielded: 0.0 }
    }

    #[inline]
    pub fn watch(&mut self, stepper: &Stepper) {
        if stepper.yielding_energy() != self.yielded || !self.moving.is_empty() {
            self.follow_yielding(stepper);
        }
        let [modes, braces, _] = stepper.shape();
        self.envelope.push([modes, braces, &self.moves]);
    }

    /// Hinges are many and seldom move, so each is part of the state only for a while, and then goes into the offsets.
    fn follow_yielding(&mut self, stepper: &Stepper) {
        let (plant, [modes, braces, hinges]) = (stepper.plant(), stepper.shape());
        self.yielded = stepper.yielding_energy();
        if self.moving.len() > STALE_HINGES * stepper.active_hinges().len() {
            self.envelope.freeze(modes.len() + braces.len());
            for (index, moved) in self.moving.drain(..).zip(self.moves.drain(..)) {
                (self.frozen[index], self.is_moving[index]) = (self.frozen[index] + moved, false);
            }
        }
        for index in stepper.active_hinges().filter(|_| plant.residual.is_some()) {
            if !std::mem::replace(&mut self.is_moving[index], true) {
                let influences = self.influences.col_as_slice(modes.len() + plant.first_hinge + index);
                self.envelope.add_component(|function| influences[self.followed[function]]);
                self.moving.push(index);
            }
        }
        self.moves.clear();
        self.moves.extend(self.moving.iter().map(|&index| hinges[index] - self.frozen[index]));
    }

    /// `plastic_peaks` has an entry for each hinge.
    pub fn finish(mut self, plastic_peaks: &[f64]) -> MemberPeaks {
        let extremes = self.envelope.extremes();
        let (of_members, of_feet) = extremes.split_at(self.first_foot);
        let mut axial_forces = vec![[0.0; 2]; self.structure.members.len()];
        for (&index, &extremes) in self.followed.iter().zip(of_members) {
            axial_forces[index] = extremes;
        }
        let rotations =
            self.structure.members.iter().map(|member| {
                [0, 1].map(|end| member.hinges(end).map(|hinge| plastic_peaks[hinge]).fold(0.0, f64::max))
            });
        MemberPeaks {
            axial_forces,
            plastic_rotations: rotations.collect(),
            uplifts: of_feet.iter().map(|&[_, high]| high).collect(),
        }
    }
}
