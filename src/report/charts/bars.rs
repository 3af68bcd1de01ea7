//! Draws one figure for each of some named things, as bars or as dots on a log scale.

use super::font::{STRONG, TICK};
use super::palette::{Colour, GRID, INK};
use super::panel::{Gridlines, Panel, PanelLayer};
use super::rows::{RowLayout, extremes_first};
use super::scale::Scale;
use super::scene::{Anchor, MARGIN, Room, Scene};
use super::{Caption, Chart};
use crate::analysis::Estimate;
use crate::engine::{OwnedUnit, Unit};
use crate::report::figures;

#[derive(Clone)]
pub(in crate::report) struct Bar {
    pub(in crate::report) label: String,
    /// This is the figure, or why there is none.
    pub(in crate::report) figure: Result<Estimate, &'static str>,
    pub(in crate::report) colour: Colour,
}

pub(in crate::report) fn chart(caption: Caption, all: &[Bar], unit: Unit) -> Chart {
    let (all, unit) = (all.to_vec(), OwnedUnit::from(unit));
    caption.above(move |room| draw(&all, unit.as_unit(), room))
}

fn draw(all: &[Bar], unit: Unit, room: Room) -> Scene {
    let width = room.width();
    let value = |bar: &Bar| bar.figure.ok()?.value();
    let ranking = extremes_first(&Vec::from_iter(all.iter().map(value)), &[]);
    let labels = all.iter().map(|bar| (bar.label.as_str(), 0.0));
    let rows = RowLayout::new(labels, Some(ranking), 0.42 * width, room.stretch);
    let bars = &Vec::from_iter(rows.shown.iter().map(|&place| all[place].clone()));
    let scale = Scale::covering(all.iter().filter_map(value).filter(|&value| value != 0.0), unit);
    let said: Vec<String> = bars
        .iter()
        .map(|bar| bar.figure.map_or_else(String::from, |figure| figures::briefly(&figure, unit)))
        .collect();
    let left = rows.edge + 10.0;

    // The axis is as long as it can be with every figure still fitting after its bar.
    let share = |bar: &Bar| {
        bar.figure
            .ok()
            .and_then(|figure| Some(scale.share((figure.value()? + figure.margin()).max(0.0))))
            .unwrap_or(0.0)
    };
    let room = |(bar, said): (&Bar, &String)| {
        (width - MARGIN - left - 9.0 - STRONG.width(said)) / share(bar).max(1e-9)
    };
    let length = bars
        .iter()
        .zip(&said)
        .map(room)
        .fold(width - 2.0 * MARGIN - left, |length, room| length.min(room.max(60.0)));

    let (mut scene, height) = (Scene::new(width), rows.height);
    rows.label(&mut scene, 0.0);
    let start = if scale.is_log { scale.at(0.0) } else { 0.0 };
    let thinnest = scale.at(1.5 / length) - scale.at(0.0);
    let mut panel = match scale.is_log {
        true => Panel {
            grid: Gridlines::Upright,
            ..Panel::of_rows((left, 0.0), (length, height), scale.clone())
        },
        false => Panel::of_rows((left, 0.0), (length, height), scale.clone().without_ticks()),
    };
    let (at_nought, _) = panel.place((start, 0.0));
    panel.layers.push(PanelLayer::Line(vec![(start, 0.0), (start, height)], GRID, 1.0));
    for ((bar, said), &middle) in bars.iter().zip(said).zip(&rows.middles) {
        let Some((value, margin)) = bar.figure.ok().and_then(|figure| {
            Some((figure.value().filter(|&value| value != 0.0)?, figure.margin()))
        }) else {
            scene.lines(
                (at_nought + 6.0, middle),
                TICK.wrap(&said, width - MARGIN - at_nought - 6.0, 1),
                TICK,
                Anchor::Start,
            );
            continue;
        };
        if scale.is_log {
            panel.layers.extend([
                PanelLayer::Line(vec![(start, middle), (value, middle)], GRID, 1.0),
                PanelLayer::Dots(vec![(value, middle)], bar.colour, 5.0),
            ]);
        } else {
            panel.layers.push(PanelLayer::Bars(vec![(
                [
                    (value.min(start), middle - 8.0),
                    (if value > 0.0 { value.max(thinnest) } else { start }, middle + 8.0),
                ],
                bar.colour,
            )]));
        }
        if margin > 0.0 {
            panel.layers.push(PanelLayer::Line(
                vec![(value - margin, middle), (value + margin, middle)],
                INK,
                1.0,
            ));
        }
        let (end, _) = panel.place(((value + margin).max(start), middle));
        scene.lines(
            (end + 8.0, middle),
            STRONG.wrap(&said, width - MARGIN - end - 8.0, 1),
            STRONG,
            Anchor::Start,
        );
    }
    scene.panel(panel);
    if scale.is_log {
        scene.name_axis("log scale");
    }
    if bars.iter().flat_map(|bar| bar.figure).any(|figure| figure.margin() > 0.0) {
        scene.paragraph("The thin lines are 95% confidence intervals.", TICK);
    }
    rows.own_up(&mut scene);
    scene
}
