//! This file compiles function bodies and their statements.

use super::{FunctionScope, Resolver};
use crate::language::ir::{CodeAddress, Op, Slot, VariableName, Variables};
use crate::language::mistake::{Checked, Span};
use crate::language::syntax::{Definition, Expression, ExpressionKind, Statement, StatementKind};
use crate::language::values::Word;

impl Resolver<'_, '_> {
    /// As in Python, a name that a function assigns to is local throughout it.
    pub(super) fn function(&mut self, function: usize, definition: &Definition) {
        self.body(FunctionScope { function, ..FunctionScope::default() }, |this| {
            for parameter in &definition.parameters {
                let slot = this.new_local(&parameter.name.text, parameter.name.span)?;
                this.mark_assigned(slot);
            }
            for target in definition.body.iter().flat_map(Statement::targets) {
                if let Some(name) = target.name().filter(|name| this.local(name).is_none()) {
                    this.new_local(name, target.span)?;
                }
            }
            let names = this.scope.locals.iter().map(|(name, _)| VariableName::new(name));
            this.code.functions[function].names = names.collect();
            this.find_deleted(&definition.body);
            this.block(&definition.body);
            Ok(())
        })
    }

    pub(super) fn new_local(&mut self, name: &str, span: Span) -> Checked<Slot> {
        let slot = self.new_temporary(span)?;
        self.scope.locals.push((name.to_string(), slot));
        Ok(slot)
    }

    fn find_deleted(&mut self, body: &[Statement]) {
        for statement in body {
            if let StatementKind::Delete(target) = &statement.kind {
                let slots = target.leaves().into_iter().filter_map(|it| self.local(it.name()?));
                self.scope.deleted |= slots.collect();
            }
            statement.blocks().into_iter().for_each(|block| self.find_deleted(block));
        }
    }

    pub(super) fn body(
        &mut self,
        scope: FunctionScope,
        body: impl FnOnce(&mut Self) -> Checked<()>,
    ) {
        let (function, start) = (scope.function, self.here());
        let span = self.code.functions[function].span;
        self.scope = scope;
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
                .recovering(span, |this| this.with_temporaries(|this| this.statement(statement)))
                .is_none()
            {
                let slots = statement.targets().into_iter().filter_map(|it| self.local(it.name()?));
                Vec::from_iter(slots).into_iter().for_each(|slot| self.mark_assigned(slot));
            }
            self.code.info.get_mut(start).into_iter().for_each(|info| info.starts = Some(span));
        }
    }

    /// Emits an operation that never falls through to the next statement.
    pub(super) fn emit_terminator(&mut self, span: Span, op: Op) -> CodeAddress {
        self.scope.definitely_assigned = Variables::ALL;
        self.emit(span, op)
    }

    pub(super) fn statement(&mut self, statement: &Statement) -> Checked<()> {
        let span = statement.span;
        self.scope.label = None;
        match &statement.kind {
            StatementKind::Pass | StatementKind::Import(_) => {}
            StatementKind::Evaluate(_) if statement.is_a_docstring() => {}
            StatementKind::Evaluate(value)
                if self.scope.is_top_level && !matches!(*value.kind, ExpressionKind::Call(..)) =>
            {
                return span.refuse("this does nothing here", "give it a name, as in NAME = …");
            }
            StatementKind::Evaluate(value) => drop(self.value(value)),
            StatementKind::Assign(targets, value) => self.assignment(targets, value)?,
            StatementKind::AugmentedAssign(target, operator, value) => {
                self.update(target, *operator, value, span)?
            }
            StatementKind::Delete(target) => {
                target.leaves().into_iter().try_for_each(|it| self.delete(it))?
            }
            StatementKind::Assert(condition, message) => {
                let (holds, before) =
                    (self.branch(condition, true)?, self.scope.definitely_assigned);
                let message = match message {
                    Some(message) => self.value(message),
                    None => self.literal(Word::UNSET),
                };
                self.emit(span, Op::Fail(message));
                self.scope.definitely_assigned = before;
                self.patch_jumps(holds);
            }
            StatementKind::If(cases, last) => {
                let skip = self.only_says(statement).then(|| self.emit(span, Op::Narration(0)));
                let tests = cases.iter().map(|(condition, body)| (condition, body.as_slice()));
                self.cases(tests, last, span, |this, condition| this.branch(condition, false));
                self.patch_jumps(skip);
            }
            StatementKind::Match(subject, cases) => self.match_statement(subject, cases, span)?,
            StatementKind::While { condition, body, otherwise } => {
                self.while_statement(condition, body, otherwise, span)?
            }
            StatementKind::For { target, items, body, otherwise } => {
                self.for_statement(target, items, body, otherwise)?
            }
            StatementKind::Break => self.break_or_continue(true, span)?,
            StatementKind::Continue => self.break_or_continue(false, span)?,
            StatementKind::Return(_) if self.scope.is_top_level => {
                return span
                    .refuse("this is not inside a function", "indent it, inside def attempt():");
            }
            StatementKind::Return(value) => {
                let value = match value {
                    Some(value) => self.value(value),
                    None => self.literal(Word::NONE),
                };
                self.emit_terminator(span, Op::Return(value));
            }
            StatementKind::Define(definition) => {
                self.poisoned.insert(definition.name.text.clone());
                return span.refuse(
                    "a function cannot stand inside a block",
                    "move it to the top level, and pass it what it needs",
                );
            }
            StatementKind::Invalid(body) => {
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
        match &statement.kind {
            StatementKind::Evaluate(value) => {
                matches!(value.call(), Some((name @ ("say" | "print"), _)) if !self.is_taken(name, value.span))
            }
            StatementKind::If(..) => {
                statement.blocks().into_iter().flatten().all(|line| self.only_says(line))
            }
            _ => false,
        }
    }

    /// Compiles a chain of tests with their blocks, and then `last`. `test` returns the jumps that
    /// skip a block.
    pub(super) fn cases<'s, Test>(
        &mut self,
        cases: impl ExactSizeIterator<Item = (Test, &'s [Statement])>,
        last: &[Statement],
        span: Span,
        test: impl Fn(&mut Self, Test) -> Checked<Vec<CodeAddress>>,
    ) {
        let (before, mut after, mut ends) =
            (self.scope.definitely_assigned, Variables::ALL, Vec::new());
        let count = cases.len();
        for (number, (case, body)) in (1..).zip(cases) {
            self.scope.label = None;
            let skips =
                self.recovering(span, |this| this.with_temporaries(|this| test(this, case)));
            self.block(body);
            after = after & std::mem::replace(&mut self.scope.definitely_assigned, before);
            if number < count || !last.is_empty() {
                ends.push(self.emit(span, Op::Jump(0)));
            }
            self.patch_jumps(skips.into_iter().flatten());
        }
        self.block(last);
        self.scope.definitely_assigned = after & self.scope.definitely_assigned;
        self.patch_jumps(ends);
    }

    fn delete(&mut self, target: &Expression) -> Checked<()> {
        let unset = self.literal(Word::UNSET);
        match target.name() {
            Some(_) => {
                self.value(target);
                self.assign(target, unset)
            }
            None => self.assign_subscript(target, None),
        }
    }
}
