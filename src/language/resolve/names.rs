//! The top-level names, and what each stands for.

use super::calls::FUNCTIONS;
use super::{Mention, Resolver, TopStatement, imports};
use crate::error::Fix;
use crate::keys::{Key, Shape, spelling};
use crate::language::Given;
use crate::language::ir::{Code, Declaration, FIRST_CARRIED, Op, Slot, bits, carried_bit};
use crate::language::limits::MOST_NAMES;
use crate::language::mistake::{Checked, Mistake, Span};
use crate::language::notation::Notation;
use crate::language::syntax::Passing;
use crate::language::values::Word;
use std::collections::{BTreeMap, BTreeSet};

pub(super) const KEY_TABLES: [&str; 5] = ["caster", "ritual", "situation", "plan", "rules"];
const OTHER_TABLES: [&str; 4] = ["fact", "state", "progress", "base"];

pub(super) fn is_a_table(name: &str) -> bool {
    KEY_TABLES.contains(&name) || OTHER_TABLES.contains(&name)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    /// The top level gives it a value, and may give it another.
    Value(Slot),
    /// It is a key, a given fact, a metric or an outcome, and nothing can be assigned to it.
    Declared(Slot),
    Carried(Slot),
    Function,
}

impl Meaning {
    pub(super) fn slot(self) -> Option<Slot> {
        match self {
            Self::Value(slot) | Self::Declared(slot) | Self::Carried(slot) => Some(slot),
            Self::Function => None,
        }
    }
}

pub(super) struct Entry {
    pub(super) meaning: Meaning,
    /// This is where it was last declared, or `None` if it is there from the start.
    pub(super) declared: Option<Span>,
    /// Whether the top level may end without having given it a value.
    pub(super) is_unsure: bool,
    /// These are the first file that can see it, and the last that names it.
    seen_from: u8,
    named_in: Option<u8>,
}

/// One `def`.
pub(super) struct Version {
    pub(super) file: u8,
    pub(super) function: usize,
    pub(super) parameters: Vec<Parameter>,
}

#[derive(Clone)]
pub(super) struct Parameter {
    pub(super) name: String,
    pub(super) default: Option<Slot>,
    pub(super) passing: Passing,
}

/// A slot that each scenario fills.
#[derive(Debug)]
pub(in crate::language) struct Input {
    pub(in crate::language) slot: Slot,
    pub(in crate::language) source: Source,
}

#[derive(Debug)]
pub(in crate::language) enum Source {
    /// A key that the file declares has no shape until its declaration has been run.
    Key { path: Vec<String>, shape: Option<Shape> },
    /// Holds its place among the facts that are given.
    Fact(usize),
}

