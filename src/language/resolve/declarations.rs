//! This file compiles the calls that declare something, such as `key(…)`, `metric(…)` and
//! `forbid(…)`.

use super::Resolver;
use super::names::{Binding, KEY_TABLES};
use crate::error::Fix;
use crate::keys::spelling;
use crate::language::ir::{Declaration, FIELD, KEY_SIGNATURE, Op, Slot};
use crate::language::mistake::{Checked, Span};
use crate::language::syntax::{Argument, Expression};
use crate::language::values::{Value, Word};

/// These declarations give no name a value. In a signature, a name with a `?` may be left out, and
/// those after a `*` must be named.
pub(super) const REMARKS: [(&str, Declaration, &str); 15] = [
    ("assume", Declaration::Assume, "text * ruling? host? key?"),
    ("exchange_rate", Declaration::ExchangeRate, "key buys"),
    ("check_entries", Declaration::CheckEntries, "catalogue fields"),
    ("forbid", Declaration::Forbid, "condition message * key? fix?"),
    ("warn", Declaration::Warn, "condition message * key?"),
    ("halt", Declaration::Halt, "why * rest_cures?"),
    ("no_retry", Declaration::NoRetry, ""),
    ("other_reading", Declaration::OtherReading, "key value why"),
    ("once_learned", Declaration::OnceLearned, "key value * known_as_written?"),
    ("open_dice_only_help", Declaration::OpenDiceOnlyHelp, ""),
    ("show", Declaration::Show(None), "name value * unit? working? remark? after?"),
    ("column", Declaration::Column, "name value * unit?"),
    ("note", Declaration::Note, "text * about?"),
    ("implied", Declaration::Implied, "key value"),
    ("offer", Declaration::Offer, "options"),
];

/// Returns the signature of a function that declares the name to which it is assigned.
fn signature(function: &str) -> Option<&'static str> {
    Some(match function {
        "key" => KEY_SIGNATURE,
        "metric" => "unit when? role? signed? words?",
        "outcome" => "meaning wins? when? tone?",
        _ => return None,
    })
}

/// Returns the function and the arguments of a call of `key`, `metric` or `outcome`.
pub(super) fn declaring(value: &Expression) -> Option<(&str, &[Argument])> {
    value.call().filter(|(function, _)| signature(function).is_some())
}

impl Resolver<'_, '_> {
    /// With no slot, the declaration's name was refused.
    pub(super) fn declare(
        &mut self,
        function: &str,
        slot: Option<Slot>,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<()> {
        let signature = signature(function).unwrap_or_default();
        let arguments = self.builtin_arguments(function, signature, arguments, span)?.into();
        let is_own =
            |slot| self.names.inputs.iter().any(|it| it.slot == slot && it.shape.is_none());
        let what = match (function, slot.map(|slot| (slot, self.static_value(slot)))) {
            ("metric", Some((slot, Value::Metric(_)))) => Declaration::Metric(slot),
            ("outcome", Some((slot, Value::Outcome(_)))) => Declaration::Outcome(slot),
            ("key", Some((slot, _))) if is_own(slot) => Declaration::Key(slot),
            _ => {
                self.emit(span, Op::Unresolved);
                return Ok(());
            }
        };
        self.emit(span, Op::Declare { what, arguments });
        Ok(())
    }

    /// Where a remark has a condition, its other arguments are evaluated only if that holds.
    pub(super) fn remark(
        &mut self,
        (name, what, signature): (&str, Declaration, &str),
        arguments: &[Argument],
        span: Span,
    ) -> Checked<()> {
        let written: [_; 6] = self.written_arguments(name, signature, arguments, span)?;
        let parameters = signature.split_whitespace().filter(|name| *name != "*");
        let (mut slots, mut skips, mut before) = (Vec::new(), Vec::new(), None);
        for (parameter, value) in parameters.zip(written) {
            match (parameter.trim_end_matches('?'), value) {
                ("condition", Some(condition)) => {
                    skips = self.branch(condition, false)?;
                    before = Some(self.scope.definitely_assigned);
                }
                (parameter, Some(value)) => {
                    if let ("key", Some(path)) = (parameter, value.text()) {
                        self.check_a_key(path, value.span)?;
                    }
                    slots.push(self.value_in_temporary(value)?);
                }
                (_, None) => slots.push(self.unset()),
            }
        }
        let what = match (what, written[1].and_then(Expression::path)) {
            (Declaration::Show(_), path) => {
                let layer = self.role(span).layer;
                self.shows[usize::from(layer)] = true;
                let fact = path.filter(|path| path.starts_with("fact."));
                Declaration::Show(fact.and_then(|path| self.names.visible(&path, span)?.slot()))
            }
            _ => what,
        };
        self.emit(span, Op::Declare { what, arguments: slots.into() });
        self.scope.definitely_assigned = before.unwrap_or(self.scope.definitely_assigned);
        self.patch_jumps(skips);
        Ok(())
    }

    /// Checks a key that is named in quotes, as far as its table and its own name.
    fn check_a_key(&self, path: &str, span: Span) -> Checked<()> {
        let mut parts = path.split('.');
        let (table, name) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        if KEY_TABLES.contains(&table) && self.names.inside(table).contains(&name) {
            return Ok(());
        }
        let paths = KEY_TABLES.iter().flat_map(|table| {
            self.names.inside(table).into_iter().map(move |name| format!("{table}.{name}"))
        });
        let fix = spelling::nearest(path, Vec::from_iter(paths).iter().map(String::as_str))
            .map_or("name a key with its table, as in \"ritual.level\"".into(), |near| {
                Fix::Nearest(near.into())
            });
        self.cascading_if_poisoned(name, span.refuse("there is no key of this name", fix))
    }

    /// Returns the items of the tuple that stands for a `field(…)`.
    pub(super) fn field(&mut self, arguments: &[Argument], span: Span) -> Checked<Vec<Slot>> {
        let (unset, none) = (self.unset(), self.literal(Word::NONE));
        let slots = self.builtin_arguments(FIELD, KEY_SIGNATURE, arguments, span)?;
        let slots = slots.into_iter().map(|slot| if slot == unset { none } else { slot });
        Ok([self.text_literal(FIELD, span)?].into_iter().chain(slots).collect())
    }

    /// Compiles `is_replaced(…)`, which is true if a later layer defines any of the named
    /// functions, or with no name any function at all.
    pub(super) fn is_replaced(&mut self, arguments: &[Argument], span: Span) -> Checked<Slot> {
        let layer = self.role(span).layer;
        let is_later = |file: u8| self.files[usize::from(file)].role.layer > layer;
        let mut names = Vec::new();
        for Argument { value, .. } in arguments {
            match value.text() {
                Some(name) if self.names.visible(name, span) == Some(Binding::Function) => {
                    names.push(name)
                }
                _ => {
                    return value.span.refuse(
                        "this is not the name of one of this system's functions",
                        "give it in quotes, as in is_replaced(\"attempt\")",
                    );
                }
            }
        }
        let mut named = self
            .names
            .versions
            .iter()
            .filter(|(name, _)| names.is_empty() || names.contains(&name.as_str()));
        let is_replaced = named.any(|(_, versions)| versions.iter().any(|it| is_later(it.file)));
        Ok(self.literal(Word::truth(is_replaced)))
    }
}
