//! Replacing the keys of a study, and saving it elsewhere.

use std::fs;
use std::path::Path;

use sma_cosim::input::study::StudyFile;
use sma_cosim::input::{Document, Replacement};
use sma_cosim::{InputError, Study};

use crate::assert_refused;
use crate::common::{edited, failure, json, project};

const STUDY: &str = "examples/lab-frame/study.toml";

fn changes(texts: &[&str]) -> Vec<Replacement> {
    texts.iter().map(|text| text.parse().unwrap()).collect()
}

fn replaced(text: &str, texts: &[&str]) -> Result<Document, InputError> {
    Document::new("study.toml".as_ref(), text.into())?.replace(&changes(texts))
}

#[test]
fn a_key_is_replaced_added_or_removed_and_the_comments_stay() {
    let text = "# top\n[a]\nb = 1 # why\nc = { d = [1, 2] }\n\n[[r]]\nf = 'x'\n\n[[r]]\nf = 'y'\n";
    let cases: [(&[&str], &str, &str); 9] = [
        (&["a.b=2"], "b = 1 #", "b = 2 #"),
        (&["a.b = 40 C"], "b = 1 #", "b = \"40 C\" #"),
        (&["a.b="], "b = 1 # why\n", ""),
        (&["a.c.d.1=5", "a.c.d.2=true"], "[1, 2]", "[1, 5, true]"),
        (&["a.c.d.0="], "[1, 2]", "[ 2]"),
        (&["a.e.0.g=1"], "] }\n", "] }\ne = [{ g = 1 }]\n"),
        (&["r.1.f=z.csv"], "'y'", "\"z.csv\""),
        (&["r.0="], "\n[[r]]\nf = 'x'\n", ""),
        (&["r.2={f=1}", "s.t=1"], "'y'\n", "'y'\n\n[[r]]\nf = 1\n\n[s]\nt = 1\n"),
    ];
    for (texts, old, new) in cases {
        assert_eq!(replaced(text, texts).unwrap().text(), edited(text, &[(old, new)]), "{texts:?}");
    }
    assert_eq!(replaced(text, &["r.0=3"]).unwrap().get::<i32>("r.0"), Ok(3));
    assert_eq!(replaced(text, &["r=[{f='z'}]", "a={b=7}"]).unwrap().get::<String>("r.0.f").unwrap(), "z");
    let refused = [
        ("r.f=1", "`r` is a list of 2"),
        ("r.3.f=1", "`r` is a list of 2"),
        ("a.b.c=1", "`a.b` is not a table"),
        ("a.0=1", "`a` is not a list"),
        ("a.x=", "no such key"),
        ("r.2=", "no such key"),
        ("a..b=1", "joined by dots"),
    ];
    for (change, cause) in refused {
        assert_refused(replaced(text, &[change]), &["study.toml, with `", cause]);
    }
}

#[test]
fn a_mistake_is_placed_at_its_replacement_or_at_the_line_of_the_file() {
    let refusal = |texts: &[&str]| failure(&project(""), &[&["run", STUDY], texts].concat(), 2);
    let message = refusal(&["--set", "wires.cuont=3"]);
    assert!(message.contains("with `wires.cuont = 3`") && message.contains("did you mean `count`"), "{message}");
    assert!(refusal(&["--set", "wire.count=3"]).contains("with `wire.count = 3`"));
    assert!(
        refusal(&["--set", "wires.length=3 kg", "--set", "wires.count=2"]).contains("with `wires.length = \"3 kg\"`")
    );
    // Without a storey, the layout names a position that is gone. Its line has moved up by the one removed.
    let line = fs::read_to_string(project(STUDY)).unwrap().lines().position(|line| line.starts_with("positions"));
    let message = refusal(&["--set", "structure.node_mass=", "--set", "structure.storeys=['1 m']"]);
    assert!(message.contains(&format!("line {},", line.unwrap() + 1)), "{message}");

    let moved = replaced("[[r]]\nf = 1\n[[r]]\nf = 2\n", &["r.0="]).unwrap();
    assert_refused(moved.get::<String>("r.0.f"), &["line 4", "f = 2"]);
    assert!(
        failure(&project(""), &["inspect", "examples/lab-frame/elcentro.csv", "--set", "a=1"], 2).contains("a study")
    );
}

