//! A report as one self-contained HTML page, with its plots beside it as SVG files.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::Table;
use crate::Result;
use crate::chart::{Chart, Width};
use crate::output::{Output, OutputFolder, legal_markup, unwritable};
use crate::search::digest;

/// The most plots of one gallery on the page, which keeps it under 2 MB. All are saved as SVG.
const MAX_SHOWN: usize = 16;

/// A picture.
pub(super) enum Plot {
    Chart(Chart),
    Drawing { title: String, svg: String },
}

impl Plot {
    /// Its title, its SVG, and its width on the page.
    fn render(&self) -> Result<(&str, String, Width)> {
        match self {
            Self::Chart(chart) => Ok((chart.title(), chart.svg()?, chart.width)),
            Self::Drawing { title, svg } => Ok((title, legal_markup(svg), Width::Half)),
        }
    }
}

pub(super) enum Block {
    Heading(&'static str),
    Text(String),
    List(Vec<String>),
    Code(String),
    Table(Table),
    /// Plots, and the stem of their files' names.
    Gallery(&'static str, Vec<Plot>),
}

impl Block {
    /// A chart that would be alone in its row takes all of it.
    pub fn charts(stem: &'static str, charts: impl IntoIterator<Item = Chart>) -> Self {
        let mut charts = charts.into_iter().collect_vec();
        let halves = charts.iter_mut().filter(|chart| chart.width == Width::Half).collect_vec();
        if halves.len() % 2 == 1
            && let Some(last) = halves.into_iter().next_back()
        {
            last.width = Width::Whole;
        }
        Self::Gallery(stem, charts.into_iter().map(Plot::Chart).collect())
    }
}

/// A report. Start with [`new`](Self::new), add its parts in order, and give it to a [`ReportFile`].
pub struct Report {
    title: String,
    /// Its sentences, each with whether the news is good. Bad news goes first.
    pub(super) verdict: Vec<(String, bool)>,
    warnings: Vec<String>,
    pub(super) blocks: Vec<Block>,
}

impl Report {
    /// An empty report.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), verdict: Vec::new(), warnings: Vec::new(), blocks: Vec::new() }
    }

    /// Adds warnings, which all stand under the verdict.
    pub fn warnings(mut self, warnings: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.warnings.extend(warnings.into_iter().map(Into::into));
        self
    }

    /// Adds a sentence to the verdict, with whether its news is good.
    pub(super) fn says(mut self, sentence: String, good: bool) -> Self {
        self.verdict.push((sentence, good));
        self
    }

    pub(super) fn says_each(self, sentences: impl IntoIterator<Item = (String, bool)>) -> Self {
        sentences.into_iter().fold(self, |report, (sentence, good)| report.says(sentence, good))
    }

    pub(super) fn with(mut self, blocks: impl IntoIterator<Item = Block>) -> Self {
        self.blocks.extend(blocks);
        self
    }

    /// The page, and each plot's file name and SVG.
    pub fn render(&self) -> Result<(String, Vec<(String, String)>)> {
        let mut files = Vec::new();
        let blocks: Vec<Markup> = self.blocks.iter().map(|block| render(block, &mut files)).try_collect()?;
        let good = self.verdict.iter().all(|&(_, good)| good);
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    h1 { (self.title) }
                    div.verdict.bad[!good] { @for (sentence, _) in self.verdict.iter().sorted_by_key(|(_, good)| good) { p { (sentence) } } }
                    @if !self.warnings.is_empty() {
                        h2 { "Warnings" }
                        ul.warnings { @for warning in self.warnings.iter().unique() { li { (warning) } } }
                    }
                    @for block in blocks { (block) }
                }
            }
        };
        Ok((legal_markup(&page.into_string()), files))
    }
}

/// The markup of `block`. Its plots are added to `files`, each with its file's name.
pub(super) fn render(block: &Block, files: &mut Vec<(String, String)>) -> Result<Markup> {
    Ok(match block {
        Block::Heading(text) => html! { h2 { (text) } },
        Block::Text(text) => html! { p { (text) } },
        Block::List(items) => html! { ul { @for item in items { li { (item) } } } },
        Block::Code(text) => html! { pre { (text) } },
        Block::Table(table) => html! { div.table { (table) } },
        Block::Gallery(stem, plots) => {
            let plots: Vec<_> = plots.iter().map(Plot::render).try_collect()?;
            // A report may have several galleries of one kind, such as the fit of each law.
            let first = 1 + files.iter().filter(|(name, _)| name.starts_with(&format!("{stem}-"))).count();
            files.extend(
                (first..).zip(&plots).map(|(number, (_, svg, _))| (format!("{stem}-{number}.svg"), svg.clone())),
            );
            html! {
                div.gallery {
                    @for (title, svg, width) in plots.iter().take(MAX_SHOWN) { figure class=(width.name()) role="img" aria-label=(title) { (PreEscaped(svg)) } }
                }
                @if plots.len() > MAX_SHOWN { p { (plots.len() - MAX_SHOWN) " more are among the SVG files beside this page." } }
            }
        }
    })
}

/// A place for a report: `name.html`, and the folder `name-plots` beside it.
pub struct ReportFile {
    page: Output,
    plots: OutputFolder,
}

impl ReportFile {
    /// Checks that both can be written, and that neither will replace one of `inputs`.
    pub fn claim(path: &Path, inputs: &[impl AsRef<Path>]) -> Result<Self> {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push("-plots");
        Ok(Self { page: Output::claim(path, inputs)?, plots: OutputFolder::claim(path.with_file_name(name), inputs)? })
    }

    /// Writes the plots and the page, then removes the plots that only an earlier report had.
    pub fn write(&self, report: &Report) -> Result<()> {
        let (page, plots) = report.render()?;
        for (name, svg) in &plots {
            self.plots.file(name)?.write(svg.clone() + &signature(name, svg))?;
        }
        self.page.write(page)?;
        for entry in fs::read_dir(self.plots.path()).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_plot = name.ends_with(".svg") && entry.file_type().is_ok_and(|kind| kind.is_file());
            if is_plot && plots.iter().all(|(new, _)| *new != name) && is_signed(&name, &entry.path()) {
                fs::remove_file(entry.path()).map_err(unwritable(&entry.path()))?;
            }
        }
        Ok(())
    }
}

const SIGNATURE_START: &str = "<!-- sma-cosim ";

/// The last line of a plot's file. It holds only while the user has neither edited nor renamed the file.
fn signature(name: &str, svg: &str) -> String {
    format!("{SIGNATURE_START}{} -->\n", digest([name, svg].concat()))
}

fn is_signed(name: &str, path: &Path) -> bool {
    let text = fs::read_to_string(path).unwrap_or_default();
    text.rfind(SIGNATURE_START).is_some_and(|at| text[at..] == signature(name, &text[..at]))
}
