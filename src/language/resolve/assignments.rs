//! Assignments: to names, to several at once, and to the items and slices of containers.

use super::Resolver;
use super::names::{KEY_TABLES, Meaning};
use crate::language::ir::{Op, Slot, Unpacking};
use crate::language::mistake::{Checked, Span};
use crate::language::syntax::{Expression, Form};
use crate::language::values::{Builtin, Kind, Operator, Value, Word};

fn has_a_star(parts: &[Expression]) -> bool {
    parts.iter().any(|part| part.starred().is_some())
}

impl Resolver<'_, '_> {
    pub(super) fn assignment(&mut self, targets: &[Expression], value: &Expression) -> Checked<()> {
        self.frame.label = targets[0].path();
        let slots = match (targets, &*targets[0].form, &*value.form) {
            ([target], Form::Name(_) | Form::Part(..), _) => {
                let place = self.place(target);
                let Some(slot) = self.note(place) else {
                    self.value(value);
                    return Ok(());
                };
                self.put(value, slot)?;
                self.mark_set(slot);
                return Ok(());
            }
            ([target], ..) if let Some(tallied) = self.tally_with_a_default(target, value) => {
                return tallied;
            }
            // No tuple is made, so that each value is dead or live by itself.
            ([_], Form::Items(Kind::Tuple, parts), Form::Items(Kind::Tuple, values))
                if parts.len() == values.len() && !has_a_star(parts) && !has_a_star(values) =>
            {
                let each = parts.iter().zip(values).map(|(part, value)| {
                    self.frame.label = part.path();
                    Ok((part, self.copy_of(value)?))
                });
                each.collect::<Checked<_>>()?
            }
            ([target], Form::Items(..), _) => vec![(target, self.iterable(value))],
            ([target], ..) => {
                let slot = self.value(value);
                vec![(target, self.kept_from(slot, &[target])?)]
            }
            _ => {
                let slot = self.copy_of(value)?;
                Vec::from_iter(targets.iter().map(|target| (target, slot)))
            }
        };
        slots.into_iter().try_for_each(|(target, slot)| self.assign(target, slot))
    }

    pub(super) fn mark_set(&mut self, slot: Slot) {
        self.frame.surely_set.insert(slot);
        self.frame.ever_set.insert(slot);
    }

    pub(super) fn assign(&mut self, target: &Expression, from: Slot) -> Checked<()> {
        match &*target.form {
            Form::Items(Kind::Tuple | Kind::List, parts) => self.briefly(|this| {
                let to = this.unpack(parts, from, target.span)?;
                let parts = parts.iter().map(|part| part.starred().unwrap_or(part));
                parts.zip(to).try_for_each(|(part, slot)| this.assign(part, slot))
            }),
            Form::Name(_) | Form::Part(..) => {
                let to = self.place(target)?;
                self.copy(from, to, target.span);
                self.mark_set(to);
                Ok(())
            }
            _ => self.change_part(target, Some(from)),
        }
    }

    /// Gives a slot for each part. Where all are plain variables, those are the slots.
    pub(super) fn unpack(
        &mut self,
        parts: &[Expression],
        from: Slot,
        span: Span,
    ) -> Checked<Vec<Slot>> {
        let mut stars = parts.iter().enumerate().filter(|(_, part)| part.starred().is_some());
        let how = stars.next().map_or(Unpacking::Exactly, |(at, _)| Unpacking::Starred(at as u8));
        if let Some((_, second)) = stars.next() {
            return second.span.refuse("only one name can take the rest", "remove this *");
        }
        let locals: Option<Vec<Slot>> = parts.iter().map(|part| self.local(part.name()?)).collect();
        let to = locals.map_or_else(|| parts.iter().map(|_| self.spare(span)).collect(), Ok)?;
        self.emit(span, Op::Unpack { to: to.as_slice().into(), from, how });
        Ok(to)
    }

    /// Sets an item or a slice, or with no value deletes it.
    pub(super) fn change_part(&mut self, target: &Expression, value: Option<Slot>) -> Checked<()> {
        let in_use = self.frame.in_use;
        let (functions, mut arguments) = match &*target.form {
            Form::Binary(of, Operator::Index, index) => {
                ([Builtin::Delete, Builtin::SetItem], self.operands(&[of, index])?)
            }
            Form::Slice(of, ends) => {
                ([Builtin::DeleteSlice, Builtin::SetSlice], self.slice_operands(of, ends)?)
            }
            _ => return self.unassignable(target),
        };
        arguments.extend(value);
        self.apply(functions[usize::from(value.is_some())], arguments, in_use, None, target.span)?;
        self.frame.in_use = in_use;
        Ok(())
    }

