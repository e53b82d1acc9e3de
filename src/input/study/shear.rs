//! `[structure]` with `kind = "shear"`.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::structure::{Built, DampingTable, FloorLoads, GridKeys, Spans};
use super::values::{NotNegative, OneOrList, Positive, Share, si};
use crate::InputError;
use crate::input::Document;
use crate::structure::{Axis, ShearBuilding, ShearStorey};
use crate::units::{Acceleration, Force, Mass, Stiffness};

type Stiffnesses = OneOrList<Positive<Stiffness>>;
type YieldShears = Option<OneOrList<Positive<Force>>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShearTable {
    #[serde(rename = "kind")]
    _kind: IgnoredAny,
    bays_x: Spans,
    bays_z: Spans,
    storeys: Spans,
    floor_masses: OneOrList<Positive<Mass>>,
    storey_stiffnesses: Stiffnesses,
    storey_yield_shears: YieldShears,
    storey_stiffnesses_z: Option<Stiffnesses>,
    storey_yield_shears_z: YieldShears,
    #[serde(default)]
    hardening: Share,
    damping: DampingTable,
    gravity: Option<NotNegative<Acceleration>>,
    floor_loads: FloorLoads,
}

impl ShearTable {
    pub fn build(self, document: &Document, between: &[[String; 2]]) -> Result<Built, InputError> {
        let keys = GridKeys::new(document, [&self.bays_x, &self.storeys, &self.bays_z], |_| 2)?;
        let mut storeys = vec![(Axis::X, along(&keys, "", &self.storey_stiffnesses, &self.storey_yield_shears)?)];
        match (&self.storey_stiffnesses_z, &self.storey_yield_shears_z) {
            (Some(stiffnesses), shears) => storeys.push((Axis::Z, along(&keys, "_z", stiffnesses, shears)?)),
            (None, Some(_)) => return Err(keys.error("storey_yield_shears_z", "needs `storey_stiffnesses_z`")),
            (None, None) => {}
        }
        let yields = self.storey_yield_shears.is_some() || self.storey_yield_shears_z.is_some();
        let building = ShearBuilding {
            floor_masses: si(&keys.by_storey("floor_masses", &self.floor_masses)?),
            storeys,
            hardening: self.hardening.0,
            gravity: keys.gravity(self.gravity, &self.floor_loads, yields)?,
            grid: keys.grid.clone(),
        };
        let structure = building.structure(&keys.ends(between)?).map_err(|error| document.invalid(error))?;
        Ok(Built { structure, damping: self.damping.0, files: Vec::new() })
    }
}

/// The storeys along one axis, whose keys end in `suffix`.
fn along(
    keys: &GridKeys,
    suffix: &str,
    stiffnesses: &Stiffnesses,
    shears: &YieldShears,
) -> Result<Vec<ShearStorey>, InputError> {
    let stiffnesses = keys.by_storey(&format!("storey_stiffnesses{suffix}"), stiffnesses)?;
    let shears =
        shears.as_ref().map(|shears| keys.by_storey(&format!("storey_yield_shears{suffix}"), shears)).transpose()?;
    let storey = |(index, stiffness): (usize, f64)| ShearStorey {
        stiffness,
        yield_shear: shears.as_ref().map(|shears| shears[index].0),
    };
    Ok(si(&stiffnesses).into_iter().enumerate().map(storey).collect())
}
