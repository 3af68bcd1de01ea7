//! This grammar parses one line of Python's subset. Parsing takes linear time, since only a line
//! that starts with `match` or `case`, which are names too, is ever read twice.

use super::lexer::{Token, TokenKind, Tokens};
use super::{
    Argument, Clause, Comprehension, Expression, ExpressionKind, Import, Literal, Name, Parameter,
    Passing, Statement, StatementKind, quotes,
};
use crate::language::mistake::Span;
use crate::language::values::{Builtin, Comparator, Kind, Operator};
use peg::RuleResult;

pub(super) use python::{expressions, line};

pub(super) enum ParsedLine {
    Simple(Vec<Statement>),
    /// A header comes with the statements that follow its colon on the same line.
    Header(Header, Vec<Statement>),
}

/// A header is a line that opens a block.
pub(super) enum Header {
    If(Expression),
    Elif(Expression),
    Else,
    While(Expression),
    For(Expression, Expression),
    Def(Name, Vec<Parameter>),
    Match(Expression),
    /// A case has its pattern, the name after `as`, and the guard.
    Case(Expression, Option<Expression>, Option<Expression>),
}

/// The first item in some brackets is followed by one of these forms.
enum Rest {
    For(Vec<Clause>),
    Items(Vec<Expression>),
    Nothing,
}

impl Rest {
    fn after(self, item: Expression, kind: Kind) -> ExpressionKind {
        match self {
            Self::For(clauses) => {
                let kind = Some(kind).filter(|kind| *kind != Kind::Tuple);
                ExpressionKind::Comprehension(Comprehension { kind, item, clauses })
            }
            Self::Nothing if kind == Kind::Tuple => *item.kind,
            Self::Nothing => ExpressionKind::Collection(kind, vec![item]),
            Self::Items(others) => {
                ExpressionKind::Collection(kind, [item].into_iter().chain(others).collect())
            }
        }
    }

    fn after_a_pair(self, [key, entry]: [Expression; 2]) -> ExpressionKind {
        let span = key.span.to(entry.span);
        match self {
            Self::For(_) => self.after(
                ExpressionKind::Collection(Kind::Tuple, vec![key, entry]).at(span),
                Kind::Dict,
            ),
            Self::Items(others) => ExpressionKind::Collection(
                Kind::Dict,
                [key, entry].into_iter().chain(others).collect(),
            ),
            Self::Nothing => ExpressionKind::Collection(Kind::Dict, vec![key, entry]),
        }
    }
}

/// All parameters after a `*` are passed by name. `None` stands for a `*` alone.
fn with_passing(written: Vec<Option<Parameter>>) -> Vec<Parameter> {
    let (mut parameters, mut has_a_star) = (Vec::new(), false);
    for parameter in written {
        let is_a_star = parameter.as_ref().is_none_or(|it| it.passing == Passing::Rest);
        let by_name = |it: Parameter| Parameter { passing: Passing::ByName, ..it };
        parameters.extend(if has_a_star { parameter.map(by_name) } else { parameter });
        has_a_star |= is_a_star;
    }
    parameters
}

/// A number or a text after a colon is no type hint, but a value that was meant to be assigned.
fn is_a_hint(hint: &Expression) -> bool {
    matches!(
        *hint.kind,
        ExpressionKind::Name(_) | ExpressionKind::Binary(_, Operator::Index | Operator::Union, _)
    )
}

/// A suffix, such as an index or a call, wraps the value before it.
type Suffix = Box<dyn FnOnce(Expression) -> ExpressionKind>;

fn binary(left: Expression, operator: Operator, right: Expression) -> Expression {
    let span = left.span.to(right.span);
    ExpressionKind::Binary(left, operator, right).at(span)
}

fn either(all: Vec<Expression>, stops_at: bool) -> Result<Expression, &'static str> {
    let join = |left: Expression, right: Expression| {
        let span = left.span.to(right.span);
        ExpressionKind::ShortCircuit { left, stops_at, right }.at(span)
    };
    all.into_iter().reduce(join).ok_or("a value")
}

