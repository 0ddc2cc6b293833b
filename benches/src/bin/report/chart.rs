//! Draws the chart: the time of a resume by depth, and each target's ratio.

use std::path::Path;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use unawait_benches::calls::DEPTHS;

use crate::Figures;
use crate::targets::{Outcome, TARGETS, figure};

// These three can be told apart with any kind of colour vision.
const OURS: RGBColor = RGBColor(0, 114, 178);
const NATIVE: RGBColor = RGBColor(213, 94, 0);
const OTHER: RGBColor = RGBColor(120, 120, 120);
const GRID: RGBColor = RGBColor(228, 228, 228);
const TITLE: (&str, u32) = ("sans-serif", 20);
const TEXT: (&str, u32) = ("sans-serif", 15);

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub fn draw(file: &Path, figures: &Figures) -> Result<()> {
    let root = SVGBackend::new(file, (960, 520)).into_drawing_area();
    root.fill(&WHITE)?;
    let (left, right) = root.split_horizontally(400);
    depths(&left, figures)?;
    ratios(&right, figures)?;
    Ok(root.present()?)
}

fn depths(area: &Area<'_>, figures: &Figures) -> Result<()> {
    let depths = DEPTHS.map(f64::from);
    let x = (1.0..depths[depths.len() - 1]).log_scale();
    let mut chart = ChartBuilder::on(area)
        .caption("Nanoseconds for one resume", TITLE)
        .margin(16)
        .x_label_area_size(40)
        .y_label_area_size(44)
        .build_cartesian_2d(x, (1.0..10_000.0).log_scale())?;
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .bold_line_style(GRID)
        .label_style(TEXT)
        .x_desc("calls in the chain")
        .x_label_formatter(&|depth| format!("{depth:.0}"))
        .y_label_formatter(&|time| format!("{time:.0}"))
        .draw()?;
    for (contender, colour) in [("native", NATIVE), ("unawait", OURS), ("corosensei", OTHER)] {
        let point = |depth| {
            Ok((
                depth,
                figure(figures, &format!("resume {depth}"), contender)?,
            ))
        };
        let points = depths.map(point).into_iter().collect::<Result<Vec<_>>>()?;
        let style = colour.filled().stroke_width(2);
        chart
            .draw_series(LineSeries::new(points, style).point_size(3))?
            .label(contender)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
    }
    let mut legend = chart.configure_series_labels();
    legend.label_font(TEXT).background_style(WHITE);
    Ok(legend.position(SeriesLabelPosition::UpperLeft).draw()?)
}

fn ratios(area: &Area<'_>, figures: &Figures) -> Result<()> {
    let rows = TARGETS.len() as i32;
    let target_at = |row: i32| TARGETS.get((rows - 1 - row) as usize);
    let mut chart = ChartBuilder::on(area)
        .caption("unawait's cost over its peer's", TITLE)
        .margin(16)
        .x_label_area_size(40)
        .y_label_area_size(230)
        .build_cartesian_2d((0.01..10.0).log_scale(), -1..rows)?;
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .bold_line_style(GRID)
        .label_style(TEXT)
        .x_desc("less is better; a red stroke is the limit")
        .x_label_formatter(&|ratio| format!("{ratio}×"))
        .y_labels(TARGETS.len() + 2)
        .y_label_formatter(&|&row| target_at(row).map_or("", |it| it.work).replace('`', ""))
        .draw()?;
    for (row, target) in (0..rows).rev().zip(&TARGETS) {
        let Outcome { ratio, must, .. } = target.outcome(figures)?;
        let bar = PathElement::new([(1.0, row), (ratio, row)], OURS.stroke_width(10));
        let limit = PathElement::new([(0, -8), (0, 8)], NATIVE.stroke_width(2));
        chart.draw_series([bar])?;
        chart.draw_series([EmptyElement::at((must, row)) + limit])?;
    }
    Ok(())
}
