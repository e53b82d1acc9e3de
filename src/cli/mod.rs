//! Arguments, progress and printing. One file a command, and no numerics.

mod calibrate;
mod compare;
mod console;
mod design;
mod drive;
mod export;
mod ida;
mod inspect;
mod interrupt;
mod keywords;
mod merge;
mod modes;
mod new;
mod place;
mod progress;
mod record_options;
mod report_options;
mod run;
mod search_options;
mod size;
mod spectrum;
mod study_options;
mod test_options;

use std::ffi::OsString;
use std::sync::OnceLock;

use clap::{CommandFactory, Parser, Subcommand};

use crate::input::in_plain_words;
use crate::{Error, Help, Result};
use console::Console;

/// Shape-memory-alloy wire dampers: from tensile tests to a law, an FMU and the best layout.
#[derive(Parser)]
#[command(name = "sma", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object, in SI units
    #[arg(long, global = true)]
    json: bool,
}

// Building every command's arguments up front would be 3 % of a small run.
#[derive(Subcommand)]
#[command(defer = true)]
#[allow(clippy::large_enum_variant, reason = "there is one, for the life of the process")]
enum Command {
    /// Write a commented study with its data, to start from
    New(new::Arguments),
    /// Calibrate a law, export its FMU, find the best layout, run it, and write a report
    Design(design::Arguments),
    /// Fit a wire law to tensile tests
    Calibrate(calibrate::Arguments),
    /// Fit every law to the same tensile tests, and compare their errors
    Compare(compare::Arguments),
    /// Drive one wire along a history of strain or of stress
    Drive(drive::Arguments),
    /// Write a wire model or a braced structure as an FMU, or a wire as an OpenSeesPy material
    Export(export::Arguments),
    /// Shake a structure with one layout of wires
    Run(run::Arguments),
    /// Give the bare structure's periods, mass participation and mode shapes
    Modes(modes::Arguments),
    /// Give the response spectra of records, or of a study's records as scaled
    Spectrum(spectrum::Arguments),
    /// Shake a layout with each record at rising intensities: incremental dynamic analysis
    Ida(ida::Arguments),
    /// Find the best positions for the wires
    ///
    /// Each option below replaces the key of the same name in the study's `[place]` table.
    Place(place::Arguments),
    /// Size the braces: the least wire that meets the limits
    ///
    /// Each option below replaces the key of the same name in the study's `[size]` table.
    Size(size::Arguments),
    /// Put the shards of a search together
    Merge(merge::Arguments),
    /// Show what a record, test, model, study, matrix or FMU was read as
    Inspect(inspect::Arguments),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  sma completions bash > ~/.local/share/bash-completion/completions/sma")]
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

/// The command's name and arguments, for reports. Under Python they are not the process's.
static WORDS: OnceLock<Vec<OsString>> = OnceLock::new();

/// Runs the `sma` command, once in a process, and returns its exit status. The first word is the command's name.
pub fn run(words: Vec<OsString>) -> u8 {
    let parsed = Arguments::try_parse_from(WORDS.get_or_init(|| words));
    let Arguments { command, json } = parsed.unwrap_or_else(|error| exit_with(&error));
    interrupt::handle();
    match dispatch(command, &Console::new(json)) {
        Ok(()) => 0,
        Err(mut error) => {
            if let Error::Input(mistake) = &mut error {
                mistake.help.iter_mut().for_each(add_flag);
            }
            let advice = calibrate::advice(&error).map(|advice| format!("\n  help: {advice}"));
            console::tell("error", format_args!("{error}{}", advice.unwrap_or_default()));
            if error.is_bad_input() { 2 } else { 1 }
        }
    }
}

/// Spells the setting in `help` both as a flag and as a study's key.
fn add_flag(help: &mut Help) {
    let Some((key, value)) = help.setting.take() else { return };
    let flag = format!("--{} {value}", key.trim_start_matches("columns.").replace('_', "-"));
    let in_study = Help { advice: "or".into(), setting: Some((key, value)) };
    help.advice += &format!(" `{}`, {in_study} in a study", flag.trim_end());
}

/// Prints help, or a mistake in the arguments.
fn exit_with(error: &clap::Error) -> ! {
    let Some(cause) = std::error::Error::source(error).map(ToString::to_string) else { error.exit() };
    eprint!("{}", error.to_string().replace(&cause, &in_plain_words(&cause)));
    std::process::exit(error.exit_code())
}

fn dispatch(command: Command, console: &Console) -> Result<()> {
    match command {
        Command::New(arguments) => arguments.run(console),
        Command::Design(arguments) => arguments.run(console),
        Command::Calibrate(arguments) => arguments.run(console),
        Command::Compare(arguments) => arguments.run(console),
        Command::Drive(arguments) => arguments.run(console),
        Command::Export(arguments) => arguments.run(console),
        Command::Run(arguments) => arguments.run(console),
        Command::Modes(arguments) => arguments.run(console),
        Command::Spectrum(arguments) => arguments.run(console),
        Command::Ida(arguments) => arguments.run(console),
        Command::Place(arguments) => arguments.run(console),
        Command::Size(arguments) => arguments.run(console),
        Command::Merge(arguments) => arguments.run(console),
        Command::Inspect(arguments) => arguments.run(console),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "sma", &mut script);
            let script = String::from_utf8_lossy(&script);
            console.print(&serde_json::json!({ "script": script }), || script.to_string())
        }
    }
}
