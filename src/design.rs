//! The main job: calibrate a law, choose a layout, export the FMU, and shake the layout through it.
//!
//! ```
//! use sma_cosim::design::Job;
//! use sma_cosim::input::study::StudyFile;
//! use sma_cosim::search::{self, Control};
//!
//! let folder = tempfile::tempdir()?;
//! let mut file = StudyFile::read("examples/lab-frame/study.toml".as_ref())?;
//! file.search.wires = Some(2.into());
//! let job = Job::start(file, folder.path())?;
//! let study = &job.study;
//! let placement = search::place(&study.problem, &study.validation, &study.search, &Control::default())?;
//! let design = job.finish(placement)?;
//! assert!(design.comparison.reduction().unwrap() > 0.2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::chain;
use serde::Serialize;
use serde_json::Value;

use crate::analysis::{Analysis, Comparison, WireModel};
use crate::fmu::{ExportOptions, Mapping, WireFmu, export_wire};
use crate::input::study::StudyFile;
use crate::output::{Output, OutputFolder, cannot_encode};
use crate::report::{self, Report};
use crate::search::Placement;
use crate::{Result, Study};

/// The version of the format of `report.json`.
const FORMAT: u32 = 1;

/// How many positions are filled in a study that has no count, no drift limit and no layout of its own.
const BRACES: usize = 4;

/// A design that has its law and waits for its layout. Nothing has been written yet.
pub struct Job {
    /// The study, with its law.
    pub study: Study,
    /// The model file and the FMU of each law.
    laws: Vec<[Output; 2]>,
    figures: Output,
}

/// A finished design.
pub struct Design {
    /// The study, with its law as the FMU that was written.
    pub study: Study,
    /// The search.
    pub placement: Placement,
    /// The chosen layout, run through the FMU, beside the bare structure.
    pub comparison: Comparison,
    /// The files that were written.
    pub files: Vec<PathBuf>,
}

/// The content of `report.json`, in SI.
#[derive(Serialize)]
pub struct Summary<'a> {
    /// The version of this format.
    pub format: u32,
    /// The release that wrote it.
    pub version: &'static str,
    /// The seed of the search.
    pub seed: u64,
    /// Whether the chosen layout is within every limit.
    pub success: bool,
    /// The chosen layout.
    pub positions: &'a [usize],
    /// Its mean sum of peak drifts.
    pub objective_m: f64,
    /// The share by which that is less than the bare structure's.
    pub reduction: Option<f64>,
    /// Those of the fit, the search and both runs.
    pub warnings: Vec<String>,
    /// The first fit, as `sma calibrate` gives it.
    pub calibration: Option<Value>,
    /// The search.
    pub placement: &'a Placement,
    /// The structure with no braces.
    pub bare: &'a Analysis,
    /// The chosen layout, through the FMU.
    pub braced: &'a Analysis,
}

impl Job {
    /// Claims the outputs in `folder`, fits or loads the study's law, and gives it a count of braces if it has none.
    pub fn start(file: StudyFile, folder: &Path) -> Result<Self> {
        let folder = OutputFolder::claim(folder, &file.sources.files)?;
        let law = |number: usize| {
            let stem = if number == 1 { "wire".into() } else { format!("wire-{number}") };
            Ok([folder.file(format!("{stem}.toml"))?, folder.file(format!("{stem}.fmu"))?])
        };
        let (laws, figures) = ((1..=file.models.len()).map(law).collect::<Result<_>>()?, folder.file("report.json")?);
        let mut study = Study::new(file)?;
        if study.search.wires.is_none() && study.search.drift_limit.is_none() {
            study.search.wires = Some(if study.braces.is_empty() { BRACES } else { study.braces.len() }.into());
        }
        Ok(Self { study, laws, figures })
    }

    /// Writes `wire.toml` and `wire.fmu`, runs the chosen layout through that FMU, and writes `report.json`.
    /// A second law goes to `wire-2.toml` and `wire-2.fmu`, and so on.
    ///
    /// Someone else's FMU has no law to export, and is run as it is. If no layout may win, the structure stays bare.
    pub fn finish(self, placement: Placement) -> Result<Design> {
        let (mut study, mut files) = (self.study, Vec::new());
        let models = study.problem.wires.iter_mut().flat_map(|wires| &mut wires.models);
        for (named, [model_file, fmu]) in models.zip(&self.laws) {
            let Some(model) = named.model.model() else { continue };
            model_file.write(model.to_toml())?;
            fmu.write(export_wire(model, &ExportOptions::default())?)?;
            files.extend([model_file.path(), fmu.path()].map(PathBuf::from));
            named.model = WireModel::Fmu(Arc::new(WireFmu::open(fmu.path(), &Mapping::default())?));
        }
        files.push(self.figures.path().into());
        let layout = placement.chosen().map_or(&[][..], |choice| &choice.positions);
        let comparison =
            Comparison::run(&study.problem, &study.problem.braces(layout)?).map_err(|error| study.locate(error))?;
        let design = Design { study, placement, comparison, files };
        self.figures
            .write(serde_json::to_string_pretty(&design.summary()).map_err(cannot_encode("report.json"))? + "\n")?;
        Ok(design)
    }
}

impl Design {
    /// An error if no layout meets the limits, or the chosen one fails.
    pub fn success(&self) -> Result<()> {
        self.placement.success().and(self.comparison.braced.status.success())
    }

    /// Those of the fit, the search and both runs.
    pub fn warnings(&self) -> Vec<String> {
        let fit = self.study.calibrations.iter().flat_map(|fit| fit.warnings.iter().map(ToString::to_string));
        let runs = self.comparison.warnings();
        chain!(fit, report::search::warnings_beside(&self.placement, &runs), runs).collect()
    }

    /// What `report.json` holds.
    pub fn summary(&self) -> Summary<'_> {
        let Comparison { bare, braced } = &self.comparison;
        Summary {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION"),
            seed: self.placement.seed,
            success: self.success().is_ok(),
            positions: &braced.positions,
            objective_m: braced.mean.objective_m,
            reduction: self.comparison.reduction(),
            warnings: self.warnings(),
            calibration: self.study.calibrations.first().map(report::fit::json),
            placement: &self.placement,
            bare,
            braced,
        }
    }

    /// Its report.
    pub fn report(&self, title: String) -> Report {
        let report = Report::new(title).comparison(&self.study.problem, &self.comparison).search(&self.placement);
        self.study.calibrations.iter().fold(report, |report, fit| report.calibration(std::slice::from_ref(fit)))
    }
}
