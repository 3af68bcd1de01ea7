//! A script at a table. Thrown dice are played straight through; for the solver, it pauses at each roll.

use super::alike::{FEWEST_RESULTS, Scouting};
use super::hand::Rolling;
use super::heap::Word;
use super::machine::Machine;
use super::odds::{Dealer, OPERATIONS_IN_A_STEP, bulk};
use super::rolls::{Notations, Throw};
use super::teller::Teller;
use super::waiting::Cooldown;
use super::work::OPERATIONS_IN_A_DRAW;
use crate::engine::{Dealing, Metric, Seat, Step, Stop};
use crate::error::Error;
use crate::language::Script;
use crate::language::code::{Address, Op, Roll};
use crate::language::limits::GREATEST_AMOUNT;
use crate::language::mistake::{Mistake, Worked, fault};
use crate::language::values::Value;

/// Rolls that follow each other, such as a check and its save, are one step while they have no more results than this.
const FEW_RESULTS: usize = 8;

/// Where a trial stands.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Position {
    /// What is carried, and then the variables of a part that has paused.
    pub(super) values: Vec<Word>,
    pub(super) pause: Option<Pause>,
    pub(crate) cooldown: Cooldown,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Pause {
    /// With the number of the roll's odds.
    Rolling(Address, u32),
    Deciding(Address),
    Decided(Address, Word),
}

impl Pause {
    pub(super) fn at(self) -> Address {
        let (Self::Rolling(at, _) | Self::Deciding(at) | Self::Decided(at, _)) = self;
        at
    }
}

impl Clone for Position {
    fn clone(&self) -> Self {
        Self { values: self.values.clone(), ..*self }
    }

    #[inline]
    fn clone_from(&mut self, other: &Self) {
        self.values.clone_from(&other.values);
        (self.pause, self.cooldown) = (other.pause, other.cooldown);
    }
}

pub(crate) struct Player<'a> {
    pub(super) script: &'a Script,
    pub(super) machine: Machine<'a>,
    pub(super) dealer: Dealer<'a>,
    pub(super) scouting: Scouting,
    teller: Teller,
    notations: Notations,
    work_reported: u64,
    /// Whether a function with a `while` was too large to count as one roll.
    pub(super) has_unfolded_a_loop: bool,
    /// The end of each try sets the position's cooldown to this.
    pub(crate) full_cooldown: Cooldown,
    /// The table's minutes, in ticks, as far as they have been taken off the cooldown.
    pub(super) time_seen: i64,
}

/// Why a part cannot go on: a fault, or else too much work.
type Halt = Option<Box<crate::error::Fault>>;

impl<'a> Player<'a> {
    pub(crate) fn new(script: &'a Script) -> Self {
        let mut machine = Machine::new(&script.rulebook.code, &script.slots, &script.carried);
        machine.metrics = &script.metrics;
        Self {
            script,
            machine,
            dealer: Dealer::new(script),
            scouting: Scouting::default(),
            teller: Teller::default(),
            notations: Notations::default(),
            work_reported: 0,
            has_unfolded_a_loop: false,
            full_cooldown: script.cooldown(),
            time_seen: 0,
        }
    }

    /// For a message, the rolls so far are no longer those that led here.
    pub(crate) fn forget_rolls(&mut self) {
        self.machine.last_rolls.forget();
    }

    pub(super) fn first_position(&mut self) -> Position {
        self.forget_rolls();
        Position {
            values: self.machine.first_carried.clone(),
            pause: None,
            cooldown: Cooldown::default(),
        }
    }

    #[inline]
    pub(super) fn steps_since_asked(&mut self) -> u64 {
        let work = self.machine.work.done
            - std::mem::replace(&mut self.work_reported, self.machine.work.done);
        let dealing =
            self.machine.is_for_the_solver.then(|| std::mem::take(&mut self.dealer.steps));
        work / OPERATIONS_IN_A_STEP + dealing.unwrap_or(0)
    }

    /// Plays a function on from where it has paused, or else from its start. Gives what it returns.
    #[inline]
    pub(super) fn play(
        &mut self,
        function: usize,
        with: &[Word],
        position: &mut Position,
        table: &mut impl Seat,
    ) -> Step<Word> {
        let held = self.machine.heap.size;
        let wide_roll = match (position.pause, table.dealing()) {
            (Some(Pause::Rolling(at, odds)), Dealing::Listed(explorer))
                if self.dealer.dealt[odds as usize].likely > FEWEST_RESULTS =>
            {
                if explorer.is_on_its_first_path() {
                    self.scouting.words.clone_from(&position.values);
                }
                Some((at, odds))
            }
            _ => None,
        };
        self.time_seen = table.totals()[Metric::MINUTES];
        let played = self.play_on(function, with, position, table);
        self.pass_the_time(position, table);
        self.tell_the_rolls(table);
        if let Dealing::Listed(explorer) = table.dealing() {
            if let (Some((at, odds)), Ok(Some(_))) = (wide_roll, &played) {
                self.take_along_the_alike(at, odds, explorer);
            }
            explorer.meet_a_roll(self.dealer.met_an_open_end);
            self.dealer.steps +=
                bulk(&position.values) + 2 * (self.machine.heap.size - held) as u64;
        }
        played.map_err(|halt| halt.map_or(Stop::OutOfWork, |fault| Stop::Fault(self.blame(fault))))
    }

