//! A record as columns of numbers: accelerations, with or without a column of time and title lines.

use itertools::Itertools;

use super::fields::{self, after, leading_number};
use super::{Channel, Direction, RecordNote, RecordOptions};
use crate::InputError;
use crate::input::Choice;
use crate::input::table::{Label, Role, Stated, Table};
use crate::units::{Dimension, Time, Unit, significant, split_number};

/// Times that stray from an even step by up to this share of it are even.
const EVEN: f64 = 0.01;
/// Times that stray by up to this share are even if their printed digits explain it. A lost row strays by a half.
const ROUNDED: f64 = 0.3;

/// The name of the one channel of a file that has several samples on a line.
const ALONG_ROWS: &str = "rows";

pub fn read(mut table: Table, options: &RecordOptions) -> Result<Vec<Channel>, InputError> {
    let mut notes = table.notes()?.into_iter().map(RecordNote::Rows).collect_vec();
    if let Some(meaning) = meaning_of_first_row(&table, options) {
        notes.push(RecordNote::NotASample { place: table.place(0), meaning });
        table.drop_first_row();
    }
    let table = &table;
    // With no column of time, a lost sample would shift all that follow it.
    if table.dense().len() == 1
        && let Some(error) = table.empty_line()
    {
        return Err(error.help("if no sample is missing there, delete the line"));
    }
    let titles = table.titles().map(|title| title.to_lowercase()).collect_vec();
    let (mut channels, step) = if is_wrapped(table, options) {
        (vec![along_rows(table)?], None)
    } else {
        let time = time_column(table, options)?;
        let step = time.map(|column| step(table, column, &mut notes)).transpose()?.flatten();
        (in_columns(table, time)?, step)
    };
    for channel in &mut channels {
        channel.step = step.or_else(|| step_in(&titles));
        channel.unit = channel.unit.take().or_else(|| unit_in(&titles));
        channel.notes.clone_from(&notes);
        if let Some(count) = count_in(&titles).filter(|count| *count != channel.values.len() as f64) {
            return Err(
                table.error_in(0, format!("the title gives {count} samples, but {} follow", channel.values.len()))
            );
        }
    }
    Ok(channels)
}

/// What the first row is, if not a sample: some programs write a count, a step or a year above the data.
fn meaning_of_first_row(table: &Table, options: &RecordOptions) -> Option<&'static str> {
    let column = table.dense()[0];
    let first = table.number(0, column).filter(|_| table.len() > 20 && table.dense().len() <= 2)?;
    let peak = (1..table.len()).filter_map(|row| table.number(row, column)).fold(0.0, |peak, a| a.abs().max(peak));
    let is_year = first >= 1000.0 && first.fract() == 0.0 && peak > 0.0 && first > 3.0 * peak;
    match table.dense().len() {
        _ if first == (table.len() - 1) as f64 && table.number(1, column).is_some_and(|next| next < first) => {
            Some("the count of samples")
        }
        1 if options.step == Some(Time(first)) && table.number(1, column) != Some(first) => Some("the time step"),
        1 if is_year => Some("a title"),
        _ => None,
    }
}

/// Whether the samples run along the lines, as a short last line shows or the user says.
fn is_wrapped(table: &Table, options: &RecordOptions) -> bool {
    let ends_short =
        table.dense().len() > 2 && table.dense().last().is_some_and(|&last| !table.is_filled(table.len() - 1, last));
    let is_rising = || table.numbers(table.dense()[0]).is_ok_and(|first| first.is_sorted());
    match &options.channel {
        Some(Choice::Name(name)) => name.eq_ignore_ascii_case(ALONG_ROWS),
        Some(Choice::Number(_)) => false,
        None => table.len() == 1 && table.dense().len() > 2 || ends_short && !table.has(Role::Time) && !is_rising(),
    }
}

fn along_rows(table: &Table) -> Result<Channel, InputError> {
    let columns: Vec<_> = table.dense().iter().map(|&column| table.numbers(column)).try_collect()?;
    let mut values = (0..table.len()).flat_map(|row| columns.iter().map(move |column| column[row])).collect_vec();
    while values.pop_if(|value| value.is_nan()).is_some() {}
    match values.iter().position(|value| value.is_nan()) {
        Some(gap) => Err(table.error_in(gap / columns.len(), "this line has fewer numbers than the others")),
        None => Ok(Channel::new(ALONG_ROWS, None, None, values)),
    }
}

/// The column so named, or else the first of several if it rises in eight rows of ten.
fn time_column(table: &Table, options: &RecordOptions) -> Result<Option<usize>, InputError> {
    if let Some(column) = table.columns(Role::Time).next() {
        return Ok(Some(column));
    }
    let first = table.dense()[0];
    if table.dense().len() == 1 || table.labels[first].role == Some(Role::Acceleration) {
        return Ok(None);
    }
    let numbers = table.all_numbers(first)?;
    if 10 * numbers.windows(2).filter(|pair| pair[1] > pair[0]).count() >= 8 * (numbers.len() - 1) {
        return Ok(Some(first));
    }
    if options.channel.is_some() || table.has(Role::Acceleration) {
        return Ok(None);
    }
    let cause = format!("the first of the {} columns is not a rising time", table.dense().len());
    let error = table.error_in(0, cause).help_setting("if each column is a channel, give", "channel", 1);
    Err(error.help_setting("if the samples run along the lines, give", "channel", ALONG_ROWS))
}

