//! This file compiles assignments to names, to several targets at once, and to items and slices.

use super::Resolver;
use super::names::{Binding, KEY_TABLES};
use crate::language::ir::{Op, Slot, Unpacking};
use crate::language::mistake::{Checked, Span};
use crate::language::syntax::{Expression, ExpressionKind};
use crate::language::values::{Builtin, Kind, Operator, Value, Word};

fn has_a_star(parts: &[Expression]) -> bool {
    parts.iter().any(|part| part.starred().is_some())
}

impl Resolver<'_, '_> {
    pub(super) fn assignment(&mut self, targets: &[Expression], value: &Expression) -> Checked<()> {
        self.scope.label = targets[0].path();
        let slots = match (targets, &*targets[0].kind, &*value.kind) {
            ([target], ExpressionKind::Name(_) | ExpressionKind::Attribute(..), _) => {
                let place = self.target_slot(target);
                let Some(slot) = self.record(place) else {
                    self.value(value);
                    return Ok(());
                };
                self.value_into(value, slot)?;
                self.mark_assigned(slot);
                return Ok(());
            }
            ([target], ..) if let Some(tallied) = self.tally_with_a_default(target, value) => {
                return tallied;
            }
            // No tuple is made, so that each value is dead or live by itself.
            (
                [_],
                ExpressionKind::Collection(Kind::Tuple, parts),
                ExpressionKind::Collection(Kind::Tuple, values),
            ) if parts.len() == values.len() && !has_a_star(parts) && !has_a_star(values) => {
                let each = parts.iter().zip(values).map(|(part, value)| {
                    self.scope.label = part.path();
                    Ok((part, self.value_in_temporary(value)?))
                });
                each.collect::<Checked<_>>()?
            }
            ([target], ExpressionKind::Collection(..), _) => vec![(target, self.iterable(value))],
            ([target], ..) => {
                let slot = self.value(value);
                vec![(target, self.protect_from(slot, &[target])?)]
            }
            _ => {
                let slot = self.value_in_temporary(value)?;
                Vec::from_iter(targets.iter().map(|target| (target, slot)))
            }
        };
        slots.into_iter().try_for_each(|(target, slot)| self.assign(target, slot))
    }

    pub(super) fn mark_assigned(&mut self, slot: Slot) {
        self.scope.definitely_assigned.insert(slot);
        self.scope.maybe_assigned.insert(slot);
    }

    pub(super) fn assign(&mut self, target: &Expression, from: Slot) -> Checked<()> {
        match &*target.kind {
            ExpressionKind::Collection(Kind::Tuple | Kind::List, parts) => {
                self.with_temporaries(|this| {
                    let to = this.unpack(parts, from, target.span)?;
                    let parts = parts.iter().map(|part| part.starred().unwrap_or(part));
                    parts.zip(to).try_for_each(|(part, slot)| this.assign(part, slot))
                })
            }
            ExpressionKind::Name(_) | ExpressionKind::Attribute(..) => {
                let to = self.target_slot(target)?;
                self.copy(from, to, target.span);
                self.mark_assigned(to);
                Ok(())
            }
            _ => self.assign_subscript(target, Some(from)),
        }
    }

