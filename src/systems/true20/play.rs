//! One try at a True20 ritual, step by step.

use super::casting::{Study, True20};
use super::keys::Kind;
use crate::dice::{Check, D20};
use crate::engine::{Metric, Outcome, Preparation, Sheet, System, Table, Tone, Working};
use crate::systems::take_rest;

pub(super) const FATIGUE: Metric = Metric::FATIGUE.counted_in("levels");
pub(super) const BACKLASH: Metric = Metric::BACKLASH.counted_in("disruptions");
pub(super) const INJURY: Metric = Metric::own(0, "injury", "grades");
pub(super) const CONVICTION: Metric = Metric::own(1, "conviction", "points");

pub(super) const SUCCESS: &Outcome = &Outcome::success("success", "The ritual works.");
pub(super) const STUDIED: &Outcome = &Outcome::success("success", "The Ritual check passes.");
pub(super) const FAILED: &Outcome =
    &Outcome::failure("failed", "A check fails, and what was spent is lost.");
pub(super) const POWER_FAILED: &Outcome =
    &Outcome::failure("power-failed", "The ritual is done right, but the power check fails.");
pub(super) const DISRUPTED: &Outcome =
    &Outcome::failure("disrupted", "The caster loses concentration and suffers backlash.")
        .with_tone(Tone::Harm);
pub(super) const WOUND_DOWN: &Outcome =
    &Outcome::failure("wound-down", "The caster has to stop, and does so safely.");
pub(super) const ERASED: &Outcome =
    &Outcome::failure("erased", "Every power word is wiped from the caster's mind.")
        .with_tone(Tone::Harm);
pub(super) const NOT_LEARNED: &Outcome = &Outcome::failure(
    "not-learned",
    "Every attempt to learn the ritual fails, so it is never performed.",
)
.with_tone(Tone::NotBegun);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Injury {
    #[default]
    Unharmed,
    Hurt,
    Wounded,
    Disabled,
    Dying,
    Dead,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Caster {
    wealth: i32,
    conviction: i32,
    fatigue: i32,
    injury: Injury,
    /// Hurt and wounded results so far.
    hurts: i32,
    /// The worst injury of the trial, which rest does not undo.
    worst: Injury,
    attempts_to_learn: u16,
    words_erased: bool,
}

/// The steps of a try that have a roll of their own, in their order.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Step {
    Distraction {
        passed: u16,
    },
    WindDown,
    Aid {
        helped: u16,
        aid: i32,
    },
    RitualCheck {
        aid: i32,
    },
    /// The Craft or power check.
    SecondCheck,
}

impl System for True20 {
    type Caster = Caster;
    type Progress = Step;

    fn sheet(&self) -> Sheet {
        self.describe()
    }

    #[inline]
    fn caster(&self) -> Caster {
        Caster {
            wealth: self.caster.wealth,
            conviction: self.caster.conviction,
            ..Caster::default()
        }
    }

    #[inline(always)]
    fn prepare(&self, caster: &mut Caster, table: &mut impl Table) -> Preparation {
        let Some(learning) = &self.learning else { return Preparation::Ready };
        caster.attempts_to_learn += 1;
        table.tell(|_| {
            format!("Attempt {} to {} the ritual", caster.attempts_to_learn, learning.action)
        });
        if !self.buy_for(learning, caster, table) {
            Preparation::Failed(Outcome::UNAFFORDABLE)
        } else if self.study(learning, caster, table) {
            caster.attempts_to_learn = 0;
            Preparation::Ready
        } else if caster.attempts_to_learn < self.learn_tries {
            Preparation::Again
        } else {
            Preparation::Failed(NOT_LEARNED)
        }
    }

    #[inline(always)]
    fn begin(&self, caster: &mut Caster, table: &mut impl Table) -> Option<Step> {
        let bought = match &self.study {
            Some(study) => self.buy_for(study, caster, table),
            None => self.performance.components.buy(&mut caster.wealth, &self.rules, table),
        };
        bought.then(|| self.after_distractions(0))
    }

