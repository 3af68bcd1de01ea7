//! Calls of the methods of lists, dicts, sets and text. Which of those it is shows only in play.

use super::Resolver;
use crate::keys::spelling;
use crate::language::ir::{Op, Slot};
use crate::language::mistake::{Checked, Span};
use crate::language::syntax::{Argument, Expression, Name};
use crate::language::values::{Builtin, Comparison, Kind, Operator, Word};

/// How a method is done.
#[derive(Clone, Copy)]
enum Method {
    /// It is one operation, with this signature.
    Plain(Builtin, &'static str),
    Sort,
    Update,
    Total,
    /// It combines a set with each argument. With `true` it changes the set.
    OnSets(Operator, bool),
    Compare(Comparison),
    IsDisjoint,
}

const METHODS: &[(&str, Method)] = &{
    use Builtin::*;
    use Method::{OnSets, Plain};
    [
        ("append", Plain(Append, "item")),
        ("extend", Plain(Extend, "items")),
        ("insert", Plain(Insert, "place item")),
        ("remove", Plain(Remove, "item")),
        ("pop", Plain(Pop, "place? default?")),
        ("clear", Plain(Clear, "")),
        ("index", Plain(Find, "item start? stop?")),
        ("count", Plain(Count, "item")),
        ("sort", Method::Sort),
        ("reverse", Plain(Reverse, "")),
        ("copy", Plain(Copy, "")),
        ("get", Plain(Get, "key default?")),
        ("keys", Plain(View(Kind::Keys), "")),
        ("values", Plain(View(Kind::Values), "")),
        ("items", Plain(View(Kind::Entries), "")),
        ("popitem", Plain(PopItem, "")),
        ("setdefault", Plain(SetDefault, "key default?")),
        ("update", Method::Update),
        ("add", Plain(Include, "item")),
        ("discard", Plain(Discard, "item")),
        ("union", OnSets(Operator::Union, false)),
        ("intersection", OnSets(Operator::Intersection, false)),
        ("difference", OnSets(Operator::Minus, false)),
        ("symmetric_difference", OnSets(Operator::ExclusiveOr, false)),
        ("intersection_update", OnSets(Operator::Intersection, true)),
        ("difference_update", OnSets(Operator::Minus, true)),
        ("symmetric_difference_update", OnSets(Operator::ExclusiveOr, true)),
        ("issubset", Method::Compare(Comparison::AtMost)),
        ("issuperset", Method::Compare(Comparison::AtLeast)),
        ("isdisjoint", Method::IsDisjoint),
        ("most_common", Plain(MostCommon, "n?")),
        ("elements", Plain(Elements, "")),
        ("subtract", Plain(Subtract, "items")),
        ("total", Method::Total),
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
        wanted: Option<Slot>,
        span: Span,
    ) -> Checked<Slot> {
        let (in_use, slot) = (self.frame.in_use, self.value(receiver));
        let values = Vec::from_iter(arguments.iter().map(|argument| &argument.value));
        let (slot, text) = (self.kept_from(slot, &values)?, name.text.as_str());
        let Some(&(_, method)) = METHODS.iter().find(|(known, _)| *known == text) else {
            let fix = match text {
                _ if let Some(instead) = super::left_out::instead_of(text) => instead.into(),
_ => spelling::nearest(text, METHODS.iter().map(|(known, _)| *known)).map_or(
                    "rule files have the methods of list, dict and set, and the common ones of text".into(),
                    |near| format!("did you mean `{near}`?"),
                ),
            };
            let refusal = name.span.refuse(format!("there is no method `{text}`"), fix);
            return self.unless_excused(receiver.name().unwrap_or_default(), refusal);
        };
        let (function, arguments) = match method {
            Method::Plain(function, signature) => (
                function,
                [vec![slot], self.builtin_arguments(text, signature, arguments, span)?].concat(),
            ),
            Method::Sort => {
                let [key, reverse] =
                    self.written_arguments(text, "* key? reverse?", arguments, span)?;
                (Builtin::Sort, self.sorting(slot, key, reverse, span)?)
            }
            Method::Update => {
                let (by_place, by_name) =
                    arguments.split_at(arguments.iter().take_while(|it| it.name.is_none()).count());
                for Argument { value, .. } in by_place {
                    let items = self.iterable(value);
                    self.change(Builtin::Update, &[slot, items], span)?;
                }
                return self.update_by_names(slot, by_name).map(|()| self.literal(Word::NONE));
            }
            Method::Total => {
                self.builtin_arguments(text, "", arguments, span)?;
                let counts = self.applied(Builtin::View(Kind::Values), &[slot], span)?;
                (Builtin::Reduce(Operator::Plus), vec![counts, self.literal(Word::ZERO)])
            }
            Method::OnSets(operator, changes) => {
                return self.on_sets(slot, operator, changes, &values, span);
            }
            Method::Compare(_) | Method::IsDisjoint => {
                let items = self.builtin_arguments(text, "items", arguments, span)?;
                let other = self.applied(Builtin::Convert(Kind::Set), &items, span)?;
                if let Method::Compare(comparison) = method {
                    return self.combined(slot, Operator::Compare(comparison), other, span);
                }
                (Builtin::Not, vec![self.combined(slot, Operator::Intersection, other, span)?])
            }
        };
        self.apply(function, arguments, in_use, wanted, span)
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
            self.briefly(|this| {
                let mut combine = |this: &mut Self, item| {
                    let items = this.whole(item, span)?;
                    let right = this.applied(Builtin::Convert(Kind::Set), &[items], span)?;
                    this.emit(span, Op::Combine { to: result, operator, left: result, right });
                    Ok(())
                };
                match other.starred() {
                    Some(several) => this.each(several, None, &mut combine),
                    None => {
                        let items = this.iterable(other);
                        combine(this, super::loops::Item::Whole(items))
                    }
                }
            })?;
        }
        if !changes {
            return Ok(result);
        }
        self.change(Builtin::Clear, &[set], span)?;
        self.applied(Builtin::Update, &[set, result], span)
    }
}
