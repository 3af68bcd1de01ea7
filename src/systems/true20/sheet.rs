//! The facts of a True20 ritual.

use super::casting::{Components, Study, True20};
use super::keys::{Action, Challenge, Circle, Kind};
use crate::engine::{Halt, Sheet};
use crate::words::{count, duration, number};

impl True20 {
    pub(super) fn show(&self, sheet: &mut Sheet) {
        sheet.may_retry = self.ritual.action != Action::Recognise;
        match &self.study {
            Some(study) => study_facts(study, ["DC", "Cost", "Time"], sheet),
            None => self.performance_facts(sheet),
        }
        if let Some(learning) = &self.learning {
            study_facts(learning, ["DC to learn", "Cost to learn", "Time to learn"], sheet);
        }
        if self.situation.distractions > 0 || self.situation.wind_down_chance > 0.0 {
            sheet.fact("Grades of injury", "1 hurt, 2 wounded, 3 disabled, 4 dying, 5 dead");
        }
        let situation = &self.situation;
        let helps = situation.helpers > 0
            || !situation.helper_bonuses.is_empty()
            || situation.synergy_check + situation.synergy_cost > 0;
        if let Some(study) =
            self.study.as_ref().filter(|_| helps || !self.ritual.challenges.is_empty())
        {
            sheet.warnings.push(format!("challenges, helpers and synergies count only when performing, and the action is {}", study.action));
        }
        sheet.notes.push(format!(
            "True20 prices are Wealth difficulties, not coins. Silver assumes that a cost of 10 is \
             worth {} sp, and ten times as much for each {} points more.",
            number(self.rules.silver_at_cost_10),
            number(self.rules.silver_tenfold_every),
        ));
        let (dc, cost) = (self.rules.dc[&self.complexity], self.rules.cost[&self.complexity]);
        // Research counts a power ritual as moderate, so then no one figure stands for the keys.
        let researches =
            self.study.iter().chain(&self.learning).any(|study| study.action == Action::Research);
        if !(researches && self.ritual.kind == Kind::Power) {
            sheet.implied = vec![("ritual.dc", dc), ("ritual.cost", cost)];
        }
    }

    fn performance_facts(&self, sheet: &mut Sheet) {
        let (performance, ritual) = (&self.performance, &self.ritual);
        sheet.fact("DC", &performance.check_dc);
        if performance.ritual_dc.total() != performance.check_dc.total() {
            sheet.fact("DC of saves and other checks", &performance.ritual_dc);
        }
        sheet.fact("Cost", &performance.components.cost);
        let (cost, rules) = (performance.components.cost.total(), &self.rules);
        let (rate, tenfold) = (number(rules.silver_at_cost_10), number(rules.silver_tenfold_every));
        let curve = if cost > 0 {
            format!(" = {rate} × 10^(({cost} − 10) / {tenfold})")
        } else {
            String::new()
        };
        sheet.fact("Price", count(performance.components.silver, "sp") + &curve);
        let paces = [Challenge::Fast, Challenge::Careful]
            .into_iter()
            .filter(|pace| ritual.challenges.contains(pace));
        let paces: String = paces.map(|pace| format!(", {pace}")).collect();
        let why = if ritual.minutes.is_some() {
            "as set".into()
        } else {
            format!("{}{paces}", self.complexity)
        };
        sheet.fact("Time", format!("{} ({why})", duration(performance.minutes)));
        if let Some(rank) = &performance.power_rank {
            sheet.fact("Effective power rank", rank);
        }
        let lasts = match (ritual.kind, ritual.circle) {
            (Kind::Custom, _) => None,
            (Kind::Power, _) => Some(
                ritual.lasting_hours.map_or("as the power".into(), |h| count(h as f64, "hours")),
            ),
            (Kind::Identify | Kind::LocateCreature | Kind::LocateObject, _) => {
                Some("instant".into())
            }
            (Kind::AttuneFocus | Kind::ImbueFeat | Kind::ImbuePower, _) => Some("permanent".into()),
            (Kind::MagicCircle, Circle::Lesser) => Some("4 hours, or until damaged".into()),
            (Kind::MagicCircle, Circle::Normal) => Some("24 hours, or until damaged".into()),
            (Kind::MagicCircle, Circle::Greater) => Some("until damaged".into()),
            (Kind::Symbol, _) => Some("until triggered".into()),
            (Kind::PowerWord, _) => Some("until used or erased".into()),
            (Kind::BrewPotion | Kind::ChargeItem | Kind::ScribeScroll, _) => {
                Some("until used".into())
            }
        };
        if let Some(lasts) = lasts {
            sheet.fact("Duration", lasts);
        }
        sheet.fact("Least cost of a ritual focus", &performance.focus.cost);
        match ritual.kind {
            Kind::AttuneFocus | Kind::ChargeItem | Kind::ImbueFeat | Kind::ImbuePower => {
                sheet.fact("Needed but not priced", "a masterwork item");
            }
            Kind::BrewPotion => sheet.fact("Needed but not priced", "a laboratory"),
            _ => {}
        }
    }
}

pub(super) fn halts(sheet: &Sheet) -> Vec<Halt> {
    let halt = |why, is_cured_by_rest| Halt { why, is_cured_by_rest };
    let has = |name| sheet.outcomes.iter().any(|outcome| outcome.name() == name);
    let mut halts = vec![halt("passes out from fatigue", true)];
    if has("disrupted") {
        halts.extend([halt("is disabled by backlash", true), halt("is dying or dead", false)]);
    }
    if has("erased") {
        halts.push(halt("loses the power words", false));
    }
    halts
}

fn study_facts(study: &Study, [dc, cost, time]: [&'static str; 3], sheet: &mut Sheet) {
    sheet.fact(dc, &study.dc);
    if study.action != Action::Recognise {
        let Components { cost: working, silver } = &study.components;
        sheet.fact(cost, format!("{working}, worth {}", count(*silver, "sp")));
    }
    sheet.fact(time, duration(study.minutes));
}
