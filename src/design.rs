//! The main job: calibrate a law, choose or size the braces, export the FMU, and shake the structure through it.
//!
//! ```
//! use sma_cosim::design::Job;
//! use sma_cosim::input::study::StudyFile;
//! use sma_cosim::search::Control;
//!
//! let folder = tempfile::tempdir()?;
//! let mut file = StudyFile::read("examples/lab-frame/study.toml".as_ref())?;
//! file.search.wires = Some(2.into());
//! let job = Job::start(file, folder.path())?;
//! let search = job.search(&Control::default())?;
//! let design = job.finish(search)?;
//! assert!(design.comparison.reduction().unwrap() > 0.2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::{Itertools, chain};
use serde::Serialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use toml_edit::{Array, InlineTable};

use crate::analysis::{Analysis, BraceCheck, Comparison, WireModel};
use crate::fmu::{ExportOptions, Mapping, WireFmu, export_wire};
use crate::input::Replacement;
use crate::input::study::StudyFile;
use crate::output::{Output, OutputFolder, json_file};
use crate::report::{self, Report, response};
use crate::search::{self, Control, Placement, Search, Sizing};
use crate::{Result, Study};

/// The version of the format of `report.json`.
const FORMAT: u32 = 1;

/// How many positions are filled in a study that has no count, no drift limit and no layout of its own.
const DEFAULT_BRACES: usize = 4;

/// A design that has its law and waits for its layout. Nothing has been written yet.
pub struct Job {
    /// The study, with its law.
    pub study: Study,
    outputs: Outputs,
}

/// The places for a design's files.
struct Outputs {
    /// The model file and the FMU of each law.
    laws: Vec<[Output; 2]>,
    summary: Output,
    /// If the braces are to be sized.
    sized: Option<SizedFiles>,
}

/// The places for a sized study and its brace schedule.
pub struct SizedFiles {
    study: Output,
    schedule: Output,
}

/// A finished design.
pub struct Design {
    /// The study, with its law as the FMU that was written.
    pub study: Study,
    /// The search.
    pub search: Search,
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
    /// The mass of its wires.
    pub wire_mass_kg: f64,
    /// Its brace schedule.
    pub braces: &'a [BraceCheck],
    /// Its mean sum of peak drifts.
    pub objective_m: f64,
    /// The share by which that is less than the bare structure's.
    pub reduction: Option<f64>,
    /// Those of the fit, the search and the braced run.
    pub warnings: Vec<String>,
    /// The first fit, as `sma calibrate` gives it.
    pub calibration: Option<Value>,
    /// The search for a layout of equal braces.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub placement: Option<&'a Placement>,
    /// Or else that for their sizes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sizing: Option<&'a Sizing>,
    /// The structure with no braces.
    pub bare: &'a Analysis,
    /// The chosen layout, through the FMU.
    pub braced: &'a Analysis,
}

impl Outputs {
    fn claim(folder: &Path, inputs: &[PathBuf], law_count: usize, is_sized: bool) -> Result<Self> {
        let folder = OutputFolder::claim(folder, inputs)?;
        let law = |number: usize| {
            let stem = if number == 1 { "wire".into() } else { format!("wire-{number}") };
            Ok([folder.file(format!("{stem}.toml"))?, folder.file(format!("{stem}.fmu"))?])
        };
        Ok(Self {
            laws: (1..=law_count).map(law).collect::<Result<_>>()?,
            summary: folder.file("report.json")?,
            sized: is_sized.then(|| SizedFiles::claim(&folder.path().join("sized.toml"), inputs)).transpose()?,
        })
    }
}

impl Job {
    /// Claims the outputs in `folder`, fits or loads the study's law, and gives it a count of braces if it has none.
    pub fn start(file: StudyFile, folder: &Path) -> Result<Self> {
        let outputs = Outputs::claim(folder, &file.sources.files, file.models.len(), file.size.is_some())?;
        Ok(Self::new(Study::new(file)?, outputs))
    }

