//! Every state that a trial can reach, listed once for the solver and the sampler's tables.
//!
//! The states hold neither totals nor the count of tries. Totals ride on the branches, and the
//! end of a try points back at the state in which the next begins, so a long plan reuses the
//! states of one try.

use super::plan::{StageOf, TryEnd};
use super::{Amount, Ledger, Metric, Outcome, Plan, System, Table};
use crate::dice::{Dice, Explorer, Roll};
use rustc_hash::FxHashMap;
use std::hash::Hash;

/// How much work may go into listing and solving. It is counted, never timed, so that a scenario
/// takes the same path on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct WorkLimit {
    /// Calls of a system's rules.
    steps: usize,
    states: usize,
    branches: usize,
    /// Chances that the solver may move, and hold at once.
    pub(super) sums: u64,
    pub(super) points: usize,
}

impl WorkLimit {
    /// For a side remark.
    pub(crate) const GLANCE: Self =
        Self { steps: 500_000, states: 20_000, branches: 200_000, ..Self::QUICK };
    /// About a second.
    pub(crate) const QUICK: Self = Self {
        steps: 20_000_000,
        states: 300_000,
        branches: 2_500_000,
        sums: 200_000_000,
        points: 2_000_000,
    };
    /// For those who ask for exact figures only: up to half a minute, and under 1 GB.
    pub(crate) const PATIENT: Self = Self {
        steps: 400_000_000,
        states: 2_500_000,
        branches: 30_000_000,
        sums: 6_000_000_000,
        points: 10_000_000,
    };
}

/// Where a branch leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Target(u32);

pub(super) enum Place {
    State(usize),
    Exit(usize),
}

impl Target {
    const EXIT: u32 = 1 << 31;

