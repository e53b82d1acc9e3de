//! Line charts as SVG.

use std::ops::Range;

use itertools::Itertools;
use plotters::prelude::*;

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
const SIZE: (u32, u32) = (640, 400);
const MOST_POINTS: usize = 1200;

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
}

impl Chart {
    /// An empty chart.
    pub fn new(title: impl Into<String>, x_label: impl Into<String>, y_label: impl Into<String>) -> Self {
        Self { title: title.into(), x_label: x_label.into(), y_label: y_label.into(), series: Vec::new() }
    }

    /// Adds a series. One with an empty name stays out of the legend.
    pub fn with(mut self, name: impl Into<String>, pen: Pen, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let points = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()).collect_vec();
        self.series.push(Series { name: name.into(), pen, points: thin(&points) });
        self
    }

    /// The chart as an SVG document.
    pub fn svg(&self) -> crate::Result<String> {
        let mut svg = String::new();
        self.draw(&mut svg).map_err(|error| crate::Error::Failed(Box::new(error)))?;
        Ok(svg)
    }

    fn draw(&self, svg: &mut String) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
        let page = SVGBackend::with_string(svg, SIZE).into_drawing_area();
        page.fill(&WHITE)?;
        let points = || self.series.iter().flat_map(|series| &series.points);
        let mut chart = ChartBuilder::on(&page)
            .caption(&self.title, ("sans-serif", 20))
            .margin(12)
            .x_label_area_size(44)
            .y_label_area_size(64)
            .build_cartesian_2d(span(points().map(|p| p.0)), span(points().map(|p| p.1)))?;
        chart
            .configure_mesh()
            .x_desc(&self.x_label)
            .y_desc(&self.y_label)
            .label_style(("sans-serif", 15))
            .bold_line_style(BLACK.mix(0.08))
            .max_light_lines(0)
            .draw()?;
        for series in &self.series {
            let (colour, dot) = match series.pen {
                Pen::Line(n) => (PALETTE[n % PALETTE.len()], 0),
                Pen::Dots(n) => (PALETTE[n % PALETTE.len()], 3),
                Pen::Reference => (RGBColor(165, 165, 165), 0),
            };
            let style = colour.filled().stroke_width(2);
            let drawn = chart.draw_series(LineSeries::new(series.points.iter().copied(), style).point_size(dot))?;
            if !series.name.is_empty() {
                drawn.label(&series.name).legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], style));
            }
        }
        let mut legend = chart.configure_series_labels();
        legend.position(SeriesLabelPosition::UpperLeft).label_font(("sans-serif", 15)).draw()?;
        page.present()
    }
}

/// The range of `values`, with a margin.
fn span(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (low, high) = values.minmax().into_option().unwrap_or((0.0, 1.0));
    let margin = if high > low { 0.04 * (high - low) } else { 1.0 };
    low - margin..high + margin
}

/// Keeps the lowest and the highest point of each run of points, so that no peak is lost.
fn thin(points: &[(f64, f64)]) -> Vec<(f64, f64)> {
    if points.len() <= MOST_POINTS {
        return points.to_vec();
    }
    let extremes = |run: &[(f64, f64)]| {
        let (low, high) = run.iter().map(|p| p.1).position_minmax().into_option().unwrap_or((0, 0));
        [run[low.min(high)], run[low.max(high)]]
    };
    points.chunks(2 * points.len().div_ceil(MOST_POINTS)).flat_map(extremes).collect()
}
