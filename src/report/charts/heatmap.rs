//! A figure over two keys; and over more, small multiples of that on one scale.

use super::palette::{Colour, GRID, SOFT, legible_on, shade};
use super::scale::{Scale, short};
use super::scene::{Anchor, Font, LINE, MARGIN, STRONG, Scene, TICK, WIDTH};
use super::{Caption, Chart};
use crate::analysis::Estimate;
use crate::engine::Unit;
use crate::report::figures;
use crate::words::significant;

const WIDEST: f64 = 1100.0;
/// Beyond these a picture shows only some values and panels, and says so.
const MOST_STEPS: usize = 60;
const MOST_PANELS: usize = 24;
const CELL: Font = Font { size: 12.0, ..TICK };

pub(in crate::report) struct Heatmap<'a> {
    /// Each axis's name and labels.
    pub(in crate::report) down: (String, Vec<String>),
    pub(in crate::report) across: (String, Vec<String>),
    /// A title for each panel; a lone panel's is empty.
    pub(in crate::report) panels: Vec<String>,
    /// By panel, row and column; `None` where the rules forbid it.
    pub(in crate::report) cell: &'a dyn Fn(usize, usize, usize) -> Option<Estimate>,
    pub(in crate::report) name: String,
    pub(in crate::report) unit: Unit,
    pub(in crate::report) colour: Colour,
}

/// A cell has room for a few letters only.
fn terse(estimate: &Estimate, unit: Unit) -> String {
    match (estimate.value(), unit) {
        (None, _) if estimate.has_no_such_rule => "n/a".to_string(),
        (None, _) => figures::NEVER.to_string(),
        (Some(0.0), Unit::Chance) if estimate.exact.is_some() && !estimate.open_ended => {
            "0".to_string()
        }
        (Some(1.0), Unit::Chance) if estimate.exact.is_some() => "100".to_string(),
        (Some(..0.01), Unit::Chance) => "<1".to_string(),
        (Some(chance), Unit::Chance) if chance > 0.99 => ">99".to_string(),
        (Some(chance), Unit::Chance) => crate::words::fixed(100.0 * chance, 0),
        (Some(_), Unit::Minutes) => figures::briefly(estimate, unit),
        (Some(value), Unit::Of(_)) => short(significant(value, 3)),
    }
}

