//! `[[records]]` and `[[validation_records]]`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use serde::Deserialize;

use super::files::{content, existing, matching};
use super::target::TargetTable;
use super::values::{OneOrList, Positive, Share};
use super::{Sources, StudyFile};
use crate::Result;
use crate::analysis::{AnalysisError, Motion, Record, Scaling, Target};
use crate::input::{Choice, Document, Kind, RecordOptions, Replacement, Source};
use crate::structure::Axis;
use crate::units::{Acceleration, GRAVITY, Time, UnitName};

/// The usual units of a record, each with the largest peak that is taken to be in it. A strong motion peaks between
/// 0.2 and 2 g, so its numbers tell the three apart.
const LIKELY_UNITS: [(f64, LikelyUnit); 3] =
    [(2.0, (GRAVITY, "g")), (20.0, (1.0, "m/s^2")), (f64::INFINITY, (0.01, "cm/s^2"))];

/// A unit's size in m/s², and its name.
type LikelyUnit = (f64, &'static str);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RecordTable {
    #[serde(alias = "files")]
    file: OneOrList<PathBuf>,
    #[serde(default)]
    direction: Axis,
    file_z: Option<PathBuf>,
    unit: Option<UnitName>,
    step: Option<Positive<Time>>,
    channel: Option<Choice>,
    channel_z: Option<Choice>,
    scale: Option<f64>,
    scale_to_pga: Option<Positive<Acceleration>>,
    scale_to_sa: Option<OrdinateTable>,
    scale_to_spectrum: Option<TargetTable>,
    duration: Option<Positive<Time>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OrdinateTable {
    period: Positive<Time>,
    acceleration: Positive<Acceleration>,
    damping: Option<Share>,
}

/// The motions of the tables at `key`, each with a name of its own. Those with the same target spectrum are a suite.
pub fn read(
    document: &Document,
    key: &str,
    tables: &[RecordTable],
    first_period: impl Fn(Axis) -> Result<f64>,
    sources: &mut Sources,
) -> Result<Vec<Motion>> {
    let mut read = Vec::new();
    for (index, table) in tables.iter().enumerate() {
        let key = format!("{key}.{index}");
        let target = table.scale_to_spectrum.as_ref().map(|spectrum| -> Result<_> {
            let period = if spectrum.needs_period() { first_period(table.direction)? } else { f64::NAN };
            Ok(spectrum.target(period).map_err(|cause| document.error(&format!("{key}.scale_to_spectrum"), cause))?)
        });
        let target = target.transpose()?;
        read.extend(table.motions(document, &key, sources)?.into_iter().map(|motion| (motion, target.clone())));
    }
    // Each pass scales one suite, and takes the target off its motions.
    while let Some(target) = read.iter().find_map(|(_, target)| target.clone()) {
        let suite = read.iter_mut().filter_map(|(motion, own)| own.take_if(|own| *own == target).map(|_| motion));
        let mut suite: Vec<_> = suite.collect();
        target.scale(&mut suite);
    }
    let mut motions: Vec<_> = read.into_iter().map(|(motion, _)| motion).collect();
    let counts = motions.iter().map(|motion| motion.name.clone()).counts();
    for (number, motion) in (1..).zip(&mut motions).filter(|(_, motion)| counts[&motion.name] > 1) {
        motion.name = format!("{} ({number})", motion.name);
    }
    Ok(motions)
}

/// The motions in `files`: of a record, the whole as it is; of a study, its own as scaled after `changes`.
pub fn read_motions(
    files: &[PathBuf],
    options: &RecordOptions,
    changes: &[Replacement],
) -> Result<(Vec<Motion>, Sources)> {
    let (mut motions, mut sources) = (Vec::new(), Sources::default());
    for file in files {
        let source = Source::read(file)?;
        if source.kind() == Ok(Kind::Study) {
            let study = StudyFile::of(source.document()?.replace(changes)?)?;
            if study.bare.motions.is_empty() {
                return Err(study.document.locate(AnalysisError::NoMotions.into()));
            }
            motions.extend(study.bare.motions);
            sources.files.extend(study.sources.files);
            sources.notes.extend(study.sources.notes);
        } else {
            motions.push(Motion::new(name_of(file), sources.record(&source, options, &mut None)?));
        }
    }
    Ok((motions, sources))
}

fn name_of(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl Sources {
    /// Reads a record, and keeps its file and its notes. One with no unit is put in that which was `guessed` for another
    /// channel of the file, or else in that which its peak suggests.
    fn record(&mut self, file: &Source, options: &RecordOptions, guessed: &mut Option<LikelyUnit>) -> Result<Record> {
        let mut read = file.record(options)?;
        let (peak, mut notes) = (read.record.peak(), read.notes.iter().map(ToString::to_string).collect_vec());
        if read.unit.is_none()
            && let Some(&(_, likely)) = LIKELY_UNITS.iter().find(|(max_peak, _)| peak <= *max_peak)
        {
            let &mut (factor, name) = guessed.get_or_insert(likely);
            read.record.acceleration.iter_mut().for_each(|value| *value *= factor);
            notes
                .push(format!("no unit is given; its peak suggests {name}, which affects only the scale factor shown"));
        }
        self.add(file.path(), &notes);
        Ok(read.record)
    }
}

impl RecordTable {
    fn motions(&self, document: &Document, key: &str, sources: &mut Sources) -> Result<Vec<Motion>> {
        let scaling = self.scaling().map_err(|cause| document.error(key, cause))?;
        let files = matching(document, &format!("{key}.file"), self.file.as_slice())?;
        let mut read = |file: &Path, channel: &Option<Choice>, guessed: &mut Option<LikelyUnit>| {
            sources.record(&*content(document, file)?, &self.options(channel, &scaling), guessed).map(Arc::new)
        };
        let mut guessed = None;
        let across = match (&self.file_z, &self.channel_z) {
            (None, None) => None,
            _ if files.len() > 1 || self.direction == Axis::Z => {
                Err(document.error(key, "`file_z` and `channel_z` go with a single `file` along X"))?
            }
            (Some(name), channel) => {
                Some(read(&existing(document, &format!("{key}.file_z"), name)?, channel, &mut None)?)
            }
            (None, channel) => Some(read(&files[0], channel, &mut guessed)?),
        };
        let motion = |file: &PathBuf| {
            let record = read(file, &self.channel, &mut guessed.take())?;
            let scale = scaling.factor(&record);
            if !(scale * record.peak()).is_finite() {
                return Err(document
                    .error(key, format!("{} cannot be scaled: is it all zeros?", file.display()))
                    .into());
            }
            let whole = across.iter().fold(record.duration(), |longest, other| longest.max(other.duration()));
            let duration = self.duration.map_or(whole, |duration| duration.0);
            Ok(Motion {
                name: name_of(file),
                main: (self.direction, record),
                across: across.clone(),
                scale,
                duration,
                target: None,
            })
        };
        files.iter().map(motion).collect()
    }

    /// Two files that share a scale factor must have known units, even when they are scaled.
    fn options(&self, channel: &Option<Choice>, scaling: &Scaling) -> RecordOptions {
        RecordOptions {
            unit: self.unit.clone(),
            step: self.step.map(|step| Time(step.0)),
            channel: channel.clone(),
            scaled: !matches!(scaling, Scaling::Factor(_)) && self.file_z.is_none(),
            horizontal: true,
        }
    }

    fn scaling(&self) -> Result<Scaling, &'static str> {
        let rules = [
            self.scale.map(|factor| {
                (factor.abs() < 1e12).then_some(Scaling::Factor(factor)).ok_or("`scale` must be a finite number")
            }),
            self.scale_to_pga.map(|peak| Ok(Scaling::Peak(peak.0))),
            self.scale_to_sa.as_ref().map(|ordinate| Ok(ordinate.scaling())),
            // The suite is scaled once all of it is read.
            self.scale_to_spectrum.as_ref().map(|_| Ok(Scaling::Peak(1.0))),
        ];
        let several = "give only one of `scale`, `scale_to_pga`, `scale_to_sa` and `scale_to_spectrum`";
        rules.into_iter().flatten().at_most_one().map_err(|_| several)?.unwrap_or(Ok(Scaling::Factor(1.0)))
    }
}

impl OrdinateTable {
    fn scaling(&self) -> Scaling {
        let damping = self.damping.map_or(Target::DAMPING, |share| share.0);
        Scaling::Ordinate { period: self.period.0, acceleration: self.acceleration.0, damping }
    }
}
