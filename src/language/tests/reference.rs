//! The reference interpreter walks the syntax tree, and shares only the parser with the compiler.

use super::values::{self, Missing, Value, dict, list, set};
use crate::dice::PathEnumerator;
use crate::language::syntax::*;
use crate::language::values::{Builtin, Kind};
use std::collections::HashMap;

/// A statement or an expression may be left early for one of these reasons.
pub enum Leaving {
    Break,
    Continue,
    Return(Value),
    /// Python would raise an error.
    Fault,
}

type Walked<T> = Result<T, Leaving>;
type Taker<'t, 'a> = &'t mut dyn FnMut(&mut Reference<'a>, Value) -> Walked<()>;

pub struct Reference<'a> {
    dice: &'a mut PathEnumerator,
    functions: HashMap<&'a str, &'a Definition>,
    /// The top level's names come first, and the current function's last.
    scopes: Vec<HashMap<String, Value>>,
    pub total: f64,
}

fn or_fault<T>(found: Option<T>) -> Walked<T> {
    found.ok_or(Leaving::Fault)
}

impl<'a> Reference<'a> {
    pub fn new(file: &'a [Statement], dice: &'a mut PathEnumerator) -> Self {
        let mut reference =
            Self { dice, functions: HashMap::new(), scopes: vec![HashMap::new()], total: 0.0 };
        assert!(reference.block(file).is_ok());
        reference
    }

    /// Returns whether the try wins.
    pub fn attempt(&mut self) -> Walked<bool> {
        Ok(self.call_own("attempt", Vec::new(), HashMap::new())?.is_true())
    }

    fn block(&mut self, statements: &'a [Statement]) -> Walked<()> {
        statements.iter().try_for_each(|statement| self.statement(&statement.kind))
    }

    fn statement(&mut self, kind: &'a StatementKind) -> Walked<()> {
        match kind {
            StatementKind::Evaluate(value) => self.value(value).map(drop),
            StatementKind::Assign(targets, value) => {
                let value = self.value(value)?;
                targets.iter().try_for_each(|target| self.assign(target, value.clone()))
            }
            StatementKind::AugmentedAssign(target, operator, value) => {
                let (old, more) = (self.value(target)?, self.value(value)?);
                let new = or_fault(old.combine(operator.sign(), &more))?;
                let is_in_place = matches!(old, Value::List(_) | Value::Set(_));
                is_in_place.then(|| old.replace(new.items()));
                self.assign(target, if is_in_place { old } else { new })
            }
            StatementKind::Delete(target) => match &*target.kind {
                ExpressionKind::Binary(of, _, key) => {
                    or_fault(self.value(of)?.method("pop", &[self.value(key)?])).map(drop)
                }
                _ => self.assign(target, list([])),
            },
            StatementKind::Assert(condition, _) => {
                or_fault(self.value(condition)?.is_true().then_some(()))
            }
            StatementKind::If(cases, otherwise) => {
                for (condition, body) in cases {
                    if self.value(condition)?.is_true() {
                        return self.block(body);
                    }
                }
                self.block(otherwise)
            }
            StatementKind::While { condition, body, otherwise } => {
                let laps = (|| {
                    while self.value(condition)?.is_true() {
                        self.lap(body)?;
                    }
                    Ok(())
                })();
                self.after_a_loop(laps, otherwise)
            }
            StatementKind::For { target, items, body, otherwise } => {
                let laps = self.each(items, &mut |this, item| {
                    this.assign(target, item).and_then(|()| this.lap(body))
                });
                self.after_a_loop(laps, otherwise)
            }
            StatementKind::Match(subject, cases) => {
                let subject = self.value(subject)?;
                for Case { pattern, guard, body, .. } in cases {
                    let mut captures = Vec::new();
                    if self.matches(pattern, subject.clone(), &mut captures)? {
                        captures
                            .into_iter()
                            .try_for_each(|(name, value)| self.assign(name, value))?;
                        if guard
                            .as_ref()
                            .map_or(Ok(true), |guard| self.value(guard).map(|it| it.is_true()))?
                        {
                            return self.block(body);
                        }
                    }
                }
                Ok(())
            }
            StatementKind::Return(value) => {
                Err(Leaving::Return(self.value(value.as_ref().unwrap())?))
            }
            StatementKind::Break => Err(Leaving::Break),
            StatementKind::Continue => Err(Leaving::Continue),
            StatementKind::Define(function) => {
                self.functions.insert(&function.name.text, function);
                Ok(())
            }
            StatementKind::Pass | StatementKind::Import(_) | StatementKind::Invalid(_) => Ok(()),
        }
    }

