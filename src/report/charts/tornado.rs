//! Changes to either side of a base figure, the largest on top.

use super::bars::{label_column, row_height};
use super::palette::{Colour, INK, shade};
use super::scene::{Anchor, LABEL, LINE, MARGIN, STRONG, Scene, TICK};
use super::{Caption, Chart};

const WIDTH: f64 = 620.0;

pub(in crate::report) struct Row {
    pub(in crate::report) label: String,
    /// Each move's change, and how it reads.
    pub(in crate::report) moves: Vec<(f64, String)>,
}

pub(in crate::report) fn chart(
    caption: Caption,
    rows: &[Row],
    base: &str,
    colour: Colour,
) -> Chart {
    let (edge, labels) = label_column(rows.iter().map(|row| &row.label), 0.34 * WIDTH);
    let said = |text: &str| TICK.wrap(text, 0.25 * WIDTH, 1).concat();
    // How far the bars and their texts reach on one side, at so many pixels for each unit.
    let reach = |side: f64, scale: f64| {
        let moves = rows.iter().flat_map(|row| &row.moves).filter(|step| step.0 * side > 0.0);
        moves
            .map(|step| step.0.abs() * scale + 8.0 + TICK.width(&said(&step.1)))
            .fold(0.0, f64::max)
    };
    let largest = rows
        .iter()
        .flat_map(|row| &row.moves)
        .map(|step| step.0.abs())
        .fold(f64::MIN_POSITIVE, f64::max);
    let room = WIDTH - MARGIN - edge - 14.0;
    let mut scales = (1..=50).rev().map(|fiftieths| room * f64::from(fiftieths) / 50.0 / largest);
    let scale = scales
        .clone()
        .find(|&scale| reach(-1.0, scale) + reach(1.0, scale) <= room)
        .or(scales.next_back())
        .unwrap_or_default();
    let centre = edge + 14.0 + reach(-1.0, scale);

    let mut scene = Scene { height: 22.0, ..Scene::new(WIDTH) };
    let half = STRONG.width(base) / 2.0;
    scene.text(
        (centre.min(WIDTH - MARGIN - half).max(MARGIN + half), 8.0),
        base,
        STRONG,
        Anchor::Middle,
    );
    for (row, lines) in rows.iter().zip(labels) {
        // Two moves that push the same way get a line each.
        let is_stacked = matches!(row.moves[..], [(first, _), (second, _)] if first * second > 0.0);
        let height = row_height(&lines).max(if is_stacked { 2.0 * LINE + 10.0 } else { 0.0 });
        let middle = scene.height + height / 2.0;
        scene.height += height;
        scene.lines((edge, middle), lines, LABEL, Anchor::End);
        for (number, (change, text)) in row.moves.iter().enumerate() {
            let y = if is_stacked { middle + (LINE + 1.0) * (number as f64 - 0.5) } else { middle };
            let end = centre + (change.abs() * scale).max(1.0).copysign(*change);
            scene.rectangle(
                (centre, y - 8.0),
                (end, y + 8.0),
                if *change > 0.0 { colour } else { shade(colour, 0.35) },
            );
            scene.text(
                (end + 6f64.copysign(*change), y),
                said(text),
                TICK,
                if *change > 0.0 { Anchor::Start } else { Anchor::End },
            );
        }
    }
    scene.line((centre, 19.0), (centre, scene.height), INK);
    caption.above(scene)
}