impl Heatmap<'_> {
    pub(in crate::report) fn chart(&self, caption: Caption) -> Chart {
        let some = |all: usize, most: usize| Vec::from_iter((0..all).step_by(all.div_ceil(most)));
        let panels = some(self.panels.len(), MOST_PANELS);
        let most_steps = if panels.len() > 4 { MOST_STEPS / 2 } else { MOST_STEPS };
        let (rows, columns) =
            (some(self.down.1.len(), most_steps), some(self.across.1.len(), most_steps));
        let of_panel = |panel| {
            Vec::from_iter(rows.iter().flat_map(|&row| {
                columns.iter().map(move |&column| (self.cell)(panel, row, column))
            }))
        };
        let cells: Vec<Vec<Option<Estimate>>> =
            panels.iter().map(|&panel| of_panel(panel)).collect();
        let figures = cells.iter().flatten().flatten();
        let scale = Scale::covering(
            figures.clone().filter_map(Estimate::value).filter(|&value| value > 0.0),
            self.unit,
        );

        let shortened = |labels: &[String], steps: &[usize]| {
            Vec::from_iter(steps.iter().map(|&step| TICK.wrap(&labels[step], 150.0, 1).concat()))
        };
        let (row_labels, column_labels) =
            (shortened(&self.down.1, &rows), shortened(&self.across.1, &columns));
        let left = MARGIN + TICK.widest(&row_labels) + 8.0;
        let for_figures =
            figures.map(|figure| CELL.width(&terse(figure, self.unit))).fold(14.0, f64::max) + 6.0;
        let fitted = |width: f64| (width - MARGIN - left) / columns.len() as f64;
        let usual = fitted(if panels.len() > 1 { 0.55 * WIDTH } else { WIDTH }).min(90.0);
        let pitch =
            for_figures.max(TICK.widest(&column_labels) + 8.0).max(usual).min(fitted(WIDEST));
        let layout = Layout {
            left,
            pitch,
            is_labelled: pitch >= for_figures,
            scale,
            row_labels,
            column_labels,
        };

        let panel_width = (left + pitch * columns.len() as f64 + MARGIN).max(if panels.len() > 1 {
            0.5 * WIDTH
        } else {
            WIDTH
        });
        let abreast = ((WIDEST / panel_width) as usize).clamp(1, panels.len());
        let abreast = panels.len().div_ceil(panels.len().div_ceil(abreast));
        let mut scene = self.key(&layout.scale, (panel_width * abreast as f64).max(WIDTH));
        let mut top = 0.0;
        for (number, (&panel, cells)) in panels.iter().zip(&cells).enumerate() {
            top = if number % abreast == 0 { scene.height + 8.0 } else { top };
            scene.place(
                self.panel(&self.panels[panel], cells, &layout, panel_width),
                (panel_width * (number % abreast) as f64, top),
            );
        }
        let mut notes = Vec::new();
        notes.extend(
            cells.iter().flatten().any(Option::is_none).then_some("× not allowed by the rules."),
        );
        let is_partial = panels.len() * rows.len() * columns.len()
            < self.panels.len() * self.down.1.len() * self.across.1.len();
        notes.extend(
            is_partial.then_some("Only some values are drawn; the chart's CSV has them all."),
        );
        scene.paragraph(&notes.join(" "), TICK);
        caption.above(scene)
    }

    fn key(&self, scale: &Scale, width: f64) -> Scene {
        const SWATCHES: u32 = 40;
        let (mut scene, left, length) = (Scene::new(width), MARGIN + 12.0, 320.0);
        let unit = if self.unit == Unit::Chance { Unit::Of("percent") } else { self.unit };
        scene.paragraph(&scale.caption(&self.name, unit), TICK);
        for swatch in 0..SWATCHES {
            let [from, to] = [swatch, swatch + 1].map(|edge| f64::from(edge) / f64::from(SWATCHES));
            scene.rectangle(
                (left + length * from, scene.height + 3.0),
                (left + length * to + 0.5, scene.height + 13.0),
                shade(self.colour, from.midpoint(to)),
            );
        }
        let ticks: Vec<_> = scale
            .ticks
            .iter()
            .map(|tick| (left + length * scale.share(tick.0), tick.1.clone()))
            .collect();
        scene.labels_along(scene.height + 24.0, &ticks);
        scene.height += 34.0;
        scene
    }

    fn panel(&self, title: &str, cells: &[Option<Estimate>], layout: &Layout, width: f64) -> Scene {
        let Layout { left, pitch, row_labels, column_labels, .. } = layout;
        let mut scene = Scene::new(width);
        scene.paragraph(title, STRONG);
        scene.paragraph(&format!("↓ {}   → {}", self.down.0, self.across.0), TICK);
        let centre = |column: usize| left + pitch * (column as f64 + 0.5);
        scene.labels_along(
            scene.height + 12.0,
            &column_labels
                .iter()
                .enumerate()
                .map(|(column, label)| (centre(column), label.clone()))
                .collect::<Vec<_>>(),
        );
        scene.height += 22.0;

        let height = if row_labels.len() > 12 { LINE + 2.0 } else { 26.0 };
        for (label, cells) in row_labels.iter().zip(cells.chunks(column_labels.len())) {
            let y = scene.height + height / 2.0;
            scene.height += height;
            scene.text((left - 8.0, y), label, TICK, Anchor::End);
            for (x, cell) in cells.iter().enumerate().map(|(column, cell)| (centre(column), cell)) {
                let fill = cell
                    .and_then(|figure| figure.value())
                    .map_or(GRID, |value| shade(self.colour, layout.scale.share(value)));
                scene.rectangle(
                    (x - pitch / 2.0, y - height / 2.0),
                    (x + pitch / 2.0 - 1.0, y + height / 2.0 - 1.0),
                    fill,
                );
                match cell {
                    None => scene.text((x, y), "×", Font { colour: SOFT, ..CELL }, Anchor::Middle),
                    Some(figure) if layout.is_labelled => scene.text(
                        (x, y),
                        terse(figure, self.unit),
                        Font { colour: legible_on(fill), ..CELL },
                        Anchor::Middle,
                    ),
                    Some(_) => {}
                }
            }
        }
        scene.height += 8.0;
        scene
    }
}

struct Layout {
    left: f64,
    pitch: f64,
    is_labelled: bool,
    scale: Scale,
    row_labels: Vec<String>,
    column_labels: Vec<String>,
}
