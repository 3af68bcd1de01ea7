//! Buying with Wealth. A cost is a purchase difficulty, not coins, and does not add up.

use super::keys::{Purchase, Rules};
use crate::dice::{Check, D20};
use crate::engine::{Metric, Table, Working};

pub(super) const WEALTH_LOST: Metric = Metric::COST.counted_in("Wealth");

#[derive(Clone, Debug)]
pub(super) struct Components {
    pub(super) cost: Working,
    pub(super) silver: f64,
}

impl Components {
    pub(super) fn new(cost: Working, rules: &Rules) -> Self {
        let decades = f64::from(cost.total() - 10) / rules.silver_tenfold_every;
        let silver = (rules.silver_at_cost_10 * 10f64.powf(decades)).round();
        Self { silver: if cost.total() > 0 { silver } else { 0.0 }, cost }
    }

    /// Whether they could be bought.
    #[inline(always)]
    pub(super) fn buy(&self, wealth: &mut i32, rules: &Rules, table: &mut impl Table) -> bool {
        let cost = self.cost.total();
        if cost <= 0 {
            return true;
        }
        let above = cost - *wealth;
        let modifiers = [(*wealth, "Wealth")];
        let check = Check::new("Wealth check", &modifiers, cost);
        let affordable = match rules.purchase {
            _ if above <= 0 => true,
            _ if *wealth == 0 && cost >= rules.beyond_the_penniless => false,
            Purchase::Take20 => check.take(D20 as i32, table),
            Purchase::Roll => table.roll(&check),
        };
        if !affordable {
            table.tell(|_| format!("Components of cost {cost} are beyond Wealth {wealth}."));
            return false;
        }
        table.tell(|_| format!("The caster buys components of cost {cost}, at Wealth {wealth}."));
        if above > 0 || cost >= rules.costly_from {
            let reached = rules.wealth_loss_at.iter().rposition(|&from| above >= from);
            let costly = if cost >= rules.costly_from { rules.costly_loss } else { 0 };
            let loss = reached.map_or(0, |step| rules.wealth_loss[step]) + costly;
            table.add(WEALTH_LOST, crate::systems::spend(wealth, loss));
        }
        table.add(Metric::SILVER, self.silver);
        true
    }
}
