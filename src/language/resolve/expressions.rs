//! This file compiles expressions. Each leaves its value in the slot of a literal, a name or a
//! temporary.

use super::Resolver;
use super::calls::Callee;
use super::names::{Binding, is_a_table};
use crate::language::ir::{CodeAddress, FIRST_STATIC, Op, Slot, carried_bit};
use crate::language::mistake::{Checked, Span};
use crate::language::syntax::{Expression, ExpressionKind, FStringPart, Literal};
use crate::language::values::{Builtin, Comparator, Kind, Operator, Value, Word};

/// A longer list or dict is built item by item, so that it needs few temporaries.
const MOST_ITEMS_AT_ONCE: usize = 32;

impl Resolver<'_, '_> {
    /// Compiles an expression, and returns its slot. A mistake is recorded, and yields `None` as
    /// the value.
    pub(super) fn value(&mut self, expression: &Expression) -> Slot {
        self.value_for(expression, None)
    }

    pub(super) fn value_into(&mut self, expression: &Expression, to: Slot) -> Checked<()> {
        let from = self.with_temporaries(|this| Ok(this.value_for(expression, Some(to))))?;
        self.copy(from, to, expression.span);
        Ok(())
    }

    pub(super) fn value_in_temporary(&mut self, expression: &Expression) -> Checked<Slot> {
        let to = self.new_temporary(expression.span)?;
        self.value_into(expression, to).map(|()| to)
    }

    pub(super) fn copy(&mut self, from: Slot, to: Slot, span: Span) {
        if from != to {
            self.emit(span, Op::Move { to, from });
        }
    }

    /// Copies a slot to a temporary if the `later` expressions may assign to it.
    pub(super) fn protect_from(&mut self, slot: Slot, later: &[&Expression]) -> Checked<Slot> {
        let is_named = (slot as usize) < self.code.functions[self.scope.function].names.len()
            || self.scope.is_top_level && self.code.is_global(slot);
        let mut may_set_it = |it: &Expression| match &*it.kind {
            ExpressionKind::Walrus(..) => is_named,
            _ => carried_bit(slot) != 0 && self.names_a_function(it),
        };
        let may_be_set = is_named || carried_bit(slot) != 0;
        // A long list is not searched again for each of its items.
        match later
            .iter()
            .enumerate()
            .find(|(at, it)| may_be_set && (*at == MOST_ITEMS_AT_ONCE || it.has(&mut may_set_it)))
        {
            Some((_, later)) => {
                let to = self.new_temporary(later.span)?;
                self.copy(slot, to, later.span);
                Ok(to)
            }
            None => Ok(slot),
        }
    }

    fn names_a_function(&self, expression: &Expression) -> bool {
        let is_one = |name| {
            name == "base" || self.names.visible(name, expression.span) == Some(Binding::Function)
        };
        expression.name().is_some_and(is_one)
    }

    /// Returns whether an expression may set a variable or mutate a container.
    pub(super) fn may_change_anything(&self, expression: &Expression) -> bool {
        expression.has(&mut |it| match &*it.kind {
            ExpressionKind::Walrus(..) => true,
            ExpressionKind::Call(function, _) => {
                !matches!(self.callee(function), Ok(Callee::Library(name)) if name != "shuffle")
            }
            _ => self.names_a_function(it),
        })
    }

    /// Compiles expressions from left to right.
    pub(super) fn operands(&mut self, all: &[&Expression]) -> Checked<Vec<Slot>> {
        let each = all.iter().enumerate().map(|(at, expression)| {
            let slot = self.value(expression);
            self.protect_from(slot, &all[at + 1..])
        });
        each.collect()
    }

    pub(super) fn slice_operands(
        &mut self,
        of: &Expression,
        ends: &[Option<Expression>; 3],
    ) -> Checked<Vec<Slot>> {
        let none = ExpressionKind::Literal(Literal::None).at(of.span);
        let [start, stop, step] = ends.each_ref().map(|end| end.as_ref().unwrap_or(&none));
        self.operands(&[of, start, stop, step])
    }

