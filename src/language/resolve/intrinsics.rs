//! This file compiles the intrinsics, which are the calls that roll, add to a total, ask the player
//! or write to a trace.

use super::Resolver;
use super::calls::Callee;
use super::declarations::REMARKS;
use crate::language::ir::{Op, RollKind, Slot};
use crate::language::mistake::{Checked, Span};
use crate::language::notation::Notation;
use crate::language::syntax::{Argument, Expression, ExpressionKind};
use crate::language::values::{Builtin, Comparator, Kind, Operator, Word};
use crate::words::{printable, shortened};

impl Resolver<'_, '_> {
    pub(super) fn call_intrinsic(
        &mut self,
        name: &'static str,
        arguments: &[Argument],
        destination: Option<Slot>,
        span: Span,
    ) -> Checked<Slot> {
        let (slots_in_use, unset) = (self.scope.slots_in_use, self.unset());
        let mut given = |signature| self.builtin_arguments(name, signature, arguments, span);
        let (roll, arguments) = match name {
            "d" => (RollKind::Die, given("sides")?),
            "roll" => (RollKind::Notation, given("dice")?),
            "chance" => (RollKind::Chance, given("chance")?),
            "pool" => (RollKind::Pool, given("dice sides")?),
            "randint" => (RollKind::Between, given("a b")?),
            "choice" => (RollKind::Choice, vec![given("seq")?[0], unset]),
            "randrange" => (RollKind::Range, self.range_arguments(name, arguments, span)?),
            "choices" => return self.choices(arguments, span),
            "random" => return self.refuse_a_random_decimal(span),
            "choose" => return self.choose(arguments, destination, span),
            "say" | "print" => return self.say(name, arguments, span),
            "thrown" => {
                given("")?;
                if !self.scope.is_in_a_say {
                    return span
                        .refuse("thrown() is known only to a trace", "use it inside say(…)");
                }
                return self.finish(slots_in_use, destination, span, Op::Thrown);
            }
            "sample" => {
                let of = given("population k")?;
                let list = self.applied(Builtin::Convert(Kind::List), &of[..1], span)?;
                self.emit_labelled(span, Op::Shuffle { list, kept: of[1] });
                return Ok(list);
            }
            _ => return self.command(name, arguments, span).map(|()| self.literal(Word::NONE)),
        };
        if let (RollKind::Notation, Some(text)) = (roll, self.code.literal(arguments[0])) {
            self.heap
                .as_text(text)
                .map_or(Ok(()), |text| span.blame(Notation::parse_literal(text)).map(drop))?;
        }
        self.scope.slots_in_use = slots_in_use;
        self.roll(roll, &arguments, destination, span)
    }

    /// Compiles an intrinsic that returns `None`.
    fn command(&mut self, name: &str, arguments: &[Argument], span: Span) -> Checked<()> {
        let (is_top_level, unset) = (self.scope.is_top_level, self.unset());
        let mut given = |signature| self.builtin_arguments(name, signature, arguments, span);
        let op = match name {
            "add" => given("metric amount").map(|of| Op::Add { metric: of[0], amount: of[1] })?,
            "wait" => Op::Wait(given("minutes")?[0]),
            "shuffle" => Op::Shuffle { list: given("x")?[0], kept: unset },
            _ if let Some(&remark) = REMARKS.iter().find(|it| is_top_level && it.0 == name) => {
                return self.remark(remark, arguments, span);
            }
            "include" => {
                return span.refuse(
                    "include() stands at the top of a file, straight after any system() or extends()",
                    "move this line up",
                );
            }
            "system" | "extends" => {
                return span.refuse(
                    "a file has one system() or extends(), at its top, and an included file has none",
                    "remove this line",
                );
            }
            "key" | "metric" | "outcome" => {
                let example = if name == "key" { "caster.NAME" } else { "NAME" };
                let fix = format!(
                    "write {example} = {name}(…) in a line of its own, with no indentation"
                );
                return span.refuse(
                    format!("{name}() is a declaration, and gives one name its meaning"),
                    fix,
                );
            }
            _ => {
                return span.refuse(
                    format!("{name}() is a declaration"),
                    "give it a line of its own, at the top level",
                );
            }
        };
        self.emit_labelled(span, op);
        Ok(())
    }

    /// Emits an operation with a label for traces: the variable that it sets, or else its function.
    fn emit_labelled(&mut self, span: Span, op: Op) {
        let at = self.emit(span, op) as usize;
        self.code.info[at].label = self.code.labels.len() as u32;
        let function = &self.code.functions[self.scope.function];
        self.code.labels.push(self.scope.label.as_ref().unwrap_or(&function.name).clone());
    }

    fn roll(
        &mut self,
        roll: RollKind,
        arguments: &[Slot],
        destination: Option<Slot>,
        span: Span,
    ) -> Checked<Slot> {
        let to = destination.map_or_else(|| self.new_temporary(span), Ok)?;
        self.emit_labelled(span, Op::Roll { to, roll, arguments: arguments.into() });
        Ok(to)
    }

