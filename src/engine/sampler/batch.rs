//! A batch of particles that wait at the starts of segments. Each plays one segment before any plays a second.

/// Some trials that came to a waypoint together.
pub(super) enum Party<'a, T> {
    /// So many, with the same totals.
    Crowd(T, u32),
    /// Each with its own.
    Stragglers(&'a [T]),
}

#[derive(Clone, Copy)]
enum Totals<T> {
    Shared(T),
    /// Where they start among the stragglers.
    From(u32),
}

struct Arrival<T> {
    totals: Totals<T>,
    trials: u32,
    /// The one before it at the same waypoint.
    after: u32,
}

const NOBODY: u32 = u32::MAX;

/// A long trial has thousands of waypoints with a few trials at each, so they all share two lists.
pub(super) struct Wave<T> {
    /// Those that anybody waits for.
    legs: Vec<u32>,
    /// For each leg of the route.
    last_arrivals: Vec<u32>,
    arrivals: Vec<Arrival<T>>,
    stragglers: Vec<T>,
}

impl<T: Copy> Wave<T> {
    pub(super) fn new(legs: usize) -> Self {
        Self {
            legs: Vec::new(),
            last_arrivals: vec![NOBODY; legs],
            arrivals: Vec::new(),
            stragglers: Vec::new(),
        }
    }

    /// Room that stays empty is never touched, and growing into it would touch twice as much.
    pub(super) fn make_room(&mut self, stragglers: usize) {
        self.stragglers.reserve(stragglers);
    }

    #[inline]
    pub(super) fn add_a_crowd(&mut self, leg: u32, totals: T, trials: u32) {
        self.add(leg, Totals::Shared(totals), trials);
    }

    #[inline]
    pub(super) fn add_stragglers(&mut self, leg: u32, totals: impl ExactSizeIterator<Item = T>) {
        self.add(leg, Totals::From(self.stragglers.len() as u32), totals.len() as u32);
        self.stragglers.extend(totals);
    }

    #[inline]
    fn add(&mut self, leg: u32, totals: Totals<T>, trials: u32) {
        let after =
            std::mem::replace(&mut self.last_arrivals[leg as usize], self.arrivals.len() as u32);
        if after == NOBODY {
            self.legs.push(leg);
        }
        self.arrivals.push(Arrival { totals, trials, after });
    }

    pub(super) fn legs(&self) -> &[u32] {
        &self.legs
    }

    /// Those who wait for a leg.
    #[inline]
    pub(super) fn parties(&self, leg: u32) -> impl Iterator<Item = Party<'_, T>> {
        let last = self.arrivals.get(self.last_arrivals[leg as usize] as usize);
        std::iter::successors(last, |arrival| self.arrivals.get(arrival.after as usize)).map(
            |&Arrival { totals, trials, .. }| match totals {
                Totals::Shared(totals) => Party::Crowd(totals, trials),
                Totals::From(first) => {
                    Party::Stragglers(&self.stragglers[first as usize..][..trials as usize])
                }
            },
        )
    }

    /// Keeps its memory.
    pub(super) fn clear(&mut self) {
        self.legs.drain(..).for_each(|leg| self.last_arrivals[leg as usize] = NOBODY);
        self.arrivals.clear();
        self.stragglers.clear();
    }
}
