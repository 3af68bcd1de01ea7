//! Draws curves and dots between two axes.

use super::font::{Font, LABEL, STRONG, TICK};
use super::palette::{Colour, INK, PAPER};
use super::panel::{Gridlines, Panel, PanelLayer, Position};
use super::scale::Scale;
use super::scene::{Anchor, LINE, MARGIN, Room, Scene};
use super::{Caption, Chart};
use crate::engine::{OwnedUnit, Unit};

const HEIGHT: f64 = 200.0;
const LEAST_HEIGHT: f64 = 80.0;
/// So much room lies between a line's end and its name, for a dot of its colour.
const END_MARK: f64 = 20.0;

/// Names the vertical axis, and gives a panel as wide as its labels allow, to go below that.
pub(super) fn between_axes(
    scene: &mut Scene,
    stretch: f64,
    across: Scale,
    up: Scale,
    name: &str,
    unit: Unit,
) -> Panel {
    scene.paragraph(&up.caption(name, unit), TICK);
    let left = MARGIN + TICK.widest(up.ticks.iter().map(|(_, label)| label)) + 8.0;
    let right = scene.width
        - across
            .ticks
            .last()
            .map_or(0.0, |(_, label)| TICK.width(label) / 2.0)
            .clamp(MARGIN + 8.0, 60.0);
    Panel {
        grid: Gridlines::Level,
        ..Panel::new(
            (left, scene.height + 22.0),
            (right - left, (HEIGHT + stretch).max(LEAST_HEIGHT)),
            across,
            up,
        )
    }
}

pub(in crate::report) struct Series {
    /// The legend shows this name, unless it is empty.
    pub(in crate::report) name: String,
    pub(in crate::report) colour: Colour,
    pub(in crate::report) is_joined: bool,
    pub(in crate::report) is_dashed: bool,
    /// A point with no figure breaks the curve, and is marked on the axis.
    pub(in crate::report) points: Vec<(f64, Option<f64>)>,
    /// The band has the interval at each point, where there is one.
    pub(in crate::report) band: Vec<Option<(f64, f64)>>,
}

#[derive(Default)]
pub(in crate::report) struct Plot {
    /// Each axis has a name and a unit. An axis with no unit shows a key's values.
    pub(in crate::report) across: (String, Option<OwnedUnit>),
    pub(in crate::report) up: (String, Option<OwnedUnit>),
    /// If there are names, the points stand for them, at 0, 1, 2 and so on.
    pub(in crate::report) names: Vec<String>,
    pub(in crate::report) series: Vec<Series>,
    /// This is a level to draw a line at.
    pub(in crate::report) target: Option<f64>,
    /// This is the point that the title is about, which the legend names.
    pub(in crate::report) ringed: Option<(Position, String)>,
    /// These are points to name, where there is room.
    pub(in crate::report) callouts: Vec<(Position, String)>,
    /// This says what a point with no figure means.
    pub(in crate::report) gap_means: String,
}

impl Series {
    pub(in crate::report) fn curve(
        name: &str,
        colour: Colour,
        points: impl IntoIterator<Item = (f64, Option<f64>)>,
    ) -> Self {
        Self {
            name: name.to_string(),
            colour,
            is_joined: true,
            is_dashed: false,
            points: points.into_iter().collect(),
            band: Vec::new(),
        }
    }
}

impl Plot {
    pub(in crate::report) fn chart(self, caption: Caption) -> Chart {
        caption.above(move |room| self.draw(room))
    }