    #[inline]
    fn play_on(
        &mut self,
        function: usize,
        with: &[Word],
        position: &mut Position,
        table: &mut impl Seat,
    ) -> Result<Option<Word>, Halt> {
        let carried = self.script.carried.len();
        self.machine.folds = !matches!(table.dealing(), Dealing::Thrown);
        self.machine.is_for_the_solver = !table.dealing().is_by_chance();
        self.machine.has_looped = false;
        self.machine.work.allow_a_try();
        let mut results_so_far = usize::MAX;
        match position.pause.take() {
            Some(pause) => {
                // With thrown dice it has only just paused, and still has what a trace reads.
                if self.machine.is_for_the_solver {
                    self.machine.unpack(pause.at(), &position.values[carried..]);
                }
                position.values.truncate(carried);
                match pause {
                    Pause::Rolling(_, odds) => results_so_far = self.fork(odds, table),
                    Pause::Decided(_, option) => self.machine.give(option),
                    Pause::Deciding(_) => unreachable!("whoever asks for decisions makes them"),
                }
            }
            None => {
                self.machine.listen(table.is_listening());
                self.machine.begin(function, with);
            }
        }
        loop {
            let (machine, dealer) = (&mut self.machine, &mut self.dealer);
            let stop = if table.dealing().is_by_chance() && !machine.listens() {
                machine.run(&mut position.values, &mut Rolling { table, dealer })?
            } else {
                machine.run(&mut position.values, table.totals())?
            };
            match *stop {
                Op::Return { value, .. } => return Ok(Some(self.machine.get(value))),
                Op::Roll { roll, of, ref label, .. } if !self.machine.is_for_the_solver => {
                    if roll == Roll::Die || !self.draw(&position.values, table)? {
                        self.throw(roll, of, label, table)?
                    }
                }
                Op::Call { .. } if !self.machine.is_for_the_solver => {
                    if !self.draw(&position.values, table)? {
                        self.machine.go_in();
                    }
                }
                Op::Roll { .. } | Op::Call { .. } => {
                    match self.dealer.deal(&mut self.machine, &position.values)? {
                        None => self.unfold()?,
                        Some(odds) => match self.dealer.dealt[odds as usize].likely {
                            1 => self.machine.give(self.dealer.dealt[odds as usize].results[0].0),
                            results
                                if results.saturating_mul(results_so_far) <= FEW_RESULTS
                                    && !self.machine.has_looped =>
                            {
                                results_so_far *= self.fork(odds, table);
                            }
                            _ => {
                                self.machine.pack(&mut position.values);
                                position.pause = Some(Pause::Rolling(self.machine.at, odds));
                                return Ok(None);
                            }
                        },
                    }
                }
                Op::Add { metric, amount } => self.add(metric, amount, table)?,
                Op::Wait(minutes) => self.wait(minutes, position, table)?,
                Op::Choose { .. } => {
                    if self.meet_a_decision(position)? {
                        return Ok(None);
                    }
                }
                Op::Say(line) => {
                    self.teller.tell_the_rest(table);
                    table.tell(|_| self.machine.value(line).to_string());
                    self.machine.pass();
                }
                _ => {
                    let faces = self.machine.heap.word(&self.teller.thrown());
                    self.machine.give(faces);
                }
            }
        }
    }

    /// Tells a trace of the rolls that no line has shown yet.
    #[inline]
    pub(super) fn tell_the_rolls(&mut self, table: &mut impl Seat) {
        if self.machine.listens() {
            self.teller.tell_the_rest(table);
        }
    }

    /// Ends a roll or a call with one draw, if the table deals so and its odds are at hand.
    #[inline(always)]
    fn draw(&mut self, carried: &[Word], table: &mut impl Seat) -> Worked<bool> {
        let Dealing::Drawn(dice) = table.dealing() else { return Ok(false) };
        let Some(odds) = self.dealer.deal(&mut self.machine, carried)? else { return Ok(false) };
        self.machine.work.done += OPERATIONS_IN_A_DRAW;
        if let Some(result) = self.dealer.draw(odds, dice) {
            self.machine.work.note_a_roll();
            self.take(result);
        } else {
            self.machine.give(self.dealer.dealt[odds as usize].results[0].0);
        }
        Ok(true)
    }

