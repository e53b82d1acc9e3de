//! A wire as a Modelica component with flanges, which calls the library of its FMU.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::description::TOOL;
use super::{ExportError, ExportOptions, page};
use crate::Result;
use crate::fmu::content::{Content, Identity};
use crate::fmu::runtime::device_for;
use crate::fmu::{Drive, library_path};
use crate::law::Model;
use crate::output::cannot_encode;

/// What a `data:` URI cannot hold, or a string of Modelica or of C.
const ESCAPED: &AsciiSet = &CONTROLS.add(b'%').add(b'"').add(b'\\').add(b'?');

const LIBRARY: &str = "sma_wire";

/// The names that no class may have: the keywords, and the predefined types.
const KEYWORDS: &str = "algorithm and annotation block break class connect connector constant constrainedby der discrete \
    each else elseif elsewhen encapsulated end enumeration equation expandable extends external false final flow for \
    function if import impure in initial inner input loop model not operator or outer output package parameter partial \
    protected public pure record redeclare replaceable return stream then true type when while within \
    Boolean Integer Real String";

/// A Modelica component, and the files that it needs.
#[derive(Debug, Clone, PartialEq)]
pub struct ModelicaWire {
    /// The text of its `.mo` file.
    pub source: String,
    /// Each file's path from the folder of that one, and its bytes. They are the same for every wire.
    pub resources: Vec<(PathBuf, Vec<u8>)>,
}

/// The wire as a Modelica model between two translational flanges, called `Wire` unless the options name it.
pub fn export_modelica(model: &Model, options: &ExportOptions) -> Result<ModelicaWire> {
    options.refuse_force()?;
    let (name, model) = (options.name_or("Wire")?, Box::new(Model { fit: None, ..model.clone() }));
    if KEYWORDS.split(' ').any(|keyword| keyword == name) {
        return Err(ExportError::Keyword(name.into()).into());
    }
    let content = Content::Wire { drive: Drive::Elongation, model, fitting: None };
    let text = content.to_text().map_err(cannot_encode("the Modelica component"))?;
    let link = format!(
        r##"annotation(Include = "#include \"{LIBRARY}.h\"", IncludeDirectory = "modelica://{name}/Resources/Include",
          Library = "{LIBRARY}", LibraryDirectory = "modelica://{name}/Resources/Library")"##
    );
    let mut fields = vec![
        ("NAME".into(), name.into()),
        ("SUMMARY".into(), page::summary(&content)),
        ("TOOL".into(), TOOL.into()),
        ("LINK".into(), link),
        ("GUID".into(), Identity::of(text.as_bytes()).guid()),
        ("RESOURCES".into(), format!("data:,{}", utf8_percent_encode(&text, ESCAPED))),
    ];
    for (reference, variable) in device_for(content)?.variables().iter().enumerate() {
        fields.push((variable.name.to_string(), reference.to_string()));
        fields.extend(variable.start().map(|start| (format!("{}.start", variable.name), start.to_string())));
    }
    // In the template, every second piece between two `@` is the name of a field.
    let value = |key| fields.iter().find(|field| field.0 == key).map(|field| field.1.as_str());
    let pieces = include_str!("wire.mo").split('@').enumerate();
    let source = pieces.map(|(index, piece)| value(piece).filter(|_| index % 2 == 1).unwrap_or(piece)).collect();

    let mut resources = vec![(format!("Resources/Include/{LIBRARY}.h").into(), include_bytes!("sma_wire.h").into())];
    resources.extend(options.binaries()?.into_iter().map(|(platform, bytes)| (library_file(platform), bytes.into())));
    Ok(ModelicaWire { source, resources })
}

/// Where a Modelica tool's linker looks for the library.
fn library_file(platform: &str) -> PathBuf {
    let in_fmu = library_path(platform, LIBRARY);
    let (prefix, file) =
        (if in_fmu.ends_with(".dll") { "" } else { "lib" }, in_fmu.rsplit('/').next().unwrap_or_default());
    Path::new("Resources/Library").join(platform).join(format!("{prefix}{file}"))
}
