//! A player's decisions, and what passes from one step of a campaign to the next.

use super::heap::Word;
use super::player::{Pause, Player, Position};
use super::waiting::Cooldown;
use crate::engine::Seat;
use crate::language::code::{Address, Op};
use crate::language::mistake::{Worked, fault};
use crate::language::values::{Kind, Value};
use crate::words::{printable, shortened};

/// A position in values, which any player of the same script has alike.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Portrait(Option<Pause>, Cooldown, Vec<Value>);

/// What a decision is, and what its player knows.
pub(crate) struct Sight {
    /// Where it stands in the rules.
    pub(crate) place: u32,
    pub(crate) question: String,
    pub(crate) options: Vec<String>,
    pub(crate) usual: usize,
    /// Truths are 0 or 1, and are marked.
    pub(crate) knowing: Vec<(&'static str, f64, bool)>,
}

/// Before a paused decision's variables stand its question, its options, the place of the usual one, and what is known.
const HEAD: usize = 3;

fn in_words(option: &Value) -> String {
    match option {
        Value::Truth(truth) => if *truth { "yes" } else { "no" }.into(),
        _ => printable(&shortened(&option.to_string(), 60)),
    }
}

impl Player<'_> {
    /// Before any play: whether it pauses at each decision, in place of taking the usual option.
    pub(crate) fn ask(&mut self, asks: bool) {
        self.machine.asks = asks;
    }

    fn options_in(&mut self, options: Word) -> Worked<&[Word]> {
        const SWITCH: [Word; 2] = [Word::truth(false), Word::truth(true)];
        match self.machine.heap.kept(options) {
            Some(Value::Unset) => Ok(&SWITCH),
            Some(Value::Items(all)) if all.kind != Kind::Dict && !all.values.is_empty() => {
                self.machine.heap.items(options)
            }
            _ => fault(
                format!("{} is no list of options", self.machine.heap.value(options).described()),
                "give at least one, as in options=[0, 1, 2]",
            ),
        }
    }

    /// Gives whether it has paused.
    #[inline]
    pub(super) fn meet_a_decision(&mut self, position: &mut Position) -> Worked<bool> {
        let Op::Choose { question, options, usually, ref knowing, .. } = *self.machine.op() else {
            return Ok(false);
        };
        let [question, options, usually] =
            [question, options, usually].map(|slot| self.machine.get(slot));
        let all = self.options_in(options)?;
        let (count, same) =
            (all.len(), all.iter().position(|&option| usually == Word::UNSET || option == usually));
        let usual = same.map_or_else(|| self.place_of_an_equal(options, usually), Ok)?;
        if !self.machine.asks || count == 1 {
            let usual = self.options_in(options)?[usual];
            self.machine.give(usual);
            return Ok(false);
        }
        position.values.extend([question, options, Word::small(usual as u32)]);
        position.values.extend(knowing.iter().map(|&(_, slot)| self.machine.get(slot)));
        self.machine.pack(&mut position.values);
        position.pause = Some(Pause::Deciding(self.machine.at));
        Ok(true)
    }

    #[cold]
    fn place_of_an_equal(&mut self, options: Word, usually: Word) -> Worked<usize> {
        let (all, heap) = (self.options_in(options)?.to_vec(), &self.machine.heap);
        let place =
            all.into_iter().position(|option| heap.value(option).equals(&heap.value(usually)));
        place.map_or_else(
            || {
                fault(
                    format!("{} is not among the options", heap.value(usually).described()),
                    "give `usually` one of them",
                )
            },
            Ok,
        )
    }

