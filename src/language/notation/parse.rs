//! This parser reads dice as Roll20, Foundry and Avrae write them, and refuses a form on which they
//! disagree.

use super::{Explosion, Keep, Notation, Pool, Reroll};
use crate::language::limits::{DEEPEST, MOST_DICE, MOST_SIDES};
use crate::language::mistake::{Evaluated, fault};
use crate::words::quoted;
use std::ops::RangeInclusive;

/// No die explodes so many times in a row: that has a chance of under 1 in 10^300.
const MOST_EXPLOSIONS: f64 = 1000.0;

/// A bound is a comparison, such as `>=5`. A bare number has no sign.
#[derive(Clone, Copy)]
struct Bound<'a> {
    sign: &'a str,
    number: i64,
}

/// A pool is parsed as it was typed, and checked afterwards.
struct Typed<'a> {
    text: &'a str,
    dice: i64,
    faces: RangeInclusive<i64>,
    /// The `r` of a reroll is followed by `o`, `r` or nothing.
    reroll: Option<(&'a str, Bound<'a>)>,
    least: Option<i64>,
    most: Option<i64>,
    bangs: usize,
    keep: Option<Keep>,
    /// The target comes with the text before it, and with whether it is written with `cs`.
    target: Option<(&'a str, bool, Bound<'a>)>,
}

/// An error has a message and a fix.
type NotationError = (String, String);
type Read = Result<Notation, NotationError>;

peg::parser! {
    /// `is_literal` says that no part of the text comes from a key.
    grammar dice(text: &'input str, is_literal: bool) for str {
        rule _ = [' ' | '\t']*
        rule word(wanted: &str) = typed:$([_]*<{wanted.len()}>) {? typed.eq_ignore_ascii_case(wanted).then_some(()).ok_or("a word") }
        rule number() -> i64 = digits:$(['0'..='9']*<1,15>) {? digits.parse().or(Err("a number")) }
        rule sign() -> i64 = "+" { 1 } / ['-' | '−'] { -1 }
        rule signed() -> i64 = signs:(_ sign:sign() { sign })* _ number:number() { signs.iter().product::<i64>() * number }
        rule comparison() -> Bound<'input> = _ sign:$(">=" / "<=" / "==" / ['>' | '<' | '=']) number:signed() { Bound { sign, number } }
        rule bound() -> Bound<'input> = comparison() / number:number() { Bound { sign: "=", number } }
        rule faces() -> RangeInclusive<i64> = sides:number() { 1..=sides } / "%" { 1..=100 } / word("f") { -1..=1 }
        rule end() -> bool = word("h") { true } / word("l") { false }
        rule keep(dice: i64) -> Keep
            = _ word("k") end:end()? kept:number()? { Keep { dice: kept.unwrap_or(1), is_highest: end.unwrap_or(true) } }
            / _ word("d") drops_highest:end() dropped:number()? {
                Keep { dice: (dice - dropped.unwrap_or(1)).max(0), is_highest: !drops_highest }
            }
        rule pool() -> Read
            = start:position!() dice:number()? word("d") faces:faces()
            reroll:(word("r") how:$((word("o") / word("r"))?) bound:bound() { (how, bound) })?
            least:((word("min") / word("mi")) least:number() { least })?
            most:((word("max") / word("ma")) most:number() { most })?
            bangs:$("!"*<0,2>) keep:keep((dice.unwrap_or(1)))? before:position!()
            target:(_ word("cs") bound:bound() { (true, bound) } / bound:comparison() { (false, bound) })? end:position!() {
                let target = target.map(|(has_cs, bound)| (&text[start..before], has_cs, bound));
                let (dice, bangs) = (dice.unwrap_or(1), bangs.len());
                Typed { text: &text[start..end], dice, faces, reroll, least, most, bangs, keep, target }.checked(is_literal)
            }
        rule atom() -> Read = pool() / number:number() { Ok(Notation::Number(number)) } / "(" sum:sum() ")" { sum }
        rule factor() -> Read = signs:(_ sign:sign() { sign })* gap:$(_) atom:atom() { signed_factor(&signs, gap, atom?) }
        rule product() -> Read = factors:factor() **<1,1000> (_ "*") { factors.into_iter().collect::<Result<_, _>>().map(product) }
        rule sum() -> Read = first:product() rest:(_ sign:sign() term:product() { (sign, term) })*<0,999> _ {
            let terms = [(1, first)].into_iter().chain(rest).map(|(sign, term)| Ok((sign, term?)));
            terms.collect::<Result<_, _>>().map(Notation::Sum)
        }
        pub(super) rule whole() -> Read = sum:sum() compared:comparison()? _ {
            compared.map_or(sum, |bound| Err(compared_sum(text, bound)))
        }
    }
}

