//! Reads the declarations that give no name a value, such as `forbid(…)`, `note(…)` and
//! `assume(…)`.

use super::{given, one_of, prose, switch};
use crate::engine::{Alternative, HaltCause, OwnedUnit, Sheet, Term, Unit};
use crate::error::Fix;
use crate::keys::{Mark, label};
use crate::language::ir::Declaration;
use crate::language::mistake::{Evaluated, Span, fault};
use crate::language::values::{Heap, Word};
use serde_json::Value as Json;

/// A file may make so many remarks on its system, and so many on one ritual.
const MOST_REMARKS: usize = 1000;

/// An assumption is something that a system plays in one way, which no key under `[rules]` changes.
#[derive(Debug)]
pub(crate) struct Assumption {
    pub(crate) we_play: String,
    pub(crate) mark: Mark,
    /// This key outside `[rules]` gets round it.
    pub(crate) switch: Option<String>,
}

/// An exchange rate turns a system's prices into silver, where they are not coins.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ExchangeRate {
    /// This key holds the rate, in silver pieces.
    pub(crate) key: String,
    /// That much silver stands for this: "100 sp for …".
    pub(crate) buys: String,
}

/// An offer is one thing that a player settles before a ritual. Each option has its label, and the
/// keys that it sets.
pub(crate) type Offer = Vec<(String, Vec<(String, Json)>)>;

/// This is what a file says of its system, whatever the scenario.
#[derive(Debug, Default)]
pub(in crate::language) struct SystemRemarks {
    pub(in crate::language) assumptions: Vec<Assumption>,
    pub(in crate::language) exchange_rate: Option<ExchangeRate>,
}

/// This is a `forbid` whose condition holds.
pub(in crate::language) struct BrokenRule {
    pub(in crate::language) message: String,
    pub(in crate::language) key: Option<String>,
    pub(in crate::language) fix: Option<Fix>,
    pub(in crate::language) span: Span,
}

/// This is what a file says of one ritual.
pub(in crate::language) struct RitualRemarks<'a> {
    /// These are the keys that the scenario sets.
    given: &'a Json,
    pub(in crate::language) sheet: Sheet,
    pub(in crate::language) broken_rules: Vec<BrokenRule>,
    pub(in crate::language) offers: Vec<Offer>,
    count: usize,
}

fn sentence(heap: &Heap, word: Word) -> Evaluated<String> {
    prose(heap, word, "the message", 500)
}

fn path(heap: &Heap, word: Word) -> Evaluated<String> {
    prose(heap, word, "a key's name", 200)
}

fn value(heap: &Heap, word: Word) -> Evaluated<Json> {
    let misfit = || {
        fault(
            format!("{} cannot be a key's value", heap.described(word)),
            "give a value that the key takes",
        )
    };
    heap.to_json(word)?.map_or_else(misfit, Ok)
}

fn keep_to_the_limit(remarks: usize) -> Evaluated<()> {
    if remarks < MOST_REMARKS {
        return Ok(());
    }
    fault("there are over 1,000 declarations such as this", "merge some")
}

impl SystemRemarks {
    pub(in crate::language) fn add(
        &mut self,
        heap: &Heap,
        what: Declaration,
        of: &[Word],
    ) -> Evaluated<()> {
        keep_to_the_limit(self.assumptions.len())?;
        if let Declaration::ExchangeRate = what {
            let (key, buys) = (path(heap, of[0])?, prose(heap, of[1], "`buys`", 100)?);
            self.exchange_rate = Some(ExchangeRate { key, buys });
            return Ok(());
        }
        let mark = match given(of[1]) {
            Some(ruling) => Mark::Ruling(sentence(heap, ruling)?),
            None if switch(heap, of[2], "host", false)? => Mark::Host,
            None => {
                return fault(
                    "an assumption is a ruling, or a rule of the host game",
                    "add ruling=\"what the source says\", or host=True",
                );
            }
        };
        let switch = given(of[3]).map(|key| path(heap, key)).transpose()?;
        self.assumptions.push(Assumption { we_play: sentence(heap, of[0])?, mark, switch });
        Ok(())
    }
}

/// A topic says what a note bears on, and so beside which figures it stands.
#[derive(Clone, Copy)]
enum NoteTopic {
    Prices,
    Success,
    Choices,
}

impl<'a> RitualRemarks<'a> {
    pub(in crate::language) fn new(sheet: Sheet, given: &'a Json) -> Self {
        Self { given, sheet, broken_rules: Vec::new(), offers: Vec::new(), count: 0 }
    }

