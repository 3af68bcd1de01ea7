//! These types are the syntax tree of a rule file.

use crate::language::mistake::Span;
use crate::language::values::{Builtin, Comparator, Kind, Operator};

#[derive(Clone, Debug)]
pub(in crate::language) struct Name {
    pub(in crate::language) text: String,
    pub(in crate::language) span: Span,
}

#[derive(Debug)]
pub(in crate::language) struct Statement {
    pub(in crate::language) kind: StatementKind,
    /// A statement with a block has the span of its first word.
    pub(in crate::language) span: Span,
}

pub(in crate::language) type Suite = Vec<Statement>;

#[derive(Debug)]
pub(in crate::language) enum StatementKind {
    Evaluate(Expression),
    /// Each target in turn gets the value.
    Assign(Vec<Expression>, Expression),
    AugmentedAssign(Expression, Operator, Expression),
    Delete(Expression),
    Assert(Expression, Option<Expression>),
    /// An `if` has its conditions with their blocks, and then the `else`.
    If(Vec<(Expression, Suite)>, Suite),
    While {
        condition: Expression,
        body: Suite,
        otherwise: Suite,
    },
    For {
        target: Expression,
        items: Expression,
        body: Suite,
        otherwise: Suite,
    },
    Match(Expression, Vec<Case>),
    Return(Option<Expression>),
    Break,
    Continue,
    Pass,
    Import(Vec<Import>),
    Define(Definition),
    /// A line that cannot be parsed keeps the block under it.
    Invalid(Suite),
}

#[derive(Debug)]
pub(in crate::language) struct Case {
    /// A pattern is written as an expression is.
    pub(in crate::language) pattern: Expression,
    /// The capture is the name after `as`.
    pub(in crate::language) capture: Option<Expression>,
    pub(in crate::language) guard: Option<Expression>,
    pub(in crate::language) body: Suite,
}

#[derive(Debug)]
pub(in crate::language) struct Import {
    pub(in crate::language) module: Name,
    /// The member is `*` for all of the module's names, and `None` for the module itself.
    pub(in crate::language) member: Option<Name>,
    pub(in crate::language) alias: Option<Name>,
}

#[derive(Debug)]
pub(in crate::language) struct Definition {
    pub(in crate::language) name: Name,
    pub(in crate::language) parameters: Vec<Parameter>,
    pub(in crate::language) body: Suite,
}

#[derive(Debug)]
pub(in crate::language) struct Parameter {
    pub(in crate::language) name: Name,
    pub(in crate::language) default: Option<Expression>,
    pub(in crate::language) passing: Passing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::language) enum Passing {
    ByPlaceOrName,
    /// The parameter after a `*` takes all further places as a tuple.
    Rest,
    ByName,
}

#[derive(Clone, Debug)]
pub(in crate::language) struct Expression {
    pub(in crate::language) kind: Box<ExpressionKind>,
    pub(in crate::language) span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::language) enum Literal {
    None,
    Truth(bool),
    Whole(i64),
    Decimal(f64),
    Text(String),
}

#[derive(Clone, Debug)]
pub(in crate::language) enum ExpressionKind {
    Literal(Literal),
    Name(String),
    Attribute(Expression, Name),
    FString(Vec<FStringPart>),
    /// A dict has its keys and entries in turn, and `**other` as a starred key.
    Collection(Kind, Vec<Expression>),
    Comprehension(Comprehension),
    Unary(Builtin, Expression),
    Binary(Expression, Operator, Expression),
    Compare(Expression, Vec<(Comparator, Expression)>),
    /// `and` stops at what is false, and `or` at what is true.
    ShortCircuit {
        left: Expression,
        stops_at: bool,
        right: Expression,
    },
    Conditional {
        condition: Expression,
        then: Expression,
        otherwise: Expression,
    },
    Slice(Expression, [Option<Expression>; 3]),
    Call(Expression, Vec<Argument>),
    Starred(Expression),
    /// `:=` has its target, and then its value.
    Walrus(Expression, Expression),
    Lambda(Vec<Name>, Expression),
}

#[derive(Clone, Debug)]
pub(in crate::language) struct Comprehension {
    /// A generator, in round brackets, has no kind, and yields its items only on demand.
    pub(in crate::language) kind: Option<Kind>,
    /// A dict's item is a tuple of its key and its entry.
    pub(in crate::language) item: Expression,
    pub(in crate::language) clauses: Vec<Clause>,
}

/// A clause is one `for` of a comprehension, with the `if`s after it.
#[derive(Clone, Debug)]
pub(in crate::language) struct Clause {
    pub(in crate::language) target: Expression,
    pub(in crate::language) items: Expression,
    pub(in crate::language) conditions: Vec<Expression>,
}

#[derive(Clone, Debug)]
pub(in crate::language) struct Argument {
    pub(in crate::language) name: Option<Name>,
    pub(in crate::language) value: Expression,
}

#[derive(Clone, Debug)]
pub(in crate::language) enum FStringPart {
    Text(String),
    /// A field has its value, and the format after its colon.
    Field(Expression, String),
}

impl ExpressionKind {
    pub(in crate::language) fn at(self, span: Span) -> Expression {
        Expression { kind: Box::new(self), span }
    }
}

impl Expression {
    pub(in crate::language) fn name(&self) -> Option<&str> {
        if let ExpressionKind::Name(name) = &*self.kind { Some(name) } else { None }
    }

    /// Returns a name with its dots, such as `pool`, `state.purse` or `situation.crafter.fee`.
    pub(in crate::language) fn path(&self) -> Option<String> {
        match &*self.kind {
            ExpressionKind::Attribute(whole, part) => {
                Some(format!("{}.{}", whole.path()?, part.text))
            }
            _ => self.name().map(String::from),
        }
    }