fn product(mut factors: Vec<Notation>) -> Notation {
    if factors.len() == 1 { factors.swap_remove(0) } else { Notation::Product(factors) }
}

/// A minus right before a count of successes comes from a number of dice that has fallen below 0.
fn signed_factor(signs: &[i64], gap: &str, atom: Notation) -> Read {
    let counts = matches!(atom, Notation::Pool(Pool { target: Some(_), .. }));
    if counts && gap.is_empty() && signs.last() == Some(&-1) {
        let fix = "keep their number at 0 or more with max(0, …)";
        return Err(("counts the successes of fewer than 0 dice".into(), fix.into()));
    }
    Ok(if signs.iter().product::<i64>() < 0 { Notation::Sum(vec![(-1, atom)]) } else { atom })
}

fn compared_sum(text: &str, bound: Bound) -> NotationError {
    let sum = text.trim_end().rsplit_once(bound.sign).map_or(text, |(sum, _)| sum).trim();
    let fix = format!(
        "to compare the total, write roll(\"{sum}\") {} {}; to count dice, put a target right after them, as in 5d6>=5",
        bound.in_python(),
        bound.number
    );
    ("may compare the total, or each die with its bonus".into(), fix)
}

impl Bound<'_> {
    fn in_python(&self) -> &str {
        if self.sign == "=" { "==" } else { self.sign }
    }

    /// `written` is the text before the bound. In Roll20, `>` and `<` include the number itself.
    fn range(self, written: &str) -> Result<RangeInclusive<i64>, NotationError> {
        let Self { sign, number } = self;
        let beyond = match sign {
            ">=" => return Ok(number..=i64::MAX),
            "<=" => return Ok(i64::MIN..=number),
            ">" => number + 1,
            "<" => number - 1,
            _ => return Ok(number..=number),
        };
        Err((
            format!("takes in the {number} in Roll20, and leaves it out elsewhere"),
            format!(
                "write {written}{sign}={number} to take it in, or {written}{sign}={beyond} to leave it out"
            ),
        ))
    }
}

impl Typed<'_> {
    fn checked(self, is_literal: bool) -> Read {
        let refuse = |why: &str, fix: &str| Err((why.into(), fix.into()));
        let (top, explodes) = (*self.faces.end(), self.bangs > 0);
        let clamp = self.least.unwrap_or(i64::MIN)..=self.most.unwrap_or(i64::MAX);
        let is_changed = self.reroll.is_some() || self.least.or(self.most).is_some();
        if !(1..=MOST_SIDES).contains(&top) {
            return refuse("has a die that cannot be made", "give it 1 to 1,000,000 sides");
        } else if explodes && self.faces == (1..=1) {
            return refuse("would explode for ever", "a die that explodes needs two sides or more");
        } else if explodes && is_changed {
            let why = "may or may not change the extra dice too";
            return refuse(
                why,
                "write a function that rolls one die with d(), and says what becomes of it",
            );
        } else if clamp.is_empty() {
            return refuse("has its min above its max", "swap them");
        } else if is_literal && top == 66 {
            let why = "may be two six-sided dice read as digits, or one die of 66 sides";
            return refuse(
                why,
                "write roll(\"d6*10 + d6\") for the first, or d(66) for the second",
            );
        }
        let (reroll, target) = (self.reroll()?, self.target(&clamp, is_literal)?);
        // Extra dice could never reach a target above the top face, so there the die adds up.
        let is_in_reach = target.as_ref().is_some_and(|target| *target.start() <= top);
        let counts_alone = self.bangs == 1 && self.keep.is_none() && is_in_reach;
        let explosion = explodes.then_some(if counts_alone {
            Explosion::CountsAlone
        } else {
            Explosion::AddsUp
        });
        let keep = self.keep.map(|keep| Keep { dice: keep.dice.min(self.dice), ..keep });
        Ok(Notation::Pool(Pool {
            dice: self.dice,
            faces: self.faces,
            reroll,
            clamp,
            explosion,
            keep,
            target,
        }))
    }

    fn reroll(&self) -> Result<Option<Reroll>, NotationError> {
        let Some((how, bound)) = self.reroll else { return Ok(None) };
        let (dice, rest) = self.text.split_once(['r', 'R']).unwrap_or_default();
        if how.is_empty() {
            return Err((
                "rerolls once in Foundry, and until it stops in Roll20".into(),
                format!("write {dice}ro{rest} for once, or {dice}rr{rest} for until it stops"),
            ));
        }
        let (faces, is_once) =
            (bound.range(&format!("{dice}r{how}"))?, how.eq_ignore_ascii_case("o"));
        if !is_once && faces.contains(self.faces.start()) && faces.contains(self.faces.end()) {
            return Err(("would reroll for ever".into(), "leave a face that stands".into()));
        }
        Ok(Some(Reroll { faces, is_once }))
    }

    fn target(
        &self,
        clamp: &RangeInclusive<i64>,
        is_literal: bool,
    ) -> Result<Option<RangeInclusive<i64>>, NotationError> {
        let Some((dice, has_cs, bound)) = self.target else { return Ok(None) };
        let Bound { sign, number } = bound;
        let of_the_total =
            format!("to compare the total, write roll(\"{dice}\") {} {number}", bound.in_python());
        if !has_cs && sign != ">=" {
            let counting = match bound.range(&format!("{dice}cs")) {
                Ok(_) => format!("write {dice}cs{sign}{number}"),
                Err((_, either)) => either,
            };
            return Err((
                "may count dice, or compare their total".into(),
                format!("{of_the_total}; to count dice, {counting}"),
            ));
        }
        let target = bound.range(&format!("{dice}cs"))?;
        let highest = (*self.faces.end()).clamp(*clamp.start(), *clamp.end());
        if is_literal && self.bangs == 0 && *target.start() > highest {
            return Err((
                format!("counts the dice that reach {number}, and none can"),
                of_the_total,
            ));
        }
        Ok(Some(target))
    }
}

