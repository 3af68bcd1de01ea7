//! The tuned path for long plans and wide rolls.
//!
//! The table holds one try. A batch of trials walks it in step, again and again. Their look-ups
//! do not wait for each other, and no step has a branch to mispredict.

use super::Tally;
use super::draws::Draws;
use super::kernel::{ROUND, Round};
use super::moves::{Moves, Packed, Packing};
use super::pace::Pace;
use super::rows::{AliasRow, AliasRows, MOST_TICKETS};
use crate::engine::{Numbered, Outcome};
use crate::error::Error;
use rustc_hash::FxHashMap;

/// A block's trials.
pub(super) const BLOCK: u64 = 1 << 13;
const ROUNDS_IN_STEP: usize = 8;
/// Rows are narrowed to keep a table within so many tickets, but never below the fewest.
const ALL_TICKETS: usize = 1 << 21;
const FEWEST_TICKETS: usize = 16;
const MOST_ENDINGS_HELD: usize = 1 << 17;

/// A trial as one integer. From the lowest bits: its last outcome, in as many bits as a ticket
/// has; its state; whether it drew a spare ticket; whether it cannot go on; and its totals.
/// What a step adds to it, an arrival, has the same form.
trait Walker: Copy + Eq + std::hash::Hash + Into<Packed> {
    fn of(bits: Packed) -> Self;

    #[inline(always)]
    fn low(self) -> u64 {
        self.into() as u64
    }
}

impl Walker for u64 {
    #[inline(always)]
    fn of(bits: Packed) -> Self {
        bits as Self
    }
}

impl Walker for u128 {
    #[inline(always)]
    fn of(bits: Packed) -> Self {
        bits
    }
}

/// For each state and ticket, the number of an arrival. The narrower, the more of it the cache holds.
enum Cells {
    Short(Vec<u16>),
    Long(Vec<u32>),
}

pub(super) struct Walkers {
    cells: Cells,
    ticket_bits: u32,
    /// The bit that says so of a walker, which is also the number of cells.
    is_spare: u64,
    arrivals: Vec<Packed>,
    /// For each state, the arrivals of a second draw.
    spares: Vec<AliasRow>,
    alias: AliasRows,
    outcomes: Vec<&'static Outcome>,
    packing: Packing,
}

impl Walkers {
    /// `None` if a trial does not fit its integer.
    pub(super) fn new(moves: &Moves) -> Option<Self> {
        let mut outcomes = Numbered::default();
        moves.states.exits.iter().for_each(|exit| _ = outcomes.number(&exit.outcome));
        let states = moves.states.len().next_power_of_two();
        let width = (ALL_TICKETS / states).clamp(FEWEST_TICKETS, MOST_TICKETS);
        let width = width.max(outcomes.items.len().next_power_of_two());
        let (ticket_bits, is_spare) = (width.ilog2(), (states * width) as Packed);
        let totals_shift = is_spare.ilog2() + 2;
        if width > MOST_TICKETS || totals_shift + moves.packing.bits > Packed::BITS {
            return None;
        }

        let (mut taken, mut arrivals) = (Numbered::default(), Vec::new());
        let (mut cells, mut spares, mut alias) = (Vec::new(), Vec::new(), AliasRows::default());
        for here in 0..moves.states.len() {
            // One trial in 1e15 gets past the states that were followed, and starts its try again.
            let state = if moves.states.row(here).is_empty() { 0 } else { here };
            let mut arrival = |way: usize| {
                let branch = &moves.states.row(state)[way];
                let (number, is_new) = taken.number(&(branch.target, branch.gain));
                if is_new {
                    let step = moves.along(branch);
                    let next =
                        step.next.map_or(is_spare << 1, |next| Packed::from(next) << ticket_bits);
                    let outcome = step.outcome.map_or(0, |outcome| outcomes.number(&outcome).0);
                    arrivals.push(step.gain << totals_shift | next | Packed::from(outcome));
                }
                // The first arrivals are those of the spare tickets.
                moves.states.len() as u32 + number
            };
            let tickets = moves.tickets(state, width);
            for (way, held) in tickets.held {
                cells.extend(std::iter::repeat_n(arrival(way), held));
            }
            let spare =
                Vec::from_iter(tickets.spare.iter().map(|&(way, share)| (arrival(way), share)));
            spares.push(if spare.is_empty() { AliasRow::default() } else { alias.push(&spare) });
            cells.resize((here + 1) * width, here as u32);
        }
        let stays =
            (0..moves.states.len()).map(|state| is_spare | (state as Packed) << ticket_bits);
        let arrivals = Vec::from_iter(stays.chain(arrivals));
        cells.resize(states * width, 0);
        let short = cells.iter().map(|&arrival| u16::try_from(arrival));
        let cells = short.collect::<Result<_, _>>().map_or(Cells::Long(cells), Cells::Short);
        let (outcomes, packing) = (outcomes.items, moves.packing.clone());
        Some(Self {
            cells,
            ticket_bits,
            is_spare: is_spare as u64,
            arrivals,
            spares,
            alias,
            outcomes,
            packing,
        })
    }

    fn totals_shift(&self) -> u32 {
        self.is_spare.ilog2() + 2
    }

    pub(super) fn play(
        &self,
        blocks: impl Iterator<Item = (Draws, u32)>,
        tally: &mut Tally,
        pace: &mut Pace,
    ) -> Result<(), Error> {
        match (&self.cells, self.totals_shift() + self.packing.bits <= u64::BITS) {
            (Cells::Short(cells), true) => {
                Walk::<u64, _>::new(self, cells).play(blocks, tally, pace)
            }
            (Cells::Long(cells), true) => {
                Walk::<u64, _>::new(self, cells).play(blocks, tally, pace)
            }
            (Cells::Short(cells), false) => {
                Walk::<u128, _>::new(self, cells).play(blocks, tally, pace)
            }
            (Cells::Long(cells), false) => {
                Walk::<u128, _>::new(self, cells).play(blocks, tally, pace)
            }
        }
    }
}

