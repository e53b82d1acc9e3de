//! `[structure]` with `kind = "matrices"`: a model from any finite-element program.

use std::path::PathBuf;

use itertools::Itertools;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::files::{content, existing};
use super::structure::{Built, DampingTable, Spans};
use super::values::{Positive, si};
use crate::input::Document;
use crate::structure::{Axis, Entries, Pattern, Position, Structure, Sway};
use crate::units::{Length, Mass, Stiffness};
use crate::{InputError, Result};

/// Degrees of freedom, counted from 1 as in the matrices' files.
type Dofs = Vec<usize>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MatricesTable {
    #[serde(rename = "kind")]
    _kind: IgnoredAny,
    mass: PathBuf,
    stiffness: PathBuf,
    mass_unit: Option<Positive<Mass>>,
    stiffness_unit: Option<Positive<Stiffness>>,
    storeys: Spans,
    floors_x: Option<Vec<Dofs>>,
    floors_z: Option<Vec<Dofs>>,
    ground_x: Option<Dofs>,
    ground_z: Option<Dofs>,
    #[serde(default)]
    braces: Vec<BraceTable>,
    damping: DampingTable,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BraceTable {
    dofs: Dofs,
    cosines: Vec<f64>,
    length: Positive<Length>,
}

impl MatricesTable {
    pub fn build(self, document: &Document) -> Result<Built> {
        let files = vec![
            existing(document, "structure.mass", &self.mass)?,
            existing(document, "structure.stiffness", &self.stiffness)?,
        ];
        let mass = scaled(content(document, &files[0])?.matrix()?, self.mass_unit.map_or(1.0, |unit| unit.0));
        let stiffness = scaled(content(document, &files[1])?.matrix()?, self.stiffness_unit.map_or(1.0, |unit| unit.0));
        let keys = Keys { document, masses: mass.diagonal() };
        if mass.size != stiffness.size {
            return Err(keys
                .error("mass", format!("has {} rows, and the stiffness {}", mass.size, stiffness.size))
                .into());
        }
        let braces = self.braces.iter().enumerate().map(|(index, brace)| keys.brace(index, brace)).try_collect()?;
        let (heights, sways) = (si(&self.storeys), self.sways(&keys)?);
        let structure = Structure { stiffness, mass, heights, sways, positions: braces, ..Structure::default() };
        Ok(Built { structure, damping: self.damping.0, files })
    }

    fn sways(&self, keys: &Keys) -> Result<Vec<Sway>, InputError> {
        let axes = [(Axis::X, "x", &self.floors_x, &self.ground_x), (Axis::Z, "z", &self.floors_z, &self.ground_z)];
        let on_floors = axes.iter().flat_map(|axis| axis.2.iter().flatten().flatten()).unique().count();
        let mut sways = Vec::new();
        for (axis, name, floors, ground) in axes {
            let (floors_key, ground_key) = (format!("floors_{name}"), format!("ground_{name}"));
            let Some(floors) = floors else { continue };
            if floors.len() != self.storeys.len() || floors.is_empty() {
                return Err(
                    keys.error(&floors_key, format!("has {} floors for {} storeys", floors.len(), self.storeys.len()))
                );
            }
            let means = floors.iter().map(|floor| keys.floor(&floors_key, floor)).try_collect()?;
            // Floors that are read at a few nodes do not say which other masses the ground shakes.
            if ground.is_none() && on_floors < keys.masses.iter().filter(|&&mass| mass > 0.0).count() {
                let cause = "is needed, since some masses are on no floor: list every translation along this axis";
                return Err(keys.error(&ground_key, cause));
            }
            let shaken = ground.clone().unwrap_or_else(|| floors.concat());
            sways.push(Sway {
                axis,
                influence: keys.pattern(&ground_key, &shaken, std::iter::repeat(1.0))?,
                floors: means,
            });
        }
        if sways.is_empty() { Err(keys.error("floors_x", "is needed, or else `floors_z`")) } else { Ok(sways) }
    }
}

struct Keys<'a> {
    document: &'a Document,
    masses: Vec<f64>,
}

impl Keys<'_> {
    fn error(&self, key: &str, cause: impl std::fmt::Display) -> InputError {
        self.document.error(&format!("structure.{key}"), cause)
    }

    fn pattern(&self, key: &str, dofs: &[usize], weights: impl Iterator<Item = f64>) -> Result<Pattern, InputError> {
        let size = self.masses.len();
        if let Some(dof) = dofs.iter().find(|dof| !(1..=size).contains(dof)) {
            return Err(self.error(key, format!("there is no degree of freedom {dof}: they run from 1 to {size}")));
        }
        if dofs.is_empty() || !dofs.iter().all_unique() {
            return Err(self.error(key, "needs at least one degree of freedom, and each only once"));
        }
        Ok(Pattern(dofs.iter().map(|dof| dof - 1).zip(weights).collect()))
    }

    fn floor(&self, key: &str, dofs: &[usize]) -> Result<Pattern, InputError> {
        let mean = self.pattern(key, dofs, std::iter::repeat(1.0 / dofs.len() as f64))?;
        match dofs.iter().find(|&&dof| self.masses[dof - 1] <= 0.0) {
            Some(dof) => {
                Err(self.error(key, format!("degree of freedom {dof} has no mass, so it cannot stand for a floor")))
            }
            None => Ok(mean),
        }
    }

    fn brace(&self, index: usize, brace: &BraceTable) -> Result<Position, InputError> {
        let key = format!("braces.{index}");
        if brace.cosines.len() != brace.dofs.len() || !brace.cosines.iter().all(|cosine| cosine.is_finite()) {
            return Err(self.error(&key, "needs a finite number in `cosines` for each of its `dofs`"));
        }
        let elongation = self.pattern(&key, &brace.dofs, brace.cosines.iter().copied())?;
        Ok(Position { length: brace.length.0, elongation, ..Position::default() })
    }
}

fn scaled(mut matrix: Entries, unit: f64) -> Entries {
    matrix.entries.iter_mut().for_each(|entry| entry.2 *= unit);
    matrix
}
