//! The parts of a study that take time to read, which a changed copy can often share.

use super::records::{self, RecordTable};
use super::wires::WiresTable;
use super::{ModelSource, Sources, structure};
use crate::Result;
use crate::analysis::Motion;
use crate::input::Document;
use crate::structure::{Damping, Structure};

/// The assembled structure, the scaled motions, and where the laws come from.
pub struct Contents {
    pub structure: Structure,
    pub damping: Damping,
    pub motions: Vec<Motion>,
    pub validation: Vec<Motion>,
    pub models: Vec<ModelSource>,
    pub sources: Sources,
}

impl Contents {
    /// All that they depend on.
    pub const KEYS: [&str; 5] = ["structure", "records", "validation_records", "wires.between", "wires.model"];

    pub(super) fn read(document: &Document, wires: &WiresTable, [seen, unseen]: [&[RecordTable]; 2]) -> Result<Self> {
        let structure::Built { structure, damping, files } = structure::read(document, &wires.between)?;
        let mut sources = Sources { files: [vec![document.path().into()], files].concat(), notes: Vec::new() };
        let first_period =
            |axis| Ok(structure.first_period(axis).map_err(|error| document.error("structure", error))?);
        let validation = records::read(document, "validation_records", unseen, first_period, &mut sources)?;
        let motions = records::read(document, "records", seen, first_period, &mut sources)?;
        let models = wires.model.map_or(Ok(Vec::new()), |_| ModelSource::read_all(document, &mut sources))?;
        Ok(Self { structure, damping, motions, validation, models, sources })
    }
}
