//! Tensile tests and histories.

use std::f64::consts::FRAC_PI_4;

use rust_xlsxwriter::Workbook;
use sma_cosim::InputError;
use sma_cosim::input::{Columns, History, Purpose, Source, TestOptions};
use sma_cosim::units::{Length, Temperature};

use crate::{assert_close, assert_refused, resaved, sample};

/// The loop in the samples: per cent, and MPa.
const STRAIN: [f64; 12] = [0.0, 0.5, 1.0, 2.0, 3.0, 4.0, 3.5, 2.5, 1.5, 0.5, 0.25, 0.0];
const STRESS: [f64; 12] = [0.0, 200.0, 400.0, 420.0, 440.0, 460.0, 260.0, 240.0, 220.0, 200.0, 100.0, 0.0];

fn read_with(bytes: impl Into<Vec<u8>>, options: &TestOptions) -> Result<History, InputError> {
    Source::new("test", bytes).history(options, Purpose::Test)
}

fn read(bytes: impl Into<Vec<u8>>) -> Result<History, InputError> {
    read_with(bytes, &TestOptions::default())
}

fn drive(text: &str) -> Result<History, InputError> {
    Source::new("history", text).history(&TestOptions::default(), Purpose::Drive)
}

/// A wire of 1 mm by 200 mm, with `columns` as a study would give them.
fn wire(columns: &str) -> TestOptions {
    let columns: Columns = toml::from_str(columns).unwrap();
    TestOptions { diameter: Some(Length(1e-3)), length: Some(Length(0.2)), temperature: None, columns }
}

/// The loop under `header`, with a line for each time in s, strain in per cent and stress in MPa.
fn table(header: &str, line: impl Fn(f64, f64, f64) -> String) -> String {
    let lines = (0..12).map(|row| line(row as f64 / 2.0, STRAIN[row], STRESS[row]) + "\n");
    header.to_string() + &lines.collect::<String>()
}

fn csv(header: &str) -> String {
    table(header, |t, e, s| format!("{t},{e},{s}"))
}

/// A finely sampled loop, whose rows `change` may alter.
fn long_loop(change: impl Fn(usize, &mut [f64; 3])) -> String {
    let line = |row: usize| {
        let strain = 0.04 * (100.0 - (row as f64 - 100.0).abs());
        let mut cells = [
            row as f64,
            strain,
            if row <= 100 { 400.0 * strain.min(1.0) } else { (400.0 * strain).min(200.0).max(400.0 * (strain - 3.0)) },
        ];
        change(row, &mut cells);
        format!("{},{},{}\n", cells[0], cells[1], cells[2])
    };
    "Time (s),Strain (%),Stress (MPa)\n".to_string() + &(0..=200).map(line).collect::<String>()
}

#[track_caller]
fn assert_loop(history: Result<History, InputError>, context: &str) -> History {
    let history = history.unwrap_or_else(|error| panic!("{error}\n{context}"));
    assert_close(history.strain.as_ref().unwrap(), &STRAIN.map(|strain| strain / 100.0), context);
    assert_close(history.stress.as_ref().unwrap(), &STRESS.map(|stress| stress * 1e6), context);
    assert_close(history.time.as_ref().unwrap(), &std::array::from_fn::<_, 12, _>(|row| row as f64 / 2.0), context);
    history
}

#[test]
fn a_machines_export_is_read_with_its_title_block_however_it_was_saved() {
    for bytes in resaved(&sample("machine.csv")) {
        let history = assert_loop(read(bytes), "");
        assert_eq!((history.specimen.diameter, history.specimen.length), (Some(Length(1e-3)), Some(Length(0.2))));
        assert_close(&history.temperature.unwrap(), &[296.65; 12], "");
    }
    let options =
        TestOptions { diameter: Some(Length(2e-3)), temperature: Some(Temperature(300.0)), ..TestOptions::default() };
    let history = read_with(sample("machine.csv"), &options).unwrap();
    assert_close(
        &history.stress.unwrap(),
        &STRESS.map(|stress| stress * 1e6 / 4.0),
        "the user overrides the title block",
    );
    assert_eq!(history.temperature.unwrap(), [300.0; 12]);
}

