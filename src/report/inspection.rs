//! What a file was read as: for a terminal, as JSON, and as a chart.

use std::fmt;

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::number::{short, span};
use super::page::Block;
use super::words::yes_or_no;
use super::{Report, Table};
use crate::calibrate::TensileTest;
use crate::chart::{Chart, Pen, STRAIN_AXIS, STRESS_AXIS};
use crate::fmu::Description;
use crate::input::study::StudyFile;
use crate::input::{History, RecordFile};
use crate::law::{Model, Specimen};
use crate::series::{bounds, highest};
use crate::structure::Entries;
use crate::units::{GRAVITY, ZERO_CELSIUS};

/// A table and a chart show this many cycles, and the last.
const SHOWN_CYCLES: usize = 5;

/// What a file was read as. It serialises in SI, and displays in engineering units.
#[derive(Debug, Default, Serialize)]
pub struct Inspection {
    #[serde(flatten)]
    figures: Map<String, Value>,
    /// What was left out or assumed in reading.
    pub notes: Vec<String>,
    #[serde(skip)]
    lines: Vec<(&'static str, String)>,
    #[serde(skip)]
    details: Vec<String>,
    /// A picture of the content, where it has one.
    #[serde(skip)]
    pub chart: Option<Chart>,
}

impl Inspection {
    fn of(kind: &str, in_words: impl Into<String>) -> Self {
        let mut inspection = Self::default();
        inspection.add("kind", Some(kind), "read as", |_| in_words.into());
        inspection
    }

    /// A figure under its JSON `key`, and under `label` as `show` words it, unless it is absent.
    fn add<T: Serialize>(&mut self, key: &str, value: Option<T>, label: &'static str, show: impl FnOnce(T) -> String) {
        self.figures.insert(key.into(), json!(value));
        self.lines.extend(value.map(|value| (label, show(value))));
    }

    fn add_all(&mut self, fields: &impl Serialize) {
        if let Value::Object(figures) = json!(fields) {
            self.figures.extend(figures);
        }
    }

    fn add_specimen(&mut self, specimen: &Specimen) {
        let in_mm = |metres: f64| format!("{} mm", short(metres * 1e3));
        self.add("diameter_m", specimen.diameter.map(|size| size.0), "diameter", in_mm);
        self.add("length_m", specimen.length.map(|size| size.0), "gauge length", in_mm);
    }

    fn add_temperatures(&mut self, range: Option<[f64; 2]>) {
        self.add("temperature_k", range, "temperature", |range| {
            format!("{} C", span(range.map(|kelvin| kelvin - ZERO_CELSIUS)))
        });
    }

    /// A ground motion.
    pub fn record(file: &RecordFile) -> Self {
        let (record, name) = (&file.record, &file.channels[file.channel]);
        let mut it = Self::of("record", "a ground motion");
        it.add("format", Some(file.format), "format", String::from);
        it.add("channel", Some(file.channel + 1), "channel", |number| {
            format!("{number} of {}: {name}", file.channels.len())
        });
        it.add("channels", Some(&file.channels).filter(|all| all.len() > 1), "channels", |all| all.join(", "));
        it.add("unit", file.unit.as_deref(), "unit", String::from);
        it.add("samples", Some(record.acceleration.len()), "samples", |count| count.to_string());
        it.add("step_s", Some(record.step), "step", |step| format!("{} s", short(step)));
        it.add("duration_s", Some(record.duration()), "duration", |duration| format!("{} s", short(duration)));
        it.add("peak_m_s2", Some(record.peak()), "peak", |peak| {
            format!("{} m/s² ({} g)", short(peak), short(peak / GRAVITY))
        });
        let points =
            record.acceleration.iter().enumerate().map(|(index, value)| (index as f64 * record.step, value / GRAVITY));
        it.chart = Some(Chart::new("Ground motion", "Time (s)", "Acceleration (g)").with("", Pen::Line(0), points));
        Self { notes: file.notes.iter().map(ToString::to_string).collect(), ..it }
    }