    /// The arguments are in the order of the declaration's signature, without a condition.
    pub(in crate::language) fn add(
        &mut self,
        heap: &Heap,
        what: Declaration,
        of: &[Word],
        span: Span,
    ) -> Evaluated<()> {
        keep_to_the_limit(self.count)?;
        self.count += 1;
        let (sheet, key) =
            (&mut self.sheet, |word| given(word).map(|key| path(heap, key)).transpose());
        match what {
            Declaration::Forbid => {
                let fix = given(of[2]).map(|fix| sentence(heap, fix)).transpose()?.map(Fix::from);
                self.broken_rules.push(BrokenRule {
                    message: sentence(heap, of[0])?,
                    key: key(of[1])?,
                    fix,
                    span,
                });
            }
            Declaration::Warn => {
                let is_set = |key: String| {
                    key.split('.').try_fold(self.given, |table, name| table.get(name)).is_some()
                };
                let warning = sentence(heap, of[0])?;
                sheet.warnings.extend(key(of[1])?.is_none_or(is_set).then_some(warning));
            }
            Declaration::Note => {
                let topics = [
                    ("prices", NoteTopic::Prices),
                    ("success", NoteTopic::Success),
                    ("choices", NoteTopic::Choices),
                ];
                let note = sentence(heap, of[0])?;
                let append = |notes: &mut Option<String>| {
                    *notes = Some(
                        notes.take().map_or(note.clone(), |earlier| format!("{earlier} {note}")),
                    );
                };
                match one_of(heap, of[1], "topic of a note", &topics)?.unwrap_or(NoteTopic::Prices)
                {
                    NoteTopic::Prices => sheet.notes.push(note.clone()),
                    NoteTopic::Success => append(&mut sheet.success_note),
                    NoteTopic::Choices => append(&mut sheet.rework_note),
                }
            }
            Declaration::Column => {
                let name = prose(heap, of[0], "a column's name", 60)?;
                let Some(figure) = heap.amount(of[1]) else {
                    return fault(
                        format!("a column holds numbers, not {}", heap.described(of[1])),
                        "give a number, or use show()",
                    );
                };
                sheet.terms.retain(|term| term.name != name);
                sheet.terms.push(Term { name, figure, unit: unit(heap, of[2])? });
            }
            Declaration::Implied => {
                let key = path(heap, of[0])?;
                sheet.implied.retain(|(known, _)| *known != key);
                sheet.implied.push((key, value(heap, of[1])?));
            }
            Declaration::Offer => self.offers.push(offer(heap, of[0])?),
            Declaration::Halt => {
                let is_cured_by_rest = switch(heap, of[1], "rest_cures", false)?;
                sheet.halts.push(HaltCause { why: sentence(heap, of[0])?, is_cured_by_rest });
            }
            Declaration::OtherReading => {
                let (key, value) = (path(heap, of[0])?, label(&value(heap, of[1])?));
                sheet.alternative = Some(Alternative { key, value, why: sentence(heap, of[2])? });
            }
            Declaration::OnceLearned => {
                sheet.once_learned = Some((path(heap, of[0])?, label(&value(heap, of[1])?)));
                sheet.is_known_as_written = switch(heap, of[2], "known_as_written", false)?;
            }
            Declaration::NoRetry => sheet.may_retry = false,
            Declaration::OpenDiceOnlyHelp => sheet.foe_is_open_ended = false,
            _ => unreachable!("{what:?} is no remark on a ritual"),
        }
        Ok(())
    }
}

pub(super) fn unit(heap: &Heap, word: Word) -> Evaluated<OwnedUnit> {
    let name =
        given(word).map(|word| prose(heap, word, "a unit", 40)).transpose()?.unwrap_or_default();
    Ok(if name == Unit::Minutes.name() { OwnedUnit::Minutes } else { Unit::Of(&name).into() })
}

fn offer(heap: &Heap, options: Word) -> Evaluated<Offer> {
    let misfit = || {
        fault(
            "offer() takes a list of options, each a label and the keys that it sets",
            "write offer([(\"slow\", {\"ritual.fast\": False}), (\"fast\", {\"ritual.fast\": True})])",
        )
    };
    let mut offer = Offer::new();
    for &option in heap.sequence(options).unwrap_or_default() {
        let Some(&[label, settings]) = heap.sequence(option) else { return misfit() };
        let Some(Json::Object(settings)) = heap.to_json(settings)? else { return misfit() };
        offer.push((prose(heap, label, "a label", 100)?, settings.into_iter().collect()));
    }
    if offer.is_empty() || offer.iter().any(|(_, settings)| settings.is_empty()) {
        misfit()
    } else {
        Ok(offer)
    }
}
