//! Line charts as SVG.

mod law;
mod simplify;

use std::ops::Range;

use itertools::Itertools;
use plotters::coord::Shift;
use plotters::prelude::*;

use crate::output::{cannot_encode, legal_markup};
use simplify::simplify;

/// Okabe and Ito's palette, which colour-blind readers can tell apart.
const PALETTE: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];
const HEIGHT: u32 = 400;
const MARGIN: i32 = 14;
const TITLE: (&str, u32) = ("sans-serif", 22);
const TEXT: (&str, u32) = ("sans-serif", 18);

/// The most points drawn in one chart, which bounds its size at about 35 kB.
const MAX_POINTS: usize = 3000;

/// More dots than this run together.
const MAX_DOTS: usize = 100;

/// Past this an axis's span would overflow.
const MAX_VALUE: f64 = 1e30;

pub(crate) const STRAIN_AXIS: &str = "Strain (%)";
pub(crate) const STRESS_AXIS: &str = "Stress (MPa)";

type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

/// How a series is drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pen {
    /// A line in the palette's colour of this number.
    Line(usize),
    /// A line with a dot at each point.
    Dots(usize),
    /// A grey line, for what the others are compared with.
    Reference,
}

impl Pen {
    fn style(self) -> ShapeStyle {
        let colour = match self {
            Self::Line(n) | Self::Dots(n) => PALETTE[n % PALETTE.len()],
            Self::Reference => RGBColor(165, 165, 165),
        };
        colour.filled().stroke_width(2)
    }
}

/// The share of a page's width that a chart is drawn for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Width {
    /// Three to a row.
    Third,
    /// Two to a row.
    #[default]
    Half,
    /// A row of its own.
    Whole,
}

impl Width {
    /// Its name as a class of the page.
    pub(crate) fn name(self) -> &'static str {
        ["third", "half", "whole"][self as usize]
    }

    fn pixels(self) -> u32 {
        [424, 640, 1290][self as usize]
    }
}

#[derive(Debug, Clone)]
struct Series {
    name: String,
    pen: Pen,
    points: Vec<(f64, f64)>,
}

/// A chart under construction. Axis labels should carry their units.
#[derive(Debug, Clone)]
pub struct Chart {
    title: String,
    x_label: String,
    y_label: String,
    series: Vec<Series>,
    /// What it is drawn for.
    pub width: Width,
}

impl Chart {
    /// An empty chart.
    pub fn new(title: impl Into<String>, x_label: impl Into<String>, y_label: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            x_label: x_label.into(),
            y_label: y_label.into(),
            series: Vec::new(),
            width: Width::default(),
        }
    }

    /// Adds a series. One with an empty name stays out of the legend.
    pub fn with(mut self, name: impl Into<String>, pen: Pen, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let points = points.into_iter().filter(|(x, y)| x.abs() < MAX_VALUE && y.abs() < MAX_VALUE).collect();
        self.series.push(Series { name: name.into(), pen, points });
        self
    }

    /// Widens the axes to show a point, such as the origin.
    pub fn showing(self, point: (f64, f64)) -> Self {
        self.with("", Pen::Reference, [point])
    }

    /// The same, drawn for another width.
    pub fn at(self, width: Width) -> Self {
        Self { width, ..self }
    }

    /// Its title.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The chart as an SVG document.
    pub fn svg(&self) -> crate::Result<String> {
        let mut svg = String::new();
        self.draw(&mut svg).map_err(cannot_encode("a chart"))?;
        Ok(legal_markup(&svg))
    }

    fn draw(&self, svg: &mut String) -> Drawn {
        let page = SVGBackend::with_string(svg, (self.width.pixels(), HEIGHT)).into_drawing_area();
        page.fill(&WHITE)?;
        let top = self.draw_heading(&page)?;
        let points = || self.series.iter().flat_map(|series| &series.points);
        let [x, y] = [Axis::of(points().map(|point| point.0)), Axis::of(points().map(|point| point.1))];
        let mut chart = ChartBuilder::on(&page)
            .margin(MARGIN)
            .margin_top(top)
            .x_label_area_size(46)
            .y_label_area_size(72)
            .build_cartesian_2d(x.range.clone(), y.range.clone())?;
        chart
            .configure_mesh()
            .x_desc(&self.x_label)
            .y_desc(&self.y_label)
            .x_label_formatter(&|value| x.label(*value))
            .y_label_formatter(&|value| y.label(*value))
            .x_labels(self.width.pixels().min(1000) as usize / 64)
            .label_style(TEXT)
            .bold_line_style(BLACK.mix(0.08))
            .max_light_lines(0)
            .draw()?;
        let pixel = (x.width() / f64::from(self.width.pixels()), y.width() / f64::from(HEIGHT));
        for Series { pen, points, .. } in &self.series {
            let line = match pen {
                Pen::Dots(_) if points.len() <= MAX_DOTS => LineSeries::new(points.clone(), pen.style()).point_size(3),
                _ => LineSeries::new(simplify(points, pixel, MAX_POINTS / self.series.len()), pen.style()),
            };
            chart.draw_series(line)?;
        }
        page.present()
    }

    /// Draws the title and the legend above the plot, where they hide no data. Returns their height.
    fn draw_heading(&self, page: &DrawingArea<SVGBackend<'_>, Shift>) -> Drawn<i32> {
        page.draw(&Text::new(self.title.as_str(), (MARGIN, 10), TITLE))?;
        let (mut x, mut y) = (MARGIN, 38);
        for series in self.series.iter().filter(|series| !series.name.is_empty()) {
            let width = 44 + 8 * series.name.chars().count() as i32;
            if x > MARGIN && x + width > self.width.pixels() as i32 {
                (x, y) = (MARGIN, y + 20);
            }
            page.draw(&PathElement::new([(x, y + 6), (x + 22, y + 6)], series.pen.style().stroke_width(3)))?;
            page.draw(&Text::new(series.name.as_str(), (x + 28, y), TEXT))?;
            x += width;
        }
        Ok(y + 24)
    }
}

/// An axis that shows some values.
struct Axis {
    range: Range<f64>,
    /// Whether the values are counts, such as storeys, so that a label between two would mean nothing.
    is_whole: bool,
}

impl Axis {
    fn of(values: impl Iterator<Item = f64> + Clone) -> Self {
        let (low, high) = values.clone().minmax().into_option().unwrap_or((0.0, 1.0));
        let size = low.abs().max(high.abs());
        let margin = if high - low > 1e-9 * size { 0.04 * (high - low) } else { (0.1 * size).max(1e-3) };
        Self { range: low - margin..high + margin, is_whole: values.into_iter().all(|value| value.fract() == 0.0) }
    }

    fn width(&self) -> f64 {
        self.range.end - self.range.start
    }

    fn label(&self, value: f64) -> String {
        let unit = 10_f64.powf(2.0 - self.width().log10().floor());
        // Adding zero turns -0 into 0.
        match (value * unit).round() / unit + 0.0 {
            value if self.is_whole && value.fract() != 0.0 => String::new(),
            value => (value as f32).to_string(),
        }
    }
}
