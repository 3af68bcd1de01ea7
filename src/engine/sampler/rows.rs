//! Turning a 32-bit draw into one of a state's branches.
//!
//! Chances become whole shares of 2^32, so each is off by less than 2^-32.

const WHOLE: u64 = 1 << 32;

/// Each way with its share of the draws. Ways too rare for a share are left out.
pub(super) fn shares<T>(ways: impl Iterator<Item = (T, f64)> + Clone) -> Vec<(T, u64)> {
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

/// The signed draws below which each way but the last, or an earlier one, is taken.
pub(super) fn cuts(shares: &[(u32, u64)]) -> impl Iterator<Item = i32> {
    shares[..shares.len() - 1].iter().scan(i64::from(i32::MIN), |cut, way| {
        *cut += way.1 as i64;
        Some(*cut as i32)
    })
}

/// Walker's alias tables, one after another. A draw's low bits pick a cell, and its high bits
/// one of the cell's two ways.
#[derive(Default)]
pub(super) struct AliasRows {
    cells: Vec<Cell>,
}

#[derive(Clone, Copy)]
struct Cell {
    cut: u32,
    ways: [u32; 2],
}

#[derive(Clone, Copy, Default)]
pub(super) struct AliasRow {
    first: u32,
    mask: u32,
}

impl AliasRows {
    pub(super) fn push(&mut self, shares: &[(u32, u64)]) -> AliasRow {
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
    pub(super) fn way(&self, row: AliasRow, draw: u32) -> usize {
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
        fn every_way_gets_its_share_of_all_draws(powers in prop::collection::vec(-12.0..0.0, 1..40)) {
            let chances: Vec<f64> = powers.iter().map(|&power| 10f64.powf(power)).collect();
            let total: f64 = chances.iter().sum();
            let shares = shares((0..).zip(chances.iter().copied()));
            let mut rows = AliasRows::default();
            let width = u64::from(rows.push(&shares).mask) + 1;

            let mut draws = vec![0; chances.len()];
            for cell in &rows.cells {
                let below = u64::from(cell.cut) / width;
                draws[cell.ways[0] as usize] += below;
                draws[cell.ways[1] as usize] += WHOLE / width - below;
            }
            prop_assert_eq!(draws.iter().sum::<u64>(), WHOLE);
            for (draws, chance) in draws.iter().zip(chances) {
                prop_assert!((*draws as f64 - chance / total * WHOLE as f64).abs() < 1.001);
            }
        }
    }
}
