//! Ground motions.

use sma_cosim::InputError;
use sma_cosim::input::study::StudyFile;
use sma_cosim::input::{Document, Kind, RecordFile, RecordNote, RecordOptions, Replacement, Source};
use sma_cosim::units::{GRAVITY, Time};

use crate::common::project;
use crate::{assert_close, assert_refused, resaved, sample};

/// The motion in the samples, m/s².
const MOTION: [f64; 10] = [0.0, 0.125, -0.980665, 0.4925, -0.035, 0.00125, 0.07, -0.2, 0.15, -0.015];

fn read_with(text: &str, options: &RecordOptions) -> Result<RecordFile, InputError> {
    Source::new("motion", text).record(options)
}

fn read(text: &str) -> Result<RecordFile, InputError> {
    read_with(text, &RecordOptions::default())
}

fn in_g_at_20_ms() -> RecordOptions {
    RecordOptions { unit: "g".parse().ok(), step: Some(Time(0.02)), ..RecordOptions::default() }
}

/// The motion under `header`, with a line for each time in s and acceleration in g.
fn columns(header: &str, line: impl Fn(f64, f64) -> String) -> String {
    let lines = MOTION.iter().enumerate().map(|(row, value)| line(row as f64 / 50.0, value / GRAVITY) + "\n");
    header.to_string() + &lines.collect::<String>()
}

fn csv(header: &str) -> String {
    columns(header, |t, a| format!("{t},{a}"))
}

#[track_caller]
fn assert_motion(file: Result<RecordFile, InputError>, context: &str) {
    let file = file.unwrap_or_else(|error| panic!("{error}\n{context}"));
    assert_close(&file.record.acceleration, &MOTION, context);
    assert_eq!(file.record.step, 0.02, "{context}");
}

#[test]
fn each_format_gives_the_same_motion_however_it_was_saved() {
    let formats = [
        ("new.at2", "PEER AT2"),
        ("old.at2", "PEER AT2"),
        ("esm.asc", "ESM"),
        ("csmip.v2", "CSMIP V2"),
        ("cosmos.v2c", "COSMOS"),
        ("cwb.dat", "CWB"),
        ("usgs.smc", "USGS SMC"),
        ("geonet.v2a", "GeoNet V2A"),
        ("titled.dat", "text"),
    ];
    for (name, format) in formats {
        for bytes in resaved(&sample(name)) {
            let source = Source::new("misleading.csv", bytes);
            assert_eq!(source.kind(), Ok(Kind::Record), "{name}");
            assert_motion(source.record(&RecordOptions::default()), name);
            assert_eq!(source.record(&RecordOptions::default()).unwrap().format, format);
        }
    }
}

#[test]
fn k_net_counts_lose_their_offset_and_take_the_scale_factor() {
    for bytes in resaved(&sample("knet.ns")) {
        let file = Source::new("motion", bytes).record(&RecordOptions::default()).unwrap();
        assert_close(&file.record.acceleration, &[0.0, 0.1, -0.5, 0.25, 0.15, 0.0, 0.07, -0.2, 0.15, -0.02], "");
        assert_eq!((file.format, file.record.step), ("K-NET", 0.2));
    }
}

#[test]
fn a_channel_is_chosen_by_number_or_name_and_a_vertical_one_is_flagged() {
    let channel = |choice: &str| {
        read_with(&sample("csmip.v2"), &RecordOptions { channel: choice.parse().ok(), ..RecordOptions::default() })
    };
    assert_close(&channel("3").unwrap().record.acceleration, &MOTION.map(|a| 2.0 * a), "touching positive numbers");
    assert_eq!(channel("360 deg").unwrap().channel, 2);
    assert!(matches!(channel("up").unwrap().notes[0], RecordNote::Vertical { .. }));
    assert_refused(channel("4"), &["no channel 4", "1 `Up`", "3 `360 Deg`"]);
    assert!(read(&sample("new.at2").replace(", 090", ", UP")).unwrap().notes[0].to_string().contains("vertical"));
    assert!(read(&sample("knet.ns").replace("N-S", "6")).unwrap().notes[0].to_string().contains("vertical"));
}

#[test]
fn a_vertical_record_shakes_a_structure_only_when_its_channel_is_given() {
    let study = |channel: &str| RecordOptions {
        horizontal: true,
        channel: channel.parse().ok().filter(|_| channel == "1"),
        ..RecordOptions::default()
    };
    let upright = sample("usgs.smc").replace("        90       360", "         0    -32768");
    for text in [sample("new.at2").replace(", 090", ", UP"), sample("esm.asc").replace("HNE", "HNZ"), upright] {
        assert_refused(read_with(&text, &study("")), &["is vertical", "`channel = 1`"]);
        assert_motion(read_with(&text, &study("1")), &text);
    }
    assert_motion(read_with(&csv("t,acc_z (g)\n"), &study("")), "Z is a horizontal axis of a study");
}