    fn lap(&mut self, body: &'a Suite) -> Walked<()> {
        self.block(body)
            .or_else(|leaving| if let Leaving::Continue = leaving { Ok(()) } else { Err(leaving) })
    }

    fn after_a_loop(&mut self, laps: Walked<()>, otherwise: &'a Suite) -> Walked<()> {
        if let Err(Leaving::Break) = laps {
            Ok(())
        } else {
            laps.and_then(|()| self.block(otherwise))
        }
    }

    fn matches(
        &mut self,
        pattern: &'a Expression,
        value: Value,
        captures: &mut Vec<(&'a Expression, Value)>,
    ) -> Walked<bool> {
        Ok(match &*pattern.kind {
            ExpressionKind::Name(_) | ExpressionKind::Starred(_) => {
                captures.push((pattern.starred().unwrap_or(pattern), value));
                true
            }
            ExpressionKind::Binary(one, _, other) => {
                self.matches(one, value.clone(), captures)?
                    || self.matches(other, value, captures)?
            }
            ExpressionKind::Collection(_, parts) => match shared_among(parts, &value) {
                Some(items) => parts.iter().zip(items).try_fold(true, |all, (part, item)| {
                    Ok(all && self.matches(part, item, captures)?)
                })?,
                None => false,
            },
            _ => self.value(pattern)? == value,
        })
    }

    fn assign(&mut self, target: &'a Expression, value: Value) -> Walked<()> {
        match &*target.kind {
            ExpressionKind::Name(name) => {
                drop(self.scopes.last_mut().unwrap().insert(name.clone(), value))
            }
            ExpressionKind::Attribute(..) => {
                drop(self.scopes[0].insert(target.path().unwrap(), value))
            }
            ExpressionKind::Starred(inner) => self.assign(inner, value)?,
            ExpressionKind::Collection(_, parts) => parts
                .iter()
                .zip(or_fault(shared_among(parts, &value))?)
                .try_for_each(|(part, item)| self.assign(part, item))?,
            ExpressionKind::Binary(of, _, key) => {
                let (of, key) = (self.value(of)?, self.value(key)?);
                or_fault(
                    (matches!(of, Value::Dict(..)) || of.at(&key).is_some())
                        .then(|| of.put(key, value)),
                )?
            }
            ExpressionKind::Slice(of, ends) => {
                let of = self.value(of)?;
                let (range, mut items) = (self.range(&of, ends)?, of.items());
                items.splice(range, value.items());
                of.replace(items)
            }
            _ => panic!("{target:?} takes no value"),
        }
        Ok(())
    }

    fn range(
        &mut self,
        of: &Value,
        [start, stop, _]: &'a [Option<Expression>; 3],
    ) -> Walked<std::ops::Range<usize>> {
        let mut end = |end: &'a Option<Expression>, usual| {
            end.as_ref().map_or(Ok(usual), |end| Ok(of.clamped(&self.value(end)?)))
        };
        Ok(end(start, 0)?..end(stop, of.items().len())?)
    }

    /// Goes through some items one by one, so that a list may change on the path, and a
    /// comprehension be left early.
    fn each(&mut self, items: &'a Expression, take: Taker<'_, 'a>) -> Walked<()> {
        if let ExpressionKind::Comprehension(Comprehension { kind: None, item, clauses }) =
            &*items.kind
        {
            return self.comprehend(item, clauses, take);
        }
        let items = self.value(items)?;
        (0..)
            .map_while(|place| items.items().get(place).cloned())
            .try_for_each(|item| take(self, item))
    }

