//! Turns what a check found of one scenario into a line of patch notes.

use super::{CheckStatus, Finding, MovedFigure};
use crate::analysis::Estimate;
use crate::analysis::book::EntryNames;
use crate::analysis::patch_notes::{FigureMove, PatchLine};
use crate::engine::{NamedFigure, Unit};
use crate::scenario::{Measure, Scenario};
use std::sync::Arc;

/// A baseline may have a figure that today's ritual has not, and then only its name is known.
fn figure_move(moved: &MovedFigure, scenario: Option<&Scenario>) -> FigureMove {
    let by_its_name = || {
        let unit = if moved.is_chance { Unit::Chance } else { Unit::Of("") }.into();
        Measure::Fact(Arc::new(NamedFigure {
            name: moved.name.clone(),
            label: moved.name.clone(),
            unit,
        }))
    };
    let measure = scenario
        .and_then(|it| Measure::parse(&moved.name, &it.ritual.sheet).ok())
        .unwrap_or_else(by_its_name);
    let is_undefined = matches!(measure, Measure::Own(_));
    let estimate = |value: f64| match value.is_finite() {
        true => Estimate::exactly(value),
        false => Estimate { is_undefined, ..Estimate::default() },
    };
    FigureMove {
        before: moved.old.map(estimate),
        after: moved.new.map(estimate),
        measure,
        has_moved: true,
    }
}

/// There is no scenario for a finding that is missing from this run.
pub(super) fn line(finding: &Finding, scenario: Option<&Scenario>) -> PatchLine {
    let name = || finding.name.clone();
    let listed = scenario.map(|it| EntryNames::of(&it.draft)).filter(|it| !it.caster.is_empty());
    let moves = finding.cells.first().map_or(&[][..], |itself| &itself.moves);
    PatchLine {
        names: listed.unwrap_or_else(|| EntryNames {
            scenario: name(),
            ritual: name(),
            caster: String::new(),
        }),
        price: scenario.map(|it| Measure::price(&it.ritual.sheet)),
        figures: moves.iter().map(|moved| figure_move(moved, scenario)).collect(),
        keys: finding.changed_keys.clone(),
        remark: remark(finding),
        is_news: finding.standing() != CheckStatus::Unchanged
            || finding.renamed_from.is_some()
            || !finding.broken.is_empty(),
    }
}

fn remark(finding: &Finding) -> String {
    let (standing, cells) = (finding.standing(), finding.moved_cells().count());
    let remarks = [
        matches!(standing, CheckStatus::New | CheckStatus::Missing).then(|| standing.name().into()),
        finding
            .renamed_from
            .as_ref()
            .map(|old| format!("renamed from {}", crate::words::shortened(old, 60))),
        (!finding.broken.is_empty()).then(|| "breaks what it expects".into()),
        (cells > 0 && standing == CheckStatus::Changed)
            .then(|| format!("{cells} of {} cells moved", finding.cells.len() - 1)),
    ];
    Vec::from_iter(remarks.into_iter().flatten()).join(", ")
}
