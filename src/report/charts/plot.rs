//! Curves and dots between two axes.

use super::palette::{Colour, GRID, INK, PAPER, SOFT};
use super::scale::Scale;
use super::scene::{Anchor, LABEL, LINE, MARGIN, Point, STRONG, Scene, Shape, TICK, WIDTH};
use super::{Caption, Chart};
use crate::engine::Unit;

const HEIGHT: f64 = 200.0;

/// The space between the axes, once the vertical one is drawn.
pub(super) struct Frame {
    pub(super) scene: Scene,
    pub(super) left: f64,
    pub(super) right: f64,
    pub(super) bottom: f64,
    up: Scale,
}

impl Frame {
    pub(super) fn new(mut scene: Scene, up: Scale, name: &str, unit: Unit) -> Self {
        scene.paragraph(&up.caption(name, unit), TICK);
        let left = MARGIN + TICK.widest(up.ticks.iter().map(|tick| &tick.1)) + 8.0;
        let mut frame = Self {
            left,
            right: WIDTH - MARGIN - 8.0,
            bottom: scene.height + 22.0 + HEIGHT,
            scene,
            up,
        };
        for (value, label) in frame.up.ticks.clone() {
            let y = frame.y(value);
            frame.scene.line(
                (left, y),
                (frame.right, y),
                if y == frame.bottom { SOFT } else { GRID },
            );
            frame.scene.text((left - 8.0, y), label, TICK, Anchor::End);
        }
        frame
    }

    pub(super) fn y(&self, value: f64) -> f64 {
        self.bottom - HEIGHT * self.up.share(value)
    }

    /// Labels the horizontal axis.
    pub(super) fn finish(mut self, ticks: &[(f64, String)], name: &str) -> Scene {
        self.scene.labels_along(self.bottom + 14.0, ticks);
        let name = TICK.wrap(name, self.right - self.left, 1);
        self.scene.lines(
            (f64::midpoint(self.left, self.right), self.bottom + 34.0),
            name,
            TICK,
            Anchor::Middle,
        );
        self.scene.height = self.bottom + 44.0;
        self.scene
    }
}

pub(in crate::report) struct Series {
    /// For the legend; none if it is empty.
    pub(in crate::report) name: String,
    pub(in crate::report) colour: Colour,
    pub(in crate::report) is_joined: bool,
    /// A point with no figure breaks the curve, and is marked on the axis.
    pub(in crate::report) points: Vec<(f64, Option<f64>)>,
    /// The interval at each point, where there is one.
    pub(in crate::report) band: Vec<Option<(f64, f64)>>,
}

#[derive(Default)]
pub(in crate::report) struct Plot {
    /// Each axis's name and unit. An axis with no unit shows a key's values.
    pub(in crate::report) across: (String, Option<Unit>),
    pub(in crate::report) up: (String, Option<Unit>),
    pub(in crate::report) series: Vec<Series>,
    /// A level to draw a line at.
    pub(in crate::report) target: Option<f64>,
    /// The point that the title is about, which the legend names.
    pub(in crate::report) ringed: Option<(Point, String)>,
    /// Points to name, where there is room.
    pub(in crate::report) callouts: Vec<(Point, String)>,
    /// What a point with no figure means.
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
            points: points.into_iter().collect(),
            band: Vec::new(),
        }
    }
}

impl Plot {
    pub(in crate::report) fn chart(self, caption: Caption) -> Chart {
        let points = self.series.iter().flat_map(|series| &series.points);
        let xs: Vec<f64> = points.clone().map(|point| point.0).collect();
        let tops =
            self.series.iter().flat_map(|series| series.band.iter().flatten()).map(|band| band.1);
        let ys: Vec<f64> =
            points.clone().filter_map(|point| point.1).chain(self.target).chain(tops).collect();
        let across = self
            .across
            .1
            .map_or_else(|| Scale::over(&xs), |unit| Scale::covering(xs.iter().copied(), unit));
        let up = match self.up.1 {
            None => Scale::over(&[ys.as_slice(), &[0.0]].concat()),
            // Dots, unlike bars and curves, mislead nobody on an axis that starts above 0.
            Some(Unit::Chance) if self.series.iter().all(|series| !series.is_joined) => {
                let ends = ys.iter().copied();
                let (low, high) = (ends.clone().fold(1.0, f64::min), ends.fold(0.0, f64::max));
                Scale::linear((low.min(high - 0.05)).max(0.0), high, Unit::Chance)
            }
            Some(unit) => Scale::covering(ys.iter().copied(), unit),
        };

        let mut frame =
            Frame::new(self.legend(), up, &self.up.0, self.up.1.unwrap_or(Unit::Of("")));
        let (left, length) = (frame.left + 8.0, frame.right - frame.left - 16.0);
        let x = |value: f64| left + length * across.share(value);
        if let Some(y) = self.target.map(|target| frame.y(target)) {
            let dashes = (0..((frame.right - frame.left) / 9.0) as u32)
                .map(|dash| frame.left + 9.0 * f64::from(dash));
            dashes
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|start| frame.scene.line((start, y), (start + 5.0, y), INK));
        }
        self.series.iter().for_each(|series| draw(series, &mut frame, x));