    /// As [`start`](Self::start), for a study that has its law already.
    pub fn of(study: Study, folder: &Path) -> Result<Self> {
        let law_count = study.problem.wires.as_ref().map_or(0, |wires| wires.models.len());
        let outputs = Outputs::claim(folder, &study.sources.files, law_count, study.size.is_some())?;
        Ok(Self::new(study, outputs))
    }

    fn new(mut study: Study, outputs: Outputs) -> Self {
        if study.search.wires.is_none() && study.search.drift_limit.is_none() {
            study.search.wires = Some(if study.braces.is_empty() { DEFAULT_BRACES } else { study.braces.len() }.into());
        }
        Self { study, outputs }
    }

    /// Sizes the braces if the study has a `[size]` table, and otherwise places equal ones.
    pub fn search(&self, control: &Control<'_>) -> Result<Search> {
        let Study { problem, validation, .. } = &self.study;
        let found = match &self.study.size {
            Some(options) => search::size(problem, validation, options, control).map(Search::from),
            None => search::place(problem, validation, &self.study.search, control).map(Search::from),
        };
        found.map_err(|error| self.study.locate(error))
    }

    /// Writes `wire.toml` and `wire.fmu`, runs the chosen layout through that FMU, and writes `report.json`.
    /// A second law goes to `wire-2.toml` and `wire-2.fmu`, and so on. Sized braces go to `sized.toml` and its schedule.
    ///
    /// Someone else's FMU has no law to export, and is run as it is. If no layout may win, the structure stays bare.
    pub fn finish(self, search: impl Into<Search>) -> Result<Design> {
        let Self { mut study, outputs } = self;
        let (search, mut files) = (search.into(), Vec::new());
        if let (Some(sized), Search::Sized(sizing)) = (&outputs.sized, &search) {
            sized.write(&study, sizing)?;
            files.extend(sized.paths().map(PathBuf::from));
        }
        let models = study.problem.wires.iter_mut().flat_map(|wires| &mut wires.models);
        for (named, [model_file, fmu]) in models.zip(&outputs.laws) {
            let Some(model) = named.model.model() else { continue };
            model_file.write(model.to_toml())?;
            fmu.write(export_wire(model, &ExportOptions::default())?)?;
            files.extend([model_file.path(), fmu.path()].map(PathBuf::from));
            named.model = WireModel::Fmu(Arc::new(WireFmu::open(fmu.path(), &Mapping::default())?));
        }
        files.push(outputs.summary.path().into());
        let layout = search.layout(&study.problem)?;
        let comparison = Comparison::run(&study.problem, &layout).map_err(|error| study.locate(error))?;
        let design = Design { study, search, comparison, files };
        outputs.summary.write(json_file(&design.summary(), "report.json")?)?;
        Ok(design)
    }
}

impl Design {
    /// An error if no layout meets the limits, or the chosen one fails.
    pub fn success(&self) -> Result<()> {
        self.search.success().and(self.comparison.braced.status.success())
    }

    /// Those of the fit, the search and the braced run. The bare structure keeps its own.
    pub fn warnings(&self) -> Vec<String> {
        let fit = self.study.calibrations.iter().flat_map(|fit| fit.warnings.iter().map(ToString::to_string));
        let runs = self.comparison.braced.warnings.iter().map(String::from);
        chain!(fit, report::search::warnings_beside(&self.search), runs).collect()
    }

