//! A study as a system of FMUs (SSP 1.0): its record, its structure, and the wires of each brace.
//!
//! An importer passes each value on a step late, so that a bare force would act as negative damping. Each wire therefore
//! gives its tangent too, and the structure carries the force along that to its own elongation. The lag then errs only
//! where a wire turns a corner of its loop.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::description::Timing;
use super::{ExportError, ExportOptions, export, pack, rehearsal, ssd};
use crate::Result;
use crate::fmu::content::{Content, Fitting};
use crate::fmu::runtime::device_for;
use crate::fmu::variables::Variable;
use crate::fmu::{Bracing, Drive, GroundMotion, Port, Structure};
use crate::output::cannot_encode;
use crate::solver::{Installed, Stepper, WireSource, WireState};

/// The names of the components. The wires are `wire_5` and so on, by position.
const GROUND: &str = "ground";
pub(super) const STRUCTURE: &str = "structure";

/// An SSP, and how to run it.
#[derive(Debug, Clone, PartialEq)]
pub struct System {
    /// The archive.
    pub bytes: Vec<u8>,
    /// The communication step, s.
    pub step: f64,
    /// Whether the lag was found to do no harm at that step.
    pub is_safe: bool,
}

/// FMUs and their connections.
pub(super) struct Diagram {
    pub parts: Vec<Part>,
    /// From an output to an input.
    pub connections: Vec<[End; 2]>,
}

pub(super) struct Part {
    pub name: String,
    pub content: Content,
    pub variables: Vec<Variable>,
}

/// The index of a part, and the value reference of one of its variables.
pub(super) type End = (usize, usize);

/// The system of `structure` under `motion`, with each of its braces as an FMU of its own.
pub fn export_system(structure: &Structure, motion: &GroundMotion, options: &ExportOptions) -> Result<System> {
    options.refuse_force()?;
    if structure.ports.is_some() {
        return Err(ExportError::SystemPorts.into());
    }
    let name = options.name_or("sma_system")?;
    let at = |step| Structure { step, ..structure.clone() };
    let diagrams = |step| Ok([Diagram::whole(at(step), motion)?, Diagram::coupled(at(step), motion)?]);
    let (step, is_safe) = rehearsal::safe_step(diagrams, structure.step, motion.duration)?;

    let (diagram, timing) = (Diagram::coupled(at(step), motion)?, Timing { step, stop: motion.duration });
    let fmu = |part: &Part| export(&part.content, &format!("sma_{}", part.name), options, Some(timing));
    let fmus: Vec<_> = diagram.parts.par_iter().map(fmu).collect::<Result<_>>()?;
    let texts = ssd::files(name, &diagram, timing, structure.step).map_err(cannot_encode("the system"))?;
    let texts = texts.iter().map(|(path, text)| (path.to_string(), text.as_bytes()));
    let files = texts.chain(diagram.parts.iter().zip(&fmus).map(|(part, fmu)| (part.source(), &fmu[..])));
    Ok(System { bytes: pack(&files.collect_vec()).map_err(cannot_encode("the system"))?, step, is_safe })
}

impl Part {
    /// Where its FMU lies in the archive.
    pub fn source(&self) -> String {
        format!("resources/{}.fmu", self.name)
    }
}

impl Diagram {
    /// The record, and the structure with whatever wires it has inside.
    fn whole(structure: Structure, motion: &GroundMotion) -> Result<Self> {
        let mut diagram = Self { parts: Vec::new(), connections: Vec::new() };
        diagram.add(GROUND.into(), Content::Ground(motion.clone()))?;
        diagram.add(STRUCTURE.into(), Content::Structure(Box::new(structure)))?;
        for axis in diagram.parts[0].variables.clone() {
            diagram.connect([(GROUND, &axis.name), (STRUCTURE, &axis.name)]);
        }
        Ok(diagram)
    }

    /// The same with the wires outside.
    fn coupled(mut structure: Structure, motion: &GroundMotion) -> Result<Self> {
        let Some(wires) = structure.wires.take() else { return Self::whole(structure, motion) };
        let (ports, fittings): (_, Vec<_>) = at_rest(&structure, &wires)?.into_iter().unzip();
        let braces = std::mem::take(&mut structure.braces);
        let mut diagram = Self::whole(Structure { ports: Some(ports), ..structure }, motion)?;
        for (Installed { position, .. }, fitting) in braces.into_iter().zip(fittings) {
            let (name, fitting) = (format!("wire_{position}"), Some(fitting));
            let model = Box::new(wires.model.clone());
            diagram.add(name.clone(), Content::Wire { drive: Drive::Elongation, model, fitting })?;
            diagram.connect([(STRUCTURE, &format!("port_elongation_{position}")), (&name, "elongation")]);
            for (output, input) in [("force", "force"), ("stiffness", "stiffness"), ("elongation_reached", "reference")]
            {
                diagram.connect([(&name, output), (STRUCTURE, &format!("port_{input}_{position}"))]);
            }
        }
        Ok(diagram)
    }

    fn add(&mut self, name: String, content: Content) -> Result<()> {
        self.parts.push(Part { name, variables: device_for(content.clone())?.variables(), content });
        Ok(())
    }

    /// Each end is the name of a part and that of its variable.
    fn connect(&mut self, ends: [(&str, &str); 2]) {
        let find = |(part, variable): (&str, &str)| {
            let (index, part) = self.parts.iter().find_position(|known| known.name == part)?;
            Some((index, part.variables.iter().position(|known| known.name == variable)?))
        };
        let ends = ends.map(|end| find(end).expect("the devices have the variables that are named here"));
        self.connections.push(ends);
    }
}

/// Both sides of each brace, once the structure has settled under the pre-strain. The port has the secant along which
/// the wires gave way.
fn at_rest(structure: &Structure, wires: &Bracing) -> Result<Vec<(Port, Fitting)>> {
    let kernel = Arc::new(wires.model.kernel(&wires.exposure));
    let source = |_: &_| Ok(WireSource::Native(kernel.clone()));
    let settled = Stepper::new(Arc::new(structure.plant.clone()), &structure.braces, structure.step, source)?;
    let sides = |(&brace, WireState { elongation, force, .. }): (&Installed, WireState)| {
        let prestressed = kernel.advance(&mut kernel.initial_state(), brace.wire.prestrain, kernel.long_ago());
        let pretension = brace.wire.reaction(prestressed).force;
        let secant = if elongation == 0.0 { 0.0 } else { (force - pretension) / elongation };
        let Installed { wire, rupture_strain, .. } = brace;
        let fitting = Fitting { wire, exposure: wires.exposure, at_rest: elongation, rupture_strain };
        (Port { brace, at_rest: Some([pretension, secant]) }, fitting)
    };
    Ok(structure.braces.iter().zip(settled.wires()).map(sides).collect())
}
