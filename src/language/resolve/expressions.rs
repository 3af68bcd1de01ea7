//! Expressions. Each leaves its value in a slot: a literal's, a name's, or a spare.

use super::Resolver;
use super::calls::Callee;
use super::names::{Meaning, is_a_table};
use crate::language::ir::{Address, FIRST_STATIC, Op, Slot, carried_bit};
use crate::language::mistake::{Checked, Span};
use crate::language::syntax::{Expression, Form, Literal, Piece};
use crate::language::values::{Builtin, Comparison, Kind, Operator, Value, Word};

/// A longer display is built item by item, so that it needs few variables.
const MOST_ITEMS_AT_ONCE: usize = 32;

impl Resolver<'_, '_> {
    /// A mistake is noted, and the expression then has no value.
    pub(super) fn value(&mut self, expression: &Expression) -> Slot {
        self.value_for(expression, None)
    }

    pub(super) fn put(&mut self, expression: &Expression, to: Slot) -> Checked<()> {
        let from = self.briefly(|this| Ok(this.value_for(expression, Some(to))))?;
        self.copy(from, to, expression.span);
        Ok(())
    }

    pub(super) fn copy_of(&mut self, expression: &Expression) -> Checked<Slot> {
        let to = self.spare(expression.span)?;
        self.put(expression, to).map(|()| to)
    }

    pub(super) fn copy(&mut self, from: Slot, to: Slot, span: Span) {
        if from != to {
            self.emit(span, Op::Move { to, from });
        }
    }

    /// Gives a slot that keeps its value while some later expressions are worked out.
    pub(super) fn kept_from(&mut self, slot: Slot, later: &[&Expression]) -> Checked<Slot> {
        let is_named = (slot as usize) < self.code.functions[self.frame.function].names.len()
            || self.frame.is_top_level && self.code.is_global(slot);
        let mut may_set_it = |it: &Expression| match &*it.form {
            Form::Named(..) => is_named,
            _ => carried_bit(slot) != 0 && self.names_a_function(it),
        };
        let may_be_set = is_named || carried_bit(slot) != 0;
        // A long display is not searched again for each of its items.
        match later
            .iter()
            .enumerate()
            .find(|(at, it)| may_be_set && (*at == MOST_ITEMS_AT_ONCE || it.has(&mut may_set_it)))
        {
            Some((_, later)) => {
                let to = self.spare(later.span)?;
                self.copy(slot, to, later.span);
                Ok(to)
            }
            None => Ok(slot),
        }
    }

    fn names_a_function(&self, expression: &Expression) -> bool {
        let is_one = |name| {
            name == "base" || self.names.visible(name, expression.span) == Some(Meaning::Function)
        };
        expression.name().is_some_and(is_one)
    }

    /// Says whether working it out may set a variable or change a container.
    pub(super) fn may_change_anything(&self, expression: &Expression) -> bool {
        expression.has(&mut |it| match &*it.form {
            Form::Named(..) => true,
            Form::Call(function, _) => {
                !matches!(self.callee(function), Ok(Callee::Library(name)) if name != "shuffle")
            }
            _ => self.names_a_function(it),
        })
    }

    /// Works out some expressions in their order.
    pub(super) fn operands(&mut self, all: &[&Expression]) -> Checked<Vec<Slot>> {
        let each = all.iter().enumerate().map(|(at, expression)| {
            let slot = self.value(expression);
            self.kept_from(slot, &all[at + 1..])
        });
        each.collect()
    }

    pub(super) fn slice_operands(
        &mut self,
        of: &Expression,
        ends: &[Option<Expression>; 3],
    ) -> Checked<Vec<Slot>> {
        let none = Form::Literal(Literal::None).at(of.span);
        let [start, stop, step] = ends.each_ref().map(|end| end.as_ref().unwrap_or(&none));
        self.operands(&[of, start, stop, step])
    }

    /// Ends an expression with one operation. The variables beyond `in_use` held only its operands.
    pub(super) fn finish(
        &mut self,
        in_use: usize,
        wanted: Option<Slot>,
        span: Span,
        op: impl FnOnce(Slot) -> Op,
    ) -> Checked<Slot> {
        self.frame.in_use = in_use;
        let to = wanted.map_or_else(|| self.spare(span), Ok)?;
        self.emit(span, op(to));
        Ok(to)
    }

