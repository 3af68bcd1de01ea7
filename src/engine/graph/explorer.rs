//! Building a [`StateGraph`], by playing each step of the rules again for every way that its dice
//! can fall.
//!
//! A procedure with finitely many states is explored whole. Otherwise probability is pushed along
//! the branches, and a state is expanded only once enough of it arrives there.

use super::state_graph::{Branch, Node, StateGraph, Tail, Target, TryExit};
use crate::dice::{NEGLIGIBLE, PathEnumerator};
use crate::engine::context::EnumeratingContext;
use crate::engine::trial::{TryEnd, TryState};
use crate::engine::{
    FIRST_ROOM, Growth, Ledger, Numbered, OutcomeId, Plan, Procedure, StepResult, Stop, WorkLimit,
};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::ops::Range;

/// A procedure that may have endless states is explored whole only if it has no more than this
/// many.
const FEW_STATES: usize = 2000;
/// Otherwise a state is expanded once its chance reaches this share of what is negligible.
const WORTH_EXPANDING: f64 = 1e-6;
/// While probability circles in a loop, one more state is expanded for each so many moves.
const MOVES_FOR_A_STATE: usize = 200;
/// A state takes this many bytes in the explorer's tables, beside its own.
const BYTES_FOR_A_STATE: usize = 96;

/// This is the graph, and for each decision in it the number of its state and the procedure's own
/// state.
type Explored<State> = (StateGraph, Vec<(u32, State)>);

impl StateGraph {
    pub(crate) fn explore(
        procedure: &mut impl Procedure,
        plan: &Plan,
        limit: WorkLimit,
    ) -> Result<Self, Stop> {
        let mut left = limit;
        let (graph, _) = explore(procedure, plan, &mut left)?;
        Ok(Self { steps_to_explore: limit.steps - left.steps, ..graph })
    }
}

/// Explores some of the states of a procedure that has too many, and finds what tells them apart.
pub(in crate::engine) fn find_growth(
    procedure: &mut impl Procedure,
    plan: &Plan,
) -> Option<Growth> {
    let mut left = WorkLimit { steps: WorkLimit::QUICK.steps / 8, ..WorkLimit::GLANCE };
    let mut explorer = Explorer::new(procedure, plan, &mut left, usize::MAX);
    explorer.expand_the_likely().err()?;
    explorer.procedure.growth(explorer.try_states.items.iter().map(|try_state| &try_state.state))
}

/// Explores a procedure whole if it can, and otherwise only its likely states. Each attempt takes
/// its steps from `left`.
pub(in crate::engine) fn explore<P: Procedure>(
    procedure: &mut P,
    plan: &Plan,
    left: &mut WorkLimit,
) -> Result<Explored<P::State>, Stop> {
    if !procedure.may_loop() {
        let found = Explorer::new(procedure, plan, left, usize::MAX).run(Explorer::expand_all);
        // The procedure may have met a loop only now. A large purse, too, gives more states than a
        // caster is likely to reach.
        let is_too_long = plan.is_persistent && matches!(found, Err(Stop::OutOfWork));
        if found.is_ok() || !procedure.may_loop() && !is_too_long {
            return found;
        }
    }
    Explorer::new(procedure, plan, left, FEW_STATES).run(Explorer::expand_all).or_else(|_| {
        Explorer::new(procedure, plan, left, usize::MAX).run(Explorer::expand_the_likely)
    })
}

struct Explorer<'a, P: Procedure> {
    procedure: &'a mut P,
    plan: &'a Plan,
    left: &'a mut WorkLimit,
    most_states: usize,
    holds_from: Option<u32>,
    /// The states and the paths to them take this much memory.
    bytes: usize,
    try_states: Numbered<TryState<P::State>>,
    exits: Numbered<TryExit>,
    gains: Numbered<Ledger>,
    branch_ranges: Vec<(u32, u32)>,
    branches: Vec<Branch>,
    context: EnumeratingContext,
    /// These are scratch space, kept to save allocations.
    spare_states: Option<[TryState<P::State>; 2]>,
    /// Each state but the first has here the state that it was first reached from, and the range of
    /// `taken` that led from there. With them a fault can be replayed.
    parents: Vec<(u32, Range<usize>)>,
    taken: Vec<usize>,
    /// These two hold the states that have been met and not yet expanded.
    within_try: Vec<u32>,
    next_try: Vec<u32>,
    /// This much probability has come to states that were not expanded.
    unexpanded: f64,
    /// Each of these states has the chance of its branches that are at fault, and the first such
    /// fault.
    faults: FxHashMap<u32, (f64, Stop)>,
    /// A trial meets those faults with this chance.
    fault_chance: f64,
    decisions: Vec<(u32, P::State)>,
}

