//! The facts and outcomes of a tier ritual.

use super::casting::Tier;
use super::keys::ResearchHours;
use super::materials;
use super::play::{FAILED, FLAWED_ITEM, SPENT, SUCCESS};
use crate::engine::{Alternative, Metric, Sheet};
use crate::words::{count, duration, list, number, trimmed};

impl Tier {
    pub(super) fn describe(&self) -> Sheet {
        let Self { ritual, rules, .. } = self;
        let mut outcomes = vec![SUCCESS, FAILED];
        outcomes.extend(self.crafter.is_some().then_some(FLAWED_ITEM));
        let mut sheet = Sheet::new("tier", &[SPENT, Metric::MINUTES, Metric::SILVER], &outcomes);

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
        sheet.fact("Preparation", format!("{preparation} ({why})"));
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
        if self.casting.is_out_of_reach()
            || self.crafter.as_ref().is_some_and(|crafter| crafter.0.is_out_of_reach())
        {
            let why = "The dice cannot reach the difficulty as we read them, but the source never says how they are rolled.";
            sheet.alternative =
                Some(Alternative { key: "rules.exploding", value: "true".into(), why });
        }
        sheet.rework_note = (!self.must_research).then(|| format!(
            "A changed formula must be researched anew. That takes {} and {} once, and is not counted; --set plan.learn=research counts it.",
            count(self.research_hours, "hours"),
            count(self.research_cost, "sp"),
        ));
        sheet.once_learned = self.must_research.then_some(("plan.learn", "known"));
        sheet.implied = vec![("ritual.dc", rules.difficulty_per_tier * ritual.tier)];
        sheet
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
