//! Whether a component of motion is horizontal, as far as its name says.

use crate::units::split_number;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Direction {
    Horizontal,
    Vertical,
    #[default]
    Unknown,
}

const VERTICAL: &str = "u up down dwn ud u-d v z ver vert vrt vertical 竖向 垂直 上下";
const HORIZONTAL: &str = "n e ns n-s ew e-w north south east west north-south east-west x y ax ay accx accy fn fp h h1 \
    h2 hor hor1 hor2 horizontal long longitudinal trans transverse radial deg 水平 南北 东西 東西";

impl Direction {
    /// The direction that a name such as `UP`, `N-S`, `HNE`, `090`, `S16W` or `acc_x` states.
    pub fn of(name: &str) -> Self {
        let name = name.to_lowercase();
        let words = || name.split(|c: char| !c.is_alphanumeric() && c != '-');
        let is_among = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
        if words().any(|word| is_among(VERTICAL, word) || is_seed_code(word, b"z")) {
            Self::Vertical
        } else if words().any(|word| is_among(HORIZONTAL, word) || is_seed_code(word, b"ne12") || is_bearing(word)) {
            Self::Horizontal
        } else {
            Self::Unknown
        }
    }
}

/// A SEED channel code, such as `HNZ`, is the band, the instrument and the orientation.
fn is_seed_code(word: &str, orientations: &[u8]) -> bool {
    matches!(word.as_bytes(), [b'h' | b'b' | b'e' | b's' | b'c', b'n' | b'l' | b'g', last] if orientations.contains(last))
}

/// An azimuth of three digits, or a bearing such as `N21E`.
fn is_bearing(word: &str) -> bool {
    let bearing = word.strip_prefix(['n', 's']).and_then(split_number);
    matches!(bearing, Some((_, "e" | "w")))
        || word.len() == 3 && word.parse::<u32>().is_ok_and(|degrees| degrees <= 360)
}
