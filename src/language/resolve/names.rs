//! The symbol table holds the top-level names, and what each is bound to.

use super::calls::functions;
use super::{Mention, Resolver, imports};
use crate::error::Fix;
use crate::keys::{Key, Shape, spelling};
use crate::language::Role;
use crate::language::ir::{KeyInput, Slot};
use crate::language::limits::MOST_NAMES;
use crate::language::mistake::{Checked, Mistake, Span};
use crate::language::notation::Notation;
use crate::language::syntax::Passing;
use crate::language::values::Word;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

pub(super) const KEY_TABLES: [&str; 5] = ["caster", "ritual", "situation", "plan", "rules"];
const OTHER_TABLES: [&str; 5] = ["fact", "catalogue", "state", "progress", "base"];

pub(super) fn is_a_table(name: &str) -> bool {
    KEY_TABLES.contains(&name) || OTHER_TABLES.contains(&name)
}

/// A later file may give these names another value, and the earlier files then use that.
pub(super) fn is_replaceable(path: &str) -> bool {
    path.starts_with("fact.") || path.starts_with("catalogue.")
}

/// No file can write this mark, so a name that is kept with it is hidden from other files.
pub(super) const HIDDEN: char = '@';

pub(super) fn as_written(path: &str) -> &str {
    path.split(HIDDEN).next().unwrap_or_default()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Binding {
    /// The top level assigns to the name, perhaps more than once.
    Value(Slot),
    /// The name is a key, a metric or an outcome, and nothing can be assigned to it.
    Declared(Slot),
    Carried(Slot),
    Function,
}

impl Binding {
    pub(super) fn slot(self) -> Option<Slot> {
        match self {
            Self::Value(slot) | Self::Declared(slot) | Self::Carried(slot) => Some(slot),
            Self::Function => None,
        }
    }
}

pub(super) struct NameEntry {
    pub(super) binding: Binding,
    /// A name has the span of its last declaration, or `None` if it is predeclared.
    pub(super) declared: Option<Span>,
    /// The top level may end without assigning to the name.
    pub(super) may_be_unset: bool,
    /// A later file may take this key's name for a key of its own.
    pub(super) gives_way: bool,
    /// `seen_from` is the first file that can see the name, and `named_in` the last that uses it.
    seen_from: u8,
    named_in: Option<u8>,
}

/// Each `def` is one version of its function, which a later file may replace.
pub(super) struct FunctionVersion {
    pub(super) file: u8,
    pub(super) function: usize,
    pub(super) parameters: Vec<ResolvedParameter>,
}

#[derive(Clone)]
pub(super) struct ResolvedParameter {
    pub(super) name: String,
    pub(super) default: Option<Slot>,
    pub(super) passing: Passing,
}

pub(super) struct Names<'a> {
    /// Every scenario has these keys, so no file declares them.
    given: &'a [Key],
    roles: Vec<Role>,
    /// The entries are keyed by paths such as `pool`, `fact.dc` and `state.purse`.
    pub(super) entries: BTreeMap<String, NameEntry>,
    /// Only the entries from the user's files count towards the limit on names.
    own_entries: usize,
    pub(super) versions: BTreeMap<String, Vec<FunctionVersion>>,
    pub(super) inputs: Vec<KeyInput>,
    pub(super) carried: Vec<(String, Span)>,
    pub(super) outcomes: Vec<String>,
    pub(super) metrics: Vec<String>,
}

impl<'a> Names<'a> {
    pub(super) fn new(given: &'a [Key], roles: Vec<Role>) -> Self {
        Self {
            given,
            roles,
            entries: BTreeMap::new(),
            own_entries: 0,
            versions: BTreeMap::new(),
            inputs: Vec::new(),
            carried: Vec::new(),
            outcomes: Vec::new(),
            metrics: Vec::new(),
        }
    }

    pub(super) fn layer(&self, span: Span) -> u8 {
        self.roles[usize::from(span.file)].layer
    }

    pub(super) fn is_built_in(&self, span: Span) -> bool {
        self.roles[usize::from(span.file)].is_built_in
    }

