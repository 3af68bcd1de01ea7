//! Draws a figure over two keys as a heatmap, and over more keys as small heatmaps on one scale.

use super::font::{Font, STRONG, TICK};
use super::palette::{self, Colour, NEVER, PAPER, SOFT, legible_on, shade};
use super::panel::{Panel, PanelLayer};
use super::scale::{Scale, short};
use super::scene::{Anchor, LINE, MARGIN, Room, Scene};
use crate::analysis::Estimate;
use crate::engine::Unit;
use crate::report::figures;
use crate::scenario::Measure;
use crate::words::{capitalised, significant};

const WIDEST: f64 = 1100.0;
/// Beyond these limits a picture shows only some values and panels, and says so.
const MOST_STEPS: usize = 60;
const MOST_PANELS: usize = 24;
/// No row has fewer pixels than this.
const THINNEST_ROW: f64 = 4.0;
const CELL: Font = Font { size: 12.0, ..TICK };

pub(in crate::report) struct HeatmapAxis {
    pub(in crate::report) name: String,
    pub(in crate::report) labels: Vec<String>,
    /// This says how many cells of the sweep lie between two of its values.
    pub(in crate::report) stride: usize,
}

/// A cell is described by its settings in words, and its figure or the rule that forbids it.
type Described<'a> = (String, Result<Estimate, &'a String>);

pub(crate) struct Heatmap {
    measure: Measure,
    scale: Scale,
    pub(in crate::report) directions: String,
    pub(in crate::report) rows: Vec<String>,
    pub(in crate::report) columns: Vec<String>,
    pub(in crate::report) panels: Vec<Tiles>,
    pub(in crate::report) notes: String,
}

pub(in crate::report) struct Tiles {
    /// A lone panel has no title.
    pub(in crate::report) title: String,
    /// The tiles go row by row.
    pub(in crate::report) tiles: Vec<Tile>,
}

pub(in crate::report) struct Tile {
    /// This is the cell's number in the sweep.
    pub(in crate::report) cell: usize,
    pub(in crate::report) text: String,
    pub(in crate::report) tip: String,
    pub(in crate::report) fill: Colour,
    pub(in crate::report) ink: Colour,
    has_a_figure: bool,
}

