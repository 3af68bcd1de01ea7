//! Reads a sweep's `KEY=VALUES` as an axis, and numbers the cells of the grid that several axes
//! span.

use super::values::{SpannedValue, text_of};
use super::{Address, Setting};
use crate::error::DiagnosticKind::{BadValue, UnknownKey};
use crate::error::{Error, Fault};
use crate::keys::DIE_SIDES;
use crate::keys::{Shape, label, number_value, spelling};
use crate::systems::RuleSet;
use crate::words::{number, quoted, significant};
use serde_json::Value;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use toml::de::DeValue;

const MOST_CELLS: usize = Grid::MOST_CELLS;

/// An axis is one key, or several that move together, and the values to try.
#[derive(Clone, Debug)]
pub(crate) struct Axis {
    pub(crate) keys: Vec<Address>,
    pub(crate) values: Vec<Value>,
    /// These are the author's words for the key, and for some of its steps.
    pub(super) label: Option<String>,
    pub(super) value_labels: BTreeMap<usize, String>,
}

/// These are the steps along the bottom of a chart.
#[derive(Clone)]
pub(crate) struct Across {
    pub(crate) heading: String,
    pub(crate) labels: Vec<String>,
    /// The steps lie at these numbers, unless they are only names.
    pub(crate) numbers: Option<Vec<f64>>,
}

impl Across {
    pub(crate) fn names(labels: impl IntoIterator<Item = String>) -> Self {
        Self { heading: String::new(), labels: labels.into_iter().collect(), numbers: None }
    }
}

impl Axis {
    pub(crate) fn parse(rule_set: &RuleSet, typed: &str) -> Result<Self, Error> {
        let no_values =
            || ("this has no `=`".into(), "write KEY=VALUES, as in plan.tries=1..5".into());
        let axis = typed
            .split_once('=')
            .ok_or_else(no_values)
            .and_then(|(keys, values)| Self::new(rule_set, keys, &split(values)));
        let mut keys = typed.split('=').take(1).flat_map(|keys| keys.split('+'));
        let is_unknown = keys.any(|key| Address::resolve(rule_set, key).is_err());
        axis.map_err(|fault| {
            Error::in_typed(if is_unknown { UnknownKey } else { BadValue }, typed, fault)
        })
    }

    /// Reads an entry of a file, whose whole `text` is given.
    pub(super) fn of_an_entry(
        rule_set: &RuleSet,
        keys: &str,
        typed: &SpannedValue,
        text: &str,
    ) -> Result<Self, Fault> {
        let written = |item: &SpannedValue| match item.get_ref() {
            DeValue::Array(_) | DeValue::Table(_) => text[item.span()].to_string(),
            plain => text_of(plain),
        };
        match typed.get_ref() {
            DeValue::Array(items) => {
                let items: Vec<String> = items.iter().map(written).collect();
                Self::new(rule_set, keys, &items.iter().map(String::as_str).collect::<Vec<_>>())
            }
            _ => Self::new(rule_set, keys, &split(&written(typed))),
        }
    }

    /// Each of `items` is a value or a range.
    pub(super) fn new(rule_set: &RuleSet, keys: &str, items: &[&str]) -> Result<Self, Fault> {
        let keys = keys
            .split('+')
            .map(|key| Address::resolve(rule_set, key))
            .collect::<Result<Vec<_>, _>>()?;
        let mut typed = Vec::new();
        for item in items.iter().map(|item| item.trim()).filter(|item| !item.is_empty()) {
            refuse_lookalike(&keys[0], item)?;
            match item.split_once("..").filter(|_| !item.starts_with(['"', '\'', '[', '{'])) {
                Some((first, rest)) => typed.extend(range(&keys[0], first, rest)?),
                None => typed.push(item.to_string()),
            }
            if typed.len() > MOST_CELLS {
                return Err(too_many(typed.len() as f64));
            }
        }
        let values = typed.iter().map(|item| keys[0].read(item)).collect::<Result<Vec<_>, _>>()?;
        let mut seen = std::collections::HashSet::new();
        if let Some(repeated) = values.iter().find(|value| !seen.insert(*value)) {
            return Err((
                format!("{} is listed twice", quoted(&label(repeated))),
                "list each value once".into(),
            ));
        }
        if values.is_empty() {
            return Err((
                "there are no values".into(),
                "give a range such as 1..10, or a list such as 1,2,5".into(),
            ));
        }
        for (earlier, key) in keys.iter().enumerate().skip(1) {
            once_each(&keys[..earlier], key)?;
            if typed.iter().zip(&values).any(|(item, value)| key.read(item).as_ref() != Ok(value)) {
                let fix = format!(
                    "keys joined by + get the same values, and it takes {}",
                    key.shape().described()
                );
                return Err((format!("not all of these values suit `{key}`"), fix.into()));
            }
        }
        Ok(Self { keys, values, label: None, value_labels: BTreeMap::new() })
    }

