//! `[[records]]` and `[[validation_records]]`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use serde::Deserialize;

use super::files::{existing, matching};
use super::values::{NotNegative, OneOrList, Positive, Share, si};
use super::{Sources, StudyFile};
use crate::Result;
use crate::analysis::{Motion, Record, Scaling};
use crate::input::{Choice, Document, Kind, RecordOptions, identify, read_record};
use crate::structure::Axis;
use crate::units::{Acceleration, Time, UnitName};

/// The damping ratio of a spectrum that gives none.
const SPECTRAL_DAMPING: f64 = 0.05;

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
    scale_to_spectrum: Option<SpectrumTable>,
    duration: Option<Positive<Time>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OrdinateTable {
    period: Positive<Time>,
    acceleration: Positive<Acceleration>,
    damping: Option<Share>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SpectrumTable {
    periods: Vec<NotNegative<Time>>,
    accelerations: Vec<Positive<Acceleration>>,
    range: Option<[Positive<Time>; 2]>,
    damping: Option<Share>,
}

/// The motions of the tables at `key`, each with a name of its own.
pub fn read(document: &Document, key: &str, tables: &[RecordTable], sources: &mut Sources) -> Result<Vec<Motion>> {
    let mut motions: Vec<Motion> = Vec::new();
    for (index, table) in tables.iter().enumerate() {
        motions.extend(table.motions(document, &format!("{key}.{index}"), sources)?);
    }
    let counts = motions.iter().map(|motion| motion.name.clone()).counts();
    for (number, motion) in (1..).zip(&mut motions).filter(|(_, motion)| counts[&motion.name] > 1) {
        motion.name = format!("{} ({number})", motion.name);
    }
    Ok(motions)
}

/// The motions in `files`: of a record, the whole as it is; of a study, its own as scaled.
pub fn read_motions(files: &[PathBuf], options: &RecordOptions) -> Result<(Vec<Motion>, Sources)> {
    let (mut motions, mut sources) = (Vec::new(), Sources::default());
    for file in files {
        if identify(file).is_ok_and(|kind| kind == Kind::Study) {
            let study = StudyFile::read(file)?;
            motions.extend(study.bare.motions);
            sources.files.extend(study.sources.files);
            sources.notes.extend(study.sources.notes);
        } else {
            motions.push(Motion::new(name_of(file), sources.record(file, options)?));
        }
    }
    Ok((motions, sources))
}

fn name_of(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl Sources {
    fn record(&mut self, file: &Path, options: &RecordOptions) -> Result<Record> {
        let read = read_record(file, options)?;
        self.add(file, &read.notes.iter().map(ToString::to_string).collect_vec());
        Ok(read.record)
    }
}

impl RecordTable {
    fn motions(&self, document: &Document, key: &str, sources: &mut Sources) -> Result<Vec<Motion>> {
        let scaling = self.scaling().map_err(|cause| document.error(key, cause))?;
        let files = matching(document, &format!("{key}.file"), self.file.as_slice())?;
        let mut read = |file: &Path, channel: &Option<Choice>| self.record(file, channel, &scaling, sources);
        let across = match (&self.file_z, &self.channel_z) {
            (None, None) => None,
            _ if files.len() > 1 || self.direction == Axis::Z => {
                Err(document.error(key, "`file_z` and `channel_z` go with a single `file` along X"))?
            }
            (Some(name), channel) => Some(read(&existing(document, &format!("{key}.file_z"), name)?, channel)?),
            (None, channel) => Some(read(&files[0], channel)?),
        };
        let motion = |file: &PathBuf| {
            let record = read(file, &self.channel)?;
            let scale = scaling.factor(&record);
            if !(scale * record.peak()).is_finite() {
                return Err(document
                    .error(key, format!("{} cannot be scaled: is it all zeros?", file.display()))
                    .into());
            }
            let whole = across.iter().fold(record.duration(), |longest, other| longest.max(other.duration()));
            let duration = self.duration.map_or(whole, |duration| duration.0);
            Ok(Motion { name: name_of(file), main: (self.direction, record), across: across.clone(), scale, duration })
        };
        files.iter().map(motion).collect()
    }

    /// A pair shares one scale factor, so its two units must be known even when it is scaled.
    fn record(
        &self,
        file: &Path,
        channel: &Option<Choice>,
        scaling: &Scaling,
        sources: &mut Sources,
    ) -> Result<Arc<Record>> {
        let scaled = !matches!(scaling, Scaling::Factor(_)) && self.file_z.is_none();
        let options = RecordOptions {
            unit: self.unit.clone(),
            step: self.step.map(|step| Time(step.0)),
            channel: channel.clone(),
            scaled,
            horizontal: true,
        };
        sources.record(file, &options).map(Arc::new)
    }

    fn scaling(&self) -> Result<Scaling, &'static str> {
        let rules = [
            self.scale.map(|factor| {
                (factor.abs() < 1e12).then_some(Scaling::Factor(factor)).ok_or("`scale` must be a finite number")
            }),
            self.scale_to_pga.map(|peak| Ok(Scaling::Peak(peak.0))),
            self.scale_to_sa.as_ref().map(|ordinate| Ok(ordinate.scaling())),
            self.scale_to_spectrum.as_ref().map(SpectrumTable::scaling),
        ];
        let several = "give only one of `scale`, `scale_to_pga`, `scale_to_sa` and `scale_to_spectrum`";
        rules.into_iter().flatten().at_most_one().map_err(|_| several)?.unwrap_or(Ok(Scaling::Factor(1.0)))
    }
}

impl OrdinateTable {
    fn scaling(&self) -> Scaling {
        let target = vec![(self.period.0, self.acceleration.0)];
        Scaling::Spectrum { target, range: [self.period.0; 2], damping: damping(self.damping) }
    }
}

impl SpectrumTable {
    fn scaling(&self) -> Result<Scaling, &'static str> {
        let periods = si(&self.periods);
        let (Some(&first), Some(&last)) = (periods.first(), periods.last()) else {
            Err("the spectrum has no `periods`")?
        };
        if periods.len() != self.accelerations.len() || !periods.is_sorted_by(|a, b| a < b) {
            return Err("the spectrum needs rising `periods`, and one of `accelerations` for each");
        }
        let range = self.range.map_or([first, last], |range| range.map(|period| period.0));
        if range[0] == 0.0 || ![first, range[0], range[1], last].is_sorted() {
            return Err("the spectrum's `range` must rise, from above zero, within its `periods`");
        }
        let target = periods.into_iter().zip(si(&self.accelerations)).collect();
        Ok(Scaling::Spectrum { target, range, damping: damping(self.damping) })
    }
}

fn damping(given: Option<Share>) -> f64 {
    given.map_or(SPECTRAL_DAMPING, |share| share.0)
}
