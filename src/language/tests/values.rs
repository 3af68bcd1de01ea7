//! The reference interpreter's values and library are written as plainly as Python's own manual
//! tells them.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::rc::Rc;

pub type Shared<T> = Rc<RefCell<T>>;

#[derive(Clone, Debug)]
pub enum Value {
    None,
    Truth(bool),
    Whole(i64),
    Decimal(f64),
    Text(String),
    Tuple(Vec<Value>),
    List(Shared<Vec<Value>>),
    Set(Shared<Vec<Value>>),
    Dict(Shared<Vec<(Value, Value)>>, Missing),
}

/// Each kind of dict treats a missing key differently.
#[derive(Clone, Copy, Debug)]
pub enum Missing {
    Fails,
    CountsNought,
    StartsAList,
}

use Value::*;

pub fn list(items: impl IntoIterator<Item = Value>) -> Value {
    List(RefCell::new(items.into_iter().collect()).into())
}

pub fn set(items: impl IntoIterator<Item = Value>) -> Value {
    let mut items = Vec::from_iter(items);
    items.sort_by(Value::order);
    items.dedup();
    Set(RefCell::new(items).into())
}

pub fn dict(pairs: impl IntoIterator<Item = Value>, missing: Missing) -> Value {
    let dict = Dict(Rc::default(), missing);
    pairs.into_iter().for_each(|pair| dict.put(pair.items()[0].clone(), pair.items()[1].clone()));
    dict
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (None, None) => true,
            (Text(one), Text(other)) => one == other,
            (Tuple(_), Tuple(_)) | (List(_), List(_)) | (Set(_), Set(_)) => {
                self.items() == other.items()
            }
            (Dict(one, _), Dict(all, _)) => {
                one.borrow().len() == all.borrow().len()
                    && one.borrow().iter().all(|pair| all.borrow().contains(pair))
            }
            (Truth(_) | Whole(_) | Decimal(_), Truth(_) | Whole(_) | Decimal(_)) => {
                self.amount() == other.amount()
            }
            _ => false,
        }
    }
}

impl Value {
    pub fn whole(&self) -> i64 {
        match *self {
            Truth(truth) => truth.into(),
            Whole(whole) => whole,
            _ => panic!("{self:?} is no whole number"),
        }
    }

    pub fn amount(&self) -> f64 {
        if let Decimal(decimal) = *self { decimal } else { self.whole() as f64 }
    }

    pub fn is_true(&self) -> bool {
        match self {
            None => false,
            Truth(_) | Whole(_) | Decimal(_) => self.amount() != 0.0,
            _ => !self.items().is_empty(),
        }
    }

    pub fn items(&self) -> Vec<Value> {
        match self {
            Text(text) => text.chars().map(|letter| Text(letter.into())).collect(),
            Tuple(items) => items.clone(),
            List(items) | Set(items) => items.borrow().clone(),
            Dict(pairs, _) => pairs.borrow().iter().map(|pair| pair.0.clone()).collect(),
            _ => panic!("{self:?} has no items"),
        }
    }

    pub fn text(&self) -> String {
        match self {
            Truth(truth) => if *truth { "True" } else { "False" }.into(),
            Text(text) => text.clone(),
            List(items) => {
                format!("[{}]", Vec::from_iter(items.borrow().iter().map(Self::text)).join(", "))
            }
            _ => self.whole().to_string(),
        }
    }

