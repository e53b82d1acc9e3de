//! Histories as CSV.

use itertools::Itertools;

use crate::Result;
use crate::analysis::{Analysis, Energy, History};
use crate::output::csv_file;

/// Every record's history in one table, in SI. The first column numbers the record from 1, in the study's order
/// and case by case.
pub fn histories_csv(analysis: &Analysis) -> Result<Vec<u8>> {
    let positions = analysis.positions.len();
    csv_file("the histories", |writer| {
        writer.write_record(header(analysis))?;
        for (number, record) in (1_usize..).zip(&analysis.records) {
            let Some(history) = &record.history else { continue };
            for index in 0..history.time.len() {
                let temperatures =
                    (0..positions).map(|wire| history.temperatures.get(wire).map(|column| column[index]));
                writer.serialize((number, row(history, index), temperatures.collect_vec()))?;
            }
        }
        Ok(())
    })
}

fn header(analysis: &Analysis) -> Vec<String> {
    let positions = analysis.positions.iter().map(usize::to_string).collect_vec();
    let groups = [
        ("ground", &analysis.axes, "_m_s2"),
        ("base_shear", &analysis.axes, "_n"),
        ("drift", &analysis.storeys, "_m"),
        ("acceleration", &analysis.storeys, "_m_s2"),
        ("strain", &positions, ""),
        ("force", &positions, "_n"),
    ];
    let grouped = groups.into_iter().flat_map(|(quantity, names, unit)| {
        names.iter().map(move |name| format!("{quantity}_{}{unit}", name.to_lowercase().replace(' ', "_")))
    });
    let energies = Energy::PARTS.map(String::from);
    let temperatures = positions.iter().map(|position| format!("temperature_{position}_k"));
    ["record", "time_s"].map(String::from).into_iter().chain(grouped).chain(energies).chain(temperatures).collect()
}

fn row(history: &History, index: usize) -> Vec<f64> {
    let History { time, ground, base_shears, drifts, accelerations, strains, forces, energies, .. } = history;
    let columns = [ground, base_shears, drifts, accelerations, strains, forces].into_iter().flatten();
    [time].into_iter().chain(columns).map(|column| column[index]).chain(energies[index].parts()).collect()
}
