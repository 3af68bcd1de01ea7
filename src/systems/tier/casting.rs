//! What follows from a tier scenario before any roll: its price, times and research.

use super::formula::Formula;
use super::keys::{self, Learn, ResearchHours};
use super::materials::{self, Component};
use crate::engine::{Plan, Sheet, Term};
use crate::keys::Problems;
use crate::systems::{Casting, Fact, MOST_SILVER, Settings};

pub(super) struct Tier {
    pub(super) caster: keys::Caster,
    pub(super) ritual: keys::Ritual,
    pub(super) situation: keys::Situation,
    pub(super) rules: keys::Rules,
    pub(super) formula: Formula,
    pub(super) components: Vec<Component>,
    pub(super) price: f64,
    pub(super) preparation_minutes: f64,
    pub(super) casting_rounds: f64,
    pub(super) minutes: f64,
    pub(super) must_research: bool,
    pub(super) research_hours: f64,
    pub(super) research_cost: f64,
}

impl Casting for Tier {
    const FACTS: &[Fact<Self>] = &[
        ("difficulty", |it| it.formula.difficulty.total().into()),
        ("materials_price", |it| it.price.into()),
        ("casting_minutes", |it| it.minutes.into()),
        ("research_price", |it| it.research_cost.into()),
        ("research_hours", |it| it.research_hours.into()),
    ];

    fn new(settings: &Settings, _: Plan, problems: &mut Problems) -> Self {
        let (caster, ritual): (keys::Caster, keys::Ritual) =
            (settings.table("caster"), settings.table("ritual"));
        let (situation, rules): (keys::Situation, keys::Rules) =
            (settings.table("situation"), settings.table("rules"));
        let formula = Formula::new(&caster, &ritual, &situation, &rules, problems);
        let components = materials::components(&formula.potencies, &ritual, problems);
        let price = materials::price(&components, situation.materials_discount, &rules);

        let time =
            |given: Option<f64>, by_tier: [f64; 7], for_a_shortfall: f64, is_prolonged: bool| {
                let usual = by_tier[ritual.tier as usize - 1]
                    + for_a_shortfall * f64::from(formula.shortfalls);
                given.unwrap_or(usual) * if is_prolonged { rules.prolonged_factor } else { 1.0 }
            };
        let preparation_minutes = time(
            ritual.preparation_minutes,
            rules.preparation_minutes,
            rules.shortfall_minutes,
            ritual.prolonged_preparation,
        ) / (1.0 + f64::from(situation.helpers) * rules.helper_share);
        let casting_rounds = time(
            ritual.casting_rounds,
            rules.casting_rounds,
            rules.shortfall_rounds,
            ritual.prolonged_casting,
        );

        let tiers = if rules.research_hours == ResearchHours::Formula { ritual.tier } else { 1 };
        let research_hours = rules.research_hours_per_rank
            * f64::from(formula.school_ranks * tiers)
            * situation.research_time_factor;
        let saved = f64::from(caster.library) * rules.library_saving
            + f64::from(caster.laboratory) * rules.laboratory_saving;
        let research_cost = research_hours * (rules.research_rate - saved).max(0.0);

        if let Some(crafter) = &situation.crafter {
            problems.forbid(
                crafter.skill_die < rules.crafter_least_die,
                "situation.crafter.skill_die",
                || {
                    format!(
                        "only a master, with a {} or better, can craft an item to enchant",
                        rules.crafter_least_die
                    )
                },
                "raise the crafter's `skill_die`",
            );
        }
        problems.forbid(
            price.max(research_cost) > MOST_SILVER,
            "ritual.tier",
            || "the materials or the research cost over a billion sp, which is the limit".into(),
            "lower the prices, `rules.price_base` or `rules.research_rate`",
        );
        Self {
            minutes: preparation_minutes + casting_rounds * rules.round_seconds / 60.0,
            must_research: settings.table::<keys::Learning>("plan").learn == Learn::Research,
            caster,
            ritual,
            situation,
            rules,
            formula,
            components,
            price,
            preparation_minutes,
            casting_rounds,
            research_hours,
            research_cost,
        }
    }

    fn terms(&self) -> Vec<Term> {
        vec![
            Term::dc(&self.formula.difficulty),
            Term::price(self.price, "sp"),
            Term::time(self.minutes),
        ]
    }

    fn describe(&self, sheet: &mut Sheet) {
        self.show(sheet);
    }

    fn describe_play(&self, sheet: &mut Sheet) {
        sheet.alternative = self.alternative();
        sheet.once_learned = self.must_research.then_some(("plan.learn", "known"));
    }
}
