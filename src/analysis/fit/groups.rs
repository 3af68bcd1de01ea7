//! Splits a book into groups of rows that share no varied key, and searches each.
//!
//! The outer search is over a group's shared keys. At each of its points, every row has an inner
//! search over its own.

use super::Varied;
use super::case::{Cache, Case, locked};
use super::score::Penalty;
use crate::analysis::Analyst;
use crate::analysis::search::{self, Dimension, Step, Strategy};
use crate::engine::components;
use crate::error::Error;
use crate::words::number;
use rayon::prelude::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Every combination is tried if that plays each ritual no more often than this, or all of them
/// together no more often than the next.
const PLAYS_OF_EACH: f64 = 2500.0;
const PLAYS_OF_ALL: f64 = 30_000.0;
/// Trying a combination of shared keys may need no play at all, but it needs this limit.
const MOST_SHARED_POINTS: f64 = 200_000.0;
/// A search that may play more scenarios than this is refused.
const MOST_PLAYS: f64 = 3_000_000.0;
/// The rows of a converted book start from a few rituals. So many of those share their figures.
const MOST_CACHES: usize = 256;

pub(super) struct Problem<'a> {
    pub(super) analyst: Analyst<'a>,
    pub(super) varied: &'a [Varied],
    pub(super) rows: Vec<Vec<Case>>,
    pub(super) are_all_bounds: bool,
}

/// This is how one group is searched.
struct Group {
    shared: Vec<usize>,
    grid: Vec<Dimension>,
    strategy: Strategy,
    rows: Vec<RowSearch>,
}

struct RowSearch {
    row: usize,
    /// The row reads these of the shared keys, and has these of its own.
    shared: Vec<usize>,
    own: Vec<usize>,
    grid: Vec<Dimension>,
    strategy: Strategy,
    /// It is searched once for each setting of the shared keys that it reads, which is so often at most.
    searches: f64,
    known: Cache<(Vec<Step>, Penalty)>,
}

impl<'a> Problem<'a> {
    pub(super) fn new(analyst: Analyst<'a>, varied: &'a [Varied], rows: Vec<Vec<Case>>) -> Self {
        let are_all_bounds =
            rows.iter().flatten().flat_map(|it| &it.targets).all(|it| it.is_a_bound());
        Self { analyst, varied, rows, are_all_bounds }
    }

    /// Gives each row's steps of all the keys, and says whether every combination was tried.
    pub(super) fn solve(&mut self) -> Result<(Vec<Vec<Step>>, bool), Error> {
        loop {
            self.share_caches();
            let groups = self.groups();
            self.check_the_size(&groups)?;
            let found = groups.par_iter().with_max_len(1).map(|group| self.search(group));
            let found = found.collect::<Result<Vec<_>, Error>>()?;
            if self
                .rows
                .iter_mut()
                .flatten()
                .fold(false, |any, case| case.read_more_if_need_be() | any)
            {
                continue;
            }
            let mut shared = vec![None; self.varied.len()];
            for (group, (steps, _)) in groups.iter().zip(&found) {
                group.shared.iter().zip(steps).for_each(|(&key, &step)| shared[key] = step);
            }
            let mut points = vec![shared; self.rows.len()];
            for (row, steps) in
                groups.iter().zip(&found).flat_map(|(it, (_, own))| it.rows.iter().zip(own))
            {
                row.own.iter().zip(steps).for_each(|(&key, &step)| points[row.row][key] = step);
            }
            let mut strategies = groups
                .iter()
                .flat_map(|it| it.rows.iter().map(|row| row.strategy).chain([it.strategy]));
            return Ok((points, strategies.all(|it| it == Strategy::Exhaustive)));
        }
    }

    fn share_caches(&mut self) {
        let mut firsts = Vec::<&mut Case>::new();
        for case in self.rows.iter_mut().flatten() {
            match firsts.iter().position(|first| first.reads == case.reads && first.plays_as(case))
            {
                Some(at) => case.cache = Some(Arc::clone(firsts[at].cache.get_or_insert_default())),
                None if firsts.len() < MOST_CACHES => firsts.push(case),
                None => {}
            }
        }
    }

    fn keys_of(&self, row: usize, is_shared: bool) -> Vec<usize> {
        let is_read = |key: usize| self.rows[row].iter().any(|case| case.reads[key]);
        (0..self.varied.len())
            .filter(|&key| self.varied[key].is_shared == is_shared && is_read(key))
            .collect()
    }

    /// Gives the first case of some rows that reads a key. Its value as written stands for all.
    fn reader(&self, rows: &[usize], key: usize) -> &Case {
        let mut cases = rows.iter().flat_map(|&row| &self.rows[row]);
        cases.find(|case| case.reads[key]).expect("the key is one that these rows read")
    }

    fn grid(&self, rows: &[usize], keys: &[usize]) -> Vec<Dimension> {
        keys.iter().map(|&key| self.reader(rows, key).dimension(key, &self.varied[key])).collect()
    }

    fn groups(&self) -> Vec<Group> {
        // The rows and then the keys are the nodes of a graph, in which a row is joined to each key that it reads.
        let (rows, all) = (self.rows.len(), self.rows.len() + self.varied.len());
        let mut joined = vec![Vec::new(); all];
        for (row, key) in (0..rows)
            .flat_map(|row| self.keys_of(row, true).into_iter().map(move |key| (row, rows + key)))
        {
            joined[row].push(key);
            joined[key].push(row);
        }
        let group = |mut nodes: Vec<usize>| {
            nodes.sort_unstable();
            let (own_rows, keys) = nodes.split_at(nodes.partition_point(|&node| node < rows));
            self.group(own_rows, keys.iter().map(|key| key - rows).collect())
        };
        components(all, 0..rows, |node| joined[node].iter().copied())
            .into_iter()
            .map(group)
            .collect()
    }

