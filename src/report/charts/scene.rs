//! Shapes and text at their places, in pixels from the top left.

use super::paint::letter_width;
use super::palette::{Colour, INK, SOFT};
use crate::words::printable;

/// Narrow enough that a phone shows its text at a size that can be read.
pub(super) const WIDTH: f64 = 500.0;
pub(super) const MARGIN: f64 = 10.0;
pub(super) const LINE: f64 = 17.0;

pub(super) type Point = (f64, f64);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Font {
    pub(super) size: f64,
    pub(super) is_bold: bool,
    pub(super) colour: Colour,
}

const TITLE: Font = Font { size: 16.0, is_bold: true, colour: INK };
pub(super) const LABEL: Font = Font { size: 13.0, is_bold: false, colour: INK };
pub(super) const STRONG: Font = Font { is_bold: true, ..LABEL };
pub(super) const TICK: Font = Font { size: 12.5, is_bold: false, colour: SOFT };

impl Font {
    pub(super) fn width(self, text: &str) -> f64 {
        text.chars().map(|letter| letter_width(letter, self.is_bold)).sum::<f64>() * self.size
    }

    pub(super) fn widest<'a>(self, texts: impl IntoIterator<Item = &'a String>) -> f64 {
        texts.into_iter().map(|text| self.width(text)).fold(0.0, f64::max)
    }

    /// Lines no wider than `width`. Text too long for them loses its middle, where names differ least.
    pub(super) fn wrap(self, text: &str, width: f64, most_lines: usize) -> Vec<String> {
        let (text, mut lines) = (printable(text), Vec::new());
        let mut rest = text.trim();
        while !rest.is_empty() {
            let fitting = |mut letters: &mut dyn Iterator<Item = (usize, char)>, mut room: f64| {
                Iterator::find(&mut letters, |&(_, letter)| {
                    room -= letter_width(letter, self.is_bold) * self.size;
                    room < -0.01
                })
            };
            let Some((end, _)) = fitting(&mut rest.char_indices(), width) else {
                lines.push(rest.to_string());
                break;
            };
            if lines.len() + 1 >= most_lines {
                let room = width - self.width("…");
                let head = if lines.is_empty() {
                    fitting(&mut rest.char_indices(), room / 2.0).map_or(0, |cut| cut.0)
                } else {
                    0
                };
                let tail =
                    fitting(&mut rest.char_indices().rev(), room - self.width(&rest[..head]));
                lines.push(format!(
                    "{}…{}",
                    &rest[..head],
                    &rest[tail.map_or(head, |(at, letter)| at + letter.len_utf8())..]
                ));
                break;
            }
            let spaces = rest.match_indices(' ').map(|space| space.0).take_while(|&at| at <= end);
            let space = spaces.filter(|&at| !is_inside_a_figure(rest.split_at(at))).last();
            let end = space
                .or(rest[..end].rfind(['-', '.', '_', '+']).map(|at| at + 1))
                .unwrap_or(end)
                .max(rest.ceil_char_boundary(1));
            lines.push(rest[..end].to_string());
            rest = rest[end..].trim_start();
        }
        lines
    }
}

/// Whether a space lies within `1 h 40 min` or `56,409 sp`.
fn is_inside_a_figure((before, after): (&str, &str)) -> bool {
    let is_a_unit = |word: Option<&str>| matches!(word, Some("s" | "min" | "h" | "sp" | "gp"));
    let after = after.trim_start();
    is_a_unit(after.split(|c: char| !c.is_alphanumeric()).next())
        || is_a_unit(before.rsplit(' ').next()) && after.starts_with(|c: char| c.is_ascii_digit())
}

pub(super) enum Shape {
    Rectangle([Point; 2], Colour),
    Line(Vec<Point>, Colour, f64),
    /// Translucent.
    Area(Vec<Point>, Colour),
    Dot(Point, Colour, f64),
    /// The point is at the middle of the text's height.
    Text(Point, String, Font, Anchor),
}

pub(super) struct Scene {
    pub(super) width: f64,
    pub(super) height: f64,
    pub(super) shapes: Vec<Shape>,
}

impl Scene {
    pub(super) fn new(width: f64) -> Self {
        Self { width, height: 0.0, shapes: Vec::new() }
    }

    pub(super) fn rectangle(&mut self, corner: Point, opposite: Point, colour: Colour) {
        let corners = [
            (corner.0.min(opposite.0), corner.1.min(opposite.1)),
            (corner.0.max(opposite.0), corner.1.max(opposite.1)),
        ];
        self.shapes.push(Shape::Rectangle(corners, colour));
    }

    pub(super) fn line(&mut self, from: Point, to: Point, colour: Colour) {
        self.shapes.push(Shape::Line(vec![from, to], colour, 1.0));
    }

    pub(super) fn text(&mut self, at: Point, text: impl Into<String>, font: Font, anchor: Anchor) {
        self.shapes.push(Shape::Text(at, text.into(), font, anchor));
    }

    /// Lines of text, centred on a height.
    pub(super) fn lines(
        &mut self,
        (x, middle): Point,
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
        for line in font.wrap(text, self.width - 2.0 * MARGIN, 4) {
            self.text((MARGIN, self.height + 0.7 * font.size), line, font, Anchor::Start);
            self.height += (1.35 * font.size).round();
        }
    }

    /// Labels along an axis, each centred on its place if it stays inside the scene. Where they
    /// would touch, only every second, third… is kept.
    pub(super) fn labels_along(&mut self, y: f64, labels: &[(f64, String)]) {
        let half_widths = labels.iter().map(|label| TICK.width(&label.1) / 2.0);
        let spans: Vec<Point> = labels
            .iter()
            .zip(half_widths)
            .map(|(label, half)| (label.0.min(self.width - half - 2.0).max(half + 2.0), half))
            .collect();
        let is_clear = |every: &usize| {
            spans.iter().step_by(*every).is_sorted_by(|a, b| a.0 + a.1 + 7.0 <= b.0 - b.1)
        };
        let every = (1..labels.len()).find(is_clear).unwrap_or(labels.len().max(1));
        for (label, span) in labels.iter().zip(&spans).step_by(every) {
            self.text((span.0, y), &label.1, TICK, Anchor::Middle);
        }
    }

    pub(super) fn place(&mut self, other: Self, (right, down): Point) {
        self.height = self.height.max(down + other.height);
        for mut shape in other.shapes {
            let points = match &mut shape {
                Shape::Rectangle(corners, _) => corners.as_mut_slice(),
                Shape::Line(points, ..) | Shape::Area(points, _) => points,
                Shape::Dot(point, ..) | Shape::Text(point, ..) => std::slice::from_mut(point),
            };
            points.iter_mut().for_each(|point| *point = (point.0 + right, point.1 + down));
            self.shapes.push(shape);
        }
    }

    pub(super) fn titled(self, title: &str, subtitle: &str) -> Self {
        let mut whole = Self { height: MARGIN, ..Self::new(self.width.ceil()) };
        whole.paragraph(title, TITLE);
        whole.height += 2.0;
        whole.paragraph(subtitle, TICK);
        whole.place(self, (0.0, whole.height + 10.0));
        whole.height = (whole.height + MARGIN).ceil();
        whole
    }
}