peg::parser! {
    grammar python<'a>() for Tokens<'a> {
        pub(in super::super) rule line() -> ParsedLine
            = header:header() ":" beside:(line_end() { Vec::new() } / simple_line()) { ParsedLine::Header(header, beside) }
            / "match" subject:expressions() ":" line_end() { ParsedLine::Header(Header::Match(subject), Vec::new()) }
            / statements:simple_line() { ParsedLine::Simple(statements) }
        rule simple_line() -> Vec<Statement> = all:simple() ++ ";" ";"? line_end() { all }
        rule line_end() = quiet! { [Token { kind: TokenKind::LineEnd, .. }] } / expected!("the line's end")

        rule header() -> Header
            = "if" condition:named() { Header::If(condition) }
            / "elif" condition:named() { Header::Elif(condition) }
            / "else" { Header::Else }
            / "while" condition:named() { Header::While(condition) }
            / "for" target:targets() "in" items:expressions() { Header::For(target, items) }
            / "def" name:name() "(" all:listed(<parameter()>) ")" ("->" expression())? { Header::Def(name, with_passing(all)) }
            / "case" pattern:tuple_of(<starred(<union()>)>) capture:("as" name:variable() { name })?
              guard:("if" guard:named() { guard })? { Header::Case(pattern, capture, guard) }
        rule hint() = ":" expression()
        rule parameter() -> Option<Parameter>
            = "*" name:name()? hint()? { name.map(|name| Parameter { name, default: None, passing: Passing::Rest }) }
            / name:name() hint()? default:("=" e:expression() { e })? {
                Some(Parameter { name, default, passing: Passing::ByPlaceOrName })
            }

        rule simple() -> Statement = start:next() kind:statement_kind() end:last() { Statement { kind, span: start.to(end) } }
        rule statement_kind() -> StatementKind
            = "pass" { StatementKind::Pass } / "break" { StatementKind::Break } / "continue" { StatementKind::Continue }
            / "return" value:expressions()? { StatementKind::Return(value) }
            / "del" target:targets() { StatementKind::Delete(target) }
            / "assert" condition:expression() message:("," e:expression() { e })? { StatementKind::Assert(condition, message) }
            / imports:imports() { StatementKind::Import(imports) }
            / first:expressions() hint:(":" hint:expression() { hint })?
              update:(&[_ if hint.is_none()] operator:update() e:expressions() { (operator, e) })?
              others:(&[_ if update.is_none()] "=" e:expressions() { e })* {?
                let mut targets = others;
                Ok(match (update, targets.pop(), hint) {
                    (Some((operator, value)), ..) => StatementKind::AugmentedAssign(first, operator, value),
                    (_, Some(value), _) => StatementKind::Assign([first].into_iter().chain(targets).collect(), value),
                    (.., Some(hint)) if is_a_hint(&hint) && first.name().is_some() => StatementKind::Pass,
                    (.., Some(_)) => return Err("="),
                    _ => StatementKind::Evaluate(first),
                })
            }
        rule update() -> Operator
            = "+=" { Operator::Plus } / "-=" { Operator::Minus } / "*=" { Operator::Times } / "/=" { Operator::Over }
            / "//=" { Operator::FloorOver } / "%=" { Operator::Remainder } / "**=" { Operator::Power }
            / "|=" { Operator::Union } / "&=" { Operator::Intersection } / "^=" { Operator::ExclusiveOr }

        rule module() -> Name = first:name() ("." name())* { first }
        rule alias() -> Option<Name> = alias:("as" name:name() { name })? { alias }
        rule member() -> (Name, Option<Name>)
            = name:name() alias:alias() { (name, alias) } / span:next() "*" { (Name { text: "*".into(), span }, None) }
        rule imports() -> Vec<Import>
            = "import" all:(module:module() alias:alias() { Import { module, member: None, alias } }) ++ "," { all }
            / "from" module:module() "import" members:("(" all:listed(<member()>) ")" { all } / member() ++ ",") {
                members.into_iter().map(|(member, alias)| Import { module: module.clone(), member: Some(member), alias }).collect()
            }

        pub(in super::super) rule expressions() -> Expression = tuple_of(<starred(<expression()>)>)
        rule targets() -> Expression = tuple_of(<starred(<primary()>)>)
        rule starred(item: rule<Expression>) -> Expression = spanned(<"*" e:item() { ExpressionKind::Starred(e) }>) / item()
        rule tuple_of(item: rule<Expression>) -> Expression
            = spanned(<first:item() rest:more(<item()>) { rest.after(first, Kind::Tuple) }>)
        rule more(item: rule<Expression>) -> Rest = "," items:listed(<item()>) { Rest::Items(items) } / { Rest::Nothing }
        rule listed<T>(item: rule<T>) -> Vec<T> = items:item() ** "," (&[_ if !items.is_empty()] ",")? { items }

        rule named() -> Expression = spanned(<name:variable() ":=" e:expression() { ExpressionKind::Walrus(name, e) }>) / expression()
        rule expression() -> Expression
            = spanned(<"lambda" names:name() ** "," ":" body:conditional() { ExpressionKind::Lambda(names, body) }>) / conditional()
        rule conditional() -> Expression = then:disjunction() choice:("if" c:disjunction() "else" e:conditional() { (c, e) })? {
            choice.into_iter().fold(then, |then, (condition, otherwise)| {
                let span = then.span.to(otherwise.span);
                ExpressionKind::Conditional { condition, then, otherwise }.at(span)
            })
        }
        rule disjunction() -> Expression = all:conjunction() ++ "or" {? either(all, true) }
        rule conjunction() -> Expression = all:negation() ++ "and" {? either(all, false) }
        rule negation() -> Expression = spanned(<"not" e:negation() { ExpressionKind::Unary(Builtin::Not, e) }>) / comparisons()
        rule comparisons() -> Expression = first:union() rest:(c:comparison() e:union() { (c, e) })* end:last() {
            if rest.is_empty() { first } else { let span = first.span.to(end); ExpressionKind::Compare(first, rest).at(span) }
        }
        rule comparison() -> Comparator
            = "==" { Comparator::Equal } / "!=" { Comparator::Unequal } / "<" { Comparator::Below }
            / "<=" { Comparator::AtMost } / ">" { Comparator::Above } / ">=" { Comparator::AtLeast }
            / "in" { Comparator::In } / "not" "in" { Comparator::NotIn }
            / "is" "not" { Comparator::IsNot } / "is" { Comparator::Is }
        rule union() -> Expression = chain(<exclusive_or()>, <"|" { Operator::Union }>)
        rule exclusive_or() -> Expression = chain(<intersection()>, <"^" { Operator::ExclusiveOr }>)
        rule intersection() -> Expression = chain(<sum()>, <"&" { Operator::Intersection }>)
        rule sum() -> Expression = chain(<product()>, <"+" { Operator::Plus } / "-" { Operator::Minus }>)
        rule product() -> Expression = chain(<signed()>, <
            "*" { Operator::Times } / "/" { Operator::Over } / "//" { Operator::FloorOver } / "%" { Operator::Remainder }
        >)
        rule chain(term: rule<Expression>, sign: rule<Operator>) -> Expression = first:term() rest:(s:sign() t:term() { (s, t) })* {
            rest.into_iter().fold(first, |left, (operator, right)| binary(left, operator, right))
        }
        rule signed() -> Expression
            = spanned(<sign:("-" { Builtin::Negative } / "+" { Builtin::Positive }) e:signed() { ExpressionKind::Unary(sign, e) }>)
            / base:primary() power:("**" e:signed() { e })? {
                power.into_iter().fold(base, |base, power| binary(base, Operator::Power, power))
            }

        rule primary() -> Expression = first:spanned(<atom()>) rest:(suffix:suffix() end:last() { (suffix, end) })* {
            rest.into_iter().fold(first, |of, (suffix, end)| { let span = of.span.to(end); suffix(of).at(span) })
        }
        rule suffix() -> Suffix
            = "." name:name() { Box::new(|of| ExpressionKind::Attribute(of, name)) }
            / "(" arguments:listed(<argument()>) ")" { Box::new(|of| ExpressionKind::Call(of, arguments)) }
            / "[" start:tuple_of(<named()>)? ends:(":" stop:expression()? step:(":" e:expression()? { e })? { (stop, step) })? "]" {?
                match (start, ends) {
                    (start, Some((stop, step))) => Ok(Box::new(|of| ExpressionKind::Slice(of, [start, stop, step.flatten()])) as Suffix),
                    (Some(index), None) => Ok(Box::new(|of| ExpressionKind::Binary(of, Operator::Index, index)) as Suffix),
                    (None, None) => Err("a value"),
                }
            }
        rule element() -> Expression = starred(<named()>)
        rule argument() -> Argument = name:(name:name() "=" { name })? value:spanned(<
            item:element() clauses:clauses()? { clauses.unwrap_or(Rest::Nothing).after(item, Kind::Tuple) }
        >) { Argument { name, value } }
        rule clauses() -> Rest = clauses:clause()+ { Rest::For(clauses) }
        rule clause() -> Clause = "for" target:targets() "in" items:disjunction() conditions:("if" e:disjunction() { e })* {
            Clause { target, items, conditions }
        }
        rule inside(kind: Kind) -> ExpressionKind
            = inner:(first:element() rest:(clauses() / more(<element()>)) { rest.after(first, kind) })? {
                inner.unwrap_or(ExpressionKind::Collection(kind, Vec::new()))
            }
        rule merged() -> [Expression; 2] = other:spanned(<"**" e:union() { ExpressionKind::Starred(e) }>) {
            let nothing = ExpressionKind::Literal(Literal::None).at(other.span);
            [other, nothing]
        }
        rule pair() -> [Expression; 2] = merged() / key:expression() ":" entry:expression() { [key, entry] }
        rule more_pairs() -> Rest = "," pairs:listed(<pair()>) { Rest::Items(pairs.into_iter().flatten().collect()) } / { Rest::Nothing }
        rule in_braces() -> ExpressionKind
            = pair:merged() rest:more_pairs() { rest.after_a_pair(pair) }
            / first:element() entry:(":" e:expression() { e })?
              rest:(clauses() / &[_ if entry.is_some()] rest:more_pairs() { rest } / more(<element()>)) {
                match entry {
                    Some(entry) => rest.after_a_pair([first, entry]),
                    None => rest.after(first, Kind::Set),
                }
            }
            / { ExpressionKind::Collection(Kind::Dict, Vec::new()) }
        rule atom() -> ExpressionKind
            = name:name() { ExpressionKind::Name(name.text) }
            / [Token { kind: TokenKind::Literal(value), .. }] { ExpressionKind::Literal(value.clone()) }
            / texts:([Token { kind: TokenKind::Quoted(pieces), .. }] { pieces.clone() })+ { quotes::joined(texts.concat()) }
            / "(" kind:inside(Kind::Tuple) ")" { kind }
            / "[" kind:inside(Kind::List) "]" { kind }
            / "{" kind:in_braces() "}" { kind }
            / expected!("a value")

        rule variable() -> Expression = name:name() { ExpressionKind::Name(name.text).at(name.span) }
        rule name() -> Name = [Token { kind: TokenKind::Name, text, span }] { Name { text: text.to_string(), span: *span } }
        rule spanned(kind: rule<ExpressionKind>) -> Expression = start:next() kind:kind() end:last() { kind.at(start.to(end)) }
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