#[test]
fn every_command_that_takes_a_study_takes_its_keys() {
    let folder = tempfile::tempdir().unwrap();
    let study = project(STUDY).display().to_string();
    let commands: [&[&str]; 9] = [
        &["run"],
        &["ida"],
        &["modes"],
        &["spectrum"],
        &["inspect"],
        &["place"],
        &["size"],
        &["design", "-o", "out"],
        &["export", "-o", "frame.fmu"],
    ];
    for command in commands {
        let message = failure(folder.path(), &[command, &[&study, "--set", "wires.count=many"]].concat(), 2);
        assert!(message.contains("with `wires.count = \"many\"`"), "{command:?}: {message}");
    }
    let run = json(folder.path(), &["run", &study, "--set", "wires.count=3", "--set", "wires.length=0.3m"]);
    assert_eq!((&run["braces"][0]["count"], &run["braces"][0]["length_m"]), (&3.into(), &0.3.into()));
}

#[test]
fn an_effort_that_is_no_number_is_refused() {
    for command in ["place", "size"] {
        let message = failure(&project(""), &[command, STUDY, "--drift-limit", "1 %", "--effort", "nan"], 2);
        assert!(message.contains("effort`"), "{message}");
    }
}

#[test]
fn a_replaced_study_keeps_its_law_and_records_until_those_change() {
    let study = Study::open(&project(STUDY), None).unwrap();
    let law =
        |study: &Study| std::ptr::from_ref(study.problem.wires.as_ref().unwrap().models[0].model.model().unwrap());
    let resized = study.replace(&changes(&["wires.braces=[{position=5,count=0},{position=1,count=2}]"])).unwrap();
    assert_eq!(law(&resized), law(&study));
    assert_eq!(resized.braces.iter().map(|brace| brace.position).collect::<Vec<_>>(), [6, 14, 15, 1]);
    let record = |study: &Study| std::sync::Arc::as_ptr(&study.problem.motions[0].main.1);
    assert_eq!(record(&resized), record(&study));
    let rescaled = resized.replace(&changes(&["records.0.scale_to_pga=400 gal"])).unwrap();
    assert_eq!(law(&rescaled), law(&study));
    assert_eq!(rescaled.problem.motions[0].scale, 2.0 * study.problem.motions[0].scale);
    let refitted = study.replace(&changes(&["wires.model.law=flag"])).unwrap();
    assert_eq!(refitted.calibrations[0].model.law.name(), "flag");
}

#[test]
fn a_study_saved_elsewhere_names_the_same_files() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path().join("wire [1]");
    fs::create_dir_all(home.join("tests")).unwrap();
    for name in ["study.toml", "elcentro.csv", "tests/loop_6pct_10mmmin.csv"] {
        fs::copy(project("examples/lab-frame").join(name), home.join(name)).unwrap();
    }
    let real =
        |file: &StudyFile| file.sources.files[1..].iter().map(|path| path.canonicalize().unwrap()).collect::<Vec<_>>();
    let saved = |file: &StudyFile, path: &Path| {
        let text = file.document.text_at(path).unwrap();
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        StudyFile::read(path).unwrap()
    };
    let file = StudyFile::read(&home.join("study.toml")).unwrap();
    let away = saved(&file, &folder.path().join("out/deep/saved.toml"));
    assert_eq!(real(&away), real(&file));
    assert!(away.document.text().contains("\"../../wire [1]/elcentro.csv\" # or a list"));

    let model = Path::new("tests/files/samples/flag.toml");
    let back = saved(&away.with_model_file(Some(model)).unwrap(), &home.join("back.toml"));
    assert_eq!(real(&back).last(), Some(&model.canonicalize().unwrap()));
    assert!(back.document.text().contains("file = \"elcentro.csv\""));
}