    /// Emits an expression's last operation, and frees its operands' temporaries from
    /// `slots_in_use` on.
    pub(super) fn finish(
        &mut self,
        slots_in_use: usize,
        destination: Option<Slot>,
        span: Span,
        op: impl FnOnce(Slot) -> Op,
    ) -> Checked<Slot> {
        self.scope.slots_in_use = slots_in_use;
        let to = destination.map_or_else(|| self.new_temporary(span), Ok)?;
        self.emit(span, op(to));
        Ok(to)
    }

    pub(super) fn apply(
        &mut self,
        function: Builtin,
        arguments: Vec<Slot>,
        slots_in_use: usize,
        destination: Option<Slot>,
        span: Span,
    ) -> Checked<Slot> {
        self.finish(slots_in_use, destination, span, |to| Op::Apply {
            to,
            function,
            arguments: arguments.into(),
        })
    }

    /// Emits a call of a builtin, and frees no temporary.
    pub(super) fn applied(
        &mut self,
        function: Builtin,
        arguments: &[Slot],
        span: Span,
    ) -> Checked<Slot> {
        self.apply(function, arguments.to_vec(), self.scope.slots_in_use, None, span)
    }

    /// Emits a call of a method, and discards its result.
    pub(super) fn mutate(
        &mut self,
        method: Builtin,
        arguments: &[Slot],
        span: Span,
    ) -> Checked<()> {
        self.with_temporaries(|this| this.applied(method, arguments, span).map(drop))
    }

    /// Emits a binary operation, and frees no temporary.
    pub(super) fn combined(
        &mut self,
        left: Slot,
        operator: Operator,
        right: Slot,
        span: Span,
    ) -> Checked<Slot> {
        self.finish(self.scope.slots_in_use, None, span, |to| Op::Combine {
            to,
            operator,
            left,
            right,
        })
    }

    /// The last operation may write straight to `destination`.
    fn value_for(&mut self, expression: &Expression, destination: Option<Slot>) -> Slot {
        let slot = self.recovering(expression.span, |this| this.evaluate(expression, destination));
        slot.unwrap_or_else(|| self.literal(Word::NONE))
    }

    fn evaluate(&mut self, expression: &Expression, destination: Option<Slot>) -> Checked<Slot> {
        let (span, slots_in_use) = (expression.span, self.scope.slots_in_use);
        if let Some(word) = self.constant(expression) {
            let literal = self.literal(word);
            let can_change = expression
                .has(&mut |it| matches!(*it.kind, ExpressionKind::Collection(kind, _) if kind != Kind::Tuple));
            return if can_change {
                self.apply(Builtin::Thaw, vec![literal], slots_in_use, destination, span)
            } else {
                Ok(literal)
            };
        }
        let (function, arguments) = match &*expression.kind {
            ExpressionKind::Literal(_) => {
                return self.text_literal(expression.text().unwrap_or_default(), span);
            }
            ExpressionKind::Name(_) | ExpressionKind::Attribute(..) => {
                return self.named(expression);
            }
            ExpressionKind::Call(function, arguments) => {
                return self.call(function, arguments, destination, span);
            }
            ExpressionKind::FString(pieces) => (Builtin::Concatenate, self.pieces(pieces, span)?),
            ExpressionKind::Comprehension(comprehension) => match comprehension.kind {
                Some(kind) => return self.gathered(kind, expression),
                None => return self.cannot_be_kept("a comprehension in round brackets", span),
            },
            ExpressionKind::Binary(left, operator, right) => {
                let [left, right] = self.operands(&[left, right])?[..] else { unreachable!() };
                return self.finish(slots_in_use, destination, span, |to| Op::Combine {
                    to,
                    operator: *operator,
                    left,
                    right,
                });
            }
            ExpressionKind::Compare(left, chain)
                if let [(comparison, right)] = chain.as_slice() =>
            {
                if let Some(chance) = self.random_compared(left, *comparison, right) {
                    return chance;
                }
                let left = self.value(left);
                let (left, right) =
                    (self.protect_from(left, &[right])?, self.compared(*comparison, right)?);
                let operator = Operator::Compare(*comparison);
                return self.finish(slots_in_use, destination, span, |to| Op::Combine {
                    to,
                    operator,
                    left,
                    right,
                });
            }
            ExpressionKind::Compare(..)
            | ExpressionKind::ShortCircuit { .. }
            | ExpressionKind::Conditional { .. } => {
                return self.short_circuiting(expression, destination);
            }
            ExpressionKind::Collection(kind, items) => {
                return self.display(*kind, &Vec::from_iter(items), destination, span);
            }
            ExpressionKind::Unary(function, of) => (*function, vec![self.value(of)]),
            ExpressionKind::Slice(of, ends) => (Builtin::Slice, self.slice_operands(of, ends)?),
            ExpressionKind::Walrus(target, value) => {
                self.scope.label = target.path();
                let slot = self.target_slot(target)?;
                self.value_into(value, slot)?;
                // The assignment is not definite, since it may stand in a part of the expression
                // that is skipped.
                self.scope.maybe_assigned.insert(slot);
                return Ok(slot);
            }
            ExpressionKind::Starred(_) => {
                let fix = "put it inside brackets or a call; to multiply, put a value before it; a comment starts with #";
                return span.refuse("a * cannot stand here", fix);
            }
            ExpressionKind::Lambda(..) => {
                let fix = "write a function with def; a lambda can be given to sorted, sort, min, max, map, filter or defaultdict";
                return span.refuse("a lambda cannot be kept", fix);
            }
        };
        self.apply(function, arguments, slots_in_use, destination, span)
    }

