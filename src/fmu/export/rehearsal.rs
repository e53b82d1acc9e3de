//! Finding a system's step, by running it as the plainest importer would.

use itertools::Itertools;

use super::system::{Diagram, End, Part};
use crate::Result;
use crate::fmu::runtime::{Device, device_for};
use crate::fmu::variables::Variable;
use crate::series::largest;

/// The outputs that are compared, by how their names start, and the share of its peak by which the lag may change each.
const TOLERANCES: [(&[&str], f64); 3] =
    [(&["drift"], 0.005), (&["wire_force", "force"], 0.005), (&["floor_acceleration"], 0.01)];

/// A peak that is under this share of the largest of its kind is judged against that share.
const SMALL: f64 = 0.2;

/// A response that is chaotic agrees at no step, and an importer takes minutes for so many.
const MAX_HALVINGS: usize = 6;
const MAX_STEPS: usize = 1_000_000;

/// The longest step, from `step` down, at which the lag changes no peak of note, and whether one was found.
///
/// For a step, `diagrams` gives the structure with its wires inside, and with them outside.
pub(super) fn safe_step(
    diagrams: impl Fn(f64) -> Result<[Diagram; 2]>,
    mut step: f64,
    duration: f64,
) -> Result<(f64, bool)> {
    let mut halvings = 0;
    loop {
        let ([whole, coupled], steps) = (diagrams(step)?, (duration / step).round() as usize);
        let (exact, lagged) = rayon::join(|| peaks(&whole, step, steps), || peaks(&coupled, step, steps));
        // A step that is too long may also make the system diverge.
        let is_safe = lagged.as_ref().is_ok_and(|lagged| exact.as_ref().is_ok_and(|exact| agree(exact, lagged)));
        if is_safe || halvings == MAX_HALVINGS || 2 * steps > MAX_STEPS {
            return exact.and(lagged).map(|_| (step, is_safe));
        }
        (step, halvings) = (step / 2.0, halvings + 1);
    }
}

/// For each kind of [`TOLERANCES`], the peak of each output.
type Peaks = [Vec<f64>; TOLERANCES.len()];

fn agree(exact: &Peaks, lagged: &Peaks) -> bool {
    exact.iter().zip(lagged).zip(TOLERANCES).all(|((exact, lagged), (_, tolerance))| {
        let least = SMALL * largest(exact);
        exact.iter().zip_eq(lagged).all(|(exact, lagged)| (lagged - exact).abs() <= tolerance * exact.max(least))
    })
}

/// Jacobi's scheme: all the parts step with the outputs of the step before, and in the first step with zeros.
fn peaks(diagram: &Diagram, step: f64, steps: usize) -> Result<Peaks> {
    let mut parts: Vec<_> = diagram.parts.iter().map(Running::start).try_collect()?;
    let mut watched = TOLERANCES.map(|(names, _)| ends(diagram, names).map(|end| (end, 0.0_f64)).collect_vec());
    diagram.connections.iter().for_each(|&[_, (part, input)]| parts[part].known[input] = 0.0);
    for _ in 0..steps {
        parts.iter_mut().try_for_each(|part| part.step(step))?;
        for ((part, output), peak) in watched.iter_mut().flatten() {
            *peak = peak.max(parts[*part].get(*output).abs());
        }
        for &[(from, output), (to, input)] in &diagram.connections {
            parts[to].known[input] = parts[from].get(output);
        }
    }
    Ok(watched.map(|kind| kind.into_iter().map(|(_, peak)| peak).collect()))
}

/// The variables whose names start with any of `names`.
fn ends(diagram: &Diagram, names: &[&str]) -> impl Iterator<Item = End> {
    let is_named = move |variable: &Variable| names.iter().any(|name| variable.name.starts_with(name));
    let parts = diagram.parts.iter().enumerate();
    parts.flat_map(move |(index, part)| part.variables.iter().positions(is_named).map(move |found| (index, found)))
}

struct Running {
    device: Box<dyn Device>,
    known: Vec<f64>,
    memory: Vec<f64>,
    next: Vec<f64>,
}

impl Running {
    fn start(part: &Part) -> Result<Self> {
        let (mut device, known) = (device_for(part.content.clone())?, part.variables.iter().map_while(Variable::start));
        let (known, mut memory) = (known.collect_vec(), vec![0.0; device.memory()]);
        device.start(&known, &mut memory)?;
        Ok(Self { device, known, next: memory.clone(), memory })
    }

    fn step(&mut self, step: f64) -> Result<()> {
        self.device.advance(&self.memory, &self.known, step, &mut self.next)?;
        std::mem::swap(&mut self.memory, &mut self.next);
        Ok(())
    }

    fn get(&self, output: usize) -> f64 {
        self.device.output(output, &self.known, &self.memory)
    }
}
