//! The expected number of visits to each state of a Markov chain, by sparse Gaussian elimination.
//!
//! Nothing is ever subtracted (Grassmann, Taksar and Heyman, 1985), so even a chance of one in a
//! trillion of leaving a cycle loses no digits.

use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// Updating an entry of a map takes about as long as this many additions.
const SUMS_FOR_AN_ENTRY: u64 = 24;

/// These are the transitions out of one state of a chain.
#[derive(Default)]
pub(in crate::engine) struct Transitions {
    pub(in crate::engine) leads_to: FxHashMap<usize, f64>,
    /// This is the chance of leaving the chain altogether.
    pub(in crate::engine) leaves: f64,
}

/// A pivot is a state as it was when it was eliminated, with its links to the states that remained.
struct Pivot {
    state: usize,
    /// The chain visits the state this often for each arrival. It is `None` if the chain can never
    /// leave.
    stays: Option<f64>,
    onward: Vec<(usize, f64)>,
    inward: Vec<(usize, f64)>,
}

pub(in crate::engine) struct Elimination(Vec<Pivot>);

impl Elimination {
    /// Gives `None` if the sums run out.
    pub(in crate::engine) fn new(mut chain: Vec<Transitions>, sums_left: &mut u64) -> Option<Self> {
        // These lists keep the states that have been eliminated, and the counts leave them out.
        let mut comes_from = vec![Vec::new(); chain.len()];
        for (before, transitions) in chain.iter_mut().enumerate() {
            // A self-loop is not needed, because its chance follows from the chances of leaving.
            transitions.leads_to.remove(&before);
            transitions.leads_to.keys().for_each(|&after| comes_from[after].push(before));
        }
        let mut links_in = Vec::from_iter(comes_from.iter().map(Vec::len));
        // The state that makes the fewest new links goes first (Markowitz, 1957), which keeps the
        // chain sparse.
        let mut new_links = Vec::from_iter(
            links_in.iter().zip(&chain).map(|(links, it)| links * it.leads_to.len()),
        );
        let mut queue = BTreeSet::from_iter(new_links.iter().copied().zip(0..));
        let mut pivots = Vec::with_capacity(chain.len());
        while let Some((_, state)) = queue.pop_first() {
            let Transitions { leads_to, leaves } = std::mem::take(&mut chain[state]);
            let (mut onward, mut inward) = (Vec::from_iter(leads_to), Vec::new());
            let mut sources = std::mem::take(&mut comes_from[state]);
            // Sums are taken in the order of the states, so that no digit depends on a hash.
            onward.sort_unstable_by_key(|(after, _)| *after);
            sources.sort_unstable();
            let moves_on = leaves + onward.iter().map(|(_, chance)| chance).sum::<f64>();
            let stays = (moves_on > 1e-280).then(|| 1.0 / moves_on);
            onward.iter().for_each(|(after, _)| links_in[*after] -= 1);
            for before in sources {
                let source = &mut chain[before];
                let Some(chance) = source.leads_to.remove(&state) else { continue };
                *sums_left =
                    sums_left.checked_sub(SUMS_FOR_AN_ENTRY * (2 + onward.len() as u64))?;
                inward.push((before, chance));
                source.leaves += chance * stays.map_or(1.0, |stays| stays * leaves);
                for &(after, then) in onward.iter().filter(|(after, _)| *after != before) {
                    *source.leads_to.entry(after).or_insert_with(|| {
                        comes_from[after].push(before);
                        links_in[after] += 1;
                        0.0
                    }) += chance * stays.unwrap_or(0.0) * then;
                }
            }
            for &(neighbour, _) in onward.iter().chain(&inward) {
                let now = links_in[neighbour] * chain[neighbour].leads_to.len();
                let before = std::mem::replace(&mut new_links[neighbour], now);
                if before != now {
                    queue.remove(&(before, neighbour));
                    queue.insert((now, neighbour));
                }
            }
            pivots.push(Pivot { state, stays, onward, inward });
        }
        Some(Self(pivots))
    }

    /// Gives one state of each closed class, which the chain can never leave. Only its first visit
    /// is counted.
    pub(in crate::engine) fn traps(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter(|pivot| pivot.stays.is_none()).map(|pivot| pivot.state)
    }

    /// Turns what enters at each state into the sum of all its visits there. `add` adds a multiple
    /// of one weight to another.
    pub(in crate::engine) fn sum_visits<Weight: Default>(
        &self,
        weights: &mut [Weight],
        mut add: impl FnMut(&mut Weight, &Weight, f64) -> Option<()>,
    ) -> Option<()> {
        for Pivot { state, stays, onward, .. } in &self.0 {
            let mut visits = Weight::default();
            add(&mut visits, &weights[*state], stays.unwrap_or(1.0))?;
            onward
                .iter()
                .try_for_each(|&(after, chance)| add(&mut weights[after], &visits, chance))?;
            weights[*state] = visits;
        }
        for Pivot { state, stays, inward, .. } in self.0.iter().rev() {
            let (mut visits, stays) = (std::mem::take(&mut weights[*state]), stays.unwrap_or(1.0));
            inward.iter().try_for_each(|&(before, chance)| {
                add(&mut visits, &weights[before], chance * stays)
            })?;
            weights[*state] = visits;
        }
        Some(())
    }

    /// Gives the expected visits to each state, from the chance of entering the chain there.
    pub(in crate::engine) fn visits(&self, mut entering: Vec<f64>) -> Vec<f64> {
        self.sum_visits(&mut entering, |sum, weight, factor| {
            *sum += weight * factor;
            Some(())
        });
        entering
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fair_walk_visits_each_place_by_its_distance_from_the_nearer_end() {
        let place = |at: usize| Transitions {
            leads_to: [at.wrapping_sub(1), at + 1]
                .into_iter()
                .filter(|&to| to < 7)
                .map(|to| (to, 0.5))
                .collect(),
            leaves: if at.is_multiple_of(6) { 0.5 } else { 0.0 },
        };
        let walk = Elimination::new((0..7).map(place).collect(), &mut 10_000).unwrap();
        let visits = walk.visits(vec![0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0]);
        for (found, right) in visits.into_iter().zip([1.0, 2.0, 3.0, 4.0, 3.0, 2.0, 1.0]) {
            assert!((found - right).abs() < 1e-14, "{found} for {right}");
        }
    }
}