    pub(super) fn cannot_be_kept<T>(&self, what: &str, span: Span) -> Checked<T> {
        span.refuse(
            format!("{what} can be gone through only where it stands"),
            "put list(…) round it to keep its items",
        )
    }

    /// Returns the value of a literal or of a collection of literals, unless making it faults.
    fn constant(&mut self, expression: &Expression) -> Option<Word> {
        self.heap.take_work();
        match &*expression.kind {
            ExpressionKind::Literal(Literal::None) => Some(Word::NONE),
            ExpressionKind::Literal(Literal::Truth(truth)) => Some(Word::truth(*truth)),
            ExpressionKind::Literal(Literal::Whole(whole)) => Some(self.heap.whole(*whole)),
            ExpressionKind::Literal(Literal::Decimal(decimal)) => self.heap.decimal(*decimal).ok(),
            ExpressionKind::Literal(Literal::Text(text)) => self.heap.text(text).ok(),
            ExpressionKind::Unary(Builtin::Negative, number)
                if matches!(*number.kind, ExpressionKind::Literal(_)) =>
            {
                let number = self.constant(number)?;
                self.heap.apply(Builtin::Negative, &[number]).ok()
            }
            ExpressionKind::Collection(kind, items) if !items.is_empty() => {
                let items =
                    items.iter().map(|item| self.constant(item)).collect::<Option<Vec<_>>>()?;
                let made = self.heap.apply(Builtin::Make(*kind), &items).ok()?;
                self.heap.freeze(made).ok()
            }
            _ => None,
        }
    }

    pub(super) fn display(
        &mut self,
        kind: Kind,
        items: &[&Expression],
        destination: Option<Slot>,
        span: Span,
    ) -> Checked<Slot> {
        let slots_in_use = self.scope.slots_in_use;
        if items.len() <= MOST_ITEMS_AT_ONCE && items.iter().all(|item| item.starred().is_none()) {
            let items = self.operands(items)?;
            return self.apply(Builtin::Make(kind), items, slots_in_use, destination, span);
        }
        let (built_as, one, several) = match kind {
            Kind::Dict => (kind, Builtin::SetItem, Builtin::Update),
            Kind::Set => (kind, Builtin::Include, Builtin::Update),
            _ => (Kind::List, Builtin::Append, Builtin::Extend),
        };
        let whole = self.applied(Builtin::Make(built_as), &[], span)?;
        for item in items.chunks(if kind == Kind::Dict { 2 } else { 1 }) {
            self.with_temporaries(|this| {
                let (method, parts) = match item[0].starred() {
                    Some(others) => (several, vec![this.iterable(others)]),
                    None => (one, this.operands(item)?),
                };
                this.mutate(method, &[&[whole], &parts[..]].concat(), item[0].span)
            })?;
        }
        if built_as == kind {
            Ok(whole)
        } else {
            self.apply(Builtin::Convert(kind), vec![whole], slots_in_use, destination, span)
        }
    }