    #[inline(always)]
    fn step(
        &self,
        caster: &mut Caster,
        step: &mut Step,
        table: &mut impl Table,
    ) -> Option<&'static Outcome> {
        if let Some(study) = &self.study {
            return Some(if self.study(study, caster, table) { STUDIED } else { FAILED });
        }
        *step = match *step {
            Step::Distraction { passed } => {
                if table.chance(self.situation.distraction_chance) {
                    table.tell(|_| "The caster is distracted.".into());
                    if !self.concentrate(0, caster, table) {
                        return Some(self.break_off(DISRUPTED, caster, table));
                    }
                }
                self.after_distractions(passed + 1)
            }
            Step::WindDown => {
                if table.chance(self.situation.wind_down_chance) {
                    table.tell(|_| {
                        "The caster must stop, and tries to wind the ritual down.".into()
                    });
                    let safely = self.concentrate(self.rules.wind_down_bonus, caster, table);
                    return Some(self.break_off(
                        if safely { WOUND_DOWN } else { DISRUPTED },
                        caster,
                        table,
                    ));
                }
                self.after_helpers(0, 0)
            }
            Step::Aid { helped, aid } => self.after_helpers(helped + 1, aid + self.aid(table)),
            Step::RitualCheck { aid } => {
                let modifiers = [
                    (self.caster.rank, "rank"),
                    (self.caster.ability, "ability"),
                    (aid, "aid"),
                    (self.situation.synergy_check, "synergy"),
                    (self.performance.careful_bonus, "careful"),
                    self.wounds(caster),
                ];
                let check =
                    Check::new("Ritual check", &modifiers, self.performance.check_dc.total());
                let passed = self.ritual_check(&check, caster, table);
                if !(self.has_second_check() && passed) {
                    caster.words_erased = !passed & (self.ritual.word > 1);
                    return Some(self.finish(if passed { SUCCESS } else { FAILED }, caster, table));
                }
                Step::SecondCheck
            }
            Step::SecondCheck => {
                let outcome = self.second_check(caster, table);
                return Some(self.finish(outcome, caster, table));
            }
        };
        None
    }

    #[inline(always)]
    fn can_go_on(&self, caster: &Caster, resting: bool) -> bool {
        let is_down = self.is_unconscious(caster) | (caster.injury == Injury::Disabled);
        !caster.words_erased & (caster.injury < Injury::Dying) & (resting | !is_down)
    }

    #[inline(always)]
    fn between_tries(&self, caster: &mut Caster, rest: Option<f64>, table: &mut impl Table) {
        if let Some(minutes) = rest {
            take_rest(minutes, "health and vigour", table);
            (caster.fatigue, caster.injury, caster.hurts) = (0, Injury::Unharmed, 0);
        }
    }
}

impl True20 {
    #[inline(always)]
    fn after_distractions(&self, passed: u16) -> Step {
        if passed < self.situation.distractions {
            Step::Distraction { passed }
        } else if self.situation.wind_down_chance > 0.0 {
            Step::WindDown
        } else {
            self.after_helpers(0, 0)
        }
    }

    #[inline]
    fn after_helpers(&self, helped: u16, aid: i32) -> Step {
        if helped < self.situation.helpers {
            Step::Aid { helped, aid }
        } else {
            Step::RitualCheck { aid }
        }
    }

    #[inline]
    fn wounds(&self, caster: &Caster) -> (i32, &'static str) {
        (if caster.injury >= Injury::Wounded { -self.rules.wounded_penalty } else { 0 }, "wounded")
    }

    #[inline]
    fn feat(&self, bonus: i32) -> (i32, &'static str) {
        (if self.performance.has_ritual_fortitude { bonus } else { 0 }, "Ritual fortitude")
    }

    #[inline]
    fn is_unconscious(&self, caster: &Caster) -> bool {
        caster.fatigue >= self.rules.unconscious_at
    }

    #[inline]
    pub(super) fn has_second_check(&self) -> bool {
        self.ritual.kind == Kind::BrewPotion || self.ritual.power_difficulty.is_some()
    }

    #[inline(always)]
    fn concentrate(&self, bonus: i32, caster: &Caster, table: &mut impl Table) -> bool {
        let modifiers =
            [(self.caster.concentration, "skill"), (bonus, "winding down"), self.wounds(caster)];
        table.roll(&Check::new("Concentration", &modifiers, self.performance.ritual_dc.total()))
    }

    #[inline(always)]
    fn aid(&self, table: &mut impl Table) -> i32 {
        let modifiers = [(self.situation.helper_bonus, "skill")];
        let check = Check::new("Helper", &modifiers, self.rules.aid_dc[0]);
        let total = check.total(check.face(table));
        let reached = self.rules.aid_dc.iter().rposition(|&dc| total >= dc);
        let aid = reached.map_or(0, |step| self.rules.aid_bonus[step]);
        table.tell(|_| format!("The helper adds {aid}."));
        aid
    }

    #[inline(always)]
    fn ritual_check(&self, check: &Check, caster: &mut Caster, table: &mut impl Table) -> bool {
        if self.caster.take_10 {
            return check.take(10, table);
        }
        let passed = table.roll(check);
        if caster.conviction == 0 || passed || !check.passes_on(D20 as i32) {
            return passed;
        }
        caster.conviction -= 1;
        let face = table.die(D20);
        let lift = self.rules.conviction_lift;
        let counted = if face <= lift { face + lift } else { face };
        table.tell(|faces| {
            check.told(&format!("Conviction, d20 {faces} counts as {counted}"), counted)
        });
        table.add(CONVICTION, 1);
        check.passes_on(counted)
    }

