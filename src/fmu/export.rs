//! Writing FMUs.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use itertools::Itertools;

use super::archive::{self, is_identifier, library_path};
use super::content::{self, Content, Identity, Structure};
use super::runtime::{Category, Device, Events, Fault};
use super::variables::{Role, Variable};
use super::{Drive, PLATFORM, page, xml};
use crate::law::Model;
use crate::output::{cannot_encode, legal_markup};
use crate::{Error, InputError, Result};

/// This package as a C library, from `build.rs`.
static OWN_LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/library"));

/// Many times the size of any real one, in bytes.
const LIBRARY_LIMIT: u64 = 64 << 20;

const TOOL: &str = concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION"));

/// How an FMU is written. The default is driven by elongation, and runs on this platform.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ExportOptions {
    /// What the importer prescribes to a wire.
    pub drive: Drive,
    /// The model's name and identifier, by default `sma_wire` or `sma_structure`.
    pub name: Option<String>,
    /// Libraries for more platforms. One for this platform takes the place of the built-in one.
    pub libraries: Vec<Library>,
}

/// This package's FMU library, built for some platform.
#[derive(Debug, Clone, PartialEq)]
pub struct Library {
    platform: String,
    bytes: Vec<u8>,
}

impl Library {
    /// Reads a library, which must be of this release. It names its own platform.
    pub fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(LIBRARY_LIMIT).read_to_end(&mut bytes));
        let whole = (read.map_err(|error| InputError::new(path, error))? as u64) < LIBRARY_LIMIT;
        let refuse = |cause: String| InputError::new(path, cause).help("build it with scripts/cross-build");
        let (version, platform) = mark(&bytes)
            .filter(|_| whole)
            .ok_or_else(|| refuse(format!("it is not an FMU library of {}", env!("CARGO_PKG_NAME"))))?;
        if version != env!("CARGO_PKG_VERSION") {
            return Err(refuse(format!("it is the library of release {version}, and this is {TOOL}")).into());
        }
        Ok(Self { platform: platform.into(), bytes })
    }

    /// FMI's name for its platform, such as `win64`.
    pub fn platform(&self) -> &str {
        &self.platform
    }
}

/// The release and the platform in a library's [`LIBRARY_MARK`](super::LIBRARY_MARK).
fn mark(library: &[u8]) -> Option<(&str, &str)> {
    let opening = super::LIBRARY_MARK.rsplitn(3, ' ').last()?.as_bytes();
    let start = library.windows(opening.len()).position(|window| window == opening)? + opening.len();
    let line = library[start..].split(|&byte| byte == b'\n').next()?;
    let (version, platform) = str::from_utf8(line).ok()?.split_whitespace().collect_tuple()?;
    is_identifier(platform).then_some((version, platform))
}

/// Why an FMU was not written.
#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    /// The name is no C identifier.
    #[error("`{0}` cannot name an FMU: use letters, digits and underscores, and start with a letter")]
    Name(String),
    /// Two libraries were given for one platform.
    #[error("two of the libraries are for {0}")]
    Platform(String),
    /// A structure was to be driven by force.
    #[error("a structure is driven by the ground: only a wire can be driven by force")]
    Drive,
    /// A structure's wire is someone else's FMU.
    #[error("the study's wire is another tool's FMU, which cannot go inside this one: give it a model file")]
    ForeignWire,
    /// The model cannot run as asked.
    #[error(transparent)]
    Model(Box<Fault>),
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Model(error) => error,
            fault => ExportError::Model(Box::new(fault)).into(),
        }
    }
}

/// The FMU of a wire, for co-simulation and model exchange. The same model gives the same bytes.
pub fn export_wire(model: &Model, options: &ExportOptions) -> Result<Vec<u8>> {
    export(Content::Wire { drive: options.drive, model: Box::new(model.clone()) }, "sma_wire", options)
}

/// The FMU of a structure, for co-simulation and model exchange. See [`Problem::export`](crate::master::Problem::export).
pub fn export_structure(structure: Structure, options: &ExportOptions) -> Result<Vec<u8>> {
    if options.drive == Drive::Force {
        return Err(ExportError::Drive.into());
    }
    export(Content::Structure(Box::new(structure)), "sma_structure", options)
}

