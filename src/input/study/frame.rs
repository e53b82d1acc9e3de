//! `[structure]` with `kind = "frame"`.

use itertools::izip;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::members::{MemberTable, changes};
use super::sections::SectionTable;
use super::structure::{Built, DampingTable, FloorLoads, GridKeys, Spans};
use super::values::{NotNegative, OneOrList, Positive, Share, si};
use crate::InputError;
use crate::input::Document;
use crate::structure::{Frame, FrameStorey, Hinges, Steel};
use crate::units::{Acceleration, Density, Mass, Stiffness, Stress};

type Masses = Option<OneOrList<NotNegative<Mass>>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FrameTable {
    #[serde(rename = "kind")]
    _kind: IgnoredAny,
    bays_x: Spans,
    bays_z: Spans,
    storeys: Spans,
    node_mass: Masses,
    floor_masses: Masses,
    column: OneOrList<SectionTable>,
    beam: OneOrList<SectionTable>,
    steel: SteelTable,
    damping: DampingTable,
    #[serde(default)]
    rigid_floors: bool,
    #[serde(default)]
    hinges: Hinges,
    hardening: Option<Share>,
    gravity: Option<NotNegative<Acceleration>>,
    floor_loads: FloorLoads,
    beam_loads: Option<OneOrList<NotNegative<Stiffness>>>,
    #[serde(default)]
    leaning_share: Share,
    axial_interaction: Option<bool>,
    #[serde(default)]
    basement: Spans,
    #[serde(default)]
    columns: Vec<MemberTable>,
    #[serde(default)]
    beams: Vec<MemberTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SteelTable {
    modulus: Positive<Stress>,
    poisson: NotNegative<f64>,
    density: NotNegative<Density>,
    yield_stress: Option<Positive<Stress>>,
}

impl FrameTable {
    pub fn build(self, document: &Document, between: &[[String; 2]]) -> Result<Built, InputError> {
        let keys = GridKeys::new(document, [&self.bays_x, &self.storeys, &self.bays_z], |nodes| 6 * nodes)?;
        if self.hinges == Hinges::None && self.hardening.is_some() {
            return Err(keys.error("hardening", "has no effect without `hinges`"));
        }
        let SteelTable { modulus, poisson, density, yield_stress } = self.steel;
        let yield_stress = yield_stress.map(|stress| stress.0);
        let mut frame = Frame {
            storeys: self.storeys(&keys)?,
            steel: Steel { modulus: modulus.0, poisson: poisson.0, density: density.0, yield_stress },
            rigid_floors: self.rigid_floors,
            hinges: self.hinges,
            hardening: self.hardening.unwrap_or_default().0,
            gravity: keys.gravity(self.gravity, &self.floor_loads, self.hinges != Hinges::None)?,
            grid: keys.grid.clone(),
            axial_interaction: self.axial_interaction.unwrap_or(true),
            leaning_share: self.leaning_share.0,
            basement: si(&self.basement),
            columns: Vec::new(),
            beams: Vec::new(),
        };
        let columns = changes(&keys, &frame, &self.columns, true)?;
        let beams = changes(&keys, &frame, &self.beams, false)?;
        (frame.columns, frame.beams) = (columns, beams);
        let structure = frame.structure(&keys.ends(between)?).map_err(|error| document.invalid(error))?;
        Ok(Built { structure, damping: self.damping.0, files: Vec::new() })
    }

    fn storeys(&self, keys: &GridKeys) -> Result<Vec<FrameStorey>, InputError> {
        let sections = izip!(keys.by_storey("column", &self.column)?, keys.by_storey("beam", &self.beam)?);
        let masses =
            izip!(keys.or_zeros("node_mass", &self.node_mass)?, keys.or_zeros("floor_masses", &self.floor_masses)?);
        let storeys: Vec<_> = izip!(sections, masses, keys.or_zeros("beam_loads", &self.beam_loads)?)
            .map(|((column, beam), (node_mass, floor_mass), beam_load)| FrameStorey {
                column: column.0,
                beam: beam.0,
                node_mass,
                floor_mass,
                beam_load,
            })
            .collect();
        if self.steel.density.0 == 0.0 && storeys.iter().any(|storey| storey.node_mass + storey.floor_mass == 0.0) {
            return Err(keys.error("steel.density", "a floor has no mass: give `node_mass` or `floor_masses`"));
        }
        Ok(storeys)
    }
}
