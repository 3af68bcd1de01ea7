//! Building a [`StateGraph`], by playing each step of the rules again for every way that its dice can fall.
//!
//! A procedure with finitely many states is explored whole. Otherwise probability is pushed along
//! the branches, and a state is expanded only once enough of it arrives there.

use super::state_graph::{Branch, Exit, Place, StateGraph, Tail, Target};
use crate::dice::{NEGLIGIBLE, PathEnumerator};
use crate::engine::context::Listing;
use crate::engine::trial::{Stage, TryEnd};
use crate::engine::{
    FIRST_ROOM, Growth, Ledger, Numbered, OutcomeId, Plan, Procedure, StepResult, Stop, WorkLimit,
};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::ops::Range;

/// A procedure that may have states without end is listed whole only if it has no more than this.
const FEW_STATES: usize = 2000;
/// Otherwise a state is followed once it has this share of what is negligible.
const WORTH_FOLLOWING: f64 = 1e-6;
/// Where chance goes round and round, one more state is followed each time that it has moved so often.
const MOVES_FOR_A_STATE: usize = 200;
/// A state takes so many bytes in the lister's tables, beside its own.
const BYTES_FOR_A_STATE: usize = 96;

/// The graph, and for each decision in it the number of its state and the procedure's own state.
type Explored<State> = (StateGraph, Vec<(u32, State)>);

impl StateGraph {
    pub(crate) fn explore(
        procedure: &mut impl Procedure,
        plan: &Plan,
        limit: WorkLimit,
    ) -> Result<Self, Stop> {
        let mut left = limit;
        let (graph, _) = list(procedure, plan, &mut left)?;
        Ok(Self { steps_to_explore: limit.steps - left.steps, ..graph })
    }
}

/// Explores some of the states of a procedure that has too many, and finds what tells them apart.
pub(in crate::engine) fn find_growth(
    procedure: &mut impl Procedure,
    plan: &Plan,
) -> Option<Growth> {
    let mut left = WorkLimit { steps: WorkLimit::QUICK.steps / 8, ..WorkLimit::GLANCE };
    let mut lister = Lister::new(procedure, plan, &mut left, usize::MAX);
    lister.follow_the_likely().err()?;
    lister.procedure.growth(lister.stages.items.iter().map(|stage| &stage.state))
}

/// Each start takes its steps from `left`.
pub(in crate::engine) fn list<P: Procedure>(
    procedure: &mut P,
    plan: &Plan,
    left: &mut WorkLimit,
) -> Result<Explored<P::State>, Stop> {
    if !procedure.may_loop() {
        let found = Lister::new(procedure, plan, left, usize::MAX).list(Lister::follow_all);
        // The procedure may have met a loop only now. A large purse, too, gives more states than a caster is likely to reach.
        let is_too_long = plan.is_persistent && matches!(found, Err(Stop::OutOfWork));
        if found.is_ok() || !procedure.may_loop() && !is_too_long {
            return found;
        }
    }
    Lister::new(procedure, plan, left, FEW_STATES)
        .list(Lister::follow_all)
        .or_else(|_| Lister::new(procedure, plan, left, usize::MAX).list(Lister::follow_the_likely))
}

struct Lister<'a, P: Procedure> {
    procedure: &'a mut P,
    plan: &'a Plan,
    left: &'a mut WorkLimit,
    most_states: usize,
    holds_from: Option<u32>,
    /// The states and their ways take this much memory.
    bytes: usize,
    stages: Numbered<Stage<P::State>>,
    exits: Numbered<Exit>,
    gains: Numbered<Ledger>,
    rows: Vec<(u32, u32)>,
    branches: Vec<Branch>,
    context: Listing,
    /// Kept for their memory.
    spare_stages: Option<[Stage<P::State>; 2]>,
    /// For each state but the first: the state that it was first reached from, and by which of `ways`.
    came_by: Vec<(u32, Range<usize>)>,
    ways: Vec<usize>,
    /// The states that have been met and not followed.
    within_try: Vec<u32>,
    next_try: Vec<u32>,
    /// So much chance has come to states that were not followed.
    unfollowed: f64,
    /// Each of these states has the chance of its branches that are at fault, and the first such fault.
    faults: FxHashMap<u32, (f64, Stop)>,
    /// A trial meets those faults with this chance.
    lost: f64,
    decisions: Vec<(u32, P::State)>,
}

