//! The most that a trial can run up, from its listed states.

use super::states::{Place, Visit};
use super::{Ledger, Plan, States};

impl States {
    /// `None` if a try has no limit.
    pub(crate) fn most(&self, plan: &Plan) -> Option<Ledger> {
        self.most_followed(plan).filter(|_| self.laps.is_none() && !self.is_cut())
    }

    /// Each total's longest way through every try. A loop counts four times the laps that leave a
    /// negligible chance, which leave under 1e-60.
    pub(super) fn most_followed(&self, plan: &Plan) -> Option<Ledger> {
        let order = self.in_order(&self.entries(), &mut vec![Visit::NotYet; self.len()]);
        let laps = if order.comes_back { Some(4 * i64::from(self.laps?)) } else { None };
        let mut ahead = vec![0; self.len()];
        Some(Ledger(std::array::from_fn(|slot| {
            let gains = Vec::from_iter(self.gains.iter().map(|gain| gain.0[slot]));
            if gains.iter().all(|&gain| gain == 0) {
                return 0;
            }
            ahead.fill(0);
            for &state in order.states.iter().rev() {
                let ways = self.row(state).iter().map(|branch| match branch.target.place() {
                    Place::State(next) => gains[branch.gain as usize].saturating_add(ahead[next]),
                    Place::Exit(_) => gains[branch.gain as usize],
                });
                ahead[state] = ways.fold(0, i64::max);
            }
            if let Some(laps) = laps {
                let lap = ahead.iter().copied().fold(0, i64::max);
                return lap.saturating_mul(laps).saturating_mul(plan.tries.into());
            }
            let further = self.exits.iter().filter_map(|exit| Some(ahead[exit.next? as usize]));
            further
                .fold(0, i64::max)
                .saturating_mul(i64::from(plan.tries) - 1)
                .saturating_add(ahead[0])
        })))
    }
}