pub(super) struct Names<'a> {
    given: Given<'a>,
    /// These go by paths such as `pool`, `fact.dc` and `state.purse`.
    pub(super) entries: BTreeMap<String, Entry>,
    pub(super) versions: BTreeMap<String, Vec<Version>>,
    pub(super) inputs: Vec<Input>,
    pub(super) carried: Vec<(String, Span)>,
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

    pub(super) fn add(&mut self, path: &str, meaning: Meaning, span: Span) -> Checked<()> {
        if self.entries.len() > MOST_NAMES {
            return span.refuse(
                "there are over 2,000 functions and top-level names",
                "gather some in a table",
            );
        }
        self.insert(path, meaning, Some(span));
        Ok(())
    }

    pub(super) fn insert(&mut self, path: &str, meaning: Meaning, declared: Option<Span>) {
        let seen_from = declared.unwrap_or_default().file;
        let entry = Entry { meaning, declared, is_unsure: false, seen_from, named_in: None };
        self.entries.insert(path.to_string(), entry);
    }

    pub(super) fn visible(&self, path: &str, from: Span) -> Option<Meaning> {
        self.entries
            .get(path)
            .filter(|entry| entry.seen_from <= from.file)
            .map(|entry| entry.meaning)
    }

    pub(super) fn named_in(&self, name: &str) -> Option<u8> {
        self.entries.get(name)?.named_in
    }

    /// Gives the given keys inside a table, such as `caster` or `situation.crafter`.
    fn given_in(&self, table: &str) -> &'a [Key] {
        table.split('.').fold(self.given.keys, |keys, name| {
            keys.iter().find(|key| key.name == name).map_or(&[], Key::children)
        })
    }

    /// Gives the names under a table, given or declared.
    pub(super) fn inside(&self, table: &str) -> Vec<&str> {
        let declared =
            self.entries.keys().filter_map(|path| path.strip_prefix(table)?.strip_prefix('.'));
        let facts = self.given.facts.iter().copied().filter(|_| table == "fact");
        let all = declared.chain(facts).chain(self.given_in(table).iter().map(|key| key.name));
        BTreeSet::from_iter(all).into_iter().collect()
    }

    /// Checks that each statement of the top level uses only those above it, and marks those that
    /// vary with the scenario. Says whether none of the others is changed by them, or after them.
    pub(super) fn check_order(
        &self,
        code: &Code,
        statements: &mut [TopStatement],
        mistakes: &mut Vec<Mistake>,
    ) -> bool {
        let is_given = |(path, entry): &(&String, &Entry)| {
            entry.declared.is_none() || ["minutes", "unaffordable"].contains(&path.as_str())
        };
        let given = self.entries.iter().filter(is_given);
        let mut known = BTreeSet::from_iter(given.filter_map(|(_, entry)| entry.meaning.slot()));
        let mut varying = BTreeSet::from_iter(self.inputs.iter().map(|input| input.slot));
        let (mut keeps_constants, mut has_varied) = (true, false);
        for statement in statements {
            let function = &code.functions[statement.function];
            let (effects, ops) = (&function.effects, &code.ops[function.addresses()]);
            let carried = bits(effects.carried).map(|bit| FIRST_CARRIED + bit);
            let reads = Vec::from_iter(effects.globals.iter().copied().chain(carried));
            let is_early = |slot: &&Slot| {
                !known.contains(slot) && (statement.is_simple || !statement.gives.contains(slot))
            };
            mistakes
                .extend(reads.iter().find(is_early).map(|&it| self.too_early(it, function.span)));
            mistakes.extend(statement.check(code).err());

            let forbids =
                ops.iter().any(|op| matches!(op, Op::Declare { what: Declaration::Forbid, .. }));
            let declares = !forbids && ops.iter().any(|op| matches!(op, Op::Declare { .. }));
            let is_varying = |slot: &Slot| varying.contains(slot) || carried_bit(*slot) != 0;
            statement.varies = effects.acts
                || forbids
                || reads.iter().any(is_varying)
                || !declares && statement.gives.iter().any(is_varying);
            has_varied |= statement.varies;
            let is_rebound =
                |slot: &Slot| known.contains(slot) && code.is_global(*slot) && !declares;
            keeps_constants &=
                !(has_varied && (effects.changes_shared || statement.gives.iter().any(is_rebound)));
            known.extend(&statement.gives);
            if statement.varies && !declares {
                varying.extend(&statement.gives);
                varying.extend(reads.iter().filter(|_| effects.changes_shared));
            }
        }
        keeps_constants
    }

    fn too_early(&self, slot: Slot, span: Span) -> Mistake {
        let entry = self.entries.iter().find(|(_, entry)| entry.meaning.slot() == Some(slot));
        let name = entry.map_or("a function's default".into(), |(path, _)| format!("`{path}`"));
        let fix = "the top level is read in order: move this line below that one";
        Mistake::new(
            span,
            Box::new((format!("this needs {name}, which has no value yet"), fix.into())),
        )
    }
}

impl Resolver<'_, '_> {
    pub(super) fn local(&self, name: &str) -> Option<Slot> {
        self.frame.locals.iter().rfind(|(local, _)| local == name).map(|&(_, slot)| slot)
    }

    /// Says whether a name means something of the file's own here, and so not a table or a built-in function.
    pub(super) fn is_taken(&self, name: &str, span: Span) -> bool {
        self.local(name).is_some() || self.names.visible(name, span).is_some()
    }

    /// A given key or fact gets its slot when it is first named.
    pub(super) fn take_given(&mut self, path: &str) {
        let Some((table, name)) =
            path.rsplit_once('.').filter(|_| !self.names.entries.contains_key(path))
        else {
            return;
        };
        let key = self.names.given_in(table).iter().find(|key| key.name == name);
        let fact = self.names.given.facts.iter().position(|fact| table == "fact" && *fact == name);
        let source = match (key, fact) {
            (Some(key), _) => Source::Key {
                path: path.split('.').map(String::from).collect(),
                shape: Some(key.shape.clone()),
            },
            (_, Some(number)) => Source::Fact(number),
            _ => return,
        };
        let slot = self.code.new_static(Word::UNSET, true);
        self.names.inputs.push(Input { slot, source });
        self.names.insert(path, Meaning::Declared(slot), None);
    }

