//! Makes a campaign's sheet from the sheets of its steps.

use super::{Campaign, Step};
use crate::engine::{Fact, Metric, Outcome, Plan, Sheet};
use crate::words::{count, list, own_name, person, quoted};

/// A step's line among the campaign's facts quotes so many of the step's own.
const FACTS_OF_A_STEP: usize = 3;

fn distinct<T>(all: impl Iterator<Item = T>, are_alike: impl Fn(&T, &T) -> bool) -> Vec<T> {
    all.fold(Vec::new(), |mut kept, item| {
        kept.extend(kept.iter().all(|known| !are_alike(known, &item)).then_some(item));
        kept
    })
}

/// Gives a step's loss as the campaign lists it, apart from any outcome of its own that has the
/// same name.
pub(super) fn as_listed(loss: &Outcome) -> Outcome {
    let is_a_namesake = |own: &Outcome| own.name() == loss.name() && own != loss;
    if ![Outcome::COMPLETED, Outcome::SKIPPED].into_iter().any(is_a_namesake) {
        return loss.clone();
    }
    Outcome::new(&own_name(loss.name()), loss.meaning(), loss.tone())
}

pub(super) fn losses(steps: &[Step]) -> Vec<Outcome> {
    let own = steps
        .iter()
        .flat_map(|step| &step.sheet.outcomes)
        .filter(|outcome| !outcome.is_success())
        .map(as_listed);
    let fell_short =
        steps.iter().any(|step| step.plan.successes > 1).then_some(Outcome::FELL_SHORT);
    let common = fell_short.into_iter().chain([Outcome::SKIPPED]).cloned();
    distinct(own.chain(common), |one, other| one.name() == other.name())
}

/// Gives a campaign's sheet, and a plan that has the tries and successes of all steps together.
pub(super) fn of(Campaign { steps, played, losses, party, .. }: &Campaign) -> (Sheet, Plan) {
    let first = &steps[0].sheet;
    let metrics = steps.iter().flat_map(|step| &step.sheet.metrics[2..]);
    let mut metrics = distinct(metrics, |one, other| one.slot() == other.slot());
    metrics.sort_by_key(|metric| metric.slot());
    metrics.push(Metric::STEPS_WON);
    let mut sheet = Sheet::new(&first.system);
    sheet.metrics.extend(metrics.into_iter().cloned());
    sheet.outcomes = [Outcome::COMPLETED].into_iter().chain(losses.iter()).cloned().collect();
    sheet.price.clone_from(&first.price);
    sheet.own_tolls.clone_from(&first.own_tolls);
    sheet.alternative.clone_from(&first.alternative);
    sheet.foe_is_open_ended = steps.iter().any(|step| step.sheet.foe_is_open_ended);
    sheet.rule_notes.clone_from(&first.rule_notes);
    let notes =
        steps.iter().flat_map(|step| step.sheet.success_note.iter().chain(&step.sheet.notes));
    sheet.notes = distinct(notes.cloned(), String::eq);
    sheet.clock.clone_from(&first.clock);
    sheet.levels = steps[0].script.levels();

    for (number, step) in (1..).zip(steps.iter()) {
        let facts = step
            .sheet
            .facts
            .iter()
            .take(FACTS_OF_A_STEP)
            .map(|fact| format!("; {}: {}", fact.name(), fact.value()));
        let times = if step.repeat > 1 {
            format!(", {}", count(step.repeat as f64, "times"))
        } else {
            String::new()
        };
        let caster = party.get(step.caster).map(|name| format!(", cast by {}", person(name)));
        sheet.facts.push(Fact::new(
            format!("step.{number}"),
            format!(
                "{}{times}{}{}",
                step.name,
                caster.unwrap_or_default(),
                String::from_iter(facts)
            ),
        ));
        sheet.warnings.extend(
            step.sheet.warnings.iter().map(|warning| format!("in step {number}, {warning}")),
        );
        sheet.checkpoints.extend((1..=step.repeat).map(|time| {
            if step.repeat > 1 { format!("{} ({time})", step.name) } else { step.name.clone() }
        }));
    }
    let recurs = |&at: &usize| {
        let Step { ritual, caster, .. } = steps[at];
        let mut before = steps[..at].iter().filter(|other| other.caster == caster);
        before.next_back().is_some_and(|last| last.ritual != ritual)
            && before.any(|other| other.ritual == ritual)
            && steps[at].script.has_a_between_tries()
            && !steps[at].script.waits_between_tries()
    };
    let recurring = list(
        (0..steps.len()).filter(recurs).map(|at| quoted(&steps[at].name).replace('`', "\"")),
        "and",
    );
    sheet.notes.extend((!recurring.is_empty()).then(|| format!("between_tries() is not played before {recurring}, which follows other steps. If it stands for a wait, say so with wait(minutes).")));

    let total = |of: fn(&Plan) -> u32| played.iter().map(|&place| of(&steps[place].plan)).sum();
    (
        sheet,
        Plan {
            tries: total(|plan| plan.tries),
            successes: total(|plan| plan.successes),
            ..Plan::default()
        },
    )
}