/// One thread's trials.
struct Walk<'a, W, Cell> {
    table: &'a Walkers,
    cells: &'a [Cell],
    arrivals: Vec<W>,
    /// The bits that end a trial.
    is_over: u64,
    endings: FxHashMap<W, u64>,
}

impl<'a, W: Walker, Cell: Copy + Into<u32>> Walk<'a, W, Cell> {
    fn new(table: &'a Walkers, cells: &'a [Cell]) -> Self {
        let arrivals = table.arrivals.iter().map(|&arrival| W::of(arrival)).collect();
        let is_over = table.is_spare << 1 | (table.packing.over as u64) << table.totals_shift();
        Self { table, cells, arrivals, is_over, endings: FxHashMap::default() }
    }

    fn play(
        mut self,
        blocks: impl Iterator<Item = (Draws, u32)>,
        tally: &mut Tally,
        pace: &mut Pace,
    ) -> Result<(), Error> {
        for (mut draws, trials) in blocks {
            tally.steps += self.play_a_block(&mut draws, trials as usize, pace)?;
            if self.endings.len() > MOST_ENDINGS_HELD {
                self.record(tally);
            }
        }
        self.record(tally);
        Ok(())
    }

    /// Gives the steps that were taken.
    fn play_a_block(
        &mut self,
        draws: &mut Draws,
        trials: usize,
        pace: &mut Pace,
    ) -> Result<u64, Error> {
        let fresh = W::of(self.table.packing.fresh << self.table.totals_shift());
        let mut walkers = [[fresh; ROUND]; ROUNDS_IN_STEP];
        let mut playing = trials.min(ROUNDS_IN_STEP * ROUND);
        let (mut waiting, mut steps, mut ended) = (trials - playing, 0, Vec::new());
        let mut spare = Vec::new();
        while playing > 0 {
            for (first, walkers) in (0..playing).step_by(ROUND).zip(&mut walkers) {
                // The places past the last trial are stepped too, and never read.
                let halted = self.step(walkers, draws.round())
                    & u64::MAX >> (first + ROUND).saturating_sub(playing);
                spare.extend(places(halted).map(|place| first + place));
            }
            let walkers = walkers.as_flattened_mut();
            self.settle(walkers, &spare, draws);
            ended.extend(spare.drain(..).filter(|&place| walkers[place].low() & self.is_over != 0));
            steps += playing as u64;
            pace.played(ended.len() as u64, playing as u64)?;
            // A finished trial's place goes to a new one, for as long as any are waiting.
            for place in ended.drain(..).rev() {
                *self.endings.entry(walkers[place]).or_default() += 1;
                playing -= usize::from(waiting == 0);
                walkers[place] = if waiting == 0 { walkers[playing] } else { fresh };
                waiting = waiting.saturating_sub(1);
            }
        }
        Ok(steps)
    }

    #[inline(always)]
    fn arrived(&self, walker: W, arrival: W) -> W {
        let totals = walker.into() & !Packed::from(2 * self.table.is_spare - 1);
        W::of(totals.wrapping_add(arrival.into()))
    }

    /// Moves each walker on by its ticket. Gives a bit for each that has ended or drawn a spare one.
    #[inline(never)]
    fn step(&self, walkers: &mut [W; ROUND], tickets: &Round) -> u64 {
        let (cells, arrivals) = (self.cells, self.arrivals.as_slice());
        let Some(last_cell) = cells.len().checked_sub(1) else { return 0 };
        let tickets = tickets.map(|ticket| ticket & u8::MAX >> (u8::BITS - self.table.ticket_bits));
        for (walker, ticket) in walkers.iter_mut().zip(tickets) {
            // The outcome in the low bits only reorders a fair ticket.
            let cell = (walker.low() as usize ^ usize::from(ticket)) & last_cell;
            *walker = self.arrived(*walker, arrivals[cells[cell].into() as usize]);
        }
        let halting = self.table.is_spare | self.is_over;
        walkers
            .iter()
            .rev()
            .fold(0, |halted, walker| halted << 1 | u64::from(walker.low() & halting != 0))
    }

    /// Draws again for those of these walkers whose ticket was spare.
    #[inline(never)]
    fn settle(&self, walkers: &mut [W], halted: &[usize], draws: &mut Draws) {
        let Walkers { is_spare, ticket_bits, spares, alias, .. } = self.table;
        for &place in halted {
            let walker = walkers[place];
            if walker.low() & is_spare != 0 {
                let row = spares[((walker.low() & (is_spare - 1)) >> ticket_bits) as usize];
                walkers[place] = self.arrived(walker, self.arrivals[alias.way(row, draws.word())]);
            }
        }
    }

    fn record(&mut self, tally: &mut Tally) {
        let Walkers { outcomes, packing, ticket_bits, .. } = self.table;
        for (walker, trials) in self.endings.drain() {
            let last = outcomes[walker.low() as usize & ((1 << ticket_bits) - 1)];
            let totals = packing.unpack(walker.into() >> self.table.totals_shift());
            tally.add(packing.verdict(last, &totals), &totals, trials);
        }
    }
}

/// Of the bits that are set.
fn places(mut bits: u64) -> impl Iterator<Item = usize> {
    (0..bits.count_ones()).map(move |_| {
        let place = bits.trailing_zeros();
        bits &= bits - 1;
        place as usize
    })
}
