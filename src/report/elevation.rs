//! A frame drawn with its wires and the hinges that formed: an elevation of each plane that has wires.

use itertools::Itertools;
use maud::{Markup, html};

use crate::analysis::{Analysis, MemberCheck};
use crate::structure::{Axis, Grid, GridPoint, Structure};

/// The room for the frame itself, and around it, in pixels.
const ROOM: [f64; 2] = [520.0, 300.0];
const MARGIN: f64 = 50.0;

/// A tall frame takes more room, so that each storey has this many pixels.
const STOREY: f64 = 40.0;

/// A hinge is drawn this many pixels along its member.
const HINGE: f64 = 9.0;

/// The title and SVG of each plane's elevation. A wire that leaves its plane is drawn dashed, as seen from it. With no
/// wires, the first plane along the shaking is drawn.
pub fn elevations(structure: &Structure, analysis: &Analysis) -> Vec<(String, String)> {
    let Some(grid) = &structure.grid else { return Vec::new() };
    let wires =
        analysis.positions.iter().filter_map(|&position| Some((position, structure.positions[position - 1].ends?)));
    let mut planes = wires.into_group_map_by(|&(_, [from, to])| match from.0[0] == to.0[0] && from.0[2] != to.0[2] {
        true => (Axis::Z, from.0[0]),
        false => (Axis::X, from.0[2]),
    });
    if planes.is_empty() {
        planes.insert((if analysis.axes == ["Z"] { Axis::Z } else { Axis::X }, 0), Vec::new());
    }
    let draw = |((axis, line), wires): ((Axis, usize), Vec<_>)| {
        let elevation = Elevation::new(grid, structure, axis, line);
        (elevation.title(), elevation.draw(analysis, &wires).into_string())
    };
    planes.into_iter().sorted_by_key(|&(plane, _)| plane).map(draw).collect()
}

struct Elevation<'a> {
    grid: &'a Grid,
    structure: &'a Structure,
    /// How far the basement goes down.
    depth: f64,
    axis: Axis,
    /// The plane's place across the axis.
    line: usize,
    /// Pixels to a metre.
    scale: f64,
    /// Where the first node is drawn.
    origin: [f64; 2],
}

impl<'a> Elevation<'a> {
    fn new(grid: &'a Grid, structure: &'a Structure, axis: Axis, line: usize) -> Self {
        let [width, height] = [axis.coordinate(), 1].map(|coordinate| grid.spans[coordinate].iter().sum::<f64>());
        let room = ROOM[1].max(STOREY * grid.spans[1].len() as f64);
        let depth = structure.members.iter().fold(0.0, |depth, member| f64::max(depth, -member.positions[0][1]));
        let scale = (ROOM[0] / width).min(room / height);
        let origin = [MARGIN + 10.0 + (ROOM[0] - scale * width) / 2.0, MARGIN + scale * height];
        Self { grid, structure, depth, axis, line, scale, origin }
    }

    fn node(&self, along: usize, floor: usize) -> GridPoint {
        GridPoint(if self.axis == Axis::X { [along, floor, self.line] } else { [self.line, floor, along] })
    }

    fn point(&self, node: GridPoint) -> [f64; 2] {
        self.pixel(self.grid.position(node))
    }

    fn pixel(&self, position: [f64; 3]) -> [f64; 2] {
        [self.origin[0] + self.scale * position[self.axis.coordinate()], self.origin[1] - self.scale * position[1]]
            .map(f64::round)
    }

    /// The horizontal axis that leaves the plane.
    fn across(&self) -> Axis {
        if self.axis == Axis::X { Axis::Z } else { Axis::X }
    }

    fn title(&self) -> String {
        format!("Line {}, with {} to the right", self.node(0, 0).line(self.across()), self.axis)
    }

