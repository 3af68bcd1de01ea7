//! Draws many figures in a few groups, with a dot for each along its group's line.

use super::palette::Colour;
use super::panel::{Gridlines, Panel, PanelLayer};
use super::rows::RowLayout;
use super::scale::Scale;
use super::scene::{MARGIN, Room, Scene};
use super::{Caption, Chart};
use crate::engine::{OwnedUnit, Unit};

const ROW: f64 = 36.0;
const RADIUS: f64 = 4.0;
/// Dots that would cover each other step aside, by these many diameters in turn.
const SIDESTEPS: [f64; 5] = [0.0, -1.0, 1.0, -2.0, 2.0];

pub(in crate::report) struct Strip {
    pub(in crate::report) label: String,
    pub(in crate::report) values: Vec<f64>,
}

pub(in crate::report) fn chart(
    caption: Caption,
    strips: Vec<Strip>,
    name: String,
    unit: Unit,
    colour: Colour,
) -> Chart {
    let unit = OwnedUnit::from(unit);
    // A group that was left out could not be told from one that does not exist.
    let chart = caption.above(move |room| draw(&strips, &name, unit.as_unit(), colour, room));
    Chart { most_height: f64::INFINITY, ..chart }
}

fn draw(strips: &[Strip], name: &str, unit: Unit, colour: Colour, room: Room) -> Scene {
    let values = strips.iter().flat_map(|strip| strip.values.iter().copied());
    let scale = Scale::covering(values.filter(|&value| value != 0.0), unit).padded(0.02);
    let rows = RowLayout::new(
        strips.iter().map(|strip| (strip.label.as_str(), ROW)),
        None,
        0.3 * room.width(),
        room.stretch,
    );
    let (mut scene, axis) = (Scene::new(room.width()), scale.caption(name, unit));
    let size = (scene.width - 3.0 * MARGIN - rows.edge - 10.0, rows.height);
    let mut panel =
        Panel { grid: Gridlines::Upright, ..Panel::of_rows((rows.edge + 10.0, 0.0), size, scale) };
    rows.label(&mut scene, 0.0);
    for (strip, &middle) in strips.iter().zip(&rows.middles) {
        let (mut values, mut last_in_lane) =
            (strip.values.clone(), [f64::NEG_INFINITY; SIDESTEPS.len()]);
        values.sort_by(f64::total_cmp);
        let dot = |value: f64| {
            let (x, _) = panel.place((value, middle));
            let lane = last_in_lane.iter().position(|last| x - last >= 2.0 * RADIUS).unwrap_or(0);
            last_in_lane[lane] = x;
            (value, middle + 2.0 * RADIUS * SIDESTEPS[lane])
        };
        let dots = values.into_iter().map(dot).collect();
        panel.layers.push(PanelLayer::Dots(dots, colour, RADIUS));
    }
    scene.panel(panel);
    scene.name_axis(&axis);
    rows.own_up(&mut scene);
    scene
}
