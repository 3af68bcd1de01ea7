//! Charts. Each kind measures its text, so that no label is clipped or overlaps another, and
//! leaves room for panels, whose axes and series plotters draws.

pub(super) mod bars;
mod font;
pub(super) mod heatmap;
pub(super) mod histogram;
mod paint;
pub(super) mod palette;
mod panel;
pub(super) mod plot;
mod scale;
mod scene;
pub(super) mod strips;
pub(super) mod tornado;

use crate::analysis::frame::Frame;
use crate::error::Error;
use scene::{Scene, WIDTH};
use std::sync::OnceLock;

/// All of a chart but the picture.
pub(super) struct Caption {
    /// Its files' name, without an extension.
    pub(super) name: String,
    /// The finding.
    pub(super) title: String,
    /// What is shown, and of what.
    pub(super) subtitle: String,
    pub(super) data: Frame,
}

pub(crate) struct Chart {
    pub(super) name: String,
    pub(super) title: String,
    pub(super) subtitle: String,
    /// What a web page shows in place of the picture.
    pub(super) heatmap: Option<heatmap::Heatmap>,
    pub(super) data: Frame,
    scene: Scene,
    svg: OnceLock<String>,
}

impl Caption {
    fn above(self, picture: Scene) -> Chart {
        let Self { name, title, subtitle, data } = self;
        let scene = picture.titled(&title, &subtitle);
        Chart { name, title, subtitle, heatmap: None, data, scene, svg: OnceLock::new() }
    }
}

impl Chart {
    pub(super) fn alt(&self) -> String {
        format!("{}. {}", self.title, self.subtitle)
    }

    /// Whether the built-in font can set all its text.
    pub(super) fn suits_png(&self) -> bool {
        self.scene.texts.iter().all(|text| text.text.chars().all(font::can_set))
    }

    pub(super) fn svg(&self) -> &str {
        self.svg.get_or_init(|| paint::svg(&self.scene, &self.alt()))
    }

    pub(super) fn png(&self) -> Result<Vec<u8>, Error> {
        paint::png(&self.scene)
            .map_err(|error| Error::new(format!("cannot draw {}.png: {error}", self.name)))
    }

    pub(super) fn is_wide(&self) -> bool {
        self.scene.width > 1.25 * WIDTH
    }
}