    /// A tensile test, or a history.
    pub fn test(history: &History) -> Self {
        let range = |column: &Option<Vec<f64>>| bounds(column.iter().flatten().copied());
        let peak = |column: &Option<Vec<f64>>| range(column).map(|[_, high]| high);
        let mut it = Self::of("test", "a tensile test or a history");
        it.notes.clone_from(&history.notes);
        it.add("samples", Some(history.rows), "rows", |count| count.to_string());
        let kept = history.strain.as_ref().map_or(history.rows, Vec::len);
        it.add("rows_left_out", Some(history.rows - kept), "left out", |count| count.to_string());
        let duration = range(&history.time).map(|[start, end]| end - start);
        it.add("duration_s", duration, "duration", |duration| format!("{} s", short(duration)));
        it.add("peak_strain", peak(&history.strain), "peak strain", percent);
        it.add("peak_stress_pa", peak(&history.stress), "peak stress", in_mpa);
        it.add_temperatures(range(&history.temperature));
        it.add_specimen(&history.specimen);

        let mut table = Table::new(["quantity", "column", "heading", "unit", "range"]);
        for read in history.columns.iter().sorted_by_key(|read| read.number) {
            let unit = if read.unit_inferred { format!("{} (inferred)", read.unit) } else { read.unit.clone() };
            table.row([read.quantity, &read.number.to_string(), &read.heading, &unit, &span(read.range)]);
        }
        it.details.push(table.to_string());
        it.figures.insert("columns".into(), json!(history.columns));
        it.chart = history_chart(history);
        if history.strain.is_some() && history.stress.is_some() {
            it.add_cycles(&history.clone().into());
        }
        it
    }

    fn add_cycles(&mut self, test: &TensileTest) {
        let (cycles, notes) = test.cycles().map_or_else(
            |error| (Vec::new(), vec![error.cause]),
            |all| (all.cycles, all.notes.iter().map(ToString::to_string).collect()),
        );
        self.notes.extend(notes);
        self.add("cycles", Some(cycles.len()), "cycles", |count| count.to_string());
        let outside = test.strain.len().saturating_sub(cycles.iter().map(|cycle| cycle.rows.len()).sum());
        let outside = Some(outside).filter(|_| !cycles.is_empty());
        self.add("rows_outside_cycles", outside, "outside cycles", |count| {
            format!("{count} rows of warm-up, rest or slack")
        });

        let (mut table, mut listed) =
            (Table::new(["cycle", "rows", "peak strain", "peak stress", "zero at"]), Vec::new());
        for (index, cycle) in cycles.iter().enumerate() {
            let stress = &test.stress[cycle.rows.clone()];
            let [strain_peak, stress_peak] = [&cycle.strain, stress].map(highest);
            listed.push(json!({
                "samples": stress.len(),
                "peak_strain": strain_peak,
                "peak_stress_pa": stress_peak,
                "strain_offset": cycle.strain_offset,
            }));
            if index < SHOWN_CYCLES || index + 1 == cycles.len() {
                let (name, zero) = ((index + 1).to_string(), percent(cycle.strain_offset));
                table.row([&name, &stress.len().to_string(), &percent(strain_peak), &in_mpa(stress_peak), &zero]);
                let points = cycle.rows.clone().map(|row| (test.strain[row], test.stress[row]));
                let pen = Pen::Line(index.min(SHOWN_CYCLES));
                self.chart = self.chart.take().map(|chart| chart.with_loop(format!("cycle {name}"), pen, points));
            }
        }
        self.figures.insert("cycle_peaks".into(), listed.into());
        self.details.extend((!cycles.is_empty()).then(|| table.to_string()));
    }

    /// A study.
    pub fn study(study: &StudyFile) -> Self {
        let (mut it, summary) = (Self::of("study", "a study"), study.summary());
        it.add_all(&summary);
        it.details.push(summary.to_string());
        Self { notes: study.sources.notes.clone(), ..it }
    }

    /// A wire model.
    pub fn model(model: &Model) -> Self {
        let mut it = Self::of("model", "a wire model");
        it.add_model(model);
        it
    }

