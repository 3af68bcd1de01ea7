//! Writes the manual's tables of a system's keys and rulings, in Markdown.

use super::meaning;
use crate::keys::{Key, Mark, Presence, Shape, written};
use crate::report::formats::markdown::escaped;
use crate::systems::RuleSet;

fn table(heads: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let rows: String = rows.map(|row| format!("| {} |\n", row.join(" | "))).collect();
    format!("| {} |\n|{}\n{rows}\n", heads.join(" | "), "---|".repeat(heads.len()))
}

/// Escapes a text for a cell, in which only plain names and values stay code.
fn cell(text: &str) -> String {
    let is_plain = |code: &str| !code.is_empty() && !code.contains(['|', '<', '\\']);
    let parts = Vec::from_iter(text.split('`'));
    if parts.len() % 2 == 0 || !parts.iter().skip(1).step_by(2).all(|code| is_plain(code)) {
        return escaped(text);
    }
    let each = parts
        .iter()
        .enumerate()
        .map(|(at, part)| if at % 2 == 1 { part.to_string() } else { escaped(part) });
    Vec::from_iter(each).join("`")
}

/// Gives the rows of a key, and of the keys inside it unless its default shows them.
fn rows(prefix: &str, key: &Key, with_mark: bool) -> Vec<Vec<String>> {
    let default = match &key.presence {
        Presence::Required => "required".to_string(),
        Presence::Optional => String::new(),
        Presence::Default(value) => cell(&format!("`{}`", written(value))),
    };
    let mut row = vec![
        format!("`{prefix}{}`", key.name),
        default,
        cell(&key.shape.described()),
        cell(&meaning(key)),
    ];
    row.extend(with_mark.then(|| key.mark.name().to_string()));
    let inner = match &key.shape {
        Shape::List(item, _) if let Shape::Table(keys) = &**item => keys,
        _ => key.children(),
    };
    let inner = inner.iter().filter(|inner| !inner.meaning.is_empty() && key.default().is_none());
    [row]
        .into_iter()
        .chain(inner.flat_map(|inner| rows(&format!("{}.", key.name), inner, with_mark)))
        .collect()
}

pub(crate) fn write(rule_set: &RuleSet) -> String {
    let rulings = rule_set.section("rules").iter().filter_map(|key| match &key.mark {
        Mark::Ruling(source_says) => {
            let switch = format!(
                "`rules.{} = {}`",
                key.name,
                key.default().map(written).unwrap_or_default()
            );
            Some(vec![cell(&key.meaning), escaped(source_says), cell(&switch)])
        }
        _ => None,
    });
    let assumptions = rule_set.assumptions().iter().map(|assumption| {
        let source_says = if let Mark::Ruling(says) = &assumption.mark {
            says
        } else {
            "Nothing: this is a rule of the host game."
        };
        vec![
            cell(&assumption.we_play),
            escaped(source_says),
            assumption.switch.as_ref().map_or("none".into(), |key| cell(&format!("`{key}`"))),
        ]
    });
    let mut text = format!(
        "## Rulings\n\n{}## Keys\n\n",
        table(
            &["Ruling", "What the source says", "Switch, at its default"],
            rulings.chain(assumptions)
        )
    );
    for section in rule_set.sections() {
        let is_rules = section.name == "rules";
        let heads = &["Key", "Default", "Takes", "Meaning", "From"][..if is_rules { 5 } else { 4 }];
        text += &format!(
            "### `[{}]`\n\n{}",
            section.name,
            table(heads, section.children().iter().flat_map(|key| rows("", key, is_rules)))
        );
    }
    text.trim_end().to_string() + "\n"
}
