//! Makes a population's sheet from those of its members.

use super::{Draw, Population};
use crate::engine::{Fact, Outcome, Sheet, Term};
use crate::error::Fault;
use crate::keys::number_value;
use crate::words::{count, list};
use serde_json::Value;
use std::collections::HashMap;

/// A fact lists up to this many of its values, and a sheet as many notes that only some members have.
const MOST_LISTED: usize = 4;

/// Each member's sheet comes with its share of the trials.
type Sheets<'a> = [(f64, &'a Sheet)];

/// Gives the sheet, and the names of the facts that differ between members. The first member's
/// outcomes keep their places.
pub(super) fn of(population: &Population, all: &Sheets) -> Result<(Sheet, Vec<String>), Fault> {
    let (mut sheet, each) = (all[0].1.clone(), || all.iter().map(|(_, sheet)| *sheet));
    for own in each() {
        add_new(&mut sheet.metrics, &own.metrics, |one, other| one.slot() == other.slot());
        if let Some(metric) = own.metrics.iter().find(|&it| sheet.metric(it) != Some(it)) {
            let why = format!("the members count {} in different units", metric.name());
            return Err((why, "give each unit a scenario of its own".into()));
        }
        add_new(&mut sheet.outcomes, &own.outcomes, |one, other| one.name() == other.name());
        add_new(&mut sheet.own_tolls, &own.own_tolls, PartialEq::eq);
        add_new(&mut sheet.signed, &own.signed, PartialEq::eq);
        add_new(&mut sheet.halts, &own.halts, |one, other| one.why == other.why);
        sheet.implied.retain(|it| own.implied.contains(it));
        sheet.once_learned.take_if(|it| own.once_learned.as_ref() != Some(it));
        sheet.alternative = sheet.alternative.take().or_else(|| own.alternative.clone());
        sheet.foe_is_open_ended |= own.foe_is_open_ended;
        sheet.is_played_best |= own.is_played_best;
        if own.checkpoints.len() > sheet.checkpoints.len() {
            sheet.checkpoints.clone_from(&own.checkpoints);
        }
    }
    sheet.metrics.sort_by_key(|metric| metric.slot());
    add_new(&mut sheet.outcomes, std::slice::from_ref(Outcome::NOT_ALLOWED), |a, b| {
        a.name() == b.name()
    });
    sheet.success_note =
        remarks(all, |it| it.success_note.as_slice(), "For some members: ").into_iter().next();
    sheet.notes = remarks(all, |it| &it.notes, "For some members: ");
    sheet.warnings = remarks(all, |it| &it.warnings, "for some members, ");
    sheet.rule_notes.insert(0, description(population));
    if each().any(|own| own.checkpoints.len() < sheet.checkpoints.len()) {
        sheet.rule_notes.push("Some members have fewer steps than the longest campaign, which is the one counted here.".into());
    }
    let varying = merge_the_facts(&mut sheet, all);
    Ok((sheet, varying))
}

fn add_new<T: Clone>(known: &mut Vec<T>, more: &[T], are_alike: impl Fn(&T, &T) -> bool) {
    for item in more {
        if !known.iter().any(|it| are_alike(it, item)) {
            known.push(item.clone());
        }
    }
}

fn description(Population { draws, members, .. }: &Population) -> String {
    let each = Vec::from_iter(draws.iter().map(Draw::in_words)).join("; ");
    format!(
        "Each trial draws one of a population of {}: {each}.",
        count(members.len() as f64, "members")
    )
}

/// Gives the remarks that all members have, and then a few that only some have, after `of_some`.
fn remarks(all: &Sheets, of: impl Fn(&Sheet) -> &[String], of_some: &str) -> Vec<String> {
    let (mut having, mut in_order) = (HashMap::<&String, usize>::new(), Vec::new());
    for remark in all.iter().flat_map(|(_, sheet)| of(sheet)) {
        let members = having.entry(remark).or_default();
        in_order.extend((*members == 0).then_some(remark));
        *members += 1;
    }
    let (common, others): (Vec<_>, Vec<_>) =
        in_order.into_iter().partition(|it| having[it] >= all.len());
    let others = others.into_iter().take(MOST_LISTED).map(|remark| format!("{of_some}{remark}"));
    common.into_iter().cloned().chain(others).collect()
}

/// Gives a number's mean over the members who are allowed, unless one of them lacks it.
fn mean(all: &Sheets, number: impl Fn(&Sheet) -> Option<f64>) -> Option<f64> {
    let first = number(all[0].1)?;
    let above = all.iter().map(|(share, sheet)| Some(share * (number(sheet)? - first)));
    Some(first + above.sum::<Option<f64>>()? / all.iter().map(|(share, _)| share).sum::<f64>())
}

/// A fact that is a number becomes its mean. This gives the names of those that differ.
fn merge_the_facts(sheet: &mut Sheet, all: &Sheets) -> Vec<String> {
    let mut varying = Vec::new();
    sheet.terms.retain_mut(|Term { name, figure, unit }| {
        let of = |own: &Sheet| {
            Some(own.terms.iter().find(|it| it.name == *name && it.unit == *unit)?.figure)
        };
        let differs = all.iter().any(|(_, own)| of(own) != Some(*figure));
        varying.extend(differs.then(|| Term::slug_of(name)));
        mean(all, of).map(|mean| *figure = mean).is_some()
    });
    for (place, (name, value)) in sheet.fact_values.iter_mut().enumerate() {
        if all.iter().any(|(_, own)| own.fact_values[place].1 != *value) {
            *value = mean(all, |own| own.fact_values[place].1.as_f64())
                .map_or(Value::Null, number_value);
            varying.push(name.clone());
        }
    }
    all.iter()
        .for_each(|(_, own)| add_new(&mut sheet.facts, &own.facts, |a, b| a.name() == b.name()));
    for fact in &mut sheet.facts {
        let values = all
            .iter()
            .map(|(_, own)| Some(own.facts.iter().find(|it| it.name() == fact.name())?.value()));
        if values.clone().any(|value| value != Some(fact.value())) {
            // The working stands after the figure, and would be too long for all members.
            let mut figures = Vec::new();
            for value in
                values.map(|value| value.map_or("none", |it| it.split(" = ").next().unwrap_or(it)))
            {
                figures.extend(
                    (figures.len() <= MOST_LISTED && !figures.contains(&value)).then_some(value),
                );
            }
            figures.get_mut(MOST_LISTED).into_iter().for_each(|last| *last = "another");
            let by_member = if figures.len() > 1 { "by member, " } else { "" };
            *fact = Fact::new(fact.name().into(), format!("{by_member}{}", list(figures, "or")));
        }
    }
    varying
}