    pub(super) fn apply(
        &mut self,
        function: Builtin,
        arguments: Vec<Slot>,
        in_use: usize,
        wanted: Option<Slot>,
        span: Span,
    ) -> Checked<Slot> {
        self.finish(in_use, wanted, span, |to| Op::Apply {
            to,
            function,
            arguments: arguments.into(),
        })
    }

    /// Applies a function, and leaves all variables in use.
    pub(super) fn applied(
        &mut self,
        function: Builtin,
        arguments: &[Slot],
        span: Span,
    ) -> Checked<Slot> {
        self.apply(function, arguments.to_vec(), self.frame.in_use, None, span)
    }

    /// Calls a method for what it does to its receiver.
    pub(super) fn change(
        &mut self,
        method: Builtin,
        arguments: &[Slot],
        span: Span,
    ) -> Checked<()> {
        self.briefly(|this| this.applied(method, arguments, span).map(drop))
    }

    /// Combines two values, and leaves all variables in use.
    pub(super) fn combined(
        &mut self,
        left: Slot,
        operator: Operator,
        right: Slot,
        span: Span,
    ) -> Checked<Slot> {
        self.finish(self.frame.in_use, None, span, |to| Op::Combine { to, operator, left, right })
    }

    /// `wanted` is a slot that the last operation may write to.
    fn value_for(&mut self, expression: &Expression, wanted: Option<Slot>) -> Slot {
        let slot = self.recovering(expression.span, |this| this.evaluate(expression, wanted));
        slot.unwrap_or_else(|| self.literal(Word::NONE))
    }

    fn evaluate(&mut self, expression: &Expression, wanted: Option<Slot>) -> Checked<Slot> {
        let (span, in_use) = (expression.span, self.frame.in_use);
        if let Some(word) = self.constant(expression) {
            let literal = self.literal(word);
            let can_change = expression
                .has(&mut |it| matches!(*it.form, Form::Items(kind, _) if kind != Kind::Tuple));
            return if can_change {
                self.apply(Builtin::Thaw, vec![literal], in_use, wanted, span)
            } else {
                Ok(literal)
            };
        }
        let (function, arguments) = match &*expression.form {
            Form::Literal(_) => {
                return self.text_literal(expression.text().unwrap_or_default(), span);
            }
            Form::Name(_) | Form::Part(..) => return self.named(expression),
            Form::Call(function, arguments) => return self.call(function, arguments, wanted, span),
            Form::Template(pieces) => (Builtin::Concatenate, self.pieces(pieces, span)?),
            Form::Comprehension(comprehension) => match comprehension.kind {
                Some(kind) => return self.gathered(kind, expression),
                None => return self.cannot_be_kept("a comprehension in round brackets", span),
            },
            Form::Binary(left, operator, right) => {
                let [left, right] = self.operands(&[left, right])?[..] else { unreachable!() };
                return self.finish(in_use, wanted, span, |to| Op::Combine {
                    to,
                    operator: *operator,
                    left,
                    right,
                });
            }
            Form::Compare(left, chain) if let [(comparison, right)] = chain.as_slice() => {
                if let Some(chance) = self.random_compared(left, *comparison, right) {
                    return chance;
                }
                let left = self.value(left);
                let (left, right) =
                    (self.kept_from(left, &[right])?, self.compared(*comparison, right)?);
                let operator = Operator::Compare(*comparison);
                return self.finish(in_use, wanted, span, |to| Op::Combine {
                    to,
                    operator,
                    left,
                    right,
                });
            }
            Form::Compare(..) | Form::Either { .. } | Form::Choice { .. } => {
                return self.in_steps(expression, wanted);
            }
            Form::Items(kind, items) => {
                return self.display(*kind, &Vec::from_iter(items), wanted, span);
            }
            Form::Unary(function, of) => (*function, vec![self.value(of)]),
            Form::Slice(of, ends) => (Builtin::Slice, self.slice_operands(of, ends)?),
            Form::Named(target, value) => {
                self.frame.label = target.path();
                let slot = self.place(target)?;
                self.put(value, slot)?;
                // It may stand in a part of the expression that is skipped.
                self.frame.ever_set.insert(slot);
                return Ok(slot);
            }
            Form::Starred(_) => {
                let fix = "put it inside brackets or a call; to multiply, put a value before it; a comment starts with #";
                return span.refuse("a * cannot stand here", fix);
            }
            Form::Lambda(..) => {
                let fix = "write a function with def; a lambda can be given to sorted, sort, min, max, map, filter or defaultdict";
                return span.refuse("a lambda cannot be kept", fix);
            }
        };
        self.apply(function, arguments, in_use, wanted, span)
    }

