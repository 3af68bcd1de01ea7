//! Draws charts. Each kind measures its text, so that no label is clipped or overlaps another, and leaves room
//! for panels, whose axes and series plotters draws.

pub(super) mod bars;
mod font;
pub(super) mod heatmap;
pub(super) mod histogram;
pub(super) mod lines;
mod paint;
pub(super) mod palette;
mod panel;
pub(super) mod plot;
mod rows;
mod scale;
mod scene;
pub(super) mod strips;
pub(super) mod tornado;

use crate::error::Error;
use crate::keys::spelling::folded;
use crate::report::data::DataTable;
use crate::scenario::Look;
use crate::words::{abridged, list, quoted};
use scene::{Room, Scene, WIDTH};
use std::sync::{Arc, OnceLock};

/// A chart is seldom taller, unless its author asks.
const SCREEN: f64 = 720.0;

/// A caption is all of a chart but the picture.
pub(super) struct Caption {
    /// This is its files' name, without an extension.
    pub(super) name: String,
    /// The title states the finding.
    pub(super) title: String,
    /// The subtitle says what is shown, and of what.
    pub(super) subtitle: String,
    pub(super) data: DataTable,
}

pub(crate) struct Chart {
    pub(super) name: String,
    pub(super) title: String,
    pub(super) subtitle: String,
    /// This is what a web page shows in place of the picture.
    pub(super) heatmap: Option<Arc<heatmap::Heatmap>>,
    pub(super) data: DataTable,
    width: Option<f64>,
    height: Option<f64>,
    /// It is no taller than this, if its author has given no height.
    most_height: f64,
    /// It is called when the size is settled.
    draw: Box<dyn Fn(Room) -> Scene + Send + Sync>,
    scene: OnceLock<Scene>,
    svg: OnceLock<String>,
}

impl Caption {
    /// Makes the caption of a chart of one scenario.
    pub(super) fn new(
        name: String,
        title: String,
        scenario: &str,
        shows: &str,
        data: DataTable,
    ) -> Self {
        Self { name, title, subtitle: format!("{}: {shows}.", abridged(scenario, 70)), data }
    }

    fn above(self, draw: impl Fn(Room) -> Scene + Send + Sync + 'static) -> Chart {
        let Self { name, title, subtitle, data } = self;
        let (draw, scene, svg) = (Box::new(draw), OnceLock::new(), OnceLock::new());
        Chart {
            name,
            title,
            subtitle,
            heatmap: None,
            data,
            width: None,
            height: None,
            most_height: SCREEN,
            draw,
            scene,
            svg,
        }
    }
}

impl heatmap::Heatmap {
    pub(super) fn chart(self, caption: Caption) -> Chart {
        let map = Arc::new(self);
        Chart { heatmap: Some(map.clone()), ..caption.above(move |room| map.draw(room)) }
    }
}

/// Fails if `--chart` names none of an answer's charts.
pub(super) fn check_choice(charts: &[&Chart], look: &Look) -> Result<(), Error> {
    let is_found = charts.iter().any(|chart| chart.is_chosen(look));
    let Some(part) = look.chart.as_ref().filter(|_| !is_found) else { return Ok(()) };
    let fix = match list(charts.iter().take(12).map(|chart| &chart.name), "and").as_str() {
        "" => "this answer has no chart".into(),
        names => format!("the charts are {names}"),
    };
    Err(Error::with_help(format!("no chart has {} in its name", quoted(part)), fix))
}

impl Chart {
    pub(super) fn is_chosen(&self, look: &Look) -> bool {
        look.chart.as_ref().is_none_or(|part| folded(&self.name).contains(&folded(part)))
    }

    /// Takes the author's size, and with `is_first` their title.
    pub(super) fn restyle(&mut self, look: &Look, is_first: bool) {
        self.title =
            look.title.clone().filter(|_| is_first).unwrap_or(std::mem::take(&mut self.title));
        self.width = look.width.map(f64::from).or(self.width);
        self.height = look.height.map(f64::from).or(self.height);
    }

    fn scene(&self) -> &Scene {
        self.scene.get_or_init(|| {
            let titled = |stretch| {
                (self.draw)(Room { width: self.width, stretch }).titled(&self.title, &self.subtitle)
            };
            let natural = titled(0.0);
            match self.height {
                None if natural.height <= self.most_height => natural,
                None => titled(self.most_height - natural.height),
                Some(height) => {
                    let fitted = titled(height - natural.height);
                    Scene { height: fitted.height.max(height), ..fitted }
                }
            }
        })
    }

    /// Gives the chart's height, if its text leaves no way to make it as low as was asked.
    pub(super) fn outgrown_height(&self) -> Option<f64> {
        self.height.and(Some(self.scene().height)).filter(|&height| Some(height) > self.height)
    }

    pub(super) fn alt(&self) -> String {
        format!("{}. {}", self.title, self.subtitle)
    }

    /// Says whether the built-in font can set all its text.
    pub(super) fn suits_png(&self) -> bool {
        self.scene().texts.iter().all(|text| text.text.chars().all(font::can_set))
    }

    pub(super) fn svg(&self) -> &str {
        self.svg.get_or_init(|| paint::svg(self.scene(), &self.alt()))
    }

    pub(super) fn png(&self) -> Result<Vec<u8>, Error> {
        paint::png(self.scene())
            .map_err(|error| Error::new(format!("cannot draw {}.png: {error}", self.name)))
    }

    pub(super) fn is_wide(&self) -> bool {
        self.scene().width > 1.25 * WIDTH
    }
}