impl Notation {
    /// Parses text that may have been put together from keys, so that a target may be out of reach.
    pub(in crate::language) fn parse(text: &str) -> Evaluated<Self> {
        Self::read(text, false)
    }

    /// Parses text that its author wrote out in full.
    pub(in crate::language) fn parse_literal(text: &str) -> Evaluated<Self> {
        Self::read(text, true)
    }

    fn read(text: &str, is_literal: bool) -> Evaluated<Self> {
        let refuse = |why: &str, fix: &str| fault(format!("{} {why}", quoted(text)), fix);
        let mut depths = text.chars().scan(0isize, |depth, c| {
            *depth += isize::from(c == '(') - isize::from(c == ')');
            Some(*depth)
        });
        if depths.any(|depth| depth > DEEPEST as isize) {
            return refuse(&format!("has brackets over {DEEPEST} deep"), "use fewer");
        }
        match dice::whole(text, text, is_literal) {
            Ok(Ok(notation)) if notation.dice() > MOST_DICE as usize => {
                refuse("has over 10,000 dice, which is the limit", "roll fewer")
            }
            Ok(Ok(notation)) if notation.greatest_size() > 4e18 => {
                refuse("can grow too large", "use smaller numbers")
            }
            Ok(Ok(notation)) => Ok(notation),
            Ok(Err((why, fix))) => refuse(&why, &fix),
            Err(_) => refuse(
                "is not dice that can be rolled",
                match text {
                    _ if text.contains('{') => "to fill in the braces, put an f before the quotes",
                    _ if text.contains('.') => "its numbers must be whole: divide with //",
                    _ => {
                        "write NdS, then any of roN or rrN, minN, !, khN or klN, and >=T, in that order; join them with +, - and *"
                    }
                },
            ),
        }
    }

    /// Returns a bound on every total, and on every part of one.
    fn greatest_size(&self) -> f64 {
        match self {
            Self::Number(number) => *number as f64,
            Self::Pool(pool) => {
                let throws = if pool.explosion.is_some() { MOST_EXPLOSIONS } else { 1.0 };
                pool.dice as f64 * throws * pool.clamped(pool.top()).max(1) as f64
            }
            Self::Sum(terms) => terms.iter().map(|(_, term)| term.greatest_size()).sum(),
            Self::Product(factors) => {
                factors.iter().map(|factor| factor.greatest_size().max(1.0)).product()
            }
        }
    }
}