impl<'a, P: Procedure> Explorer<'a, P> {
    fn new(
        procedure: &'a mut P,
        plan: &'a Plan,
        left: &'a mut WorkLimit,
        most_states: usize,
    ) -> Self {
        let context = EnumeratingContext {
            paths: PathEnumerator::with_tail_cutoff(left.negligible),
            gain: Ledger::default(),
        };
        let mut try_states = Numbered::default();
        try_states.number(&TryState::start(procedure));
        Self {
            procedure,
            plan,
            most_states: most_states.min(left.states),
            left,
            holds_from: None,
            bytes: 0,
            try_states,
            exits: Numbered::default(),
            gains: Numbered::default(),
            branch_ranges: Vec::with_capacity(FIRST_ROOM),
            branches: Vec::with_capacity(4 * FIRST_ROOM),
            context,
            spare_states: None,
            parents: Vec::with_capacity(FIRST_ROOM),
            taken: Vec::with_capacity(FIRST_ROOM),
            within_try: Vec::new(),
            next_try: vec![0],
            unexpanded: 0.0,
            faults: FxHashMap::default(),
            fault_chance: 0.0,
            decisions: Vec::new(),
        }
    }

    fn run(
        mut self,
        expand: fn(&mut Self) -> Result<(), Stop>,
    ) -> Result<Explored<P::State>, Stop> {
        expand(&mut self)?;
        let tail = self.tail();
        let checkpoints =
            self.try_states.items.iter().enumerate().filter_map(|(state, try_state)| {
                Some((state, self.procedure.checkpoint(&try_state.state)?))
            });
        let mut graph = StateGraph {
            branch_ranges: std::mem::take(&mut self.branch_ranges),
            branches: std::mem::take(&mut self.branches),
            exits: std::mem::take(&mut self.exits.items),
            gains: std::mem::take(&mut self.gains.items),
            tail,
            most_returns: None,
            steps_to_explore: 0,
            holds_from: self.holds_from,
            checkpoints: checkpoints.collect(),
        };
        if self.procedure.may_loop() {
            graph.most_returns = self.check_cycles(&graph)?;
        }
        Ok((graph, self.decisions))
    }

    fn tail(&self) -> Option<Tail> {
        let of_rolls =
            if self.context.paths.met_open_ended_roll() { self.left.negligible } else { 0.0 };
        // What lies beyond an unexpanded state may cost far more than all that was explored, so its
        // chance counts many times over.
        let chance =
            of_rolls.max(self.fault_chance).max(self.left.negligible.min(100.0 * self.unexpanded));
        (chance > 0.0).then_some(Tail { chance, meets_a_limit: self.fault_chance > 0.0 })
    }

    /// Expands every state, try by try, so that states beyond the plan's last try are never met.
    fn expand_all(&mut self) -> Result<(), Stop> {
        for try_number in 1..=self.plan.tries {
            if self.next_try.is_empty() {
                self.holds_from = Some(try_number);
                break;
            }
            std::mem::swap(&mut self.within_try, &mut self.next_try);
            while let Some(state) = self.within_try.pop() {
                // The state's chance is not known here, so it is taken as 1.
                self.expand(state, 1.0, try_number < self.plan.tries)?;
                self.count_faults(state, 1.0, self.context.paths.met_open_ended_roll())?;
            }
        }
        Ok(())
    }

