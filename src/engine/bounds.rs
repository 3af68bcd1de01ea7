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
        let mut ahead = vec![Ledger::default(); self.len()];
        for &state in order.states.iter().rev() {
            let mut most = Ledger::default();
            for branch in self.row(state) {
                let mut total = self.gains[branch.gain as usize];
                if let Place::State(next) = branch.target.place() {
                    total += &ahead[next];
                }
                most = greater(most, total);
            }
            ahead[state] = most;
        }
        let times =
            |ledger: Ledger, times: i64| Ledger(ledger.0.map(|ticks| ticks.saturating_mul(times)));
        if order.comes_back {
            let lap = ahead.into_iter().fold(Ledger::default(), greater);
            return Some(times(times(lap, 4 * i64::from(self.laps?)), plan.tries.into()));
        }
        let further = self.exits.iter().filter_map(|exit| Some(ahead[exit.next? as usize]));
        let mut most = ahead[0];
        most += &times(further.fold(Ledger::default(), greater), i64::from(plan.tries) - 1);
        Some(most)
    }
}

fn greater(one: Ledger, other: Ledger) -> Ledger {
    Ledger(std::array::from_fn(|slot| one.0[slot].max(other.0[slot])))
}