    /// Returns the function's name and the arguments, if the expression is a call by a plain name.
    pub(in crate::language) fn call(&self) -> Option<(&str, &[Argument])> {
        let ExpressionKind::Call(function, arguments) = &*self.kind else { return None };
        Some((function.name()?, arguments))
    }

    pub(in crate::language) fn text(&self) -> Option<&str> {
        if let ExpressionKind::Literal(Literal::Text(text)) = &*self.kind {
            Some(text)
        } else {
            None
        }
    }

    pub(in crate::language) fn starred(&self) -> Option<&Self> {
        if let ExpressionKind::Starred(inner) = &*self.kind { Some(inner) } else { None }
    }

    /// Returns each name, path, item or slice that an assignment to this target sets.
    pub(in crate::language) fn leaves(&self) -> Vec<&Self> {
        match &*self.kind {
            ExpressionKind::Collection(Kind::Tuple | Kind::List, parts) => {
                parts.iter().flat_map(Self::leaves).collect()
            }
            ExpressionKind::Starred(inner) => inner.leaves(),
            _ => vec![self],
        }
    }

    /// Returns whether `is_wanted` holds for the expression or any part of it.
    pub(in crate::language) fn has<'a>(
        &'a self,
        is_wanted: &mut impl FnMut(&'a Self) -> bool,
    ) -> bool {
        if is_wanted(self) {
            return true;
        }
        let mut has = |inner: &'a Self| inner.has(is_wanted);
        match &*self.kind {
            ExpressionKind::Literal(_) | ExpressionKind::Name(_) => false,
            ExpressionKind::Attribute(one, _)
            | ExpressionKind::Unary(_, one)
            | ExpressionKind::Starred(one)
            | ExpressionKind::Lambda(_, one) => has(one),
            ExpressionKind::Binary(left, _, right)
            | ExpressionKind::ShortCircuit { left, right, .. }
            | ExpressionKind::Walrus(left, right) => has(left) || has(right),
            ExpressionKind::FString(pieces) => pieces
                .iter()
                .any(|piece| matches!(piece, FStringPart::Field(value, _) if has(value))),
            ExpressionKind::Collection(_, items) => items.iter().any(has),
            ExpressionKind::Comprehension(Comprehension { item, clauses, .. }) => {
                has(item)
                    || clauses.iter().any(|it| has(&it.items) || it.conditions.iter().any(&mut has))
            }
            ExpressionKind::Compare(first, chain) => {
                has(first) || chain.iter().any(|(_, next)| has(next))
            }
            ExpressionKind::Conditional { condition, then, otherwise } => {
                has(condition) || has(then) || has(otherwise)
            }
            ExpressionKind::Slice(of, ends) => has(of) || ends.iter().flatten().any(has),
            ExpressionKind::Call(function, arguments) => {
                has(function) || arguments.iter().any(|it| has(&it.value))
            }
        }
    }

    /// Returns the names that a `match` pattern binds.
    pub(in crate::language) fn captures(&self) -> Vec<&Self> {
        match &*self.kind {
            ExpressionKind::Name(name) if name != "_" => vec![self],
            ExpressionKind::Collection(_, parts) => parts.iter().flat_map(Self::captures).collect(),
            ExpressionKind::Binary(left, _, right) => [left.captures(), right.captures()].concat(),
            ExpressionKind::Starred(inner) => inner.captures(),
            _ => Vec::new(),
        }
    }
}

impl Statement {
    pub(in crate::language) fn is_a_docstring(&self) -> bool {
        matches!(&self.kind, StatementKind::Evaluate(value) if value.text().is_some())
    }

    /// Returns the blocks that run as part of the statement, which a function's body does not.
    pub(in crate::language) fn blocks(&self) -> Vec<&Suite> {
        match &self.kind {
            StatementKind::If(cases, last) => {
                cases.iter().map(|case| &case.1).chain([last]).collect()
            }
            StatementKind::While { body, otherwise, .. }
            | StatementKind::For { body, otherwise, .. } => {
                vec![body, otherwise]
            }
            StatementKind::Match(_, cases) => cases.iter().map(|case| &case.body).collect(),
            StatementKind::Invalid(body) => vec![body],
            _ => Vec::new(),
        }
    }

    /// Returns all that the statement assigns to, in its blocks too.
    pub(in crate::language) fn targets(&self) -> Vec<&Expression> {
        let (mut targets, values): (Vec<_>, Vec<_>) = match &self.kind {
            StatementKind::Assign(all, value) => {
                (all.iter().flat_map(Expression::leaves).collect(), vec![value])
            }
            StatementKind::AugmentedAssign(target, _, value)
            | StatementKind::For { target, items: value, .. } => (target.leaves(), vec![value]),
            StatementKind::Delete(target) => (target.leaves(), Vec::new()),
            StatementKind::Evaluate(value)
            | StatementKind::Return(Some(value))
            | StatementKind::While { condition: value, .. } => (Vec::new(), vec![value]),
            StatementKind::Assert(condition, message) => {
                (Vec::new(), message.iter().chain([condition]).collect())
            }
            StatementKind::If(cases, _) => (Vec::new(), cases.iter().map(|case| &case.0).collect()),
            StatementKind::Match(subject, cases) => (
                cases
                    .iter()
                    .flat_map(|it| it.pattern.captures().into_iter().chain(&it.capture))
                    .collect(),
                cases.iter().flat_map(|case| &case.guard).chain([subject]).collect(),
            ),
            _ => Default::default(),
        };
        for value in values {
            value.has(&mut |inner| {
                if let ExpressionKind::Walrus(target, _) = &*inner.kind {
                    targets.push(target);
                }
                false
            });
        }
        targets.extend(self.blocks().into_iter().flatten().flat_map(Self::targets));
        targets
    }
}
