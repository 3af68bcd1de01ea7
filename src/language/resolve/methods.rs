//! This file compiles method calls on lists, dicts, sets and text. The receiver's type is known
//! only at run time.

use super::Resolver;
use crate::keys::spelling;
use crate::language::ir::{Op, Slot};
use crate::language::mistake::{Checked, Span};
use crate::language::syntax::{Argument, Expression, Name};
use crate::language::values::{Builtin, Comparator, Kind, Operator, Word};

#[derive(Clone, Copy)]
enum MethodKind {
    /// The method is one operation, with this signature.
    Plain(Builtin, &'static str),
    Sort,
    Update,
    Total,
    /// The method combines a set with each argument, in place if the flag is set.
    OnSets(Operator, bool),
    Compare(Comparator),
    IsDisjoint,
}

const METHODS: &[(&str, MethodKind)] = &{
    use Builtin::*;
    use MethodKind::{OnSets, Plain};
    [
        ("append", Plain(Append, "item")),
        ("extend", Plain(Extend, "items")),
        ("insert", Plain(Insert, "place item")),
        ("remove", Plain(Remove, "item")),
        ("pop", Plain(Pop, "place? default?")),
        ("clear", Plain(Clear, "")),
        ("index", Plain(Find, "item start? stop?")),
        ("count", Plain(Count, "item")),
        ("sort", MethodKind::Sort),
        ("reverse", Plain(Reverse, "")),
        ("copy", Plain(Copy, "")),
        ("get", Plain(Get, "key default?")),
        ("keys", Plain(View(Kind::Keys), "")),
        ("values", Plain(View(Kind::Values), "")),
        ("items", Plain(View(Kind::Entries), "")),
        ("popitem", Plain(PopItem, "")),
        ("setdefault", Plain(SetDefault, "key default?")),
        ("update", MethodKind::Update),
        ("add", Plain(Include, "item")),
        ("discard", Plain(Discard, "item")),
        ("union", OnSets(Operator::Union, false)),
        ("intersection", OnSets(Operator::Intersection, false)),
        ("difference", OnSets(Operator::Minus, false)),
        ("symmetric_difference", OnSets(Operator::ExclusiveOr, false)),
        ("intersection_update", OnSets(Operator::Intersection, true)),
        ("difference_update", OnSets(Operator::Minus, true)),
        ("symmetric_difference_update", OnSets(Operator::ExclusiveOr, true)),
        ("issubset", MethodKind::Compare(Comparator::AtMost)),
        ("issuperset", MethodKind::Compare(Comparator::AtLeast)),
        ("isdisjoint", MethodKind::IsDisjoint),
        ("most_common", Plain(MostCommon, "n?")),
        ("elements", Plain(Elements, "")),
        ("subtract", Plain(Subtract, "items")),
        ("total", MethodKind::Total),
        ("upper", Plain(Upper, "")),
        ("lower", Plain(Lower, "")),
        ("title", Plain(Title, "")),
        ("capitalize", Plain(Capitalize, "")),
        ("strip", Plain(Strip, "letters?")),
        ("split", Plain(Split, "sep? maxsplit?")),
        ("join", Plain(Join, "items")),
        ("startswith", Plain(StartsWith, "start")),
        ("endswith", Plain(EndsWith, "end")),
        ("replace", Plain(Replace, "old new count?")),
    ]
};

impl Resolver<'_, '_> {
    pub(super) fn call_method(
        &mut self,
        receiver: &Expression,
        name: &Name,
        arguments: &[Argument],
        destination: Option<Slot>,
        span: Span,
    ) -> Checked<Slot> {
        let (slots_in_use, slot) = (self.scope.slots_in_use, self.value(receiver));
        let values = Vec::from_iter(arguments.iter().map(|argument| &argument.value));
        let (slot, text) = (self.protect_from(slot, &values)?, name.text.as_str());
        let Some(&(_, method)) = METHODS.iter().find(|(known, _)| *known == text) else {
            let fix = match text {
                _ if let Some(instead) = super::unsupported::instead_of(text) => instead.into(),
_ => spelling::nearest(text, METHODS.iter().map(|(known, _)| *known)).map_or(
                    "rule files have the methods of list, dict and set, and the common ones of text".into(),
                    |near| format!("did you mean `{near}`?"),
                ),
            };
            let refusal = name.span.refuse(format!("there is no method `{text}`"), fix);
            return self.cascading_if_poisoned(receiver.name().unwrap_or_default(), refusal);
        };
        let (function, arguments) = match method {
            MethodKind::Plain(function, signature) => (
                function,
                [vec![slot], self.builtin_arguments(text, signature, arguments, span)?].concat(),
            ),
            MethodKind::Sort => {
                let [key, reverse] =
                    self.written_arguments(text, "* key? reverse?", arguments, span)?;
                (Builtin::Sort, self.sorting(slot, key, reverse, span)?)
            }
            MethodKind::Update => {
                let (by_place, by_name) =
                    arguments.split_at(arguments.iter().take_while(|it| it.name.is_none()).count());
                for Argument { value, .. } in by_place {
                    let items = self.iterable(value);
                    self.mutate(Builtin::Update, &[slot, items], span)?;
                }
                return self.update_by_names(slot, by_name).map(|()| self.literal(Word::NONE));
            }
            MethodKind::Total => {
                self.builtin_arguments(text, "", arguments, span)?;
                let counts = self.applied(Builtin::View(Kind::Values), &[slot], span)?;
                (Builtin::Reduce(Operator::Plus), vec![counts, self.literal(Word::ZERO)])
            }
            MethodKind::OnSets(operator, changes) => {
                return self.on_sets(slot, operator, changes, &values, span);
            }
            MethodKind::Compare(_) | MethodKind::IsDisjoint => {
                let items = self.builtin_arguments(text, "items", arguments, span)?;
                let other = self.applied(Builtin::Convert(Kind::Set), &items, span)?;
                if let MethodKind::Compare(comparison) = method {
                    return self.combined(slot, Operator::Compare(comparison), other, span);
                }
                (Builtin::Not, vec![self.combined(slot, Operator::Intersection, other, span)?])
            }
        };
        self.apply(function, arguments, slots_in_use, destination, span)
    }

    fn on_sets(
        &mut self,
        set: Slot,
        operator: Operator,
        changes: bool,
        others: &[&Expression],
        span: Span,
    ) -> Checked<Slot> {
        let result = self.applied(Builtin::Copy, &[set], span)?;
        for &other in others {
            self.with_temporaries(|this| {
                let mut combine = |this: &mut Self, item| {
                    let items = this.materialise(item, span)?;
                    let right = this.applied(Builtin::Convert(Kind::Set), &[items], span)?;
                    this.emit(span, Op::Combine { to: result, operator, left: result, right });
                    Ok(())
                };
                match other.starred() {
                    Some(several) => this.each(several, None, &mut combine),
                    None => {
                        let items = this.iterable(other);
                        combine(this, super::loops::LoopItem::Whole(items))
                    }
                }
            })?;
        }
        if !changes {
            return Ok(result);
        }
        self.mutate(Builtin::Clear, &[set], span)?;
        self.applied(Builtin::Update, &[set, result], span)
    }
}