    /// Gives what a name stands for, and whether it may have no value.
    pub(super) fn global(&mut self, path: &str, span: Span) -> Checked<(Meaning, bool)> {
        self.take_given(path);
        let Some(entry) = self.names.entries.get_mut(path).filter(|it| it.seen_from <= span.file)
        else {
            return self.unknown(path, span);
        };
        entry.named_in = entry.named_in.max(Some(span.file));
        if let Meaning::Value(slot) | Meaning::Declared(slot) = entry.meaning
            && self.frame.is_top_level
        {
            self.frame.mentions.push(Mention { span, slot });
        }
        Ok((entry.meaning, entry.is_unsure))
    }

    /// Marks a mistake about a name as one that only follows from another, if it does.
    pub(super) fn unless_excused<T>(&self, name: &str, result: Checked<T>) -> Checked<T> {
        result.map_err(|mistake| mistake.following(self.excused.contains(name)))
    }

    pub(super) fn unknown<T>(&self, path: &str, span: Span) -> Checked<T> {
        let (table, name) = path.rsplit_once('.').unwrap_or(("", path));
        let is_called =
            self.files[usize::from(span.file)].source.text[span.end as usize..].starts_with('(');
        if let Some(instead) = super::left_out::instead_of(path).filter(|_| is_called) {
            return self.unless_excused(
                name,
                span.refuse(format!("rule files have no `{path}`"), instead),
            );
        }
        // Looking for the nearest name takes time, and no more mistakes will be shown.
        let fix = if self.mistakes.len() > 1000 { "".into() } else { self.fix_for(table, name) };
        self.unless_excused(name, span.refuse(format!("`{path}` has no value here"), fix))
    }

    fn fix_for(&self, table: &str, name: &str) -> Fix {
        let homes = KEY_TABLES.into_iter().chain(OTHER_TABLES).filter(|home| *home != table);
        let home = homes.clone().find(|home| self.names.inside(home).contains(&name));
        let neighbours = match table {
            "" => {
                let locals = self.frame.locals.iter().map(|(name, _)| name.as_str());
                let paths = self.names.entries.keys().map(String::as_str);
                let known = locals.chain(paths.filter(|path| !path.contains('.')));
                known.chain(FUNCTIONS).chain(homes).chain(["True", "False", "None"]).collect()
            }
            _ => self.names.inside(table),
        };
        let nearest =
            spelling::nearest(name, neighbours.into_iter().filter(|other| *other != name));
        match (table, name) {
            ("", _) if is_a_table(name) => {
                format!("name one of its parts, as in {name}.NAME").into()
            }
            _ if let Some(home) = home => Fix::Nearest(format!("{home}.{name}")),
            ("", _) if FUNCTIONS.contains(&name) => {
                format!("give it a value first, or call the function of that name, as in {name}(…)")
                    .into()
            }
            ("", "fatigue" | "backlash" | "cost" | "silver") => {
                format!("declare it at the top level: {name} = metric(\"its unit\")").into()
            }
            ("", _) if Notation::parse(name).is_ok() => match name[1..].parse::<u32>() {
                Ok(sides) => format!("write d({sides})").into(),
                Err(_) => format!("write roll(\"{name}\")").into(),
            },
            ("", _) if let Some(line) = imports::line_for(name) => {
                format!("add the line: {line}").into()
            }
            ("", "null" | "nil") => Fix::Nearest("None".into()),
            ("", _) if let Some(nearest) = nearest => Fix::Nearest(nearest.into()),
            _ if let Some(nearest) = nearest => Fix::Nearest(format!("{table}.{nearest}")),
            ("", _) => {
                "give it a value first, or declare it at the top level; text goes in quotes".into()
            }
            _ if KEY_TABLES.contains(&table) => format!(
                "declare it at the top level: {table}.{name} = key(default, \"its meaning\")"
            )
            .into(),
            _ => format!("give it a value at the top level: {table}.{name} = …").into(),
        }
    }
}
