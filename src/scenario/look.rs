//! Holds an author's own title, size and words for a chart. None of it changes a figure.

use super::Axis;
use super::{Draft, RowOrigin};
use crate::error::{DiagnosticKind::BadValue, Error, Fault};
use crate::keys::spelling::folded;
use crate::words::shortened;
use crate::words::{list, printable, quoted};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// A look says how the charts of an answer are to look.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Look {
    /// The first chart has this title, in place of its finding.
    pub title: Option<String>,
    /// The width is in pixels, from 320 to 2,000.
    pub width: Option<u32>,
    /// The height is in pixels, from 200 to 4,000.
    pub height: Option<u32>,
    /// This says whether a sweep's second key is drawn as lines. By default it is, if it has few
    /// values.
    pub lines: Option<bool>,
    /// Each label is written as `KEY=TEXT` or `KEY:VALUE=TEXT`.
    pub labels: Vec<String>,
    /// These are the names of a comparison's steps.
    pub steps: Vec<String>,
    /// Only the charts that have this in their files' names are kept.
    pub chart: Option<String>,
}

impl Look {
    /// More lines than this cannot be told apart.
    pub(crate) const MOST_LINES: usize = 12;
    pub(super) const WIDTHS: RangeInclusive<u32> = 320..=2000;
    pub(super) const HEIGHTS: RangeInclusive<u32> = 200..=4000;
    pub(super) const LONGEST_TEXT: usize = 200;

    pub(crate) fn check(&self) -> Result<(), Error> {
        for (name, size, sizes) in
            [("width", self.width, Self::WIDTHS), ("height", self.height, Self::HEIGHTS)]
        {
            if size.is_some_and(|size| !sizes.contains(&size)) {
                let fix = format!("give {} to {} pixels", sizes.start(), sizes.end());
                return Err(Error::with_help(format!("a chart cannot have that {name}"), fix));
            }
        }
        match self
            .title
            .iter()
            .chain(&self.steps)
            .find(|text| text.chars().count() > Self::LONGEST_TEXT)
        {
            Some(text) => Err(Error::with_help(
                format!("{} is too long", quoted(text)),
                "keep it to 200 characters",
            )),
            None => Ok(()),
        }
    }

    /// Reads the labels as those of a book's casters, and gives them by the casters' names.
    pub(crate) fn of_casters(&self, drafts: &[Draft]) -> Result<BTreeMap<String, String>, Error> {
        let casters = drafts.iter().filter_map(Draft::row_origin);
        let label = |typed: &String| {
            let (whose, text) = typed.split_once('=').unwrap_or((typed, ""));
            let (whose, text) = (folded(whose.trim_start_matches("caster:")), printable(text));
            let is_meant = |it: &&RowOrigin| {
                let file =
                    it.caster_file.iter().flat_map(|file| [file.file_stem(), file.file_name()]);
                folded(&it.caster) == whose
                    || file.flatten().any(|it| folded(&it.to_string_lossy()) == whose)
            };
            let fault = match casters.clone().find(is_meant) {
                Some(it) if !text.trim().is_empty() => {
                    return Ok((it.caster.clone(), shortened(text.trim(), Self::LONGEST_TEXT)));
                }
                Some(_) => ("this is no label".into(), "write CASTER=TEXT".into()),
                None => (
                    "no caster here has this name".into(),
                    "before the =, give the name or the file of a list's caster".into(),
                ),
            };
            Err(Error::in_typed(BadValue, typed, fault))
        };
        Error::gather(self.labels.iter().map(label)).map(BTreeMap::from_iter)
    }

    pub(crate) fn label<'a>(
        &self,
        axes: impl IntoIterator<Item = &'a mut Axis>,
    ) -> Result<(), Error> {
        let mut axes = Vec::from_iter(axes);
        self.labels.iter().try_for_each(|typed| {
            let no_text = || {
                ("this has no `=`".into(), "write KEY=TEXT, or KEY:VALUE=TEXT for a value".into())
            };
            let labelled = typed
                .split_once('=')
                .ok_or_else(no_text)
                .and_then(|(what, text)| label(&mut axes, what, text));
            labelled.map_err(|fault| Error::in_typed(BadValue, typed, fault))
        })
    }
}

/// Gives an axis or one of its values a label. `what` is `KEY` or `KEY:VALUE`.
pub(super) fn label(axes: &mut [&mut Axis], what: &str, text: &str) -> Result<(), Fault> {
    let (key, value) = what.split_once(':').map_or((what, None), |(key, value)| (key, Some(value)));
    let text = printable(text).trim().to_string();
    if !(1..=Look::LONGEST_TEXT).contains(&text.chars().count()) {
        return Err(("this is no label".into(), "give 1 to 200 characters".into()));
    }
    let has_the_key = |axis: &Axis| {
        axis.keys
            .iter()
            .map(ToString::to_string)
            .chain([axis.name()])
            .any(|name| folded(&name) == folded(key))
    };
    if !axes.iter().any(|axis| has_the_key(axis)) {
        let varied = list(axes.iter().map(|axis| axis.name()), "or");
        let fix = if varied.is_empty() {
            "labels are for the keys of a sweep".into()
        } else {
            format!("label {varied}")
        };
        return Err((format!("{} is not varied here", quoted(key)), fix.into()));
    }
    let mut is_used = false;
    for axis in axes.iter_mut().filter(|axis| has_the_key(axis)) {
        match value.map(|value| axis.keys[0].read(value)).transpose()? {
            None => axis.label = Some(text.clone()),
            Some(value) => match axis.values.iter().position(|known| *known == value) {
                Some(step) => _ = axis.value_labels.insert(step, text.clone()),
                None => continue,
            },
        }
        is_used = true;
    }
    is_used
        .then_some(())
        .ok_or_else(|| ("that value is not among those tried".into(), "label one that is".into()))
}
