//! Walker's alias method, which turns 32 random bits into one of several branches in constant time.
//!
//! Each branch's chance is met to within 2^-32.

const WHOLE: u64 = 1 << 32;

/// Divides the 2^32 draws among the branches, in proportion to their chances.
pub(crate) fn shares(chances: impl Iterator<Item = f64> + Clone) -> Vec<u64> {
    let total: f64 = chances.clone().sum();
    let (mut chance_so_far, mut shared_out) = (0.0, 0);
    let share = |chance| {
        chance_so_far += chance;
        let before = shared_out;
        shared_out = (chance_so_far / total * WHOLE as f64 + 0.5) as u64;
        shared_out - before
    };
    chances.map(share).collect()
}

/// This stores many alias tables end to end. A draw's low bits pick a branch and its cell. If the
/// draw's high bits reach the cell's, the draw takes the branch in the cell's low bits instead.
#[derive(Default)]
pub(crate) struct AliasTables {
    cells: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct AliasTable {
    first: u32,
    mask: u32,
}

impl AliasTables {
    #[cold]
    pub(crate) fn push(&mut self, chances: impl Iterator<Item = f64> + Clone) -> AliasTable {
        self.push_shares(shares(chances))
    }

    pub(crate) fn push_shares(&mut self, mut shares: Vec<u64>) -> AliasTable {
        let (first, width) = (self.cells.len(), shares.len().next_power_of_two());
        let room = WHOLE / width as u64;
        shares.resize(width, 0);
        self.cells.extend(0..width as u32);

        let (mut light, mut heavy): (Vec<_>, Vec<_>) =
            (0..width).partition(|&branch| shares[branch] < room);
        while let (Some(branch), Some(&donor)) = (light.pop(), heavy.last()) {
            self.cells[first + branch] = (shares[branch] * width as u64) as u32 | donor as u32;
            shares[donor] -= room - shares[branch];
            if shares[donor] < room {
                light.extend(heavy.pop());
            }
        }
        AliasTable { first: first as u32, mask: width as u32 - 1 }
    }

    /// Gives the function from a draw to its branch.
    #[inline(always)]
    pub(crate) fn picker(&self, AliasTable { first, mask }: AliasTable) -> impl Fn(u32) -> usize {
        let cells = &self.cells[first as usize..][..=mask as usize];
        move |draw| {
            let cell = cells[(draw & mask) as usize];
            (std::hint::select_unpredictable(draw | mask < cell, draw, cell) & mask) as usize
        }
    }

    /// Counts the draws that take each branch, by bisecting for the point at which each cell turns.
    #[cfg(test)]
    pub(crate) fn draws_of_each_branch(&self, alias_table: AliasTable) -> Vec<u64> {
        let (branch_of, width) = (self.picker(alias_table), u64::from(alias_table.mask) + 1);
        let mut draws = vec![0; width as usize];
        for own in 0..width {
            let branch = |high: u64| branch_of((high * width + own) as u32);
            let (mut below, mut end) = (0, WHOLE / width);
            while below < end {
                let middle = below.midpoint(end);
                (below, end) =
                    if branch(middle) as u64 == own { (middle + 1, end) } else { (below, middle) };
            }
            draws[own as usize] += below;
            draws[branch(WHOLE / width - 1)] += WHOLE / width - below;
        }
        draws
    }
}