    /// Returns the path under which a name is kept. An included file keeps to itself its names that
    /// start with `_`, and a key that has given path is still there for the files before.
    pub(super) fn scoped<'p>(&self, path: &'p str, from: Span) -> Cow<'p, str> {
        if path.starts_with('_') && self.roles[usize::from(from.file)].is_included {
            return format!("{path}{HIDDEN}{}", from.file).into();
        }
        let is_taken_later =
            self.entries.get(path).is_some_and(|entry| entry.seen_from > from.file);
        let hidden = is_taken_later.then(|| format!("{path}{HIDDEN}"));
        hidden.filter(|hidden| self.entries.contains_key(hidden)).map_or(path.into(), Cow::Owned)
    }

    pub(super) fn entry(&self, path: &str, from: Span) -> Option<&NameEntry> {
        self.entries.get(&*self.scoped(path, from))
    }

    pub(super) fn entry_mut(&mut self, path: &str, from: Span) -> Option<&mut NameEntry> {
        self.entries.get_mut(&*self.scoped(path, from))
    }

    /// Hides an earlier file's key of this name, if that gives path.
    pub(super) fn make_way_for(&mut self, path: &str, span: Span) {
        let gives_way =
            self.entries.get(path).is_some_and(|it| it.gives_way && it.seen_from < span.file);
        if let Some(entry) = gives_way.then(|| self.entries.remove(path)).flatten() {
            let input =
                self.inputs.iter_mut().find(|input| Some(input.slot) == entry.binding.slot());
            input.into_iter().for_each(|input| input.has_given_way = true);
            self.entries.insert(format!("{path}{HIDDEN}"), entry);
        }
    }

    pub(super) fn add(&mut self, path: &str, binding: Binding, span: Span) -> Checked<()> {
        self.own_entries += usize::from(!self.is_built_in(span));
        if self.own_entries > MOST_NAMES {
            return span.refuse(
                "there are over 2,000 functions and top-level names",
                "gather some in a table",
            );
        }
        self.insert(&self.scoped(path, span), binding, Some(span));
        Ok(())
    }

    pub(super) fn insert(&mut self, path: &str, binding: Binding, declared: Option<Span>) {
        let seen_from = declared.unwrap_or_default().file;
        let entry = NameEntry {
            binding,
            declared,
            may_be_unset: false,
            gives_way: false,
            seen_from,
            named_in: None,
        };
        self.entries.insert(path.to_string(), entry);
    }

    pub(super) fn visible(&self, path: &str, from: Span) -> Option<Binding> {
        self.entry(path, from)
            .filter(|entry| entry.seen_from <= from.file)
            .map(|entry| entry.binding)
    }

    pub(super) fn slots(&self, is_wanted: impl Fn(&str) -> bool) -> BTreeSet<Slot> {
        let destination = self.entries.iter().filter(|(path, _)| is_wanted(path));
        destination.filter_map(|(_, entry)| entry.binding.slot()).collect()
    }

    /// Returns the slots that have a value before any statement is run.
    pub(super) fn there_from_the_start(&self) -> BTreeSet<Slot> {
        self.slots(|path| {
            self.entries[path].declared.is_none() || ["minutes", "unaffordable"].contains(&path)
        })
    }

    pub(super) fn named_in(&self, name: &str) -> Option<u8> {
        self.entries.get(name)?.named_in
    }

    fn given_in(&self, table: &str) -> &'a [Key] {
        self.given.iter().find(|key| key.name == table).map_or(&[], Key::children)
    }

    /// Returns the names under a table, given or declared.
    pub(super) fn inside(&self, table: &str) -> Vec<&str> {
        let declared =
            self.entries.keys().filter_map(|path| path.strip_prefix(table)?.strip_prefix('.'));
        let declared = declared.filter(|name| !name.contains([HIDDEN, '.']));
        let all = declared.chain(self.given_in(table).iter().map(|key| key.name.as_str()));
        BTreeSet::from_iter(all).into_iter().collect()
    }

    pub(super) fn too_early(&self, slot: Slot, span: Span) -> Mistake {
        let entry = self.entries.iter().find(|(_, entry)| entry.binding.slot() == Some(slot));
        let name = entry
            .map_or("a function's default".into(), |(path, _)| format!("`{}`", as_written(path)));
        let fix = "the top level is read in order: move this line below that one";
        Mistake::new(
            span,
            Box::new((format!("this needs {name}, which has no value yet"), fix.into())),
        )
    }
}