fn export(content: Content, default_name: &str, options: &ExportOptions) -> Result<Vec<u8>> {
    let name = options.name.as_deref().unwrap_or(default_name);
    if !is_identifier(name) {
        return Err(ExportError::Name(name.into()).into());
    }
    if let Some(platform) = options.libraries.iter().map(Library::platform).duplicates().next() {
        return Err(ExportError::Platform(platform.into()).into());
    }
    let mut libraries = BTreeMap::from([(PLATFORM, OWN_LIBRARY)]);
    libraries.extend(options.libraries.iter().map(|library| (library.platform(), &library.bytes[..])));

    let resources = content.to_text().map_err(cannot_encode("the FMU"))?;
    let device = content.clone().into_device()?;
    let guid = Identity::of(resources.as_bytes()).guid();
    let description = description(name, guid, page::summary(&content), &*device).to_text();
    let description = legal_markup(&description.map_err(cannot_encode("the FMU"))?);
    let page = page::render(name, TOOL, &content, &device.variables())?;
    let mut files = vec![
        (xml::FILE.to_owned(), description.as_bytes()),
        (format!("resources/{}", content::FILE), resources.as_bytes()),
        ("documentation/index.html".to_owned(), page.as_bytes()),
        ("documentation/licenses/license.txt".to_owned(), include_bytes!("../../LICENSE")),
    ];
    files.extend(libraries.into_iter().map(|(platform, bytes)| (library_path(platform, name), bytes)));
    archive::pack(&files).map_err(cannot_encode("the FMU"))
}

fn description(name: &str, guid: String, summary: String, device: &dyn Device) -> xml::ModelDescription {
    let variables = device.variables();
    let exchange = xml::Capabilities {
        identifier: name.into(),
        own_memory: true,
        rolls_back: true,
        serialises: true,
        directional_derivatives: true,
        ..Default::default()
    };
    let step = if let Events::Every(step) = device.events() { step } else { 1e-3 };
    let category = |category: Category| xml::Category {
        name: category.name().to_string_lossy().into(),
        description: category.description(),
    };
    xml::ModelDescription {
        fmi_version: "2.0".into(),
        model_name: name.into(),
        guid,
        description: summary,
        generation_tool: TOOL.into(),
        naming: "flat",
        event_indicators: device.events().indicators(),
        co_simulation: Some(xml::Capabilities { variable_steps: true, input_derivatives: true, ..exchange.clone() }),
        model_exchange: Some(exchange),
        unit_definitions: units(&variables),
        type_definitions: xml::Types::default(),
        log_categories: xml::Categories { list: Category::ALL.map(category).into() },
        default_experiment: xml::Experiment { start: 0.0, stop: 1.0, tolerance: 1e-6, step },
        model_variables: xml::Variables { list: (0..).zip(&variables).map(scalar_variable).collect() },
        model_structure: xml::Structure {
            outputs: outputs(&variables, |role| matches!(role, Role::Input(_))),
            initial_unknowns: outputs(&variables, |role| role != Role::Output),
        },
    }
}

fn units(variables: &[Variable]) -> xml::Units {
    let units = variables.iter().map(|variable| variable.unit).unique_by(|unit| unit.name).map(|unit| {
        let [kilogram, metre, second, kelvin] = unit.dimension.0;
        let base = xml::BaseUnit { kilogram, metre, second, kelvin, ..Default::default() };
        xml::Unit { name: unit.name.into(), base: Some(base) }
    });
    xml::Units { list: units.collect() }
}

fn scalar_variable((reference, variable): (u32, &Variable)) -> xml::Variable {
    let real = xml::Attributes {
        declared_type: None,
        unit: Some(variable.unit.name.into()),
        min: variable.positive.then_some(0.0),
        nominal: variable.unit.nominal,
        start: variable.start().map(|start| start.to_string()),
    };
    xml::Variable {
        name: variable.name.to_string(),
        reference,
        description: variable.description.into(),
        causality: variable.role.causality().into(),
        variability: if matches!(variable.role, Role::Parameter(_)) { "fixed" } else { "continuous" }.into(),
        real: Some(real),
        ..Default::default()
    }
}

/// The outputs, each depending on the variables whose role is `known`.
fn outputs(variables: &[Variable], known: fn(Role) -> bool) -> xml::Unknowns {
    let indices = |wanted: fn(Role) -> bool| variables.iter().positions(move |v| wanted(v.role)).map(|n| n + 1);
    let dependencies = indices(known).join(" ");
    let unknown = |index| xml::Unknown { index, dependencies: dependencies.clone() };
    xml::Unknowns { list: indices(|role| role == Role::Output).map(unknown).collect() }
}
