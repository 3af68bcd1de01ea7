//! Writes a commented scenario that runs as it stands.

use super::help;
use crate::keys::{Key, Presence, written};
use crate::systems::RuleSet;
use crate::systems::layout::{PARTY, STEP};

/// Writes only the keys to start from, to fit a screen.
pub(crate) fn short(rule_set: &RuleSet) -> String {
    let about = format!(
        "A {} scenario for Augury. Save it as a .toml file, and play it with `augury run FILE`. `augury new {} --all` shows every key. Rules: {}.",
        rule_set.title,
        rule_set.as_named(),
        rule_set.credit,
    );
    let mut text = format!("{}\n\nsystem = {:?}\n", comment(&about), rule_set.as_named());
    for section in rule_set.sections() {
        let shown = section.children().iter().filter(|key| key.starter || key.name == "tries");
        let lines = Vec::from_iter(shown.map(|key| {
            let value = key.example.as_ref().or(key.default()).map(written).unwrap_or_default();
            format!("{:24}# {}\n", format!("{} = {value} ", key.name), key.meaning)
        }));
        if !lines.is_empty() {
            text += &format!("\n[{}]\n{}", section.name, lines.concat());
        }
    }
    text
}

pub(crate) fn in_full(rule_set: &RuleSet) -> String {
    let about = format!(
        "A {} scenario for Augury. Save it as a .toml file, and play it with `augury run FILE`. To use a key that is shown \
         after a #, remove the #; its value there is the default, or else an example. Rules: {}.",
        rule_set.title, rule_set.credit,
    );
    let mut text = format!("{}\n\nsystem = {:?}\n", comment(&about), rule_set.as_named());
    text.extend(
        rule_set
            .keys
            .iter()
            .filter(|key| key.children().is_empty() && ![STEP, PARTY].contains(&key.name.as_str()))
            .map(entry),
    );
    for section in rule_set.sections() {
        text += &format!("\n[{}]\n{}\n", section.name, comment(&section.meaning));
        let (set, shown): (Vec<&Key>, Vec<&Key>) =
            section.children().iter().partition(|key| key.starter);
        text.extend(set.into_iter().chain(shown).map(entry));
    }
    text
}

fn comment(text: &str) -> String {
    textwrap::fill(
        text,
        textwrap::Options::new(96)
            .word_splitter(textwrap::WordSplitter::NoHyphenation)
            .initial_indent("# ")
            .subsequent_indent("# "),
    )
}

fn entry(key: &Key) -> String {
    let value =
        key.example.as_ref().filter(|_| key.starter).or(key.default()).or(key.example.as_ref());
    let required = if key.presence == Presence::Required { "Required. " } else { "" };
    let off = if key.starter { "" } else { "#" };
    format!(
        "\n{}\n{off}{} = {}\n",
        comment(&format!("{required}{}", help(key))),
        key.name,
        value.map(written).unwrap_or_default()
    )
}
