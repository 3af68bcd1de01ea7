//! The top-level names, and what each stands for.

use super::calls::FUNCTIONS;
use super::{Compiler, Declaration, Mention};
use crate::error::Fix;
use crate::keys::{Key, Shape, spelling};
use crate::language::Given;
use crate::language::code::{Code, Role, Slot};
use crate::language::limits::MOST_NAMES;
use crate::language::mistake::{Checked, Span};
use crate::language::notation::Notation;
use crate::language::values::Value;
use std::collections::{BTreeMap, BTreeSet};

pub(super) const KEY_TABLES: [&str; 5] = ["caster", "ritual", "situation", "plan", "rules"];
const OTHER_TABLES: [&str; 4] = ["fact", "state", "progress", "base"];

pub(super) fn is_a_table(name: &str) -> bool {
    KEY_TABLES.contains(&name) || OTHER_TABLES.contains(&name)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    Value(Slot),
    Carried(u8),
    Function,
}

pub(super) struct Entry {
    pub(super) meaning: Meaning,
    /// Where it was last declared; nowhere, if it is there from the start.
    pub(super) declared: Option<Span>,
    /// The first file that can see it, and the last that names it.
    seen_from: u8,
    named_in: Option<u8>,
}

/// One `def`.
pub(super) struct Version {
    pub(super) file: u8,
    pub(super) function: usize,
    /// Each with the slot of its default.
    pub(super) parameters: Vec<(String, Option<Slot>)>,
}

/// A slot that each scenario fills.
#[derive(Debug)]
pub(in crate::language) enum Input {
    Key {
        slot: Slot,
        path: Vec<String>,
        is_decimal: bool,
    },
    /// By its place among those given.
    Fact {
        slot: Slot,
        number: usize,
    },
}

pub(super) struct Names<'a> {
    given: Given<'a>,
    /// By paths such as `pool`, `fact.dc` and `state.purse`.
    pub(super) entries: BTreeMap<String, Entry>,
    pub(super) versions: BTreeMap<String, Vec<Version>>,
    pub(super) inputs: Vec<Input>,
    pub(super) carried: Vec<String>,
    pub(super) outcomes: Vec<String>,
    pub(super) metrics: Vec<String>,
}

impl<'a> Names<'a> {
    pub(super) fn new(given: Given<'a>) -> Self {
        Self {
            given,
            entries: BTreeMap::new(),
            versions: BTreeMap::new(),
            inputs: Vec::new(),
            carried: Vec::new(),
            outcomes: Vec::new(),
            metrics: Vec::new(),
        }
    }

    pub(super) fn add(
        &mut self,
        path: &str,
        meaning: Meaning,
        declared: Option<Span>,
    ) -> Checked<()> {
        let span = declared.unwrap_or_default();
        if self.entries.len() > MOST_NAMES && declared.is_some() {
            return span.refuse(
                "there are over 2,000 functions and top-level names",
                "gather some in a table",
            );
        }
        self.entries.insert(
            path.to_string(),
            Entry { meaning, declared, seen_from: span.file, named_in: None },
        );
        Ok(())
    }

    pub(super) fn visible(&self, path: &str, from: Span) -> Option<Meaning> {
        self.entries
            .get(path)
            .filter(|entry| entry.seen_from <= from.file)
            .map(|entry| entry.meaning)
    }

    pub(super) fn named_in(&self, name: &str) -> Option<u8> {
        self.entries[name].named_in
    }

    /// The given keys inside a table, such as `caster` or `situation.crafter`.
    fn given_in(&self, table: &str) -> &'a [Key] {
        table.split('.').fold(self.given.keys, |keys, name| {
            keys.iter().find(|key| key.name == name).map_or(&[], Key::children)
        })
    }

    /// The names under a table, given or declared.
    pub(super) fn inside(&self, table: &str) -> Vec<&str> {
        let declared =
            self.entries.keys().filter_map(|path| path.strip_prefix(table)?.strip_prefix('.'));
        let facts = self.given.facts.iter().copied().filter(|_| table == "fact");
        let all = declared.chain(facts).chain(self.given_in(table).iter().map(|key| key.name));
        BTreeSet::from_iter(all).into_iter().collect()
    }

    /// Each declaration may use only those above it. Those that use no key are the same for every scenario.
    pub(super) fn check_order(&self, code: &Code, declarations: &mut [Declaration]) -> Checked<()> {
        let slots = |is_wanted: fn(&Entry) -> bool| {
            BTreeSet::from_iter(self.entries.values().filter_map(|entry| match entry.meaning {
                Meaning::Value(slot) if is_wanted(entry) => Some(slot),
                _ => None,
            }))
        };
        let mut known = slots(|entry| entry.declared.is_none());
        known.extend(["minutes", "unaffordable"].into_iter().filter_map(|name| {
            match self.entries[name].meaning {
                Meaning::Value(slot) => Some(slot),
                _ => None,
            }
        }));
        let mut varying = BTreeSet::from_iter(
            self.inputs.iter().map(|(Input::Key { slot, .. } | Input::Fact { slot, .. })| *slot),
        );
        for declaration in declarations {
            let function = &code.functions[declaration.function];
            if let Some(&early) = function.habits.globals.iter().find(|slot| !known.contains(slot))
            {
                let entry =
                    self.entries.iter().find(|(_, entry)| entry.meaning == Meaning::Value(early));
                let name =
                    entry.map_or("a function's default".into(), |(path, _)| format!("`{path}`"));
                return function.span.refuse(
                    format!("this needs {name}, which has no value yet"),
                    "the top level is read in order: move this line below that one",
                );
            }
            let habits = &function.habits;
            declaration.varies =
                habits.acts || habits.carried != 0 || !habits.globals.is_disjoint(&varying);
            known.extend(&declaration.gives);
            varying.extend(declaration.gives.iter().filter(|_| declaration.varies));
        }
        Ok(())
    }
}

