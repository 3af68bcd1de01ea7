//! Fits tuned values that never turn back, as a published table of DCs must not, by dynamic programming.

use super::Tuning;

/// These penalties outweigh misses of the target, which are scaled and capped.
const WRONG_SIDE: f64 = 1e6;
const NO_FIGURE: f64 = 1e12;

impl Tuning {
    /// Gives the rows that have a value, in runs along the first key of `--for`.
    fn runs(&self) -> Vec<Vec<usize>> {
        let Some(first) = self.rows_by.axes.first() else { return Vec::new() };
        let (stride, steps) = (self.rows_by.stride(0), first.rising_steps());
        let run = |others: usize| {
            steps
                .iter()
                .map(|step| others + step * stride)
                .filter(|&row: &usize| self.rows[row].nearest.is_some())
                .collect()
        };
        (0..stride).map(run).collect()
    }

    /// Gives the first row in reach whose value goes against the run of the table.
    pub(crate) fn first_turn(&self) -> Option<usize> {
        let ranks = self.tuned.ranks();
        self.runs().into_iter().find_map(|mut run| {
            run.retain(|&row| self.rows[row].in_reach);
            let rank = |row: usize| self.rows[row].nearest.map(|step| ranks[step]);
            let rises = rank(*run.first()?) <= rank(*run.last()?);
            let turns = |pair: &&[usize]| {
                if rises { rank(pair[1]) < rank(pair[0]) } else { rank(pair[1]) > rank(pair[0]) }
            };
            Some(run.windows(2).find(turns)?[1])
        })
    }

    /// Takes the rising or the falling table whose misses add up to the least.
    pub(crate) fn make_monotone(&mut self) {
        let rising = self.tuned.rising_steps();
        let falling = Vec::from_iter(rising.iter().rev().copied());
        for run in self.runs() {
            let [(up, rising), (down, falling)] =
                [&rising, &falling].map(|steps| self.fit(&run, steps));
            let steps = if down < up - 1e-9 { falling } else { rising };
            for (row, step) in run.into_iter().zip(steps) {
                let row = &mut self.rows[row];
                let figure = row.figure(step).filter(|figure| figure.value().is_some());
                row.nearest = figure.map(|_| step);
                row.in_reach &=
                    figure.is_some_and(|figure| matches!(self.target.miss(&figure), (false, _)));
            }
        }
        self.is_monotone = true;
    }

    /// Gives the least total miss of rows that go through `steps` in order, and each row's step.
    fn fit(&self, run: &[usize], steps: &[usize]) -> (f64, Vec<usize>) {
        let miss = |row: usize, step: usize| match self.rows[row]
            .figure(step)
            .filter(|figure| figure.value().is_some())
        {
            None => NO_FIGURE,
            Some(figure) => {
                let (is_wrong, miss) = self.target.miss(&figure);
                (miss / self.target.amount.abs().max(1.0)).min(1e3)
                    + if is_wrong { WRONG_SIDE } else { 0.0 }
            }
        };
        // For each row and place among the steps, this holds the least total so far at or before that place, and where it is.
        let mut least = Vec::<Vec<(f64, usize)>>::new();
        for &row in run {
            let before = |place: usize| least.last().map_or(0.0, |totals| totals[place].0);
            let totals =
                steps.iter().enumerate().scan((f64::INFINITY, 0), |best, (place, &step)| {
                    let total = before(place) + miss(row, step);
                    *best = if total < best.0 - 1e-12 { (total, place) } else { *best };
                    Some(*best)
                });
            least.push(totals.collect());
        }
        let mut place = steps.len() - 1;
        let total = least.last().map_or(0.0, |totals| totals[place].0);
        let mut chosen = Vec::from_iter(least.iter().rev().map(|totals| {
            (_, place) = totals[place];
            steps[place]
        }));
        chosen.reverse();
        (total, chosen)
    }
}
