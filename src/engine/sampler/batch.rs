//! A batch of particles that wait at the starts of segments. Each plays one segment before any
//! plays a second.

/// These particles came to the start of a segment together.
pub(super) enum ParticleGroup<'a, T> {
    /// This many particles have the same totals.
    Equal(T, u32),
    /// Each particle has totals of its own.
    Single(&'a [T]),
}

#[derive(Clone, Copy)]
enum GroupTotals<T> {
    Shared(T),
    /// The totals start at this place in [`Batch::singles`].
    From(u32),
}

struct Arrival<T> {
    totals: GroupTotals<T>,
    trials: u32,
    /// This links to the arrival before it at the same segment.
    previous: u32,
}

const NONE: u32 = u32::MAX;

/// A long trial has thousands of segments with a few particles at each, so they all share two
/// lists.
pub(super) struct Batch<T> {
    /// These are the segments that any particle waits for.
    segments: Vec<u32>,
    /// Each segment has here the head of its linked list in `arrivals`.
    last_arrivals: Vec<u32>,
    arrivals: Vec<Arrival<T>>,
    singles: Vec<T>,
}

impl<T: Copy> Batch<T> {
    pub(super) fn new(segments: usize) -> Self {
        Self {
            segments: Vec::new(),
            last_arrivals: vec![NONE; segments],
            arrivals: Vec::new(),
            singles: Vec::new(),
        }
    }

    /// Makes room ahead. Memory that stays empty is never touched, while growing would touch twice
    /// as much.
    pub(super) fn reserve(&mut self, singles: usize) {
        self.singles.reserve(singles);
    }

    #[inline]
    pub(super) fn add_equal(&mut self, segment: u32, totals: T, trials: u32) {
        self.add(segment, GroupTotals::Shared(totals), trials);
    }

    #[inline]
    pub(super) fn add_singles(&mut self, segment: u32, totals: impl ExactSizeIterator<Item = T>) {
        self.add(segment, GroupTotals::From(self.singles.len() as u32), totals.len() as u32);
        self.singles.extend(totals);
    }

    #[inline]
    fn add(&mut self, segment: u32, totals: GroupTotals<T>, trials: u32) {
        let previous = std::mem::replace(
            &mut self.last_arrivals[segment as usize],
            self.arrivals.len() as u32,
        );
        if previous == NONE {
            self.segments.push(segment);
        }
        self.arrivals.push(Arrival { totals, trials, previous });
    }

    pub(super) fn segments(&self) -> &[u32] {
        &self.segments
    }

    /// Gives the particles that wait for a segment.
    #[inline]
    pub(super) fn groups(&self, segment: u32) -> impl Iterator<Item = ParticleGroup<'_, T>> {
        let last = self.arrivals.get(self.last_arrivals[segment as usize] as usize);
        std::iter::successors(last, |arrival| self.arrivals.get(arrival.previous as usize)).map(
            |&Arrival { totals, trials, .. }| match totals {
                GroupTotals::Shared(totals) => ParticleGroup::Equal(totals, trials),
                GroupTotals::From(first) => {
                    ParticleGroup::Single(&self.singles[first as usize..][..trials as usize])
                }
            },
        )
    }

    /// Empties it, and keeps its memory.
    pub(super) fn clear(&mut self) {
        self.segments.drain(..).for_each(|segment| self.last_arrivals[segment as usize] = NONE);
        self.arrivals.clear();
        self.singles.clear();
    }
}
