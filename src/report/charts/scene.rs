//! Defines a scene: text and panels at their places, in pixels from the top left.

use super::font::{Font, LABEL, TICK, TITLE};
use super::palette::Colour;
use super::panel::{Panel, Position};

/// A chart is narrow enough that a phone shows its text at a size that can be read.
pub(super) const WIDTH: f64 = 500.0;
pub(super) const MARGIN: f64 = 10.0;
pub(super) const LINE: f64 = 17.0;

/// A picture must fit this room.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub(super) width: Option<f64>,
    /// The picture is to be so much taller than it would be by itself, or shorter if this is below 0.
    pub(super) stretch: f64,
}

impl Room {
    pub(super) fn width(self) -> f64 {
        self.width.unwrap_or(WIDTH)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

pub(super) struct Text {
    /// The point is at the middle of the text's height.
    pub(super) at: Position,
    pub(super) text: String,
    pub(super) font: Font,
    pub(super) anchor: Anchor,
}

pub(super) struct Scene {
    pub(super) width: f64,
    pub(super) height: f64,
    pub(super) panels: Vec<Panel>,
    pub(super) texts: Vec<Text>,
}

impl Scene {
    pub(super) fn new(width: f64) -> Self {
        Self { width, height: 0.0, panels: Vec::new(), texts: Vec::new() }
    }

    /// The legend goes above the picture. That of plotters would lie on it, and measures text in a way that a
    /// web worker cannot.
    pub(super) fn legend<'a>(width: f64, named: impl Iterator<Item = (&'a str, Colour)>) -> Self {
        let (mut scene, mut x) = (Self::new(width), width);
        for (name, colour) in named {
            let name = LABEL.wrap(name, width - 2.0 * MARGIN - 16.0, 1);
            let length = 16.0 + LABEL.widest(&name);
            if x + length > width - MARGIN {
                (x, scene.height) = (MARGIN, scene.height + LINE + 4.0);
            }
            let y = scene.height - 13.0;
            scene.text((x, y), "●", Font { colour, ..LABEL }, Anchor::Start);
            scene.lines((x + 16.0, y), name, LABEL, Anchor::Start);
            x += length + 16.0;
        }
        scene
    }

    pub(super) fn text(
        &mut self,
        at: Position,
        text: impl Into<String>,
        font: Font,
        anchor: Anchor,
    ) {
        self.texts.push(Text { at, text: text.into(), font, anchor });
    }

    /// Adds lines of text, centred on a height.
    pub(super) fn lines(
        &mut self,
        (x, middle): Position,
        lines: Vec<String>,
        font: Font,
        anchor: Anchor,
    ) {
        let top = middle - LINE * (lines.len() as f64 - 1.0) / 2.0;
        (0..).zip(lines).for_each(|(number, line)| {
            self.text((x, top + LINE * f64::from(number)), line, font, anchor)
        });
    }

    /// Adds text below all that is there.
    pub(super) fn paragraph(&mut self, text: &str, font: Font) {
        for line in font.wrap(text, self.width - 2.0 * MARGIN, 9) {
            self.text((MARGIN, self.height + 0.7 * font.size), line, font, Anchor::Start);
            self.height += (1.35 * font.size).round();
        }
    }

    /// Adds a panel, and makes room for it and its labels.
    pub(super) fn panel(&mut self, mut panel: Panel) {
        panel.thin_labels(self.width);
        self.height = self.height.max(
            panel.bottom()
                + if panel.across.ticks.is_empty() || panel.labels_on_top { 0.0 } else { 26.0 },
        );
        self.panels.push(panel);
    }

    /// Names the horizontal axis of the last panel.
    pub(super) fn name_axis(&mut self, name: &str) {
        let Some((left, width)) = self.panels.last().map(|panel| (panel.left, panel.width)) else {
            return;
        };
        self.lines(
            (left + width / 2.0, self.height + 8.0),
            TICK.wrap(name, width, 1),
            TICK,
            Anchor::Middle,
        );
        self.height += 18.0;
    }

    pub(super) fn place(&mut self, other: Self, (right, down): Position) {
        self.height = self.height.max(down + other.height);
        self.panels.extend(other.panels.into_iter().map(|panel| Panel {
            left: panel.left + right,
            top: panel.top + down,
            ..panel
        }));
        self.texts.extend(
            other
                .texts
                .into_iter()
                .map(|text| Text { at: (text.at.0 + right, text.at.1 + down), ..text }),
        );
    }

    pub(super) fn titled(self, title: &str, subtitle: &str) -> Self {
        let mut whole = Self { height: MARGIN, ..Self::new(self.width.ceil()) };
        whole.paragraph(title, TITLE);
        whole.height += 2.0;
        whole.paragraph(subtitle, TICK);
        whole.place(self, (0.0, whole.height + 10.0));
        whole.height = (whole.height + MARGIN - 1e-6).ceil();
        whole
    }
}
