//! This file compiles the `match` statement to tests and jumps.

use super::Resolver;
use crate::language::ir::{CodeAddress, Op, Slot};
use crate::language::mistake::{Checked, Span};
use crate::language::syntax::{Case, Expression, ExpressionKind, Literal};
use crate::language::values::{Builtin, Comparator, Kind, Operator, Word};

/// Returns the name in a pattern that matches anything, if it is one.
fn catches_all(pattern: &Expression) -> Option<&Expression> {
    match &*pattern.kind {
        ExpressionKind::Name(_) => Some(pattern),
        ExpressionKind::Binary(left, Operator::Union, right) => {
            catches_all(left).or(catches_all(right))
        }
        _ => None,
    }
}

impl Resolver<'_, '_> {
    pub(super) fn match_statement(
        &mut self,
        subject: &Expression,
        cases: &[Case],
        span: Span,
    ) -> Checked<()> {
        let subject = self.value_in_temporary(subject)?;
        let without_leading_apostrophe =
            cases.iter().rev().skip(1).filter(|case| case.guard.is_none());
        for name in without_leading_apostrophe.filter_map(|case| catches_all(&case.pattern)) {
            let fix = match name.name().unwrap_or_default() {
                "_" => "put it last".into(),
                name => format!("to compare with it, write: case value if value == {name}"),
            };
            self.record(
                name.span
                    .refuse::<()>("a name here matches anything, so no later case is reached", fix),
            );
        }
        let tests = cases.iter().map(|case| (case, case.body.as_slice()));
        self.cases(tests, &[], span, |this, Case { pattern, capture, guard, .. }| {
            // As in Python, no name is bound unless the whole pattern matches.
            let mut bound = Vec::<(&Expression, Slot)>::new();
            for name in pattern.captures() {
                if bound.iter().all(|(known, _)| known.name() != name.name()) {
                    bound.push((name, this.new_temporary(name.span)?));
                }
            }
            let mut fails = this.pattern(pattern, subject, &bound)?;
            bound.extend(capture.iter().map(|name| (name, subject)));
            bound.into_iter().try_for_each(|(name, slot)| this.assign(name, slot))?;
            if let Some(guard) = guard {
                fails.extend(this.branch(guard, false)?);
            }
            Ok(fails)
        });
        Ok(())
    }

    /// Returns the jumps that are taken if the subject does not match.
    fn pattern(
        &mut self,
        pattern: &Expression,
        subject: Slot,
        bound: &[(&Expression, Slot)],
    ) -> Checked<Vec<CodeAddress>> {
        let span = pattern.span;
        let comparison = match &*pattern.kind {
            ExpressionKind::Name(_) => {
                let named = bound.iter().filter(|(name, _)| name.name() == pattern.name());
                named.for_each(|&(_, slot)| self.copy(subject, slot, span));
                return Ok(Vec::new());
            }
            ExpressionKind::Binary(first, Operator::Union, second) => {
                let names = |it: &'_ Expression| {
                    std::collections::BTreeSet::from_iter(
                        it.captures().into_iter().filter_map(Expression::path),
                    )
                };
                if names(first) != names(second) {
                    let fix = "a plain name here is given the value; to compare with it, write: case value if value in (…)";
                    return span.refuse("the sides of this | do not have the same names", fix);
                }
                let fails = self.pattern(first, subject, bound)?;
                let matched = self.emit(span, Op::Jump(0));
                self.patch_jumps(fails);
                let fails = self.pattern(second, subject, bound)?;
                self.patch_jumps([matched]);
                return Ok(fails);
            }
            ExpressionKind::Collection(Kind::Tuple | Kind::List, parts) => {
                return self.sequence_pattern(parts, subject, bound, span);
            }
            ExpressionKind::Literal(Literal::None | Literal::Truth(_)) => Comparator::Is,
            ExpressionKind::Literal(_) | ExpressionKind::Attribute(..) => Comparator::Equal,
            ExpressionKind::Unary(Builtin::Negative, number)
                if matches!(*number.kind, ExpressionKind::Literal(_)) =>
            {
                Comparator::Equal
            }
            _ => {
                let fix = "write a literal, a tuple or a name; for any other test, write: case value if …";
                return span.refuse("this is not a pattern", fix);
            }
        };
        let right = self.value(pattern);
        Ok(vec![
            self.emit(span, Op::Test { left: subject, comparison, right, when: false, target: 0 }),
        ])
    }

    fn sequence_pattern(
        &mut self,
        parts: &[Expression],
        subject: Slot,
        bound: &[(&Expression, Slot)],
        span: Span,
    ) -> Checked<Vec<CodeAddress>> {
        let stars = parts.iter().filter(|part| part.starred().is_some()).count();
        let shape =
            [Word::small(parts.len() - stars), Word::truth(stars > 0)].map(|it| self.literal(it));
        let on = self.apply(
            Builtin::Fits,
            vec![subject, shape[0], shape[1]],
            self.scope.slots_in_use,
            None,
            span,
        )?;
        let mut fails = vec![self.emit(span, Op::Branch { on, when: false, target: 0 })];
        // The names are hidden, so that the items go to temporaries.
        let locals = std::mem::take(&mut self.scope.locals);
        let items = self.unpack(parts, subject, span);
        self.scope.locals = locals;
        for (part, item) in parts.iter().zip(items?) {
            fails.extend(self.pattern(part.starred().unwrap_or(part), item, bound)?);
        }
        Ok(fails)
    }
}