#[test]
fn of_several_columns_only_one_named_as_horizontal_is_taken_unasked() {
    let three = |header: &str| columns(&format!("Units: g\n{header}"), |t, a| format!("{t},0.01,{a},0.02"));
    for header in ["", "time,acc1,acc2,acc3\n", "time,Up,B,C\n"] {
        assert_refused(read(&three(header)), &["does not say which channel is horizontal", "`channel = 1`"]);
        assert_motion(
            read_with(&three(header), &RecordOptions { channel: "2".parse().ok(), ..RecordOptions::default() }),
            header,
        );
    }
    for header in ["t,Z,North,East\n", "t,HNZ,HN1,HN2\n", "t,acc_z,acc_x,acc_y\n", "t,A,N21E,S69E\n"] {
        assert_motion(read(&three(header)), header);
    }
}

#[test]
fn an_uncorrected_record_is_refused_in_every_format_that_tells() {
    let uncorrected = [
        sample("csmip.v2").replace("Corrected", "Uncorrected"),
        sample("cosmos.v2c").replace("Corrected", "Uncorrected"),
        sample("geonet.v2a").replace("Corrected", "Uncorrected"),
        sample("usgs.smc").replace("2 CORRECTED", "1 UNCORRECTED"),
        sample("esm.asc").replace("DATA_TYPE", "BASELINE_CORRECTION: BASELINE NOT REMOVED\nDATA_TYPE"),
        csv("Uncorrected accelerogram\ntime,acc (g)\n"),
    ];
    for text in uncorrected {
        assert_refused(read(&text), &["motion, line", "is uncorrected", "corrected file"]);
    }
    assert_motion(
        read(&sample("csmip.v2").replace("Made-up motion", "Uncorrected accelerogram data")),
        "a quoted header",
    );
}

#[test]
fn a_format_that_is_not_read_is_called_so() {
    let foreign = [
        sample("usgs.smc").replace("-32768", " -9999"),
        sample("geonet.v2a").replace("Component", "Direction"),
        csv("ARCHIVO ESTANDAR DE ACELERACION:\n"),
        "<?xml version=\"1.0\"?>\n<record>1 2 3</record>".into(),
    ];
    for text in foreign {
        assert_refused(read(&text), &["is not read", "GeoNet V2A", "PEER AT2"]);
    }
    assert_refused(read("000001D \0\u{7}\0\u{1}"), &["format is not read", "miniSEED"]);
}

#[test]
fn lost_rows_are_found_in_cwb_and_geonet_files() {
    let without = |name: &str, line: usize| {
        (1..)
            .zip(sample(name).lines())
            .filter(|(number, _)| *number != line)
            .map(|(_, text)| format!("{text}\n"))
            .collect::<String>()
    };
    assert_refused(read(&without("cwb.dat", 14)), &["line 14", "missing"]);
    assert_refused(read(&sample("cwb.dat").replace("(sec): 0.2", "(sec): 2")), &["100 samples, but 10"]);
    assert_refused(read(&without("geonet.v2a", 27)), &["line 13", "30 samples, but 20"]);
}

#[test]
fn a_count_that_disagrees_with_the_header_is_refused() {
    let cut = [
        sample("new.at2").replace("NPTS=     10", "NPTS=     11"),
        sample("old.at2").replace("  10  ", "  11  "),
        sample("esm.asc").replace("NDATA: 10", "NDATA: 11"),
        sample("knet.ns").replace("Time(s)  2", "Time(s)  2.2"),
        sample("csmip.v2").replace("10 points of accel", "11 points of accel"),
        sample("cosmos.v2c").replace("10 acceleration", "11 acceleration"),
        sample("usgs.smc").replace("\n        10 ", "\n        11 "),
        csv("NPTS = 11\ntime,acc (g)\n"),
    ];
    for text in cut {
        assert_refused(read(&text), &["motion, line", "11 samples, but 10"]);
    }
    assert_refused(read(&(sample("new.at2") + "0.1\n")), &["10 samples, but 11"]);
    assert!(read(&(sample("old.at2") + "0.0 0.0\n")).unwrap().notes[0].to_string().contains("left out 2 zeros"));
}

