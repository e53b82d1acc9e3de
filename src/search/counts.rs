//! The counts of braces that a search is asked for.

use std::str::FromStr;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use toml::Value;

/// Counts of braces: `4`, `2,4,6`, `2..8` or `2..24:2`. A range holds both its ends.
///
/// ```
/// use sma_cosim::search::Counts;
///
/// assert_eq!("4".parse(), Ok(Counts::from(4)));
/// assert!("8..2".parse::<Counts>().is_err());
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub struct Counts(Vec<Range>);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
struct Range {
    first: usize,
    last: usize,
    step: usize,
}

impl Counts {
    /// Those among `possible`, rising, or else the first count or range that holds none of them.
    pub(super) fn among(&self, possible: &[usize]) -> Result<Vec<usize>, String> {
        let within = |range: &Range| {
            let counts = possible.iter().copied().filter(|&count| range.contains(count)).collect_vec();
            if counts.is_empty() { Err([range.first, range.last].iter().dedup().join(" to ")) } else { Ok(counts) }
        };
        let counts: Vec<usize> = self.0.iter().map(within).flatten_ok().try_collect()?;
        Ok(counts.into_iter().sorted().dedup().collect())
    }
}

impl Range {
    fn contains(self, count: usize) -> bool {
        (self.first..=self.last).contains(&count) && (count - self.first).is_multiple_of(self.step)
    }

    fn parse(text: &str) -> Option<Self> {
        let (ends, step) = text.split_once(':').map_or((text, None), |(ends, step)| (ends, Some(step)));
        let ends = ["..=", "..", "-"].into_iter().find_map(|dots| ends.split_once(dots));
        let ([first, last], step) = (<[_; 2]>::from(ends.unwrap_or((text, text))), step.unwrap_or("1"));
        let [first, last, step] = [first, last, step].map(|number| number.trim().parse().ok());
        Some(Self { first: first?, last: last?, step: step? }).filter(|r| r.first <= r.last && r.step > 0)
    }
}

impl From<usize> for Counts {
    fn from(count: usize) -> Self {
        Self(vec![Range { first: count, last: count, step: 1 }])
    }
}

impl FromStr for Counts {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mistake =
            || format!("`{text}` is not a count of braces: write 4, or 2,4,6, or a range such as 2..8 or 2..24:2");
        text.split(',').map(Range::parse).collect::<Option<_>>().map(Self).ok_or_else(mistake)
    }
}

impl TryFrom<Value> for Counts {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::Integer(count) => count.to_string().parse(),
            Value::String(text) => text.parse(),
            Value::Array(list) if !list.is_empty() => list
                .into_iter()
                .map(|each| Self::try_from(each).map(|each| each.0))
                .flatten_ok()
                .try_collect()
                .map(Self),
            _ => Err("expected a whole number of braces, a list of them, or a range such as \"2..8\"".into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_keep_the_counts_that_are_possible() {
        let among = |text: &str| text.parse::<Counts>().unwrap().among(&[0, 2, 4, 6, 8]);
        assert_eq!(among("6, 2,2"), Ok(vec![2, 6]));
        assert_eq!(among("1..6"), Ok(vec![2, 4, 6]));
        assert_eq!(among("0-99999999999:4"), Ok(vec![0, 4, 8]));
        assert_eq!(among("2,3"), Err("3".into()));
        for text in ["", "-1", "2..", "4:2", "2..8:0", "two", "2,,4"] {
            assert!(text.parse::<Counts>().is_err(), "{text}");
        }
    }
}