impl<'a, P: Procedure> Lister<'a, P> {
    fn new(
        procedure: &'a mut P,
        plan: &'a Plan,
        left: &'a mut WorkLimit,
        most_states: usize,
    ) -> Self {
        let context = Listing {
            paths: PathEnumerator::leaving_out(left.negligible),
            gain: Ledger::default(),
        };
        let mut stages = Numbered::default();
        stages.number(&Stage::start(procedure));
        Self {
            procedure,
            plan,
            most_states: most_states.min(left.states),
            left,
            holds_from: None,
            bytes: 0,
            stages,
            exits: Numbered::default(),
            gains: Numbered::default(),
            rows: Vec::with_capacity(FIRST_ROOM),
            branches: Vec::with_capacity(4 * FIRST_ROOM),
            context,
            spare_stages: None,
            came_by: Vec::with_capacity(FIRST_ROOM),
            ways: Vec::with_capacity(FIRST_ROOM),
            within_try: Vec::new(),
            next_try: vec![0],
            unfollowed: 0.0,
            faults: FxHashMap::default(),
            lost: 0.0,
            decisions: Vec::new(),
        }
    }

    fn list(
        mut self,
        follow: fn(&mut Self) -> Result<(), Stop>,
    ) -> Result<Explored<P::State>, Stop> {
        follow(&mut self)?;
        let tail = self.tail();
        let checkpoints =
            self.stages.items.iter().enumerate().filter_map(|(state, stage)| {
                Some((state, self.procedure.checkpoint(&stage.state)?))
            });
        let mut states = StateGraph {
            rows: std::mem::take(&mut self.rows),
            branches: std::mem::take(&mut self.branches),
            exits: std::mem::take(&mut self.exits.items),
            gains: std::mem::take(&mut self.gains.items),
            tail,
            laps: None,
            steps_to_explore: 0,
            holds_from: self.holds_from,
            checkpoints: checkpoints.collect(),
        };
        if self.procedure.may_loop() {
            states.laps = self.laps(&states)?;
        }
        Ok((states, self.decisions))
    }

    fn tail(&self) -> Option<Tail> {
        let of_rolls =
            if self.context.paths.met_open_ended_roll() { self.left.negligible } else { 0.0 };
        // What lies beyond a state may be far dearer than all that was listed, so its chance counts many times over.
        let chance = of_rolls.max(self.lost).max(self.left.negligible.min(100.0 * self.unfollowed));
        (chance > 0.0).then_some(Tail { chance, meets_a_limit: self.lost > 0.0 })
    }

    /// Try by try, so that states beyond the plan's last try are never listed.
    fn follow_all(&mut self) -> Result<(), Stop> {
        for try_number in 1..=self.plan.tries {
            if self.next_try.is_empty() {
                self.holds_from = Some(try_number);
                break;
            }
            std::mem::swap(&mut self.within_try, &mut self.next_try);
            while let Some(state) = self.within_try.pop() {
                // Any chance may reach the state, for all that is known.
                self.follow(state, 1.0, try_number < self.plan.tries)?;
                self.lose(state, 1.0, self.context.paths.met_open_ended_roll())?;
            }
        }
        Ok(())
    }

    /// Moves the trial's chance along, and follows each state that enough of it reaches.
    fn follow_the_likely(&mut self) -> Result<(), Stop> {
        let (mut waiting, mut followed, mut moves) = (vec![0.0], 0, 0);
        let (mut entering, mut first_unfollowed) = (vec![(0, 1.0)], 0);
        let least = WORTH_FOLLOWING * self.left.negligible;
        let arrive =
            |state: usize, chance: f64, waiting: &mut [f64], queue: &mut VecDeque<usize>| {
                let was_queued = waiting[state] > least;
                waiting[state] += chance;
                queue.extend((!was_queued && waiting[state] > least).then_some(state));
            };
        for _ in 0..self.plan.tries {
            let mut queue = VecDeque::new();
            for (state, chance) in entering.drain(..) {
                arrive(state, chance, &mut waiting, &mut queue);
            }
            while let Some(state) = queue.pop_front() {
                // A long walk between two ends is listed far sooner than its chance gets to them.
                moves += 1;
                let ahead = (moves > MOVES_FOR_A_STATE * followed).then(|| {
                    first_unfollowed =
                        (first_unfollowed..).find(|&it| !self.is_followed(it)).unwrap_or_default();
                    first_unfollowed
                });
                for state in [state].into_iter().chain(ahead) {
                    if state < waiting.len() && !self.is_followed(state) {
                        self.follow(state as u32, waiting[state], self.plan.tries > 1)?;
                        followed += 1;
                    }
                }
                waiting.resize(self.rows.len(), 0.0);
                if followed == self.rows.len() && self.faults.is_empty() {
                    return Ok(());
                }
                let (here, (first, end)) = (std::mem::take(&mut waiting[state]), self.rows[state]);
                self.spend(1 + u64::from(end - first) / 4)?;
                self.lose(state as u32, here, true)?;
                for branch in &self.branches[first as usize..end as usize] {
                    let chance = here * branch.chance;
                    match branch.target.place() {
                        Place::State(next) => arrive(next, chance, &mut waiting, &mut queue),
                        Place::Exit(exit) => entering.extend(
                            self.exits.items[exit].next.map(|next| (next as usize, chance)),
                        ),
                    }
                }
            }
            if entering.is_empty() {
                break;
            }
        }
        self.unfollowed = waiting.iter().sum();
        Ok(())
    }