#[test]
fn what_is_not_acceleration_is_refused() {
    let others = [
        sample("new.at2").replace("ACCELERATION TIME SERIES IN UNITS OF G", "VELOCITY TIME SERIES IN UNITS OF CM/S"),
        sample("esm.asc").replace("ACCELERATION", "ACCELERATION RESPONSE SPECTRUM"),
        sample("esm.asc").replace("cm/s^2", "cm/s"),
        sample("usgs.smc").replace("2 CORRECTED ACCELEROGRAM", "3 VELOCITY"),
        sample("cosmos.v2c").replace("cm/sec2(04)", "counts (50)"),
    ];
    for text in others {
        assert_refused(read(&text), &["not a history of acceleration"]);
    }
    assert_refused(read(&sample("csmip.v2").replace("of accel", "of other")), &["Volume 2"]);
    for header in ["time,velocity\n", "time,x (cm)\n", "Time (s),Displacement\n"] {
        assert_refused(read_with(&csv(header), &in_g_at_20_ms()), &["no column holds accelerations"]);
    }
}

#[test]
fn a_missing_unit_or_step_is_asked_for_and_a_contrary_one_refused() {
    assert_refused(read(&sample("bare.txt")), &["`step = ", "`unit = "]);
    assert_motion(read_with(&sample("bare.txt"), &in_g_at_20_ms()), "");
    assert_refused(read(&csv("")), &["`unit = "]);
    assert_refused(read(&csv("t,acc (0.01 g)\n")), &["`unit = "]);
    assert_refused(read(&csv("Peak acceleration (g): 0.1\n")), &["`unit = "]);
    assert_eq!(read_with(&csv(""), &RecordOptions { scaled: true, ..RecordOptions::default() }).unwrap().unit, None);
    assert_refused(read(&columns("n,acc (g)\n", |t, a| format!("{},{a}", (t * 50.0).round()))), &["`step = "]);
    assert_refused(read_with(&sample("esm.asc"), &in_g_at_20_ms()), &["`cm/s^2`, but `g` was given"]);
    assert_refused(
        read_with(&sample("knet.ns"), &RecordOptions { unit: None, ..in_g_at_20_ms() }),
        &["0.2 s, but 0.02 s"],
    );
    assert_refused(read(&sample("titled.dat").replace("gal", "g")), &["beyond any earthquake"]);
}

/// These two peaks, each on its own, would be taken for m/s² and for g.
#[test]
fn two_channels_with_no_unit_keep_their_ratio() {
    let pair = Source::new("pair.csv", columns("time,ax,ay\n", |t, a| format!("{t},{},{}", 25.0 * a, 15.0 * a)));
    let study = |more: &str| {
        let records = format!("records=[{{ file = 'pair.csv', channel_z = 2, scale_to_pga = '1 g'{more} }}]");
        let document = Document::read(&project("tests/files/samples/frame.toml"))?;
        let document = document.replace(&[records.parse::<Replacement>().unwrap()])?.holding([pair.clone()]);
        StudyFile::of(document).map(|study| study.bare.motions[0].clone())
    };
    for unit in ["", ", unit = 'm/s^2'"] {
        let motion = study(unit).unwrap();
        assert_close(&[motion.scale * motion.across.unwrap().peak()], &[0.6 * GRAVITY], unit);
    }
}

#[test]
fn columns_are_read_in_many_layouts() {
    let comma = |text: String| text.replace('.', ",");
    let layouts = [
        csv("t,a (g)\n"),
        csv("time_s,acc_g\n"),
        csv("# time [s], acceleration [g]\n"),
        csv("1940 El Centro\nUnits: g\n"),
        csv("Time,Acceleration\ns,g\n"),
        csv("NPTS= 10, DT= .02 SEC, acceleration in units of g\n"),
        columns("acc (g),time (s)\n", |t, a| format!("{a},{t}")),
        columns("Time (s)   Ground acceleration (g)\n------   -----\n", |t, a| format!("  {t:8.3}  {a:16.8e}")),
        columns("Time (ms)\tacceleration_m_s2\n", |t, a| format!("{}\t\t{}", (t * 1e3).round(), a * GRAVITY)),
        columns("Zeit [s];Beschleunigung [cm/s²]\n", |t, a| comma(format!("{t};{}", a * 980.665))),
        columns("Time(s) Acc(g)\n", |t, a| comma(format!("{t} {a}"))),
        columns("时间（s）,加速度（gal）\n", |t, a| format!("{t}, {}", a * 980.665)),
        columns("t (s),UD (g),NS (g),EW (g)\n", |t, a| format!("{t},0.01,{a},0.02")),
        columns("Time,Acc (g),Vel (cm/s),Disp (cm)\n", |t, a| format!("{t},{a},1,2")),
        columns("dt = 0.02 s\nAcceleration (g)\n", |_, a| format!("{a:e}").replace('e', "D")),
        columns("Time step: 20 ms\nUnits: g\n", |_, a| comma(format!("{a}"))),
        columns("1940 El Centro, dt=0.02, units of g\n", |_, a| format!("{a}")),
    ];
    for text in layouts {
        assert_eq!(Source::new("motion", &*text).kind(), Ok(Kind::Record), "{text}");
        assert_motion(read(&text), &text);
    }
}

