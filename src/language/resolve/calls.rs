//! This file finds what a call refers to, and compiles calls of the rule file's own functions.

use super::Resolver;
use super::arguments::bind;
use super::declarations::REMARKS;
use super::imports::{self, Imported};
use super::names::{Binding, HIDDEN, is_a_table};
use crate::keys::spelling;
use crate::language::ir::{Op, Slot};
use crate::language::mistake::{Checked, Span};
use crate::language::syntax::{Argument, Expression, ExpressionKind, Literal, Name};
use crate::words::count;

/// These functions need no import.
pub(super) fn functions() -> impl Iterator<Item = &'static str> + Clone {
    const PYTHONS: &str = "abs ceil floor int len max min range round sorted sum any all list tuple dict set \
        str float bool enumerate zip reversed divmod map filter next print";
    const OURS: &str = "d roll pool chance add wait say thrown term counted listed duration folded nearest \
        choose key field metric outcome money is_replaced system extends include";
    PYTHONS.split(' ').chain(OURS.split(' ')).chain(REMARKS.iter().map(|remark| remark.0))
}

pub(super) enum Callee<'e> {
    /// The callee is the last version of the function in a file numbered below `before`.
    Own {
        name: &'e str,
        before: u8,
    },
    /// The callee is one of [`functions`], or a member of a module.
    Library(&'static str),
    Method(&'e Expression, &'e Name),
}