    fn group(&self, rows: &[usize], shared: Vec<usize>) -> Group {
        let most =
            PLAYS_OF_EACH.max(PLAYS_OF_ALL / self.rows.iter().map(Vec::len).sum::<usize>() as f64);
        let mut searches = Vec::from_iter(rows.iter().map(|&row| {
            let (shared, own) = (self.keys_of(row, true), self.keys_of(row, false));
            let (searches, grid) =
                (search::size(&self.grid(&[row], &shared)), self.grid(&[row], &own));
            let strategy = Strategy::within(&grid, most / searches);
            RowSearch { row, shared, own, grid, strategy, searches, known: Cache::default() }
        }));
        let (grid, plays) = (self.grid(rows, &shared), |it: &RowSearch| {
            it.searches * it.strategy.most_tries(&it.grid)
        });
        let is_affordable = searches.iter().all(|it| plays(it) <= most);
        let strategy =
            Strategy::within(&grid, if is_affordable { MOST_SHARED_POINTS } else { 0.0 });
        searches
            .iter_mut()
            .for_each(|it| it.searches = it.searches.min(strategy.most_tries(&grid)));
        Group { shared, grid, strategy, rows: searches }
    }

    fn check_the_size(&self, groups: &[Group]) -> Result<(), Error> {
        let rows = groups.iter().flat_map(|group| &group.rows);
        let plays = |it: &RowSearch| {
            it.searches * it.strategy.most_tries(&it.grid) * self.rows[it.row].len() as f64
        };
        let plays: f64 = rows.clone().map(plays).sum();
        if plays <= MOST_PLAYS {
            self.analyst.progress.expect(rows.map(|it| it.searches).sum::<f64>() as usize);
            return Ok(());
        }
        let widest = self.varied.iter().max_by_key(|it| it.rising.len()).map(|it| it.axis.name());
        let is_mixed =
            self.varied.iter().any(|it| it.is_shared) && self.varied.iter().any(|it| !it.is_shared);
        let first = if is_mixed {
            "tune the keys under `rules` first and the others after; or "
        } else {
            ""
        };
        Err(Error::with_help(
            format!("this search may play {} scenarios, and the limit is 3,000,000", number(plays)),
            format!(
                "{first}narrow `{}`, take larger steps, or split the book",
                widest.unwrap_or_default()
            ),
        ))
    }

    fn distance(&self, rows: &[usize], keys: &[usize], steps: &[Step]) -> Penalty {
        let each = keys
            .iter()
            .zip(steps)
            .map(|(&key, &step)| self.reader(rows, key).distance(key, &self.varied[key], step));
        let mut penalty = Penalty::default();
        penalty.distance = each.sum();
        penalty
    }

    /// Gives the steps of a group's shared keys, and those of each row's own.
    fn search(&self, group: &Group) -> Result<(Vec<Step>, Vec<Vec<Step>>), Error> {
        let rows = Vec::from_iter(group.rows.iter().map(|it| it.row));
        let of_each_row = |steps: &[Step]| {
            let mut point = vec![None; self.varied.len()];
            group.shared.iter().zip(steps).for_each(|(&key, &step)| point[key] = step);
            let search = |row| self.search_a_row(row, &point);
            // An exhaustive search keeps every thread busy already.
            match group.strategy {
                Strategy::Exhaustive => {
                    group.rows.iter().map(search).collect::<Result<Vec<_>, Error>>()
                }
                Strategy::Descent => group.rows.par_iter().map(search).collect(),
            }
        };
        let (steps, _) = group.strategy.best(&group.grid, |steps| {
            let penalties = of_each_row(steps)?.into_iter().map(|(_, penalty)| penalty);
            Ok(penalties.fold(self.distance(&rows, &group.shared, steps), Penalty::plus))
        })?;
        let own = of_each_row(&steps)?.into_iter().map(|(own, _)| own).collect();
        let spared = group.rows.iter().map(|it| it.searches - locked(&it.known).len() as f64);
        self.analyst.progress.advance(spared.sum::<f64>().max(0.0));
        Ok((steps, own))
    }

    fn search_a_row(
        &self,
        row: &RowSearch,
        shared: &[Step],
    ) -> Result<(Vec<Step>, Penalty), Error> {
        let read = Vec::from_iter(row.shared.iter().map(|&key| shared[key]));
        if let Some(known) = locked(&row.known).get(&read) {
            return Ok(known.clone());
        }
        let (share, tried) = (1.0 / row.strategy.most_tries(&row.grid), AtomicUsize::new(0));
        let found = row.strategy.best(&row.grid, |steps| {
            let mut point = shared.to_vec();
            row.own.iter().zip(steps).for_each(|(&key, &step)| point[key] = step);
            tried.fetch_add(1, Relaxed);
            self.analyst.progress.advance(share);
            let distance = self.distance(&[row.row], &row.own, steps);
            self.rows[row.row]
                .iter()
                .try_fold(distance, |sum, case| Ok(sum.plus(case.penalty(self, &point)?)))
        })?;
        self.analyst.progress.advance((1.0 - share * tried.into_inner() as f64).max(0.0));
        locked(&row.known).insert(read, found.clone());
        Ok(found)
    }
}
