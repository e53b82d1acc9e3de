//! Cross-sections of members.

use std::f64::consts::{FRAC_PI_4, PI};

use serde::Serialize;

use crate::solver::Interaction;
use crate::units::INCH;

/// The rolled shapes that are known by name.
const SHAPES: &str = include_str!("shapes.txt");

/// A section's properties for bending about one axis.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Bending {
    /// The second moment of area.
    pub inertia: f64,
    /// The moment for a unit of stress in the outer fibre, where known.
    pub elastic_modulus: Option<f64>,
    /// The moment for a unit of stress in every fibre, where known.
    pub plastic_modulus: Option<f64>,
    /// How an axial force lowers that moment.
    pub interaction: Interaction,
}

impl Bending {
    /// From two rectangles centred on the axis, each a breadth and a depth. The `core` is the shallower, and replaces
    /// that part of the `whole`.
    fn of_rectangles(whole: (f64, f64), core: (f64, f64)) -> Self {
        let sum = |power: i32| whole.0 * whole.1.powi(power) + (core.0 - whole.0) * core.1.powi(power);
        let (area, plastic_modulus) = (sum(1), sum(2) / 4.0);
        let interaction =
            Interaction { curvature: area * area / (4.0 * core.0 * plastic_modulus), core: core.0 * core.1 / area };
        Self::new(sum(3) / 12.0, whole.1, plastic_modulus, interaction)
    }

    fn new(inertia: f64, depth: f64, plastic_modulus: f64, interaction: Interaction) -> Self {
        Self {
            inertia,
            elastic_modulus: Some(2.0 * inertia / depth),
            plastic_modulus: Some(plastic_modulus),
            interaction,
        }
    }

    /// With a further `area` that lies at `distance` on either side of the axis.
    fn with_fillets(self, area: f64, distance: f64, depth: f64) -> Self {
        let plastic_modulus = self.plastic_modulus.unwrap_or(0.0) + area * distance;
        Self::new(self.inertia + area * distance * distance, depth, plastic_modulus, self.interaction)
    }
}

/// A doubly symmetric section, in SI.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Section {
    /// The area.
    pub area: f64,
    /// Saint-Venant's torsion constant.
    pub torsion: f64,
    /// Bending in the plane of the depth: vertical for a beam, along X for a column.
    pub strong: Bending,
    /// Bending in the plane of the width.
    pub weak: Bending,
    /// Whether it is round, so that the two moments add as vectors rather than at a corner.
    pub round: bool,
}

impl Section {
    /// A round pipe of this outer diameter.
    pub fn pipe(diameter: f64, wall: f64) -> Self {
        let ring = |power: i32| diameter.powi(power) - (diameter - 2.0 * wall).powi(power);
        let bending = Bending::new(PI / 64.0 * ring(4), diameter, ring(3) / 6.0, Interaction::PIPE);
        Self { area: PI / 4.0 * ring(2), torsion: 2.0 * bending.inertia, strong: bending, weak: bending, round: true }
    }

    /// A rectangular tube with square corners. Torsion is by Bredt's formula.
    pub fn hollow_box(depth: f64, width: f64, wall: f64) -> Self {
        let bending = |b: f64, d: f64| Bending::of_rectangles((b, d), (2.0 * wall, d - 2.0 * wall));
        let (mid_depth, mid_width) = (depth - wall, width - wall);
        Self {
            area: 2.0 * wall * (mid_depth + mid_width),
            torsion: 2.0 * wall * (mid_depth * mid_width).powi(2) / (mid_depth + mid_width),
            strong: bending(width, depth),
            weak: bending(depth, width),
            round: false,
        }
    }

    /// An I section with no fillets. `flange` and `web` are thicknesses.
    pub fn i_beam(depth: f64, width: f64, flange: f64, web: f64) -> Self {
        let clear = depth - 2.0 * flange;
        Self {
            area: 2.0 * width * flange + clear * web,
            torsion: (2.0 * width * flange.powi(3) + (depth - flange) * web.powi(3)) / 3.0,
            strong: Bending::of_rectangles((width, depth), (web, clear)),
            weak: Bending::of_rectangles((2.0 * flange, width), (depth, web)),
            round: false,
        }
    }