#[test]
fn headings_are_known_by_name_and_unit() {
    let headers = [
        "TIME (S),STRAIN (%),STRESS (MPA)\n",
        "time_s,strain_pct,stress_N_mm2\n",
        "Time/s,Strain%,Stress in MPa\n",
        "\"Time, s\",\"Strain, %\",\"Stress\n(MPa)\"\n",
        "Time,Tensile strain (Extension),Tensile stress\n(s),(%),(MPa)\n",
        "Test,Tensile,Tensile\ntime,strain,stress\n[s],[%],[MPa]\n",
        "time_s,strain_%,stress_MPa\ns,-,-\n",
        "Time,Strain,Stres\n",
        "t,eps,sigma\n",
        "Time,Cycle strain (eng),Cycle stress (eng)\n",
        "Prüfzeit [s],Dehnung [%],Spannung [N/mm²]\n",
        "Temps (s),Déformation (%),Contrainte (MPa)\n",
        "Tiempo,Deformación,Tensión\n",
        "Czas,Odkształcenie,Naprężenie\n",
        "Время (с),Деформация (%),Напряжение (МПа)\n",
        "时间（s）,应变（%）,应力（MPa）\n",
        "aika (s),venymä (%),jännitys (MPa)\n",
        "Time (s),Elongation (%),Load (MPa)\n",
        "sep=,\nA 3\" wire\nDate,2020-01-01\n,,\nTime,Strain,Stress\n\n",
    ];
    for header in headers {
        assert_loop(read(csv(header)), header);
    }
    assert_loop(
        read(encoding_rs::WINDOWS_1250.encode(&csv("Czas,Odkształcenie,Naprężenie\n")).0),
        "undecodable letters",
    );
    assert_loop(
        read(encoding_rs::WINDOWS_1252.encode(&csv("Zeit,Dehnung,Spannung (N/mm²)\n")).0),
        "an undecodable unit",
    );
}

#[test]
fn numbers_are_read_as_locales_and_spreadsheets_write_them() {
    let grouped = |number: f64, thousands: &str| {
        let digits = format!("{:06}", number * 1e3);
        if number == 0.0 { "0".into() } else { format!("{}{thousands}{}", &digits[..3], &digits[3..]) }
    };
    let comma = |number: f64| number.to_string().replace('.', ",");
    let in_kpa = "Time;Strain (%);Stress (kPa)\n";
    let tables = [
        table("Time\tStrain\tStress\n", |t, e, s| format!("{}\t{}\t{s}", comma(t), comma(e))),
        table("Time,Strain,Stress\n", |t, e, s| format!("\"{}\",\"{}\",{s}", comma(t), comma(e))),
        table(in_kpa, |t, e, s| format!("{};{};{}", comma(t), comma(e), grouped(s, "."))),
        table(in_kpa, |t, e, s| format!("{};{};{},0", comma(t), comma(e), grouped(s, "\u{202f}"))),
        table(in_kpa, |t, e, s| format!("{t};{e};{}", grouped(s, ","))),
        table("Time,Strain,Stress\n", |t, e, s| format!("{t},{e}%,{s} MPa")),
        table("Time (s)  Strain (%)  Stress (MPa)\n", |t, e, s| format!("{t:8} {e:8} {s:e}")),
        table("Time,Strain,Stress\n", |t, e, s| format!("00:00:{t:04.1},{e},{s}")),
        table(",Time (min),Phase,,Microstrain (µε),Stress (ksi),Strain rate (1/s),\n", |t, e, s| {
            format!(",{},up,,{},{},1e-3,", t / 60.0, e * 1e4, s / 6.894757293)
        }),
        table("Time,Strain (%),True strain (%),Stress (MPa),Stress (GPa)\n", |t, e, s| {
            format!("{t},{e},{},{s},{}", 0.9 * e, s / 1e3)
        }),
        table("Time,Strain,Stress\n", |t, e, s| format!("{t},{},{}", e / 100.0, s * 1e6)),
        table("Time,Strain,Stress\n", |t, e, s| format!("{t},{e},{s},1,2,3,4")),
        table("Time,True strain,True stress\n", |t, e, s| {
            format!("{t},{},{}", (e / 100.0).ln_1p(), s * (1.0 + e / 100.0))
        }),
    ];
    for text in tables {
        assert_loop(read(&*text), &text);
    }
    assert_refused(
        read("strain (%);stress (MPa)\n1,250;400\n2,500;410\n"),
        &["line 2", "`1,250`", "decimal comma or a thousands"],
    );
}

