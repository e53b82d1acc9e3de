//! Cross-sections of members.

use serde::Serialize;

use std::f64::consts::PI;

/// A section's properties for bending about one axis.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Bending {
    /// The second moment of area.
    pub inertia: f64,
    /// The moment for a unit of stress in the outer fibre, where known.
    pub elastic_modulus: Option<f64>,
    /// The moment for a unit of stress in every fibre, where known.
    pub plastic_modulus: Option<f64>,
}

impl Bending {
    /// From rectangles centred on the axis, each a breadth and a depth. A negative breadth is a hole.
    fn of_rectangles(rectangles: [(f64, f64); 2]) -> Self {
        let sum = |power: i32| rectangles.iter().map(|(breadth, depth)| breadth * depth.powi(power)).sum::<f64>();
        Self::new(sum(3) / 12.0, rectangles[0].1, sum(2) / 4.0)
    }

    fn new(inertia: f64, depth: f64, plastic_modulus: f64) -> Self {
        Self { inertia, elastic_modulus: Some(2.0 * inertia / depth), plastic_modulus: Some(plastic_modulus) }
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
        let bending = Bending::new(PI / 64.0 * ring(4), diameter, ring(3) / 6.0);
        Self { area: PI / 4.0 * ring(2), torsion: 2.0 * bending.inertia, strong: bending, weak: bending, round: true }
    }

    /// A rectangular tube with square corners. Torsion is by Bredt's formula.
    pub fn hollow_box(depth: f64, width: f64, wall: f64) -> Self {
        let bending = |b: f64, d: f64| Bending::of_rectangles([(b, d), (2.0 * wall - b, d - 2.0 * wall)]);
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
            strong: Bending::of_rectangles([(width, depth), (web - width, clear)]),
            weak: Bending::of_rectangles([(2.0 * flange, width), (clear, web)]),
            round: false,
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

    #[test]
    fn a_box_with_no_hole_is_a_rectangle() {
        let section = Section::hollow_box(3.0, 2.0, 1.0);
        assert_eq!((section.area, section.strong.inertia, section.weak.inertia), (6.0, 4.5, 2.0));
        assert_eq!((section.strong.elastic_modulus, section.strong.plastic_modulus), (Some(3.0), Some(4.5)));
    }
}