    /// What `report.json` holds.
    pub fn summary(&self) -> Summary<'_> {
        let Comparison { bare, braced } = &self.comparison;
        let (placement, sizing, seed) = match &self.search {
            Search::Placed(placement) => (Some(placement), None, placement.seed),
            Search::Sized(sizing) => (None, Some(sizing), sizing.seed),
        };
        Summary {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION"),
            seed,
            success: self.success().is_ok(),
            positions: &braced.positions,
            wire_mass_kg: braced.wire_mass_kg,
            braces: &braced.braces,
            objective_m: braced.mean.objective_m,
            reduction: self.comparison.reduction(),
            warnings: self.warnings(),
            calibration: self.study.calibrations.first().map(report::fit::json),
            placement,
            sizing,
            bare,
            braced,
        }
    }

    /// Its report.
    pub fn report(&self, title: String) -> Report {
        let report = Report::new(title).found(&self.study.problem, &self.comparison, &self.search);
        self.study.calibrations.iter().fold(report, |report, fit| report.calibration(std::slice::from_ref(fit)))
    }

    /// Its main tables and its verdict, for a terminal.
    pub fn text(&self) -> String {
        let Comparison { bare, braced } = &self.comparison;
        let of_braces = report::verdict::verdict(&self.comparison).into_iter().map(|(sentence, _)| sentence);
        let (tables, verdict) = match &self.search {
            Search::Placed(placement) => (
                chain([report::search::counts(placement)], report::search::validation(placement)).collect(),
                chain(of_braces, [report::search::verdict(placement)]).collect_vec(),
            ),
            Search::Sized(sizing) => (
                vec![report::sizing::limits(sizing)],
                chain(report::sizing::verdict(sizing).into_iter().map(|(sentence, _)| sentence), of_braces).collect(),
            ),
        };
        let schedule = (!braced.braces.is_empty())
            .then(|| report::sizing::schedule(&braced.braces, Some(&self.study.problem.structure)));
        let tables = chain!(schedule, tables, [response::comparison(bare, braced)], response::cases(braced));
        let wire = matches!(self.search, Search::Placed(_)).then(|| report::sizing::total_mass(braced.wire_mass_kg));
        let fits = self.study.calibrations.iter().map(report::fit::verdict);
        chain!(tables.map(|table| table.to_string()), fits, response::heat(braced), wire, verdict).join("\n")
    }
}

impl SizedFiles {
    /// The study goes to `path`, and the schedule beside it as `NAME-schedule.csv`. Neither replaces one of `inputs`.
    pub fn claim(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push("-schedule.csv");
        Ok(Self { study: Output::claim(path, inputs)?, schedule: Output::claim(path.with_file_name(name), inputs)? })
    }

    /// Those of the study and of the schedule.
    pub fn paths(&self) -> [&Path; 2] {
        [self.study.path(), self.schedule.path()]
    }

    /// Writes `study` with the braces of `sizing`, and their schedule.
    pub fn write(&self, study: &Study, sizing: &Sizing) -> Result<()> {
        study.sized(sizing)?.save(self.study.path())?;
        self.schedule.write(report::sizing::schedule_csv(&sizing.braces, &study.problem.structure)?)
    }
}

impl Study {
    /// A copy that has the braces of `sizing` in place of its own.
    pub fn sized(&self, sizing: &Sizing) -> Result<Self> {
        let brace = |position: usize, count: f64| {
            InlineTable::from_iter([("position", position as i64), ("count", count as i64)])
        };
        let mut braces = Array::new();
        for sized in &sizing.braces {
            let mut table = brace(sized.position, sized.count);
            table.insert("length", format!("{} m", sized.length_m).into());
            braces.push(table);
        }
        // The last positions are those of `wires.between`. Each has a brace, unless it is given one of no wires.
        let last = self.problem.structure.positions.len();
        let between = self.document.get::<Vec<IgnoredAny>>("wires.between").map_or(0, |ends| ends.len());
        let is_empty = |&position: &usize| sizing.braces.iter().all(|brace| brace.position != position);
        braces.extend((last + 1 - between..=last).filter(is_empty).map(|position| brace(position, 0.0)));
        let equal = self.document.has("wires.positions").then(|| Replacement::remove("wires.positions"));
        self.replace(&chain(equal, [Replacement::set("wires.braces", braces)]).collect_vec())
    }
}