impl Resolver<'_, '_> {
    pub(super) fn callee<'e>(&self, function: &'e Expression) -> Checked<Callee<'e>> {
        let span = function.span;
        match &*function.kind {
            ExpressionKind::Name(name)
                if let Some(Imported::Member(member)) = self.imported(name, span) =>
            {
                return Ok(Callee::Library(member));
            }
            ExpressionKind::Name(name)
                if self.local(name).is_none() && self.imported(name, span).is_none() =>
            {
                match (self.names.visible(name, span), functions().find(|known| known == name)) {
                    (Some(Binding::Function), _) => {
                        return Ok(Callee::Own { name, before: u8::MAX });
                    }
                    (None, Some(name)) => return Ok(Callee::Library(name)),
                    (None, None) => return self.unknown(name, span),
                    (Some(_), _) => {}
                }
            }
            ExpressionKind::Attribute(whole, name) => {
                return match whole.name().filter(|it| !self.is_taken(it, span)) {
                    Some(module)
                        if let Some(Imported::Module(module)) = self.imported(module, span) =>
                    {
                        imports::member(module, name).map(Callee::Library)
                    }
                    Some("base") => self
                        .check_base_has(name)
                        .map(|()| Callee::Own { name: &name.text, before: span.file }),
                    Some("dict") if name.text == "fromkeys" => Ok(Callee::Library("fromkeys")),
                    Some(table) if is_a_table(table) => span.refuse(
                        "this is a value, and cannot be called",
                        "leave the brackets out; to multiply, write *",
                    ),
                    _ => Ok(Callee::Method(whole, name)),
                };
            }
            _ => {}
        }
        let fix =
            "if a variable has the name of a function, rename the variable; to multiply, write *";
        span.refuse("this is a value here, and cannot be called", fix)
    }

    pub(super) fn call(
        &mut self,
        function: &Expression,
        arguments: &[Argument],
        destination: Option<Slot>,
        span: Span,
    ) -> Checked<Slot> {
        match self.callee(function) {
            Ok(Callee::Own { name, before }) => {
                self.call_own(name, before, arguments, destination, span)
            }
            Ok(Callee::Library(name)) => self.call_library(name, arguments, destination, span),
            Ok(Callee::Method(receiver, name)) => {
                self.call_method(receiver, name, arguments, destination, span)
            }
            Err(mistake) => {
                // The arguments may have mistakes of their own.
                let plain = arguments.iter().map(|it| it.value.starred().unwrap_or(&it.value));
                for value in
                    plain.filter(|value| !matches!(*value.kind, ExpressionKind::Lambda(..)))
                {
                    self.with_temporaries(|this| Ok(this.iterable(value)))?;
                }
                Err(mistake)
            }
        }
    }

    fn check_base_has(&self, name: &Name) -> Checked<()> {
        let versions = self.names.versions.iter();
        let known = versions
            .filter(|(known, all)| all[0].file < name.span.file && !known.contains(HIDDEN))
            .map(|(name, _)| name.as_str());
        if self.role(name.span).layer == 0 {
            name.span.refuse(
                "this file extends no other, and so has no base",
                format!("write {}()", name.text),
            )
        } else if known.clone().any(|known| known == name.text) {
            Ok(())
        } else {
            let fix = spelling::suggestion(&name.text, known);
            self.cascading_if_poisoned(
                &name.text,
                name.span.refuse(format!("the base has no function `{}`", name.text), fix),
            )
        }
    }

    fn call_own(
        &mut self,
        name: &str,
        before: u8,
        arguments: &[Argument],
        destination: Option<Slot>,
        span: Span,
    ) -> Checked<Slot> {
        let (slots_in_use, versions) =
            (self.scope.slots_in_use, &self.names.versions[&*self.names.scoped(name, span)]);
        let version =
            versions.iter().rfind(|version| version.file < before).expect("it is visible");
        let places =
            bind(name, &version.parameters, arguments, span).or_else(
                |mistake| match &versions[..] {
                    [.., replaced, _] if version.file > span.file => {
                        let names =
                            Vec::from_iter(replaced.parameters.iter().map(|it| it.name.as_str()))
                                .join(", ");
                        let message = "this takes other values than the function that it replaces";
                        self.code.functions[version.function]
                            .span
                            .refuse(message, format!("write def {name}({names}):"))
                    }
                    _ => Err(mistake),
                },
            )?;
        let (function, parameters) = (version.function as u32, version.parameters.clone());
        let arguments = self.arguments(&parameters, arguments, &places, span, |_| false)?.into();
        self.finish(slots_in_use, destination, span, |to| Op::Call { to, function, arguments })
    }

    /// Compiles a call of a lambda, or of a named function or method, on values that are already in
    /// slots.
    pub(super) fn call_with(&mut self, function: &Expression, values: &[Slot]) -> Checked<Slot> {
        let (span, outside) = (function.span, self.scope.locals.len());
        // No file can write these names.
        let mut names = Vec::from_iter((0..values.len()).map(|at| at.to_string()));
        let arguments = names.iter().map(|name| Argument {
            name: None,
            value: ExpressionKind::Name(name.clone()).at(span),
        });
        let mut arguments = Vec::from_iter(arguments);
        let body = match &*function.kind {
            ExpressionKind::Lambda(parameters, body) if parameters.len() == values.len() => {
                names = parameters.iter().map(|name| name.text.clone()).collect();
                body.clone()
            }
            ExpressionKind::Lambda(..) => {
                let message =
                    format!("this lambda is given {}", count(values.len() as f64, "values"));
                return span.refuse(
                    message,
                    "give it one name for each, and take a tuple apart with [0] and [1]",
                );
            }
            ExpressionKind::Attribute(kind, method)
                if matches!(kind.name(), Some(name @ ("str" | "list" | "dict" | "set")) if !self.is_taken(name, span))
                    && !values.is_empty() =>
            {
                ExpressionKind::Call(
                    ExpressionKind::Attribute(arguments.remove(0).value, method.clone()).at(span),
                    arguments,
                )
                .at(span)
            }
            _ if function.path().is_some() => {
                ExpressionKind::Call(function.clone(), arguments).at(span)
            }
            _ => {
                return span.refuse(
                    "this is not a function",
                    "give a lambda, or a function's name with no brackets",
                );
            }
        };
        for (name, &value) in names.iter().zip(values) {
            let slot = self.new_local(name, span)?;
            self.copy(value, slot, span);
            self.mark_assigned(slot);
        }
        let result = self.value(&body);
        self.scope.locals.truncate(outside);
        Ok(result)
    }

    /// Returns what a `key=` makes of an item. With none, or with `None`, that is the item itself.
    pub(super) fn key_of(&mut self, key: Option<&Expression>, item: Slot) -> Checked<Slot> {
        match key.filter(|key| !matches!(*key.kind, ExpressionKind::Literal(Literal::None))) {
            Some(key) => self.call_with(key, &[item]),
            None => Ok(item),
        }
    }
}