impl Resolver<'_, '_> {
    pub(super) fn local(&self, name: &str) -> Option<Slot> {
        self.scope.locals.iter().rfind(|(local, _)| local == name).map(|&(_, slot)| slot)
    }

    /// Returns whether a name means something of the file's own here, and so not a table or a
    /// built-in function.
    pub(super) fn is_taken(&self, name: &str, span: Span) -> bool {
        self.local(name).is_some() || self.names.visible(name, span).is_some()
    }

    pub(super) fn new_input(&mut self, path: &str, shape: Option<Shape>, span: Span) -> Slot {
        let (slot, path) =
            (self.code.new_static(Word::UNSET, true), path.split('.').map(String::from).collect());
        self.names.inputs.push(KeyInput { slot, path, span, shape, has_given_way: false });
        slot
    }

    /// A key that every scenario has, or a part of a key, gets its slot when it is first named.
    pub(super) fn take_given(&mut self, path: &str, span: Span) {
        let mut parts = path.splitn(3, '.');
        let (Some(table), Some(name), false) =
            (parts.next(), parts.next(), self.names.entries.contains_key(path))
        else {
            return;
        };
        let is_declared = || {
            KEY_TABLES.contains(&table)
                && self.names.visible(&format!("{table}.{name}"), span).is_some()
        };
        let shape =
            match (self.names.given_in(table).iter().find(|key| key.name == name), parts.next()) {
                (Some(key), None) => Some(key.shape.clone()),
                (None, Some(_)) if is_declared() => None,
                _ => return,
            };
        let slot = self.new_input(path, shape, span);
        self.names.insert(path, Binding::Declared(slot), None);
    }

    /// Returns what a name stands for, and whether it may have no value.
    pub(super) fn global(&mut self, path: &str, span: Span) -> Checked<(Binding, bool)> {
        self.take_given(path, span);
        let Some(entry) = self.names.entry_mut(path, span).filter(|it| it.seen_from <= span.file)
        else {
            return self.unknown(path, span);
        };
        entry.named_in = entry.named_in.max(Some(span.file));
        if let Binding::Value(slot) | Binding::Declared(slot) = entry.binding
            && self.scope.is_top_level
        {
            self.scope.mentions.push(Mention { span, slot });
        }
        Ok((entry.binding, entry.may_be_unset))
    }

    /// Marks a mistake as cascading if the name that it is about is poisoned.
    pub(super) fn cascading_if_poisoned<T>(&self, name: &str, result: Checked<T>) -> Checked<T> {
        result.map_err(|mistake| mistake.cascading(self.poisoned.contains(name)))
    }

    pub(super) fn unknown<T>(&self, path: &str, span: Span) -> Checked<T> {
        let (table, name) = path.rsplit_once('.').unwrap_or(("", path));
        let is_called =
            self.files[usize::from(span.file)].source.text[span.end as usize..].starts_with('(');
        if let Some(instead) = super::unsupported::instead_of(path).filter(|_| is_called) {
            return self.cascading_if_poisoned(
                name,
                span.refuse(format!("rule files have no `{path}`"), instead),
            );
        }
        // Looking for the nearest name takes time, and no more mistakes will be shown.
        let fix =
            if self.mistakes.len() > 1000 { "".into() } else { self.fix_for(table, name, span) };
        self.cascading_if_poisoned(name, span.refuse(format!("`{path}` has no value here"), fix))
    }

    fn fix_for(&self, table: &str, name: &str, span: Span) -> Fix {
        let homes = KEY_TABLES.into_iter().chain(OTHER_TABLES).filter(|home| *home != table);
        let home = homes.clone().find(|home| self.names.inside(home).contains(&name));
        let neighbours = match table {
            "" => {
                let locals = self.scope.locals.iter().map(|(name, _)| name.as_str());
                let paths = self.names.entries.keys().map(|path| as_written(path));
                let is_near =
                    |path: &&str| !path.contains('.') && self.names.visible(path, span).is_some();
                let known = locals.chain(paths.filter(is_near));
                known
                    .chain(functions().map(|name| -> &str { name }))
                    .chain(homes)
                    .chain(["True", "False", "None"])
                    .collect()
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
            ("", _) if functions().any(|known| known == name) => {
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