    /// Gives values that span what a key takes within a range: each of a few, or else some that grow by 5%.
    pub(crate) fn spanning(key: Address, within: RangeInclusive<f64>) -> Option<Self> {
        const FARTHEST: f64 = 1e9;
        let numbers = |low: f64, high: f64, are_whole: bool| {
            let (low, high) = (low.max(*within.start()), high.min(*within.end()));
            let small = (0..=100).map(|it| f64::from(it) / if are_whole { 1.0 } else { 1000.0 });
            let sizes = small.chain(growing(0.1, FARTHEST, 0.05, are_whole));
            let all = sizes.flat_map(|size| [size, 0.0 - size]).chain([low, high]);
            let mut all =
                Vec::from_iter(all.filter(|it| (low..=high).contains(it) && it.abs() <= FARTHEST));
            all.retain(|it| {
                if are_whole {
                    it.fract() == 0.0
                } else {
                    it.abs() >= 0.1 || (it * 100.0).fract() == 0.0
                }
            });
            all.sort_by(f64::total_cmp);
            all.dedup();
            all.into_iter().map(number_value).collect()
        };
        let values = match key.shape() {
            Shape::Whole(range) | Shape::Count(range) => {
                numbers(*range.start() as f64, *range.end() as f64, true)
            }
            Shape::Number { range, .. } => numbers(*range.start(), *range.end(), false),
            Shape::Chance => (0..=100).map(|it| number_value(f64::from(it) / 100.0)).collect(),
            shape @ (Shape::Switch | Shape::Die | Shape::OneOf(_) | Shape::Choice(_)) => {
                shape.extremes()
            }
            _ => return None,
        };
        Some(Self { keys: vec![key], values, label: None, value_labels: BTreeMap::new() })
            .filter(|it| !it.values.is_empty())
    }

    pub(super) fn shares_a_key<'a>(&self, others: impl Iterator<Item = &'a Self>) -> bool {
        others.flat_map(|it| &it.keys).any(|other| self.keys.iter().any(|key| other.overlaps(key)))
    }

    /// Refuses this axis if it sets a key that one of the `others` sets too.
    pub(crate) fn refuse_if_among<'a>(
        &self,
        others: impl Iterator<Item = &'a Self>,
    ) -> Result<(), Error> {
        match self.shares_a_key(others) {
            true => Err(Error::with_help(
                format!("`{}` is varied twice", self.name()),
                "vary each key once",
            )),
            false => Ok(()),
        }
    }

    pub(crate) fn name(&self) -> String {
        self.keys.iter().map(Address::to_string).collect::<Vec<_>>().join("+")
    }

    pub(crate) fn in_words(&self) -> String {
        self.label
            .clone()
            .unwrap_or_else(|| crate::words::list(self.keys.iter().map(Address::in_words), "and"))
    }

    /// Gives the heading of a table's column, or of a chart's axis.
    pub(crate) fn heading(&self) -> String {
        crate::words::capitalised(&self.in_words())
    }

    pub(crate) fn step_in_words(&self, step: usize) -> String {
        self.value_label(step)
            .unwrap_or_else(|| self.keys[0].setting_in_words(&self.in_words(), &self.values[step]))
    }

    pub(crate) fn value_label(&self, step: usize) -> Option<String> {
        self.value_labels.get(&step).cloned()
    }

    pub(crate) fn value_in_words(&self, step: usize) -> String {
        self.value_label(step).unwrap_or_else(|| self.keys[0].value_in_words(&self.values[step]))
    }

    pub(crate) fn across(&self) -> Across {
        let numbers = self.numbers().filter(|_| self.value_labels.is_empty());
        Across { heading: self.heading(), labels: self.labels(), numbers }
    }

    pub(crate) fn settings(&self, step: usize) -> impl Iterator<Item = Setting> {
        self.keys.iter().map(move |key| key.to(self.values[step].clone()))
    }

    pub(crate) fn labels(&self) -> Vec<String> {
        let label = |step: usize| match &self.values[step] {
            Value::Bool(_) => crate::words::capitalised(&self.step_in_words(step)),
            _ => self.value_in_words(step),
        };
        (0..self.values.len()).map(label).collect()
    }

    /// Gives the steps from the least value to the greatest; names stay as they were listed.
    pub(crate) fn rising_steps(&self) -> Vec<usize> {
        let mut steps = Vec::from_iter(0..self.values.len());
        if let Some(numbers) = self.numbers() {
            steps.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b]));
        }
        steps
    }

    /// Gives each step's place among [`Self::rising_steps`].
    pub(crate) fn ranks(&self) -> Vec<usize> {
        let mut ranks = vec![0; self.values.len()];
        self.rising_steps().into_iter().enumerate().for_each(|(rank, step)| ranks[step] = rank);
        ranks
    }

    /// Gives the values, if they are all numbers.
    pub(crate) fn numbers(&self) -> Option<Vec<f64>> {
        self.values.iter().map(Value::as_f64).collect()
    }
}