impl Compiler<'_> {
    pub(super) fn local(&self, name: &str) -> Option<Slot> {
        self.frame.locals.iter().rfind(|(local, _)| local == name).map(|&(_, slot)| slot)
    }

    /// Whether a name means something of the file's own here, and so not a table or a built-in function.
    pub(super) fn is_taken(&self, name: &str, span: Span) -> bool {
        self.local(name).is_some() || self.names.visible(name, span).is_some()
    }

    /// A given key or fact gets its slot when it is first named.
    pub(super) fn take_given(&mut self, path: &str) -> Checked<()> {
        let Some((table, name)) =
            path.rsplit_once('.').filter(|_| !self.names.entries.contains_key(path))
        else {
            return Ok(());
        };
        let key = self.names.given_in(table).iter().find(|key| key.name == name);
        let fact = self.names.given.facts.iter().position(|fact| table == "fact" && *fact == name);
        let slot = self.code.slots.len() as Slot;
        self.names.inputs.push(match (key, fact) {
            (Some(key), _) => Input::Key {
                slot,
                path: path.split('.').map(String::from).collect(),
                is_decimal: matches!(key.shape, Shape::Number { .. } | Shape::Chance),
            },
            (_, Some(number)) => Input::Fact { slot, number },
            _ => return Ok(()),
        });
        self.code.new_slot(Role::Global, Value::Unset);
        self.names.add(path, Meaning::Value(slot), None)
    }

    pub(super) fn global(&mut self, path: &str, span: Span) -> Checked<Meaning> {
        self.take_given(path)?;
        let Some(entry) =
            self.names.entries.get_mut(path).filter(|entry| entry.seen_from <= span.file)
        else {
            return self.unknown(path, span);
        };
        entry.named_in = entry.named_in.max(Some(span.file));
        if let Meaning::Value(slot) = entry.meaning
            && self.frame.is_top_level
        {
            self.frame.mentions.push(Mention { span, slot });
        }
        Ok(entry.meaning)
    }

    pub(super) fn unknown<T>(&self, path: &str, span: Span) -> Checked<T> {
        let (table, name) = path.rsplit_once('.').unwrap_or(("", path));
        let homes = KEY_TABLES.into_iter().chain(OTHER_TABLES).filter(|home| *home != table);
        let home = homes.clone().find(|home| self.names.inside(home).contains(&name));
        let locals = self.frame.locals.iter().map(|(name, _)| name.as_str());
        let neighbours = match table {
            "" => {
                let plain = self
                    .names
                    .entries
                    .keys()
                    .map(String::as_str)
                    .filter(|path| !path.contains('.'));
                locals
                    .chain(plain)
                    .chain(FUNCTIONS)
                    .chain(homes)
                    .chain(["True", "False", "None"])
                    .collect()
            }
            _ => self.names.inside(table),
        };
        let nearest =
            spelling::nearest(name, neighbours.into_iter().filter(|other| *other != name));
        let fix: Fix = match (table, name) {
            ("", _) if is_a_table(name) => {
                format!("name one of its parts, as in {name}.NAME").into()
            }
            ("", _) if FUNCTIONS.contains(&name) => format!("call it, as in {name}(…)").into(),
            ("", "fatigue" | "backlash" | "cost" | "silver") => {
                format!("declare it at the top level: {name} = metric(\"its unit\")").into()
            }
            ("", _) if Notation::parse(name).is_ok() => match name[1..].parse::<u32>() {
                Ok(sides) => format!("write d({sides})").into(),
                Err(_) => format!("write roll(\"{name}\")").into(),
            },
            ("", "print") => "write say(…), which shows in `augury trace`".into(),
            ("", "random" | "randint") => "write d(20) for a die, or chance(0.25)".into(),
            ("", "str") => "write f\"{value}\"".into(),
            ("", "float") => "multiply by 1.0".into(),
            ("", "bool") => "write value != 0".into(),
            ("", "list" | "tuple") => "write [item for item in items]".into(),
            ("", "enumerate" | "zip") => {
                "write for at in range(len(items)), and then items[at]".into()
            }
            ("", "reversed") => "write items[::-1]".into(),
            ("", "null" | "nil") => Fix::Nearest("None".into()),
            _ if let Some(home) = home => Fix::Nearest(format!("{home}.{name}")),
            ("", _) if let Some(nearest) = nearest => Fix::Nearest(nearest.into()),
            _ if let Some(nearest) = nearest => Fix::Nearest(format!("{table}.{nearest}")),
            ("", _) => {
                "give it a value first, or declare it at the top level; text goes in quotes".into()
            }
            _ if KEY_TABLES.contains(&table) => {
                format!("declare it at the top level: {path} = key(default, \"its meaning\")")
                    .into()
            }
            _ => format!("give it a value at the top level: {path} = …").into(),
        };
        span.refuse(format!("`{path}` has no value here"), fix)
    }
}