/// A cell has room for a few letters only.
fn terse(estimate: &Estimate, unit: Unit) -> String {
    match (estimate.value(), unit) {
        (None, _) if estimate.has_no_such_rule => "n/a".to_string(),
        (None, _) if estimate.is_unknown => "?".to_string(),
        (None, _) => "∞".to_string(),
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

impl Heatmap {
    pub(in crate::report) fn new<'a>(
        measure: &Measure,
        down: HeatmapAxis,
        across: HeatmapAxis,
        titles: &[String],
        describe: &dyn Fn(usize) -> Described<'a>,
    ) -> Self {
        let some = |all: usize, most: usize| Vec::from_iter((0..all).step_by(all.div_ceil(most)));
        let panels = some(titles.len(), MOST_PANELS);
        let most_steps = if panels.len() > 4 { MOST_STEPS / 2 } else { MOST_STEPS };
        let [rows, columns] = [&down, &across].map(|side| some(side.labels.len(), most_steps));
        let offsets = Vec::from_iter(rows.iter().flat_map(|row| {
            columns.iter().map(move |column| row * down.stride + column * across.stride)
        }));
        let cells = Vec::from_iter(panels.iter().flat_map(|panel| {
            offsets.iter().map(move |offset| (panel + offset, describe(panel + offset)))
        }));

        let (unit, colour) = (measure.unit(), palette::of_measure(measure));
        let found = cells.iter().map(|(_, (_, found))| found);
        let scale = Scale::covering(
            found.clone().flatten().filter_map(Estimate::value).filter(|&value| value > 0.0),
            unit,
        );
        let never_succeeds = |figure: &Estimate| figure.is_never();
        let tile = |&(cell, (ref settings, ref found)): &(usize, Described)| {
            let value = found.ok().and_then(|figure| figure.value());
            let (text, said, fill) = match found {
                Err(rule) => ("×".to_string(), format!("not allowed: {rule}"), PAPER),
                Ok(figure) => {
                    let blank = if never_succeeds(figure) { NEVER } else { PAPER };
                    (
                        terse(figure, unit),
                        figures::figure(figure, unit),
                        value.map_or(blank, |value| shade(colour, scale.share(value))),
                    )
                }
            };
            let ink = if fill == PAPER { SOFT } else { legible_on(fill) };
            Tile {
                cell,
                text,
                tip: format!("{}: {said}", capitalised(settings)),
                fill,
                ink,
                has_a_figure: value.is_some(),
            }
        };
        let notes = [
            (found.clone().any(Result::is_err), "× not allowed by the rules."),
            (found.clone().flatten().any(never_succeeds), "∞, on orange: never succeeds."),
            (found.flatten().any(|figure| figure.is_unknown), "? not found."),
            (
                cells.len() < titles.len() * down.labels.len() * across.labels.len(),
                "Only some values are drawn; the chart's CSV has them all.",
            ),
        ];
        let labels = |side: &HeatmapAxis, steps: &[usize]| {
            steps.iter().map(|&step| side.labels[step].clone()).collect()
        };
        let tiles = panels.iter().zip(cells.chunks(offsets.len()));
        Self {
            panels: tiles
                .map(|(&panel, cells)| Tiles {
                    title: titles[panel].clone(),
                    tiles: cells.iter().map(tile).collect(),
                })
                .collect(),
            measure: measure.clone(),
            scale,
            directions: format!("↓ {}   → {}", down.name, across.name),
            rows: labels(&down, &rows),
            columns: labels(&across, &columns),
            notes: Vec::from_iter(
                notes.iter().filter(|(applies, _)| *applies).map(|(_, note)| *note),
            )
            .join(" "),
        }
    }

    fn name(&self) -> String {
        let unit = if self.measure.unit() == Unit::Chance {
            Unit::Of("percent")
        } else {
            self.measure.unit()
        };
        self.scale.caption(&capitalised(&self.measure.in_words()), unit)
    }

    /// Gives the legend of a heatmap in which every cell shows its figure.
    pub(in crate::report) fn legend(&self) -> String {
        format!("{}. Darker is more.", self.name())
    }

    pub(super) fn draw(&self, room: Room) -> Scene {
        let (narrowest, widest) = (room.width(), room.width.unwrap_or(WIDEST));
        let [rows, columns] = [&self.rows, &self.columns].map(|labels| {
            Vec::from_iter(
                labels.iter().map(|label| TICK.wrap(label, (0.3 * widest).min(150.0), 1).concat()),
            )
        });
        let left = MARGIN + TICK.widest(&rows) + 8.0;
        let tiles = self.panels.iter().flat_map(|panel| &panel.tiles);
        let for_figures = CELL.widest(tiles.map(|tile| &tile.text)).max(14.0) + 6.0;
        let is_alone = self.panels.len() == 1;
        let fitted = |width: f64| (width - MARGIN - left) / columns.len() as f64;
        let usual = fitted(if is_alone {
            narrowest
        } else {
            room.width.map_or(0.55 * narrowest, |width| width / 2.0)
        })
        .min(90.0);
        let pitch = for_figures.max(TICK.widest(&columns) + 8.0).max(usual).min(fitted(widest));
        let across = pitch * columns.len() as f64;
        let width =
            (left + across + MARGIN).max(if is_alone { narrowest } else { 0.5 * narrowest });

        let draw = |Tiles { title, tiles }: &Tiles, row_height: f64| {
            let size = (across, row_height * rows.len() as f64);
            let mut scene = Scene::new(width);
            scene.paragraph(title, STRONG);
            scene.paragraph(&self.directions, TICK);
            let [across, mut down] =
                [&columns, &rows].map(|labels| Scale::of_labels(labels.iter().cloned()));
            down.ticks = down
                .ticks
                .into_iter()
                .step_by(((LINE - 2.0) / row_height).ceil() as usize)
                .collect();
            let mut panel = Panel {
                labels_on_top: true,
                ..Panel::new((left, scene.height + 24.0), size, across, down.reversed())
            };
            let (gap_across, gap_down) = (1.0 / pitch, rows.len() as f64 / size.1);
            let mut bars = Vec::new();
            for (place, tile) in tiles.iter().enumerate() {
                let (x, y) = ((place % columns.len()) as f64, (place / columns.len()) as f64);
                bars.push((
                    [(x - 0.5, y - 0.5), (x + 0.5 - gap_across, y + 0.5 - gap_down)],
                    tile.fill,
                ));
                if row_height >= LINE - 2.0 && (pitch >= for_figures || !tile.has_a_figure) {
                    scene.text(
                        panel.place((x, y)),
                        &tile.text,
                        Font { colour: tile.ink, ..CELL },
                        Anchor::Middle,
                    );
                }
            }
            panel.layers.push(PanelLayer::Bars(bars));
            scene.panel(panel);
            scene.height += 8.0;
            scene
        };
        let abreast = ((widest / width + 1e-9) as usize).clamp(1, self.panels.len());
        let abreast = self.panels.len().div_ceil(self.panels.len().div_ceil(abreast));
        let mut scene = self.key((width * abreast as f64).max(narrowest));

        // Where room is short the rows get thinner, and then the last panels go.
        let (usual_height, all_bands) =
            (if rows.len() > 12 { LINE + 2.0 } else { 26.0 }, self.panels.len().div_ceil(abreast));
        let around =
            draw(&self.panels[0], usual_height).height + 8.0 - usual_height * rows.len() as f64;
        let row_height = |bands: usize| {
            let freed = if bands < all_bands {
                around * (all_bands - bands) as f64 - 2.0 * LINE
            } else {
                0.0
            };
            (usual_height * (rows.len() * all_bands) as f64 + room.stretch + freed)
                / (rows.len() * bands) as f64
        };
        let bands = (1..=all_bands).rfind(|&bands| row_height(bands) >= THINNEST_ROW).unwrap_or(1);
        let row_height = row_height(bands).max(THINNEST_ROW);
        for row in self.panels.chunks(abreast).take(bands) {
            let top = scene.height + 8.0;
            (0..).zip(row).for_each(|(column, panel)| {
                scene.place(draw(panel, row_height), (width * f64::from(column), top))
            });
        }
        scene.paragraph(&self.notes, TICK);
        if bands < all_bands {
            scene.paragraph("Some panels are left out; --height makes room.", TICK);
        }
        scene
    }

    fn key(&self, width: f64) -> Scene {
        const SWATCHES: u32 = 40;
        let mut scene = Scene::new(width);
        scene.paragraph(&self.name(), TICK);
        let swatch = |swatch: u32| {
            let [from, to] = [swatch, swatch + 1].map(|edge| f64::from(edge) / f64::from(SWATCHES));
            (
                [(self.scale.at(from), 1.0), (self.scale.at(to + 0.002), 0.0)],
                shade(palette::of_measure(&self.measure), from.midpoint(to)),
            )
        };
        let layers = vec![PanelLayer::Bars((0..SWATCHES).map(swatch).collect())];
        scene.panel(Panel {
            layers,
            ..Panel::new(
                (MARGIN + 20.0, scene.height + 3.0),
                ((width - 70.0).min(320.0), 10.0),
                self.scale.clone(),
                Scale::bare(0.0, 1.0),
            )
        });
        scene
    }
}
