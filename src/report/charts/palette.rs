//! Defines the colours, from Okabe and Ito's set for colour-blind readers. On a chart of one series, each means
//! the same everywhere.

use crate::engine::{Metric, Outcome, Tone};
use crate::scenario::Measure;
pub(in crate::report) use plotters::style::RGBColor as Colour;

pub(super) const INK: Colour = Colour(31, 36, 48);
pub(super) const SOFT: Colour = Colour(90, 98, 114);
pub(super) const GRID: Colour = Colour(221, 225, 231);
pub(super) const PAPER: Colour = Colour(255, 255, 255);
/// This grey marks what is there only to be compared with.
pub(in crate::report) const MUTED: Colour = Colour(160, 166, 177);

pub(in crate::report) const SUCCESS: Colour = Colour(0, 114, 178);
const LESSER_SUCCESS: Colour = Colour(86, 180, 233);
const FAILURE: Colour = Colour(230, 159, 0);
/// This colour is in no scale of costs, so it reads as none of their shades.
pub(super) const NEVER: Colour = FAILURE;
const HARM: Colour = Colour(213, 94, 0);
const FATIGUE: Colour = Colour(204, 121, 167);
const MONEY: Colour = Colour(0, 158, 115);
const TIME: Colour = Colour(88, 84, 128);

/// These colours tell the lines of one chart apart.
pub(in crate::report) fn of_series(place: usize) -> Colour {
    const COLOURS: [Colour; 8] =
        [SUCCESS, HARM, MONEY, FATIGUE, FAILURE, LESSER_SUCCESS, TIME, INK];
    COLOURS[place % COLOURS.len()]
}

pub(in crate::report) fn of_outcome(outcome: &Outcome) -> Colour {
    match outcome.tone() {
        Tone::Success => SUCCESS,
        Tone::LesserSuccess => LESSER_SUCCESS,
        Tone::Failure => FAILURE,
        Tone::Harm => HARM,
        Tone::NotBegun => MUTED,
    }
}

pub(in crate::report) fn of_measure(measure: &Measure) -> Colour {
    let metric = match measure {
        Measure::Success | Measure::Matching => return SUCCESS,
        Measure::Outcome(outcome) => return of_outcome(outcome),
        Measure::Own(_) | Measure::Fact(_) => return TIME,
        Measure::NeverSucceeds | Measure::CutShort => return FAILURE,
        Measure::Total(metric, _)
        | Measure::PerSuccess(metric)
        | Measure::UntilSuccess(metric)
        | Measure::Budget(metric) => metric,
    };
    let colours = [
        (Metric::SUCCESSES, SUCCESS),
        (Metric::FATIGUE, FATIGUE),
        (Metric::BACKLASH, HARM),
        (Metric::COST, MONEY),
        (Metric::SILVER, MONEY),
    ];
    colours.iter().find(|known| known.0.slot() == metric.slot()).map_or(TIME, |known| known.1)
}

/// A shade runs from nearly white at 0 to a dark form of the colour at 1.
pub(super) fn shade(Colour(red, green, blue): Colour, depth: f64) -> Colour {
    let (to_white, to_black) = ((0.95 - 1.25 * depth).max(0.0), (1.4 * (depth - 0.76)).max(0.0));
    let mix = |part: u8| {
        ((f64::from(part) + (255.0 - f64::from(part)) * to_white) * (1.0 - to_black)) as u8
    };
    Colour(mix(red), mix(green), mix(blue))
}

pub(super) fn legible_on(Colour(red, green, blue): Colour) -> Colour {
    let lightness = 0.2126 * f64::from(red) + 0.7152 * f64::from(green) + 0.0722 * f64::from(blue);
    if lightness < 128.0 { PAPER } else { INK }
}