        let gaps: Vec<f64> =
            points.filter(|point| point.1.is_none()).map(|point| x(point.0)).collect();
        for &x in gaps.iter().step_by(gaps.len() / 60 + 1) {
            [-3.5, 3.5].into_iter().for_each(|side| {
                frame.scene.line(
                    (x - side, frame.bottom - 10.5),
                    (x + side, frame.bottom - 3.5),
                    SOFT,
                )
            });
        }
        if let Some(((across, up), _)) = self.ringed {
            let centre = (x(across), frame.y(up));
            ring(&mut frame.scene, centre);
        }
        self.call_out(&mut frame, x);
        let ticks: Vec<_> = across.ticks.iter().map(|tick| (x(tick.0), tick.1.clone())).collect();
        let mut scene = frame
            .finish(&ticks, &across.caption(&self.across.0, self.across.1.unwrap_or(Unit::Of(""))));
        if !gaps.is_empty() {
            scene.paragraph(&format!("× {}", self.gap_means), TICK);
        }
        caption.above(scene)
    }

    fn legend(&self) -> Scene {
        let (mut scene, mut x) = (Scene::new(WIDTH), WIDTH);
        for series in self.series.iter().filter(|series| !series.name.is_empty()) {
            let name = LABEL.wrap(&series.name, WIDTH - 2.0 * MARGIN - 16.0, 1);
            let width = 16.0 + LABEL.widest(&name);
            if x + width > WIDTH - MARGIN {
                (x, scene.height) = (MARGIN, scene.height + LINE + 4.0);
            }
            let y = scene.height - 13.0;
            scene.shapes.push(Shape::Dot((x + 5.0, y), series.colour, 5.0));
            scene.lines((x + 16.0, y), name, LABEL, Anchor::Start);
            x += width + 16.0;
        }
        if let Some((_, name)) = &self.ringed {
            let name = STRONG.wrap(name, WIDTH - 2.0 * MARGIN - 16.0, 2);
            let height = LINE * name.len() as f64 + 4.0;
            let y = scene.height + height / 2.0 - 2.0;
            ring(&mut scene, (MARGIN + 5.0, y));
            scene.lines((MARGIN + 16.0, y), name, STRONG, Anchor::Start);
            scene.height += height;
        }
        scene
    }

    /// A point that stands apart gets its name, on a side where that covers nothing.
    fn call_out(&self, frame: &mut Frame, x: impl Fn(f64) -> f64) {
        let dots = self
            .series
            .iter()
            .flat_map(|series| &series.points)
            .filter_map(|point| Some((x(point.0), frame.y(point.1?))));
        let (dots, mut taken): (Vec<Point>, Vec<(Point, f64)>) = (dots.collect(), Vec::new());
        for (point, name) in
            self.callouts.iter().filter(|callout| LABEL.width(&callout.1) < 0.55 * WIDTH)
        {
            let (centre, half) = ((x(point.0), frame.y(point.1)), LABEL.width(name) / 2.0);
            let is_near = |dot: &&Point| (dot.0 - centre.0).hypot(dot.1 - centre.1) < LINE;
            if dots.iter().filter(is_near).count() > 1 {
                continue;
            }
            let sides =
                [(1.0, -14.0), (-1.0, -14.0), (1.0, 15.0), (-1.0, 15.0), (0.0, -16.0), (0.0, 17.0)];
            let places = sides.map(|(side, down)| {
                (
                    (centre.0 + side * (half + 6.0)).min(frame.right - half).max(frame.left + half),
                    centre.1 + down,
                )
            });
            let is_free = |at: &Point| {
                at.1 < frame.bottom - 8.0
                    && taken.iter().all(|(other, reach)| {
                        (other.0 - at.0).abs() > reach + half + 6.0 || (other.1 - at.1).abs() > LINE
                    })
            };
            let covers_a_dot = |at: &Point| {
                dots.iter()
                    .any(|dot| (dot.0 - at.0).abs() < half + 5.0 && (dot.1 - at.1).abs() < 12.0)
            };
            if let Some(at) = places.into_iter().find(|at| is_free(at) && !covers_a_dot(at)) {
                frame.scene.shapes.push(Shape::Dot(centre, INK, 2.0));
                frame.scene.text(at, name, LABEL, Anchor::Middle);
                taken.push((at, half));
            }
        }
    }
}

fn ring(scene: &mut Scene, centre: Point) {
    let discs = [(INK, 7.0), (PAPER, 5.0), (INK, 3.0)];
    scene.shapes.extend(discs.map(|(colour, radius)| Shape::Dot(centre, colour, radius)));
}

fn draw(series: &Series, frame: &mut Frame, x: impl Fn(f64) -> f64) {
    let mut order: Vec<usize> = (0..series.points.len()).collect();
    order.sort_by(|&a, &b| series.points[a].0.total_cmp(&series.points[b].0));
    for run in order.split(|&at| series.points[at].1.is_none()) {
        let place = |at: usize, value: f64| (x(series.points[at].0), frame.y(value));
        let band = run.iter().filter_map(|&at| Some((at, (*series.band.get(at)?)?)));
        let outline: Vec<Point> = band
            .clone()
            .map(|(at, band)| place(at, band.1))
            .chain(band.rev().map(|(at, band)| place(at, band.0)))
            .collect();
        let mut points: Vec<Point> =
            run.iter().filter_map(|&at| Some(place(at, series.points[at].1?))).collect();
        points.dedup_by(|a, b| (a.0 - b.0).abs() + (a.1 - b.1).abs() < 0.5);

        let shapes = &mut frame.scene.shapes;
        shapes.extend((outline.len() > 2).then_some(Shape::Area(outline, series.colour)));
        if !series.is_joined || series.points.len() <= 40 || points.len() == 1 {
            shapes.extend(points.iter().map(|&point| {
                Shape::Dot(point, series.colour, if series.is_joined { 3.0 } else { 4.0 })
            }));
        }
        shapes.extend((series.is_joined && points.len() > 1).then_some(Shape::Line(
            points,
            series.colour,
            2.0,
        )));
    }
}