    fn choices(&mut self, arguments: &[Argument], span: Span) -> Checked<Slot> {
        let of = self.builtin_arguments("choices", "population weights? * k?", arguments, span)?;
        let [zero, one] = [Word::ZERO, Word::ONE].map(|word| self.literal(word));
        let draws = self.applied(Builtin::Found, &[of[2], one], span)?;
        let list = self.applied(Builtin::Make(Kind::List), &[], span)?;
        self.count([zero, draws, one], None, span, &mut |this, _| {
            let drawn = this.roll(RollKind::Choice, &of[..2], None, span)?;
            this.mutate(Builtin::Append, &[list, drawn], span)
        })?;
        Ok(list)
    }

    pub(super) fn is_a_random_decimal(&self, expression: &Expression) -> bool {
        matches!(&*expression.kind, ExpressionKind::Call(function, arguments)
            if arguments.is_empty() && matches!(self.callee(function), Ok(Callee::Library("random"))))
    }

    pub(super) fn refuse_a_random_decimal<T>(&self, span: Span) -> Checked<T> {
        span.refuse(
            "a random decimal has too many values to be solved, so it can only be compared at once, with < or >",
            "write random.random() < 0.25 or chance(0.25); for several results, use random.choices() with weights",
        )
    }

    /// Compiles a comparison such as `random.random() < p` to a chance, if the comparison has that
    /// form.
    pub(super) fn random_compared(
        &mut self,
        left: &Expression,
        comparison: Comparator,
        right: &Expression,
    ) -> Option<Checked<Slot>> {
        let is_below = matches!(comparison, Comparator::Below | Comparator::AtMost);
        let is_above = matches!(comparison, Comparator::Above | Comparator::AtLeast);
        let (left, right, is_below, is_above) = if self.is_a_random_decimal(right) {
            (right, left, is_above, is_below)
        } else {
            (left, right, is_below, is_above)
        };
        ((is_below || is_above) && self.is_a_random_decimal(left)).then(|| {
            let (span, bound) =
                (left.span.min(right.span).to(left.span.max(right.span)), self.value(right));
            let [zero, one] = [Word::ZERO, Word::ONE].map(|word| self.literal(word));
            let bound = self.combined(bound, Operator::Greater, zero, span)?;
            let bound = self.combined(bound, Operator::Lesser, one, span)?;
            let is_so = self.roll(RollKind::Chance, &[bound], None, span)?;
            if is_below { Ok(is_so) } else { self.applied(Builtin::Not, &[is_so], span) }
        })
    }

    fn choose(
        &mut self,
        arguments: &[Argument],
        destination: Option<Slot>,
        span: Span,
    ) -> Checked<Slot> {
        let (slots_in_use, mut names) = (self.scope.slots_in_use, Vec::new());
        let is_knowing =
            |it: &Argument| it.name.as_ref().is_some_and(|name| name.text == "knowing");
        let (known, others): (Vec<_>, Vec<_>) = arguments.iter().cloned().partition(is_knowing);
        let mut arguments =
            self.builtin_arguments("choose", "question options? usually?", &others, span)?;
        for Argument { value, .. } in &known {
            let misfit = || {
                value.span.refuse(
                    "this is not a dict of names and values",
                    "write knowing={\"rolls left\": left}",
                )
            };
            let ExpressionKind::Collection(Kind::Dict, pairs) = &*value.kind else {
                return misfit();
            };
            for pair in pairs.chunks(2) {
                let Some(name) = pair[0].text() else { return misfit() };
                names.push(printable(&shortened(name, 60)));
                arguments.push(self.value(&pair[1]));
            }
        }
        let to = self.finish(slots_in_use, destination, span, |to| Op::Choose {
            to,
            arguments: arguments.into(),
        })?;
        let at = self.here() as usize - 1;
        self.code.info[at].label = self.code.labels.len() as u32;
        self.code.labels.extend(names);
        Ok(to)
    }

    /// Several values are set apart by spaces, or by `sep`. Each call is one line, whatever its
    /// `end`.
    fn say(&mut self, name: &str, arguments: &[Argument], span: Span) -> Checked<Slot> {
        self.says[usize::from(span.file)] = true;
        let (skip, was_in_a_say) = (
            self.emit(span, Op::Narration(0)),
            std::mem::replace(&mut self.scope.is_in_a_say, true),
        );
        let (by_place, by_name) =
            arguments.split_at(arguments.iter().take_while(|it| it.name.is_none()).count());
        let line = self.with_temporaries(|this| {
            let [line, between, _] =
                this.written_arguments(name, "* line? sep? end?", by_name, span)?;
            let values = Vec::from_iter(by_place.iter().map(|it| &it.value).chain(line));
            if let [only] = values[..]
                && only.starred().is_none()
            {
                return Ok(this.value(only));
            }
            let values = this.display(Kind::Tuple, &values, None, span)?;
            let between = match between {
                Some(between) => this.value(between),
                None => this.text_literal(" ", span)?,
            };
            let texts = this.applied(Builtin::Make(Kind::List), &[], span)?;
            this.each_in(values, false, None, span, &mut |this, value| {
                let value = this.materialise(value, span)?;
                let text = this.applied(Builtin::Concatenate, &[value], span)?;
                this.mutate(Builtin::Append, &[texts, text], span)
            })?;
            this.applied(Builtin::Join, &[between, texts], span)
        })?;
        self.emit(span, Op::Say(line));
        self.scope.is_in_a_say = was_in_a_say;
        self.patch_jumps([skip]);
        Ok(self.literal(Word::NONE))
    }
}
