//! Results as a notebook shows them: tables and plots, with no page around them and no further analysis.

use itertools::{Itertools, chain};
use maud::{Markup, PreEscaped, html};

use super::page::{Block, render};
use super::{Report, plots, text};
use crate::Result;
use crate::analysis::Analysis;
use crate::chart::{Chart, Pen, STRAIN_AXIS, STRESS_AXIS};
use crate::drive::Curve;
use crate::output::legal_markup;

/// Every rule is scoped, since the notebook's own page holds it. Text and tables keep the notebook's theme.
const STYLE: &str = "\
    .sma-cosim h2 { font-size: 1.15em; } \
    .sma-cosim .table { overflow-x: auto; margin: 0.7em 0; } \
    .sma-cosim table { margin: 0; border-collapse: collapse; } \
    .sma-cosim th, .sma-cosim td { padding: 0.2em 0.6em; text-align: right; } \
    .sma-cosim .words, .sma-cosim caption { text-align: left; } \
    .sma-cosim caption { caption-side: top; white-space: nowrap; } \
    .sma-cosim .gallery { display: flex; flex-wrap: wrap; gap: 0.5em; } \
    .sma-cosim figure { width: 32em; max-width: 100%; margin: 0; background: white; } \
    .sma-cosim .whole { width: 64em; } \
    .sma-cosim .third { width: 21em; } \
    .sma-cosim svg { width: 100%; height: auto; }";

impl Report {
    /// Its verdict, tables and plots, as HTML to put inside another page.
    pub fn fragment(&self) -> Result<String> {
        let blocks: Vec<Markup> = self.blocks.iter().map(|block| render(block, &mut Vec::new())).try_collect()?;
        let fragment = html! {
            div.sma-cosim {
                style { (PreEscaped(STYLE)) }
                @for (sentence, _) in &self.verdict { p { strong { (sentence) } } }
                @for block in blocks { (block) }
            }
        };
        Ok(legal_markup(&fragment.into_string()))
    }

    /// One layout alone, with the wires' loops under its first record if the histories were kept.
    pub fn response(self, analysis: &Analysis) -> Self {
        let failure = analysis.status.success().err().map(|error| format!("The run failed: {error}."));
        let history = analysis.records.first().and_then(|record| record.history.as_ref());
        let loops = history.into_iter().flat_map(|history| plots::loops(&analysis.positions, history));
        self.says_each(failure.map(|sentence| (sentence, false)))
            .with(text::run_tables(analysis).map(Block::Table))
            .with([Block::charts("response", drift_profiles(analysis).chain(loops))])
            .with(text::run_sentences(analysis).map(Block::Text))
    }

    /// A driven wire's stress against its strain.
    pub fn curve(self, curve: &Curve) -> Self {
        let points = curve.strain.iter().copied().zip(curve.stress.iter().copied());
        let chart = Chart::new("Stress against strain", STRAIN_AXIS, STRESS_AXIS).with_loop("", Pen::Line(0), points);
        let heat = curve.heat.iter().map(|heat| Block::Text(heat.to_string()));
        self.with(chain!([Block::Table(text::curve_table(curve)), Block::charts("curve", [chart])], heat))
    }

    /// A paragraph.
    pub fn text(self, paragraph: String) -> Self {
        self.with([Block::Text(paragraph)])
    }
}

fn drift_profiles(analysis: &Analysis) -> impl Iterator<Item = Chart> {
    let storeys = analysis.storeys.len() / analysis.axes.len();
    analysis.axes.iter().enumerate().map(move |(index, axis)| {
        let chart = Chart::new(format!("Peak drift along {axis}"), "drift ratio (%)", "storey").showing((0.0, 1.0));
        let lines = match analysis.records.as_slice() {
            [only] => vec![(only.name.as_str(), &analysis.mean)],
            _ => vec![("mean of the records", &analysis.mean), ("worst record", &analysis.worst)],
        };
        lines.into_iter().enumerate().fold(chart, |chart, (colour, (name, figures))| {
            let ratios = figures.peak_drift_ratio[index * storeys..][..storeys].iter().map(|ratio| 100.0 * ratio);
            chart.with(name, Pen::Dots(colour), ratios.zip((1..).map(f64::from)))
        })
    })
}
