//! Functions, and the statements in them.

use super::{Frame, Resolver};
use crate::language::ir::{Address, Op, Slot, VariableName, Variables};
use crate::language::mistake::{Checked, Span};
use crate::language::syntax::{Action, Definition, Expression, Form, Statement};
use crate::language::values::Word;

impl Resolver<'_, '_> {
    /// As in Python, a name that a function sets is its own throughout.
    pub(super) fn function(&mut self, function: usize, definition: &Definition) {
        self.body(Frame { function, ..Frame::default() }, |this| {
            for parameter in &definition.parameters {
                let slot = this.new_local(&parameter.name.text, parameter.name.span)?;
                this.mark_set(slot);
            }
            for target in definition.body.iter().flat_map(Statement::targets) {
                if let Some(name) = target.name().filter(|name| this.local(name).is_none()) {
                    this.new_local(name, target.span)?;
                }
            }
            let names = this.frame.locals.iter().map(|(name, _)| VariableName::new(name));
            this.code.functions[function].names = names.collect();
            this.find_deleted(&definition.body);
            this.block(&definition.body);
            Ok(())
        })
    }

    pub(super) fn new_local(&mut self, name: &str, span: Span) -> Checked<Slot> {
        let slot = self.spare(span)?;
        self.frame.locals.push((name.to_string(), slot));
        Ok(slot)
    }

    fn find_deleted(&mut self, body: &[Statement]) {
        for statement in body {
            if let Action::Delete(target) = &statement.action {
                let slots = target.leaves().into_iter().filter_map(|it| self.local(it.name()?));
                self.frame.deleted |= slots.collect();
            }
            statement.blocks().into_iter().for_each(|block| self.find_deleted(block));
        }
    }

    pub(super) fn body(&mut self, frame: Frame, body: impl FnOnce(&mut Self) -> Checked<()>) {
        let (function, start) = (frame.function, self.here());
        let span = self.code.functions[function].span;
        self.frame = frame;
        self.recovering(span, body);
        let none = self.literal(Word::NONE);
        self.emit(span, Op::Return(none));
        let assigned = self.code.ops[start as usize..].iter().flat_map(Op::writes).collect();
        let (end, function) = (self.here(), &mut self.code.functions[function]);
        (function.ops, function.assigned) = (start..end, assigned);
    }

    pub(super) fn block(&mut self, body: &[Statement]) {
        for statement in body {
            let (start, span) = (self.here() as usize, statement.span);
            if self
                .recovering(span, |this| this.briefly(|this| this.statement(statement)))
                .is_none()
            {
                let slots = statement.targets().into_iter().filter_map(|it| self.local(it.name()?));
                Vec::from_iter(slots).into_iter().for_each(|slot| self.mark_set(slot));
            }
            self.code.info.get_mut(start).into_iter().for_each(|info| info.starts = Some(span));
        }
    }

    /// Emits an operation after which the next statement does not follow.
    pub(super) fn leave(&mut self, span: Span, op: Op) -> Address {
        self.frame.surely_set = Variables::ALL;
        self.emit(span, op)
    }

    pub(super) fn statement(&mut self, statement: &Statement) -> Checked<()> {
        let span = statement.span;
        self.frame.label = None;
        match &statement.action {
            Action::Pass | Action::Import(_) => {}
            Action::Evaluate(_) if statement.is_a_docstring() => {}
            Action::Evaluate(value)
                if self.frame.is_top_level && !matches!(*value.form, Form::Call(..)) =>
            {
                return span.refuse("this does nothing here", "give it a name, as in NAME = …");
            }
            Action::Evaluate(value) => drop(self.value(value)),
            Action::Assign(targets, value) => self.assignment(targets, value)?,
            Action::Update(target, operator, value) => {
                self.update(target, *operator, value, span)?
            }
            Action::Delete(target) => {
                target.leaves().into_iter().try_for_each(|it| self.delete(it))?
            }
            Action::Assert(condition, message) => {
                let (holds, before) = (self.branch(condition, true)?, self.frame.surely_set);
                let message = match message {
                    Some(message) => self.value(message),
                    None => self.literal(Word::UNSET),
                };
                self.emit(span, Op::Fail(message));
                self.frame.surely_set = before;
                self.land(holds);
            }
            Action::If(cases, last) => {
                let skip = self.only_says(statement).then(|| self.emit(span, Op::Narration(0)));
                let tests = cases.iter().map(|(condition, body)| (condition, body.as_slice()));
                self.cases(tests, last, span, |this, condition| this.branch(condition, false));
                self.land(skip);
            }
            Action::Match(subject, cases) => self.match_statement(subject, cases, span)?,
            Action::While { condition, body, otherwise } => {
                self.while_statement(condition, body, otherwise, span)?
            }
            Action::For { target, items, body, otherwise } => {
                self.for_statement(target, items, body, otherwise)?
            }
            Action::Break => self.leave_the_lap(true, span)?,
            Action::Continue => self.leave_the_lap(false, span)?,
            Action::Return(_) if self.frame.is_top_level => {
                return span
                    .refuse("this is not inside a function", "indent it, inside def attempt():");
            }
            Action::Return(value) => {
                let value = match value {
                    Some(value) => self.value(value),
                    None => self.literal(Word::NONE),
                };
                self.leave(span, Op::Return(value));
            }
            Action::Define(definition) => {
                self.excused.insert(definition.name.text.clone());
                return span.refuse(
                    "a function cannot stand inside a block",
                    "move it to the top level, and pass it what it needs",
                );
            }
            Action::Unread(body) => {
                self.emit(span, Op::Unresolved);
                // The line may have opened a loop.
                let block = |this: &mut Self| {
                    this.block(body);
                    Ok(())
                };
                self.with_exits(block, &[])?;
            }
        }
        Ok(())
    }

    fn only_says(&self, statement: &Statement) -> bool {
        match &statement.action {
            Action::Evaluate(value) => {
                matches!(value.call(), Some((name @ ("say" | "print"), _)) if !self.is_taken(name, value.span))
            }
            Action::If(..) => {
                statement.blocks().into_iter().flatten().all(|line| self.only_says(line))
            }
            _ => false,
        }
    }

    /// Plays the first block whose test holds, or else the last. `test` gives the jumps that skip a block.
    pub(super) fn cases<'s, Test>(
        &mut self,
        cases: impl ExactSizeIterator<Item = (Test, &'s [Statement])>,
        last: &[Statement],
        span: Span,
        test: impl Fn(&mut Self, Test) -> Checked<Vec<Address>>,
    ) {
        let (before, mut after, mut ends) = (self.frame.surely_set, Variables::ALL, Vec::new());
        let count = cases.len();
        for (number, (case, body)) in (1..).zip(cases) {
            self.frame.label = None;
            let skips = self.recovering(span, |this| this.briefly(|this| test(this, case)));
            self.block(body);
            after = after & std::mem::replace(&mut self.frame.surely_set, before);
            if number < count || !last.is_empty() {
                ends.push(self.emit(span, Op::Jump(0)));
            }
            self.land(skips.into_iter().flatten());
        }
        self.block(last);
        self.frame.surely_set = after & self.frame.surely_set;
        self.land(ends);
    }

    fn delete(&mut self, target: &Expression) -> Checked<()> {
        let unset = self.literal(Word::UNSET);
        match target.name() {
            Some(_) => {
                self.value(target);
                self.assign(target, unset)
            }
            None => self.change_part(target, None),
        }
    }
}