    fn comprehend(
        &mut self,
        item: &'a Expression,
        clauses: &'a [Clause],
        take: Taker<'_, 'a>,
    ) -> Walked<()> {
        let Some((Clause { target, items, conditions }, others)) = clauses.split_first() else {
            let item = self.value(item)?;
            return take(self, item);
        };
        let names = Vec::from_iter(target.leaves().into_iter().filter_map(Expression::name));
        self.each(items, &mut |this, value| {
            this.hiding(&names, |this| {
                this.assign(target, value)?;
                let holds = conditions
                    .iter()
                    .try_fold(true, |all, condition| Ok(all && this.value(condition)?.is_true()))?;
                if holds { this.comprehend(item, others, take) } else { Ok(()) }
            })
        })
    }

    /// Runs `work` with these names as its own locals.
    fn hiding<T>(&mut self, names: &[&str], work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = Vec::from_iter(
            names.iter().filter_map(|name| self.scopes.last_mut().unwrap().remove_entry(*name)),
        );
        let result = work(self);
        self.scopes.last_mut().unwrap().extend(outer);
        result
    }

    fn values(&mut self, written: impl Iterator<Item = &'a Expression>) -> Walked<Vec<Value>> {
        let mut values = Vec::new();
        for value in written {
            values.extend(if let Some(inner) = value.starred() {
                self.value(inner)?.items()
            } else {
                vec![self.value(value)?]
            });
        }
        Ok(values)
    }

