//! One try at an Immu ritual, roll by roll.

use super::casting::{Form, Immu};
use super::keys::{Keyword, OnBotch};
use crate::engine::{Metric, Outcome, Sheet, System, Table, Tone};
use crate::systems::{spend, take_rest};
use crate::words::count;

pub(super) const WILLPOWER: Metric = Metric::FATIGUE.counted_in("Willpower");
pub(super) const BACKLASH: Metric = Metric::BACKLASH.counted_in("mishaps");
pub(super) const WAKA: Metric = Metric::COST.counted_in("Waka");
pub(super) const ROLLS: Metric = Metric::own(0, "rolls", "rolls");
// A ritual has at most one of these three.
pub(super) const HEALED: Metric = Metric::own(1, "healed", "health levels");
pub(super) const ROUNDS: Metric = Metric::own(1, "rounds", "rounds");
pub(super) const DAMAGE: Metric = Metric::own(1, "damage", "health levels");

pub(super) const SUCCESS: &Outcome =
    &Outcome::success("success", "The successes needed are reached.");
pub(super) const PARTIAL: &Outcome =
    &Outcome::failure("partial", "Some of the wounds are healed, but not all.");
pub(super) const FAILED: &Outcome =
    &Outcome::failure("failed", "The rolls run out with too few successes.");
pub(super) const BOTCHED: &Outcome =
    &Outcome::failure("botched", "A roll botches, and the ritual is ruined.").with_tone(Tone::Harm);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Caster {
    waka: i32,
    willpower: i32,
    /// The patient's wounds, in a healing.
    wounds: i32,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Progress {
    /// `None` until the target of a strike has dodged.
    needed: Option<i32>,
    rolls: i32,
    successes: i32,
}

impl System for Immu {
    type Caster = Caster;
    type Progress = Progress;

    fn sheet(&self) -> Sheet {
        self.describe()
    }

    #[inline(always)]
    fn caster(&self) -> Caster {
        let wounds = self.ritual.health_levels.unwrap_or(0);
        Caster { waka: self.caster.waka, willpower: self.caster.willpower, wounds }
    }

    #[inline(always)]
    fn begin(&self, caster: &mut Caster, table: &mut impl Table) -> Option<Progress> {
        let (waka, willpower) =
            (self.waka + caster.wounds * self.rules.healing_waka, self.willpower.total());
        table.tell(|_| {
            let Caster { waka: has_waka, willpower: has_willpower, .. } = caster;
            format!("It takes {waka} Waka and {willpower} Willpower; the caster has {has_waka} and {has_willpower}.")
        });
        if caster.waka < waka || caster.willpower < willpower {
            return None;
        }
        table.add(WAKA, spend(&mut caster.waka, self.waka));
        table.add(WILLPOWER, spend(&mut caster.willpower, willpower));
        if self.ritual.keyword == Keyword::Destroy {
            table.tell(|_| "Destroy always harms the caster.".into());
            table.add(BACKLASH, self.rules.destroy_backlash);
        }
        let needed = match self.form {
            Form::Strike => None,
            Form::Healing => Some(caster.wounds),
            _ => Some(self.threshold),
        };
        Some(Progress { needed, rolls: 0, successes: 0 })
    }

    #[inline(always)]
    fn step(
        &self,
        caster: &mut Caster,
        progress: &mut Progress,
        table: &mut impl Table,
    ) -> Option<&'static Outcome> {
        let Some(needed) = progress.needed else {
            let dodged = if self.dodge.dice > 0 { table.roll(&self.dodge).successes } else { 0 };
            progress.needed = Some(dodged + 1);
            return None;
        };

        let mut rolled = table.roll(&self.pool);
        table.add(ROLLS, 1);
        if progress.rolls < self.ritual.willpower_successes && spend(&mut caster.willpower, 1) > 0 {
            let bought = self.rules.successes_per_willpower;
            table.tell(|_| {
                format!("Willpower adds {}, and the roll cannot botch.", count(bought, "successes"))
            });
            table.add(WILLPOWER, 1);
            (rolled.successes, rolled.botched) = (rolled.successes + bought, false);
        }
        progress.rolls += 1;
        progress.successes += rolled.successes;

        if rolled.botched {
            table.add(BACKLASH, 1);
            let ends = self.rules.on_botch == OnBotch::Ends;
            if !(ends && self.rules.botch_keeps_healing) {
                progress.successes = 0;
            }
            if ends {
                return Some(self.finish(BOTCHED, caster, progress, table));
            }
        }
        table.tell(|_| {
            format!(
                "Successes: {} of {needed}, after roll {} of {}",
                progress.successes, progress.rolls, self.rolls
            )
        });
        let outcome = if progress.successes >= needed {
            self.take_effect(progress.successes, needed, table);
            SUCCESS
        } else if progress.rolls < self.rolls {
            return None;
        } else if self.form == Form::Healing && progress.successes > 0 {
            PARTIAL
        } else {
            FAILED
        };
        Some(self.finish(outcome, caster, progress, table))
    }

    #[inline(always)]
    fn between_tries(&self, caster: &mut Caster, rest: Option<f64>, table: &mut impl Table) {
        if let Some(minutes) = rest {
            take_rest(minutes, "Waka and Willpower", table);
            *caster = Caster { wounds: caster.wounds, ..self.caster() };
        }
    }
}

impl Immu {
    #[inline(always)]
    fn take_effect(&self, successes: i32, needed: i32, table: &mut impl Table) {
        match self.form {
            Form::Strike => table.add(DAMAGE, self.best + successes - (needed - 1)),
            Form::Spell => table.add(ROUNDS, successes),
            // Poured in over days that are not counted, and so not from what is at hand.
            Form::Lasting => {
                table.add(WAKA, self.ritual.extra_lifeforce);
                table.add(WILLPOWER, self.ritual.extra_willpower);
            }
            Form::Healing | Form::Ritual => {}
        }
    }

    #[inline(always)]
    fn finish(
        &self,
        outcome: &'static Outcome,
        caster: &mut Caster,
        progress: &Progress,
        table: &mut impl Table,
    ) -> &'static Outcome {
        if self.form == Form::Healing {
            let healed = spend(&mut caster.wounds, progress.successes);
            table.add(HEALED, healed);
            table.add(WAKA, spend(&mut caster.waka, healed * self.rules.healing_waka));
            if caster.wounds == 0 {
                caster.wounds = self.caster().wounds;
            }
        }
        table.add(
            Metric::MINUTES,
            self.minutes(if self.rules.early_finish { progress.rolls } else { self.rolls }),
        );
        outcome
    }

    #[inline(always)]
    pub(super) fn minutes(&self, rolls: i32) -> f64 {
        if self.is_spell {
            self.rules.spell_minutes
        } else {
            f64::from(rolls) * self.rules.roll_minutes
        }
    }
}