    fn draw(&self, analysis: &Analysis, wires: &[(usize, [GridPoint; 2])]) -> Markup {
        let (bays, storeys) = (self.grid.spans[self.axis.coordinate()].len(), self.grid.spans[1].len());
        let at = |along: usize, floor: usize| self.point(self.node(along, floor));
        let mut members = self.members().map(|(_, ends)| ends).collect_vec();
        if self.structure.members.is_empty() {
            members.extend((0..=bays).map(|along| [at(along, 0), at(along, storeys)]));
            members.extend((1..=storeys).map(|floor| [at(0, floor), at(bays, floor)]));
        }
        let hinges = self.hinges(analysis);
        let ([left, ground], [right, _]) = (at(0, 0), at(bays, 0));
        let foot = (ground + self.scale * self.depth).round();
        let size = [ROOM[0] + 2.0 * MARGIN + 20.0, foot + MARGIN + if hinges.is_empty() { 0.0 } else { 14.0 }];
        html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(size[0]) height=(size[1]) viewBox={ "0 0 " (size[0]) " " (size[1]) }
                font-family="sans-serif" font-size="14" text-anchor="middle" {
                rect width="100%" height="100%" fill="white" {}
                text x="14" y="24" font-size="18" text-anchor="start" { (self.title()) }
                path d=(path(members.into_iter())) stroke="#777" stroke-width="3" stroke-linecap="square" {}
                path d=(path([[[left - 16.0, ground], [right + 16.0, ground]]].into_iter())) stroke="black" stroke-width="4" {}
                @for along in 0..=bays { text x=(at(along, 0)[0]) y=(foot + 22.0) { (self.node(along, 0).line(self.axis)) } }
                @for floor in 1..=storeys { text x=(left - 22.0) y=(at(0, floor)[1] + 5.0) { (floor) } }
                @for &(_, ends) in wires { (self.wire(ends)) }
                @for ([x, y], radius) in &hinges { circle cx=(x) cy=(y) r=(radius) fill="#0072b2" stroke="white" {} }
                @if !hinges.is_empty() {
                    text x=(size[0] / 2.0) y=(foot + 48.0) {
                        "Dots are plastic hinges. Their area grows with their rotation, up to "
                        (format!("{:.3}", largest_rotation(analysis))) " rad."
                    }
                }
                @for &(position, ends) in wires { (self.label(position, ends)) }
            }
        }
    }

    /// The index and the ends of each member in the plane.
    fn members(&self) -> impl Iterator<Item = (usize, [[f64; 2]; 2])> {
        let across = self.across().coordinate();
        let plane = self.grid.position(self.node(0, 0))[across];
        let members = self.structure.members.iter().map(|member| member.positions).enumerate();
        let in_plane = members.filter(move |(_, ends)| ends.iter().all(|end| end[across] == plane));
        in_plane.map(|(index, ends)| (index, ends.map(|end| self.pixel(end))))
    }

    /// The centre and the radius of each hinge that formed.
    fn hinges(&self, analysis: &Analysis) -> Vec<([f64; 2], f64)> {
        let largest = largest_rotation(analysis);
        let ends = self
            .members()
            .flat_map(|(index, [a, b])| [[a, b], [b, a]].into_iter().zip(analysis.members[index].plastic_rotation_rad));
        let dot = |([here, there], rotation): ([[f64; 2]; 2], f64)| {
            let share = HINGE / (there[0] - here[0]).hypot(there[1] - here[1]).max(2.0 * HINGE);
            let radius = (0.7 * HINGE * (rotation / largest).sqrt()).max(2.5);
            ([0, 1].map(|i| (here[i] + share * (there[i] - here[i])).round()), (10.0 * radius).round() / 10.0)
        };
        ends.filter(|&(_, rotation)| rotation > 0.0).map(dot).collect()
    }

    fn wire(&self, ends: [GridPoint; 2]) -> Markup {
        let across = self.across().coordinate();
        let dashes = (ends[0].0[across] != ends[1].0[across]).then_some("7 4");
        let line = path([ends.map(|node| self.point(node))].into_iter());
        html! { path d=(line) stroke="#d55e00" stroke-width="3" stroke-dasharray=[dashes] {} }
    }

    /// Off the middle, so that crossed wires keep theirs apart.
    fn label(&self, position: usize, ends: [GridPoint; 2]) -> Markup {
        let [from, to] = ends.map(|node| self.point(node));
        let [x, y] = [0, 1].map(|i| (0.25 * from[i] + 0.75 * to[i]).round());
        html! { text x=(x) y=(y + 5.0) stroke="white" stroke-width="4" paint-order="stroke" { (position) } }
    }
}

fn largest_rotation(analysis: &Analysis) -> f64 {
    analysis.members.iter().map(MemberCheck::largest_rotation).fold(0.0, f64::max)
}

fn path(lines: impl Iterator<Item = [[f64; 2]; 2]>) -> String {
    lines.map(|[[x, y], [to_x, to_y]]| format!("M{x} {y}L{to_x} {to_y}")).collect()
}