/// Refuses a value that was meant otherwise: `1-30` and `1 to 30` are meant as ranges, and the
/// `000` of `1,000` is no value of its own.
fn refuse_lookalike(key: &Address, item: &str) -> Result<(), Fault> {
    if item.len() == 3 && item.starts_with('0') && item.bytes().all(|byte| byte.is_ascii_digit()) {
        let message = format!("`{item}` looks like the end of a number with a comma in it");
        return Err((message, "commas part the values, so write 1000 for 1,000".into()));
    }
    let ends = [" to ", "-", "–", "…"].iter().filter_map(|dash| item.split_once(dash));
    let mut ends = ends.filter(|(first, last)| key.read(first).is_ok() && key.read(last).is_ok());
    match ends.next().filter(|_| key.read(item).is_err()) {
        Some((first, last)) => Err((
            "a range has two dots between its ends".into(),
            format!("write {}..{}", first.trim(), last.trim()).into(),
        )),
        None => Ok(()),
    }
}

fn once_each(earlier: &[Address], key: &Address) -> Result<(), Fault> {
    match earlier.iter().any(|other| other.overlaps(key)) {
        true => Err((format!("`{key}` is varied twice"), "vary each key once".into())),
        false => Ok(()),
    }
}

fn too_many(cells: f64) -> Fault {
    let cells = if cells < 1e15 { number(cells) } else { format!("{cells:.0e}") };
    (
        format!("that makes {cells} cells, and the limit is 100,000"),
        "narrow a range, or take larger steps, as in 1..1000:10".into(),
    )
}

/// Splits some values at the commas that are not inside brackets.
fn split(values: &str) -> Vec<&str> {
    let mut depth = 0;
    let items = values.split(|c| {
        depth += i32::from(matches!(c, '[' | '{')) - i32::from(matches!(c, ']' | '}'));
        c == ',' && depth == 0
    });
    items.collect()
}

