//! This file resolves imports of the three modules that a rule file may use.

use super::{Resolver, unsupported};
use crate::keys::spelling;
use crate::language::mistake::{Checked, Span};
use crate::language::syntax::{Import, Name, Statement, StatementKind};
use crate::words::list;

/// Each module has its members beside it. No two members have the same name.
const MODULES: [(&str, &[&str]); 3] = [
    ("random", &["randint", "randrange", "choice", "choices", "sample", "shuffle", "random"]),
    ("math", &["floor", "ceil", "sqrt", "log", "comb"]),
    ("collections", &["Counter", "defaultdict"]),
];

#[derive(Clone, Copy)]
pub(super) enum Imported {
    /// The number is an index into [`MODULES`].
    Module(usize),
    Member(&'static str),
}

/// Returns the line that would make a name known, if an import would.
pub(super) fn line_for(name: &str) -> Option<String> {
    let module = MODULES.iter().find(|(module, _)| *module == name);
    let home = MODULES.iter().find(|(_, members)| members.contains(&name));
    let import_it = module.map(|_| format!("import {name}"));
    import_it.or(home.map(|(module, _)| format!("from {module} import {name}")))
}

pub(super) fn member(module: usize, name: &Name) -> Checked<&'static str> {
    let (module, members) = MODULES[module];
    let unknown = || {
        let fix = unsupported::instead_of(&name.text)
            .map_or_else(|| spelling::suggestion(&name.text, members.iter().copied()), Into::into);
        name.span.refuse(format!("rule files have no `{module}.{}`", name.text), fix)
    };
    members.iter().copied().find(|member| *member == name.text).map_or_else(unknown, Ok)
}

impl Resolver<'_, '_> {
    /// An import holds for all of its file, wherever it stands.
    pub(super) fn gather_imports(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Import(imports) => {
                for import in imports {
                    let imported = self.import(import);
                    if self.record(imported).is_none() {
                        let name = import.alias.as_ref().or(import.member.as_ref());
                        self.poisoned.insert(name.unwrap_or(&import.module).text.clone());
                    }
                }
            }
            StatementKind::Define(definition) => {
                definition.body.iter().for_each(|it| self.gather_imports(it))
            }
            _ => statement.blocks().into_iter().flatten().for_each(|it| self.gather_imports(it)),
        }
    }

    fn import(&mut self, Import { module, member: name, alias }: &Import) -> Checked<()> {
        let Some(place) = MODULES.iter().position(|(known, _)| *known == module.text) else {
            let fix = match module.text.as_str() {
                "typing" | "__future__" => "leave it out: type hints need no import here".into(),
                _ => format!(
                    "they can import {}; to build on another rule file, use extends()",
                    list(MODULES.map(|(module, _)| module), "and")
                ),
            };
            return module.span.refuse(format!("rule files cannot import `{}`", module.text), fix);
        };
        let imports = &mut self.imports[usize::from(module.span.file)];
        let known_as = alias.as_ref().or(name.as_ref()).unwrap_or(module).text.clone();
        match name {
            None => drop(imports.insert(known_as, Imported::Module(place))),
            Some(all) if all.text == "*" => imports
                .extend(MODULES[place].1.iter().map(|&name| (name.into(), Imported::Member(name)))),
            Some(name) => drop(imports.insert(known_as, Imported::Member(member(place, name)?))),
        }
        Ok(())
    }

    /// A name of the file's own hides one that is imported.
    pub(super) fn imported(&self, name: &str, span: Span) -> Option<Imported> {
        self.imports[usize::from(span.file)]
            .get(name)
            .copied()
            .filter(|_| !self.is_taken(name, span))
    }
}
