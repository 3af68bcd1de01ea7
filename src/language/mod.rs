//! Rule files: a subset of Python, and its compiler.
//!
//! | phase | takes | gives |
//! |---|---|---|
//! | [`syntax`] | a file's text | a [`RuleFile`], with its syntax tree |
//! | [`resolve`] and [`analysis`] | the files that extend each other | a [`Rulebook`], with its intermediate code |
//! | [`specialise`] | that, and the keys of one scenario's [`Script`] | a program of bytecode |
//! | [`run`] | a program and a saved state | the next chance or decision, or the end |

mod analysis;
mod bytecode;
mod coverage;
mod declared;
#[cfg(test)]
mod disassembler;
mod expression;
mod formula;
mod ir;
mod limits;
mod mistake;
mod notation;
mod opening;
mod resolve;
mod rulebook;
mod run;
mod script;
mod specialise;
mod syntax;
#[cfg(test)]
mod tests;
mod top_level;
mod values;

pub(crate) use declared::{Assumption, ExchangeRate, Offer, OwnKey};
pub(crate) use expression::DiceExpression;
pub(crate) use formula::{Formula, NoNumber, Operand};
pub(crate) use opening::{Opening, Role, RuleFile};
pub(crate) use rulebook::Rulebook;
pub(crate) use run::{Cooldown, DecisionView, SavedState, ScriptProcedure};
pub(crate) use script::{Extent, Script};

/// Gives a variable's name as it stands in a sentence.
fn in_words(name: &str) -> String {
    name.replace('_', " ").trim().into()
}
