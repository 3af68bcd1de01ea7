//! The subset of Python. No rule reads the same tokens twice, so parsing takes linear time.

use super::lexer::{Token, Tokens, Word};
use super::{
    Action, Argument, Comprehension, Definition, Expression, Form, Name, Statement, quotes,
};
use crate::language::mistake::Span;
use crate::language::values::{Builtin, Comparison, Kind, Operator};
use peg::RuleResult;

pub(super) use python::{expressions, file};

/// What follows the first item in some brackets.
enum Rest {
    For(Expression, Expression, Vec<Expression>),
    Items(Vec<Expression>),
    Nothing,
}

impl Rest {
    fn after(self, item: Expression, kind: Kind) -> Form {
        match self {
            Self::For(target, items, conditions) => {
                let is_lazy = kind == Kind::Tuple;
                Form::Comprehension(Comprehension { item, target, items, conditions, is_lazy })
            }
            Self::Nothing if kind == Kind::Tuple => *item.form,
            Self::Nothing => Form::Items(kind, vec![item]),
            Self::Items(others) => Form::Items(kind, [item].into_iter().chain(others).collect()),
        }
    }
}

/// What follows a value, such as an index.
type Suffix = Box<dyn FnOnce(Expression) -> Form>;

fn binary(left: Expression, operator: Operator, right: Expression) -> Expression {
    let span = left.span.to(right.span);
    Form::Binary(left, operator, right).at(span)
}

fn either(all: Vec<Expression>, stops_at: bool) -> Result<Expression, &'static str> {
    let join = |left: Expression, right: Expression| {
        let span = left.span.to(right.span);
        Form::Either { left, stops_at, right }.at(span)
    };
    all.into_iter().reduce(join).ok_or("a value")
}

