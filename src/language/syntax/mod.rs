//! From a rule file's text to its tree.

mod grammar;
mod hints;
mod lexer;
mod quotes;

use super::mistake::{Checked, Span};
use super::values::{Builtin, Comparison, Format, Kind, Operator, Value};

pub(super) fn parse(file: u8, text: &str) -> Checked<Vec<Statement>> {
    let tokens = lexer::lines(file, text)?;
    grammar::file(&tokens).or_else(|error| hints::explain(&tokens, &error))
}

#[derive(Clone, Debug)]
pub(super) struct Name {
    pub(super) text: String,
    pub(super) span: Span,
}

#[derive(Debug)]
pub(super) struct Statement {
    pub(super) action: Action,
    /// Its first line.
    pub(super) span: Span,
}

#[derive(Debug)]
pub(super) enum Action {
    Evaluate(Expression),
    /// Each target in turn gets the value.
    Assign(Vec<Expression>, Expression),
    Update(Expression, Operator, Expression),
    /// The conditions with their blocks, and the `else`.
    If(Vec<(Expression, Vec<Statement>)>, Vec<Statement>),
    While(Expression, Vec<Statement>),
    For {
        target: Expression,
        items: Expression,
        body: Vec<Statement>,
    },
    Return(Option<Expression>),
    Break,
    Continue,
    Pass,
    Define(Definition),
}

#[derive(Debug)]
pub(super) struct Definition {
    pub(super) name: Name,
    /// Each with its default.
    pub(super) parameters: Vec<(Name, Option<Expression>)>,
    pub(super) body: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub(super) struct Expression {
    pub(super) form: Box<Form>,
    pub(super) span: Span,
}

#[derive(Clone, Debug)]
pub(super) enum Form {
    Literal(Value),
    Name(String),
    Part(Expression, Name),
    Template(Vec<Piece<Expression>>),
    /// A dict has its keys and entries in turn.
    Items(Kind, Vec<Expression>),
    Comprehension(Comprehension),
    Unary(Builtin, Expression),
    Binary(Expression, Operator, Expression),
    Compare(Expression, Vec<(Comparison, Expression)>),
    /// `and` stops at what is false, and `or` at what is true.
    Either {
        left: Expression,
        stops_at: bool,
        right: Expression,
    },
    Choice {
        condition: Expression,
        then: Expression,
        otherwise: Expression,
    },
    Slice(Expression, [Option<Expression>; 3]),
    Call(Expression, Vec<Argument>),
}

#[derive(Clone, Debug)]
pub(super) struct Comprehension {
    pub(super) item: Expression,
    pub(super) target: Expression,
    pub(super) items: Expression,
    pub(super) conditions: Vec<Expression>,
    /// Whether it has no square brackets, and so is worked out only as far as it is needed.
    pub(super) is_lazy: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Argument {
    pub(super) name: Option<Name>,
    pub(super) value: Expression,
}

/// Of an f-string.
#[derive(Clone, Debug)]
pub(super) enum Piece<T> {
    Words(String),
    Field(T, Format),
}

impl Form {
    fn at(self, span: Span) -> Expression {
        Expression { form: Box::new(self), span }
    }
}

impl Expression {
    pub(super) fn name(&self) -> Option<&str> {
        if let Form::Name(name) = &*self.form { Some(name) } else { None }
    }

    /// The function's name and the arguments, if this calls one by a plain name.
    pub(super) fn call(&self) -> Option<(&str, &[Argument])> {
        let Form::Call(function, arguments) = &*self.form else { return None };
        Some((function.name()?, arguments))
    }

    pub(super) fn text(&self) -> Option<&str> {
        if let Form::Literal(value) = &*self.form { value.as_text() } else { None }
    }
}

impl Statement {
    pub(super) fn is_a_docstring(&self) -> bool {
        matches!(&self.action, Action::Evaluate(value) if value.text().is_some())
    }
}