    #[inline]
    pub(super) fn place(self) -> Place {
        let number = (self.0 & !Self::EXIT) as usize;
        if self.0 & Self::EXIT == 0 { Place::State(number) } else { Place::Exit(number) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Branch {
    pub(super) chance: f64,
    pub(super) target: Target,
    /// What it adds to the totals, as an index into [`States::gains`].
    pub(super) gain: u32,
}

/// The end of a try.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Exit {
    pub(super) outcome: &'static Outcome,
    /// The state before the next try, unless there can be none.
    pub(super) next: Option<u32>,
}

/// State 0 is the start of a trial.
#[derive(PartialEq)]
pub(crate) struct States {
    /// Where each state's branches lie in `branches`.
    rows: Vec<(u32, u32)>,
    branches: Vec<Branch>,
    pub(super) exits: Vec<Exit>,
    pub(super) gains: Vec<Ledger>,
    /// Whether a negligible tail was left out of some roll.
    pub(crate) open_ended: bool,
}

impl States {
    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    pub(super) fn row(&self, state: usize) -> &[Branch] {
        let (first, end) = self.rows[state];
        &self.branches[first as usize..end as usize]
    }

    /// The states of a try that begins in one of `entries`, each before all those that it leads to.
    /// `None` if a try can come back to a state. `visits` is scratch space, left as it was found.
    pub(super) fn in_order(&self, entries: &[usize], visits: &mut [Visit]) -> Option<Vec<usize>> {
        let mut order = Vec::new();
        let mut path: Vec<(usize, usize)> = Vec::new();
        for &entry in entries {
            if visits[entry] == Visit::NotYet {
                visits[entry] = Visit::Open;
                path.push((entry, 0));
            }
            while let Some((state, taken)) = path.last_mut() {
                let unvisited = self.row(*state)[*taken..].iter().find_map(|branch| {
                    *taken += 1;
                    match branch.target.place() {
                        Place::State(next) if visits[next] != Visit::Done => Some(next),
                        _ => None,
                    }
                });
                match unvisited {
                    Some(next) if visits[next] == Visit::Open => return None,
                    Some(next) => {
                        visits[next] = Visit::Open;
                        path.push((next, 0));
                    }
                    None => {
                        visits[*state] = Visit::Done;
                        order.push(*state);
                        path.pop();
                    }
                }
            }
        }
        order.iter().for_each(|&state| visits[state] = Visit::NotYet);
        order.reverse();
        Some(order)
    }

    pub(super) fn list<S: System>(system: &S, plan: &Plan, limit: WorkLimit) -> Option<Self> {
        let mut lister = Lister {
            system,
            plan,
            steps_left: limit.steps,
            stages: Numbered::default(),
            exits: Numbered::default(),
            gains: Numbered::default(),
            table: Listing::default(),
            within_try: Vec::new(),
            next_try: Vec::new(),
        };
        lister.stages.number(Plan::start(system));
        lister.next_try.push(0);
        let (mut rows, mut branches) = (Vec::new(), Vec::new());

        // Try by try, so that states beyond the plan's last try are never listed.
        for try_number in 1..=plan.tries {
            if lister.next_try.is_empty() {
                break;
            }
            std::mem::swap(&mut lister.within_try, &mut lister.next_try);
            while let Some(state) = lister.within_try.pop() {
                let first = branches.len();
                lister.branch_out(state, try_number < plan.tries, &mut branches)?;
                merge_alike(&mut branches, first);
                if branches.len() > limit.branches || lister.stages.items.len() > limit.states {
                    return None;
                }
                rows.resize(lister.stages.items.len(), (0, 0));
                rows[state as usize] = (first as u32, branches.len() as u32);
            }
        }
        let open_ended = lister.table.explorer.met_open_ended_roll();
        Some(Self {
            rows,
            branches,
            exits: lister.exits.items,
            gains: lister.gains.items,
            open_ended,
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Visit {
    NotYet,
    Open,
    Done,
}

/// Adds up the branches from `first` on that lead to the same place with the same gain.
fn merge_alike(branches: &mut Vec<Branch>, first: usize) {
    branches[first..].sort_by_key(|branch| (branch.target, branch.gain));
    let mut kept = first;
    for next in first + 1..branches.len() {
        let branch = branches[next];
        if (branch.target, branch.gain) == (branches[kept].target, branches[kept].gain) {
            branches[kept].chance += branch.chance;
        } else {
            kept += 1;
            branches[kept] = branch;
        }
    }
    branches.truncate(kept + 1);
}

struct Lister<'a, S: System> {
    system: &'a S,
    plan: &'a Plan,
    steps_left: usize,
    stages: Numbered<StageOf<S>>,
    exits: Numbered<Exit>,
    gains: Numbered<Ledger>,
    table: Listing,
    within_try: Vec<u32>,
    next_try: Vec<u32>,
}

impl<S: System> Lister<'_, S> {
    /// Plays one state's next roll in every way that it can fall.
    fn branch_out(&mut self, state: u32, more_tries: bool, row: &mut Vec<Branch>) -> Option<()> {
        let from = self.stages.items[state as usize].clone();
        let mut previous = None;
        self.table.explorer.start();
        loop {
            let mut stage = from.clone();
            self.table.gain = Ledger::default();
            // What needs no roll is played along with the roll that follows it.
            let ending = loop {
                self.steps_left = self.steps_left.checked_sub(1)?;
                let ending = self.plan.advance(self.system, &mut stage, &mut self.table);
                if ending.is_some() || self.table.explorer.has_forked() {
                    break ending;
                }
            };
            let chance = self.table.explorer.chance_of_path();
            let ending = ending.map(|TryEnd { outcome, can_go_on }| {
                let is_won = outcome.is_success() && self.plan.successes == 1;
                (outcome, can_go_on && more_tries && !is_won)
            });
            let gain = self.table.gain;

            // Neighbouring faces mostly end alike, and then nothing needs looking up.
            match (&previous, row.last_mut()) {
                (Some((s, e, g)), Some(last)) if *s == stage && *e == ending && *g == gain => {
                    last.chance += chance;
                }
                (_, last) => {
                    let gain_number = match (&previous, last) {
                        (Some((_, _, g)), Some(last)) if *g == gain => last.gain,
                        _ => self.gains.number(gain).0,
                    };
                    let target = self.target(stage.clone(), ending);
                    row.push(Branch { chance, target, gain: gain_number });
                    previous = Some((stage, ending, gain));
                }
            }
            if !self.table.explorer.next_path() {
                return Some(());
            }
        }
    }

    fn target(&mut self, stage: StageOf<S>, ending: Option<(&'static Outcome, bool)>) -> Target {
        let enlist = |queue: &mut Vec<u32>| {
            let (state, is_new) = self.stages.number(stage);
            if is_new {
                queue.push(state);
            }
            state
        };
        match ending {
            None => Target(enlist(&mut self.within_try)),
            Some((outcome, goes_on)) => {
                let next = goes_on.then(|| enlist(&mut self.next_try));
                Target(self.exits.number(Exit { outcome, next }).0 | Target::EXIT)
            }
        }
    }
}

/// Numbers things in the order in which they are first met.
pub(super) struct Numbered<T> {
    pub(super) items: Vec<T>,
    numbers: FxHashMap<T, u32>,
}

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Self { items: Vec::new(), numbers: FxHashMap::default() }
    }
}

impl<T: Clone + Eq + Hash> Numbered<T> {
    /// The item's number, and whether it is new.
    #[inline]
    pub(super) fn number(&mut self, item: T) -> (u32, bool) {
        let next = self.items.len() as u32;
        let number = *self.numbers.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            next
        });
        (number, number == next)
    }
}

#[derive(Default)]
struct Listing {
    explorer: Explorer,
    gain: Ledger,
}

impl crate::dice::Sealed for Listing {}

impl Dice for Listing {
    #[inline]
    fn die(&mut self, sides: u32) -> i32 {
        self.explorer.die(sides)
    }

    #[inline]
    fn chance(&mut self, chance: f64) -> bool {
        self.explorer.chance(chance)
    }

    #[inline]
    fn roll<R: Roll>(&mut self, roll: &R) -> R::Result {
        self.explorer.roll(roll)
    }
}

impl Table for Listing {
    #[inline]
    fn add(&mut self, metric: Metric, amount: impl Amount) {
        self.gain.add(metric, amount);
    }
}