    pub(super) fn cannot_be_kept<T>(&self, what: &str, span: Span) -> Checked<T> {
        span.refuse(
            format!("{what} can be gone through only where it stands"),
            "put list(…) round it to keep its items",
        )
    }

    /// Gives the value of a literal, or of a display that holds only literals, unless that is at fault.
    fn constant(&mut self, expression: &Expression) -> Option<Word> {
        self.heap.take_work();
        match &*expression.form {
            Form::Literal(Literal::None) => Some(Word::NONE),
            Form::Literal(Literal::Truth(truth)) => Some(Word::truth(*truth)),
            Form::Literal(Literal::Whole(whole)) => Some(self.heap.whole(*whole)),
            Form::Literal(Literal::Decimal(decimal)) => self.heap.decimal(*decimal).ok(),
            Form::Literal(Literal::Text(text)) => self.heap.text(text).ok(),
            Form::Unary(Builtin::Negative, number) if matches!(*number.form, Form::Literal(_)) => {
                let number = self.constant(number)?;
                self.heap.apply(Builtin::Negative, &[number]).ok()
            }
            Form::Items(kind, items) if !items.is_empty() => {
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
        wanted: Option<Slot>,
        span: Span,
    ) -> Checked<Slot> {
        let in_use = self.frame.in_use;
        if items.len() <= MOST_ITEMS_AT_ONCE && items.iter().all(|item| item.starred().is_none()) {
            let items = self.operands(items)?;
            return self.apply(Builtin::Make(kind), items, in_use, wanted, span);
        }
        let (built_as, one, several) = match kind {
            Kind::Dict => (kind, Builtin::SetItem, Builtin::Update),
            Kind::Set => (kind, Builtin::Include, Builtin::Update),
            _ => (Kind::List, Builtin::Append, Builtin::Extend),
        };
        let whole = self.applied(Builtin::Make(built_as), &[], span)?;
        for item in items.chunks(if kind == Kind::Dict { 2 } else { 1 }) {
            self.briefly(|this| {
                let (method, parts) = match item[0].starred() {
                    Some(others) => (several, vec![this.iterable(others)]),
                    None => (one, this.operands(item)?),
                };
                this.change(method, &[&[whole], &parts[..]].concat(), item[0].span)
            })?;
        }
        if built_as == kind {
            Ok(whole)
        } else {
            self.apply(Builtin::Convert(kind), vec![whole], in_use, wanted, span)
        }
    }

    fn pieces(&mut self, pieces: &[Piece], span: Span) -> Checked<Vec<Slot>> {
        let (mut slots, in_use) = (Vec::new(), self.frame.in_use);
        // A field is written out at once if a later one may change it.
        let last_change = pieces.iter().rposition(
            |it| matches!(it, Piece::Field(value, _) if self.may_change_anything(value)),
        );
        for (at, piece) in pieces.iter().enumerate() {
            let before = self.frame.in_use;
            slots.push(match piece {
                Piece::Words(words) => self.text_literal(words, span)?,
                Piece::Field(value, format) => match (self.value(value), format.as_str()) {
                    (slot, "")
                        if Some(at) >= last_change
                            || self.frame.is_in_a_say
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
                slots = vec![self.apply(Builtin::Concatenate, slots, in_use, None, span)?];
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
        let (meaning, is_unsure) = self.global(&path, span)?;
        let Some(slot) = meaning.slot() else {
            return span.refuse(
                format!("`{path}` is a function, and is not called"),
                format!("write {path}()"),
            );
        };
        if is_unsure && (self.frame.is_top_level || carried_bit(slot) == 0) {
            self.emit(span, Op::Require(slot));
        }
        Ok(slot)
    }

    fn read(&mut self, name: &str, slot: Slot, span: Span) -> Checked<()> {
        if (self.frame.surely_set - self.frame.deleted).contains(slot) {
            return Ok(());
        } else if !self.frame.ever_set.contains(slot) && self.frame.loops_deep == 0 {
            let fix = format!("give it one above this line, as in {name} = 0");
            let refusal = self
                .refuse_changing(name, span)
                .and(span.refuse(format!("`{name}` has no value yet"), fix));
            return self.unless_excused(name, refusal);
        }
        self.code.functions[self.frame.function].unsure.insert(slot);
        self.emit(span, Op::Require(slot));
        Ok(())
    }

    fn compared(&mut self, comparison: Comparison, right: &Expression) -> Checked<Slot> {
        let is_a_search = matches!(comparison, Comparison::In | Comparison::NotIn);
        let slot = if is_a_search { self.iterable(right) } else { self.value(right) };
        let is_one_of_a_kind =
            matches!(self.static_value(slot), Value::None | Value::Truth(_) | Value::Outcome(_));
        if matches!(comparison, Comparison::Is | Comparison::IsNot) && !is_one_of_a_kind {
            return right.span.refuse("`is` tests for None", "rule files cannot ask whether two names hold one list; == asks whether they are equal");
        }
        Ok(slot)
    }

    /// Resolves the forms that skip what they do not need.
    fn in_steps(&mut self, expression: &Expression, wanted: Option<Slot>) -> Checked<Slot> {
        let (span, to) = (expression.span, wanted.map_or_else(|| self.spare(expression.span), Ok)?);
        let end = match &*expression.form {
            Form::Either { left, stops_at, right } => {
                // `to` is set last, since the right side may read it.
                let (stops, stopped_at) = if matches!(*left.form, Form::Compare(..)) {
                    (self.branch(left, *stops_at)?, self.literal(Word::truth(*stops_at)))
                } else {
                    let on = self.briefly(|this| Ok(this.value(left)))?;
                    (vec![self.emit(span, Op::Branch { on, when: *stops_at, target: 0 })], on)
                };
                self.put(right, to)?;
                let end = self.emit(span, Op::Jump(0));
                self.land(stops);
                self.copy(stopped_at, to, span);
                end
            }
            Form::Choice { condition, then, otherwise } => {
                let skips = self.branch(condition, false)?;
                self.put(then, to)?;
                let end = self.emit(span, Op::Jump(0));
                self.land(skips);
                self.put(otherwise, to)?;
                end
            }
            _ => {
                let [no, yes] = [false, true].map(|truth| self.literal(Word::truth(truth)));
                let fails = self.branch(expression, false)?;
                self.copy(yes, to, span);
                let end = self.emit(span, Op::Jump(0));
                self.land(fails);
                self.copy(no, to, span);
                end
            }
        };
        self.land([end]);
        Ok(to)
    }

    /// Gives the jumps that are taken if the condition's truth is `when`.
    pub(super) fn branch(&mut self, condition: &Expression, when: bool) -> Checked<Vec<Address>> {
        let span = condition.span;
        self.briefly(|this| match &*condition.form {
            Form::Literal(Literal::Truth(truth)) if *truth != when => Ok(Vec::new()),
            Form::Unary(Builtin::Not, of) => this.branch(of, !when),
            Form::Either { left, stops_at, right } => {
                let (stops, mut jumps) = (this.branch(left, *stops_at)?, this.branch(right, when)?);
                if *stops_at == when {
                    jumps.extend(stops)
                } else {
                    this.land(stops)
                }
                Ok(jumps)
            }
            Form::Compare(first, chain) if !this.is_a_random_decimal(first) => {
                let (mut left, mut jumps) = (this.value(first), Vec::new());
                for (number, &(comparison, ref right)) in (1..).zip(chain) {
                    left = this.kept_from(left, &[right])?;
                    let (right, when) =
                        (this.compared(comparison, right)?, when && number == chain.len());
                    jumps.push(
                        this.emit(span, Op::Test { left, comparison, right, when, target: 0 }),
                    );
                    left = right;
                }
                if when {
                    this.land(jumps.drain(..chain.len() - 1));
                }
                Ok(jumps)
            }
            Form::Compare(first, chain) if chain.len() > 1 => {
                this.refuse_a_random_decimal(first.span)
            }
            _ => {
                let on = this.value(condition);
                Ok(vec![this.emit(span, Op::Branch { on, when, target: 0 })])
            }
        })
    }
}
