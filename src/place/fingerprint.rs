//! A hash of all that decides a search's answer, which ties checkpoints and shards to their study.

use std::fmt::Debug;

use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::Options;
use crate::master::{Motion, Problem, WireModel, Wires};
use crate::{InputError, Result};

/// Names, paths, comments and the shard are left out.
pub(super) fn of(problem: &Problem, validation: &[Motion], options: &Options) -> Result<String> {
    let Problem { structure, damping, wires, motions, settings } = problem;
    let unnamed = |motions: &[Motion]| {
        motions.iter().map(|motion| Motion { name: String::new(), ..motion.clone() }).collect_vec()
    };
    let (options, wires) = (Options { shard: None, ..options.clone() }, wires.as_ref().map(of_wires).transpose()?);
    let version = env!("CARGO_PKG_VERSION");
    Ok(hash(&(version, structure, damping, settings, wires, unnamed(motions), unnamed(validation), options)))
}

fn of_wires(wires: &Wires) -> Result<String> {
    let Wires { diameter, count, length, prestrain, slack, rate, temperature, .. } = wires;
    let Wires { model, strain_limit, rupture_strain, exact_chord, .. } = wires;
    let law = model.model().map(|model| (&model.law, model.conditions(*rate, *temperature)));
    let archive = match model {
        WireModel::Native(_) => None,
        WireModel::Fmu(fmu) => Some(digest(std::fs::read(fmu.path()).map_err(|e| InputError::new(fmu.path(), e))?)),
    };
    let bundle = (diameter, count, length, prestrain, slack, rate, temperature);
    Ok(hash(&(law, archive, bundle, strain_limit, rupture_strain, exact_chord)))
}

/// `Debug` prints every digit of a number.
pub(super) fn hash(value: &impl Debug) -> String {
    digest(format!("{value:?}"))
}

/// The first 64 bits of the SHA-256.
pub(crate) fn digest(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes)[..8].iter().map(|byte| format!("{byte:02x}")).join("")
}
