//! Measures and wraps text in the built-in font, since plotters can measure none in a web worker.

use super::palette::{Colour, INK, SOFT};
use crate::words::printable;
use std::sync::LazyLock;
use unicode_width::UnicodeWidthChar;

// The build script writes `EM`, and the `WIDTHS` of each letter in the regular and the bold face.
include!(concat!(env!("OUT_DIR"), "/widths.rs"));

fn advance(letter: char, is_bold: bool) -> Option<u16> {
    let widths = WIDTHS[usize::from(is_bold)];
    widths.binary_search_by_key(&letter, |&(known, _)| known).ok().map(|at| widths[at].1)
}

/// The width is in ems, with a little to spare for other fonts.
fn letter_width(letter: char, is_bold: bool) -> f64 {
    static LATIN: LazyLock<[[f64; 256]; 2]> = LazyLock::new(|| {
        [false, true]
            .map(|is_bold| std::array::from_fn(|code| measure(char::from(code as u8), is_bold)))
    });
    LATIN[usize::from(is_bold)]
        .get(letter as usize)
        .copied()
        .unwrap_or_else(|| measure(letter, is_bold))
}

fn measure(letter: char, is_bold: bool) -> f64 {
    match (letter.width(), advance(letter, is_bold)) {
        (Some(2), _) => 1.3,
        (_, Some(advance)) => 1.04 * f64::from(advance) / f64::from(EM),
        (_, None) => 1.0,
    }
}

/// A PNG's letters are set one by one from the left, which will not do for Hebrew or Arabic.
pub(super) fn can_set(letter: char) -> bool {
    !matches!(letter, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fefc}')
        && advance(letter, false).is_some()
}

#[derive(Clone, Copy)]
pub(super) struct Font {
    pub(super) size: f64,
    pub(super) is_bold: bool,
    pub(super) colour: Colour,
}

pub(super) const TITLE: Font = Font { size: 16.0, is_bold: true, colour: INK };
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

    /// Breaks text into lines no wider than `width`. Text too long for them loses its middle, where names differ least.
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

/// Says whether a space lies within `1 h 40 min` or `56,409 sp`.
fn is_inside_a_figure((before, after): (&str, &str)) -> bool {
    let is_a_unit = |word: Option<&str>| word.is_some_and(is_an_abbreviation);
    let after = after.trim_start();
    is_a_unit(after.split(|c: char| !c.is_alphanumeric()).next())
        || is_a_unit(before.rsplit(' ').next()) && after.starts_with(|c: char| c.is_ascii_digit())
}

/// A unit's abbreviation is `min`, or a letter or two with no vowel.
fn is_an_abbreviation(word: &str) -> bool {
    word == "min"
        || (1..=2).contains(&word.len())
            && word.chars().all(|letter| letter.is_ascii_lowercase() && !"aeiouy".contains(letter))
}