    #[inline(always)]
    fn second_check(&self, caster: &Caster, table: &mut impl Table) -> &'static Outcome {
        let Some(difficulty) = self.ritual.power_difficulty else {
            let modifiers = [(self.caster.craft, "skill"), self.wounds(caster)];
            let brewed =
                table.roll(&Check::new("Craft", &modifiers, self.performance.ritual_dc.total()));
            return if brewed { SUCCESS } else { FAILED };
        };
        let rank = self.performance.power_rank.as_ref().map_or(0, Working::total);
        let modifiers =
            [(rank, "effective rank"), (self.caster.ability, "ability"), self.wounds(caster)];
        if table.roll(&Check::new("Power check", &modifiers, difficulty)) {
            SUCCESS
        } else {
            POWER_FAILED
        }
    }

    /// Ends a try that was played to its end.
    #[inline(always)]
    fn finish(
        &self,
        outcome: &'static Outcome,
        caster: &mut Caster,
        table: &mut impl Table,
    ) -> &'static Outcome {
        self.fortitude_save(caster, table);
        table.add(Metric::MINUTES, self.performance.minutes);
        self.unless_erased(outcome, caster, table)
    }

    #[inline(always)]
    fn break_off(
        &self,
        outcome: &'static Outcome,
        caster: &mut Caster,
        table: &mut impl Table,
    ) -> &'static Outcome {
        if outcome == DISRUPTED {
            self.backlash(caster, table);
        }
        if self.rules.broken_off_fatigue && caster.injury < Injury::Dying {
            self.fortitude_save(caster, table);
        }
        table.add(Metric::MINUTES, self.performance.minutes * self.rules.broken_off_time);
        self.unless_erased(outcome, caster, table)
    }

    #[inline(always)]
    fn unless_erased(
        &self,
        outcome: &'static Outcome,
        caster: &mut Caster,
        table: &mut impl Table,
    ) -> &'static Outcome {
        let blacked_out = self.is_unconscious(caster) | (caster.injury >= Injury::Dying);
        caster.words_erased |= (self.ritual.kind == Kind::PowerWord) & blacked_out;
        if !caster.words_erased {
            return outcome;
        }
        let cause = if blacked_out { "Blacking out" } else { "Failing a further word" };
        table.tell(|_| format!("{cause} erases every power word."));
        ERASED
    }

    #[inline(always)]
    fn fortitude_save(&self, caster: &mut Caster, table: &mut impl Table) {
        let rules = &self.rules;
        let modifiers = [
            (self.caster.fortitude, "Fortitude"),
            self.feat(rules.feat_fortitude),
            self.wounds(caster),
        ];
        let save = Check::new("Fortitude save", &modifiers, self.performance.ritual_dc.total());
        let levels = if !rules.extra_fatigue && !rules.natural_saves {
            i32::from(!table.roll(&save))
        } else {
            let face = save.face(table);
            let missed_by = save.missed_by(face);
            match face {
                20 if rules.natural_saves && missed_by > 0 => {
                    table.tell(|_| "A natural 20 passes all the same.".into());
                    0
                }
                1 if rules.natural_saves && missed_by <= 0 => {
                    table.tell(|_| "A natural 1 fails all the same.".into());
                    1
                }
                _ if missed_by <= 0 => 0,
                _ if rules.extra_fatigue => 1 + missed_by / rules.extra_fatigue_step,
                _ => 1,
            }
        };
        let levels = levels.min(rules.unconscious_at - caster.fatigue);
        caster.fatigue += levels;
        table.add(FATIGUE, levels);
        if self.is_unconscious(caster) {
            table.tell(|_| "The caster falls unconscious.".into());
        }
    }

    #[inline(always)]
    fn backlash(&self, caster: &mut Caster, table: &mut impl Table) {
        use Injury::*;
        let rules = &self.rules;
        table.add(BACKLASH, 1);
        let earlier = (-caster.hurts * rules.hurt_penalty, "earlier injuries");
        let modifiers =
            [(self.caster.toughness, "Toughness"), self.feat(rules.feat_toughness), earlier];
        let save = Check::new("Backlash", &modifiers, rules.backlash_dc);
        let missed_by = save.missed_by(save.face(table));
        if missed_by > 0 {
            let injury = [Hurt, Wounded, Disabled, Dying, Dead]
                [(missed_by / rules.injury_step).min(4) as usize];
            table.tell(|_| format!("The caster is {}.", format!("{injury:?}").to_lowercase()));
            caster.hurts += i32::from(injury <= Wounded);
            caster.injury = caster.injury.max(injury);
            table.add(INJURY, (injury as u8).saturating_sub(caster.worst as u8));
            caster.worst = caster.worst.max(injury);
        }
    }

    #[inline(always)]
    fn buy_for(&self, study: &Study, caster: &mut Caster, table: &mut impl Table) -> bool {
        let purchases = if self.caster.take_20 { self.rules.take_20_purchases } else { 1 };
        for _ in 0..purchases {
            if !study.components.buy(&mut caster.wealth, &self.rules, table) {
                return false;
            }
        }
        true
    }

    #[inline(always)]
    fn study(&self, study: &Study, caster: &mut Caster, table: &mut impl Table) -> bool {
        let modifiers = [(self.caster.rank, "rank"), (self.caster.ability, "ability"), study.bonus];
        let check = Check::new("Ritual check", &modifiers, study.dc.total());
        let passed = if self.caster.take_20 {
            check.take(20, table)
        } else {
            self.ritual_check(&check, caster, table)
        };
        table.add(Metric::MINUTES, study.minutes);
        passed
    }
}
