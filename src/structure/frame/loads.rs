//! A frame's masses and weights.

use super::Frame;
use crate::InvalidValue;
use crate::structure::model::{Member, StructuralModel};
use crate::structure::vector::{UP, norm};

/// Beams may take this much more than the frame's share of a floor's weight, as a rounded load would.
const ROUNDING: f64 = 1.01;

/// Gives the nodes their masses and loads, and the columns their P-Delta.
pub(super) fn apply(frame: &Frame, model: &mut StructuralModel) -> Result<(), InvalidValue> {
    let mut own_masses = vec![0.0; model.nodes.len()];
    let mut on_beams = vec![0.0; model.nodes.len()];
    for member in &model.members {
        let half = norm(model.chord(member.ends)) / 2.0;
        for node in member.ends {
            own_masses[node] += member.steel.density * member.section.area * half;
            on_beams[node] += member.load * half;
        }
    }
    // The weight over each node, with that which leans on it. It passes down the columns, floor by floor.
    let mut carried = vec![0.0; model.nodes.len()];
    for floor in (frame.foundation() + 1..=frame.storeys.len() as i64).rev() {
        let nodes = frame.grid.floor(0).map(|in_plan| frame.node(in_plan, floor));
        let nodes: Vec<_> = nodes.filter(|&node| !model.nodes[node].fixed[UP]).collect();
        InvalidValue::unless(!nodes.is_empty(), "structure.columns", format_args!("leave out all of storey {floor}"))?;

        let (storey, share) = (frame.storey(floor), 1.0 / nodes.len() as f64);
        let mass = storey.node_mass + share * storey.floor_mass;
        let weight = frame.gravity.weight(mass, floor.max(1) as usize - 1, share);
        let (borne, by_beams) =
            ((1.0 - frame.leaning_share) * weight, share * nodes.iter().map(|&node| on_beams[node]).sum::<f64>());
        let [beams, whole] = [by_beams, borne].map(|each| each / share / 1e3);
        let cause = format_args!(
            "put {beams:.0} kN on floor {floor}, of whose weight the frame bears only {whole:.0} kN: add the rest as `floor_loads`"
        );
        InvalidValue::unless(by_beams <= ROUNDING * borne, "structure.beam_loads", cause)?;

        for &index in &nodes {
            let (node, own) = (&mut model.nodes[index], own_masses[index]);
            node.mass = [own + mass, own + (1.0 - frame.leaning_share) * mass, own + mass];
            node.load = own * frame.gravity.acceleration + borne - by_beams;
            carried[index] += node.load + on_beams[index] + weight - borne;
        }
        if frame.gravity.p_delta {
            pass_down(model, &nodes, &mut carried);
        }
    }
    Ok(())
}

/// Each column under these `nodes` of a floor carries its own node's weight, and a share of those with no column.
fn pass_down(model: &mut StructuralModel, nodes: &[usize], carried: &mut [f64]) {
    let is_under = |member: &&mut Member| member.is_column && nodes.binary_search(&member.ends[1]).is_ok();
    let mut columns: Vec<_> = model.members.iter_mut().filter(is_under).collect();
    let supported: f64 = columns.iter().map(|column| carried[column.ends[1]]).sum();
    let transferred = (nodes.iter().map(|&node| carried[node]).sum::<f64>() - supported) / columns.len() as f64;
    for column in &mut columns {
        column.p_delta_load = carried[column.ends[1]] + transferred;
        carried[column.ends[0]] += column.p_delta_load;
    }
}
