//! Turning a draw into one of a state's branches.
//!
//! Most draws are settled by one byte, a ticket. Each way holds as many whole tickets as its
//! chance covers. A trial that draws one of the spare tickets draws 32 bits more, which choose
//! among what is left of the chances. So each chance is off by less than 2^-32.

const WHOLE: u64 = 1 << 32;
pub(super) const MOST_TICKETS: usize = 256;

/// Ways are named by their places among the chances.
pub(super) struct Tickets {
    /// The ways that hold any, and how many.
    pub(super) held: Vec<(usize, usize)>,
    /// The shares of a second draw. There are none if no ticket is spare.
    pub(super) spare: Vec<(usize, u64)>,
}

impl Tickets {
    pub(super) fn new(chances: impl Iterator<Item = f64> + Clone, tickets: usize) -> Self {
        let scale = tickets as f64 / chances.clone().sum::<f64>();
        // The nudge keeps a rounded quarter from losing a ticket.
        let worth =
            chances.map(|chance| (chance * scale, (chance * scale + 1e-12) as usize)).enumerate();
        let held = worth.clone().map(|(way, (_, whole))| (way, whole));
        let held = Vec::from_iter(held.filter(|&(_, whole)| whole > 0));
        let left = worth.map(|(way, (exact, whole))| (way, (exact - whole as f64).max(0.0)));
        let has_spares = held.iter().map(|(_, whole)| whole).sum::<usize>() < tickets;
        Self { held, spare: if has_spares { shares(left) } else { Vec::new() } }
    }

    /// The signed bytes below which each holder's tickets, or an earlier one's, lie. The last is
    /// left out if it has all the rest.
    pub(super) fn cuts(&self) -> impl Iterator<Item = i8> {
        self.held.iter().scan(isize::from(i8::MIN), |cut, &(_, tickets)| {
            *cut += tickets as isize;
            i8::try_from(*cut).ok()
        })
    }
}

/// Each way with its share of the 32-bit draws. Ways too rare for a share are left out.
pub(crate) fn shares<T>(ways: impl Iterator<Item = (T, f64)> + Clone) -> Vec<(T, u64)> {
    let total: f64 = ways.clone().map(|way| way.1).sum();
    let (mut chance_so_far, mut shared_out) = (0.0, 0);
    let share = |(way, chance)| {
        chance_so_far += chance;
        let before = shared_out;
        shared_out = (chance_so_far / total * WHOLE as f64 + 0.5) as u64;
        (shared_out > before).then(|| (way, shared_out - before))
    };
    ways.filter_map(share).collect()
}

/// Walker's alias tables, one after another. A draw's low bits pick a cell, and its high bits
/// one of the cell's two ways.
#[derive(Default)]
pub(crate) struct AliasRows {
    cells: Vec<Cell>,
}

#[derive(Clone, Copy)]
struct Cell {
    cut: u32,
    ways: [u32; 2],
}

#[derive(Clone, Copy, Default)]
pub(crate) struct AliasRow {
    first: u32,
    mask: u32,
}

impl AliasRows {
    pub(crate) fn push(&mut self, shares: &[(u32, u64)]) -> AliasRow {
        let (first, width) = (self.cells.len(), shares.len().next_power_of_two());
        let room = WHOLE / width as u64;
        let mut left: Vec<(u32, u64)> = shares.to_vec();
        left.resize(width, (shares[0].0, 0));
        self.cells.extend(left.iter().map(|&(way, _)| Cell { cut: 0, ways: [way; 2] }));

        let (mut light, mut heavy): (Vec<_>, Vec<_>) = (0..width).partition(|&c| left[c].1 < room);
        while let (Some(cell), Some(&donor)) = (light.pop(), heavy.last()) {
            let (way, share) = left[cell];
            let cut = (share * width as u64) as u32;
            self.cells[first + cell] = Cell { cut, ways: [way, left[donor].0] };
            left[donor].1 -= room - share;
            if left[donor].1 < room {
                light.extend(heavy.pop());
            }
        }
        AliasRow { first: first as u32, mask: width as u32 - 1 }
    }

    #[inline(always)]
    pub(crate) fn way(&self, row: AliasRow, draw: u32) -> usize {
        let cell = &self.cells[(row.first + (draw & row.mask)) as usize];
        cell.ways[usize::from(draw >= cell.cut)] as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_way_gets_its_share_of_all_draws(
            powers in prop::collection::vec(prop_oneof![-12.0..0.0, Just(0.0)], 1..400),
            bits in 0..=8u32,
        ) {
            let chances: Vec<f64> = powers.iter().map(|&power| 10f64.powf(power)).collect();
            let total: f64 = chances.iter().sum();
            let Tickets { held, spare } = Tickets::new(chances.iter().copied(), 2usize.pow(bits));
            let spares = 2u64.pow(bits) - held.iter().map(|way| way.1 as u64).sum::<u64>();
            let mut draws = vec![0; chances.len()];
            held.iter().for_each(|&(way, tickets)| draws[way] += tickets as u64 * WHOLE);

            let mut rows = AliasRows::default();
            if spares > 0 {
                rows.push(&Vec::from_iter(spare.iter().map(|&(way, share)| (way as u32, share))));
            }
            let width = rows.cells.len() as u64;
            for cell in &rows.cells {
                let below = u64::from(cell.cut) / width;
                draws[cell.ways[0] as usize] += spares * below;
                draws[cell.ways[1] as usize] += spares * (WHOLE / width - below);
            }
            prop_assert_eq!(draws.iter().sum::<u64>(), WHOLE << bits);
            for (draws, chance) in draws.iter().zip(chances) {
                prop_assert!((*draws as f64 / f64::from(2u32.pow(bits)) - chance / total * WHOLE as f64).abs() < 1.001);
            }
        }
    }
}
