//! The facts of an Immu ritual.

use super::casting::{Form, Immu};
use super::keys::{Keyword, WardDots};
use crate::engine::Sheet;
use crate::words::{count, duration, list};

impl Immu {
    pub(super) fn show(&self, sheet: &mut Sheet) {
        let Self { ritual, rules, form, .. } = self;
        let pool = count(self.pool, "dice");
        sheet.fact(
            "Pool",
            format!("{pool} = {} attribute + {} Immu", self.caster.attribute, self.best),
        );
        sheet.fact("Difficulty", &self.difficulty);
        let rolls = match ritual.rolls {
            Some(_) => "as set".to_string(),
            None if self.is_spell => "a spell".to_string(),
            None => format!("for {}", count(self.dots, "dots")),
        };
        let minutes = if self.is_spell {
            rules.spell_minutes
        } else {
            f64::from(self.rolls) * rules.roll_minutes
        };
        sheet.fact("Rolls", format!("{} ({rolls}), in {}", self.rolls, duration(minutes)));
        sheet.fact("Successes needed", self.needed());
        sheet.fact("Cost", self.cost());
        if self.willpower.total() > 0 {
            sheet.fact("Willpower", &self.willpower);
        }
        sheet.fact("Duration", self.lasts());
        if ritual.sustain_days > 0 {
            sheet.fact("Sustained for", count(ritual.sustain_days, "days"));
        }
        self.keyword_facts(sheet);

        sheet.warnings.clone_from(&self.warnings);
        sheet.implied = vec![("ritual.rolls", self.rolls)];
        if !matches!(form, Form::Strike | Form::Healing) {
            sheet.implied.push(("ritual.threshold", self.threshold));
        }
    }

    fn needed(&self) -> String {
        let Self { ritual, threshold, eased, .. } = self;
        match self.form {
            Form::Healing => format!("{}, one for each wound", ritual.health_levels.unwrap_or(0)),
            Form::Strike => format!("more than a dodge of {}", count(self.dodge, "dice")),
            _ if ritual.threshold.is_some() => format!("{threshold} (as set)"),
            Form::Spell => format!("{threshold} (a spell)"),
            Form::Lasting => format!("{threshold} (its Waka)"),
            Form::Ritual => {
                let factor = self.rules.threshold_factor[eased];
                let steps = if *eased == ritual.duration {
                    String::new()
                } else {
                    format!(", eased to {eased}")
                };
                format!(
                    "{threshold} = {} Waka × {factor} for {}{steps}",
                    self.waka, ritual.duration
                )
            }
        }
    }

    fn cost(&self) -> String {
        let Self { ritual, rules, .. } = self;
        let why = match self.form {
            Form::Healing => return format!("{} Waka for each level healed", rules.healing_waka),
            _ if ritual.waka.is_some() => "as set".to_string(),
            Form::Strike => "a strike".to_string(),
            _ if self.waka < self.dots * rules.waka_per_dot => "the most for a ward".to_string(),
            _ => format!("for {}", count(self.dots, "dots")),
        };
        let extra = match ritual.extra_lifeforce {
            extra @ 1.. if self.form == Form::Lasting => format!(", and {extra} more on success"),
            _ => String::new(),
        };
        format!("{} Waka ({why}){extra}", self.waka)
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
                let dots =
                    if self.rules.ward_dots == WardDots::Used { self.dots } else { self.best };
                let stops = self
                    .rules
                    .ward_stops
                    .iter()
                    .filter(|wound| dots >= *wound.1)
                    .map(|wound| wound.0);
                let stops = Some(list(stops, "and"))
                    .filter(|stops| !stops.is_empty())
                    .unwrap_or("no".into());
                sheet
                    .fact("Protection", format!("{}, against {stops} damage", count(dots, "dice")));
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