    fn value(&mut self, expression: &'a Expression) -> Walked<Value> {
        let collected = |kind: Kind, items: Vec<Value>| match kind {
            Kind::Tuple => Value::Tuple(items),
            Kind::Set => set(items),
            Kind::Dict => dict(items, Missing::Fails),
            _ => list(items),
        };
        Ok(match &*expression.kind {
            ExpressionKind::Literal(Literal::None) => Value::None,
            ExpressionKind::Literal(Literal::Truth(truth)) => Value::Truth(*truth),
            ExpressionKind::Literal(Literal::Whole(whole)) => Value::Whole(*whole),
            ExpressionKind::Literal(Literal::Decimal(decimal)) => Value::Decimal(*decimal),
            ExpressionKind::Literal(Literal::Text(text)) => Value::Text(text.clone()),
            ExpressionKind::Name(_) | ExpressionKind::Attribute(..) => {
                let path = expression.path().unwrap();
                self.scopes
                    .last()
                    .unwrap()
                    .get(&path)
                    .unwrap_or_else(|| &self.scopes[0][&path])
                    .clone()
            }
            ExpressionKind::FString(pieces) => {
                let piece = |piece: &'a FStringPart| match piece {
                    FStringPart::Text(words) => Ok(words.clone()),
                    FStringPart::Field(value, _) => Ok(self.value(value)?.text()),
                };
                Value::Text(pieces.iter().map(piece).collect::<Walked<_>>()?)
            }
            ExpressionKind::Collection(Kind::Dict, parts) => dict(
                self.values(parts.iter())?.chunks(2).map(|pair| Value::Tuple(pair.into())),
                Missing::Fails,
            ),
            ExpressionKind::Collection(kind, items) => collected(*kind, self.values(items.iter())?),
            ExpressionKind::Comprehension(Comprehension { kind, item, clauses }) => {
                let mut items = Vec::new();
                self.comprehend(item, clauses, &mut |_, item| {
                    items.push(item);
                    Ok(())
                })?;
                collected(kind.unwrap_or(Kind::List), items)
            }
            ExpressionKind::Unary(Builtin::Not, of) => Value::Truth(!self.value(of)?.is_true()),
            ExpressionKind::Unary(_, of) => Value::Whole(-self.value(of)?.whole()),
            ExpressionKind::Binary(left, operator, right) => {
                or_fault(self.value(left)?.combine(operator.sign(), &self.value(right)?))?
            }
            ExpressionKind::Compare(first, chain) => {
                let mut left = self.value(first)?;
                for (comparison, right) in chain {
                    let right = self.value(right)?;
                    if !or_fault(left.combine(comparison.sign(), &right))?.is_true() {
                        return Ok(Value::Truth(false));
                    }
                    left = right;
                }
                Value::Truth(true)
            }
            ExpressionKind::ShortCircuit { left, stops_at, right } => match self.value(left)? {
                left if left.is_true() == *stops_at => left,
                _ => self.value(right)?,
            },
            ExpressionKind::Conditional { condition, then, otherwise } => {
                let holds = self.value(condition)?.is_true();
                self.value(if holds { then } else { otherwise })?
            }
            ExpressionKind::Slice(of, ends) => {
                let of = self.value(of)?;
                of.slice(self.range(&of, ends)?, ends[2].is_some())
            }
            ExpressionKind::Walrus(name, value) => {
                let value = self.value(value)?;
                self.assign(name, value.clone()).map(|()| value)?
            }
            ExpressionKind::Call(function, arguments) => self.call(function, arguments)?,
            ExpressionKind::Starred(_) | ExpressionKind::Lambda(..) => {
                panic!("{expression:?} has no value")
            }
        })
    }

    /// Calls a function that is the argument of another.
    fn apply(&mut self, function: &'a Expression, item: Value) -> Walked<Value> {
        match &*function.kind {
            ExpressionKind::Lambda(names, body) => self.hiding(&[&names[0].text], |this| {
                this.scopes.last_mut().unwrap().insert(names[0].text.clone(), item);
                this.value(body)
            }),
            ExpressionKind::Attribute(of, method) => {
                or_fault(self.value(of)?.method(&method.text, &[item]))
            }
            _ => or_fault(values::function(function.name().unwrap(), &[item])),
        }
    }

    fn call_own(
        &mut self,
        name: &str,
        by_place: Vec<Value>,
        mut scope: HashMap<String, Value>,
    ) -> Walked<Value> {
        let (function, mut by_place) = (self.functions[name], by_place.into_iter());
        for Parameter { name, default, .. } in &function.parameters {
            if !scope.contains_key(&name.text) {
                scope.insert(
                    name.text.clone(),
                    by_place.next().map_or_else(|| self.value(default.as_ref().unwrap()), Ok)?,
                );
            }
        }
        self.scopes.push(scope);
        let ended = self.block(&function.body);
        self.scopes.pop();
        if let Err(Leaving::Return(value)) = ended {
            Ok(value)
        } else {
            ended.map(|()| Value::None)
        }
    }

    fn pick(&mut self, items: &[Value]) -> Value {
        items[self.dice.fork(items.len(), |_| 1.0 / items.len() as f64)].clone()
    }

    fn draw(&mut self, mut items: Vec<Value>, cards: usize) -> Vec<Value> {
        let mut draw_one = |_| {
            let left = items.len();
            items.remove(self.dice.fork(left, |_| 1.0 / left as f64))
        };
        (0..cards).map(&mut draw_one).collect()
    }

    fn call(&mut self, function: &'a Expression, arguments: &'a [Argument]) -> Walked<Value> {
        let is_a_module = |of: &Expression| matches!(of.name(), Some("math" | "random"));
        let (name, receiver) = match &*function.kind {
            ExpressionKind::Attribute(of, method) if !is_a_module(of) => {
                (method.text.clone(), Some(self.value(of)?))
            }
            _ => (function.path().unwrap(), None),
        };
        let written = |place: usize| &arguments[place].value;
        match name.as_str() {
            "system" | "say" | "metric" => return Ok(Value::None),
            "defaultdict" => return Ok(dict([], Missing::StartsAList)),
            "any" | "all" | "next" => {
                let mut found = if name == "next" {
                    self.value(written(1))?
                } else {
                    Value::Truth(name == "all")
                };
                let laps = self.each(written(0), &mut |_, item| match name.as_str() {
                    "any" | "all" if item.is_true() == (name == "all") => Ok(()),
                    _ => {
                        found = if name == "next" { item } else { Value::Truth(name == "any") };
                        Err(Leaving::Break)
                    }
                });
                return if let Err(Leaving::Fault) = laps {
                    Err(Leaving::Fault)
                } else {
                    Ok(found)
                };
            }
            "map" | "filter" => {
                let items = self.value(written(1))?.items();
                let results = items
                    .iter()
                    .map(|item| self.apply(written(0), item.clone()))
                    .collect::<Walked<Vec<_>>>()?;
                let kept =
                    items.into_iter().zip(&results).filter(|it| it.1.is_true()).map(|it| it.0);
                return Ok(if name == "map" { list(results.clone()) } else { list(kept) });
            }
            _ => {}
        }

        let by_place =
            self.values(arguments.iter().filter(|it| it.name.is_none()).map(|it| &it.value))?;
        let (mut by_name, mut key) = (HashMap::new(), None);
        for (name, value) in
            arguments.iter().filter_map(|it| Some((&it.name.as_ref()?.text, &it.value)))
        {
            if name == "key" {
                key = Some(value);
            } else {
                by_name.insert(name.clone(), self.value(value)?);
            }
        }
        let whole = |place: usize| by_place[place].whole();
        let faces = |die: &Value| {
            if let Value::Whole(sides) = *die {
                (1..=sides).map(Value::Whole).collect()
            } else {
                die.items()
            }
        };
        Ok(match name.as_str() {
            _ if receiver.is_none() && self.functions.contains_key(name.as_str()) => {
                self.call_own(&name, by_place, by_name)?
            }
            "key" => by_place[0].clone(),
            "outcome" => Value::Truth(by_name.contains_key("wins")),
            "add" if receiver.is_none() => {
                self.total += by_place[1].amount();
                Value::None
            }
            "chance" => Value::Truth(
                self.dice.fork(2, |way| [1.0 - by_place[0].amount(), by_place[0].amount()][way])
                    == 1,
            ),
            "d" | "random.choice" => self.pick(&faces(&by_place[0])),
            "random.randint" => self.pick(&Vec::from_iter((whole(0)..=whole(1)).map(Value::Whole))),
            "random.randrange" if by_place.len() == 1 => {
                self.pick(&Vec::from_iter((0..whole(0)).map(Value::Whole)))
            }
            "random.randrange" => self.pick(&Vec::from_iter(
                (whole(0)..whole(1)).step_by(whole(2) as usize).map(Value::Whole),
            )),
            "random.choices" => {
                let copies = by_place[0].items().into_iter().zip(by_name["weights"].items());
                list([self.pick(&Vec::from_iter(
                    copies.flat_map(|(item, weight)| vec![item; weight.whole() as usize]),
                ))])
            }
            "random.sample" => list(self.draw(by_place[0].items(), whole(1) as usize)),
            "random.shuffle" => {
                by_place[0].replace(self.draw(by_place[0].items(), by_place[0].items().len()));
                Value::None
            }
            "pool" => {
                let mut dice =
                    Vec::from_iter((0..whole(0)).map(|_| self.pick(&faces(&by_place[1]))));
                dice.sort_by(Value::order);
                list(dice)
            }
            "sorted" | "sort" | "min" | "max" => {
                let items = if by_place.len() > 1 {
                    by_place.clone()
                } else {
                    receiver.as_ref().unwrap_or_else(|| &by_place[0]).items()
                };
                let keyed = items.into_iter().map(|item| {
                    Ok((key.map_or(Ok(item.clone()), |key| self.apply(key, item.clone()))?, item))
                });
                let (mut keyed, falls) = (
                    keyed.collect::<Walked<Vec<_>>>()?,
                    name == "max" || by_name.contains_key("reverse"),
                );
                keyed.sort_by(
                    |one, other| if falls { other.0.order(&one.0) } else { one.0.order(&other.0) },
                );
                let mut sorted = keyed.into_iter().map(|it| it.1);
                match receiver {
                    Some(receiver) => (receiver.replace(sorted.collect()), Value::None).1,
                    None if name == "sorted" => list(sorted),
                    None => or_fault(sorted.next().or(by_name.remove("default")))?,
                }
            }
            _ => or_fault(receiver.map_or_else(
                || values::function(&name, &by_place),
                |it| it.method(&name, &by_place),
            ))?,
        })
    }
}

/// Returns an item for each target, and a list of the rest for a starred one.
fn shared_among(targets: &[Expression], value: &Value) -> Option<Vec<Value>> {
    let mut items = value.items();
    if let Some(star) = targets.iter().position(|target| target.starred().is_some()) {
        let rest = list(items.drain(
            star.min(items.len())
                ..(items.len() + star + 1).checked_sub(targets.len()).filter(|end| *end >= star)?,
        ));
        items.insert(star, rest);
    }
    Some(items).filter(|items| items.len() == targets.len())
}