    pub fn order(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Text(one), Text(other)) => one.cmp(other),
            (Tuple(_) | List(_), _) => {
                let (one, other) = (self.items(), other.items());
                let differing = one.iter().zip(&other).find(|(one, other)| one != other);
                differing.map_or(one.len().cmp(&other.len()), |(one, other)| one.order(other))
            }
            _ => self.amount().total_cmp(&other.amount()),
        }
    }

    fn like(&self, items: Vec<Value>) -> Value {
        match self {
            Text(_) => Text(items.iter().map(Self::text).collect()),
            Tuple(_) => Tuple(items),
            Set(_) => set(items),
            _ => list(items),
        }
    }

    pub fn replace(&self, with: Vec<Value>) {
        let (List(items) | Set(items)) = self else { panic!("{self:?} cannot be changed") };
        *items.borrow_mut() = self.like(with).items();
    }

    fn entry(&self, key: &Value) -> Option<Value> {
        let Dict(pairs, _) = self else { panic!("{self:?} is no dict") };
        pairs.borrow().iter().find(|pair| pair.0 == *key).map(|pair| pair.1.clone())
    }

    fn place(&self, index: &Value) -> usize {
        (index.whole() + if index.whole() < 0 { self.items().len() as i64 } else { 0 }) as usize
    }

    /// Returns the place that a slice's end or `insert` means.
    pub fn clamped(&self, end: &Value) -> usize {
        (self.place(end) as i64).clamp(0, self.items().len() as i64) as usize
    }

    pub fn slice(&self, range: std::ops::Range<usize>, is_backwards: bool) -> Value {
        let items = self.items().into_iter().take(range.end).skip(range.start);
        self.like(if is_backwards { items.rev().collect() } else { items.collect() })
    }

    /// Returns `None` where Python raises an error.
    pub fn at(&self, key: &Value) -> Option<Value> {
        match self {
            Dict(_, Missing::Fails) => self.entry(key),
            Dict(_, Missing::CountsNought) => self.entry(key).or(Some(Whole(0))),
            Dict(..) => self.method("setdefault", &[key.clone(), list([])]),
            _ => self.items().get(self.place(key)).cloned(),
        }
    }

    pub fn put(&self, key: Value, value: Value) {
        match self {
            Dict(pairs, _) => {
                let place = self.items().iter().position(|known| *known == key);
                let mut pairs = pairs.borrow_mut();
                match place {
                    Some(place) => pairs[place].1 = value,
                    _ => pairs.push((key, value)),
                }
            }
            _ => {
                let mut items = self.items();
                items[self.place(&key)] = value;
                self.replace(items);
            }
        }
    }

    pub fn combine(&self, sign: &str, other: &Value) -> Option<Value> {
        let is_in = |item: &Value, all: &Value| match (item, all) {
            (Text(part), Text(text)) => text.contains(part),
            _ => all.items().contains(item),
        };
        let both = || [self.items(), other.items()].concat().into_iter();
        Some(match (self, sign, other) {
            (_, "at", _) => self.at(other)?,
            (_, "==" | "!=", _) => Truth((self == other) == (sign == "==")),
            (_, "in" | "not in", _) => Truth(is_in(self, other) == (sign == "in")),
            (_, "is", None) => Truth(*self == None),
            (Set(_), "<=", _) => Truth(self.items().iter().all(|item| is_in(item, other))),
            (_, "<" | ">=", _) => Truth(self.order(other).is_lt() == (sign == "<")),
            (_, ">" | "<=", _) => Truth(self.order(other).is_gt() == (sign == ">")),
            (Set(_), "&", _) => {
                // Python keeps the items of the smaller set, which matters where `True` meets 1.
                let (few, many) = if other.items().len() > self.items().len() {
                    (self, other)
                } else {
                    (other, self)
                };
                set(few.items().into_iter().filter(|item| is_in(item, many)))
            }
            (Set(_), "-", _) => set(both().filter(|item| !is_in(item, other))),
            (Set(_), "^", _) => set(both().filter(|item| is_in(item, self) != is_in(item, other))),
            (Set(_), "|", _) | (Text(_) | Tuple(_) | List(_), "+", _) => {
                self.like(both().collect())
            }
            (List(_), "*", _) => list((0..other.whole()).flat_map(|_| self.items())),
            (_, "/", _) => Decimal(self.amount() / other.amount()),
            (_, "*", Decimal(factor)) => Decimal(self.amount() * factor),
            _ => {
                let (left, right) = (self.whole(), other.whole());
                let quotient = || (left as f64 / right as f64).floor() as i64;
                Whole(match sign {
                    "+" => left + right,
                    "-" => left - right,
                    "*" => left * right,
                    "**" => left.pow(right as u32),
                    "//" if right != 0 => quotient(),
                    "%" if right != 0 => left - right * quotient(),
                    _ => return Option::None,
                })
            }
        })
    }

    pub fn method(&self, name: &str, arguments: &[Value]) -> Option<Value> {
        let (mut items, first) = (self.items(), arguments.first().cloned().unwrap_or(None));
        let place = items.iter().position(|item| *item == first);
        let mut result = None;
        match (self, name) {
            (Text(text), _) => return Some(of_text(text, name, arguments)),
            (Dict(pairs, missing), _) => {
                let entries = || {
                    list(
                        pairs
                            .borrow()
                            .iter()
                            .map(|(key, entry)| Tuple(vec![key.clone(), entry.clone()])),
                    )
                    .items()
                };
                let found = || self.entry(&first).or(arguments.get(1).cloned());
                return match name {
                    "get" => found().or(Some(None)),
                    "items" => Some(list(entries())),
                    "values" => Some(list(pairs.borrow().iter().map(|pair| pair.1.clone()))),
                    "copy" => Some(dict(entries(), *missing)),
                    "pop" => found().inspect(|_| pairs.borrow_mut().retain(|pair| pair.0 != first)),
                    "setdefault" => found().inspect(|entry| self.put(first.clone(), entry.clone())),
                    "update" => first.items().into_iter().try_fold(None, |_, key| {
                        first.at(&key).map(|entry| self.put(key, entry)).map(|()| None)
                    }),
                    "most_common" => {
                        let mut entries = entries();
                        entries.sort_by_key(|pair| -pair.items()[1].whole());
                        Some(list(entries.into_iter().take(first.whole() as usize)))
                    }
                    _ => panic!("a dict has no {name}"),
                };
            }
            (_, "count") => {
                return Some(Whole(items.iter().filter(|item| **item == first).count() as i64));
            }
            (_, "index") => return Some(Whole(place? as i64)),
            (_, "copy") => return Some(self.like(items)),
            (_, "union") => return self.combine("|", &first),
            (_, "isdisjoint") => {
                return Some(Truth(!first.items().iter().any(|item| items.contains(item))));
            }
            (_, "append" | "add") => items.push(first),
            (_, "extend") => items.extend(first.items()),
            (_, "insert") => items.insert(self.clamped(&first), arguments[1].clone()),
            (_, "remove") => drop(items.remove(place?)),
            (_, "discard") => items.retain(|item| *item != first),
            (_, "pop") => {
                let place = self.place(arguments.first().unwrap_or(&Whole(-1)));
                result = (place < items.len()).then(|| items.remove(place))?;
            }
            (_, "reverse") => items.reverse(),
            (_, "clear") => items.clear(),
            _ => panic!("{self:?} has no {name}"),
        }
        self.replace(items);
        Some(result)
    }
}