/// Reads `first..last` or `first..last:step`, with both ends included.
fn range(key: &Address, first: &str, rest: &str) -> Result<Vec<String>, Fault> {
    let (last, step) = rest.split_once(':').map_or((rest, None), |(last, step)| (last, Some(step)));
    let last = last.strip_prefix('=').unwrap_or(last);
    if first.trim().is_empty() || last.trim().is_empty() || last.starts_with('.') {
        return Err((
            "a range needs both its ends, with two dots between".into(),
            "write it as 10..30".into(),
        ));
    }
    let (from, to) = (key.read(first)?, key.read(last)?);
    let backward = || {
        (
            "the range runs backward".to_string(),
            format!("write {}..{}", label(&to), label(&from)).into(),
        )
    };

    let ladder: Vec<Value> = match key.shape() {
        Shape::Choice(names) => names.iter().map(|name| name.as_str().into()).collect(),
        Shape::OneOf(numbers) => numbers.iter().map(|&number| number.into()).collect(),
        Shape::Die if step.is_none() => DIE_SIDES.map(Value::from).into(),
        _ => Vec::new(),
    };
    if let [Some(from), Some(to)] =
        [&from, &to].map(|end| ladder.iter().position(|rung| rung == end))
    {
        let rungs = ladder.get(from..=to).filter(|_| from <= to).ok_or_else(backward)?;
        return match step {
            None => Ok(rungs.iter().map(label).collect()),
            Some(_) => Err(("this key has no steps".into(), "list its values with commas".into())),
        };
    }

    let (Some(low), Some(high)) = (from.as_f64(), to.as_f64()) else {
        return Err((format!("`{key}` has no ranges"), "list its values with commas".into()));
    };
    if low > high {
        return Err(backward());
    }
    let is_of_chances =
        matches!(key.shape(), Shape::Chance) || first.contains('%') || last.contains('%');
    let share = step.filter(|step| step.trim_end().ends_with('%') && !is_of_chances);
    // From 0, a step of 10% is 0.1 if that makes few values, as it does in `0..1:10%`.
    let grows = |&share: &f64| share > 0.0 && (low > 0.0 || low == 0.0 && high / share > 100.5);
    if let Some(share) = share.and_then(spelling::fraction).filter(grows) {
        let values = growing(low, high, share, !matches!(key.shape(), Shape::Number { .. }));
        return Ok(values.into_iter().map(typed_plainly).collect());
    }
    spelling::refuse_a_grouping_point(step.unwrap_or_default(), |large| large <= high - low)?;
    let step = match step {
        Some(step) => spelling::fraction(step).filter(|step| *step > 0.0),
        None => (low == high || (high - low).fract() == 0.0 || high - low > 1.0).then_some(1.0),
    };
    let step = step.ok_or_else(|| {
        (
            "the range needs a step above 0".to_string(),
            "write it as 0..0.5:0.1, with decimal points: commas part the values".into(),
        )
    })?;
    // The nudge and the rounding keep 0.1 + 0.2 at 0.3.
    let steps = ((high - low) / step + 1e-9).floor();
    if steps >= MOST_CELLS as f64 {
        return Err(too_many(steps + 1.0));
    }
    let value = |n: usize| match (low + n as f64 * step).min(high) {
        whole if whole.fract() == 0.0 => label(&number_value(whole)),
        other => significant(other, 12).to_string(),
    };
    Ok((0..=steps as usize).map(value).collect())
}

/// Gives numbers from `low` to `high` that grow by a share, rounded to two digits between the ends.
fn growing(low: f64, high: f64, share: f64, are_whole: bool) -> Vec<f64> {
    // Any smaller share gives every number of two digits too.
    let factor = 1.0 + share.max(0.005);
    let exact = std::iter::successors(Some(if low > 0.0 { low } else { 1.0 }), |value| {
        Some(value * factor)
    })
    .take_while(|&it| it < high);
    let rounded = exact
        .map(|value| if are_whole { significant(value, 2).round() } else { significant(value, 2) });
    let between = rounded.filter(|&value| low < value && value < high);
    let mut values = Vec::from_iter([low].into_iter().chain(between).chain([high]));
    values.dedup();
    values
}

/// Writes a number so that its point cannot be taken to set off thousands.
fn typed_plainly(number: f64) -> String {
    label(&number_value(number)) + if number.fract() == 0.0 { "" } else { "0000" }
}

/// A grid has every combination of some axes' values. The last axis moves fastest.
#[derive(Clone, Debug, Default)]
pub(crate) struct Grid {
    pub(crate) axes: Vec<Axis>,
}

impl Grid {
    pub(crate) const MOST_CELLS: usize = 100_000;

    pub(crate) fn new(axes: impl IntoIterator<Item = Result<Axis, Error>>) -> Result<Self, Error> {
        let mut grid = Self::default();
        for axis in axes {
            let axis = axis?;
            let name = axis.name();
            grid.push(axis).map_err(|fault| Error::in_typed(BadValue, &name, fault))?;
        }
        Ok(grid)
    }

    pub(super) fn push(&mut self, axis: Axis) -> Result<(), Fault> {
        for key in &axis.keys {
            self.axes.iter().try_for_each(|earlier| once_each(&earlier.keys, key))?;
        }
        let cells = self.len() as f64 * axis.values.len() as f64;
        if cells > MOST_CELLS as f64 {
            return Err(too_many(cells));
        }
        self.axes.push(axis);
        Ok(())
    }

