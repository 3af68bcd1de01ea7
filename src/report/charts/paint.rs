//! Paints a scene as SVG or PNG. plotters draws each panel as a chart of its own.

use super::font::{Font, TICK};
use super::palette::{GRID, PAPER, SOFT};
use super::panel::{Gridlines, Panel, PanelLayer};
use super::scale::Scale;
use super::scene::{Anchor, Scene, Text};
use plotters::coord::Shift;
use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::ops::Range;

/// Browsers without DejaVu mostly have Verdana, whose letters are about as wide.
const FAMILY: &str = "DejaVu Sans,Verdana,sans-serif";
/// plotters has whole pixels only, so scenes are painted at twice their size.
const ZOOM: f64 = 2.0;
/// Between an axis and its labels, plotters leaves twice this.
const TICK_MARK: f64 = 4.0;

#[derive(Clone, Copy)]
struct TextMetrics {
    /// This is a plotters font size, in ems.
    em: f64,
    /// This says how far, in ems, text must be lowered to be centred.
    drop: f64,
}

type Painted<B> = Result<(), DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

fn pixels(length: f64) -> i32 {
    (length * ZOOM).round() as i32
}

impl Ranged for Scale {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        from + (f64::from(to - from) * self.share(*value)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        self.ticks
            .iter()
            .filter(|_| !hint.weight().allow_light_points())
            .map(|&(value, _)| value)
            .collect()
    }

    fn range(&self) -> Range<f64> {
        self.at(0.0)..self.at(1.0)
    }
}

impl TextMetrics {
    fn style(self, Font { size, is_bold, colour }: Font) -> TextStyle<'static> {
        let weight = if is_bold { FontStyle::Bold } else { FontStyle::Normal };
        FontDesc::new(FontFamily::Name(FAMILY), size * ZOOM * self.em, weight).color(&colour)
    }

    fn paint<B: DrawingBackend>(self, area: &DrawingArea<B, Shift>, scene: &Scene) -> Painted<B> {
        area.fill(&PAPER)?;
        scene.panels.iter().try_for_each(|panel| self.panel(area, scene, panel))?;
        for Text { at: (x, y), text, font, anchor } in &scene.texts {
            let side = match anchor {
                Anchor::Start => HPos::Left,
                Anchor::Middle => HPos::Center,
                Anchor::End => HPos::Right,
            };
            area.draw_text(
                text,
                &self.style(*font).pos(Pos::new(side, VPos::Center)),
                (pixels(*x), pixels(y + self.drop * font.size)),
            )?;
        }
        area.present()
    }

    fn panel<B: DrawingBackend>(
        self,
        area: &DrawingArea<B, Shift>,
        scene: &Scene,
        panel: &Panel,
    ) -> Painted<B> {
        // Labels are not clipped to their areas, which need only be wide enough to hold the marks.
        let gutter = pixels(2.0 * TICK_MARK);
        let side =
            if panel.labels_on_top { LabelAreaPosition::Top } else { LabelAreaPosition::Bottom };
        let [above, below] = [panel.labels_on_top, !panel.labels_on_top]
            .map(|has_labels| i32::from(has_labels) * gutter);
        let mut chart = ChartBuilder::on(area)
            .margin_left(pixels(panel.left) - gutter)
            .margin_right(pixels(scene.width - panel.left - panel.width))
            .margin_top(pixels(panel.top) - above)
            .margin_bottom(pixels(scene.height - panel.bottom()) - below)
            .set_label_area_size(LabelAreaPosition::Left, gutter)
            .set_label_area_size(side, gutter)
            .build_cartesian_2d(panel.across.clone(), panel.up.clone())?;

        let (across, up) =
            (|value: &f64| panel.across.label(*value), |value: &f64| panel.up.label(*value));
        let mut mesh = chart.configure_mesh();
        mesh.x_label_formatter(&across).y_label_formatter(&up).label_style(self.style(TICK));
        mesh.set_all_tick_mark_size(pixels(TICK_MARK))
            .y_label_offset(pixels(self.drop * TICK.size));
        // An axis that is switched off loses its labels too, so the axes are there but unseen.
        mesh.bold_line_style(GRID.stroke_width(2)).axis_style(TRANSPARENT);
        match panel.grid {
            Gridlines::None => mesh.disable_mesh(),
            Gridlines::Level => mesh.disable_x_mesh(),
            Gridlines::Upright => mesh.disable_y_mesh(),
        }
        .draw()?;
        if panel.grid != Gridlines::None {
            let floor = [0.0, 1.0].map(|end| (panel.across.at(end), panel.up.at(0.0)));
            chart.draw_series(LineSeries::new(floor, SOFT.stroke_width(2)))?;
        }

        for layer in &panel.layers {
            match layer {
                PanelLayer::Bars(bars) => chart.draw_series(
                    bars.iter().map(|(corners, colour)| Rectangle::new(*corners, colour.filled())),
                ),
                PanelLayer::Line(points, colour, width) => chart.draw_series(LineSeries::new(
                    points.clone(),
                    colour.stroke_width(pixels(*width) as u32),
                )),
                PanelLayer::Dashes(points, colour) => chart.draw_series(DashedLineSeries::new(
                    points.clone(),
                    pixels(5.0),
                    pixels(4.0),
                    colour.stroke_width(3),
                )),
                PanelLayer::Band(outline, colour) => {
                    chart.draw_series([Polygon::new(outline.clone(), colour.mix(0.25))])
                }
                PanelLayer::Dots(dots, colour, radius) => chart.draw_series(
                    dots.iter().map(|&dot| Circle::new(dot, pixels(*radius), colour.filled())),
                ),
                PanelLayer::Crosses(points) => chart.draw_series(
                    points
                        .iter()
                        .map(|&point| Cross::new(point, pixels(3.5), SOFT.stroke_width(2))),
                ),
            }?;
        }
        Ok(())
    }
}

