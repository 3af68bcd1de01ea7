//! This file parses and applies the format specifications of f-strings.

use super::numbers::Number;
use super::{Heap, Word};
use crate::language::mistake::{Evaluated, fault};

/// A specification follows the colon, as in `{value:+d}`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::language) struct FormatSpec {
    fill_and_side: Option<(char, char)>,
    sign: Option<char>,
    has_zeros: bool,
    width: usize,
    has_commas: bool,
    places: Option<usize>,
    style: Option<char>,
}

peg::parser! {
    grammar formats() for str {
        rule side() -> char = ['<' | '>' | '^']
        rule number() -> usize = digits:$(['0'..='9']*<1,3>) {? digits.parse().or(Err("digits")) }
        pub(super) rule format() -> FormatSpec
            = fill_and_side:(fill:[_] side:side() { (fill, side) } / side:side() { (' ', side) })?
              sign:['+' | '-' | ' ']? zeros:"0"? width:number()? commas:","?
              places:("." places:number() &['f' | '%'] { places })? style:['d' | 'f' | '%' | 's']? {
                let (has_zeros, has_commas) = (zeros.is_some(), commas.is_some());
                FormatSpec { fill_and_side, sign, has_zeros, width: width.unwrap_or(0), has_commas, places, style }
            }
    }
}

impl FormatSpec {
    pub(in crate::language) fn parse(typed: &str) -> Option<Self> {
        let is_plain = |format: &Self| {
            !(format.has_zeros && (format.has_commas || format.fill_and_side.is_some()))
        };
        formats::format(typed).ok().filter(is_plain)
    }

    pub(super) fn apply(&self, heap: &Heap, word: Word) -> Evaluated<String> {
        let places = self.places.unwrap_or(6);
        let is_for_text = self.sign.is_none() && !self.has_zeros && !self.has_commas;
        let digits = match (self.style, heap.number(word)) {
            _ if *self == Self::default() => return heap.shown(word),
            (None | Some('s'), None) if is_for_text && let Some(text) = heap.as_text(word) => {
                return Ok(self.padded(text, '<'));
            }
            (None | Some('d'), Some(Number::Whole(whole))) => whole.to_string(),
            (None, Some(Number::Decimal(_))) => heap.shown(word)?,
            (Some('f'), Some(number)) => format!("{:.places$}", number.get()),
            (Some('%'), Some(number)) => format!("{:.places$}%", number.get() * 100.0),
            _ => {
                let misfit =
                    format!("the format after the colon does not suit {}", heap.described(word));
                return fault(
                    misfit,
                    "use :+d for a whole number, :.1f for a decimal, or no colon",
                );
            }
        };
        let unsigned = digits.trim_start_matches('-');
        let sign =
            if unsigned == digits { self.sign.filter(|&sign| sign != '-') } else { Some('-') };
        let (sign, mut digits) = (String::from_iter(sign), unsigned.to_string());
        let whole_digits = digits.find(|c: char| !c.is_ascii_digit()).unwrap_or(digits.len());
        for comma in (1..whole_digits).rev().skip(2).step_by(3).filter(|_| self.has_commas) {
            digits.insert(comma, ',');
        }
        let zeros = if self.has_zeros { self.width.saturating_sub(sign.len()) } else { 0 };
        Ok(self.padded(&format!("{sign}{digits:0>zeros$}"), '>'))
    }

    fn padded(&self, text: &str, usual_side: char) -> String {
        let (fill, side) = self.fill_and_side.unwrap_or((' ', usual_side));
        let room = self.width.saturating_sub(text.chars().count());
        let before = match side {
            '<' => 0,
            '^' => room / 2,
            _ => room,
        };
        let [before, after] = [before, room - before].map(|room| fill.to_string().repeat(room));
        format!("{before}{text}{after}")
    }
}