    fn draw(&self, room: Room) -> Scene {
        let points = self.series.iter().flat_map(|series| &series.points);
        let xs: Vec<f64> = points.clone().map(|point| point.0).collect();
        let tops =
            self.series.iter().flat_map(|series| series.band.iter().flatten()).map(|band| band.1);
        let ys: Vec<f64> =
            points.clone().filter_map(|point| point.1).chain(self.target).chain(tops).collect();
        let across = match self.across.1.as_ref().map(OwnedUnit::as_unit) {
            _ if !self.names.is_empty() => {
                Scale::of_labels(self.names.iter().cloned()).without_ticks()
            }
            Some(unit) => Scale::covering(xs.iter().copied(), unit).padded(0.02),
            None => Scale::over(&xs).padded(0.02),
        };
        let up = match self.up.1.as_ref().map(OwnedUnit::as_unit) {
            None => Scale::over(&[ys.as_slice(), &[0.0]].concat()),
            // Dots, unlike bars and curves, mislead nobody on an axis that starts above 0.
            Some(Unit::Chance) if self.series.iter().all(|series| !series.is_joined) => {
                let ends = ys.iter().copied();
                let (low, high) = (ends.clone().fold(1.0, f64::min), ends.fold(0.0, f64::max));
                Scale::linear((low.min(high - 0.05)).max(0.0), high, Unit::Chance)
            }
            Some(unit) => Scale::covering(ys.iter().copied(), unit),
        };

        let ((across_name, across_unit), (up_name, up_unit)) = (&self.across, &self.up);
        let axis = across
            .caption(across_name, across_unit.as_ref().map_or(Unit::Of(""), OwnedUnit::as_unit));
        let end_labels = self.end_labels(room);
        let mut scene = self.legend(room.width(), end_labels.is_empty());
        let mut panel = between_axes(
            &mut scene,
            room.stretch,
            across,
            up,
            up_name,
            up_unit.as_ref().map_or(Unit::Of(""), OwnedUnit::as_unit),
        );
        if !end_labels.is_empty() {
            let labels = LABEL.widest(end_labels.iter().flat_map(|(_, lines)| lines));
            panel.width = panel.width.min(scene.width - MARGIN - labels - END_MARK - panel.left);
            label_the_ends(&mut scene, &panel, end_labels);
        }
        panel.layers.extend(self.target.map(|target| {
            PanelLayer::Dashes([0.0, 1.0].map(|end| (panel.across.at(end), target)).into(), INK)
        }));
        self.series.iter().for_each(|series| series.draw(&mut panel));

        let gaps = Vec::from_iter(
            points.filter(|(_, y)| y.is_none()).map(|&(x, _)| (x, panel.up.at(7.0 / panel.height))),
        );
        panel
            .layers
            .push(PanelLayer::Crosses(gaps.iter().copied().step_by(gaps.len() / 60 + 1).collect()));
        if let Some((centre, _)) = self.ringed {
            panel.layers.extend(
                [(INK, 7.0), (PAPER, 5.0), (INK, 3.0)]
                    .map(|(colour, radius)| PanelLayer::Dots(vec![centre], colour, radius)),
            );
        }
        self.call_out(&mut scene, &mut panel);
        let pitch = panel.place((1.0, 0.0)).0 - panel.place((0.0, 0.0)).0;
        let names =
            Vec::from_iter((0..).zip(&self.names).map(|(at, name)| {
                (panel.place((at.into(), 0.0)).0, TICK.wrap(name, pitch - 6.0, 3))
            }));
        scene.panel(panel);
        let (top, tallest) = (scene.height + 6.0, names.iter().map(|(_, lines)| lines.len()).max());
        for (x, lines) in names {
            scene.lines((x, top + LINE * lines.len() as f64 / 2.0), lines, TICK, Anchor::Middle);
        }
        scene.height += tallest.map_or(0.0, |lines| 8.0 + LINE * lines as f64);
        scene.name_axis(&axis);
        if !gaps.is_empty() {
            scene.paragraph(&format!("× {}", self.gap_means), TICK);
        }
        scene
    }

    /// Gives the names that stand at the lines' ends, or none if there is no room for them there.
    fn end_labels(&self, room: Room) -> Vec<(&Series, Vec<String>)> {
        let named = self.series.iter().filter(|series| series.is_joined && !series.name.is_empty());
        let labels = Vec::from_iter(
            named.map(|series| (series, LABEL.wrap(&series.name, 0.26 * room.width(), 3))),
        );
        let lines = labels.iter().flat_map(|(_, lines)| lines);
        let fit = lines.clone().count() as f64 * LINE <= (HEIGHT + room.stretch).max(LEAST_HEIGHT)
            && lines.clone().all(|line| !line.contains('…'));
        if fit { labels } else { Vec::new() }
    }

    fn legend(&self, width: f64, with_series: bool) -> Scene {
        let named = self.series.iter().filter(|series| with_series && !series.name.is_empty());
        let mut scene =
            Scene::legend(width, named.map(|series| (series.name.as_str(), series.colour)));
        if let Some((_, name)) = &self.ringed {
            let name = STRONG.wrap(name, width - 2.0 * MARGIN - 16.0, 2);
            let height = LINE * name.len() as f64 + 4.0;
            let y = scene.height + height / 2.0 - 2.0;
            scene.text((MARGIN, y), "◉", LABEL, Anchor::Start);
            scene.lines((MARGIN + 16.0, y), name, STRONG, Anchor::Start);
            scene.height += height;
        }
        scene
    }

