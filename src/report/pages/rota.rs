//! Describes the answer of `best` for a party: who casts what, and what that gains.

use super::phrases::only_if;
use crate::analysis::best::{Combination, Rota, Search};
use crate::engine::Unit;
use crate::report::document::Block;
use crate::report::figures::{self, heading};
use crate::report::formats::json;
use crate::report::table::Table;
use crate::words::{abridged, count, list, person};
use serde_json::{Value, json};

impl Rota {
    fn all_to_the_strongest(&self) -> String {
        let whose = only_if(self.strongest_is_helped, " that the rules allow them");
        format!("giving {}, the strongest, every open step{whose}", self.strongest.0)
    }

    pub(super) fn sentence(&self, search: &Search, best: &Combination) -> String {
        let (goal, strongest) = (&search.goals[0], &self.strongest.1);
        let (measure, unit) = (goal.measure.in_words(), goal.measure.unit());
        let [won, alone] = [best, strongest].map(|build| search.figure(build, &goal.measure));
        let demands = list(search.demands.iter().map(figures::demand), "and");
        let lead = format!(
            "The best rota{} brings {measure} to {}{}",
            only_if(!self.is_proven, " that was found"),
            figures::figure(&won, unit),
            only_if(!demands.is_empty(), format!(", with {demands}")),
        );
        let (all, theirs) = (self.all_to_the_strongest(), figures::in_a_range(&alone, unit));
        let gain = match won.minus(&alone) {
            _ if best.label == strongest.label => format!(", by {all}."),
            _ if !strongest.meets_demands && !demands.is_empty() => {
                format!(". That is not met by {all}, which comes to {theirs}.")
            }
            Some(gap) if gap.is_significant() => format!(
                ". That is {} {} than the {theirs} from {all}.",
                figures::gap(gap.amount.abs(), unit),
                if gap.amount > 0.0 { "more" } else { "less" },
            ),
            Some(gap) if gap.is_noise() => {
                format!(". That is within the noise of the {theirs} from {all}.")
            }
            Some(_) => format!(". It is the same from {all}."),
            None => format!(", against {theirs} from {all}."),
        };
        lead + &gain + &self.caveat()
    }

    pub(super) fn caveat(&self) -> String {
        let tried = count(self.tried as f64, "rotas");
        only_if(
            !self.is_proven,
            format!(" The search tried {tried}, and its answer is not proven best."),
        )
    }

    pub(super) fn tables(&self, search: &Search, best: &Combination) -> Vec<Block> {
        let steps = Table::of(self.steps.iter().enumerate().take(super::MOST_ROWS))
            .show_text("Step", |(at, step)| format!("{}. {}", at + 1, abridged(&step.name, 40)))
            .show_text("Caster", |(_, step)| step.caster.as_deref().map(person).unwrap_or_default())
            .show_figure("Won", |(_, step)| figures::in_a_range(&step.won, Unit::Chance));
        let columns = [
            ("This rota".to_string(), best),
            (format!("All to {}", self.strongest.0), &self.strongest.1),
        ];
        let shown = search.shown();
        let gains =
            Table::of(&shown).show_text("Figure", heading).each(columns, |table, (name, build)| {
                table.show_figure(name, move |it| {
                    figures::figure(&search.figure(build, it), it.unit())
                })
            });
        let others = "The strongest is the member who does best alone, on these figures in their order. The players' other choices are as written. To search those, name a caster in every step.";
        let has_repeats = search.scenario.steps.len() < self.steps.len();
        let numbers = only_if(
            has_repeats,
            " In a flag, a step has its number as written, without the repeats.",
        );
        vec![steps.block(), gains.block(), Block::Note(format!("{others}{numbers}"))]
    }

    pub(super) fn json(&self, search: &Search) -> Value {
        let strongest = search.figure(&self.strongest.1, &search.goals[0].measure);
        json!({
            "casters": Vec::from_iter(self.steps.iter().map(|step| &step.caster)),
            "strongest": self.strongest.0,
            "value_for_the_strongest": json::figure(strongest.value()),
            "is_proven": self.is_proven,
            "rotas_tried": self.tried,
        })
    }
}
