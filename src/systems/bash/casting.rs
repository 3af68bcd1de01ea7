//! What follows from a BASH! scenario before any roll: whether it is legal, its Goal and Time Frame.

use super::keys::{self, Awry, MOST_PAGES};
use crate::engine::{Alternative, Plan, Sheet, Term, Working};
use crate::keys::Problems;
use crate::systems::{Casting, Fact, Settings};
use crate::words::{count, trimmed};

pub(super) struct Bash {
    caster: keys::Caster,
    ritual: keys::Ritual,
    situation: keys::Situation,
    rules: keys::Rules,
    goal: Working,
    time_frame: Working,
}

impl Casting for Bash {
    const FACTS: &[Fact<Self>] =
        &[("goal", |it| it.goal.total().into()), ("time_frame", |it| it.time_frame.total().into())];

    fn new(settings: &Settings, _: Plan, problems: &mut Problems) -> Self {
        let (ritual, rules): (keys::Ritual, keys::Rules) =
            (settings.table("ritual"), settings.table("rules"));
        let rank = format!("for Rank {}", ritual.rank);
        let goal = match ritual.goal {
            Some(goal) => Working::new(goal, "as set"),
            None => Working::new(rules.goal_per_rank * ritual.rank, &rank)
                .plus(rules.goal_per_rank * ritual.complications, "for complications"),
        };
        let time_frame = match ritual.pages {
            Some(pages) => Working::new(pages, "as set"),
            None => Working::new(rules.base_pages, "base")
                .plus(rules.pages_per_rank * ritual.rank, &rank)
                .plus(rules.pages_per_rank * ritual.complications, "for complications"),
        };
        problems.forbid(
            ritual.extended && !ritual.power_trick,
            "ritual.extended",
            || "only a Power Trick can be extended".into(),
            "add `power_trick = true`, or remove `extended`",
        );
        problems.forbid(
            !(1..=MOST_PAGES).contains(&time_frame.total()),
            "ritual.rank",
            || {
                format!(
                    "the Time Frame would be {} pages, and must be 1 to 1,000",
                    time_frame.total()
                )
            },
            "change `rank` or `complications`, or set `pages`",
        );
        Self {
            caster: settings.table("caster"),
            situation: settings.table("situation"),
            ritual,
            rules,
            goal,
            time_frame,
        }
    }

    fn terms(&self) -> Vec<Term> {
        let pages = self.time_frame.total();
        vec![
            Term::plain("Goal", self.goal.total()),
            Term::plain("Pages", pages),
            Term::time(f64::from(pages) * self.rules.page_seconds / 60.0),
        ]
    }

    fn describe(&self, sheet: &mut Sheet) {
        let Self { caster, ritual, rules, .. } = self;
        let (goal, pages) = (self.goal.total(), self.time_frame.total());
        sheet.fact("Goal", &self.goal);
        sheet.fact("Time Frame in pages", &self.time_frame);
        sheet.fact(
            "Gain",
            count(rules.points_gained + ritual.complications, "points") + " of Rank or Enhancement",
        );
        sheet.fact("Mean result that a page needs", trimmed(f64::from(goal) / f64::from(pages), 1));
        if let Some(hours) = ritual.duration_hours {
            sheet.fact("Duration", count(hours, "hours"));
        }
        if ritual.burn_charges > 0 && !caster.wizardry {
            sheet
                .warnings
                .push("`ritual.burn_charges` does nothing without `caster.wizardry = true`".into());
        }
        sheet.implied = vec![("ritual.goal", goal), ("ritual.pages", pages)];
    }

    fn describe_play(&self, sheet: &mut Sheet) {
        let other = if self.rules.awry == Awry::Ends { Awry::Continues } else { Awry::Ends };
        let why = "The source does not say whether a roll that goes awry ends the ritual.";
        sheet.alternative = Some(Alternative { key: "rules.awry", value: other.to_string(), why });
        sheet.foe_is_open_ended = self.situation.attack_chance > 0.0;
    }
}
