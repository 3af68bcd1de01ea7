//! One try at a BASH! ritual, page by page.

use super::casting::Bash;
use super::keys::Awry;
use super::page::Page;
use crate::engine::{Metric, Outcome, Sheet, System, Table, Tone};
use crate::systems::{spend, take_rest};

pub(super) const CHARGES: Metric = Metric::FATIGUE.counted_in("charges");
pub(super) const BACKLASH: Metric = Metric::BACKLASH.counted_in("awry rolls");
pub(super) const HERO_POINTS: Metric = Metric::COST.counted_in("Hero Points");
pub(super) const PAGES: Metric = Metric::own(0, "pages", "pages");

pub(super) const SUCCESS: &Outcome =
    &Outcome::success("success", "The Goal is reached within the Time Frame.");
pub(super) const OUT_OF_TIME: &Outcome =
    &Outcome::failure("out-of-time", "The last page ends short of the Goal.");
pub(super) const AWRY: &Outcome =
    &Outcome::failure("awry", "A roll goes awry, and the Narrator twists the spell.")
        .with_tone(Tone::Harm);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Caster {
    hero_points: i32,
    hero_dice: i32,
    charges: i32,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Progress {
    pages: i32,
    total: i32,
}

impl System for Bash {
    type Caster = Caster;
    type Progress = Progress;

    fn sheet(&self) -> Sheet {
        self.describe()
    }

    #[inline(always)]
    fn caster(&self) -> Caster {
        let caster = &self.caster;
        Caster {
            hero_points: caster.hero_points,
            hero_dice: caster.hero_dice,
            charges: caster.charges,
        }
    }

    #[inline(always)]
    fn begin(&self, caster: &mut Caster, table: &mut impl Table) -> Option<Progress> {
        if !self.can_pay(caster) {
            table.tell(|_| "The caster is out of Hero Points or charges.".into());
            return None;
        }
        if self.ritual.power_trick {
            table.tell(|_| "The ritual is a Power Trick.".into());
            table.add(HERO_POINTS, spend(&mut caster.hero_points, self.rules.trick_points));
        }
        Some(Progress::default())
    }

    #[inline(always)]
    fn step(
        &self,
        caster: &mut Caster,
        progress: &mut Progress,
        table: &mut impl Table,
    ) -> Option<&'static Outcome> {
        progress.pages += 1;
        table.tell(|_| format!("Page {} of {}", progress.pages, self.time_frame.total()));
        let hero_die = spend(&mut caster.hero_dice, 1) > 0;
        let burnt =
            if self.caster.wizardry { self.ritual.burn_charges.min(caster.charges - 1) } else { 0 };
        let page = table.roll(&Page { bash: self, hero_die, burnt });

        table.add(PAGES, 1);
        table.add(Metric::MINUTES, self.page_minutes);
        if hero_die {
            table.add(HERO_POINTS, self.rules.hero_die_cost);
        }
        if page.awry {
            table.add(BACKLASH, 1);
            if self.rules.awry == Awry::Ends {
                return Some(self.fail(AWRY, caster, table));
            }
        }
        if burnt > 0 {
            table.add(CHARGES, spend(&mut caster.charges, burnt));
        }

        progress.total = (progress.total + page.change).max(0);
        table.tell(|_| format!("Progress {} of {}", progress.total, self.goal.total()));
        if progress.total >= self.goal.total() {
            if self.ritual.extended {
                table.add(HERO_POINTS, spend(&mut caster.hero_points, self.rules.extension_points));
            }
            return Some(SUCCESS);
        }
        (progress.pages == self.time_frame.total()).then(|| self.fail(OUT_OF_TIME, caster, table))
    }

    #[inline(always)]
    fn between_tries(&self, caster: &mut Caster, rest: Option<f64>, table: &mut impl Table) {
        if let Some(minutes) = rest {
            take_rest(minutes, "charges, Hero Points and Hero Dice", table);
            *caster = self.caster();
        }
        if let Some(hours) = self.ritual.duration_hours.filter(|_| self.can_pay(caster)) {
            table
                .tell(|_| "The ritual cannot be tried again until its duration has passed.".into());
            table.add(Metric::MINUTES, (hours * 60.0 - rest.unwrap_or(0.0)).max(0.0));
        }
    }
}

impl Bash {
    #[inline(always)]
    fn can_pay(&self, caster: &Caster) -> bool {
        let extension = if self.ritual.extended { self.rules.extension_points } else { 0 };
        (!self.ritual.power_trick || caster.hero_points >= self.rules.trick_points + extension)
            && (!self.caster.wizardry || caster.charges > 0)
    }

    #[inline(always)]
    fn fail(
        &self,
        outcome: &'static Outcome,
        caster: &mut Caster,
        table: &mut impl Table,
    ) -> &'static Outcome {
        if self.caster.wizardry {
            table.add(CHARGES, spend(&mut caster.charges, self.rules.failure_charges));
        }
        outcome
    }
}
