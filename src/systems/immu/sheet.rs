//! The facts and outcomes of an Immu ritual.

use super::casting::{Form, Immu};
use super::keys::{Botch, Keyword, OnBotch};
use super::play::*;
use crate::engine::{Metric, Outcome, Sheet};
use crate::words::{count, duration, list};

impl Immu {
    pub(super) fn describe(&self) -> Sheet {
        let Self { ritual, rules, form, .. } = self;
        let mut metrics = vec![WILLPOWER, BACKLASH, WAKA, Metric::MINUTES, ROLLS];
        metrics.extend(match form {
            Form::Strike => Some(DAMAGE),
            Form::Healing => Some(HEALED),
            Form::Spell => Some(ROUNDS),
            Form::Lasting | Form::Ritual => None,
        });
        let mut outcomes = vec![SUCCESS];
        outcomes.extend((*form == Form::Healing).then_some(PARTIAL));
        outcomes.push(FAILED);
        outcomes.extend(
            (rules.botch != Botch::None && rules.on_botch == OnBotch::Ends).then_some(BOTCHED),
        );
        outcomes.push(Outcome::UNAFFORDABLE);
        let mut sheet = Sheet::new("immu", &metrics, &outcomes);

        let pool = count(self.pool.dice, "dice");
        sheet.fact(
            "Pool",
            format!("{pool} = {} attribute + {} Immu", self.caster.attribute, self.best),
        );
        sheet.fact("Difficulty", &self.difficulty);
        sheet.fact("Rolls", format!("{}, in {}", self.rolls, duration(self.minutes(self.rolls))));
        let needed = match ritual.health_levels {
            Some(wounds) => format!("{wounds}, one for each wound"),
            None if *form == Form::Strike => {
                format!("more than a dodge of {}", count(self.dodge.dice, "dice"))
            }
            None => self.threshold.to_string(),
        };
        sheet.fact("Successes needed", needed);
        let extra = if *form == Form::Lasting { ritual.extra_lifeforce } else { 0 };
        let cost = match form {
            Form::Healing => format!("{} Waka for each level healed", rules.healing_waka),
            _ if extra > 0 => format!("{} Waka, and {extra} more on success", self.waka),
            _ => format!("{} Waka", self.waka),
        };
        sheet.fact("Cost", cost);
        if self.willpower.total() > 0 {
            sheet.fact("Willpower", &self.willpower);
        }
        sheet.fact("Duration", self.lasts());
        if ritual.sustain_days > 0 {
            sheet.fact("Sustained for", count(ritual.sustain_days, "days"));
        }
        self.keyword_facts(&mut sheet);

        sheet.warnings.clone_from(&self.warnings);
        sheet.clock = Some(ROLLS);
        sheet.implied = vec![("ritual.rolls", self.rolls)];
        if !matches!(form, Form::Strike | Form::Healing) {
            sheet.implied.push(("ritual.threshold", self.threshold));
        }
        sheet
    }

    fn lasts(&self) -> String {
        let ritual = &self.ritual;
        match self.form {
            Form::Strike | Form::Healing => "instant".into(),
            Form::Spell => "a round for each success".into(),
            Form::Lasting => {
                let steps =
                    (ritual.extra_lifeforce + ritual.extra_willpower) / self.rules.lifeforce_step;
                let units = ["days", "weeks", "months", "years", "decades", "centuries"];
                count(self.waka, units[(steps as usize).min(units.len() - 1)])
            }
            Form::Ritual => {
                count(self.waka, ["minutes", "hours", "days"][ritual.duration as usize])
            }
        }
    }

    fn keyword_facts(&self, sheet: &mut Sheet) {
        match self.ritual.keyword {
            Keyword::Ward => {
                let stops = self
                    .rules
                    .ward_stops
                    .iter()
                    .filter(|wound| self.dots >= *wound.1)
                    .map(|wound| wound.0);
                let stops = Some(list(stops, "and"))
                    .filter(|stops| !stops.is_empty())
                    .unwrap_or("no".into());
                sheet.fact(
                    "Protection",
                    format!("{}, against {stops} damage", count(self.dots, "dice")),
                );
            }
            Keyword::Strike => {
                sheet.fact(
                    "Damage",
                    format!("{} {}, plus the margin", self.best, self.ritual.damage_type),
                );
            }
            Keyword::Awaken => sheet.fact(
                "An awakened area lasts",
                count(self.waka + self.willpower.total(), "days")
                    + ", and one more for each further point spent",
            ),
            Keyword::Birth => sheet.fact("The element flows for", count(self.dots, "rounds")),
            _ => {}
        }
    }
}
