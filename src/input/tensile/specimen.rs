//! The specimen's size and temperature, from the user or from the file's title block.

use std::f64::consts::FRAC_PI_4;

use itertools::Itertools;

use super::options::TestOptions;
use crate::input::table::Table;
use crate::input::table::vocabulary::{
    AREA, DIAMETER, GAUGE_LENGTH, Name, OTHER_SIZE, OTHER_TEMPERATURE, Role, THICKNESS, WIDTH,
};
use crate::law::Specimen;
use crate::units::{Dimension, Length};

/// What is known of the specimen, in SI.
pub struct SpecimenFacts {
    pub specimen: Specimen,
    pub area: Option<f64>,
    pub temperature: Option<f64>,
}

impl SpecimenFacts {
    pub fn gather(table: &Table, options: &TestOptions) -> Self {
        let (lengths, areas) = (table.facts(Dimension::LENGTH), table.facts(Dimension::AREA));
        let size = |facts: &[(Name, f64)], words: &str| only(facts, |name| name.has(words) && !name.has(OTHER_SIZE));
        let diameter = options.diameter.or_else(|| size(&lengths, DIAMETER).map(Length));
        let length = options.length.or_else(|| size(&lengths, GAUGE_LENGTH).map(Length));
        let area = diameter
            .map(circle_area)
            .or_else(|| size(&areas, AREA))
            .or_else(|| Some(size(&lengths, WIDTH)? * size(&lengths, THICKNESS)?));
        let is_test_temperature = |name: &Name| name.role() == Some(Role::Temperature) && !name.has(OTHER_TEMPERATURE);
        let temperature = only(&table.facts(Dimension::TEMPERATURE), is_test_temperature);
        Self { specimen: Specimen { diameter, length }, area, temperature }
    }
}

pub fn circle_area(Length(diameter): Length) -> f64 {
    FRAC_PI_4 * diameter * diameter
}

/// The one positive value whose name fits. Two that differ say nothing.
fn only(facts: &[(Name, f64)], fits: impl Fn(&Name) -> bool) -> Option<f64> {
    facts.iter().filter(|(name, value)| fits(name) && *value > 0.0).map(|&(_, value)| value).dedup().exactly_one().ok()
}