fn of_text(text: &str, name: &str, arguments: &[Value]) -> Value {
    let first = || arguments[0].text();
    Text(match name {
        "startswith" => return Truth(text.starts_with(&first())),
        "split" => return list(text.split_whitespace().map(|word| Text(word.into()))),
        "upper" => text.to_uppercase(),
        "lower" => text.to_lowercase(),
        "title" => {
            let after = |(before, it): (char, char)| {
                if before.is_alphabetic() {
                    it.to_ascii_lowercase()
                } else {
                    it.to_ascii_uppercase()
                }
            };
            std::iter::once(' ').chain(text.chars()).zip(text.chars()).map(after).collect()
        }
        "strip" => text.trim().into(),
        "replace" => text.replace(&first(), &arguments[1].text()),
        "join" => Vec::from_iter(arguments[0].items().iter().map(Value::text)).join(text),
        _ => panic!("a text has no {name}"),
    })
}

/// These functions neither roll nor take another function.
pub fn function(name: &str, arguments: &[Value]) -> Option<Value> {
    let first = arguments.first().cloned().unwrap_or(Tuple(Vec::new()));
    let pairs = |one: Vec<Value>, other: Vec<Value>| {
        list(one.into_iter().zip(other).map(|pair| Tuple(vec![pair.0, pair.1])))
    };
    Some(match name {
        "abs" => Whole(first.whole().abs()),
        "bool" => Truth(first.is_true()),
        "str" => Text(first.text()),
        "int" if let Text(text) = &first => Whole(text.parse().ok()?),
        "int" => Whole(first.amount() as i64),
        "round" => Whole(first.amount().round_ties_even() as i64),
        "math.floor" => Whole(first.amount().floor() as i64),
        "math.ceil" => Whole(first.amount().ceil() as i64),
        "math.sqrt" => Decimal(first.amount().sqrt()),
        "math.comb" => Whole(
            (0..arguments[1].whole())
                .fold(1, |ways, taken| ways * (first.whole() - taken) / (taken + 1)),
        ),
        "divmod" => {
            Tuple(vec![first.combine("//", &arguments[1])?, first.combine("%", &arguments[1])?])
        }
        "len" => Whole(first.items().len() as i64),
        "sum" => Whole(first.items().iter().map(Value::whole).sum()),
        "range" => list((0..first.whole()).map(Whole)),
        "list" => list(first.items()),
        "tuple" => Tuple(first.items()),
        "set" => set(first.items()),
        "dict" if matches!(first, Dict(..)) => {
            dict(first.method("items", &[])?.items(), Missing::Fails)
        }
        "dict" => dict(first.items(), Missing::Fails),
        "reversed" => list(first.items().into_iter().rev()),
        "enumerate" => pairs((0..first.items().len() as i64).map(Whole).collect(), first.items()),
        "zip" => pairs(first.items(), arguments[1].items()),
        "Counter" => {
            let counts = first
                .items()
                .into_iter()
                .map(|item| first.method("count", &[item]))
                .collect::<Option<_>>()?;
            dict(pairs(first.items(), counts).items(), Missing::CountsNought)
        }
        _ => panic!("there is no function {name}"),
    })
}
