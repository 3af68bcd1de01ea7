//! Painting a scene with plotters, in a font that is built in.

use super::palette::PAPER;
use super::scene::{Anchor, Point, Scene, Shape};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::register_font;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::sync::{Once, OnceLock};
use unicode_width::UnicodeWidthChar;

/// Browsers without DejaVu mostly have Verdana, whose letters are about as wide.
const FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";
/// plotters has whole pixels only, so scenes are painted at twice their size.
const ZOOM: f64 = 2.0;
/// A plotters font size, in ems: its SVG backend divides by the first, and ab_glyph scales by
/// DejaVu's line height.
const SVG_EM: f64 = 1.24;
const BITMAP_EM: f64 = 1.164;

fn font(size: f64, is_bold: bool) -> FontDesc<'static> {
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(|| {
        for (style, bytes) in
            [(FontStyle::Normal, dejavu::sans::regular()), (FontStyle::Bold, dejavu::sans::bold())]
        {
            assert!(register_font(FAMILY, style, bytes).is_ok(), "the built-in font is valid");
        }
    });
    FontDesc::new(
        FontFamily::Name(FAMILY),
        size,
        if is_bold { FontStyle::Bold } else { FontStyle::Normal },
    )
}

/// In ems, with a little to spare for other fonts.
pub(super) fn letter_width(letter: char, is_bold: bool) -> f64 {
    static KNOWN: [[OnceLock<f64>; 256]; 2] = [const { [const { OnceLock::new() }; 256] }; 2];
    let measure = || match letter.width() {
        Some(2) => 1.3,
        _ => font(1000.0 * BITMAP_EM, is_bold)
            .box_size(&letter.to_string())
            .map_or(1.0, |size| f64::from(size.0) / 960.0),
    };
    KNOWN[usize::from(is_bold)]
        .get(letter as usize)
        .map_or_else(measure, |known| *known.get_or_init(measure))
}

fn pixels(scene: &Scene) -> (u32, u32) {
    ((scene.width * ZOOM) as u32, (scene.height * ZOOM) as u32)
}

/// `drop` is how far, in ems, the backend's text must be lowered to be centred.
fn paint<B: DrawingBackend>(
    area: &DrawingArea<B, Shift>,
    scene: &Scene,
    em: f64,
    drop: f64,
) -> Result<(), DrawingAreaErrorKind<B::ErrorType>> {
    let at = |&(x, y): &Point| ((x * ZOOM).round() as i32, (y * ZOOM).round() as i32);
    let path = |points: &[Point]| points.iter().map(at).collect::<Vec<_>>();
    area.fill(&PAPER)?;
    for shape in &scene.shapes {
        match shape {
            Shape::Rectangle(corners, colour) => {
                area.draw(&Rectangle::new(corners.each_ref().map(at), colour.filled()))
            }
            Shape::Line(points, colour, width) => area
                .draw(&PathElement::new(path(points), colour.stroke_width((width * ZOOM) as u32))),
            Shape::Area(points, colour) => area.draw(&Polygon::new(path(points), colour.mix(0.25))),
            Shape::Dot(centre, colour, radius) => {
                area.draw(&Circle::new(at(centre), (radius * ZOOM) as i32, colour.filled()))
            }
            Shape::Text((x, y), text, style, anchor) => {
                let side = match anchor {
                    Anchor::Start => HPos::Left,
                    Anchor::Middle => HPos::Center,
                    Anchor::End => HPos::Right,
                };
                let font = font(style.size * ZOOM * em, style.is_bold)
                    .color(&style.colour)
                    .pos(Pos::new(side, VPos::Center));
                area.draw_text(text, &font, at(&(*x, y + drop * style.size)))
            }
        }?;
    }
    area.present()
}

pub(super) fn svg(scene: &Scene, alt: &str) -> String {
    let mut painted = String::new();
    let area = SVGBackend::with_string(&mut painted, pixels(scene)).into_drawing_area();
    paint(&area, scene, SVG_EM, 0.08).expect("memory can be written to");
    drop(area);

    // A root of our own has the alt text, and says once what plotters says on every element.
    // Quotes in users' text are escaped by now, so these patterns match only markup.
    let family = format!(" font-family=\"{FAMILY}\"");
    let body = painted.split_once('\n').map_or("", |(_, body)| body);
    let body = [family.as_str(), " opacity=\"1\"", " stroke=\"none\"", " text-anchor=\"start\""]
        .iter()
        .fold(body.to_string(), |body, said| body.replace(said, ""));
    let ((width, height), alt) = (pixels(scene), maud::html! { (crate::words::printable(alt)) }.0);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{}\" height=\"{}\" viewBox=\"0 0 {width} {height}\" role=\"img\" aria-label=\"{alt}\"{family}>\n<title>{alt}</title>\n{}",
        scene.width,
        scene.height,
        body.replace("\">\n", "\">").replace("\n</text>", "</text>"),
    )
}

pub(super) fn png(scene: &Scene) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let (width, height) = pixels(scene);
    let mut colours = vec![0; width as usize * height as usize * 3];
    paint(
        &BitMapBackend::with_buffer(&mut colours, (width, height)).into_drawing_area(),
        scene,
        BITMAP_EM,
        0.24,
    )?;

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&colours)?;
    writer.finish()?;
    Ok(file)
}