    /// Returns a slot for each part. Where all are plain variables, those are the slots.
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
        let to =
            locals.map_or_else(|| parts.iter().map(|_| self.new_temporary(span)).collect(), Ok)?;
        self.emit(span, Op::Unpack { to: to.as_slice().into(), from, how });
        Ok(to)
    }

    /// Sets an item or a slice, or with no value deletes it.
    pub(super) fn assign_subscript(
        &mut self,
        target: &Expression,
        value: Option<Slot>,
    ) -> Checked<()> {
        let slots_in_use = self.scope.slots_in_use;
        let (functions, mut arguments) = match &*target.kind {
            ExpressionKind::Binary(of, Operator::Index, index) => {
                ([Builtin::Delete, Builtin::SetItem], self.operands(&[of, index])?)
            }
            ExpressionKind::Slice(of, ends) => {
                ([Builtin::DeleteSlice, Builtin::SetSlice], self.slice_operands(of, ends)?)
            }
            _ => return self.unassignable(target),
        };
        arguments.extend(value);
        self.apply(
            functions[usize::from(value.is_some())],
            arguments,
            slots_in_use,
            None,
            target.span,
        )?;
        self.scope.slots_in_use = slots_in_use;
        Ok(())
    }

    /// Returns the slot of a name that is assigned to.
    pub(super) fn target_slot(&mut self, target: &Expression) -> Checked<Slot> {
        let Some(path) = target.path() else { return self.unassignable(target) };
        let table = path.split('.').next().unwrap_or_default();
        match self.local(table) {
            Some(slot) if table == path => return Ok(slot),
            Some(_) => return self.unassignable(target),
            None => {}
        }
        let name = path.rsplit('.').next().unwrap_or_default();
        match self.global(&path, target.span)?.0 {
            Binding::Carried(slot) => Ok(slot),
            Binding::Value(slot) if self.scope.is_top_level => Ok(slot),
            _ => {
                let what = if KEY_TABLES.contains(&table) { "a key" } else { "a fact" };
                let fix = format!(
                    "write state.{name} = {path} at the top level, and change state.{name}"
                );
                self.cascading_if_poisoned(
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
        self.scope.label = target.path();
        match &*target.kind {
            ExpressionKind::Binary(of, Operator::Index, index) => {
                return self.update_an_item([of, index, value], operator, span);
            }
            ExpressionKind::Name(name)
                if self.local(name).is_some_and(|it| !self.scope.maybe_assigned.contains(it)) =>
            {
                self.refuse_changing(name, target.span)?
            }
            _ => {}
        }
        let to = self.target_slot(target)?;
        let left = self.value(target);
        let (left, right) = (self.protect_from(left, &[value])?, self.iterable(value));
        self.emit(span, Op::Update { to, operator, left, right });
        self.mark_assigned(to);
        Ok(())
    }

    fn update_an_item(
        &mut self,
        [of, index, value]: [&Expression; 3],
        operator: Operator,
        span: Span,
    ) -> Checked<()> {
        let slots_in_use = self.scope.slots_in_use;
        if !self.may_change_anything(value) {
            let arguments = self.operands(&[of, index, value])?;
            return self
                .apply(Builtin::Tally(operator), arguments, slots_in_use, None, span)
                .map(drop);
        }
        let (of, index, to) = (
            self.value_in_temporary(of)?,
            self.value_in_temporary(index)?,
            self.new_temporary(span)?,
        );
        self.emit(span, Op::Combine { to, operator: Operator::Index, left: of, right: index });
        let right = self.iterable(value);
        self.emit(span, Op::Update { to, operator, left: to, right });
        self.apply(Builtin::SetItem, vec![of, index, to], slots_in_use, None, span).map(drop)
    }

    /// Compiles `counts[key] = counts.get(key, 0) + amount` to one operation, if the assignment has
    /// that form.
    fn tally_with_a_default(
        &mut self,
        target: &Expression,
        value: &Expression,
    ) -> Option<Checked<()>> {
        let (
            ExpressionKind::Binary(of, Operator::Index, key),
            ExpressionKind::Binary(got, operator @ (Operator::Plus | Operator::Minus), amount),
        ) = (&*target.kind, &*value.kind)
        else {
            return None;
        };
        let ExpressionKind::Call(method, arguments) = &*got.kind else { return None };
        let (ExpressionKind::Attribute(same_of, name), [same_key, default]) =
            (&*method.kind, &arguments[..])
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
                    && matches!(
                        *it.value.kind,
                        ExpressionKind::Literal(_)
                            | ExpressionKind::Name(_)
                            | ExpressionKind::Attribute(..)
                    )
            })
            && !self.may_change_anything(amount);
        is_a_tally.then(|| {
            let (slots_in_use, arguments) =
                (self.scope.slots_in_use, self.operands(&[of, key, amount, &default.value])?);
            self.apply(Builtin::Tally(*operator), arguments, slots_in_use, None, value.span)
                .map(drop)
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
