//! The resolver's second pass compiles each statement of the top level to a function of its own.

use super::declarations::declaring;
use super::names::FunctionVersion;
use super::{FunctionScope, Resolver, TopStatement};
use crate::error::Fix;
use crate::keys::spelling;
use crate::language::ir::Slot;
use crate::language::mistake::{Checked, Span};
use crate::language::syntax::{
    Argument, Definition, Expression, ExpressionKind, Statement, StatementKind,
};
use crate::language::values::Operator;

/// Returns the catalogues into which a statement puts something, or whose methods it calls for
/// their effect.
fn catalogues_changed(statement: &Statement) -> Vec<String> {
    fn root(part: &Expression) -> Option<String> {
        match &*part.kind {
            ExpressionKind::Attribute(table, _) if table.name() == Some("catalogue") => part.path(),
            ExpressionKind::Attribute(whole, _)
            | ExpressionKind::Call(whole, _)
            | ExpressionKind::Slice(whole, _)
            | ExpressionKind::Binary(whole, Operator::Index, _) => root(whole),
            _ => None,
        }
    }
    let changed = match &statement.kind {
        StatementKind::Assign(targets, _) => targets.iter().collect(),
        StatementKind::AugmentedAssign(target, ..)
        | StatementKind::Delete(target)
        | StatementKind::Evaluate(target) => {
            vec![target]
        }
        _ => Vec::new(),
    };
    let inner = statement.blocks().into_iter().flatten().flat_map(catalogues_changed);
    changed.into_iter().filter_map(root).chain(inner).collect()
}

impl Resolver<'_, '_> {
    pub(super) fn top_statement(&mut self, statement: &Statement) {
        let span = statement.span;
        match &statement.kind {
            StatementKind::Define(definition) => self.define(definition),
            StatementKind::Pass | StatementKind::Import(_) => {}
            StatementKind::Evaluate(_) if statement.is_a_docstring() => {}
            StatementKind::Evaluate(value) if let Some(("money", arguments)) = value.call() => {
                let marked = self.mark_a_purse(arguments, span);
                self.record(marked);
            }
            kind => {
                let paths = statement.targets().into_iter().filter_map(Expression::path);
                let paths = paths.chain(catalogues_changed(statement));
                let mut gives = Vec::from_iter(
                    paths.filter_map(|path| self.names.entry(&path, span)?.binding.slot()),
                );
                gives.dedup();
                let is_simple = matches!(kind, StatementKind::Assign(..));
                self.run_once(span, gives.clone(), is_simple, |this| match (kind, &gives[..]) {
                    (StatementKind::Assign(_, value), _)
                        if let Some((function, arguments)) = declaring(value) =>
                    {
                        this.declare(function, gives.first().copied(), arguments, value.span)
                    }
                    (StatementKind::Assign(_, value), &[slot]) => {
                        this.statement(statement)?;
                        let mut mentions = std::mem::take(&mut this.scope.mentions);
                        mentions.retain(|mention| mention.span.start >= value.span.start);
                        let working = Some((value.span, mentions));
                        this.facts
                            .iter_mut()
                            .filter(|it| it.slot == slot)
                            .for_each(|it| it.working.clone_from(&working));
                        Ok(())
                    }
                    _ => this.statement(statement),
                });
            }
        }
    }

    fn define(&mut self, definition: &Definition) {
        let versions = self
            .names
            .versions
            .get(&*self.names.scoped(&definition.name.text, definition.name.span))
            .into_iter()
            .flatten();
        let mut versions =
            versions.filter(|it| self.code.functions[it.function].span == definition.name.span);
        let Some(FunctionVersion { function, parameters, .. }) = versions.next() else { return };
        let (function, slots) =
            (*function, Vec::from_iter(parameters.iter().filter_map(|it| it.default)));
        let defaults = definition.parameters.iter().flat_map(|parameter| &parameter.default);
        for (slot, default) in slots.into_iter().zip(defaults) {
            self.run_once(default.span, vec![slot], true, |this| this.value_into(default, slot));
        }
        self.function(function, definition);
    }

    fn run_once(
        &mut self,
        span: Span,
        gives: Vec<Slot>,
        is_simple: bool,
        body: impl FnOnce(&mut Self) -> Checked<()>,
    ) {
        let function = self.new_function("", span);
        self.body(FunctionScope { function, is_top_level: true, ..FunctionScope::default() }, body);
        self.top_level.push(TopStatement {
            function,
            gives,
            is_simple,
            replaces: Vec::new(),
            changed_by: None,
            varies: false,
            is_report_only: false,
        });
    }

    fn mark_a_purse(&mut self, arguments: &[Argument], span: Span) -> Checked<()> {
        let usage = "for state.wealth, write money(\"wealth\")";
        let [Argument { value, .. }] = arguments else {
            return span.refuse("money() takes the name of one state", usage);
        };
        let Some(text) = value.text() else {
            return value.span.refuse("this is not a name in quotes", usage);
        };
        let name = text.strip_prefix("state.").unwrap_or(text);
        match self
            .names
            .carried
            .iter()
            .position(|(path, _)| path.strip_prefix("state.") == Some(name))
        {
            Some(purse) => self.purses.push(purse),
            None => {
                let fix = spelling::nearest(name, self.names.inside("state").into_iter())
                    .map_or_else(
                        || "give it a first value at the top level, as in state.wealth = 10".into(),
                        |near| Fix::Nearest(near.into()),
                    );
                return self.cascading_if_poisoned(
                    name,
                    value.span.refuse("there is no `state` of this name", fix),
                );
            }
        }
        Ok(())
    }
}