    /// Gives the slot of a name that is assigned to.
    pub(super) fn place(&mut self, target: &Expression) -> Checked<Slot> {
        let Some(path) = target.path() else { return self.unassignable(target) };
        let table = path.split('.').next().unwrap_or_default();
        match self.local(table) {
            Some(slot) if table == path => return Ok(slot),
            Some(_) => return self.unassignable(target),
            None => {}
        }
        let name = path.rsplit('.').next().unwrap_or_default();
        match self.global(&path, target.span)?.0 {
            Meaning::Carried(slot) => Ok(slot),
            Meaning::Value(slot) if self.frame.is_top_level => Ok(slot),
            _ => {
                let what = if KEY_TABLES.contains(&table) { "a key" } else { "a fact" };
                let fix = format!(
                    "write state.{name} = {path} at the top level, and change state.{name}"
                );
                self.unless_excused(
                    name,
                    target.span.refuse(format!("{what} cannot be changed in play"), fix),
                )
            }
        }
    }

    pub(super) fn unassignable<T>(&self, target: &Expression) -> Checked<T> {
        target.span.refuse(
            "this cannot be given a value",
            "put a plain name, state.NAME or items[place] before the =; to compare, write ==",
        )
    }

    pub(super) fn update(
        &mut self,
        target: &Expression,
        operator: Operator,
        value: &Expression,
        span: Span,
    ) -> Checked<()> {
        self.frame.label = target.path();
        match &*target.form {
            Form::Binary(of, Operator::Index, index) => {
                return self.update_an_item([of, index, value], operator, span);
            }
            Form::Name(name)
                if self.local(name).is_some_and(|it| !self.frame.ever_set.contains(it)) =>
            {
                self.refuse_changing(name, target.span)?
            }
            _ => {}
        }
        let to = self.place(target)?;
        let left = self.value(target);
        let (left, right) = (self.kept_from(left, &[value])?, self.iterable(value));
        self.emit(span, Op::Update { to, operator, left, right });
        self.mark_set(to);
        Ok(())
    }

    fn update_an_item(
        &mut self,
        [of, index, value]: [&Expression; 3],
        operator: Operator,
        span: Span,
    ) -> Checked<()> {
        let in_use = self.frame.in_use;
        if !self.may_change_anything(value) {
            let arguments = self.operands(&[of, index, value])?;
            return self.apply(Builtin::Tally(operator), arguments, in_use, None, span).map(drop);
        }
        let (of, index, to) = (self.copy_of(of)?, self.copy_of(index)?, self.spare(span)?);
        self.emit(span, Op::Combine { to, operator: Operator::Index, left: of, right: index });
        let right = self.iterable(value);
        self.emit(span, Op::Update { to, operator, left: to, right });
        self.apply(Builtin::SetItem, vec![of, index, to], in_use, None, span).map(drop)
    }

    /// Makes one operation of `counts[key] = counts.get(key, 0) + amount`, if that is what this is.
    fn tally_with_a_default(
        &mut self,
        target: &Expression,
        value: &Expression,
    ) -> Option<Checked<()>> {
        let (
            Form::Binary(of, Operator::Index, key),
            Form::Binary(got, operator @ (Operator::Plus | Operator::Minus), amount),
        ) = (&*target.form, &*value.form)
        else {
            return None;
        };
        let Form::Call(method, arguments) = &*got.form else { return None };
        let (Form::Part(same_of, name), [same_key, default]) = (&*method.form, &arguments[..])
        else {
            return None;
        };
        let is_same = |one: &Expression, other: &Expression| {
            one.path().is_some() && one.path() == other.path()
        };
        let is_a_tally = name.text == "get"
            && is_same(of, same_of)
            && is_same(key, &same_key.value)
            && arguments.iter().all(|it| {
                it.name.is_none()
                    && matches!(*it.value.form, Form::Literal(_) | Form::Name(_) | Form::Part(..))
            })
            && !self.may_change_anything(amount);
        is_a_tally.then(|| {
            let (in_use, arguments) =
                (self.frame.in_use, self.operands(&[of, key, amount, &default.value])?);
            self.apply(Builtin::Tally(*operator), arguments, in_use, None, value.span).map(drop)
        })
    }

    /// Refuses a function that sets a name that is also at the top level, and reads it first.
    pub(super) fn refuse_changing(&self, name: &str, span: Span) -> Checked<()> {
        let value =
            self.names.visible(name, span).map(|it| it.slot().map(|slot| self.static_value(slot)));
        let fix = match value {
            Some(Some(Value::Metric(_))) => {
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

    pub(super) fn unset(&mut self) -> Slot {
        self.literal(Word::UNSET)
    }
}
