//! One try at a tier ritual.

use super::casting::Tier;
use crate::engine::{Metric, Outcome, Preparation, Sheet, System, Table};

pub(super) const SPENT: Metric = Metric::COST.counted_in("sp");

pub(super) const SUCCESS: &Outcome = &Outcome::success("success", "The ritual works.");
pub(super) const FAILED: &Outcome = &Outcome::failure("failed", "The casting roll falls short.");
pub(super) const FLAWED_ITEM: &Outcome = &Outcome::failure(
    "flawed-item",
    "The crafter's work is not fit to enchant, so nothing is cast.",
);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Caster {
    has_materials: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Progress {
    has_item: bool,
}

impl System for Tier {
    type Caster = Caster;
    type Progress = Progress;

    fn sheet(&self) -> Sheet {
        self.describe()
    }

    #[inline(always)]
    fn caster(&self) -> Caster {
        Caster { has_materials: false }
    }

    #[inline(always)]
    fn prepare(&self, _: &mut Caster, table: &mut impl Table) -> Preparation {
        if self.must_research {
            table.tell(|_| "The caster researches the formula.".into());
            pay(self.research_cost, table);
            table.add(Metric::MINUTES, self.research_hours * 60.0);
        }
        Preparation::Ready
    }

    #[inline(always)]
    fn begin(&self, caster: &mut Caster, _: &mut impl Table) -> Option<Progress> {
        Some(Progress { has_item: caster.has_materials && self.rules.item_kept })
    }

    #[inline(always)]
    fn step(
        &self,
        caster: &mut Caster,
        progress: &mut Progress,
        table: &mut impl Table,
    ) -> Option<&'static Outcome> {
        if let Some((crafting, fee)) = self.crafter.as_ref().filter(|_| !progress.has_item) {
            progress.has_item = table.roll(crafting);
            pay(*fee, table);
            return (!progress.has_item).then_some(FLAWED_ITEM);
        }

        if caster.has_materials {
            table.tell(|_| "The caster prepares the materials that are left.".into());
        } else {
            table.tell(|_| "The caster buys and prepares the materials.".into());
            pay(self.price, table);
        }
        table.add(Metric::MINUTES, self.minutes);

        let cast = table.roll(&self.casting);
        caster.has_materials =
            self.rules.materials_lost < 1.0 && !cast && !table.chance(self.rules.materials_lost);
        if !cast {
            table.tell(|_| {
                format!(
                    "The materials are {}.",
                    if caster.has_materials { "saved" } else { "lost" }
                )
            });
        }
        Some(if cast { SUCCESS } else { FAILED })
    }
}

#[inline(always)]
fn pay(silver: f64, table: &mut impl Table) {
    table.add(SPENT, silver);
    table.add(Metric::SILVER, silver);
}