fn size(scene: &Scene) -> (u32, u32) {
    (pixels(scene.width) as u32, pixels(scene.height) as u32)
}

pub(super) fn svg(scene: &Scene, alt: &str) -> String {
    let mut painted = String::new();
    // The SVG backend divides a font's size by 1.24.
    let setting = TextMetrics { em: 1.24, drop: 0.08 };
    setting
        .paint(&SVGBackend::with_string(&mut painted, size(scene)).into_drawing_area(), scene)
        .expect("memory can be written to");
    // plotters' picture stays as it is, inside one that gives it its size and its alt text.
    let ((width, height), alt) = (size(scene), crate::words::printable(alt));
    let picture = maud::html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(scene.width) height=(scene.height) viewBox={ "0 0 " (width) " " (height) } role="img" aria-label=(alt) {
            "\n" title { (alt) } "\n" (maud::PreEscaped(painted))
        }
    };
    picture.into_string() + "\n"
}

#[cfg(target_family = "wasm")]
pub(super) fn png(_: &Scene) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    Err("PNG needs the installed program".into())
}

#[cfg(not(target_family = "wasm"))]
pub(super) fn png(scene: &Scene) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    static REGISTERED: std::sync::Once = std::sync::Once::new();
    REGISTERED.call_once(|| {
        for (style, bytes) in
            [(FontStyle::Normal, dejavu::sans::regular()), (FontStyle::Bold, dejavu::sans::bold())]
        {
            assert!(
                plotters::style::register_font(FAMILY, style, bytes).is_ok(),
                "the built-in font is valid"
            );
        }
    });
    let (width, height) = size(scene);
    let mut colours = vec![0; width as usize * height as usize * 3];
    // ab_glyph scales by DejaVu's line height.
    let setting = TextMetrics { em: 1.164, drop: 0.24 };
    setting.paint(
        &BitMapBackend::with_buffer(&mut colours, (width, height)).into_drawing_area(),
        scene,
    )?;

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&colours)?;
    writer.finish()?;
    Ok(file)
}