/// The columns headed as accelerations, or else all those that are not headed as anything else.
fn in_columns(table: &Table, time: Option<usize>) -> Result<Vec<Channel>, InputError> {
    let mut columns = table.columns(Role::Acceleration).collect_vec();
    if columns.is_empty() {
        // A direction such as `N` or `CH 1` may look like a force or a crosshead, so only plain evidence counts.
        let is_other = |label: &Label| match label.role {
            Some(Role::Velocity | Role::Strain | Role::Stress) => true,
            Some(_) => {
                label.name.len() > 4
                    || label.known_unit().is_some() && !label.name.is_empty()
                    || label.name.eq_ignore_ascii_case("disp")
            }
            None => false,
        };
        columns = table.dense().to_vec();
        columns.retain(|&column| Some(column) != time && !is_other(&table.labels[column]));
    }
    if columns.is_empty() {
        return Err(table.header_error(format!("no column holds accelerations; {}", table.listing())));
    }
    let channel = |column: usize| {
        let label = &table.labels[column];
        let unit = match &label.unit {
            Stated::Known(spelling, unit) if unit.dimension == Dimension::ACCELERATION => {
                Some((spelling.clone(), *unit))
            }
            _ => None,
        };
        let name = if label.name.is_empty() { format!("column {}", column + 1) } else { label.name.clone() };
        // In a study Z is a horizontal axis, so a user's `z` does not show a vertical component.
        let mut words = label.name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.eq_ignore_ascii_case("z"));
        let direction = Direction::of(&words.join(" "));
        Ok(Channel { direction, ..Channel::new(&name, None, unit, table.all_numbers(column)?) })
    };
    columns.into_iter().map(channel).collect()
}

/// The step of an even time column, or none if the column only counts the samples.
fn step(table: &Table, column: usize, notes: &mut Vec<RecordNote>) -> Result<Option<f64>, InputError> {
    let time = table.all_numbers(column)?;
    let &[first, .., last] = time.as_slice() else { return Ok(None) };
    let step = (last - first) / (time.len() - 1) as f64;
    let drift = time.iter().enumerate().map(|(row, time)| (time - first - row as f64 * step).abs()).fold(0.0, f64::max);
    if !(step > 0.0 && drift <= EVEN * step) {
        if !(drift < ROUNDED * step && drift <= resolution(&time)) {
            return Err(uneven(table, &time));
        }
        notes.push(RecordNote::RoundedTimes { step });
    }
    let unit = table.labels[column].known_unit().filter(|unit| unit.dimension == Dimension::TIME);
    if unit.is_none() && step >= 1.0 {
        return Ok(None);
    }
    if first.abs() > 1.5 * step {
        notes.push(RecordNote::ShiftedTime { start: first });
    }
    // Twelve digits drop the rounding error of the division, so that 0.02 stays 0.02.
    Ok(Some(significant(unit.unwrap_or(Unit::ONE).to_si(step), 12)))
}

/// The last decimal place that the times are written to.
fn resolution(time: &[f64]) -> f64 {
    let is_whole_in = |place: &f64| time.iter().all(|time| (time / place - (time / place).round()).abs() < 1e-4);
    (0..7).map(|digits| 0.1_f64.powi(digits)).find(is_whole_in).unwrap_or(0.0)
}

fn uneven(table: &Table, time: &[f64]) -> InputError {
    let steps = time.windows(2).map(|pair| pair[1] - pair[0]).collect_vec();
    let usual = *steps.clone().select_nth_unstable_by(steps.len() / 2, f64::total_cmp).1;
    let deviation = |step: &f64| (step - usual).abs();
    let worst = steps.iter().map(deviation).fold(0.0, f64::max);
    let row = steps.iter().position(|step| deviation(step) >= 0.5 * worst).unwrap_or(0) + 1;
    let cause = format!(
        "the time is uneven: it goes from {} to {}, where the usual step is {}",
        time[row - 1],
        time[row],
        usual as f32
    );
    table
        .error_in(row, cause)
        .help("a record needs rising times at one even step; mend the row, or resample the record")
}

/// The unit that the titles state, as in `Units: g` or `Acceleration in cm/s2`, unless they state two.
fn unit_in(titles: &[String]) -> Option<(String, Unit)> {
    let is_about_units = |title: &&String| ["unit", "acc"].iter().any(|word| title.contains(word));
    let is_about_the_peak = |title: &&String| ["peak", "pga", "max"].iter().any(|word| title.contains(word));
    let units = titles.iter().filter(|title| is_about_units(title) && !is_about_the_peak(title)).flat_map(|title| {
        let words = title.split([' ', ':', '=', '(', '[']).filter(|word| !word.is_empty());
        // After a number, a unit is a scale, as in `units of 0.001 g`.
        words
            .tuple_windows()
            .filter(|(before, _)| split_number(before).is_none())
            .filter_map(|(_, word)| fields::leading_unit(word))
    });
    units.dedup_by(|a, b| a.1 == b.1).exactly_one().ok()
}

/// The step that the titles state, as in `DT = 0.02 sec`.
fn step_in(titles: &[String]) -> Option<f64> {
    let step = |text: &str| {
        let number = leading_number(text)?;
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit() || ".,e+-".contains(c));
        let unit =
            rest.split([' ', ',', ';']).find(|word| !word.is_empty()).and_then(|word| Unit::of(word, Dimension::TIME));
        unit.map(|unit| unit.to_si(number)).or((number < 1.0).then_some(number))
    };
    let keys = ["dt", "delta t", "time step", "timestep", "time interval", "sampling interval"];
    titles.iter().cartesian_product(keys).find_map(|(title, key)| step(after(title, key)?))
}

/// The count of samples that the titles state, as in `NPTS = 1560`.
fn count_in(titles: &[String]) -> Option<f64> {
    let keys = ["npts", "number of points", "number of samples"];
    titles.iter().cartesian_product(keys).find_map(|(title, key)| leading_number(after(title, key)?))
}
