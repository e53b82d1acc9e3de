//! The HTML report.

use std::process::Command;

use itertools::Itertools;
use tempfile::TempDir;

use crate::common::{json, stdout};
use crate::{read, starter};

#[test]
#[cfg(unix)]
fn users_text_stays_text() {
    let folder = starter(&[("\"elcentro.csv\"", "\"<b>&.csv\" # </pre><script>")]);
    std::fs::rename(folder.path().join("elcentro.csv"), folder.path().join("<b>&.csv")).unwrap();
    json(folder.path(), &["run", "study.toml", "--report", "run.html"]);
    for text in [read(&folder, "run.html"), read(&folder, "run-plots/spectra-1.svg")] {
        assert!(text.contains("&lt;b&gt;&amp;.csv") && !text.contains("<b>") && !text.contains("<script"));
    }
}

#[test]
#[cfg(unix)]
fn a_control_character_in_a_name_leaves_the_markup_well_formed() {
    let folder = starter(&[("\"elcentro.csv\"", "\"a\\u0001\\uffffb.csv\"")]);
    std::fs::rename(folder.path().join("elcentro.csv"), folder.path().join("a\u{1}\u{ffff}b.csv")).unwrap();
    json(folder.path(), &["run", "study.toml", "--report", "run.html"]);
    let svg = read(&folder, "run-plots/spectra-1.svg");
    assert!(xml::EventReader::from_str(&svg).into_iter().all(|event| event.is_ok()));
    assert!(svg.contains("a\u{fffd}\u{fffd}b.csv") && !read(&folder, "run.html").contains('\u{1}'));
}

#[test]
fn a_rerun_removes_its_stale_plots_and_none_of_the_users_files() {
    let folder = starter(&[]);
    let plot = |name: &str| folder.path().join("run-plots").join(name);
    json(folder.path(), &["run", "study.toml", "--report", "run.html"]);
    std::fs::copy(plot("wires-1.svg"), plot("wires-9.svg")).unwrap();
    std::fs::write(plot("history-1.svg"), read(&folder, "run-plots/history-1.svg").replace("Drift", "Sway")).unwrap();
    std::fs::write(plot("notes.txt"), "mine").unwrap();
    json(folder.path(), &["modes", "study.toml", "--report", "run.html"]);
    let left = std::fs::read_dir(plot("")).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(left.sorted().collect_vec(), ["history-1.svg", "modes-1.svg", "notes.txt", "wires-9.svg"]);
}

#[test]
fn each_law_of_a_design_keeps_its_own_plots() {
    let folder = starter(&[]);
    let laws = "wires.model=[{ tests = 'tests/loop_6pct_10mmmin.csv' }, { tests = 'tests/loop_8pct_90mmmin.csv' }]";
    json(
        folder.path(),
        &["design", "study.toml", "-o", "out", "--wires", "1", "--set", laws, "--set", "records.0.scale_to_pga=50 gal"],
    );
    assert!(read(&folder, "out/report-plots/fit-1.svg").contains("loop_6pct_10mmmin"));
    assert!(read(&folder, "out/report-plots/fit-2.svg").contains("loop_8pct_90mmmin"));
}

#[test]
fn a_long_suite_with_many_wires_stays_under_two_megabytes() {
    let records = format!("[{}]", "\"elcentro.csv\", ".repeat(14));
    let storeys = format!("storeys = [{}] #", "\"500 mm\", ".repeat(14));
    let positions = format!("{:?}", (1..=112).collect::<Vec<_>>());
    let changes = [("\"elcentro.csv\"", &*records), ("storeys =", &storeys), ("[5, 6, 14, 15]", &positions)];
    let folder = starter(
        &[
            &changes[..],
            &[
                ("0.001 s", "0.02 s"),
                ("\"10 mm\"", "\"60 mm\""),
                ("node_mass = \"6 kg\"", "rigid_floors = true\nnode_mass = \"2 kg\""),
            ],
        ]
        .concat(),
    );
    json(folder.path(), &["run", "study.toml", "--report", "run.html"]);
    assert!(read(&folder, "run.html").len() < 2_000_000);
    assert!(read(&folder, "run-plots/wires-19.svg").contains("109, 110, 111, 112"));
}

