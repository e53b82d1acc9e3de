//! What is in an exported archive, and which archives are refused.

use sma_cosim::fmu::{Drive, Mapping, PLATFORM, WireFmu, describe};

use crate::common::project;
use crate::support::*;

fn flag() -> Vec<u8> {
    fmu_bytes("flag", Drive::Elongation)
}

fn refusal(bytes: &[u8]) -> String {
    let (_folder, path) = folder_with(bytes);
    let error = WireFmu::open(path, &Mapping::default()).unwrap_err();
    assert!(error.is_bad_input() && error.to_string().contains("wire.fmu"), "{error}");
    error.to_string()
}

/// `SMA_UPDATE=1 cargo test` rewrites the stored one.
pub fn assert_description_is_current(name: &str, fmu: &[u8]) {
    let (path, description) = (project(&format!("modelDescription/{name}.xml")), text_of(fmu, "modelDescription.xml"));
    // The GUID is a hash of the model, whose last digits may differ between machines.
    let guid = description.split('"').find(|value| value.starts_with('{')).unwrap();
    let description = description.replace(guid, "{a hash of the resources}");
    if std::env::var_os("SMA_UPDATE").is_some() {
        std::fs::write(&path, &description).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap().replace('\r', ""), description, "run with SMA_UPDATE=1");
}

#[test]
fn the_stored_descriptions_are_current() {
    assert_description_is_current("wire", &fmu_bytes("hysteron", Drive::Elongation));
    assert_description_is_current("wire-by-force", &fmu_bytes("hysteron", Drive::Force));
}

#[test]
fn the_page_gives_the_law_the_variables_the_ranges_and_the_fit() {
    let mut fitted = model("hysteron");
    let fit = r#"files = ["<b>&.csv"]
        relative_rmse = 0.012
        loops = [{ file = "<b>&.csv", strain = [0.0, 0.05], stress_pa = [0.0, 5e8], fitted_stress_pa = [0.0, 4.9e8] }]"#;
    fitted.fit = Some(toml::from_str(fit).unwrap());
    let fmu = sma_cosim::fmu::export_wire(&fitted, &Default::default()).unwrap();
    let page = text_of(&fmu, "documentation/index.html");
    for expected in ["hysterons", "dissipated_energy", "20.0 to 40.0 °C", "Fit to the tests", "1.2 %", "&lt;b&gt;&amp;"]
    {
        assert!(page.contains(expected), "{expected}");
    }
    assert!(!page.contains("<b>"));
}

#[test]
fn describing_needs_no_working_library() {
    let mut entries = unzip(&flag());
    entries.last_mut().unwrap().1 = b"no library".to_vec();
    let (_folder, path) = folder_with(&zip(&entries));
    let description = describe(path).unwrap();
    assert!(description.co_simulation && description.model_exchange && description.rolls_back);
    assert_eq!((&description.platforms[..], description.model), (&[PLATFORM.to_owned()][..], Some(model("flag"))));
    assert_eq!((&*description.variables[0].name, description.variables[0].unit.as_deref()), ("elongation", Some("m")));
    assert!(refusal(&zip(&entries)).contains("its library does not load here"));
}

#[test]
fn a_wrong_platform_version_or_interface_is_named() {
    let mut entries = unzip(&flag());
    entries.last_mut().unwrap().0 = "binaries/win32/sma_wire.dll".into();
    assert!(refusal(&zip(&entries)).contains(&format!("it is for the platform win32, and this one is {PLATFORM}")));
    entries.pop();
    assert!(refusal(&zip(&entries)).contains("no library for any platform"));
    entries[0].1 = br#"<fmiModelDescription fmiVersion="3.0" instantiationToken="x"/>"#.to_vec();
    assert!(refusal(&zip(&entries)).contains("an FMU of FMI 3.0"));
    assert!(refusal(&redescribed(&flag(), &[("fmiVersion=\"2.0\"", "fmiVersion=\"1.0\"")])).contains("FMI 1.0"));
    assert!(refusal(&redescribed(&flag(), &[("<CoSimulation", "<Other")])).contains("model-exchange interface only"));
}

#[test]
fn a_damaged_archive_is_refused() {
    let fmu = flag();
    assert!(refusal(b"time,strain").contains("it is not an FMU"));
    assert!(refusal(&fmu[..fmu.len() / 2]).contains("damaged"));
    assert!(refusal(&zip(&unzip(&fmu)[1..].to_vec())).contains("no modelDescription.xml"));
    assert!(refusal(&redescribed(&fmu, &[("</ModelVariables>", "")])).contains("modelDescription.xml cannot be read"));
    let mut flipped = fmu.clone();
    flipped[fmu.len() / 2] ^= 1;
    assert!(refusal(&flipped).contains("sma_wire."));
}

#[test]
fn deep_annotations_do_not_overflow_the_stack() {
    let deep = format!("{}{}<ModelVariables>", "<a>".repeat(5_000), "</a>".repeat(5_000));
    let (_folder, path) = folder_with(&redescribed(&flag(), &[("<ModelVariables>", &deep)]));
    assert_eq!(describe(path).unwrap().variables.len(), 17);
}

#[test]
fn no_entry_is_written_outside_its_folder() {
    let outside = tempfile::tempdir().unwrap();
    let (absolute, name) = (outside.path().join("escaped"), outside.path().file_name().unwrap().display().to_string());
    for entry in
        [absolute.display().to_string(), format!("../{name}/escaped"), format!("resources\\..\\..\\{name}\\escaped")]
    {
        let mut entries = unzip(&flag());
        entries.push((entry, Vec::new()));
        assert!(refusal(&zip(&entries)).contains("leads outside"));
    }
    assert!(refusal(&redescribed(&flag(), &[("Identifier=\"sma_wire", "Identifier=\"../x")])).contains("not a C name"));

    // A link to a folder outside, and then a file through the link.
    let mut linked = zip::ZipWriter::new_append(std::io::Cursor::new(flag())).unwrap();
    let options = zip::write::SimpleFileOptions::default();
    linked.add_symlink("resources/link", outside.path().display(), options).unwrap();
    linked.start_file("resources/link/escaped", options).unwrap();
    let (_folder, path) = folder_with(&linked.finish().unwrap().into_inner());
    assert!(WireFmu::open(path, &Mapping::default()).is_err());
    assert!(!absolute.exists());
}

#[test]
fn no_archive_unpacks_past_the_limit_or_past_what_it_declares() {
    let declaring = |size: u32| {
        let mut fmu = flag();
        // The size in the central directory's record of the last entry.
        let record = fmu.windows(4).rposition(|window| window == b"PK\x01\x02").unwrap();
        fmu[record + 24..][..4].copy_from_slice(&size.to_le_bytes());
        refusal(&fmu)
    };
    assert!(declaring(2_000_000_000).contains("the limit is 1073741824"));
    let understated = declaring(1000);
    assert!(understated.contains("sma_wire.") && !understated.contains("does not load"), "{understated}");
}
