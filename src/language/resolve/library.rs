//! This file compiles calls of Python's built-in functions.

use super::Resolver;
use super::loops::{LAZY, LoopItem};
use crate::language::ir::{FIRST_STATIC, Op, Slot};
use crate::language::mistake::{Checked, Span};
use crate::language::syntax::{Argument, Comprehension, Expression, ExpressionKind, Literal};
use crate::language::values::{Builtin, Comparator, Kind, Operator, Word};

/// Returns a function that is one operation, with its signature.
fn plain_function(name: &str) -> Option<(Builtin, &'static str)> {
    Some(match name {
        "abs" => (Builtin::Abs, "number"),
        "ceil" => (Builtin::Ceil, "number"),
        "floor" => (Builtin::Floor, "number"),
        "int" => (Builtin::Int, "number"),
        "float" => (Builtin::Float, "number"),
        "round" => (Builtin::Round, "number ndigits?"),
        "sqrt" => (Builtin::Sqrt, "number"),
        "log" => (Builtin::Log, "number base?"),
        "comb" => (Builtin::Comb, "n k"),
        "str" => (Builtin::Concatenate, "value"),
        "len" => (Builtin::Len, "sequence"),
        "term" => (Builtin::Term, "amount why"),
        "counted" => (Builtin::Counted, "amount unit?"),
        "listed" => (Builtin::Listed, "items last_word?"),
        "duration" => (Builtin::Duration, "minutes"),
        "folded" => (Builtin::Folded, "name"),
        "nearest" => (Builtin::Nearest, "name names"),
        _ => return None,
    })
}

impl Resolver<'_, '_> {
    pub(super) fn call_library(
        &mut self,
        name: &'static str,
        arguments: &[Argument],
        destination: Option<Slot>,
        span: Span,
    ) -> Checked<Slot> {
        let slots_in_use = self.scope.slots_in_use;
        let (function, arguments) = match (name, arguments) {
            ("int" | "float" | "str" | "bool", []) => {
                let empty = match name {
                    "int" => Literal::Whole(0),
                    "float" => Literal::Decimal(0.0),
                    "str" => Literal::Text(String::new()),
                    _ => Literal::Truth(false),
                };
                return Ok(self.value(&ExpressionKind::Literal(empty).at(span)));
            }
            ("len", [Argument { name: None, value }])
                if self.is_a_stream(value) && !self.is_lazy(value) =>
            {
                let [zero, one] = [Word::ZERO, Word::ONE].map(|word| self.literal(word));
                return self.accumulate(Operator::Plus, zero, value, Some(one));
            }
            _ if let Some((function, signature)) = plain_function(name) => {
                (function, self.builtin_arguments(name, signature, arguments, span)?)
            }
            ("bool", _) => {
                let value = self.builtin_arguments(name, "value", arguments, span)?;
                (Builtin::Not, vec![self.applied(Builtin::Not, &value, span)?])
            }
            ("divmod", _) => {
                let of = self.builtin_arguments(name, "number divisor", arguments, span)?;
                let parts = [Operator::FloorOver, Operator::Remainder]
                    .map(|it| self.combined(of[0], it, of[1], span));
                (Builtin::Make(Kind::Tuple), parts.into_iter().collect::<Checked<_>>()?)
            }
            ("range", _) => (Builtin::Range, self.range_arguments(name, arguments, span)?),
            ("list", _) => return self.convert(name, Kind::List, arguments, span),
            ("tuple", _) => return self.convert(name, Kind::Tuple, arguments, span),
            ("set", _) => return self.convert(name, Kind::Set, arguments, span),
            ("dict", _) => return self.convert(name, Kind::Dict, arguments, span),
            ("Counter", _) => return self.convert(name, Kind::Counter, arguments, span),
            ("defaultdict", _) => return self.default_dict(arguments, span),
            ("fromkeys", _) => return self.dict_of_keys(arguments, span),
            ("min", _) => {
                return self.min_or_max(name, Operator::Lesser, arguments, destination, span);
            }
            ("max", _) => {
                return self.min_or_max(name, Operator::Greater, arguments, destination, span);
            }
            ("sum", _) => {
                let [items, start] =
                    self.written_arguments(name, "items start?", arguments, span)?;
                let zero = self.literal(Word::ZERO);
                let start = start.map_or(zero, |start| self.value(start));
                return self.accumulate(
                    Operator::Plus,
                    start,
                    items.expect("it is required"),
                    None,
                );
            }
            ("any" | "all", _) => {
                let [items] = self.written_arguments(name, "items", arguments, span)?;
                return self.any_or_all(name == "any", items.expect("it is required"));
            }
            ("next", _) => return self.first_item(arguments, span),
            ("sorted", _) => {
                let [items, reverse, key] =
                    self.written_arguments(name, "items reverse? * key?", arguments, span)?;
                let mut list = self.iterable(items.expect("it is required"));
                if key.is_some() {
                    list = self.applied(Builtin::Convert(Kind::List), &[list], span)?;
                }
                (Builtin::Sorted, self.sorting(list, key, reverse, span)?)
            }
            _ if LAZY.contains(&name) => return self.cannot_be_kept(&format!("{name}()"), span),
            ("field", _) => (Builtin::Make(Kind::Tuple), self.field(arguments, span)?),
            ("is_replaced", _) => return self.is_replaced(arguments, span),
            _ => return self.call_intrinsic(name, arguments, destination, span),
        };
        self.apply(function, arguments, slots_in_use, destination, span)
    }