peg::parser! {
    grammar python<'a>() for Tokens<'a> {
        pub(in super::super) rule file() -> Vec<Statement> = lines:line()* { lines.into_iter().flatten().collect() }

        rule line() -> Vec<Statement> = compound:compound() { vec![compound] } / simple_line()
        rule simple_line() -> Vec<Statement> = all:simple() ++ ";" ";"? line_end() { all }
        rule line_end() = quiet! { [Token { word: Word::LineEnd, .. }] } / expected!("the line's end")
        rule block() -> Vec<Statement> = ":" body:(line_end() body:indented() { body } / simple_line()) { body }
        rule indented() -> Vec<Statement>
            = (quiet! { [Token { word: Word::Indent, .. }] } / expected!("a block")) body:file()
              [Token { word: Word::Dedent, .. }] { body }

        rule compound() -> Statement = span:next() action:(
            "if" first:case() others:("elif" case:case() { case })* last:("else" body:block() { body })? {
                Action::If([first].into_iter().chain(others).collect(), last.unwrap_or_default())
            }
            / "while" case:case() { Action::While(case.0, case.1) }
            / "for" target:targets() "in" items:expressions() body:block() { Action::For { target, items, body } }
            / "def" name:name() "(" parameters:listed(<parameter()>) ")" body:block() {
                Action::Define(Definition { name, parameters, body })
            }
        ) { Statement { action, span } }
        rule case() -> (Expression, Vec<Statement>) = condition:expression() body:block() { (condition, body) }
        rule parameter() -> (Name, Option<Expression>) = name:name() usual:("=" e:expression() { e })? { (name, usual) }

        rule simple() -> Statement = start:next() action:action() end:last() { Statement { action, span: start.to(end) } }
        rule action() -> Action
            = "pass" { Action::Pass } / "break" { Action::Break } / "continue" { Action::Continue }
            / "return" value:expressions()? { Action::Return(value) }
            / first:expressions() update:(operator:update() e:expressions() { (operator, e) })?
              others:(&[_ if update.is_none()] "=" e:expressions() { e })* {
                let mut targets = others;
                match (update, targets.pop()) {
                    (Some((operator, value)), _) => Action::Update(first, operator, value),
                    (_, Some(value)) => Action::Assign([first].into_iter().chain(targets).collect(), value),
                    _ => Action::Evaluate(first),
                }
            }
        rule update() -> Operator
            = "+=" { Operator::Plus } / "-=" { Operator::Minus } / "*=" { Operator::Times } / "/=" { Operator::Over }
            / "//=" { Operator::FloorOver } / "%=" { Operator::Remainder } / "**=" { Operator::Power }

        pub(in super::super) rule expressions() -> Expression = tuple_of(<expression()>)
        rule targets() -> Expression = tuple_of(<primary()>)
        rule tuple_of(item: rule<Expression>) -> Expression
            = spanned(<first:item() rest:more(<item()>) { rest.after(first, Kind::Tuple) }>)
        rule more(item: rule<Expression>) -> Rest = "," items:listed(<item()>) { Rest::Items(items) } / { Rest::Nothing }
        rule listed<T>(item: rule<T>) -> Vec<T> = items:item() ** "," (&[_ if !items.is_empty()] ",")? { items }

        rule expression() -> Expression = then:disjunction() choice:("if" c:disjunction() "else" e:expression() { (c, e) })? {
            choice.into_iter().fold(then, |then, (condition, otherwise)| {
                let span = then.span.to(otherwise.span);
                Form::Choice { condition, then, otherwise }.at(span)
            })
        }
        rule disjunction() -> Expression = all:conjunction() ++ "or" {? either(all, true) }
        rule conjunction() -> Expression = all:negation() ++ "and" {? either(all, false) }
        rule negation() -> Expression = spanned(<"not" e:negation() { Form::Unary(Builtin::Not, e) }>) / comparisons()
        rule comparisons() -> Expression = first:sum() rest:(c:comparison() e:sum() { (c, e) })* end:last() {
            if rest.is_empty() { first } else { let span = first.span.to(end); Form::Compare(first, rest).at(span) }
        }
        rule comparison() -> Comparison
            = "==" { Comparison::Equal } / "!=" { Comparison::Unequal } / "<" { Comparison::Below }
            / "<=" { Comparison::AtMost } / ">" { Comparison::Above } / ">=" { Comparison::AtLeast }
            / "in" { Comparison::In } / "not" "in" { Comparison::NotIn }
            / "is" "not" { Comparison::IsNot } / "is" { Comparison::Is }
        rule sum() -> Expression = chain(<product()>, <"+" { Operator::Plus } / "-" { Operator::Minus }>)
        rule product() -> Expression = chain(<signed()>, <
            "*" { Operator::Times } / "/" { Operator::Over } / "//" { Operator::FloorOver } / "%" { Operator::Remainder }
        >)
        rule chain(term: rule<Expression>, sign: rule<Operator>) -> Expression = first:term() rest:(s:sign() t:term() { (s, t) })* {
            rest.into_iter().fold(first, |left, (operator, right)| binary(left, operator, right))
        }
        rule signed() -> Expression
            = spanned(<sign:("-" { Builtin::Negative } / "+" { Builtin::Positive }) e:signed() { Form::Unary(sign, e) }>)
            / base:primary() power:("**" e:signed() { e })? {
                power.into_iter().fold(base, |base, power| binary(base, Operator::Power, power))
            }

        rule primary() -> Expression = first:spanned(<atom()>) rest:(suffix:suffix() end:last() { (suffix, end) })* {
            rest.into_iter().fold(first, |of, (suffix, end)| { let span = of.span.to(end); suffix(of).at(span) })
        }
        rule suffix() -> Suffix
            = "." name:name() { Box::new(|of| Form::Part(of, name)) }
            / "(" arguments:listed(<argument()>) ")" { Box::new(|of| Form::Call(of, arguments)) }
            / "[" start:expressions()? ends:(":" stop:expression()? step:(":" e:expression()? { e })? { (stop, step) })? "]" {?
                match (start, ends) {
                    (start, Some((stop, step))) => Ok(Box::new(|of| Form::Slice(of, [start, stop, step.flatten()])) as Suffix),
                    (Some(index), None) => Ok(Box::new(|of| Form::Binary(of, Operator::Index, index)) as Suffix),
                    (None, None) => Err("a value"),
                }
            }
        rule argument() -> Argument = name:(name:name() "=" { name })? value:spanned(<
            item:expression() each:each()? { each.unwrap_or(Rest::Nothing).after(item, Kind::Tuple) }
        >) { Argument { name, value } }
        rule each() -> Rest = "for" target:targets() "in" items:disjunction() conditions:("if" e:disjunction() { e })* {
            Rest::For(target, items, conditions)
        }
        rule inside(kind: Kind) -> Form
            = form:(first:expression() rest:(each() / more(<expression()>)) { rest.after(first, kind) })? {
                form.unwrap_or(Form::Items(kind, Vec::new()))
            }
        rule atom() -> Form
            = name:name() { Form::Name(name.text) }
            / [Token { word: Word::Literal(value), .. }] { Form::Literal(value.clone()) }
            / texts:([Token { word: Word::Quoted(pieces), .. }] { pieces.clone() })+ { quotes::joined(texts.concat()) }
            / "(" form:inside(Kind::Tuple) ")" { form }
            / "[" form:inside(Kind::List) "]" { form }
            / "{" pairs:listed(<key:expression() ":" entry:expression() { [key, entry] }>) "}" {
                Form::Items(Kind::Dict, pairs.into_iter().flatten().collect())
            }
            / expected!("a value")

        rule name() -> Name = [Token { word: Word::Name, text, span }] { Name { text: text.to_string(), span: *span } }
        rule spanned(form: rule<Form>) -> Expression = start:next() form:form() end:last() { form.at(start.to(end)) }
        rule next() -> Span = token:&[_] { token.span }
        rule last() -> Span = #{|tokens, at| RuleResult::Matched(at, tokens.0[at - 1].span)}
    }
}

impl peg::Parse for Tokens<'_> {
    type PositionRepr = usize;

    fn start(&self) -> usize {
        0
    }

    fn is_eof(&self, at: usize) -> bool {
        at >= self.0.len()
    }

    fn position_repr(&self, at: usize) -> usize {
        at
    }
}

impl<'input, 'a: 'input> peg::ParseElem<'input> for Tokens<'a> {
    type Element = &'input Token<'a>;

    fn parse_elem(&'input self, at: usize) -> RuleResult<Self::Element> {
        self.0.get(at).map_or(RuleResult::Failed, |token| RuleResult::Matched(at + 1, token))
    }
}

impl peg::ParseLiteral for Tokens<'_> {
    fn parse_string_literal(&self, at: usize, sign: &str) -> RuleResult<()> {
        match self.0.get(at) {
            Some(token) if token.text == sign => RuleResult::Matched(at + 1, ()),
            _ => RuleResult::Failed,
        }
    }
}
