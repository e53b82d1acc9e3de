//! Results never replace an input, and an earlier result outlives a failure.

use std::fs;
use std::path::Path;

use sma_cosim::output::{Output, OutputFolder};

use crate::assert_refused;

const NO_INPUTS: &[&Path] = &[];

#[test]
fn an_input_is_never_claimed_by_any_of_its_names() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::write(at("in.csv"), "data").unwrap();
    fs::hard_link(at("in.csv"), at("hard.csv")).unwrap();
    for name in ["in.csv", "./in.csv", "hard.csv"] {
        assert_refused(Output::claim(at(name), &[at("in.csv")]), &["it is the input"]);
    }
    assert_refused(OutputFolder::claim(folder.path(), &[at("in.csv")]).unwrap().file("in.csv"), &["it is the input"]);
}

#[test]
fn a_bad_path_is_found_when_claimed_and_nothing_is_left_behind() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::write(at("file"), "").unwrap();
    for name in ["", "missing/", "no/such/out.csv", "file/out.csv", &"x".repeat(300)] {
        assert!(Output::claim(at(name), NO_INPUTS).unwrap_err().is_bad_input(), "{name}");
    }
    assert_refused(OutputFolder::claim(at("file"), NO_INPUTS), &["a folder is needed"]);
    let output = Output::claim(at("new/out.csv"), NO_INPUTS).unwrap();
    assert_eq!(fs::read_dir(at("new")).unwrap().count(), 0);
    output.write("first").unwrap();
    output.write("second").unwrap();
    assert_eq!(fs::read_to_string(output.path()).unwrap(), "second");
    assert_eq!(fs::read_dir(at("new")).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn permissions_and_links_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    let mode = |name: &str| fs::metadata(at(name)).unwrap().permissions().mode() & 0o777;
    fs::write(at("usual"), "").unwrap();
    Output::claim(at("out"), NO_INPUTS).unwrap().write("").unwrap();
    assert_eq!(mode("out"), mode("usual"));

    fs::set_permissions(at("out"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink(at("out"), at("link")).unwrap();
    Output::claim(at("link"), NO_INPUTS).unwrap().write("new").unwrap();
    assert_eq!((fs::read_to_string(at("out")).unwrap(), mode("out")), ("new".into(), 0o640));
    assert_refused(Output::claim(at("link"), &[at("out")]), &["it is the input"]);

    fs::set_permissions(at("out"), fs::Permissions::from_mode(0o444)).unwrap();
    assert_refused(Output::claim(at("out"), NO_INPUTS), &["read-only"]);
}