    /// The decision at which it has paused, and its words.
    fn pending<'p>(&self, position: &'p Position) -> Option<(Address, &'p [Word])> {
        let Some(Pause::Deciding(at)) = position.pause else { return None };
        let Op::Choose { knowing, .. } = &self.machine.code.ops[at as usize] else { return None };
        Some((at, &position.values[self.script.carried.len()..][..HEAD + knowing.len()]))
    }

    /// How many there are, if it has paused at a decision.
    #[inline]
    pub(crate) fn options(&mut self, position: &Position) -> Option<usize> {
        let (_, head) = self.pending(position)?;
        self.options_in(head[1]).ok().map(<[Word]>::len)
    }

    /// With no pick, the usual option is taken.
    pub(crate) fn decide(
        &mut self,
        position: &mut Position,
        pick: Option<usize>,
        table: &mut impl Seat,
    ) {
        let Some((at, head)) = self.pending(position) else { return };
        let pick = pick.unwrap_or(head[2].number().unwrap_or_default() as usize);
        let option = self.options_in(head[1]).map_or(Word::NONE, |options| options[pick]);
        table.tell(|_| {
            format!(
                "{} Best play: {}.",
                self.machine.heap.value(head[0]),
                in_words(&self.machine.heap.value(option))
            )
        });
        let (first, length) = (self.script.carried.len(), head.len());
        position.values.drain(first..first + length);
        position.pause = Some(Pause::Decided(at, option));
    }

    pub(crate) fn portrait(&mut self, position: &Position) -> Portrait {
        let (heap, read) = (&mut self.machine.heap, self.machine.code.carried_read);
        let value = |(at, &word): (usize, &Word)| {
            let word = if at < self.script.carried.len() && read >> at & 1 == 0 {
                heap.stand_in(word)
            } else {
                word
            };
            heap.value(word).into_owned()
        };
        Portrait(
            position.pause,
            position.cooldown,
            position.values.iter().enumerate().map(value).collect(),
        )
    }

    pub(crate) fn sight(&mut self, position: &Position) -> Sight {
        let (at, head) = self.pending(position).expect("it has paused at a decision");
        let (code, carried) = (self.machine.code, self.script.carried.len());
        let Op::Choose { knowing, .. } = &code.ops[at as usize] else {
            unreachable!("it has paused at a decision")
        };
        let mut known =
            Vec::from_iter(knowing.iter().map(|(name, _)| *name).zip(head[HEAD..].iter().copied()));
        if known.is_empty() {
            // The file does not say what matters, so all that has a name and is still to be used may.
            let read = self
                .script
                .rulebook
                .carried
                .iter()
                .zip(&position.values)
                .enumerate()
                .filter(|(at, _)| code.carried_read >> at & 1 == 1);
            known.extend(read.map(|(_, (carried, &word))| (carried.name, word)));
            self.machine.unpack(at, &position.values[carried + head.len()..]);
            let waiting = std::iter::successors(Some(at), |&at| {
                Some(self.machine.get(code.kept[at as usize].link).number()? as Address)
            });
            // A loop keeps its place by a count of its own, so its variable may not be among those.
            let laps = waiting.clone().flat_map(|at| {
                code.ops[..at as usize].iter().filter_map(move |op| match *op {
                    Op::Count { to, next, step, target, .. } if target > at => {
                        Some((to, next, step))
                    }
                    _ => None,
                })
            });
            known.extend(laps.filter_map(|(to, next, step)| {
                let name =
                    code.variable_names.get(&to).filter(|name| **name != "_" && !name.is_empty());
                let lap = self.machine.get(next).number()? - self.machine.get(step).number()?;
                Some((
                    *name.unwrap_or(&"the loop's count, from 0,"),
                    Word::small(lap.try_into().ok()?),
                ))
            }));
            let live = waiting.flat_map(|at| code.kept[at as usize].live());
            known.extend(live.filter_map(|slot| {
                Some((*code.variable_names.get(slot)?, self.machine.get(*slot)))
            }));
        }
        let (options, heap) =
            (self.options_in(head[1]).unwrap_or_default().to_vec(), &self.machine.heap);
        let amount = |(name, word)| {
            Some((name, heap.amount(word)?, matches!(*heap.value(word), Value::Truth(_))))
        };
        Sight {
            place: at,
            question: printable(&shortened(&heap.value(head[0]).to_string(), 200)),
            options: options.into_iter().map(|option| in_words(&heap.value(option))).collect(),
            usual: head[2].number().unwrap_or_default() as usize,
            knowing: known.into_iter().filter_map(amount).collect(),
        }
    }

    /// Puts a position that another player has left into its own words.
    pub(crate) fn take_over(&mut self, position: &mut Position, from: &Player) {
        for word in &mut position.values {
            *word = from.machine.heap.kept(*word).map_or(*word, |it| self.machine.heap.word(it));
        }
    }

    /// Leaves the caster as they are, at the start of its ritual.
    pub(crate) fn drop_the_progress(&self, position: &mut Position) {
        let firsts = self.script.rulebook.carried.iter().zip(&self.machine.first_carried);
        for (word, (carried, &first)) in position.values.iter_mut().zip(firsts) {
            *word = if carried.is_the_casters { *word } else { first };
        }
    }

    /// For each of [`Script::levels`](crate::language::Script::levels).
    pub(crate) fn levels(&self, position: &Position) -> Vec<f64> {
        self.script
            .rulebook
            .levels()
            .map(|(at, _)| self.machine.heap.amount(position.values[at]).unwrap_or(f64::NAN))
            .collect()
    }

    /// Whether `prepare` may do anything in this scenario.
    pub(crate) fn prepares(&self) -> bool {
        self.script.rulebook.parts.prepare.is_some_and(|prepare| !self.machine.is_idle(prepare))
    }
}
