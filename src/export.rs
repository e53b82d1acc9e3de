//! Writing a model or a study for another tool, in the form that the file's extension asks for.
//!
//! | Extension | Of a model | Of a study |
//! |---|---|---|
//! | `.fmu` | the wire's FMU | the structure's FMU |
//! | `.ssp` | | a system: the record, the structure, and an FMU for each brace |
//! | `.mo` | a Modelica component, with a folder `Resources` beside it | |
//! | `.py` | an OpenSeesPy material | |
//!
//! ```
//! use sma_cosim::Study;
//! use sma_cosim::export::{Options, Source, export};
//!
//! let (study, folder) = (Study::open("examples/lab-frame/study.toml".as_ref(), None)?, tempfile::tempdir()?);
//! let options = Options { ports: Some(vec![5, 6]), ..Options::default() };
//! let exported = export(Source::Study { study: &study, layout: &[] }, &folder.path().join("frame.fmu"), &options)?;
//! assert!(exported.content.contains("2 ports"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::fmt;
use std::path::{Path, PathBuf};

use itertools::{Itertools, chain};
use serde::Serialize;

use crate::analysis::{Brace, Extract, Selection, Status};
use crate::fmu::{self, Drive, ExportOptions, Library};
use crate::law::Model;
use crate::output::{Output, OutputFolder};
use crate::series::rounded;
use crate::{InputError, Result, Study, opensees};

/// What is to be exported.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// A wire's law.
    Model(&'a Model),
    /// A structure.
    Study {
        /// Its study.
        study: &'a Study,
        /// Its braces, such as the study's own.
        layout: &'a [Brace],
    },
}

/// How it is exported. An option that the form has no use for is refused.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Options {
    /// What the importer prescribes to a wire's FMU.
    pub drive: Drive,
    /// The model's name in the importer. That of a Modelica component is by default its file's.
    pub name: Option<String>,
    /// FMU libraries for more platforms.
    pub libraries: Vec<PathBuf>,
    /// The positions in which a structure's FMU takes a force. With a list, even an empty one, its floors do too.
    pub ports: Option<Vec<usize>>,
    /// The case of an envelope, by name or number. By default the one that governs.
    pub case: Option<String>,
    /// A system's record, by name or number. By default the one that governs.
    pub record: Option<String>,
    /// The strain rate of an OpenSeesPy material, 1/s.
    pub rate: Option<f64>,
    /// Its temperature, K.
    pub temperature: Option<f64>,
    /// Files that must not be overwritten, beside the libraries and a study's own.
    pub inputs: Vec<PathBuf>,
}

/// What was written.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Exported {
    /// The file.
    pub output: String,
    /// A few words on it.
    pub content: String,
    /// Its size.
    pub size_bytes: usize,
    /// The case that it holds, of an envelope.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case: Option<String>,
    /// A system's record.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub record: Option<String>,
    /// The communication step to run a system at, or the longest step that a structure's FMU takes inside.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step_s: Option<f64>,
    /// The time to run a system for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stop_time_s: Option<f64>,
    /// What its user should know.
    pub warnings: Vec<String>,
}

impl fmt::Display for Exported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "wrote {}: {}", self.output, self.content)?;
        self.case.iter().try_for_each(|case| write!(f, "\nIt holds one case of the envelope: {case}."))?;
        if let (Some(record), Some(step), Some(stop)) = (&self.record, self.step_s, self.stop_time_s) {
            write!(f, "\nIts record is {record}. Run it for {} s, at a step of {step} s.", rounded(stop))?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Wire,
    Modelica,
    Material,
    Structure,
    System,
}

/// Writes `source` to `path`, in the form that its extension names.
pub fn export(source: Source, path: &Path, options: &Options) -> Result<Exported> {
    let form = form(source, path)?;
    options.check(form, path)?;
    let own = if let Source::Study { study, .. } = source { &study.sources.files[..] } else { &[] };
    let inputs = chain!(&options.inputs, &options.libraries, own).collect_vec();
    let (job, output) = (Job::new(path, options)?, Output::claim(path, &inputs)?);
    let (bytes, exported) = match (source, form) {
        (Source::Model(model), Form::Modelica) => job.modelica(model, &inputs)?,
        (Source::Model(model), Form::Material) => job.material(model)?,
        (Source::Model(model), _) => job.wire(model)?,
        (Source::Study { study, layout }, _) => {
            let Options { ports, case, record, .. } = options;
            let selection = Selection { ports: ports.as_deref(), case: case.as_deref(), record: record.as_deref() };
            let extract = study.problem.extract(layout, selection).map_err(|error| study.locate(error))?;
            if form == Form::System { job.system(extract)? } else { job.structure(extract)? }
        }
    };
    output.write(&bytes)?;
    Ok(Exported { output: path.display().to_string(), size_bytes: bytes.len(), ..exported })
}

fn form(source: Source, path: &Path) -> Result<Form, InputError> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    match (source, extension.as_str()) {
        (Source::Model(_), "fmu") => Ok(Form::Wire),
        (Source::Model(_), "mo") => Ok(Form::Modelica),
        (Source::Model(_), "py") => Ok(Form::Material),
        (Source::Study { .. }, "fmu") => Ok(Form::Structure),
        (Source::Study { .. }, "ssp") => Ok(Form::System),
        (Source::Model(_), _) => {
            Err("a model's output must end in .fmu, in .mo for Modelica, or in .py for OpenSeesPy")
        }
        (Source::Study { .. }, _) => Err("a study's output must end in .fmu, or in .ssp for a system of FMUs"),
    }
    .map_err(|cause| InputError::new(path, cause))
}