    fn add_model(&mut self, model: &Model) {
        let tested_strain = model.tested.as_ref().map(|tested| tested.strain);
        self.add("law", Some(model.law.name()), "law", String::from);
        self.add("format", Some(model.format), "format", |format| format.to_string());
        self.add("safe", Some(model.law.is_safe()), "safe on any history", yes_or_no);
        self.add_specimen(&model.specimen);
        self.add("tested_strain", tested_strain, "tested strain", percent);
        self.add("rate_per_s", model.tested_rates(), "strain rate", |range| format!("{} /s", span(range)));
        self.add_temperatures(model.tested_temperatures());
        self.add("tests", model.fit.as_ref().map(|fit| &fit.files), "fitted to", |files| files.join(", "));
        self.add("relative_rmse", model.fit.as_ref().map(|fit| fit.relative_rmse), "error, of peak stress", percent);
        self.chart = model.law.is_safe().then(|| Chart::of_law(model));
    }

    /// An FMU, with its wire model if it has one.
    pub fn fmu(fmu: &Description) -> Self {
        let mut it = Self::of("fmu", format!("an FMU of FMI {}", fmu.fmi_version));
        it.add_all(fmu);
        it.lines.extend([
            ("name", fmu.model_name.clone()),
            ("exported by", fmu.generation_tool.clone()),
            ("platforms", fmu.platforms.join(", ")),
            ("co-simulation", yes_or_no(fmu.co_simulation)),
            ("model exchange", yes_or_no(fmu.model_exchange)),
            ("rolls back", yes_or_no(fmu.rolls_back)),
        ]);
        fmu.model.iter().for_each(|model| it.add_model(model));
        let mut table = Table::new(["variable", "causality", "unit", "start"]);
        for variable in &fmu.variables {
            let [unit, start] = [&variable.unit, &variable.start].map(|text| text.as_deref().unwrap_or_default());
            table.row([&variable.name, &variable.causality, unit, start]);
        }
        it.details.push(table.to_string());
        it
    }

    /// A symmetric matrix.
    pub fn matrix(matrix: &Entries) -> Self {
        let mut it = Self::of("matrix", "a symmetric matrix");
        it.add("size", Some(matrix.size), "size", |size| format!("{size} by {size}"));
        it.add("entries", Some(matrix.entries.len()), "entries in its lower triangle", |count| count.to_string());
        it.add("diagonal", bounds(matrix.diagonal()), "diagonal", span);
        it
    }
}

impl Report {
    /// Adds what a file was read as.
    pub fn inspection(self, inspection: &Inspection) -> Self {
        let read_as = inspection.lines.first().map_or("", |(_, words)| words);
        let blocks = [Block::Code(inspection.to_string()), Block::charts("content", inspection.chart.clone())];
        self.says(format!("The file was read as {read_as}."), true).warnings(&inspection.notes).with(blocks)
    }
}

fn percent(fraction: f64) -> String {
    format!("{} %", short(100.0 * fraction))
}

fn in_mpa(stress: f64) -> String {
    format!("{} MPa", short(stress / 1e6))
}

/// Stress against strain, or whichever there is against time or row.
fn history_chart(history: &History) -> Option<Chart> {
    let scaled = |column: &Option<Vec<f64>>, factor: f64| {
        Some(column.as_ref()?.iter().map(|value| value * factor).collect_vec())
    };
    let rows = || ("Row", (1..=history.rows).map(|row| row as f64).collect());
    let clock = history.time.clone().map_or_else(rows, |time| ("Time (s)", time));
    let ((x_label, x), (y_label, y)) = match (scaled(&history.strain, 100.0), scaled(&history.stress, 1e-6)) {
        (Some(strain), Some(stress)) => ((STRAIN_AXIS, strain), (STRESS_AXIS, stress)),
        (Some(strain), None) => (clock, (STRAIN_AXIS, strain)),
        (None, stress) => (clock, (STRESS_AXIS, stress?)),
    };
    let title = history.file.file_name().unwrap_or_default().to_string_lossy();
    Some(Chart::new(title, x_label, y_label).with("as read", Pen::Reference, x.into_iter().zip(y)))
}

impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.lines.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
        self.lines.iter().try_for_each(|(label, value)| writeln!(f, "{label:<width$}  {value}"))?;
        self.details.iter().try_for_each(|detail| write!(f, "\n{detail}"))
    }
}
