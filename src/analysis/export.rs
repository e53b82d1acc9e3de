//! A braced structure, made ready to go into an FMU.

use itertools::Itertools;

use super::brace::positions_of;
use super::refine::refine_among;
use super::{Analysis, Brace, Keep, Motion, Problem, Response, Simulator};
use crate::Result;
use crate::fmu::{self, Bracing, ExportError, ExportOptions, GroundMotion, Port, Samples, Structure};
use crate::solver::Plant;

/// What to take of a study. A case or a record is chosen by its name in results, or by its number from 1.
#[derive(Debug, Clone, Copy, Default)]
pub struct Selection<'a> {
    /// The positions that take a force from outside. With a list, even an empty one, the floors do too.
    pub ports: Option<&'a [usize]>,
    /// The case of an envelope. By default the one that governs.
    pub case: Option<&'a str>,
    /// By default the one that ends worst in that case, or else that with the largest sum of peak drifts.
    pub record: Option<&'a str>,
}

/// A structure in one case, with the modes and the step that suit its problem's motions.
#[derive(Debug, Clone, PartialEq)]
pub struct Extract {
    /// The structure.
    pub structure: Structure,
    /// The name of the case, in an envelope.
    pub case: Option<String>,
    /// The record, which ends where the structure collapses.
    pub motion: GroundMotion,
    /// How the structure fared under that.
    pub response: Response,
}

/// The FMU of the structure with the braces of `layout`: ground acceleration in; drifts, floor accelerations and wire
/// forces out. See [`Problem::extract`] for more.
pub fn export_structure(problem: &Problem, layout: &[Brace], options: &ExportOptions) -> Result<Vec<u8>> {
    fmu::export_structure(problem.extract(layout, Selection::default())?.structure, options)
}

impl Problem {
    /// Shakes the structure with the braces of `layout`, and takes out what its FMU or its system needs.
    pub fn extract(&self, layout: &[Brace], selection: Selection) -> Result<Extract> {
        let wires = self.wires.as_ref().filter(|_| !layout.is_empty());
        if wires.is_some_and(|wires| wires.models.iter().any(|named| named.model.model().is_none())) {
            return Err(ExportError::ForeignWire.into());
        }
        let (cases, ports) =
            (wires.map(|wires| wires.cases()).unwrap_or_default(), selection.ports.unwrap_or_default());
        let names = cases.iter().map(|case| case.name.as_str()).filter(|name| !name.is_empty()).collect_vec();
        let case = selection.case.map(|given| find("case", given, &names)).transpose()?;
        let records = self.motions.iter().map(|motion| motion.name.as_str()).collect_vec();
        let record = selection.record.map(|given| find("record", given, &records)).transpose()?;
        self.check_positions(ports)?;

        let positions = positions_of(layout).into_iter().chain(ports.iter().copied()).unique().collect_vec();
        let (simulator, responses) = refine_among(self, &positions, layout, Keep::Peaks)?;
        let Analysis { governing_case, records: responses, .. } = Analysis::new(&simulator, layout, responses);
        let case = case.or(names.iter().position(|&name| Some(name) == governing_case.as_deref())).unwrap_or(0);
        let runs = case * records.len()..(case + 1) * records.len();
        let (suite, step) =
            (&responses[runs.clone()], simulator.steps[runs].iter().copied().fold(f64::INFINITY, f64::min));
        let worse = |a: &&Response, b: &&Response| {
            a.status.cmp(&b.status).then(a.figures.objective_m.total_cmp(&b.figures.objective_m))
        };
        let record = record.or(suite.iter().position_max_by(worse)).unwrap_or(0);

        let bracing = wires.zip(cases.get(case)).and_then(|(wires, case)| {
            Some(Bracing {
                exposure: case.exposure,
                strain_limit: wires.strain_limit,
                model: case.model.model()?.clone(),
            })
        });
        let structure = Structure {
            step,
            wires: bracing,
            braces: simulator.install(layout)?,
            ports: selection.ports.map(|ports| open_ports(&simulator, ports)),
            plant: Plant::clone(&simulator.plant),
        };
        let motion = ground_motion(&simulator, &self.motions[record], suite[record].collapse_time_s);
        Ok(Extract {
            structure,
            case: names.get(case).map(|&name| name.into()),
            motion,
            response: suite[record].clone(),
        })
    }
}

/// The index among `names` of the one that is `given`, by name or by number.
fn find(what: &'static str, given: &str, names: &[&str]) -> Result<usize, ExportError> {
    let by_number = || given.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < names.len());
    names.iter().position(|&name| name == given).or_else(by_number).ok_or_else(|| ExportError::NoSuch {
        what,
        given: given.into(),
        known: names.iter().map(|name| format!("`{name}`")).join(", "),
    })
}

fn open_ports(simulator: &Simulator, positions: &[usize]) -> Vec<Port> {
    let open = |&position: &usize| {
        let port = simulator.positions.iter().position(|&known| known == position)?;
        Some(Port::open(position, port, simulator.problem.structure.positions[position - 1].length))
    };
    positions.iter().filter_map(open).collect()
}

fn ground_motion(simulator: &Simulator, motion: &Motion, collapse_time: Option<f64>) -> GroundMotion {
    let samples = |&axis: &_| {
        let record = motion.along(axis);
        Samples {
            axis: axis.to_string(),
            step: record.map_or(motion.sampling(), |record| record.step),
            acceleration: record.iter().flat_map(|record| &record.acceleration).map(|a| motion.scale * a).collect(),
        }
    };
    let duration = collapse_time.map_or(motion.duration, |time| time.min(motion.duration));
    GroundMotion { name: motion.name.clone(), duration, axes: simulator.axes.iter().map(samples).collect() }
}
