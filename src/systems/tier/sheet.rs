//! The facts of a tier ritual.

use super::casting::Tier;
use super::keys::{DiceRule, Group, ResearchHours, TOP};
use super::materials;
use crate::engine::{Alternative, Sheet};
use crate::keys::Choice;
use crate::keys::Die;
use crate::words::{count, duration, list, number, trimmed};

impl Tier {
    pub(super) fn show(&self, sheet: &mut Sheet) {
        let Self { ritual, rules, .. } = self;
        let components = self.components.iter().map(|component| match &component.named {
            Some((name, group)) => format!("{name} ({group} {})", component.potency),
            None => format!("potency {}", component.potency),
        });
        sheet.fact("Components", list(components, "and"));
        sheet.fact("Difficulty", &self.formula.difficulty);
        sheet.fact("Price", self.price_working());
        let (preparation, casting) =
            (duration(self.preparation_minutes), count(self.casting_rounds, "rounds"));
        let why = self.why_so_long(
            ritual.preparation_minutes,
            rules.shortfall_minutes,
            ritual.prolonged_preparation,
        );
        let helped = if self.situation.helpers > 0 {
            format!(", with {}", count(self.situation.helpers, "helpers"))
        } else {
            String::new()
        };
        sheet.fact("Preparation", format!("{preparation} ({why}{helped})"));
        let why = self.why_so_long(
            ritual.casting_rounds,
            rules.shortfall_rounds,
            ritual.prolonged_casting,
        );
        sheet.fact("Casting", format!("{casting} ({why})"));
        let counted =
            if self.must_research { "" } else { "; not counted, as the formula is known" };
        sheet.fact("Research", self.research_working() + counted);

        for group in materials::repeated_groups(&self.components, ritual) {
            sheet.warnings.push(format!(
                "several materials are of the group {group}; the source allows one from each group"
            ));
        }
        sheet.warnings.extend(self.breaches().map(String::from));
        sheet.rework_note = (!self.must_research).then(|| format!(
            "A changed formula must be researched anew. That takes {} and {} once, and is not counted; --set plan.learn=research counts it.",
            count(self.research_hours, "hours"),
            count(self.research_cost, "sp"),
        ));
        sheet.implied = vec![("ritual.dc", rules.difficulty_per_tier * ritual.tier)];
    }

    /// Rules of the source that the formula breaks. They are only warned of, so that older files still play.
    fn breaches(&self) -> impl Iterator<Item = &str> {
        let Self { caster, ritual, situation, formula, .. } = self;
        let is_a_master =
            caster.schools.as_ref().is_none_or(|schools| schools.values().any(|&rank| rank == TOP));
        [
            (
                self.components.len() as i32 - ritual.downgrades > Group::NAMES.len() as i32,
                "the formula has more components than there are groups of materials; the source allows one from each group",
            ),
            (
                ritual.tier == TOP && !is_a_master && formula.shortfalls + ritual.upgrades + ritual.boosts + ritual.extras == 0,
                "a tier 7 ritual needs a master of some school, or a further or stronger material to cover the gap; add an extra",
            ),
            (
                ritual.permanent && situation.crafter.is_none() && !situation.has_item,
                "a permanent item must be made by a master, which is not counted; add `situation.crafter`, or set `situation.has_item = true`",
            ),
        ]
        .into_iter()
        .filter_map(|(is_broken, rule)| is_broken.then_some(rule))
    }

    pub(super) fn alternative(&self) -> Option<Alternative> {
        let Self { caster, situation, rules, .. } = self;
        let best = |Die(skill), Die(attribute)| {
            (if rules.dice == DiceRule::Sum {
                skill + attribute
            } else {
                u32::max(skill, attribute)
            }) as i32
        };
        let is_out_of_reach = best(caster.skill_die, caster.attribute_die) + caster.bonus
            < self.formula.difficulty.total()
            || situation.crafter.as_ref().is_some_and(|crafter| {
                best(crafter.skill_die, crafter.attribute_die) + crafter.bonus < rules.crafter_dc
            });
        let why = "The dice cannot reach the difficulty as we read them, but the source never says how they are rolled.";
        (is_out_of_reach && !rules.exploding).then(|| Alternative {
            key: "rules.exploding",
            value: "true".into(),
            why,
        })
    }

    fn price_working(&self) -> String {
        let prices: Vec<f64> =
            self.components.iter().map(|part| part.silver(&self.rules)).collect();
        let terms = prices
            .chunk_by(|a, b| a == b)
            .map(|same| format!("{} × {}", same.len(), trimmed(same[0], 2)));
        let discount = match self.situation.materials_discount {
            0.0 => String::new(),
            discount => format!(", less {}%", number(100.0 * discount)),
        };
        format!("{} = {}{discount}", count(self.price, "sp"), Vec::from_iter(terms).join(" + "))
    }

    fn why_so_long(&self, given: Option<f64>, for_a_shortfall: f64, is_prolonged: bool) -> String {
        let shortfalls = self.formula.shortfalls;
        let base = match given {
            Some(_) => "as set".to_string(),
            None if shortfalls > 0 && for_a_shortfall > 0.0 => {
                format!("for tier {} and {}", self.ritual.tier, count(shortfalls, "shortfalls"))
            }
            None => format!("for tier {}", self.ritual.tier),
        };
        let factor = number(self.rules.prolonged_factor);
        if is_prolonged { format!("{base}, × {factor} prolonged") } else { base }
    }

    fn research_working(&self) -> String {
        let Self { rules, situation, research_hours: hours, research_cost: cost, .. } = self;
        let mut factors = vec![
            count(rules.research_hours_per_rank, "hours"),
            count(self.formula.school_ranks, "school ranks"),
        ];
        if rules.research_hours == ResearchHours::Formula {
            factors.push(format!("tier {}", self.ritual.tier));
        }
        if situation.research_time_factor != 1.0 {
            factors.push(format!("{} for the situation", number(situation.research_time_factor)));
        }
        let rate = if *hours > 0.0 { cost / hours } else { 0.0 };
        format!(
            "{} = {}, and {} at {} an hour",
            count(*hours, "hours"),
            factors.join(" × "),
            count(*cost, "sp"),
            count(rate, "sp"),
        )
    }
}
