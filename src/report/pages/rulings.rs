//! Words what a scenario's figures rest on: house rules, our rulings and the host game's rules,
//! kept apart.

use crate::analysis::readings::{Moved, Reading};
use crate::keys::{Mark, Shape, written};
use crate::report::document::Block;
use crate::report::figures;
use crate::scenario::{Draw, Scenario};
use crate::words::{list, shortened};
use std::collections::{BTreeMap, BTreeSet};

fn titled(title: &str, items: Vec<String>) -> Vec<Block> {
    if items.is_empty() { Vec::new() } else { vec![Block::Text(title.into()), Block::List(items)] }
}

pub(super) fn house_rules(scenario: &Scenario) -> Vec<Block> {
    titled("House rules:", house_lines(scenario))
}

fn house_lines(scenario: &Scenario) -> Vec<String> {
    let house =
        scenario.rules().filter(|&(.., is_house_rule)| is_house_rule).map(|(key, value, _)| {
            let usual = key.default().map(written).filter(|usual| usual.len() < 80);
            let usual = usual.map(|usual| format!(" Usually {usual}.")).unwrap_or_default();
            format!("{} = {}. {}{usual}", key.name, shortened(&written(value), 400), key.meaning)
        });
    let files = scenario.rule_set().own_files.iter().filter(|file| file.is_a_house_rule);
    let files = files.map(|file| {
        format!("{} changes the procedure. {}", file.name, file.about).trim().to_string()
    });
    files.chain(house).collect()
}

/// Gives the names of the rulings that move a figure, each with its line.
fn that_matter(scenario: &Scenario, readings: &[Reading]) -> Vec<(String, String)> {
    let name = |reading: &Reading| {
        reading.setting.address.to_string().split('.').nth(1).unwrap_or_default().to_string()
    };
    let mut lines = Vec::new();
    for first in readings {
        let Some((key, value, _)) = scenario.rules().find(|(key, ..)| key.name == name(first))
        else {
            continue;
        };
        if lines.iter().any(|(listed, _)| *listed == key.name) {
            continue;
        }
        let others = readings.iter().filter(|reading| name(reading) == key.name).take(2).map(
            |Reading { setting, moved }| match moved {
                Ok(Moved { measure, from, to }) => {
                    let [from, to] =
                        [from, to].map(|figure| figures::briefly(figure, measure.unit()));
                    format!("with {setting}, {} is {to} in place of {from}", measure.in_words())
                }
                Err(_) => format!("with {setting}, the rules forbid it"),
            },
        );
        let others = crate::words::capitalised(&Vec::from_iter(others).join("; "));
        lines.push((
            key.name.clone(),
            format!(
                "{} = {}. {} {others}.",
                key.name,
                shortened(&written(value), 400),
                key.meaning
            ),
        ));
    }
    lines
}

pub(super) fn moving(scenario: &Scenario, title: &str, readings: &[Reading]) -> Vec<Block> {
    titled(title, that_matter(scenario, readings).into_iter().map(|(_, line)| line).collect())
}

/// With `readings`, the rulings that matter come first.
pub(super) fn in_force(scenario: &Scenario, readings: Option<&[Reading]>) -> Vec<Block> {
    let mut blocks = house_rules(scenario);
    blocks.extend(blocks.is_empty().then(|| Block::Text("No house rule is in force.".into())));
    blocks.extend(ours(scenario, readings));
    blocks
}

/// Gives each house rule of some scenarios once, with those that play by it unless all do.
pub(in crate::report) fn house_rules_of(scenarios: &[&Scenario]) -> Vec<Block> {
    let mut players = BTreeMap::<String, Vec<&str>>::new();
    for scenario in scenarios {
        house_lines(scenario)
            .into_iter()
            .for_each(|line| players.entry(line).or_default().push(&scenario.name));
    }
    let line = |(line, names): (String, Vec<&str>)| {
        let (is_for_all, names) = (names.len() == scenarios.len(), BTreeSet::from_iter(names));
        let more = (names.len() > 3).then(|| "others".to_string());
        let whose = list(names.iter().take(3).map(|name| shortened(name, 60)).chain(more), "and");
        if is_for_all {
            line
        } else {
            format!("{line} Only in some figures: those of {whose} that use it.")
        }
    };
    titled("House rules:", players.into_iter().take(super::MOST_ROWS).map(line).collect())
}

/// One scenario of each system: that with the fewest house rules.
pub(in crate::report) fn one_of_each<'a>(scenarios: &[&'a Scenario]) -> Vec<&'a Scenario> {
    let mut each = scenarios.to_vec();
    each.sort_by_cached_key(|scenario| (&scenario.rule_set().title, house_lines(scenario).len()));
    each.dedup_by_key(|scenario| &scenario.rule_set().title);
    each
}

/// Gives what some scenarios rest on, once for each system.
pub(super) fn of_each(scenarios: &[&Scenario]) -> Vec<Block> {
    if let [only] = scenarios {
        return vec![Block::Fold("Rulings and house rules".into(), in_force(only, None))];
    }
    let of_a_system = |scenario: &Scenario| {
        Block::Extra(format!("Our rulings for {}", scenario.rule_set().title), ours(scenario, None))
    };
    house_rules_of(scenarios)
        .into_iter()
        .chain(one_of_each(scenarios).into_iter().map(of_a_system))
        .collect()
}

pub(in crate::report) fn ours(scenario: &Scenario, readings: Option<&[Reading]>) -> Vec<Block> {
    let matter = that_matter(scenario, readings.unwrap_or_default());
    let (mut rulings, mut host) = (Vec::new(), Vec::new());
    for (key, value, is_house_rule) in scenario.rules() {
        let setting = format!("{} = {}", key.name, shortened(&written(value), 400));
        match key.mark {
            _ if is_house_rule || matter.iter().any(|(name, _)| *name == key.name) => {}
            Mark::Ruling(_) => rulings.push(format!("{setting}. {}", key.meaning)),
            Mark::Host if matches!(&key.shape, Shape::Table(_)) => {
                host.push(format!("{} as usual", key.name))
            }
            Mark::Host => host.push(setting),
            Mark::Source => {}
        }
    }
    let mut host = Vec::from_iter((!host.is_empty()).then(|| host.join("; ") + "."));
    let mut fixed = Vec::new();
    for assumption in scenario.rule_set().assumptions() {
        (if assumption.mark == Mark::Host { &mut host } else { &mut fixed })
            .push(assumption.we_play.to_string());
    }
    let mut blocks =
        moving(scenario, "Our rulings that move this scenario:", readings.unwrap_or_default());
    blocks.extend(match readings {
        Some(_) => titled("Our rulings whose next reading leaves its success, price and time as they are:", rulings),
        None => titled("Our rulings, where the source is silent or at odds with itself (augury levers ranks them):", rulings),
    });
    blocks.extend(titled("Our rulings that no key under [rules] changes:", fixed));
    blocks.extend(titled("From the host game, as secondary sources give it:", host));
    blocks
}

/// Words the keys that the scenario sets, but for those left out, as in `rank 8, ability 3 and
/// moderate`.
pub(super) fn keys_held(scenario: &Scenario, is_left_out: impl Fn(&str) -> bool) -> String {
    let held = scenario.given_keys().into_iter().filter(|(path, _)| !is_left_out(path)).filter_map(
        |(path, value)| {
            let key = crate::scenario::Address::new(scenario.rule_set(), &path).ok()?;
            Some(shortened(&key.setting_in_words(&key.in_words(), value), 60))
        },
    );
    list(held.chain(scenario.draft.draws().iter().map(Draw::in_words)), "and")
}