    fn pieces(&mut self, pieces: &[FStringPart], span: Span) -> Checked<Vec<Slot>> {
        let (mut slots, slots_in_use) = (Vec::new(), self.scope.slots_in_use);
        // A field is written out at once if a later one may change it.
        let last_change = pieces.iter().rposition(
            |it| matches!(it, FStringPart::Field(value, _) if self.may_change_anything(value)),
        );
        for (at, piece) in pieces.iter().enumerate() {
            let before = self.scope.slots_in_use;
            slots.push(match piece {
                FStringPart::Text(words) => self.text_literal(words, span)?,
                FStringPart::Field(value, format) => match (self.value(value), format.as_str()) {
                    (slot, "")
                        if Some(at) >= last_change
                            || self.scope.is_in_a_say
                            || slot >= FIRST_STATIC =>
                    {
                        slot
                    }
                    (slot, format) => {
                        let format = self.text_literal(format, span)?;
                        self.apply(Builtin::Format, vec![slot, format], before, None, span)?
                    }
                },
            });
            if slots.len() == MOST_ITEMS_AT_ONCE {
                slots = vec![self.apply(Builtin::Concatenate, slots, slots_in_use, None, span)?];
            }
        }
        Ok(slots)
    }

    fn named(&mut self, expression: &Expression) -> Checked<Slot> {
        let (span, path) = (expression.span, expression.path().unwrap_or_default());
        let first = path.split('.').next().unwrap_or_default();
        if let Some(slot) = self.local(&path) {
            return self.read(&path, slot, span).map(|()| slot);
        } else if self.imported(first, span).is_some() {
            self.callee(expression)?;
            return span.refuse(
                format!("`{path}` is a function, and is not called"),
                format!("write {path}(…)"),
            );
        } else if path.is_empty() || first != path && self.is_taken(first, span) {
            let fix = if is_a_table(first) {
                format!("here `{first}` is a name of the file's own; give that another name")
            } else {
                "use an index, as in table[\"name\"]; a method takes brackets, as in items.pop()"
                    .into()
            };
            return span.refuse("a value has no parts after a dot", fix);
        } else if first != path && !is_a_table(first) {
            return self.unknown(first, Span { end: span.start + first.len() as u32, ..span });
        }
        let (binding, may_be_unset) = self.global(&path, span)?;
        let Some(slot) = binding.slot() else {
            return span.refuse(
                format!("`{path}` is a function, and is not called"),
                format!("write {path}()"),
            );
        };
        if may_be_unset && (self.scope.is_top_level || carried_bit(slot) == 0) {
            self.emit(span, Op::Require(slot));
        }
        Ok(slot)
    }

    fn read(&mut self, name: &str, slot: Slot, span: Span) -> Checked<()> {
        if (self.scope.definitely_assigned - self.scope.deleted).contains(slot) {
            return Ok(());
        } else if !self.scope.maybe_assigned.contains(slot) && self.scope.loops_deep == 0 {
            let fix = format!("give it one above this line, as in {name} = 0");
            let refusal = self
                .refuse_changing(name, span)
                .and(span.refuse(format!("`{name}` has no value yet"), fix));
            return self.cascading_if_poisoned(name, refusal);
        }
        self.code.functions[self.scope.function].maybe_unset.insert(slot);
        self.emit(span, Op::Require(slot));
        Ok(())
    }