impl Options {
    fn check(&self, form: Form, path: &Path) -> Result<(), InputError> {
        let misplaced = [
            (
                (self.rate.is_some() || self.temperature.is_some()) && form != Form::Material,
                "--rate and --temperature are for OpenSeesPy: a wire's FMU has them as variables",
            ),
            (
                (self.drive == Drive::Force || self.name.is_some() || !self.libraries.is_empty())
                    && form == Form::Material,
                "--drive, --name and --library are for an FMU",
            ),
            (self.ports.is_some() && form != Form::Structure, "--ports is for a study's .fmu"),
            (self.case.is_some() && !matches!(form, Form::Structure | Form::System), "--case is for a study"),
            (self.record.is_some() && form != Form::System, "--record is for a study's .ssp"),
        ];
        misplaced.into_iter().find(|(is_so, _)| *is_so).map_or(Ok(()), |(_, cause)| Err(InputError::new(path, cause)))
    }
}

/// One export, with its libraries read.
struct Job<'a> {
    path: &'a Path,
    options: &'a Options,
    fmu: ExportOptions,
}

/// The bytes of the file, and what to say of them.
type Made = Result<(Vec<u8>, Exported)>;

impl<'a> Job<'a> {
    fn new(path: &'a Path, options: &'a Options) -> Result<Self> {
        let libraries = options.libraries.iter().map(|path| Library::read(path)).try_collect()?;
        Ok(Self { path, options, fmu: ExportOptions { drive: options.drive, name: options.name.clone(), libraries } })
    }

    /// Says `what` was written, and the platforms that it runs on.
    fn described(&self, what: impl fmt::Display) -> Exported {
        let platforms = self.fmu.libraries.iter().map(Library::platform).chain([fmu::PLATFORM]).sorted().dedup();
        Exported { content: format!("{what}, for {}", platforms.format(", ")), ..Exported::default() }
    }

    fn wire(&self, model: &Model) -> Made {
        Ok((
            fmu::export_wire(model, &self.fmu)?,
            self.described(format_args!("an FMU of the {} law", model.law.name())),
        ))
    }

    /// Writes the component's resources too.
    fn modelica(&self, model: &Model, inputs: &[&PathBuf]) -> Made {
        let name = self.fmu.name.clone().or_else(|| Some(self.path.file_stem()?.to_string_lossy().into_owned()));
        let wire = fmu::export_modelica(model, &ExportOptions { name, ..self.fmu.clone() })?;
        for (file, bytes) in wire.resources {
            let file = self.path.with_file_name(file);
            OutputFolder::claim(file.parent().unwrap_or(self.path), inputs)?;
            Output::claim(file, inputs)?.write(bytes)?;
        }
        let what = format!("a Modelica component of the {} law, with its library in Resources", model.law.name());
        Ok((wire.source.into_bytes(), self.described(what)))
    }

    fn material(&self, model: &Model) -> Made {
        let conditions = model.conditions(self.options.rate, self.options.temperature);
        let content = format!("the {} law as an OpenSeesPy material, which leaves out self-heating", model.law.name());
        let warnings = model.excursions(0.0, conditions).iter().map(ToString::to_string).collect();
        Ok((opensees::material(model, conditions)?.into_bytes(), Exported { content, warnings, ..Exported::default() }))
    }

    fn structure(&self, Extract { structure, case, .. }: Extract) -> Made {
        let (ports, wired) = (self.options.ports.as_deref(), structure.braces.iter().map(|brace| brace.position));
        let shared = wired.filter(|position| ports.is_some_and(|ports| ports.contains(position))).join(", ");
        let warning = (!shared.is_empty()).then(|| {
            format!(
                "the structure keeps its own wires beside the ports in {shared}: --bare or --positions leaves them out"
            )
        });
        let ports =
            ports.map(|ports| format!(" and {} ports, and forces on its floors", ports.len())).unwrap_or_default();
        let what = format!("an FMU of the structure with {} wire positions{ports}", structure.braces.len());
        let exported =
            Exported { case, step_s: Some(structure.step), warnings: Vec::from_iter(warning), ..self.described(what) };
        Ok((fmu::export_structure(structure, &self.fmu)?, exported))
    }

    fn system(&self, Extract { structure, case, motion, response }: Extract) -> Made {
        let system = fmu::export_system(&structure, &motion, &self.fmu)?;
        let warnings = [
            (response.status != Status::Ok).then(|| format!("under this record {}", response.status)),
            (!system.is_safe).then(|| {
                "the coupling still changes the peaks at this step, which is the shortest that was tried".into()
            }),
        ];
        let exported = Exported {
            case,
            record: Some(motion.name),
            step_s: Some(system.step),
            stop_time_s: Some(motion.duration),
            warnings: warnings.into_iter().flatten().collect(),
            ..self.described(format_args!(
                "a system of the record, the structure and {} wire FMUs",
                structure.braces.len()
            ))
        };
        Ok((system.bytes, exported))
    }
}