#[test]
fn force_and_elongation_need_the_specimen() {
    let text = table("Time (s),Crosshead (in),Extensometer (mm),Load (lbf)\n", |t, e, s| {
        format!("{t},{e},{},{}", 2.0 * e, s * FRAC_PI_4 / 4.4482216153)
    });
    assert_refused(read(&*text), &["line 1", "`Load (lbf)`", "`diameter = "]);
    assert_refused(
        read_with(&*text, &TestOptions { length: None, ..wire("") }),
        &["`Extensometer (mm)`", "`length = "],
    );
    assert!(assert_loop(read_with(&*text, &wire("")), "").notes[0].contains("not column 2"));
    assert_refused(
        read_with(&*text, &TestOptions { diameter: Some(Length(-1.0)), ..wire("") }),
        &["diameter must be above zero"],
    );
    assert_refused(read_with(text.replace(" (lbf)", ""), &wire("")), &["columns.force_unit"]);
}

#[test]
fn what_is_ambiguous_is_refused_with_the_flag_that_settles_it() {
    let soft = table("Time,Strain,Stress (MPa)\n", |t, e, s| format!("{t},{e},{}", s / 20.0));
    assert_refused(read(&*soft), &["per cent or a fraction", "columns.strain_unit"]);
    assert_eq!(read_with(soft, &wire("strain_unit = '%'")).unwrap().strain.unwrap()[5], 0.04);

    let two = table("Time,Strain 1,Strain 2,Stress\n", |t, e, s| format!("{t},{},{e},{s}", 1.2 * e));
    assert_refused(read(&*two), &["`Strain 1`", "`Strain 2`", "strain_column = 2"]);
    assert_loop(read_with(&*two, &wire("strain_column = 'strain 2'")), "");
    assert_refused(read_with(two, &wire("strain_column = 'Strain 3'")), &["no column `Strain 3`", "3 `Strain 2`"]);

    let in_ksi = table("Time,Strain (%),Stress\n", |t, e, s| format!("{t},{e},{}", s / 6.894757293));
    assert_refused(read(&*in_ksi), &["stress_unit"]);
    assert_loop(read_with(in_ksi, &wire("stress_unit = 'ksi'")), "");

    let formatted = table("Time,Strain (%),Stress\n", |t, e, s| format!("{t},{},{s}", e / 100.0));
    assert_refused(read(formatted), &["4000 GPa", "strain_unit = \"fraction\""]);
    assert_refused(read("strain,stress\n0.02,420\n0.03,440\n0.04,460\n"), &["per cent or a fraction"]);
    let prestrained = read("strain,stress\n0.02,420\n0.04,460\n0.035,260\n0.02,230\n").unwrap();
    assert_eq!(prestrained.strain.unwrap()[1], 0.04);
    assert_refused(read(csv("Time,Strain (x1000),Stress\n")), &["unknown unit `x1000`"]);
    assert_refused(read(csv("")), &["no headings", "strain_column"]);
    assert_loop(read_with(csv(""), &wire("time_column = 1\nstrain_column = 2\nstress_column = 3")), "");
}

#[test]
fn faulty_cells_are_refused_and_rows_that_are_left_out_are_told() {
    let text = csv("Time,Strain,Stress\n");
    assert_refused(read(text.replace(",420", ",n/a")), &["line 5", "`n/a`", "`Stress`"]);
    assert_refused(read(text.replace(",420", ",abc")), &["line 5", "`abc`"]);
    assert_refused(read(csv("Time,Strain (%),Stress (MPa)\n").replace(",420", ",1e300")), &["line 5", "too large"]);
    let history = read(text.replace(",420", ",")).unwrap();
    assert_eq!((history.rows, history.stress.unwrap().len()), (12, 11));
    assert!(history.notes.iter().any(|note| note.contains("empty cell (line 5)")));

    let untidy =
        text.replace("\n3,", "\nData acquisition,,,Time:,2.9,s\n\nTime,Strain,Stress\n3,") + "Total,19.75,2940\n";
    assert!(assert_loop(read(untidy), "").notes[0].contains("3 rows of text or totals, from line 8"));
    assert_refused(read(text + &csv("Time,Extension,Load\n")), &["another table"]);
}

