//! Works out `tune`: the value of a key that brings a figure nearest a target. Curves can be flat or turn back,
//! so every value is tried.

mod book;
mod monotone;

pub(crate) use book::TunedBook;

use super::cells::{IfAllowed, first_allowed};
use super::{Analyst, Estimate};
use crate::error::Error;
use crate::scenario::{Axis, Condition, Draft, Grid, SavedBook, SavedRow, Scenario, Sign};
use serde_json::Value;

pub(crate) struct Tuning {
    pub(crate) draft: Draft,
    /// This is the first cell that the rules allow.
    pub(crate) scenario: Scenario,
    pub(crate) tuned: Axis,
    /// These are the axes of `--for`. With none, there is one row.
    pub(crate) rows_by: Grid,
    /// This grid has the axes of `--for`, and then the tuned one.
    pub(crate) grid: Grid,
    pub(crate) target: Condition,
    pub(crate) rows: Vec<TunedRow>,
    /// This says whether some rows gave up their nearest value, so that the table never turns back.
    pub(crate) is_monotone: bool,
}

pub(crate) struct TunedRow {
    /// There is a figure for each value of the tuned key.
    pub(crate) tried: Vec<IfAllowed<Estimate>>,
    pub(crate) as_written: Option<AsWritten>,
    pub(crate) nearest: Option<usize>,
    /// This says whether the target lies between the least and the most that the values give; or, of a bound,
    /// whether any meets it.
    pub(crate) in_reach: bool,
}

/// This is the key's value without tuning, and the figure that it gives.
pub(crate) struct AsWritten {
    pub(crate) value: Option<Value>,
    pub(crate) figure: Estimate,
}

#[derive(Clone, Copy)]
pub(crate) struct Tried {
    pub(crate) step: usize,
    pub(crate) figure: Estimate,
}

impl Condition {
    /// Gives how far a figure is from this target. One on the wrong side of a bound is further than any on the right side.
    fn miss(&self, figure: &Estimate) -> (bool, f64) {
        let value = figure.value().unwrap_or_default();
        (
            self.sign != Sign::Equal && !self.sign.holds(value, self.amount),
            (value - self.amount).abs(),
        )
    }
}

impl TunedRow {
    fn new(
        tried: Vec<IfAllowed<Estimate>>,
        as_written: Option<AsWritten>,
        target: &Condition,
    ) -> Self {
        let mut row = Self { tried, as_written, nearest: None, in_reach: false };
        // Of values that are equally near, but for rounding, the first wins.
        let nearest = row.figures().reduce(|best, next| {
            let (is_wrong, miss) = target.miss(&best.figure);
            if target.miss(&next.figure) < (is_wrong, miss * (1.0 - 1e-9) - 1e-14) {
                next
            } else {
                best
            }
        });
        row.nearest = nearest.map(|nearest| nearest.step);
        let reach = |end: Tried, side: f64| {
            end.figure.value().unwrap_or_default() + side * end.figure.margin()
        };
        row.in_reach = match (target.sign, row.extremes()) {
            (Sign::Equal, Some([least, most])) => {
                Sign::AtMost.holds(reach(least, -1.0), target.amount)
                    && Sign::AtLeast.holds(reach(most, 1.0), target.amount)
            }
            _ => nearest.is_some_and(|nearest| matches!(target.miss(&nearest.figure), (false, _))),
        };
        row
    }

    /// Gives the rule that forbids its first value, if the rules allow none.
    pub(crate) fn forbidden_by(&self) -> Option<&String> {
        self.tried.first()?.as_ref().err().filter(|_| !self.is_allowed())
    }

    pub(crate) fn is_sampled(&self) -> bool {
        self.figures().any(|tried| tried.figure.margin() > 0.0)
    }

    pub(crate) fn chosen(&self) -> Option<Tried> {
        let step = self.nearest?;
        Some(Tried { step, figure: self.figure(step)? })
    }

    /// Says whether the rules allow any of the values tried.
    pub(crate) fn is_allowed(&self) -> bool {
        self.tried.iter().any(Result::is_ok)
    }

    /// A row that the rules forbid has no target to miss.
    pub(crate) fn is_out_of_reach(&self) -> bool {
        !self.in_reach && self.is_allowed()
    }