    fn is_followed(&self, state: usize) -> bool {
        self.rows.get(state).is_some_and(|(first, end)| first != end)
            || self.faults.contains_key(&(state as u32))
    }

    /// Counts the chance of a state's faults. They are an error unless they lie in the far tail of something `endless`.
    #[inline]
    fn lose(&mut self, state: u32, reached: f64, is_endless: bool) -> Result<(), Stop> {
        let Some((chance, _)) = self.faults.get(&state) else { return Ok(()) };
        self.lost += reached * chance;
        if is_endless && self.lost < NEGLIGIBLE {
            return Ok(());
        }
        self.faults.remove(&state).map_or(Ok(()), |(_, fault)| Err(fault))
    }

    fn laps(&mut self, states: &StateGraph) -> Result<Option<i64>, Stop> {
        let order = states.order();
        if !order.comes_back() {
            return Ok(None);
        } else if let Some(state) = states.trap() {
            self.replay(self.ways_to(state as u32), false);
            return Err(Stop::Fault(self.procedure.endless(&self.stages.items[state].state)));
        }
        // Until the decisions are made, laps have no chances.
        if self.decisions.is_empty() {
            states.most_laps(&order, &mut self.left.sums).map(Some).ok_or(Stop::OutOfWork)
        } else {
            Ok(None)
        }
    }

    fn spend(&mut self, steps: u64) -> Result<(), Stop> {
        let left = self.left.steps.checked_sub(steps);
        self.left.steps = left.unwrap_or(0);
        left.map(drop).ok_or(Stop::OutOfWork)
    }

    fn follow(&mut self, state: u32, reached: f64, more_tries: bool) -> Result<(), Stop> {
        let first = self.branches.len();
        self.branch_out(state, reached, more_tries)?;
        if !self.context.paths.has_decided() && self.branches.len() > first {
            merge_alike(&mut self.branches, first);
        }
        self.keep_to_the_limits()?;
        self.rows.resize(self.stages.items.len(), (0, 0));
        self.rows[state as usize] = (first as u32, self.branches.len() as u32);
        Ok(())
    }

    fn keep_to_the_limits(&self) -> Result<(), Stop> {
        let bytes = self.bytes
            + self.procedure.bytes_held()
            + size_of_val(&self.branches[..])
            + 2 * size_of_val(&self.gains.items[..]);
        let is_within = self.branches.len() <= self.left.branches
            && self.stages.items.len() <= self.most_states;
        if is_within && bytes <= self.left.bytes { Ok(()) } else { Err(Stop::OutOfWork) }
    }

    /// Gives the fault of a state's present path, unless the path is so unlikely that it is only noted.
    #[cold]
    fn meet_a_fault(&mut self, state: u32, reached: f64, mut fault: Stop) -> Result<(), Stop> {
        let (paths, effort) = (self.context.paths.clone(), self.procedure.effort());
        let chance = paths.chance_of_path();
        let is_likely = reached * chance >= NEGLIGIBLE;
        if is_likely || !self.faults.contains_key(&state) {
            // It is played again from the start, so that the message has the rolls that led there.
            let ways = self.ways_to(state).into_iter().chain(paths.ways()).collect();
            fault =
                self.replay(ways, true).filter(|it| matches!(it, Stop::Fault(_))).unwrap_or(fault);
            self.context.paths = paths;
        }
        if is_likely {
            return Err(fault);
        }
        self.faults.entry(state).or_insert((0.0, fault)).0 += chance;
        self.spend(1 + effort)
    }