#[test]
fn spikes_are_left_out_and_true_peaks_are_kept() {
    let clean = read(long_loop(|_, _| {})).unwrap();
    assert_eq!((clean.strain.unwrap().len(), clean.notes), (201, vec![]));
    let spiky = long_loop(|row, cells| match row {
        30 | 200 => cells[1] = 41.8,
        60 | 61 => cells[2] = 0.0,
        _ => {}
    });
    let history = read(&*spiky).unwrap();
    assert_eq!(
        history.notes,
        [
            "left out 2 rows with a spike in the strain (line 32, line 202)",
            "left out 2 rows with a spike in the stress (line 62, line 63)"
        ]
    );
    assert_eq!(history.strain.unwrap().into_iter().reduce(f64::max), Some(0.04));
    assert_eq!(drive(&spiky).unwrap().strain.unwrap().len(), 201);
    let slipped = read(long_loop(|row, cells| cells[1] -= if row >= 150 { 10.0 } else { 0.0 })).unwrap();
    assert!(slipped.notes[0].contains("jumps") && slipped.notes[0].contains("line 152"));
}

#[test]
fn a_clock_that_restarts_or_stalls_is_made_to_rise() {
    let even: Vec<f64> = (0..=200).map(f64::from).collect();
    let restarted = read(long_loop(|row, cells| cells[0] = (row % 80) as f64)).unwrap();
    assert_eq!(restarted.time.unwrap(), even);
    assert!(restarted.notes[0].contains("restarts (line 82, line 162)"));
    let coarse = read(long_loop(|row, cells| cells[0] = (row - row % 4) as f64)).unwrap();
    assert_eq!(coarse.time.unwrap(), even);
    assert_eq!(read(long_loop(|_, cells| cells[0] = 0.0)).unwrap().time, None);
}

#[test]
fn a_history_may_be_plain_and_keeps_every_row() {
    let history = drive("time_s,strain\n0,0\n1,0.05\n1,0.02\n").unwrap();
    assert_eq!(
        (history.time.unwrap(), history.strain.unwrap(), history.stress),
        (vec![0.0, 1.0, 1.0], vec![0.0, 0.05, 0.02], None)
    );
    assert_eq!(drive("time_s,strain\n0,0\n1,5\n").unwrap().strain.unwrap(), [0.0, 0.05]);
    assert_eq!(drive("time_s,strain,stress\n0,0,0\n1,0.05,0\n").unwrap().strain.unwrap(), [0.0, 0.05]);
    assert_refused(drive("time_s,strain\n0,0\n1,0.7\n"), &["per cent or a fraction"]);
    assert_refused(drive("time_s,strain\n0,0\n1,\n2,0.01\n"), &["line 3", "missing"]);
    let by_stress = drive("time_s,stress_MPa,temperature_F\n0,0,32\n1,300,\n2,0,212\n").unwrap();
    assert_eq!((by_stress.strain, by_stress.stress.unwrap()), (None, vec![0.0, 3e8, 0.0]));
    assert_close(&by_stress.temperature.unwrap(), &[273.15, 273.15, 373.15], "");
}

/// A workbook with a sheet of notes, then the loop on each of `sheets`, away from the corner.
fn workbook(sheets: &[&str]) -> Vec<u8> {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write(0, 0, "Operator").unwrap().write(1_000_000, 900, 7).unwrap();
    for name in sheets {
        let sheet = workbook.add_worksheet().set_name(*name).unwrap();
        sheet.write_row(0, 1, ["Test", "Method", "tension.msm"]).unwrap();
        sheet.write_row(4, 1, ["Time", "", "Area", "Stress", "Strain"]).unwrap().write(5, 3, 0.785).unwrap();
        sheet.write_column(6, 1, (0..12).map(|row| f64::from(row) / 2.0)).unwrap();
        sheet.write_column(6, 4, STRESS).unwrap().write_column(6, 5, STRAIN.map(|strain| strain.to_string())).unwrap();
    }
    workbook.save_to_buffer().unwrap()
}

#[test]
fn a_workbook_is_read_from_the_sheet_that_holds_the_data() {
    assert_loop(read(workbook(&["Wire"])), "");
    assert_refused(read(workbook(&["A", "B"])), &["`A`, `B`", "columns.sheet"]);
    assert_loop(read_with(workbook(&["A", "B"]), &wire("sheet = 'b'")), "");
    assert_refused(read_with(workbook(&["A"]), &wire("stress_column = 9")), &["sheet `A`, row 5", "no column 9"]);
    assert_refused(read(&workbook(&["A"])[..500]), &["not a readable xlsx"]);
    assert_refused(read(*b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0\0x"), &[".xlsx or CSV"]);
}
