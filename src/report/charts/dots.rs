//! Draws a row for each of many named things, with a dot in it for each of a few series.

use super::font::TICK;
use super::lines::Lines;
use super::palette::GRID;
use super::panel::{Grid, Layer, Panel};
use super::rows::Rows;
use super::scale::Scale;
use super::scene::{MARGIN, Room, Scene};
use crate::engine::Unit;

pub(super) fn draw(
    Lines { across, up: (name, unit), lines, gap_means }: &Lines,
    room: Room,
) -> Scene {
    let values =
        Vec::from_iter(lines.iter().flat_map(|line| line.figures.iter().flatten().copied()));
    let scale = unit.map_or_else(
        || Scale::over(&[&values[..], &[0.0]].concat()),
        |unit| Scale::covering(values.iter().copied(), unit),
    );
    let rows = Rows::new(
        across.labels.iter().map(|label| (label.as_str(), 0.0)),
        0.42 * room.width(),
        room.stretch,
    );
    let named = lines.iter().filter(|line| !line.is_dashed);
    let mut scene =
        Scene::legend(room.width(), named.map(|line| (line.name.as_str(), line.colour)));
    let (axis, top) = (scale.caption(name, unit.unwrap_or(Unit::Of(""))), scene.height);
    let size = (scene.width - 3.0 * MARGIN - rows.edge - 10.0, rows.height);
    let mut panel = Panel {
        grid: Grid::Upright,
        ..Panel::of_rows((rows.edge + 10.0, top), size, scale.padded(0.03))
    };
    rows.label(&mut scene, top);
    for &middle in &rows.middles {
        panel.layers.push(Layer::Line(
            [0.0, 1.0].map(|end| (panel.across.at(end), middle)).into(),
            GRID,
            0.5,
        ));
    }
    for (place, line) in lines.iter().enumerate() {
        // Each series stands a little below the last, so that equal figures all show.
        let down =
            (place as f64 - (lines.len() - 1) as f64 / 2.0) * (9.0 / lines.len() as f64).min(3.0);
        let dots = line
            .figures
            .iter()
            .zip(&rows.middles)
            .filter_map(|(figure, middle)| Some(((*figure)?, middle + down)));
        panel.layers.push(if line.is_dashed {
            Layer::Crosses(dots.collect())
        } else {
            Layer::Dots(dots.collect(), line.colour, 4.5)
        });
    }
    scene.panel(panel);
    scene.name_axis(&axis);
    if lines.iter().any(|line| !line.is_dashed && line.figures.contains(&None)) {
        scene.paragraph(&format!("No dot: {gap_means}."), TICK);
    }
    rows.own_up(&mut scene);
    scene
}
