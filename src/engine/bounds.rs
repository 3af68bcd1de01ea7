//! The most that a trial can run up, from its listed states.

use super::states::{Place, Visit};
use super::{Ledger, Plan, States};

impl States {
    /// Each total's longest way through every try. `None` if a try can come back to a state.
    pub(crate) fn most(&self, plan: &Plan) -> Option<Ledger> {
        let further = self.exits.iter().filter_map(|exit| Some(exit.next? as usize));
        let entries = Vec::from_iter(further.clone().chain([0]));
        let order = self.in_order(&entries, &mut vec![Visit::NotYet; self.len()])?;
        let mut ahead = vec![Ledger::default(); self.len()];
        for &state in order.iter().rev() {
            for branch in self.row(state) {
                let mut total = self.gains[branch.gain as usize];
                if let Place::State(next) = branch.target.place() {
                    total += &ahead[next];
                }
                ahead[state] = greater(ahead[state], total);
            }
        }
        let further = further.map(|entry| ahead[entry]).fold(Ledger::default(), greater);
        let mut most = ahead[0];
        most += &Ledger(further.0.map(|ticks| ticks.saturating_mul(i64::from(plan.tries) - 1)));
        Some(most)
    }
}

fn greater(one: Ledger, other: Ledger) -> Ledger {
    Ledger(std::array::from_fn(|slot| one.0[slot].max(other.0[slot])))
}
