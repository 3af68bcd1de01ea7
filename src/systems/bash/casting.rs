//! What follows from a BASH! scenario before any roll: whether it is legal, its Goal and Time Frame.

use super::keys::{self, Awry, MOST_PAGES};
use super::page::KnownOdds;
use super::play::{AWRY, BACKLASH, CHARGES, HERO_POINTS, OUT_OF_TIME, PAGES, SUCCESS};
use crate::engine::{Alternative, Metric, Outcome, Sheet, Working};
use crate::keys::Problems;
use crate::systems::Settings;
use crate::words::{count, trimmed};

pub(super) struct Bash {
    pub(super) caster: keys::Caster,
    pub(super) ritual: keys::Ritual,
    pub(super) situation: keys::Situation,
    pub(super) rules: keys::Rules,
    pub(super) goal: Working,
    pub(super) time_frame: Working,
    pub(super) page_minutes: f64,
    pub(super) odds: KnownOdds,
}

impl Bash {
    pub(super) fn new(settings: &Settings, problems: &mut Problems) -> Self {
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
            odds: KnownOdds::new(ritual.burn_charges),
            page_minutes: rules.page_seconds / 60.0,
            ritual,
            rules,
            goal,
            time_frame,
        }
    }

    pub(super) fn describe(&self) -> Sheet {
        let Self { caster, ritual, rules, .. } = self;
        let mut outcomes = vec![SUCCESS, OUT_OF_TIME];
        outcomes.extend((rules.awry == Awry::Ends).then_some(AWRY));
        outcomes.extend((caster.wizardry || ritual.power_trick).then_some(Outcome::UNAFFORDABLE));
        let mut sheet = Sheet::new(
            "bash",
            &[CHARGES, BACKLASH, HERO_POINTS, Metric::MINUTES, PAGES],
            &outcomes,
        );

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
        let other = if rules.awry == Awry::Ends { Awry::Continues } else { Awry::Ends };
        let why = "The source does not say whether a roll that goes awry ends the ritual.";
        sheet.alternative = Some(Alternative { key: "rules.awry", value: other.to_string(), why });
        sheet.clock = Some(PAGES);
        sheet.foe_is_open_ended = self.situation.attack_chance > 0.0;
        sheet.implied = vec![("ritual.goal", goal), ("ritual.pages", pages)];
        sheet
    }
}