    pub(crate) fn len(&self) -> usize {
        self.axes.iter().map(|axis| axis.values.len()).product()
    }

    /// Gives the keys of all its axes, as they are typed.
    pub(crate) fn keys(&self) -> impl Iterator<Item = String> {
        self.axes.iter().flat_map(|axis| &axis.keys).map(Address::to_string)
    }

    pub(crate) fn varies(&self, key: &str) -> bool {
        self.keys().any(|varied| varied == key)
    }

    /// Says whether it varies this key, or a part of it.
    pub(crate) fn overlaps(&self, key: &str) -> bool {
        self.axes.iter().flat_map(|axis| &axis.keys).any(|varied| varied.is_at_or_below(key))
    }

    /// Gives how many cells apart two neighbouring values of an axis are.
    pub(crate) fn stride(&self, axis: usize) -> usize {
        self.axes[axis + 1..].iter().map(|later| later.values.len()).product()
    }

    /// Gives which of an axis's values a cell has.
    pub(crate) fn step(&self, cell: usize, axis: usize) -> usize {
        cell / self.stride(axis) % self.axes[axis].values.len()
    }

    pub(crate) fn settings(&self, cell: usize) -> Vec<Setting> {
        self.axes
            .iter()
            .enumerate()
            .flat_map(|(number, axis)| axis.settings(self.step(cell, number)))
            .collect()
    }

    /// Words a cell, as in `rank 8, simple, 2 tries`.
    pub(crate) fn in_words(&self, cell: usize) -> String {
        let steps = self
            .axes
            .iter()
            .enumerate()
            .map(|(number, axis)| axis.step_in_words(self.step(cell, number)));
        steps.collect::<Vec<_>>().join(", ")
    }

    /// Gives a cell's settings as they are typed, as in `caster.rank=8, ritual.complexity=simple`.
    pub(crate) fn label(&self, cell: usize) -> String {
        self.settings(cell).iter().map(Setting::to_string).collect::<Vec<_>>().join(", ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(system: &str, typed: &str) -> Result<String, String> {
        let axis = Axis::parse(crate::systems::registry::named(system).unwrap(), typed);
        axis.map(|axis| axis.labels().join(" ")).map_err(|error| error.to_string())
    }

    #[test]
    fn ranges_include_both_ends() {
        for (system, typed, expected) in [
            ("true20", "caster.ability=-1..+2,5", "-1 0 1 2 5"),
            ("true20", "situation.distraction_chance=0..0.3:0.1", "0 0.1 0.2 0.3"),
            ("true20", "situation.distraction_chance=0%..100%:25%", "0 0.25 0.5 0.75 1"),
            ("true20", "Ritual.Complexity=Simple..complex", "simple moderate complex"),
            ("true20", "ritual.challenges=none,fast+careful,[fast]", "none fast+careful fast"),
            ("tier", "ritual.price=10..30:25%", "10 12 16 20 24 30"),
            ("true20", "caster.rank=1..6:40%", "1 2 3 4 5 6"),
            ("tier", "caster.skill_die+caster.attribute_die=d8..d20", "d8 d10 d12 d20"),
        ] {
            assert_eq!(values(system, typed).as_deref(), Ok(expected), "{typed}");
        }
    }

    #[test]
    fn a_bad_range_is_refused_with_its_fix() {
        for (typed, fix) in [
            ("caster.rank=9..3", "write 3..9"),
            ("caster.rank=", "no values"),
            ("caster.rank=1-30", "write 1..30"),
            ("caster.ability=-2 to 3", "write -2..3"),
            ("rules.silver_at_cost_10=500,1,000", "write 1000"),
            ("rules.materials_lost=0..1", "a key of tier"),
            ("caster.rank=1..", "both its ends"),
            ("caster.rank=1..9:0", "step above 0"),
            ("caster.rank=1..9:1e-300", "limit is 100,000"),
            ("caster.rnak=1..9", "did you mean `caster.rank`?"),
            ("rank=1..9", "as `caster.rank`"),
            ("caster.rank+caster.rank=1", "twice"),
        ] {
            let message = values("true20", typed).unwrap_err();
            assert!(message.contains(fix), "{typed}: {message}");
        }
    }
}