    /// Returns the start, the stop and the step.
    pub(super) fn range_arguments(
        &mut self,
        name: &str,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<Vec<Slot>> {
        let [zero, one, unset] =
            [Word::ZERO, Word::ONE, Word::UNSET].map(|word| self.literal(word));
        if let [Argument { value, .. }] = arguments
            && value.starred().is_none()
        {
            return Ok(vec![zero, self.builtin_arguments(name, "stop", arguments, span)?[0], one]);
        }
        let mut ends = self.builtin_arguments(name, "start stop step?", arguments, span)?;
        ends[2] = if ends[2] == unset {
            one
        } else {
            self.applied(Builtin::Found, &[ends[2], one], span)?
        };
        Ok(ends)
    }

    /// Returns the arguments of a sort: the list, a list of its keys, and whether to reverse it.
    pub(super) fn sorting(
        &mut self,
        list: Slot,
        key: Option<&Expression>,
        reverse: Option<&Expression>,
        span: Span,
    ) -> Checked<Vec<Slot>> {
        let unset = self.unset();
        let reverse = reverse.map_or(Ok(unset), |reverse| self.value_in_temporary(reverse))?;
        let keys = key.map_or(Ok(unset), |_| self.applied(Builtin::Make(Kind::List), &[], span))?;
        if key.is_some() {
            self.each_in(list, false, None, span, &mut |this, item| {
                let item = this.materialise(item, span)?;
                let key = this.key_of(key, item)?;
                this.mutate(Builtin::Append, &[keys, key], span)
            })?;
        }
        Ok(vec![list, keys, reverse])
    }

    fn convert(
        &mut self,
        name: &str,
        kind: Kind,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<Slot> {
        let by_place =
            arguments.iter().take_while(|it| it.name.is_none() || !kind.is_a_dict()).count();
        let (slots_in_use, [items]) = (
            self.scope.slots_in_use,
            self.written_arguments(name, "items?", &arguments[..by_place], span)?,
        );
        let whole = match items {
            Some(items) if kind == Kind::List && self.is_a_stream(items) => {
                self.gathered(kind, items)?
            }
            Some(items) => {
                let items = self.iterable(items);
                self.apply(Builtin::Convert(kind), vec![items], slots_in_use, None, span)?
            }
            None => self.applied(Builtin::Make(kind), &[], span)?,
        };
        self.update_by_names(whole, &arguments[by_place..]).map(|()| whole)
    }

    /// Adds keyword arguments to a dict, as `dict(rank=2)` does.
    pub(super) fn update_by_names(&mut self, dict: Slot, arguments: &[Argument]) -> Checked<()> {
        arguments.iter().try_for_each(|Argument { name, value }| {
            let Some(name) = name else {
                return value
                    .span
                    .refuse("this has no name, but follows a value that has", "put it first");
            };
            self.with_temporaries(|this| {
                let pair = [this.text_literal(&name.text, name.span)?, this.value(value)];
                let entry = this.applied(Builtin::Make(Kind::Dict), &pair, value.span)?;
                this.mutate(Builtin::Update, &[dict, entry], value.span)
            })
        })
    }

    /// The default is evaluated once, so it must be the same whenever a key is missing.
    fn default_dict(&mut self, arguments: &[Argument], span: Span) -> Checked<Slot> {
        let [factory, items] =
            self.written_arguments("defaultdict", "factory items?", arguments, span)?;
        let (factory, start, outside) = (
            factory.expect("it is required"),
            self.here() as usize,
            self.scope.slots_in_use as Slot,
        );
        let default = self.call_with(factory, &[])?;
        let is_fixed = |slot: Slot| {
            (outside..self.code.functions[self.scope.function].variables as Slot).contains(&slot)
                || slot >= FIRST_STATIC
        };
        let is_plain = |op: &Op| {
            !matches!(
                op,
                Op::Call { .. }
                    | Op::Roll { .. }
                    | Op::Shuffle { .. }
                    | Op::Choose { .. }
                    | Op::Add { .. }
            ) && op.reads().into_iter().all(is_fixed)
        };
        if !(is_fixed(default) && self.code.ops[start..].iter().all(is_plain)) {
            return factory.span.refuse(
                "a default here cannot roll, read a variable, or call a function of the file's",
                "give int, list or a lambda of constants; or write table.get(name, default)",
            );
        }
        let dict = self.applied(Builtin::DefaultDict, &[default], span)?;
        if let Some(items) = items {
            let items = self.iterable(items);
            self.mutate(Builtin::Update, &[dict, items], span)?;
        }
        Ok(dict)
    }

    fn dict_of_keys(&mut self, arguments: &[Argument], span: Span) -> Checked<Slot> {
        let (of, none) = (
            self.builtin_arguments("fromkeys", "items value?", arguments, span)?,
            self.literal(Word::NONE),
        );
        let (entry, dict) = (
            self.applied(Builtin::Found, &[of[1], none], span)?,
            self.applied(Builtin::Make(Kind::Dict), &[], span)?,
        );
        self.each_in(of[0], false, None, span, &mut |this, key| {
            let key = this.materialise(key, span)?;
            this.mutate(Builtin::SetItem, &[dict, key, entry], span)
        })?;
        Ok(dict)
    }

    /// Compiles a reduction of all items, from a first value. If given, `each` replaces every item.
    fn accumulate(
        &mut self,
        operator: Operator,
        first: Slot,
        items: &Expression,
        each: Option<Slot>,
    ) -> Checked<Slot> {
        let span = items.span;
        if !self.is_a_stream(items) {
            let items = self.value(items);
            return self.applied(Builtin::Reduce(operator), &[items, first], span);
        }
        let to = self.new_temporary(span)?;
        self.copy(first, to, span);
        let mut take = |this: &mut Self, item: LoopItem| {
            let right = each.map_or_else(|| this.materialise(item, span), Ok)?;
            this.emit(span, Op::Combine { to, operator, left: to, right });
            Ok(())
        };
        self.with_temporaries(|this| this.stream(items, &mut take)).map(|()| to)
    }

    /// `any` stops at an item that is true, and `all` at one that is false.
    fn any_or_all(&mut self, truth: bool, items: &Expression) -> Checked<Slot> {
        let (span, to, mut stops) = (items.span, self.new_temporary(items.span)?, Vec::new());
        let [otherwise, settled] = [!truth, truth].map(|truth| self.literal(Word::truth(truth)));
        // A list comprehension runs to its end, as Python builds the list before looking at it.
        let may_stop = !matches!(
            *items.kind,
            ExpressionKind::Comprehension(Comprehension { kind: Some(_), .. })
        );
        self.copy(otherwise, to, span);
        let mut take = |this: &mut Self, item: LoopItem| {
            let on = this.materialise(item, span)?;
            let skip = this.emit(span, Op::Branch { on, when: !truth, target: 0 });
            this.copy(settled, to, span);
            stops.extend(may_stop.then(|| this.emit(span, Op::Jump(0))));
            this.patch_jumps([skip]);
            Ok(())
        };
        self.with_temporaries(|this| {
            if this.is_a_stream(items) {
                this.stream(items, &mut take)
            } else {
                this.each(items, None, &mut take)
            }
        })?;
        self.patch_jumps(stops);
        Ok(to)
    }

    /// Compiles `next`, which here takes the first item of a generator.
    fn first_item(&mut self, arguments: &[Argument], span: Span) -> Checked<Slot> {
        let [items, default] = self.written_arguments("next", "items default?", arguments, span)?;
        let Some(items) = items.filter(|items| self.is_lazy(items)) else {
            return span.refuse(
                "next() takes a comprehension in round brackets",
                "for a list, write items[0]",
            );
        };
        let (to, unset, mut stops) = (self.new_temporary(span)?, self.unset(), Vec::new());
        let default = default.map_or(Ok(unset), |default| self.value_in_temporary(default))?;
        self.copy(unset, to, span);
        self.each(items, None, &mut |this, item| {
            let item = this.materialise(item, span)?;
            this.copy(item, to, span);
            stops.push(this.emit(span, Op::Jump(0)));
            Ok(())
        })?;
        self.patch_jumps(stops);
        self.applied(Builtin::Found, &[to, default], span)
    }

    fn min_or_max(
        &mut self,
        name: &str,
        operator: Operator,
        arguments: &[Argument],
        destination: Option<Slot>,
        span: Span,
    ) -> Checked<Slot> {
        let (slots_in_use, unset) = (self.scope.slots_in_use, self.unset());
        let (by_place, by_name) =
            arguments.split_at(arguments.iter().take_while(|it| it.name.is_none()).count());
        let values = Vec::from_iter(by_place.iter().map(|it| &it.value));
        let is_starred = values.iter().any(|value| value.starred().is_some());
        if by_name.is_empty() && !is_starred && (2..100).contains(&values.len()) {
            let (all, to) = (self.operands(&values)?, self.new_temporary(span)?);
            let mut left = all[0];
            for &right in &all[1..all.len() - 1] {
                self.emit(span, Op::Combine { to, operator, left, right });
                left = to;
            }
            return self.finish(slots_in_use, destination, span, |to| Op::Combine {
                to,
                operator,
                left,
                right: all[all.len() - 1],
            });
        }
        let mut arguments = arguments.to_vec();
        if values.len() > 1 || is_starred {
            let value =
                ExpressionKind::Collection(Kind::Tuple, values.into_iter().cloned().collect())
                    .at(span);
            arguments.splice(..by_place.len(), [Argument { name: None, value }]);
        }
        let [items, key, default] =
            self.written_arguments(name, "items * key? default?", &arguments, span)?;
        let items = items.expect("it is required");
        let found = match key {
            Some(key) => self.min_or_max_by(operator, items, key)?,
            None => self.accumulate(operator, unset, items, None)?,
        };
        let default = default.map_or(unset, |default| self.value(default));
        self.apply(Builtin::Found, vec![found, default], slots_in_use, destination, span)
    }

    fn min_or_max_by(
        &mut self,
        operator: Operator,
        items: &Expression,
        key: &Expression,
    ) -> Checked<Slot> {
        let (span, unset) = (items.span, self.unset());
        let (best, best_key) = (self.new_temporary(span)?, self.new_temporary(span)?);
        [best, best_key].into_iter().for_each(|slot| self.copy(unset, slot, span));
        let comparison =
            if operator == Operator::Greater { Comparator::Above } else { Comparator::Below };
        self.each(items, None, &mut |this, item| {
            let item = this.materialise(item, span)?;
            let left = this.key_of(Some(key), item)?;
            let is_first = this.emit(
                span,
                Op::Test {
                    left: best_key,
                    comparison: Comparator::Is,
                    right: unset,
                    when: true,
                    target: 0,
                },
            );
            let is_worse = this
                .emit(span, Op::Test { left, comparison, right: best_key, when: false, target: 0 });
            this.patch_jumps([is_first]);
            this.copy(left, best_key, span);
            this.copy(item, best, span);
            this.patch_jumps([is_worse]);
            Ok(())
        })?;
        Ok(best)
    }
}