    fn compared(&mut self, comparison: Comparator, right: &Expression) -> Checked<Slot> {
        let is_a_search = matches!(comparison, Comparator::In | Comparator::NotIn);
        let slot = if is_a_search { self.iterable(right) } else { self.value(right) };
        let is_one_of_a_kind =
            matches!(self.static_value(slot), Value::None | Value::Truth(_) | Value::Outcome(_));
        if matches!(comparison, Comparator::Is | Comparator::IsNot) && !is_one_of_a_kind {
            return right.span.refuse("`is` tests for None", "rule files cannot ask whether two names hold one list; == asks whether they are equal");
        }
        Ok(slot)
    }

    /// Compiles `and`, `or`, a conditional expression or a chain of comparisons.
    fn short_circuiting(
        &mut self,
        expression: &Expression,
        destination: Option<Slot>,
    ) -> Checked<Slot> {
        let (span, to) =
            (expression.span, destination.map_or_else(|| self.new_temporary(expression.span), Ok)?);
        let end = match &*expression.kind {
            ExpressionKind::ShortCircuit { left, stops_at, right } => {
                // `to` is set last, since the right side may read it.
                let (stops, stopped_at) = if matches!(*left.kind, ExpressionKind::Compare(..)) {
                    (self.branch(left, *stops_at)?, self.literal(Word::truth(*stops_at)))
                } else {
                    let on = self.with_temporaries(|this| Ok(this.value(left)))?;
                    (vec![self.emit(span, Op::Branch { on, when: *stops_at, target: 0 })], on)
                };
                self.value_into(right, to)?;
                let end = self.emit(span, Op::Jump(0));
                self.patch_jumps(stops);
                self.copy(stopped_at, to, span);
                end
            }
            ExpressionKind::Conditional { condition, then, otherwise } => {
                let skips = self.branch(condition, false)?;
                self.value_into(then, to)?;
                let end = self.emit(span, Op::Jump(0));
                self.patch_jumps(skips);
                self.value_into(otherwise, to)?;
                end
            }
            _ => {
                let [no, yes] = [false, true].map(|truth| self.literal(Word::truth(truth)));
                let fails = self.branch(expression, false)?;
                self.copy(yes, to, span);
                let end = self.emit(span, Op::Jump(0));
                self.patch_jumps(fails);
                self.copy(no, to, span);
                end
            }
        };
        self.patch_jumps([end]);
        Ok(to)
    }

    /// Compiles a condition, and returns the unpatched jumps that are taken if its truth is `when`.
    pub(super) fn branch(
        &mut self,
        condition: &Expression,
        when: bool,
    ) -> Checked<Vec<CodeAddress>> {
        let span = condition.span;
        self.with_temporaries(|this| match &*condition.kind {
            ExpressionKind::Literal(Literal::Truth(truth)) if *truth != when => Ok(Vec::new()),
            ExpressionKind::Unary(Builtin::Not, of) => this.branch(of, !when),
            ExpressionKind::ShortCircuit { left, stops_at, right } => {
                let (stops, mut jumps) = (this.branch(left, *stops_at)?, this.branch(right, when)?);
                if *stops_at == when {
                    jumps.extend(stops)
                } else {
                    this.patch_jumps(stops)
                }
                Ok(jumps)
            }
            ExpressionKind::Compare(first, chain) if !this.is_a_random_decimal(first) => {
                let (mut left, mut jumps) = (this.value(first), Vec::new());
                for (number, &(comparison, ref right)) in (1..).zip(chain) {
                    left = this.protect_from(left, &[right])?;
                    let (right, when) =
                        (this.compared(comparison, right)?, when && number == chain.len());
                    jumps.push(
                        this.emit(span, Op::Test { left, comparison, right, when, target: 0 }),
                    );
                    left = right;
                }
                if when {
                    this.patch_jumps(jumps.drain(..chain.len() - 1));
                }
                Ok(jumps)
            }
            ExpressionKind::Compare(first, chain) if chain.len() > 1 => {
                this.refuse_a_random_decimal(first.span)
            }
            _ => {
                let on = this.value(condition);
                Ok(vec![this.emit(span, Op::Branch { on, when, target: 0 })])
            }
        })
    }
}