    /// Pushes the trial's probability along the branches, and expands each state that enough of it
    /// reaches.
    fn expand_the_likely(&mut self) -> Result<(), Stop> {
        let (mut waiting, mut expanded, mut moves) = (vec![0.0], 0, 0);
        let (mut entering, mut first_unexpanded) = (vec![(0, 1.0)], 0);
        let least = WORTH_EXPANDING * self.left.negligible;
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
                // A long random walk between two ends can be expanded whole far sooner than its
                // probability reaches them, so some states are expanded ahead of it.
                moves += 1;
                let ahead = (moves > MOVES_FOR_A_STATE * expanded).then(|| {
                    first_unexpanded =
                        (first_unexpanded..).find(|&it| !self.is_expanded(it)).unwrap_or_default();
                    first_unexpanded
                });
                for state in [state].into_iter().chain(ahead) {
                    if state < waiting.len() && !self.is_expanded(state) {
                        self.expand(state as u32, waiting[state], self.plan.tries > 1)?;
                        expanded += 1;
                    }
                }
                waiting.resize(self.branch_ranges.len(), 0.0);
                if expanded == self.branch_ranges.len() && self.faults.is_empty() {
                    return Ok(());
                }
                let (here, (first, end)) =
                    (std::mem::take(&mut waiting[state]), self.branch_ranges[state]);
                self.spend(1 + u64::from(end - first) / 4)?;
                self.count_faults(state as u32, here, true)?;
                for branch in &self.branches[first as usize..end as usize] {
                    let chance = here * branch.chance;
                    match branch.target.node() {
                        Node::State(next) => arrive(next, chance, &mut waiting, &mut queue),
                        Node::Exit(exit) => entering.extend(
                            self.exits.items[exit].next.map(|next| (next as usize, chance)),
                        ),
                    }
                }
            }
            if entering.is_empty() {
                break;
            }
        }
        self.unexpanded = waiting.iter().sum();
        Ok(())
    }

    fn is_expanded(&self, state: usize) -> bool {
        self.branch_ranges.get(state).is_some_and(|(first, end)| first != end)
            || self.faults.contains_key(&(state as u32))
    }

    /// Counts the chance of a state's faults. They are an error unless they lie in the far tail of
    /// something that `is_endless`.
    #[inline]
    fn count_faults(&mut self, state: u32, reached: f64, is_endless: bool) -> Result<(), Stop> {
        let Some((chance, _)) = self.faults.get(&state) else { return Ok(()) };
        self.fault_chance += reached * chance;
        if is_endless && self.fault_chance < NEGLIGIBLE {
            return Ok(());
        }
        self.faults.remove(&state).map_or(Ok(()), |(_, fault)| Err(fault))
    }

    /// Refuses a try that can never end, and otherwise gives [`StateGraph::most_returns`].
    fn check_cycles(&mut self, graph: &StateGraph) -> Result<Option<i64>, Stop> {
        let order = graph.order();
        if !order.has_cycles() {
            return Ok(None);
        } else if let Some(state) = graph.trap() {
            self.replay(self.path_to(state as u32), false);
            return Err(Stop::Fault(self.procedure.endless(&self.try_states.items[state].state)));
        }
        // A cycle has no chances until its decisions are made.
        if self.decisions.is_empty() {
            graph.most_returns(&order, &mut self.left.sums).map(Some).ok_or(Stop::OutOfWork)
        } else {
            Ok(None)
        }
    }

    fn spend(&mut self, steps: u64) -> Result<(), Stop> {
        let left = self.left.steps.checked_sub(steps);
        self.left.steps = left.unwrap_or(0);
        left.map(drop).ok_or(Stop::OutOfWork)
    }

    fn expand(&mut self, state: u32, reached: f64, more_tries: bool) -> Result<(), Stop> {
        let first = self.branches.len();
        self.add_branches(state, reached, more_tries)?;
        if !self.context.paths.has_decided() && self.branches.len() > first {
            merge_equal_branches(&mut self.branches, first);
        }
        self.keep_to_the_limits()?;
        self.branch_ranges.resize(self.try_states.items.len(), (0, 0));
        self.branch_ranges[state as usize] = (first as u32, self.branches.len() as u32);
        Ok(())
    }

    fn keep_to_the_limits(&self) -> Result<(), Stop> {
        let bytes = self.bytes
            + self.procedure.bytes_held()
            + size_of_val(&self.branches[..])
            + 2 * size_of_val(&self.gains.items[..]);
        let is_within = self.branches.len() <= self.left.branches
            && self.try_states.items.len() <= self.most_states;
        if is_within && bytes <= self.left.bytes { Ok(()) } else { Err(Stop::OutOfWork) }
    }

    /// Gives the fault of a state's present path, unless the path is so unlikely that it is only
    /// noted.
    #[cold]
    fn meet_a_fault(&mut self, state: u32, reached: f64, mut fault: Stop) -> Result<(), Stop> {
        let (paths, effort) = (self.context.paths.clone(), self.procedure.effort());
        let chance = paths.chance_of_path();
        let is_likely = reached * chance >= NEGLIGIBLE;
        if is_likely || !self.faults.contains_key(&state) {
            // The trial is replayed from the start, so that the message has the rolls that led
            // there.
            let taken = self.path_to(state).into_iter().chain(paths.taken()).collect();
            fault =
                self.replay(taken, true).filter(|it| matches!(it, Stop::Fault(_))).unwrap_or(fault);
            self.context.paths = paths;
        }
        if is_likely {
            return Err(fault);
        }
        self.faults.entry(state).or_insert((0.0, fault)).0 += chance;
        self.spend(1 + effort)
    }

    fn path_to(&self, state: u32) -> Vec<usize> {
        let parents = |state: u32| self.parents.get((state as usize).checked_sub(1)?);
        let steps =
            Vec::from_iter(std::iter::successors(parents(state), |(before, _)| parents(*before)));
        steps.into_iter().rev().flat_map(|(_, taken)| &self.taken[taken.clone()]).copied().collect()
    }

    /// Plays a trial along these branches and, if it `goes_on`, up to the roll after them.
    fn replay(&mut self, taken: Vec<usize>, goes_on: bool) -> Option<Stop> {
        let (mut try_state, end) =
            (TryState::start(self.procedure), taken.len() + usize::from(goes_on));
        self.context.paths.start_along(taken);
        while self.context.paths.taken().len() < end {
            if let Err(stop) = self.advance(&mut try_state) {
                return Some(stop);
            }
        }
        None
    }

    #[inline(always)]
    fn advance(&mut self, try_state: &mut TryState<P::State>) -> StepResult<TryEnd> {
        let ending = try_state.advance(self.plan, self.procedure, &mut self.context)?;
        let effort = self.procedure.effort();
        self.spend(1 + effort).map(|()| ending)
    }

    /// Plays one state's next roll in every way that it can fall.
    fn add_branches(&mut self, state: u32, reached: f64, more_tries: bool) -> Result<(), Stop> {
        let first = &self.try_states.items[state as usize];
        let [mut from, mut try_state] =
            self.spare_states.take().unwrap_or_else(|| [first.clone(), first.clone()]);
        from.reset_to(first);
        let (mut gained, first_branch) = (Ledger::default(), self.branches.len());
        self.context.paths.start();
        loop {
            try_state.reset_to(&from);
            self.context.gain = gained;
            let ending = loop {
                let ending = self.advance(&mut try_state);
                if !matches!(ending, Ok(None)) || self.context.paths.has_forked() {
                    break ending;
                }
                // What needs no roll is played once, and goes with the roll that follows it.
                from.reset_to(&try_state);
                gained = self.context.gain;
            };
            match ending {
                Ok(ending) => {
                    let ending = ending.map(|TryEnd { outcome, can_go_on }| {
                        let is_won = outcome.is_success() && self.plan.successes == 1;
                        (outcome, can_go_on && more_tries && !is_won)
                    });
                    let target = self.target(state, &try_state, ending);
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
        self.spare_states = Some([from, try_state]);
        Ok(())
    }

    /// Adds a branch for the path just played. Neighbouring faces mostly gain the same, and often
    /// end the same too, so the last branch is checked first.
    #[inline(always)]
    fn add_a_branch(&mut self, target: Target, first_branch: usize) {
        let EnumeratingContext { paths, gain } = &self.context;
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
        try_state: &TryState<P::State>,
        ending: Option<(OutcomeId, bool)>,
    ) -> Target {
        let mut number_it = |queue: &mut Vec<u32>| {
            let (state, is_new) = self.try_states.number(try_state);
            if is_new {
                queue.push(state);
                let first = self.taken.len();
                self.taken.extend(self.context.paths.taken());
                self.parents.push((from, first..self.taken.len()));
                self.bytes += BYTES_FOR_A_STATE
                    + size_of_val(try_state)
                    + self.procedure.bytes_of(&try_state.state);
            }
            state
        };
        match ending {
            None => Target::state(number_it(&mut self.within_try)),
            Some((outcome, goes_on)) => {
                let next = goes_on.then(|| number_it(&mut self.next_try));
                Target::exit(self.exits.number(&TryExit { outcome, next }).0)
            }
        }
    }
}

/// Adds up the branches from `first` on that lead to the same place with the same gain.
fn merge_equal_branches(branches: &mut Vec<Branch>, first: usize) {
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