    /// Gives the values that are allowed and have a figure.
    pub(crate) fn figures(&self) -> impl Iterator<Item = Tried> + Clone {
        let allowed = (0..self.tried.len())
            .filter_map(|step| Some(Tried { step, figure: self.figure(step)? }));
        allowed.filter(|tried| tried.figure.value().is_some())
    }

    pub(crate) fn extremes(&self) -> Option<[Tried; 2]> {
        let extremes = Estimate::extremes(self.figures().map(|tried| (tried.step, tried.figure)))?;
        Some(extremes.map(|(step, figure)| Tried { step, figure }))
    }

    pub(crate) fn figure(&self, step: usize) -> Option<Estimate> {
        self.tried.get(step)?.as_ref().ok().copied()
    }

    /// Gives the other values that are as near the target, or too nearly so for the samples to tell.
    pub(crate) fn rivals(&self, target: &Condition) -> Vec<usize> {
        let Some(best) = self.chosen() else { return Vec::new() };
        let (is_wrong, miss) = target.miss(&best.figure);
        let is_as_near = |other: &Tried| {
            let noise = other.figure.margin() + best.figure.margin();
            other.step != best.step
                && target.miss(&other.figure) <= (is_wrong, miss * (1.0 + 1e-9) + 1e-14 + noise)
        };
        self.figures().filter(is_as_near).map(|other| other.step).collect()
    }
}

impl Analyst<'_> {
    pub(crate) fn tune(
        &self,
        draft: &Draft,
        tuned: Axis,
        rows_by: Grid,
        target: &str,
    ) -> Result<Tuning, Error> {
        let grid = Grid::new(rows_by.axes.iter().chain([&tuned]).cloned().map(Ok))?;
        let (scenario, target) =
            first_allowed(draft, &grid, |cell| Condition::target(target, &cell.ritual.sheet))?;
        let measure = &target.measure;
        let analyst = self.deciding().only(measure);
        let tried = analyst.cells(
            draft,
            grid.len(),
            |cell| grid.settings(cell),
            |_, results| results.measure(measure),
        )?;
        let as_written = analyst.cells(
            draft,
            rows_by.len(),
            |row| rows_by.settings(row),
            |scenario, results| AsWritten {
                value: scenario.value(&tuned.keys[0]),
                figure: results.measure(measure),
            },
        )?;
        let rows = tried.chunks(tuned.values.len()).zip(as_written);
        let rows = rows
            .map(|(tried, as_written)| TunedRow::new(tried.to_vec(), as_written.ok(), &target))
            .collect();
        Ok(Tuning {
            draft: draft.clone(),
            scenario,
            tuned,
            rows_by,
            grid,
            target,
            rows,
            is_monotone: false,
        })
    }
}

impl Tuning {
    pub(crate) fn is_met(&self) -> bool {
        !self.rows.iter().any(TunedRow::is_out_of_reach) && self.rows.iter().any(|row| row.in_reach)
    }

    /// Gives each row with its nearest value, to be saved.
    pub(crate) fn saved(&self) -> SavedBook {
        let row = |(place, row): (usize, &TunedRow)| {
            let tuned = row.nearest.into_iter().flat_map(|step| self.tuned.settings(step));
            let settings = Vec::from_iter(self.rows_by.settings(place).into_iter().chain(tuned));
            let name = [self.draft.name(), self.rows_by.in_words(place)].join(", ");
            let name = name.trim_end_matches(", ").into();
            SavedRow { name, origin: self.draft.clone(), drafts: vec![self.draft.with(&settings)] }
        };
        let rows = self.rows.iter().enumerate().filter(|(_, row)| row.is_allowed()).map(row);
        SavedBook { rows: rows.collect(), casters: Vec::new(), keeps_its_keys: true }
    }

    /// Gives the rows in reach that have the least and the greatest value.
    pub(crate) fn range(&self) -> Option<[(usize, Tried); 2]> {
        let in_reach = self.rows.iter().enumerate().filter(|(_, row)| row.in_reach);
        let chosen = in_reach.filter_map(|(place, row)| Some((place, row.chosen()?)));
        let order = self.tuned.ranks();
        let least = chosen.clone().min_by_key(|(_, tried)| order[tried.step])?;
        Some([least, chosen.min_by_key(|(_, tried)| std::cmp::Reverse(order[tried.step]))?])
    }
}