    fn ways_to(&self, state: u32) -> Vec<usize> {
        let came_by = |state: u32| self.came_by.get((state as usize).checked_sub(1)?);
        let steps =
            Vec::from_iter(std::iter::successors(came_by(state), |(before, _)| came_by(*before)));
        steps.into_iter().rev().flat_map(|(_, ways)| &self.ways[ways.clone()]).copied().collect()
    }

    /// Plays a trial that takes these ways, and if `goes_on`, up to the roll after them.
    fn replay(&mut self, ways: Vec<usize>, goes_on: bool) -> Option<Stop> {
        let (mut stage, end) = (Stage::start(self.procedure), ways.len() + usize::from(goes_on));
        self.context.paths.take(ways);
        while self.context.paths.ways().len() < end {
            if let Err(stop) = self.advance(&mut stage) {
                return Some(stop);
            }
        }
        None
    }

    #[inline(always)]
    fn advance(&mut self, stage: &mut Stage<P::State>) -> StepResult<TryEnd> {
        let ending = stage.advance(self.plan, self.procedure, &mut self.context)?;
        let effort = self.procedure.effort();
        self.spend(1 + effort).map(|()| ending)
    }

    /// Plays one state's next roll in every way that it can fall.
    fn branch_out(&mut self, state: u32, reached: f64, more_tries: bool) -> Result<(), Stop> {
        let first = &self.stages.items[state as usize];
        let [mut from, mut stage] =
            self.spare_stages.take().unwrap_or_else(|| [first.clone(), first.clone()]);
        from.reset_to(first);
        let (mut gained, first_branch) = (Ledger::default(), self.branches.len());
        self.context.paths.start();
        loop {
            stage.reset_to(&from);
            self.context.gain = gained;
            let ending = loop {
                let ending = self.advance(&mut stage);
                if !matches!(ending, Ok(None)) || self.context.paths.has_forked() {
                    break ending;
                }
                // What needs no roll is played once, and goes with the roll that follows it.
                from.reset_to(&stage);
                gained = self.context.gain;
            };
            match ending {
                Ok(ending) => {
                    let ending = ending.map(|TryEnd { outcome, can_go_on }| {
                        let is_won = outcome.is_success() && self.plan.successes == 1;
                        (outcome, can_go_on && more_tries && !is_won)
                    });
                    let target = self.target(state, &stage, ending);
                    self.add_a_branch(target, first_branch);
                }
                Err(Stop::OutOfWork) => return Err(Stop::OutOfWork),
                Err(fault) => self.meet_a_fault(state, reached, fault)?,
            }
            // One roll of many sides can pass any limit by itself.
            if self.bytes > self.left.bytes || self.branches.len() > self.left.branches {
                return Err(Stop::OutOfWork);
            }
            if !self.context.paths.next_path() {
                break;
            }
        }
        if self.context.paths.has_decided() {
            self.decisions.push((state, from.state.clone()));
        }
        self.spare_stages = Some([from, stage]);
        Ok(())
    }

    /// For the path just played. Neighbouring faces mostly gain alike, and often end alike too.
    #[inline(always)]
    fn add_a_branch(&mut self, target: Target, first_branch: usize) {
        let Listing { paths, gain } = &self.context;
        let chance = paths.chance_of_path();
        let last = self.branches[first_branch..].last_mut();
        match last.filter(|last| self.gains.items[last.gain as usize] == *gain) {
            Some(last) if last.target == target && !paths.has_decided() => last.chance += chance,
            last => {
                let gain = last.map_or_else(|| self.gains.number(gain).0, |last| last.gain);
                self.branches.push(Branch { chance, target, gain });
            }
        }
    }

    #[inline(always)]
    fn target(
        &mut self,
        from: u32,
        stage: &Stage<P::State>,
        ending: Option<(OutcomeId, bool)>,
    ) -> Target {
        let mut enlist = |queue: &mut Vec<u32>| {
            let (state, is_new) = self.stages.number(stage);
            if is_new {
                queue.push(state);
                let first = self.ways.len();
                self.ways.extend(self.context.paths.ways());
                self.came_by.push((from, first..self.ways.len()));
                self.bytes +=
                    BYTES_FOR_A_STATE + size_of_val(stage) + self.procedure.bytes_of(&stage.state);
            }
            state
        };
        match ending {
            None => Target::state(enlist(&mut self.within_try)),
            Some((outcome, goes_on)) => {
                let next = goes_on.then(|| enlist(&mut self.next_try));
                Target::exit(self.exits.number(&Exit { outcome, next }).0)
            }
        }
    }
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