#[test]
fn a_report_gives_a_checker_the_model_and_what_got_worse() {
    let folder = starter(&[]);
    json(folder.path(), &["calibrate", "tests/loop_6pct_90mmmin.csv", "-o", "wire.toml"]);
    // Braces in the top storey alone stiffen it, and send its share of the drift below.
    let changes = ["--set", "wires.count=40", "--set", "wires.temperature=25 C", "--positions", "17,18,21,22"];
    let run = json(
        folder.path(),
        &[&["run", "study.toml", "--model", "wire.toml", "--report", "run.html"], &changes[..]].concat(),
    );
    let page = read(&folder, "run.html");
    let period = format!("{:.3}", run["periods_s"][0].as_f64().unwrap());
    for expected in [
        "The braces make some things worse: the peak drift of storey",
        "The wires weigh 0.1621 kg",
        &period,
        "Damping is Rayleigh",
        "was fitted to loop_6pct_90mmmin.csv",
        "Fit to the tests",
        "<td>25.0</td><td>1.5e-2</td>",
    ] {
        assert!(page.contains(expected), "{expected}");
    }
}

/// Measures the page once it is laid out, and leaves the findings in its title.
const PROBE: &str = "<script>
const within = (inner, outer) => inner.left >= outer.left - 1 && inner.right <= outer.right + 1
    && inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1;
const plots = [...document.querySelectorAll('svg')];
document.title = 'FOUND' + JSON.stringify({
    first: document.querySelector('h1 + *').className,
    headings: [...document.querySelectorAll('h2')].map(heading => heading.textContent),
    plots: plots.filter(plot => plot.getBoundingClientRect().height > 150).length,
    clipped: plots.flatMap(plot => [...plot.querySelectorAll('text')]
        .filter(text => text.textContent.trim() && !within(text.getBoundingClientRect(), plot.getBoundingClientRect()))
        .map(text => text.textContent)),
    overflows: document.documentElement.scrollWidth > innerWidth,
    links: document.querySelectorAll('[src], [href]').length,
}) + 'FOUND';
</script>";

fn chromium(folder: &TempDir, arguments: &[&str]) -> String {
    let mut command = Command::new("chromium");
    command.current_dir(folder.path()).args([
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        "--user-data-dir=profile",
    ]);
    command.args(["--disable-background-networking", "--disable-component-update", "--disable-sync"]);
    // It refuses to start as root with its sandbox on.
    if stdout(Command::new("id").arg("-u")).trim() == "0" {
        command.arg("--no-sandbox");
    }
    stdout(command.args(arguments).arg(folder.path().join("probed.html")))
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_shows_and_prints_every_part() {
    let folder = starter(&[("wires = 4", "wires = \"2,3,4\"\nmethod = \"ga\"")]);
    json(folder.path(), &["design", "study.toml", "-o", "out"]);
    std::fs::write(folder.path().join("probed.html"), read(&folder, "out/report.html") + PROBE).unwrap();
    let saved = std::fs::read_dir(folder.path().join("out/report-plots")).unwrap().count();
    let headings = [
        "Warnings",
        "Braces",
        "Search",
        "Response",
        "Members",
        "Histories",
        "Records",
        "Model and assumptions",
        "Wire law",
        "Fit to the tests",
        "To repeat this",
    ];
    for size in ["--window-size=1280,900", "--window-size=520,900"] {
        let page = chromium(&folder, &[size, "--dump-dom"]);
        let found: serde_json::Value = serde_json::from_str(page.split("FOUND").nth(1).unwrap()).unwrap();
        let expected = serde_json::json!({
            "first": "verdict", "headings": headings, "plots": saved, "clipped": [], "overflows": false, "links": 0,
        });
        assert_eq!(found, expected);
    }
    chromium(&folder, &["--print-to-pdf=report.pdf"]);
    let pdf = String::from_utf8_lossy(&std::fs::read(folder.path().join("report.pdf")).unwrap()).into_owned();
    assert!((5..15).contains(&pdf.matches("/Type /Page\n").count()));
}