    /// A point that stands apart gets its name, on a side where that covers nothing.
    fn call_out(&self, scene: &mut Scene, panel: &mut Panel) {
        let width = scene.width;
        let dots = self
            .series
            .iter()
            .flat_map(|series| &series.points)
            .filter_map(|&(x, y)| Some(panel.place((x, y?))));
        let (dots, mut taken): (Vec<Position>, Vec<(Position, f64)>) = (dots.collect(), Vec::new());
        for (point, name) in
            self.callouts.iter().filter(|callout| LABEL.width(&callout.1) < 0.55 * width)
        {
            let (centre, half) = (panel.place(*point), LABEL.width(name) / 2.0);
            let is_near = |dot: &&Position| (dot.0 - centre.0).hypot(dot.1 - centre.1) < LINE;
            if dots.iter().filter(is_near).count() > 1 {
                continue;
            }
            let sides =
                [(1.0, -14.0), (-1.0, -14.0), (1.0, 15.0), (-1.0, 15.0), (0.0, -16.0), (0.0, 17.0)];
            let places = sides.map(|(side, down)| {
                (
                    (centre.0 + side * (half + 6.0))
                        .min(panel.left + panel.width - half)
                        .max(panel.left + half),
                    centre.1 + down,
                )
            });
            let is_free = |at: &Position| {
                at.1 < panel.bottom() - 8.0
                    && taken.iter().all(|(other, reach)| {
                        (other.0 - at.0).abs() > reach + half + 6.0 || (other.1 - at.1).abs() > LINE
                    })
            };
            let covers_a_dot = |at: &Position| {
                dots.iter()
                    .any(|dot| (dot.0 - at.0).abs() < half + 5.0 && (dot.1 - at.1).abs() < 12.0)
            };
            if let Some(at) = places.into_iter().find(|at| is_free(at) && !covers_a_dot(at)) {
                panel.layers.push(PanelLayer::Dots(vec![*point], INK, 2.0));
                scene.text(at, name, LABEL, Anchor::Middle);
                taken.push((at, half));
            }
        }
    }
}

/// Each name is level with the end of its line, or as near as the others allow.
fn label_the_ends(scene: &mut Scene, panel: &Panel, labels: Vec<(&Series, Vec<String>)>) {
    let level = |series: &Series| {
        let drawn = series.points.iter().filter_map(|&(x, y)| Some((x, y?)));
        drawn.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(panel.bottom(), |end| panel.place(end).1)
    };
    let mut labels =
        Vec::from_iter(labels.into_iter().map(|(series, lines)| (level(series), series, lines)));
    labels.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut below: f64 = labels.iter().map(|(.., lines)| LINE * lines.len() as f64).sum();
    let (x, mut free_from) = (panel.left + panel.width, panel.top - LINE / 2.0);
    for (level, &Series { colour, is_dashed, .. }, lines) in labels {
        let height = LINE * lines.len() as f64;
        let top = (level - height / 2.0).min(panel.bottom() + LINE / 2.0 - below).max(free_from);
        (free_from, below) = (top + height, below - height);
        scene.text(
            (x + 5.0, top + height / 2.0),
            if is_dashed { "○" } else { "●" },
            Font { colour, ..LABEL },
            Anchor::Start,
        );
        scene.lines((x + END_MARK, top + height / 2.0), lines, LABEL, Anchor::Start);
    }
}

impl Series {
    fn draw(&self, panel: &mut Panel) {
        let mut order = Vec::from_iter(0..self.points.len());
        let x = |at: usize| self.points[at].0;
        order.sort_by(|&a, &b| x(a).total_cmp(&x(b)));
        for run in order.split(|&at| matches!(self.points[at], (_, None))) {
            let band = run.iter().filter_map(|&at| Some((x(at), (*self.band.get(at)?)?)));
            let outline = Vec::from_iter(
                band.clone()
                    .map(|(x, (_, high))| (x, high))
                    .chain(band.rev().map(|(x, (low, _))| (x, low))),
            );
            let mut points =
                Vec::from_iter(run.iter().filter_map(|&at| Some((x(at), self.points[at].1?))));
            points.dedup_by_key(|point| {
                let (x, y) = panel.place(*point);
                [x, y].map(|pixels| (2.0 * pixels) as i64)
            });
            panel
                .layers
                .extend((outline.len() > 2).then_some(PanelLayer::Band(outline, self.colour)));
            if self.is_dashed && points.len() > 1 {
                panel.layers.push(PanelLayer::Dashes(points, self.colour));
                continue;
            }
            if !self.is_joined || self.points.len() <= 40 || points.len() == 1 {
                panel.layers.push(PanelLayer::Dots(
                    points.clone(),
                    self.colour,
                    if self.is_joined { 3.0 } else { 4.0 },
                ));
            }
            panel.layers.extend((self.is_joined && points.len() > 1).then_some(PanelLayer::Line(
                points,
                self.colour,
                2.0,
            )));
        }
    }
}
