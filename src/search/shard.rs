//! One part of a search that several machines share.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Part K of N, counted from 1 and written `K/N`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    pub(super) const WHOLE: Self = Self { index: 1, count: 1 };

    /// K.
    pub fn index(self) -> u32 {
        self.index
    }

    /// N.
    pub fn count(self) -> u32 {
        self.count
    }

    /// How many of so many layouts are this shard's. It takes every Nth, so that all shards have like work.
    pub(super) fn share_of(self, layouts: u64) -> u64 {
        (layouts + u64::from(self.count - self.index)) / u64::from(self.count)
    }

    /// The number among all layouts of the one that has this number in the shard.
    pub(super) fn rank(self, index: u64) -> u64 {
        index * u64::from(self.count) + u64::from(self.index - 1)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse =
            |(index, count): (&str, &str)| Some(Self { index: index.parse().ok()?, count: count.parse().ok()? });
        let shard = text.split_once('/').and_then(parse).filter(|shard| (1..=shard.count).contains(&shard.index));
        shard.ok_or_else(|| format!("`{text}` is not a shard: write K/N with K from 1 to N, such as 3/8"))
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn shards_share_out_every_layout_once() {
        for (layouts, count) in [(0, 3), (1, 3), (10, 1), (10, 4), (12, 4)] {
            let shards = (1..=count).map(|index| Shard { index, count });
            let ranks = shards.flat_map(|shard| (0..shard.share_of(layouts)).map(move |index| shard.rank(index)));
            assert_eq!(ranks.sorted().collect_vec(), (0..layouts).collect_vec());
        }
    }
}