    /// A rolled W, HE or IPE shape, such as `W14x90`, `HEB300`, `HE 300 B` or `IPE400`.
    pub fn rolled(name: &str) -> Option<Self> {
        let mut name = name.replace([' ', '-'], "").replace('×', "x");
        if name.len() > 2 && name.as_bytes()[..2].eq_ignore_ascii_case(b"HE") && name.ends_with(char::is_alphabetic) {
            let series = name.pop()?;
            name.insert(2, series);
        }
        let mut rows = SHAPES.lines().filter_map(|line| line.split_once(' '));
        let mut fields = rows.find(|(known, _)| known.eq_ignore_ascii_case(&name))?.1.split(' ');
        let unit = if fields.next()? == "in" { INCH } else { 1e-3 };
        let sizes: Vec<_> = fields.map_while(|size| Some(unit * size.parse::<f64>().ok()?)).collect();
        let [depth, width, flange, web, radius] = sizes.try_into().ok()?;
        Some(Self::i_beam(depth, width, flange, web).with_fillets([depth, width, flange, web, radius]))
    }

    /// Adds the four fillets between an I section's web and flanges. Their share of the torsion is left out.
    fn with_fillets(self, [depth, width, flange, web, radius]: [f64; 5]) -> Self {
        let area = 4.0 * (1.0 - FRAC_PI_4) * radius * radius;
        let from_corner = radius * (10.0 - 3.0 * PI) / (12.0 - 3.0 * PI);
        Self {
            area: self.area + area,
            strong: self.strong.with_fillets(area, depth / 2.0 - flange - from_corner, depth),
            weak: self.weak.with_fillets(area, web / 2.0 + from_corner, width),
            ..self
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    /// The tables include fillets, which add up to 2 %.
    #[test]
    fn an_i_section_matches_the_steel_tables_for_w14x90() {
        let section = Section::i_beam(14.0, 14.5, 0.71, 0.44);
        assert_relative_eq!(section.area, 26.5, max_relative = 0.02);
        assert_relative_eq!(section.strong.inertia, 999.0, max_relative = 0.02);
        assert_relative_eq!(section.strong.plastic_modulus.unwrap(), 157.0, max_relative = 0.02);
        assert_relative_eq!(section.weak.inertia, 362.0, max_relative = 0.02);
        assert_relative_eq!(section.weak.elastic_modulus.unwrap(), 49.9, max_relative = 0.02);
    }

    /// Area, strong inertia and strong plastic modulus, as the makers' tables print them.
    #[test]
    fn rolled_shapes_match_their_tables() {
        for (name, unit, table) in [
            ("W14x90", INCH, [26.5, 999.0, 157.0]),
            ("w36X160", INCH, [47.0, 9760.0, 624.0]),
            ("HE 300 B", 0.01, [149.1, 25170.0, 1869.0]),
            ("IPE400", 0.01, [84.46, 23130.0, 1307.0]),
        ] {
            let section = Section::rolled(name).unwrap();
            let found = [(section.area, 2), (section.strong.inertia, 4), (section.strong.plastic_modulus.unwrap(), 3)];
            for ((found, power), expected) in found.into_iter().zip(table) {
                assert_relative_eq!(found / f64::powi(unit, power), expected, max_relative = 0.006);
            }
        }
        assert!(["W14x91", "HE", "HEé", "#", ""].into_iter().all(|name| Section::rolled(name).is_none()));
    }

    /// The axial force takes a band about the axis, and the rest of the section bends.
    #[test]
    fn interaction_is_that_of_the_plastic_stress_blocks() {
        let (section, strips) = (Section::i_beam(0.4, 0.3, 0.025, 0.015), 4000);
        let strong = |y: f64| if y < 0.175 { 0.015 } else { 0.3 };
        let weak = |y: f64| if y < 0.0075 { 0.4 } else { 0.05 };
        let planes: [(_, _, &dyn Fn(f64) -> f64); 2] = [(section.strong, 0.2, &strong), (section.weak, 0.15, &weak)];
        for (bending, half, breadth) in planes {
            let (mut force, mut lost) = (0.0, 0.0);
            for y in (0..strips).map(|strip| half * (f64::from(strip) + 0.5) / f64::from(strips)) {
                let area = 2.0 * breadth(y) * half / f64::from(strips);
                (force, lost) = (force + area / section.area, lost + area * y / bending.plastic_modulus.unwrap());
                assert!((bending.interaction.curve().loss(force) - lost).abs() < 1e-6 || lost > 0.95);
            }
        }
    }

    #[test]
    fn a_box_with_no_hole_is_a_rectangle() {
        let section = Section::hollow_box(3.0, 2.0, 1.0);
        assert_eq!((section.area, section.strong.inertia, section.weak.inertia), (6.0, 4.5, 2.0));
        assert_eq!((section.strong.elastic_modulus, section.strong.plastic_modulus), (Some(3.0), Some(4.5)));
    }
}
