//! The wire counts that a search is asked for.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// Wire counts: `4`, `2,4,6`, `2..8` or `2..24:2`. A range holds both its ends.
///
/// ```
/// use sma_cosim::place::Counts;
///
/// assert_eq!("4".parse(), Ok(Counts::from(4)));
/// assert!("8..2".parse::<Counts>().is_err());
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Counts(Vec<Range>);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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
            if counts.is_empty() { Err(range.to_string()) } else { Ok(counts) }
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

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { first, last, .. } if first == last => write!(f, "{first}"),
            Self { first, last, .. } => write!(f, "{first} to {last}"),
        }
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
        let mistake = || format!("`{text}` is not a wire count: write 4, or 2,4,6, or a range such as 2..8 or 2..24:2");
        text.split(',').map(Range::parse).collect::<Option<_>>().map(Self).ok_or_else(mistake)
    }
}

impl<'de> Deserialize<'de> for Counts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Reader)
    }
}

struct Reader;

impl<'de> Visitor<'de> for Reader {
    type Value = Counts;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a whole number of wires, a list of them, or a range such as \"2..8\"")
    }

    fn visit_i64<E: de::Error>(self, count: i64) -> Result<Counts, E> {
        self.visit_str(&count.to_string())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Counts, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Counts, A::Error> {
        let mut ranges = Vec::new();
        while let Some(Counts(more)) = items.next_element()? {
            ranges.extend(more);
        }
        if ranges.is_empty() { Err(de::Error::invalid_length(0, &self)) } else { Ok(Counts(ranges)) }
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
