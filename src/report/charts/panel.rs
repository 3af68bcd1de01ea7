//! Defines a panel: two axes and what is drawn between them, in the figures' own units.

use super::font::TICK;
use super::palette::Colour;
use super::scale::Scale;

pub(super) type Position = (f64, f64);

pub(super) enum PanelLayer {
    /// A bar is given by two opposite corners.
    Bars(Vec<([Position; 2], Colour)>),
    /// A line has a width in pixels.
    Line(Vec<Position>, Colour, f64),
    Dashes(Vec<Position>, Colour),
    /// A band is a translucent polygon.
    Band(Vec<Position>, Colour),
    /// Dots have a radius in pixels.
    Dots(Vec<Position>, Colour, f64),
    Crosses(Vec<Position>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Gridlines {
    None,
    Level,
    Upright,
}

pub(super) struct Panel {
    /// The panel's place and size are in pixels, without its labels.
    pub(super) left: f64,
    pub(super) top: f64,
    pub(super) width: f64,
    pub(super) height: f64,
    pub(super) across: Scale,
    pub(super) up: Scale,
    pub(super) grid: Gridlines,
    pub(super) labels_on_top: bool,
    pub(super) layers: Vec<PanelLayer>,
}

impl Panel {
    pub(super) fn new(
        (left, top): Position,
        (width, height): Position,
        across: Scale,
        up: Scale,
    ) -> Self {
        Self {
            left,
            top,
            width,
            height,
            across,
            up,
            grid: Gridlines::None,
            labels_on_top: false,
            layers: Vec::new(),
        }
    }

    /// Makes a panel for rows of different heights, whose second coordinate is pixels down from the top.
    pub(super) fn of_rows(corner: Position, (width, height): Position, across: Scale) -> Self {
        Self::new(corner, (width, height), across, Scale::bare(height.max(1.0), 0.0))
    }

    pub(super) fn bottom(&self) -> f64 {
        self.top + self.height
    }

    /// Turns a point into pixels.
    pub(super) fn place(&self, (across, up): Position) -> Position {
        (
            self.left + self.width * self.across.share(across),
            self.bottom() - self.height * self.up.share(up),
        )
    }

    /// Where labels along the bottom would touch, only every second, third… is kept; and none that would be clipped.
    pub(super) fn thin_labels(&mut self, scene_width: f64) {
        let span = |(value, label): &(f64, String)| {
            let (centre, half) =
                (self.left + self.width * self.across.share(*value), TICK.width(label) / 2.0);
            (centre - half, centre + half)
        };
        let fitting = Vec::from_iter(
            self.across
                .ticks
                .iter()
                .filter(|tick| span(tick).0 >= 0.0 && span(tick).1 <= scene_width),
        );
        let is_clear = |every: &usize| {
            fitting
                .iter()
                .step_by(*every)
                .map(|tick| span(tick))
                .is_sorted_by(|(_, end), (start, _)| end + 7.0 <= *start)
        };
        let every = (1..fitting.len()).find(is_clear).unwrap_or(fitting.len().max(1));
        self.across.ticks = fitting.into_iter().step_by(every).cloned().collect();
    }
}