#[test]
fn samples_may_run_along_the_lines() {
    let body = |name: &str| {
        sample(name).lines().skip(4).collect::<Vec<_>>().join("\n").replace('-', " -").replace("E -", "E-")
    };
    assert_motion(read_with(&body("old.at2"), &in_g_at_20_ms()), "a short last line shows it");
    assert_refused(
        read_with(&[body("new.at2"), body("new.at2")].join("\n"), &in_g_at_20_ms()),
        &["`channel = 1`", "\"rows\""],
    );
    assert_motion(read_with(&body("new.at2"), &RecordOptions { channel: "rows".parse().ok(), ..in_g_at_20_ms() }), "");
}

#[test]
fn an_uneven_time_is_refused_but_a_rounded_one_is_read() {
    let text = csv("time,acc (g)\n");
    assert_refused(read(&text.replace("\n0.08,", "\n0.085,")), &["line 6", "uneven", "0.06 to 0.085"]);
    assert_refused(read(&text.replace("\n0.08,", "\n0.06,")), &["uneven"]);
    let gap: Vec<_> = text.lines().filter(|line| !line.starts_with("0.1,")).collect();
    assert_refused(read(&gap.join("\n")), &["line 7", "uneven"]);
    let rounded: String = (0..=256).map(|row| format!("{:.3},0.01\n", f64::from(row) / 256.0)).collect();
    let file = read(&format!("time,acc (g)\n{rounded}")).unwrap();
    assert_eq!(file.record.step, 1.0 / 256.0);
    assert!(file.notes[0].to_string().contains("rounded"));
}

#[test]
fn a_faulty_sample_is_never_skipped() {
    let (one, two) = (sample("bare.txt"), csv("time,acc (g)\n"));
    for fault in ["NaN", "inf", "1e999", "#REF!", "oops", "0.1x", "-"] {
        for line in [2, 5, 10] {
            let with = |text: &str, prefix: &str| {
                let lines = (1..)
                    .zip(text.lines())
                    .map(|(number, text)| if number == line { format!("{prefix}{fault}") } else { text.into() });
                lines.collect::<Vec<_>>().join("\n")
            };
            let place = format!("line {line}");
            assert_refused(read(&with(&two, &format!("{},", f64::from(line - 2) / 50.0))), &[&place, fault]);
            match read_with(&with(&one, ""), &in_g_at_20_ms()) {
                // A last line of words is a footer.
                Ok(file) => assert!(line == 10 && file.notes[0].to_string().contains(&place), "{fault} at {line}"),
                refused => assert_refused(refused, &[&place, fault]),
            }
        }
    }
    assert_refused(read(&sample("new.at2").replace("-1.0000000E-01", "NaN")), &["line 5", "`NaN`"]);
    assert_refused(read(&(two + "0.2,\n")), &["line 12", "empty"]);
}

#[test]
fn a_lost_sample_in_one_column_is_refused() {
    let mut lines: Vec<String> = sample("bare.txt").lines().map(String::from).collect();
    lines[4].clear();
    assert_refused(read_with(&lines.join("\n"), &in_g_at_20_ms()), &["line 5", "empty"]);
}

#[test]
fn bare_numbers_above_a_record_are_no_samples() {
    let values = |row: i32| f64::from((row * 37) % 19 - 9) / 10.0;
    let one: String = (0..40).map(|row| format!("{}\n", values(row))).collect();
    let two: String = (0..40).map(|row| format!("{} {}\n", f64::from(row) / 50.0, values(row))).collect();
    let expected: Vec<f64> = (0..40).map(|row| values(row) * GRAVITY).collect();
    let texts = [
        format!("40\n{one}"),
        format!("0.02\n{one}"),
        format!("El Centro\n1940\n{one}"),
        format!("40 0.02\n{two}"),
        one.replace('\n', " "),
        format!("acc\n{}", one.replace('.', ",")),
    ];
    for text in texts {
        assert_close(&read_with(&text, &in_g_at_20_ms()).unwrap().record.acceleration, &expected, &text);
    }
}
