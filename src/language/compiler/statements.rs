//! Functions, and the statements in them.

use super::names::{KEY_TABLES, Meaning};
use super::top_level::{leaves, path};
use super::{Compiler, Frame};
use crate::language::code::{Op, Slot, Variables};
use crate::language::kept_for_good;
use crate::language::mistake::{Checked, Span};
use crate::language::syntax::{Action, Definition, Expression, Form, Statement};
use crate::language::values::{Kind, Operator, Value};

/// The targets of some statements. In Python, a name that a function sets is its own throughout.
fn targets(body: &[Statement]) -> Vec<&Expression> {
    let of_one = |statement| match statement {
        &Statement { action: Action::Assign(ref all, _), .. } => {
            all.iter().flat_map(leaves).collect()
        }
        Statement { action: Action::Update(target, ..), .. } => vec![target],
        Statement { action: Action::For { target, body, .. }, .. } => {
            [leaves(target), targets(body)].concat()
        }
        Statement { action: Action::While(_, body), .. } => targets(body),
        Statement { action: Action::If(cases, last), .. } => {
            cases.iter().map(|case| &case.1).chain([last]).flat_map(|body| targets(body)).collect()
        }
        _ => Vec::new(),
    };
    body.iter().flat_map(of_one).collect()
}

impl Compiler<'_> {
    pub(super) fn function(&mut self, function: usize, definition: &Definition) -> Checked<()> {
        let names = definition.parameters.iter().map(|(name, _)| name.text.clone());
        let locals = Vec::from_iter(names.zip(self.code.functions[function].variables.clone()));
        self.body(Frame { function, locals: locals.clone(), ..Frame::default() }, |compiler| {
            locals.iter().for_each(|&(_, slot)| compiler.mark_set(slot));
            for target in targets(&definition.body) {
                if let Some(name) = target.name().filter(|name| compiler.local(name).is_none()) {
                    let slot = compiler.new_variable(function, target.span)?;
                    compiler.frame.locals.push((name.to_string(), slot));
                }
            }
            let named = compiler.frame.locals.iter().filter(|(name, _)| name != "_");
            compiler.code.variable_names.extend(
                named.map(|(name, slot)| (*slot, kept_for_good(name.replace('_', " ").trim()))),
            );
            compiler.block(&definition.body)
        })
    }

    pub(super) fn body<T>(
        &mut self,
        frame: Frame,
        body: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        let (function, start) = (frame.function, self.here());
        self.frame = frame;
        let result = body(self)?;
        let none = self.literal(Value::None);
        self.leave(none, self.code.functions[function].span);
        self.code.functions[function].ops = start..self.here();
        Ok(result)
    }

    pub(super) fn leave(&mut self, value: Slot, span: Span) {
        self.emit(span, Op::Return { value, link: self.code.functions[self.frame.function].link });
        self.frame.surely_set = Variables::ALL;
    }

    pub(super) fn block(&mut self, body: &[Statement]) -> Checked<()> {
        body.iter().try_for_each(|statement| self.briefly(|compiler| compiler.statement(statement)))
    }

    fn statement(&mut self, statement: &Statement) -> Checked<()> {
        let span = statement.span;
        self.frame.label = None;
        match &statement.action {
            Action::Pass => {}
            Action::Evaluate(value) => drop(self.value(value)?),
            Action::Assign(targets, value) => self.assignment(targets, value)?,
            Action::Update(target, operator, value) => {
                self.update(target, *operator, value, span)?
            }
            Action::If(cases, last) => {
                let talk = self.only_says(statement).then(|| self.emit(span, Op::Talk(0)));
                self.cases(cases, last)?;
                self.land(talk);
            }
            Action::While(condition, body) => self.repeat_while(condition, body, span)?,
            Action::For { target, items, body } => {
                self.for_each(Some(target), false, items, |compiler, _| compiler.block(body))?;
            }
            Action::Break | Action::Continue => {
                self.leave_the_lap(matches!(statement.action, Action::Break), span)?
            }
            Action::Return(value) => {
                let value = match value {
                    Some(value) => self.value(value)?,
                    None => self.literal(Value::None),
                };
                self.leave(value, span);
            }
            Action::Define(_) => {
                return span
                    .refuse("a function cannot stand inside another", "move it to the top level");
            }
        }
        Ok(())
    }

    fn only_says(&self, statement: &Statement) -> bool {
        match &statement.action {
            Action::Evaluate(value) => {
                matches!(value.call(), Some(("say", _))) && !self.is_taken("say", value.span)
            }
            Action::If(cases, last) => {
                cases.iter().flat_map(|case| &case.1).chain(last).all(|line| self.only_says(line))
            }
            _ => false,
        }
    }

    fn cases(&mut self, cases: &[(Expression, Vec<Statement>)], last: &[Statement]) -> Checked<()> {
        let (before, mut after, mut ends) = (self.frame.surely_set, Variables::ALL, Vec::new());
        for (number, (condition, body)) in (1..).zip(cases) {
            self.frame.label = None;
            let skips = self.branch(condition, false)?;
            self.block(body)?;
            after = after.and(std::mem::replace(&mut self.frame.surely_set, before));
            if number < cases.len() || !last.is_empty() {
                ends.push(self.emit(condition.span, Op::Jump(0)));
            }
            self.land(skips);
        }
        self.block(last)?;
        self.frame.surely_set = after.and(self.frame.surely_set);
        self.land(ends);
        Ok(())
    }

    pub(super) fn assignment(&mut self, targets: &[Expression], value: &Expression) -> Checked<()> {
        self.frame.label = path(&targets[0]);
        let slots = match (targets, &*targets[0].form, &*value.form) {
            ([target], ..) if let Some(slot) = target.name().and_then(|name| self.local(name)) => {
                self.put(value, slot)?;
                self.mark_set(slot);
                return Ok(());
            }
            // Side by side, with no tuple made, so that each value is dead or live by itself.
            ([_], Form::Items(Kind::Tuple, parts), Form::Items(Kind::Tuple, values))
                if parts.len() == values.len() =>
            {
                let each = parts.iter().zip(values).map(|(part, value)| {
                    self.frame.label = path(part);
                    Ok((part, self.copy_of(value)?))
                });
                each.collect::<Checked<_>>()?
            }
            ([target], ..) => vec![(target, self.value(value)?)],
            _ => {
                let slot = self.copy_of(value)?;
                Vec::from_iter(targets.iter().map(|target| (target, slot)))
            }
        };
        slots.into_iter().try_for_each(|(target, slot)| self.assign(target, slot))
    }

    pub(super) fn mark_set(&mut self, slot: Slot) {
        let variable = self.code.variable(slot);
        self.frame.surely_set = self.frame.surely_set.or(variable);
        self.frame.ever_set = self.frame.ever_set.or(variable);
    }

    pub(super) fn assign(&mut self, target: &Expression, from: Slot) -> Checked<()> {
        let span = target.span;
        if let Form::Items(Kind::Tuple | Kind::List, parts) = &*target.form {
            let locals: Option<Vec<Slot>> =
                parts.iter().map(|part| self.local(part.name()?)).collect();
            let to = locals.map_or_else(|| parts.iter().map(|_| self.spare(span)).collect(), Ok)?;
            self.emit(span, Op::Unpack { to: to.as_slice().into(), from });
            return parts.iter().zip(to).try_for_each(|(part, slot)| self.assign(part, slot));
        }
        match self.place(target)? {
            Meaning::Carried(carried) => drop(self.emit(span, Op::Store { carried, from })),
            Meaning::Value(to) => {
                self.copy(from, to, span);
                self.mark_set(to);
            }
            Meaning::Function => return self.unassignable(target),
        }
        Ok(())
    }

    fn place(&mut self, target: &Expression) -> Checked<Meaning> {
        let Some(path) = path(target) else { return self.unassignable(target) };
        let table = path.split('.').next().unwrap_or_default();
        match self.local(table) {
            Some(slot) if table == path => return Ok(Meaning::Value(slot)),
            Some(_) => return self.unassignable(target),
            None if self.frame.is_top_level => return Ok(self.names.entries[&path].meaning),
            None => {}
        }
        match self.global(&path, target.span)? {
            carried @ Meaning::Carried(_) => Ok(carried),
            _ => {
                let name = path.rsplit('.').next().unwrap_or_default();
                let what = if KEY_TABLES.contains(&table) { "a key" } else { "a fact" };
                let fix = format!(
                    "write state.{name} = {path} at the top level, and change state.{name}"
                );
                target.span.refuse(format!("{what} cannot be changed in play"), fix)
            }
        }
    }

    pub(super) fn unassignable<T>(&self, target: &Expression) -> Checked<T> {
        match &*target.form {
            Form::Binary(_, Operator::Index, _) | Form::Slice(..) => target.span.refuse(
                "a list or a dict cannot be changed",
                "make a new one, as in items[:2] + [item] + items[3:]",
            ),
            _ => target.span.refuse(
                "this cannot be given a value",
                "put a plain name, or state.NAME, before the =; to compare, write ==",
            ),
        }
    }

    fn update(
        &mut self,
        target: &Expression,
        operator: Operator,
        value: &Expression,
        span: Span,
    ) -> Checked<()> {
        self.frame.label = path(target);
        let place = self.place(target)?;
        if let Some((name, Meaning::Value(slot))) = target.name().zip(Some(place))
            && !self.frame.ever_set.meets(self.code.variable(slot))
        {
            self.refuse_changing(name, target.span)?;
        }
        let left = match place {
            Meaning::Carried(carried) => {
                let (to, is_read) =
                    (self.spare(span)?, !matches!(operator, Operator::Plus | Operator::Minus));
                self.emit(target.span, Op::Load { to, carried, is_read });
                to
            }
            _ => self.value(target)?,
        };
        let right = self.value(value)?;
        self.emit(span, Op::Combine { to: left, operator, left, right });
        self.assign(target, left)
    }

    /// Where a function sets a name that is also at the top level, and reads it first.
    pub(super) fn refuse_changing(&self, name: &str, span: Span) -> Checked<()> {
        let fix = match self.names.visible(name, span) {
            Some(Meaning::Value(slot))
                if matches!(self.code.slots[slot as usize], Value::Metric(_)) =>
            {
                format!(
                    "add to a metric with add({name}, amount), and give the variable another name"
                )
            }
            Some(_) => format!(
                "to keep a value that changes, declare state.{name} at the top level; or give the variable another name"
            ),
            None => return Ok(()),
        };
        span.refuse(
            format!("this function sets `{name}`, but a top-level name cannot be changed"),
            fix,
        )
    }
}
