//! Charts. Each kind lays out a [`Scene`] with measured text, so that no label is clipped or
//! overlaps another, and plotters paints that as SVG or PNG.

pub(super) mod bars;
pub(super) mod heatmap;
pub(super) mod histogram;
mod paint;
pub(super) mod palette;
pub(super) mod plot;
mod scale;
mod scene;
pub(super) mod tornado;

use crate::Error;
use crate::analysis::frame::Frame;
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
    pub(super) alt: String,
    pub(super) data: Frame,
    scene: Scene,
    svg: OnceLock<String>,
}

impl Caption {
    fn above(self, picture: Scene) -> Chart {
        let alt = format!("{}. {}", self.title, self.subtitle);
        Chart {
            name: self.name,
            alt,
            data: self.data,
            scene: picture.titled(&self.title, &self.subtitle),
            svg: OnceLock::new(),
        }
    }
}

impl Chart {
    pub(super) fn svg(&self) -> &str {
        self.svg.get_or_init(|| paint::svg(&self.scene, &self.alt))
    }

    pub(super) fn png(&self) -> Result<Vec<u8>, Error> {
        paint::png(&self.scene)
            .map_err(|error| Error::new(format!("cannot draw {}.png: {error}", self.name)))
    }

    pub(super) fn is_wide(&self) -> bool {
        self.scene.width > 1.25 * WIDTH
    }
}