    /// Takes the result that the solver asks for, and gives how many there are.
    #[inline(always)]
    fn fork(&mut self, odds: u32, table: &mut impl Seat) -> usize {
        let odds = &self.dealer.dealt[odds as usize];
        let way = match table.dealing() {
            Dealing::Listed(explorer) => explorer.fork(odds.likely, |way| odds.results[way].1),
            _ => 0,
        };
        let results = odds.likely;
        self.take(odds.results[way].0);
        results
    }

    #[inline]
    fn take(&mut self, result: Word) {
        self.machine.last_rolls.note(self.machine.at, result);
        self.machine.give(result);
    }

    #[cold]
    fn unfold(&mut self) -> Result<(), Halt> {
        let Op::Call { function, .. } = *self.machine.op() else { return Err(None) };
        // The solver starts again, now that it knows of the loop.
        if self.script.rulebook.code.functions[function as usize].habits.loops
            && !self.has_unfolded_a_loop
        {
            self.has_unfolded_a_loop = true;
            return Err(None);
        }
        self.machine.go_in();
        Ok(())
    }

    #[inline]
    fn throw(&mut self, roll: Roll, of: u32, label: &str, table: &mut impl Seat) -> Worked<()> {
        let of = self.machine.value(of);
        let throw = Throw::new(roll, &of, &mut self.notations)?;
        let result = if self.machine.listens() {
            let file = self.script.rulebook.code.spans[self.machine.at as usize].file;
            // A file that tells its own story says what came of a chance.
            let is_told = roll != Roll::Chance || !self.script.rulebook.says[usize::from(file)];
            self.teller.throw(&throw, is_told.then_some(label), table)
        } else {
            throw.throw(table, |_| ())
        };
        let (work, is_a_roll) = (throw.work(), throw.is_a_roll());
        self.machine.work.done += (work + result.size()) as u64;
        let result = self.machine.heap.word(&result);
        if is_a_roll {
            self.machine.work.note_a_roll();
            self.take(result);
        } else {
            self.machine.give(result);
        }
        Ok(())
    }

    /// For a trace, a metric in a variable, or an amount that is at fault.
    #[cold]
    fn add(&mut self, metric: u32, amount: u32, table: &mut impl Seat) -> Worked<()> {
        self.machine.load(metric);
        let (name, word) = (self.machine.get(metric), self.machine.get(amount));
        let metric = match self.machine.heap.kept(name) {
            Some(Value::Metric(symbol)) => self.script.metrics[symbol.number].as_ref(),
            _ => None,
        };
        let Some((&metric, amount @ 0.0..=GREATEST_AMOUNT)) =
            metric.zip(self.machine.heap.amount(word))
        else {
            return cannot_add(
                &self.machine.heap.value(name),
                metric.is_some(),
                &self.machine.heap.value(word),
            );
        };
        self.tell_the_rolls(table);
        table.add(metric, amount);
        self.machine.pass();
        Ok(())
    }

    /// A fault at the machine's line, with the rolls that led there.
    #[cold]
    pub(super) fn blame(&self, fault: Box<crate::error::Fault>) -> Error {
        let (spans, sources) = (&self.script.rulebook.code.spans, &self.script.rulebook.sources);
        let error =
            Error::from(Mistake { span: spans[self.machine.at as usize], fault }.among(sources));
        match self.machine.last_rolls.told(self.script.rulebook, &self.machine.heap) {
            Some(rolls) => error.noting(rolls),
            None => error,
        }
    }
}

#[cold]
fn cannot_add(metric: &Value, is_listed: bool, amount: &Value) -> Worked<()> {
    match (metric, amount.amount()) {
        (Value::Metric(_), _) if !is_listed => {
            fault(format!("{} is not in this ritual", metric.described()), "change its `when`")
        }
        (Value::Metric(_), Some(..0.0)) => fault(
            format!("{} is below 0, and a total only grows", amount.described()),
            "count what comes back in a metric of its own",
        ),
        (Value::Metric(_), Some(_)) => {
            fault("this adds over 100 billion at once, which is the limit", "use a larger unit")
        }
        (Value::Metric(_), None) => {
            fault(format!("{} is no amount", amount.described()), "add a number")
        }
        _ => fault(
            format!("{} is no metric", metric.described()),
            "name the metric first, as in add(minutes, 10); no variable may have its name",
        ),
    }
}
