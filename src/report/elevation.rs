//! A frame drawn with its wires: an elevation of each plane that has any.

use itertools::Itertools;
use maud::{Markup, html};

use crate::structure::{Axis, Grid, GridPoint, Structure};

/// The room for the frame itself, and around it, in pixels.
const ROOM: [f64; 2] = [520.0, 300.0];
const MARGIN: f64 = 50.0;

/// A tall frame takes more room, so that each storey has this many pixels.
const STOREY: f64 = 34.0;

/// The title and SVG of each plane's elevation. A wire that leaves its plane is drawn dashed, as seen from it.
pub fn elevations(structure: &Structure, positions: &[usize]) -> Vec<(String, String)> {
    let Some(grid) = &structure.grid else { return Vec::new() };
    let wires = positions.iter().filter_map(|&position| Some((position, structure.positions[position - 1].ends?)));
    let planes = wires.into_group_map_by(|&(_, [from, to])| match from.0[0] == to.0[0] && from.0[2] != to.0[2] {
        true => (Axis::Z, from.0[0]),
        false => (Axis::X, from.0[2]),
    });
    let draw = |((axis, line), wires): ((Axis, usize), Vec<_>)| {
        let elevation = Elevation::new(grid, axis, line);
        (elevation.title(), elevation.draw(&wires).into_string())
    };
    planes.into_iter().sorted_by_key(|&(plane, _)| plane).map(draw).collect()
}

struct Elevation<'a> {
    grid: &'a Grid,
    axis: Axis,
    /// The plane's place across the axis.
    line: usize,
    /// Pixels to a metre.
    scale: f64,
    /// Where the first node is drawn.
    origin: [f64; 2],
}

impl<'a> Elevation<'a> {
    fn new(grid: &'a Grid, axis: Axis, line: usize) -> Self {
        let [width, height] = [axis.coordinate(), 1].map(|coordinate| grid.spans[coordinate].iter().sum::<f64>());
        let room = ROOM[1].max(STOREY * grid.spans[1].len() as f64);
        let scale = (ROOM[0] / width).min(room / height);
        Self { grid, axis, line, scale, origin: [MARGIN + 10.0 + (ROOM[0] - scale * width) / 2.0, MARGIN + room] }
    }

    fn node(&self, along: usize, floor: usize) -> GridPoint {
        GridPoint(if self.axis == Axis::X { [along, floor, self.line] } else { [self.line, floor, along] })
    }

    fn point(&self, node: GridPoint) -> [f64; 2] {
        let position = self.grid.position(node);
        [self.origin[0] + self.scale * position[self.axis.coordinate()], self.origin[1] - self.scale * position[1]]
            .map(f64::round)
    }

    fn title(&self) -> String {
        let across = if self.axis == Axis::X { Axis::Z } else { Axis::X };
        format!("Line {}, with {} to the right", self.node(0, 0).line(across), self.axis)
    }

    fn draw(&self, wires: &[(usize, [GridPoint; 2])]) -> Markup {
        let (bays, storeys) = (self.grid.spans[self.axis.coordinate()].len(), self.grid.spans[1].len());
        let at = |along: usize, floor: usize| self.point(self.node(along, floor));
        let columns = (0..=bays).map(|along| [at(along, 0), at(along, storeys)]);
        let members = columns.chain((1..=storeys).map(|floor| [at(0, floor), at(bays, floor)]));
        let ([left, ground], [right, _]) = (at(0, 0), at(bays, 0));
        let size = [ROOM[0] + 2.0 * MARGIN + 20.0, ground + MARGIN];
        html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(size[0]) height=(size[1]) viewBox={ "0 0 " (size[0]) " " (size[1]) }
                font-family="sans-serif" font-size="14" text-anchor="middle" {
                rect width="100%" height="100%" fill="white" {}
                text x="14" y="24" font-size="18" text-anchor="start" { (self.title()) }
                path d=(path(members)) stroke="#777" stroke-width="3" stroke-linecap="square" {}
                path d=(path([[[left - 16.0, ground], [right + 16.0, ground]]].into_iter())) stroke="black" stroke-width="4" {}
                @for along in 0..=bays { text x=(at(along, 0)[0]) y=(ground + 22.0) { (self.node(along, 0).line(self.axis)) } }
                @for floor in 1..=storeys { text x=(left - 22.0) y=(at(0, floor)[1] + 5.0) { (floor) } }
                @for &(_, ends) in wires { (self.wire(ends)) }
                @for &(position, ends) in wires { (self.label(position, ends)) }
            }
        }
    }

    fn wire(&self, ends: [GridPoint; 2]) -> Markup {
        let across = 2 - self.axis.coordinate();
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

fn path(lines: impl Iterator<Item = [[f64; 2]; 2]>) -> String {
    lines.map(|[[x, y], [to_x, to_y]]| format!("M{x} {y}L{to_x} {to_y}")).collect()
}
